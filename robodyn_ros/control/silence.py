"""A timeout that a stall of our own cannot trip."""

_LONGEST_TURN = 0.01  # s


class Silence:
    """While this process stands still it hears nothing, which says nothing of the other side."""

    def __init__(self, timeout: float) -> None:
        self._timeout, self._longest = timeout, min(_LONGEST_TURN, timeout / 2)
        self._count, self._looked, self._length = -1, 0.0, 0.0
        self.too_long = False

    def update(self, count: int, now: float) -> bool:
        """`count` changes whenever something is heard. Returns `too_long`."""
        passed, self._looked = min(now - self._looked, self._longest), now
        self._length = self._length + passed if count == self._count else 0.0
        self._count, self.too_long = count, self._length > self._timeout
        return self.too_long
