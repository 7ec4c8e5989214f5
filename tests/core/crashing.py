"""Capabilities for a server that is about to be killed.

Each speaker is named after the step at which their turn should stand still, so one kill catches every step.
"""

import asyncio
import os
import signal
from functools import partialmethod
from pathlib import Path

from gateway.assistant import Assistant
from gateway.identity import contacts
from tiergate import Call, Db, Refused, command

EFFECTS = Path(os.environ["EFFECTS"])
FROZEN = os.environ.get("FROZEN")


def _append(path, line):
    with Path(path).open("a") as file:
        file.write(f"{line}\n")


async def _stand_still(speaker, step):
    if FROZEN and speaker.name.endswith(f"/{step}"):
        _append(FROZEN, speaker.name)
        await asyncio.get_running_loop().create_future()


async def _write(assistant, write, work, /, *arguments, **keywords):
    about = arguments[0] if arguments else None
    speaker = getattr(getattr(about, "request", about), "speaker", None)
    # A turn that only asks its question is let through: the call itself comes after the yes.
    is_asking = speaker and speaker.name.startswith("refund") and not _has_yes(about)
    if speaker and not is_asking:
        await _stand_still(speaker, f"before {work.__name__}")
    result = await write(assistant, work, *arguments, **keywords)
    if speaker and not is_asking:
        await _stand_still(speaker, f"after {work.__name__}")
    return result


def _has_yes(about):
    return getattr(getattr(about, "request", about), "approval", None) or getattr(about, "answer", None)


Assistant.write = partialmethod(_write, Assistant.write)
Assistant.jot_down = partialmethod(_write, Assistant.jot_down)


async def _act(call):
    await _stand_still(call.speaker, "before the effect")
    _append(EFFECTS, call.speaker.name)
    await _stand_still(call.speaker, "after the effect")
    return True


async def _look_up(call: Call, who: str):
    if call.speaker.name not in EFFECTS.read_text().splitlines():
        raise Refused("It never arrived.")
    return True


@command(scopes=["bank:write"], lock="who", timeout=float(os.environ["PATIENCE"]))
async def send(call: Call, who: str) -> bool:
    """Needs no yes, and cannot be looked up."""
    return await _act(call)


@command(
    scopes=["bank:write"],
    lock="who",
    timeout=float(os.environ["PATIENCE"]),
    risk="irreversible",
    reconcile=_look_up,
)
async def refund(call: Call, who: str) -> bool:
    """Needs a yes, and can be looked up."""
    return await _act(call)


@command(scopes=["bank:write"])
def note(call: Call, db: Db, who: str) -> bool:
    """Writes to our own tables."""
    contacts.create(db, who, None, is_lead=True)
    if FROZEN and who.endswith("/inside the transaction"):
        os.kill(os.getpid(), signal.SIGKILL)
    return True
