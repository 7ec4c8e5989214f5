"""The testing kit. Each layer builds on those before it.

model/ and doubles/   the model's API and the providers, on loopback
sandbox.py            a real gateway in front of them; visitor.py is its widget's client
rehearsing/           a business's own config in a sandbox, and people to speak to it
scenarios/            rehearsals written in YAML
"""

from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.model import ModelRequest, ScriptedModel, cut, fail, say, stall, stop, use, use_together
from tiergate.testing.rehearsing.rehearsal import Heard, MadeCall, Party, Rehearsal, rehearsal
from tiergate.testing.scenarios.runs import Result, Run, Scenarios

__all__ = [
    "FakeMeta",
    "FakeTwilio",
    "Heard",
    "MadeCall",
    "ModelRequest",
    "Party",
    "Rehearsal",
    "Result",
    "Run",
    "Scenarios",
    "ScriptedModel",
    "cut",
    "fail",
    "rehearsal",
    "say",
    "stall",
    "stop",
    "use",
    "use_together",
]
