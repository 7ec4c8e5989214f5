import asyncio
import threading

import pytest

from gateway import jobs
from gateway.store.base import CAN_WAIT
from tests.shop import eventually


async def test_a_requests_write_does_not_wait_behind_a_backlog_of_jobs(shop):
    order, entered, gate = [], threading.Event(), threading.Event()

    async def write(name, can_wait):
        CAN_WAIT.set(can_wait)
        await shop.assistant.write(lambda db: (entered.set(), gate.wait(), order.append(name)))

    writes = [asyncio.create_task(write(number, can_wait=True)) for number in range(200)]
    await asyncio.to_thread(entered.wait)
    writes.append(asyncio.create_task(write("request", can_wait=False)))
    await asyncio.sleep(0)
    gate.set()
    await asyncio.gather(*writes)
    assert order == [0, "request", *range(1, 200)]


@pytest.mark.parametrize("backend", ["postgres"])
async def test_jobs_cannot_take_every_connection_from_a_request(shop):
    gate = threading.Event()

    async def job():
        CAN_WAIT.set(True)
        await shop.assistant.write(lambda db: gate.wait())

    jobs = [asyncio.create_task(job()) for _ in range(30)]
    await asyncio.sleep(0)
    try:
        assert await asyncio.wait_for(shop.assistant.write(lambda db: "done"), 30) == "done"
    finally:
        gate.set()
        await asyncio.gather(*jobs)


async def test_jobs_that_were_committed_together_leave_the_event_loop_room_between_them(shop):
    loop, gate, resumed = asyncio.get_running_loop(), threading.Event(), []
    others_turn = loop.create_future()

    async def job():
        CAN_WAIT.set(True)
        await shop.assistant.write(lambda db: gate.wait())
        if not resumed:
            loop.call_soon(lambda: others_turn.set_result(len(resumed)))
        resumed.append(True)

    jobs = [asyncio.create_task(job()) for _ in range(60)]
    await asyncio.sleep(0)
    gate.set()
    await asyncio.gather(*jobs)
    assert await others_turn < 10


async def test_an_urgent_jobs_write_does_not_wait_behind_other_jobs_either(shop):
    order, gate, started = [], threading.Event(), []

    async def run(assistant, job):
        started.append(job.key)
        await assistant.write(lambda db: (gate.wait(), order.append(job.key)))

    kind = jobs.JobKind("counting", run, at_once=100)
    (await eventually(lambda: shop.gateway.worker.accepting)).add(kind.name)

    def queue_all(db):
        for number in range(50):
            jobs.enqueue(db, kind, key=str(number))
        jobs.enqueue(db, kind, key="the owner's", is_urgent=True)

    await shop.assistant.write(queue_all)
    await eventually(lambda: len(started) == 51)
    gate.set()
    await shop.settle()
    assert order.index("the owner's") <= 1
