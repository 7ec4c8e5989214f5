"""A scripted Messages API on loopback, which refuses what the real one refuses."""

from tiergate.testing.model.request import ModelRequest
from tiergate.testing.model.server import ScriptedModel
from tiergate.testing.model.steps import cut, fail, say, stall, stop, use, use_together

__all__ = ["ModelRequest", "ScriptedModel", "cut", "fail", "say", "stall", "stop", "use", "use_together"]
