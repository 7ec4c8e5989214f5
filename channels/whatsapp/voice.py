"""Voice notes, transcribed on this machine when the `voice` extra is installed."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from typing import Any

import structlog

log = structlog.get_logger()

MAX_SECONDS = 180
_SAMPLE_RATE = 16_000
# One note at a time: the model takes every core that it is given, and webhooks must still be answered.
# The team's have a queue of their own, which no stranger can fill.
_PUBLIC_WORKER, _TEAM_WORKER = ThreadPoolExecutor(1, "voice"), ThreadPoolExecutor(1, "team voice")


def is_installed() -> bool:
    return find_spec("faster_whisper") is not None


async def transcribe(audio: bytes, model: str, *, is_team: bool) -> str | None:
    """What was said, or None when the sender has to be asked to type."""
    if not is_installed():
        return None
    worker = _TEAM_WORKER if is_team else _PUBLIC_WORKER
    try:
        return await asyncio.get_running_loop().run_in_executor(worker, _transcribe, audio, model) or None
    except Exception as error:  # a damaged file or a missing model must not cost the sender their answer
        log.warning("voice_note_not_transcribed", error=repr(error))
        return None


def _transcribe(audio: bytes, model: str) -> str:
    samples = _decode(audio)
    # The filter drops silence, on which Whisper invents sentences.
    segments, _ = load_model(model).transcribe(samples, beam_size=1, vad_filter=True)
    return " ".join(segment.text.strip() for segment in segments)


def _decode(audio: bytes) -> Any:
    """Samples for Whisper. The length is counted while decoding, since a file's header can understate it."""
    import av
    import numpy

    resampler, pieces, length = av.AudioResampler("flt", "mono", _SAMPLE_RATE), [], 0
    # Other formats include playlists, which would make the decoder open further files.
    with av.open(
        io.BytesIO(audio), "r", options={"format_whitelist": "ogg,mp3,mov,aac,amr,wav"}
    ) as container:
        for frame in container.decode(audio=0):
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray()[0])
                length += piece.samples
            if length > MAX_SECONDS * _SAMPLE_RATE:
                raise ValueError(f"The note is longer than {MAX_SECONDS} seconds.")
    return numpy.concatenate(pieces)


@cache
def load_model(model: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(model, device="cpu", compute_type="int8")
