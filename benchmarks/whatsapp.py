"""How fast WhatsApp webhooks are stored and acknowledged while the model is slow, and whether any is lost.

    python -m benchmarks.whatsapp --provider meta --rate 200 --seconds 30 --model-seconds 5 --batch 1000

The gateway, the load and the doubles run in three processes. Each webhook is timed from when it was due, so a
stall counts against all that wait behind it. Every message has its own sender, and so its own turn and reply.
"""

import argparse
import asyncio
import gc
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import aiohttp
import psutil
from twilio.request_validator import RequestValidator

from benchmarks import business, serving
from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.doubles.whatsapp import Draft, Handset
from tiergate.testing.limits import HIGH_LIMITS
from tiergate.testing.model import ScriptedModel, say

Double = FakeMeta | FakeTwilio
Signed = tuple[bytes, dict[str, str]]


@asynccontextmanager
async def gateway(
    provider: Double, model: ScriptedModel, database: str | None
) -> AsyncIterator[psutil.Process]:
    url = serving.free_url()
    provider.connect(url, "shop")
    shop = {"name": "Bench", "scopes": ["*"], "owners": [{"name": "Ana"}], "whatsapp": provider.settings}
    with tempfile.TemporaryDirectory() as folder:
        config = serving.write_config(folder, url, database, model, {"shop": shop | {"limits": HIGH_LIMITS}})
        async with serving.running(serving.serve_command(config, url)) as (server, _):
            first = provider.handset("+12025550199")
            await first.say("Warming up")
            await first.receive(timeout=120)
            yield server


def senders(provider: Double, area: int, count: int) -> list[Handset]:
    people = [provider.handset(f"+1{area}{5550000 + n}") for n in range(count)]
    provider.last_heard |= {each.address: time.time() for each in people}
    return people


def signed(provider: Double, handset: Handset) -> Signed:
    draft = Draft(provider.new_id(), "Are you open today?")
    if isinstance(provider, FakeMeta):
        return provider.signed(provider.written(handset, draft))
    form = provider.form(handset, draft)
    signature = RequestValidator(provider.auth_token).compute_signature(provider.webhook_url, form)
    return urlencode(form).encode(), {"X-Twilio-Signature": signature}


def load(url: str, webhooks: list[Signed], rate: float) -> list[float]:
    """Milliseconds to each acknowledgement."""

    async def run() -> list[float]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), raise_for_status=True
        ) as http:

            async def post(due: float, body: bytes, headers: dict[str, str]) -> float:
                async with http.post(url, data=body, headers=headers):
                    return (time.monotonic() - due) * 1000

            start, posts = time.monotonic(), []
            for number, webhook in enumerate(webhooks):
                due = start + number / rate
                await asyncio.sleep(due - time.monotonic())
                posts.append(asyncio.create_task(post(due, *webhook)))
            return await asyncio.gather(*posts)

    gc.disable()  # A pause of this process would be counted as the gateway's.
    return asyncio.run(run())


async def answered(people: list[Handset]) -> str:
    replies = await asyncio.gather(*(each.receive(timeout=180) for each in people), return_exceptions=True)
    return f"{sum(getattr(reply, 'text', '') == 'Until 6.' for reply in replies)} of {len(people)} answered"


async def steady(provider: Double, server: psutil.Process, rate: float, seconds: float) -> None:
    people = senders(provider, 303, int(rate * seconds))
    webhooks = [signed(provider, each) for each in people]
    processes = {"gateway": server, "doubles": psutil.Process()}
    before = {name: serving.cpu_seconds(each) for name, each in processes.items()}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        times = await asyncio.wrap_future(pool.submit(load, provider.webhook_url, webhooks, rate))
    percentiles = statistics.quantiles(times, n=100)
    spread = f"p50 {percentiles[49]:.1f} ms, p99 {percentiles[98]:.1f} ms, max {max(times):.1f} ms"
    print(f"{provider.name}, {rate:g} a second: {spread}; {await answered(people)}")
    for name, each in processes.items():
        print(
            f"  {name}: {(serving.cpu_seconds(each) - before[name]) / len(people) * 1000:.1f} ms of CPU a message"
        )


async def batch(provider: FakeMeta, count: int) -> None:
    people = senders(provider, 404, count)
    changes = [provider.written(each, Draft(provider.new_id(), "word " * 520)) for each in people]
    started = time.monotonic()
    status = await provider.post(*changes)
    took, megabytes = time.monotonic() - started, len(provider.signed(*changes)[0]) / 1e6
    print(f"one batch of {megabytes:.1f} MB: {status} in {took:.2f} s; {await answered(people)}")


async def main(options: argparse.Namespace) -> None:
    async def slowly(request: object) -> object:
        await asyncio.sleep(options.model_seconds)
        return say("Until 6.")

    provider = FakeMeta() if options.provider == "meta" else FakeTwilio()
    async with (
        provider,
        ScriptedModel(record=False) as model,
        gateway(provider, model, options.database) as server,
    ):
        model.default = slowly
        await steady(provider, server, options.rate, options.seconds)
        if isinstance(provider, FakeMeta) and options.batch:
            await batch(provider, options.batch)


if __name__ == "__main__":
    parser = business.parser(__doc__)
    parser.add_argument("--provider", choices=["meta", "twilio"], default="meta")
    parser.add_argument("--rate", type=float, default=200)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--model-seconds", type=float, default=5)
    parser.add_argument("--batch", type=int, default=1000, help="updates in one webhook; Meta only")
    asyncio.run(main(parser.parse_args()))
