"""Objects between the node and its loop. Taking one costs the same however large its arrays are."""

import mmap
import os
import pickle
import select
import socket
from typing import Any

_LARGEST_PACKET = 2**16
_LARGE_ARRAY = 2**15
_ALIGNMENT = 64


class Closed(Exception):
    """The other end is gone."""


def channel_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


class Channel:
    """What does not fit a packet goes in a memory file, which the receiver maps."""

    def __init__(self, end: socket.socket) -> None:
        self._socket, self._poll = end, select.poll()
        self._poll.register(end, select.POLLIN)
        # Whoever lets go of a file last frees its pages, and that must not be the loop.
        self._sent: list[int] = []  # that of the last value, if it had one
        self._kept: list[int] = []

    def send(self, value: object) -> None:
        _close(self._sent)
        arrays: list[memoryview] = []

        def in_band(buffer: pickle.PickleBuffer) -> bool:
            if large := buffer.raw().nbytes > _LARGE_ARRAY:
                arrays.append(buffer.raw())
            return not large

        packet = pickle.dumps(value, 5, buffer_callback=in_band)
        try:
            if arrays or len(packet) > _LARGEST_PACKET:
                self._send_file([memoryview(packet), *arrays])
            else:
                self._socket.send(packet)
        except (BrokenPipeError, ConnectionResetError):
            raise Closed from None

    def _send_file(self, parts: list[memoryview]) -> None:
        self._sent.append(file := os.memfd_create("robodyn"))
        spans = []
        with open(file, "wb", closefd=False) as stream:
            for part in parts:
                stream.write(bytes(-stream.tell() % _ALIGNMENT))
                spans.append(slice(stream.tell(), stream.tell() + part.nbytes))
                stream.write(part)
        socket.send_fds(self._socket, [pickle.dumps(spans)], [file])

    def keep_last(self) -> None:
        """The other end holds on to the last value, and has let go of the one that it held."""
        _close(self._kept)
        self._kept, self._sent = self._sent, []

    def ready(self, timeout: float = 0.0) -> bool:
        """Whether `receive` would return or raise at once."""
        return bool(self._poll.poll(1e3 * timeout))

    def receive(self) -> Any:
        try:
            packet, files, _, _ = socket.recv_fds(self._socket, _LARGEST_PACKET, 1)
        except ConnectionResetError:
            raise Closed from None
        if not packet:
            raise Closed
        if not files:
            return pickle.loads(packet)
        memory = memoryview(mmap.mmap(files[0], 0, access=mmap.ACCESS_READ))
        os.close(files[0])
        head, *arrays = (memory[span] for span in pickle.loads(packet))
        return pickle.loads(head, buffers=arrays)

    def close(self) -> None:
        self._socket.close()
        _close(self._sent)
        _close(self._kept)


def _close(files: list[int]) -> None:
    while files:
        os.close(files.pop())
