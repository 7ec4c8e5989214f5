"""OpenTelemetry spans, through its API alone. Whoever runs the gateway brings the SDK and says where they go."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace

from gateway.observing import Operation
from gateway.runtime import Gateway

_FAULTS = ("failed", "unavailable", "outcome_unknown")  # A refusal is the gateway working as it should.
_GEN_AI_OPERATION = {"turn": "invoke_agent", "model_call": "chat", "capability": "execute_tool"}
_GEN_AI_NAME = {
    "conversation": "gen_ai.conversation.id",
    "model": "gen_ai.request.model",
    "capability": "gen_ai.tool.name",
    "output_tokens": "gen_ai.usage.output_tokens",
}


def record_spans(gateway: Gateway) -> None:
    provider = trace.get_tracer_provider()
    if isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider):
        return  # Even a span that goes nowhere takes time.
    tracer = provider.get_tracer("tiergate")

    @contextmanager
    def observe(operation: Operation) -> Iterator[None]:
        subject = operation.facts.get("capability") or operation.facts.get("model") or operation.assistant.id
        kind = trace.SpanKind.CLIENT if operation.kind == "model_call" else trace.SpanKind.INTERNAL
        with tracer.start_as_current_span(f"{operation.kind} {subject}", kind=kind) as span:
            yield
            facts = operation.facts | {"assistant": operation.assistant.id, "outcome": operation.outcome}
            span.set_attributes({_GEN_AI_NAME.get(name, f"tiergate.{name}"): facts[name] for name in facts})
            span.set_attribute("gen_ai.operation.name", _GEN_AI_OPERATION[operation.kind])
            if operation.outcome in _FAULTS:
                span.set_status(trace.StatusCode.ERROR)

    gateway.observers.append(observe)
