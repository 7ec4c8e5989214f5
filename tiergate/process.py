"""What a server that runs for months asks of Python and of the system."""

import asyncio
import gc
import signal
import sys
from itertools import count

SWEEP_SECONDS = 0.1
FULL_SWEEP_EVERY = 6000  # Ten minutes.


async def until_stopped() -> None:
    # The database's threads wait this long for a busy loop, after each statement.
    sys.setswitchinterval(0.001)
    _allow_many_connections()
    collecting, loop = asyncio.create_task(_collect_garbage()), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(collecting.cancel))
    await asyncio.wait([collecting])


async def _collect_garbage() -> None:
    """By the clock. Python counts objects made less objects freed, so under a steady load it lets young ones pile
    up, and then stalls every request while it walks them."""
    gc.freeze()  # What was loaded at start-up lives for good.
    gc.set_threshold(20_000, 1, FULL_SWEEP_EVERY)
    for sweep in count(1):
        await asyncio.sleep(SWEEP_SECONDS)
        gc.collect(1 if sweep % FULL_SWEEP_EVERY else 2)


def _allow_many_connections() -> None:
    """Each open widget holds one, and most systems start a process with room for about a thousand."""
    if sys.platform == "linux":
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
