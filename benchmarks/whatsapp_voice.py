"""Sends recorded voice notes through the gateway, and prints what the model was given and how long it took.

    python -m benchmarks.whatsapp_voice note.ogg --voice-model small

It needs the `voice` extra. The first note also pays for loading the speech model.
"""

import argparse
import asyncio
import json
import secrets
import tempfile
import time
from pathlib import Path

from tiergate.testing.doubles.meta import FakeMeta
from tiergate.testing.model import say
from tiergate.testing.sandbox import sandbox


async def main(notes: dict[str, bytes], voice_model: str, config: Path) -> None:
    async with FakeMeta() as meta:
        whatsapp = meta.settings | {"voice_model": voice_model}
        shop = {"name": "Bench", "scopes": ["*"], "owners": [{"name": "Ana"}], "whatsapp": whatsapp}
        await asyncio.to_thread(
            config.write_text, json.dumps({"secret": secrets.token_hex(32), "assistants": {"shop": shop}})
        )
        async with sandbox(config) as served:
            served.model.default = lambda request: say(f"You said: {request.text.splitlines()[-1]}")
            meta.connect(served.url, "shop")
            ada = meta.handset("+12025550123")
            for name, audio in notes.items():
                started = time.monotonic()
                await ada.send_file(audio, "audio/ogg; codecs=opus")
                reply = await ada.receive(timeout=600)
                print(f"{name}: {time.monotonic() - started:.1f} s, {reply.text!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("notes", nargs="+", type=Path, help="Ogg Opus files")
    parser.add_argument("--voice-model", default="small", help="a Whisper size, or a model's folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        notes = {each.name: each.read_bytes() for each in options.notes}
        asyncio.run(main(notes, options.voice_model, Path(folder, "tiergate.yaml")))
