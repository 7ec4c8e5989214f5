import asyncio
import json
import logging

import pytest
import structlog
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client.parser import text_string_to_metric_families

from assistants.model.client import _unquoted
from gateway.store.base import StoreUnavailable
from tiergate.operations.logs import configure_logs
from tiergate.testing.model import fail, say, use

TOKEN = "a-metrics-token-for-tests-0123456789"
WRITTEN = "my_private_words"


async def converse(shop):
    """A turn with a real call and a made-up one, then a turn whose model fails."""
    shop.model.script(use("inventory_search", query=WRITTEN), use(WRITTEN), say(WRITTEN), fail(400))
    guest = await shop.visitor()
    for _ in range(2):
        await guest.say(WRITTEN)
        await shop.settle()


async def scrape(shop, token=TOKEN):
    async with shop.http.get("/metrics", headers={"Authorization": f"Bearer {token}"}) as response:
        return response.status, await response.text()


def total(text, name, **labels):
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    (*found,) = (
        each.value for each in samples if each.name == name and labels.items() <= each.labels.items()
    )
    assert found, name
    return sum(found)


async def test_metrics_are_off_without_a_token_and_closed_to_anyone_else(start):
    plain, measured = await start(), await start(top={"metrics_token": TOKEN})
    assert (await scrape(plain))[0] == 404
    assert plain.gateway.observers == []
    assert [(await scrape(measured, each))[0] for each in ("", "ñ", TOKEN[:-1], TOKEN)] == [
        401,
        401,
        401,
        200,
    ]


@pytest.mark.both_databases
async def test_metrics_count_what_happened_and_outlast_the_database(start, monkeypatch):
    model = {"prices": {"input": 0, "output": 1000}}
    shop = await start(limits={}, top={"metrics_token": TOKEN, "model": model})
    await converse(shop)
    (await shop.http.get(f"/{WRITTEN}")).release()
    _, text = await scrape(shop)

    assert WRITTEN not in text
    for outcome in ("ok", "model_failed"):
        assert total(text, "tiergate_turns_total", tier="guest", channel="widget", outcome=outcome) == 1
    assert [total(text, "tiergate_model_calls_total", outcome=each) for each in ("ok", "failed")] == [3, 1]
    assert total(text, "tiergate_capability_calls_total", capability="unknown", outcome="not_found") == 1
    assert total(text, "tiergate_turn_seconds_count") == 2
    assert total(text, "tiergate_http_responses_total", route="/chat/{assistant}/messages", status="200") == 2
    output = sum(each.usage.get("output_tokens", 0) for each in shop.model.requests)
    assert total(text, "tiergate_model_tokens_total", kind="output") == output > 0
    assert total(text, "tiergate_budget_spent_dollars", share="guest") == pytest.approx(output / 1000)
    assert total(text, "tiergate_budget_dollars") == 20
    assert total(text, "tiergate_jobs_due", kind="turn") == 0

    async def unreachable(work):
        raise StoreUnavailable

    monkeypatch.setattr(shop.gateway.store, "read", unreachable)
    _, later = await scrape(shop)
    assert (total(text, "tiergate_database_up"), total(later, "tiergate_database_up")) == (1, 0)
    assert total(later, "tiergate_turns_total") == 2


async def test_a_turn_is_a_trace_of_its_model_calls_and_capabilities_without_its_text(start, monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    await converse(await start(top={"model": {"name": "claude-sonnet-5-6"}}))

    spans = exporter.get_finished_spans()
    first, second = (each for each in spans if each.parent is None)
    assert (first.name, first.attributes["tiergate.tier"]) == ("turn shop", "guest")

    def inside(turn):
        return [each for each in spans if each.parent == turn.context and "knowledge" not in each.name]

    asking = "model_call claude-sonnet-5-6"
    calls = [asking, "capability inventory_search", asking, "capability unknown", asking]
    assert [each.name for each in inside(first)] == calls
    assert inside(first)[0].attributes["gen_ai.usage.output_tokens"] > 0
    assert inside(second)[0].status.status_code == trace.StatusCode.ERROR
    assert not any(WRITTEN in each.to_json() for each in spans)


async def test_the_fullest_log_follows_a_turn_without_its_text(start, capsys, request, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    request.addfinalizer(structlog.reset_defaults)
    shop = await start(top={"log_level": "debug"})
    configure_logs(shop.gateway)
    await converse(shop)
    asyncio.get_running_loop().call_exception_handler({"message": "Never retrieved", "future": WRITTEN})

    written = capsys.readouterr().err
    assert WRITTEN not in written
    lines = list(map(json.loads, written.splitlines()))
    turns = [each for each in lines if each["event"] == "turn_ended"]
    assert [each["outcome"] for each in turns] == ["ok", "model_failed"]
    assert [each["turn"] for each in lines if each["event"] == "model_failed"] == [turns[1]["turn"]]
    assert (lines[-1]["library"], lines[-1]["event"]) == ("asyncio", "Never retrieved")


def test_a_models_complaint_is_logged_without_what_it_quotes():
    assert _unquoted({"error": {"message": f"Invalid content: '{WRITTEN}'"}}) == "Invalid content: "
    assert WRITTEN not in _unquoted({"detail": [{"input": WRITTEN}]})
