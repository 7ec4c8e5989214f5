"""What passes between the gateway and its model, scripted or real."""

from collections.abc import Callable
from typing import Any

import orjson

from assistants.model.answer import Answer, ModelFailed
from assistants.model.client import ModelClients
from gateway.settings import ModelSettings
from tiergate.testing.model.request import parts_of


class Overheard(ModelClients):
    def __init__(self, clients: ModelClients) -> None:
        super().__init__()
        self._inner = clients
        self.forget()

    def forget(self) -> None:
        self.shown: dict[str, None] = {}  # Each text once: instructions, messages, passages and results.
        self.tool_calls: list[dict[str, Any]] = []
        self.failure: str | None = None

    async def ask(self, settings: ModelSettings, body: bytes, on_text: Callable[[str], None]) -> Answer:
        for part in parts_of(orjson.loads(body)):
            texts = (each.block.get(key) for each in part.with_nested() for key in ("text", "content"))
            self.shown |= dict.fromkeys(each for each in texts if isinstance(each, str))
        self.failure = "it did not answer in time"  # That ends this call by cancelling it.
        try:
            answer = await self._inner.ask(settings, body, on_text)
        except ModelFailed as failure:
            self.failure = str(failure).replace(settings.api_key.get_secret_value(), "[secret]")
            raise
        self.failure = None
        self.tool_calls += (block for block in answer.content if block["type"] == "tool_use")
        return answer
