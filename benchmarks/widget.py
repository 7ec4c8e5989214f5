"""Times the widget's requests in direct mode: a session, a history, and a photo's upload.

python -m benchmarks.widget [--messages 10 200] [--megapixels 1 12] [--database URL]
"""

import asyncio
import io
import secrets
import statistics
import tempfile
import time

import aiohttp
from PIL import Image

from benchmarks import business
from tiergate.testing.sandbox import sandbox


async def report(name, work, times):
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        await work()
        seconds.append(time.perf_counter() - started)
    print(f"{name}: {statistics.median(seconds) * 1000:.1f} ms, the median of {times}")


async def history(shop, messages):
    guest = await shop.visitor()
    for _ in range(messages // 2):
        await guest.say("/menu")
    await report(f"A history of {messages} messages", guest.transcript, 20)


async def upload(shop, megapixels):
    side, photo = int((megapixels * 1e6) ** 0.5), io.BytesIO()
    Image.effect_noise((side, side), 12).convert("RGB").save(photo, "JPEG")
    guest = await shop.visitor()

    async def send():
        form = aiohttp.FormData({"id": secrets.token_hex(8)})
        form.add_field("files", io.BytesIO(photo.getvalue()), filename="photo.jpg")
        async with shop.http.post("/chat/shop/messages", data=form, headers=guest.headers) as response:
            response.raise_for_status()
            await response.read()

    await report(f"A photo of {megapixels} megapixels ({photo.tell() / 1e6:.1f} MB), with its turn", send, 5)


async def main(options):
    with tempfile.TemporaryDirectory() as folder:
        config, database = business.write_config(folder, options.database)
        async with sandbox(config, scripted=False, database=database) as shop:
            await report("A guest's session", shop.visitor, 10)
            for messages in options.messages:
                await history(shop, messages)
            for megapixels in options.megapixels:
                await upload(shop, megapixels)


if __name__ == "__main__":
    parser = business.parser(__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[10, 200])
    parser.add_argument("--megapixels", type=int, nargs="+", default=[1, 12])
    asyncio.run(main(parser.parse_args()))
