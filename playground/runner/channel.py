"""Whole messages over one end of a socket pair. This module imports nothing heavy."""

import pickle
import select
import socket
from contextlib import suppress
from typing import Any

HEADER = 8  # bytes, for the length of what follows


def packed(message: Any) -> bytes:
    content = pickle.dumps(message, protocol=5)  # older protocols lose arrays' read-only flag
    return len(content).to_bytes(HEADER) + content


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self.socket = end
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 22)
        if end.family == socket.AF_INET:  # how Windows makes a pair
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._expect(HEADER, header=True)

    def _expect(self, size: int, header: bool) -> None:
        self._buffer, self._filled, self._header = bytearray(size), 0, header

    def receive(self, wait: float | None = 0.0) -> Any:
        """The next message, or None if it has not all come. Raises EOFError at the end."""
        while select.select([self.socket], [], [], wait)[0]:
            try:
                count = self.socket.recv_into(memoryview(self._buffer)[self._filled :])
            except ConnectionError:
                count = 0
            if not count:
                raise EOFError
            self._filled, wait = self._filled + count, 0.002  # the rest is on its way
            if self._filled < len(self._buffer):
                continue
            content = self._buffer
            if not self._header:
                self._expect(HEADER, header=True)
                return pickle.loads(content)
            self._expect(int.from_bytes(content), header=False)
        return None
