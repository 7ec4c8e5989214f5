"""A loopback mail server that keeps what it is given."""

import asyncio
from contextlib import closing, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any, Self

LARGEST_LETTER = 16 * 1024 * 1024


class Mailbox:
    def __init__(self) -> None:
        self.letters: list[EmailMessage] = []

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._converse, "127.0.0.1", 0, limit=LARGEST_LETTER)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()

    @property
    def settings(self) -> dict[str, Any]:
        """The assistant's `email` config."""
        port = self._server.sockets[0].getsockname()[1]
        return {"host": "127.0.0.1", "port": port, "security": "none", "sender": "assistant@example.com"}

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            writer.write(b"220 Ready\r\n")
            while (verb := (await reader.readuntil(b"\r\n"))[:4].upper()) != b"QUIT":
                if verb == b"DATA":
                    writer.write(b"354 Go on\r\n")
                    stuffed = (await reader.readuntil(b"\r\n.\r\n")).removesuffix(b".\r\n")
                    letter = stuffed.replace(b"\r\n..", b"\r\n.")
                    self.letters.append(message_from_bytes(letter, policy=policy.default))
                writer.write(b"250 OK\r\n")
            writer.write(b"221 Bye\r\n")
