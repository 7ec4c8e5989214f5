"""Property tests against a running server, and the damage that they do to a well-formed payload."""

import asyncio
import json
from copy import deepcopy
from functools import reduce
from operator import getitem

from hypothesis import given, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

GONE = object()
# JSON that Python would not write. Each name stands in a payload until `encoded` puts its text there.
RAW = {
    "<huge>": "9" * 5000,
    "<beyond floats>": "1e999",
    "<deep list>": "[" * 200 + "]" * 200,
    "<deep object>": '{"a":' * 200 + "1" + "}" * 200,
}
TOO_DEEP = b"[" * 100_000 + b"]" * 100_000
# It does not compress, so it is more than PostgreSQL can put in an index.
LONG = "".join(chr(0x4E00 + n * n % 20_000) for n in range(3000))
NUMBERS = [0, -1, 2**31, 2**63, 10**30, -62_135_596_800, 253_402_300_799]

odd_text = st.one_of(
    st.sampled_from(
        ["", " ", "\0", "a\0b", "\n", "\u202e", "%00", "../..", "{0}{x}", "²", "yes:\0", "\0:1", LONG]
    ),
    st.sampled_from(NUMBERS).map(str),
    st.text(max_size=8),
)
odd_json = st.one_of(
    odd_text,
    st.sampled_from(["\ud83d", "yes:\udc00", *RAW]),
    st.sampled_from(
        [None, True, 1.5, float("nan"), [], {}, [None], [{}], {"id": "\0"}, ["\ud83d"], *NUMBERS]
    ),
)


def paths_in(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


@st.composite
def damaged(draw, payloads, values):
    """One of the payloads, with up to three of its parts replaced or gone."""
    payload = deepcopy(draw(st.sampled_from(payloads)))
    for _ in range(draw(st.integers(1, 3))):
        if paths := list(paths_in(payload)):
            *above, key = draw(st.sampled_from(paths))
            holder, value = reduce(getitem, above, payload), draw(values | st.just(GONE))
            if value is GONE:
                del holder[key]
            else:
                holder[key] = deepcopy(value)
    return payload


def encoded(payload):
    return reduce(lambda text, name: text.replace(f'"{name}"', RAW[name]), RAW, json.dumps(payload)).encode()


async def for_all(shop, strategy, check):
    """Awaits `check` with each example. Neither it nor the jobs that it leaves may log a fault."""
    loop = asyncio.get_running_loop()

    async def without_faults(example):
        with capture_logs() as logs:
            await check(example)
            await shop.settle()
        assert [each for each in logs if each["log_level"] == "error"] == []

    @settings(max_examples=settings().max_examples // 4)  # Each one costs a request and a turn.
    @given(strategy)
    def holds(example):
        asyncio.run_coroutine_threadsafe(without_faults(example), loop).result()

    await asyncio.to_thread(holds)
