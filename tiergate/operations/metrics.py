"""`/metrics`, for Prometheus. No label holds anything that a caller chose, so the series stay few."""

import asyncio
import hmac
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from gateway import spend
from gateway.clock import now
from gateway.db import Db
from gateway.errors import Unauthorized
from gateway.jobs.queue import jobs
from gateway.limits import budget
from gateway.observing import Kind, Operation
from gateway.runtime import Gateway
from gateway.store.base import StoreUnavailable, Transaction
from gateway.web import bearer_token

SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)
_LABELS: dict[Kind, tuple[str, ...]] = {
    "turn": ("assistant", "channel", "tier", "outcome"),
    "model_call": ("assistant", "model", "outcome"),
    "capability": ("capability", "origin", "outcome"),
}
_NAME = {"turn": "turn", "model_call": "model_call", "capability": "capability_call"}


class Metrics:
    """Counters and histograms are this process's own. Gauges are read from the database at each scrape."""

    def __init__(self, gateway: Gateway, token: str) -> None:
        self._gateway = gateway
        self._token = token.encode()
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "tiergate", registry=registry)

        self._ended = {
            kind: counter(f"{_NAME[kind]}s", "How many ended.", *_LABELS[kind]) for kind in _LABELS
        }
        self._seconds = {
            kind: Histogram(
                f"tiergate_{name}_seconds", "How long they took.", buckets=SECONDS, registry=registry
            )
            for kind, name in _NAME.items()
        }
        self._tokens = counter("model_tokens", "As the model's API reported them.", "assistant", "kind")
        self._responses = counter("http_responses", "By the pattern of their route.", "route", "status")

    def add_to(self, app: web.Application) -> None:
        self._gateway.observers.append(self._observe)
        app.on_response_prepare.append(self._count_response)
        app.router.add_get("/metrics", self._show)

    @contextmanager
    def _observe(self, operation: Operation) -> Iterator[None]:
        yield
        facts = operation.facts | {"assistant": operation.assistant.id, "outcome": operation.outcome}
        self._ended[operation.kind].labels(*(facts[name] for name in _LABELS[operation.kind])).inc()
        self._seconds[operation.kind].observe(operation.seconds)
        for kind in facts.keys() & spend.TOKEN_KINDS:
            self._tokens.labels(operation.assistant.id, kind.removesuffix("_tokens")).inc(int(facts[kind]))

    async def _count_response(self, request: web.Request, response: web.StreamResponse) -> None:
        resource = request.match_info.route.resource
        self._responses.labels(resource.canonical if resource else "unknown", response.status).inc()

    async def _show(self, request: web.Request) -> web.Response:
        if not hmac.compare_digest(bearer_token(request).encode(errors="replace"), self._token):
            raise Unauthorized
        is_up = 1
        try:
            gauges = await self._gateway.store.read(self._read_gauges)
        except StoreUnavailable:
            gauges, is_up = CollectorRegistry(), 0
        Gauge("tiergate_database_up", "Whether the database answered.", registry=gauges).set(is_up)
        body = await asyncio.to_thread(lambda: generate_latest(self._registry) + generate_latest(gauges))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    def _read_gauges(self, transaction: Transaction) -> CollectorRegistry:
        registry, moment = CollectorRegistry(), now()

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, labels, "tiergate", registry=registry)

        due = gauge("jobs_due", "Jobs whose time has come, and that no server has taken.", "kind")
        late = gauge("jobs_late_seconds", "How long the oldest of them has waited.", "kind")
        for kind in (kind.name for part in self._gateway.parts for kind in part.jobs):
            waiting = sa.select(sa.func.count(), sa.func.min(jobs.c.run_at))
            count, oldest = transaction.connection.execute(
                waiting.where(jobs.c.kind == kind, jobs.c.run_at <= moment)
            ).one()
            due.labels(kind).set(count)
            late.labels(kind).set((moment - (oldest or moment)).total_seconds())

        allowed = gauge("budget_dollars", "A share of the daily budget.", "assistant", "share")
        spent = gauge("budget_spent_dollars", "How much of it was spent today.", "assistant", "share")
        for assistant in self._gateway.assistants.values():
            for share, amount in budget.spent_today(Db(transaction, assistant)).items():
                allowed.labels(assistant.id, share.name).set(share.allowance / budget.MILLIONTHS)
                spent.labels(assistant.id, share.name).set(amount / budget.MILLIONTHS)
        return registry
