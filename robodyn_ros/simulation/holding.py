"""Which joints are held over the next step, by a stop, by friction or by a brake.

A joint's resistance depends on its velocity w at the end of the step, and has up to three
breakpoints: the w that just reaches the lower stop, zero if it has friction, and the w that just
reaches the upper stop. A joint is either *held* at a breakpoint, by whatever torque that takes
within bounds, or *free* between two, against constant friction. Its mode is that interval of w.

The modes of all joints are found together by block pivoting: solve with a guess, and move each
joint that contradicts its mode to the next one. Later rounds move only the first such joint, which
cannot cycle (Murty 1974).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..scalar import Scalar, Scalars, clip, less, maximum, repeat, where

BRAKE = 1e20  # a friction that never slips
_BLOCK_ROUNDS = 8
_VELOCITY_SLACK, _TORQUE_SLACK = 1e-12, 1e-9  # keep rounding from moving a joint to and fro


class Mode(NamedTuple):
    low: Scalar
    high: Scalar

    @property
    def free(self) -> Scalar:
        return less(self.low, self.high)


@dataclass(frozen=True)
class Resistance:
    slowest: Scalar  # the breakpoint of the lower stop, zero or less
    fastest: Scalar
    friction: Scalar

    def _below(self, w: Scalar) -> Scalar:
        return where(less(0.0, w) * less(0.0, self.friction), 0.0, self.slowest)

    def _above(self, w: Scalar) -> Scalar:
        return where(less(w, 0.0) * less(0.0, self.friction), 0.0, self.fastest)

    def sliding_torque(self, mode: Mode) -> Scalar:
        return where(mode.free, where(less(0.0, mode.high), -self.friction, self.friction), 0.0)

    def guess(self, v: Scalar) -> Mode:
        """The mode in which the joint would keep its velocity."""
        w = where(less(self.friction, BRAKE), clip(v, self.slowest, self.fastest), 0.0)
        sticks = (1.0 - less(0.0, w * w)) * less(0.0, self.friction)
        free = less(self.slowest, w) * less(w, self.fastest) * (1.0 - sticks)
        return Mode(where(free, self._below(w), w), where(free, self._above(w), w))

    def corrected(self, mode: Mode, w: Scalar, reaction: Scalar) -> tuple[Mode, Scalar]:
        """The next mode to try, given the outcome of `mode`, and whether it is another."""
        low, high, f = mode.low, mode.high, self.friction
        most = where(less(self.slowest, low), where(less(0.0, low), -f, f), math.inf)
        least = where(less(low, self.fastest), where(less(low, 0.0), f, -f), -math.inf)
        free = mode.free
        down = where(free, less(w, low - _VELOCITY_SLACK), less(most + _TORQUE_SLACK, reaction))
        up = where(free, less(high + _VELOCITY_SLACK, w), less(reaction, least - _TORQUE_SLACK))
        next_low = where(free, where(up, high, low), where(down, self._below(low), low))
        next_high = where(free, where(down, low, high), where(up, self._above(high), high))
        return Mode(next_low, next_high), maximum(down, up)


def settle(
    joints: Sequence[Resistance],
    v: Scalars,
    outcome: Callable[[Sequence[Mode]], tuple[Scalars, Scalars]],
) -> list[Mode]:
    """Modes that agree with `outcome(modes) -> (end velocities, torques that hold the held)`."""

    def modes_of(state: Scalars) -> list[Mode]:
        return [Mode(*state[2 * k : 2 * k + 2]) for k in range(len(joints))]

    def improve(state: Scalars) -> tuple[Scalars, Scalar]:
        modes, rounds = modes_of(state), state[-1]
        following: list[Scalar] = []
        contradicted: Scalar = 0.0
        for joint, mode, w, reaction in zip(joints, modes, *outcome(modes), strict=True):
            better, differs = joint.corrected(mode, w, reaction)
            waits = contradicted * less(_BLOCK_ROUNDS, rounds)
            following += [where(waits, old, new) for old, new in zip(mode, better, strict=True)]
            contradicted = maximum(contradicted, differs)
        exhausted = less(_BLOCK_ROUNDS + 10.0 * len(joints), rounds)
        return [*following, rounds + 1.0], maximum(1.0 - contradicted, exhausted)

    guesses = [bound for joint, x in zip(joints, v, strict=True) for bound in joint.guess(x)]
    return modes_of(repeat(improve, [*guesses, 0.0]))
