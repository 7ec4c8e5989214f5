"""What the API derives from the start of a prompt: thinking signatures and cache hits."""

import hashlib
import hmac
from collections import Counter

import orjson

from tiergate.testing.model.request import Json, Part, require

LOOK_BACK = 20
MEDIA_TOKENS = 1600


def tokens_in(part: Part) -> int:
    """Four bytes make a token, but an image or PDF does not cost by the length of its encoding."""
    sources = [each.block.get("source") for each in part.with_nested()]
    encoded = [len(s["data"]) for s in sources if isinstance(s, dict) and s["type"] == "base64"]
    return (len(part.canonical()) - sum(encoded)) // 4 + MEDIA_TOKENS * len(encoded)


def sign_thinking(parts: list[Part]) -> str:
    """The signature of an empty thinking block that follows this prompt."""
    binding = _Binding()
    for part in parts:
        binding.add(part)
    claims = f"{binding.prefix.hexdigest()[:32]}.{binding.count}.{binding.previous}"
    return f"{claims}.{_seal(claims, '')}"


def check_thinking(parts: list[Part], *, drop_mismatched: bool) -> None:
    binding = _Binding()
    for part in parts:
        if part.block.get("type") == "thinking":
            invalid = "Invalid `signature` in `thinking` block."
            claims, _, seal = part.block["signature"].rpartition(".")
            require(seal == _seal(claims, part.block["thinking"]), part.path, invalid)
            require(
                drop_mismatched or binding.admits(claims),
                part.path,
                f"{invalid} The block is bound to a different conversation.",
            )
        binding.add(part)


def _seal(claims: str, thinking: str) -> str:
    # The key is fixed so that a stored turn can resume against another instance.
    return hmac.new(b"scripted-model", orjson.dumps([claims, thinking]), "sha256").hexdigest()[:32]


class _Binding:
    """A digest of all that was not thinking so far, and the chain of thinking blocks beside it."""

    def __init__(self) -> None:
        self.prefix = hashlib.sha256()
        self.count = 0
        self.previous = ""

    def add(self, part: Part) -> None:
        if part.block.get("type") == "thinking":
            self.count += 1
            self.previous = part.block["signature"].rpartition(".")[2]
        elif not part.block.get("defer_loading"):
            self.prefix.update(part.canonical())

    def admits(self, claims: str) -> bool:
        """The oldest blocks may be gone, but none in the middle, and none may have come back."""
        prefix, count, previous = claims.split(".")
        unbroken = self.count == 0 or (previous == self.previous and self.count <= int(count))
        return unbroken and self.prefix.hexdigest().startswith(prefix)


class PromptCache:
    """Remembers the prompt up to each breakpoint, whatever its length, and never forgets it."""

    def __init__(self) -> None:
        self._prefixes: set[bytes] = set()

    def charge(self, body: Json, parts: list[Part]) -> Json:
        """The input side of a request's usage."""
        settings = orjson.dumps([body.get("tool_choice"), body.get("output_config"), body.get("thinking")])
        digest = hashlib.sha256(body["model"].encode())
        prefixes, totals, total = [], [], 0
        for part in parts:
            digest.update(part.canonical() + (settings if part.path.startswith("messages") else b""))
            total += tokens_in(part)
            prefixes.append(digest.digest())
            totals.append(total)

        marks = breakpoints(body, parts)
        reachable = (index for end, _ in marks for index in range(max(0, end - LOOK_BACK + 1), end + 1))
        read = max((totals[index] for index in reachable if prefixes[index] in self._prefixes), default=0)
        cached, written = read, Counter[str]()
        for index, ttl in marks:
            self._prefixes.add(prefixes[index])
            written[ttl] += max(0, totals[index] - cached)
            cached = max(cached, totals[index])
        return {
            "input_tokens": total - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
            "cache_creation": {f"ephemeral_{ttl}_input_tokens": written[ttl] for ttl in ("5m", "1h")},
        }


def breakpoints(body: Json, parts: list[Part]) -> list[tuple[int, str]]:
    """The index of each marked part, and its lifetime. A mark on the request falls on the last part."""
    marked = [(index, each.block) for index, part in enumerate(parts) for each in part.with_nested()]
    return [
        (index, holder["cache_control"].get("ttl", "5m"))
        for index, holder in [*marked, (len(parts) - 1, body)]
        if holder.get("cache_control")
    ]
