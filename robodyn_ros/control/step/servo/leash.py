"""The reference stays near an arm that is held up, which bounds the force and the energy.

Under a soft law the leash is a bound, along which the tool slides. Under a stiff one all joints
stop together, since sliding would twist a light wrist, or move other joints beside one that lags.
"""

from functools import reduce

from ....scalar import (
    Scalar,
    Scalars,
    clip,
    dot,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    only_if,
    sqrt,
    where,
)
from ....spatial import Force, Vector
from ..codes import Law
from ..context import Context
from .bounds import FREE, RETREAT, Bound
from .dynamics import Dynamics
from .tool import Tool

_SPRING, _TRACKING = 0.2, 0.5  # of the effort limit, and of the tracking error that is a fault
_FORCE, _TRAVEL = 0.5, 0.8  # of the soft spring's greatest force, and of hybrid.travel
_LEAP = 0.8  # m/s: that spring's stretch times its frequency. A freed tool gets to a third of it.
SLACK = 0.7  # of the leash, up to which it does not slow the reference


class Leash:
    def __init__(self, c: Context, tool: Tool, dynamics: Dynamics) -> None:
        self._c, self._dynamics = c, dynamics
        self.gap = [x - q for x, q in zip(c.state.servo.q, c.state.stream.q, strict=True)]
        inertial = dynamics.inertial(self.gap)
        self._shares = self._stiff_shares(self.gap, inertial)
        pulled, pull = self._soft_pull(tool, inertial)
        self._stretch = where(c.stiff, reduce(maximum, map(magnitude, self._shares)), pulled)
        self.room = 1.0 - self._stretch + 1e3 * maximum(SLACK - self._stretch, 0.0)
        row = [column.dot(pull) for column in tool.jacobian]
        self.bound = Bound(row, FREE, where(c.stiff, FREE, self.room))

    def held(self, v: Scalars, pace: Scalar) -> tuple[Scalars, Scalar]:
        """What a stiff law's leash leaves of `v`, and whether it acts. `pace` is one over the time
        to stop."""

        def slowed() -> Scalars:
            excess: Scalar = 1.0
            rates = self._stiff_shares(v, self._dynamics.inertial(v))
            for x, rate in zip(self._shares, rates, strict=True):
                room = 1.0 - magnitude(x) + 1e3 * maximum(SLACK - magnitude(x), 0.0)
                outward = where(less(x, 0.0), -rate, rate)
                excess = maximum(excess, outward / (pace * maximum(room, 1e-9)))
            most = RETREAT * self._c.state.servo.speed / sqrt(dot(self.gap, self.gap) + 1e-30)
            back = clip(pace * (1.0 - 1.0 / self._stretch), 0.0, most)
            return [*(x / excess - back * y for x, y in zip(v, self.gap, strict=True)), excess]

        *v, excess = only_if(self._c.stiff * less(SLACK, self._stretch), slowed, [*v, 1.0])
        return v, less(1.0, excess)

    def _stiff_shares(self, gap: Scalars, inertial: Scalars) -> Scalars:
        """Of what each joint's spring and error may be. They are linear in the gap."""
        c, square = self._c, self._c.state.bandwidth * self._c.state.bandwidth
        springs = 0.0 if c.structure.drive_feedback else equals(c.state.law, Law.JOINT)
        shares: list[Scalar] = []
        for joint, x, y in zip(c.settings.joints, gap, inertial, strict=True):
            spring = springs * where(less(joint.stiffness, 0.0), square * y, joint.stiffness * x)
            shares += spring / (_SPRING * joint.effort), x / (_TRACKING * joint.tracking_error)
        return shares

    def _soft_pull(self, tool: Tool, inertial: Scalars) -> tuple[Scalar, Force]:
        """The stretch, and its gradient."""
        soft, memory = self._c.settings.tool, self._c.state.yielding
        moved = tool.velocity(self.gap).linear
        mass = (dot(self.gap, inertial) + 1e-9) / (moved.dot(moved) + 1e-12)
        leap = _LEAP * sqrt(mass / reduce(maximum, [*soft.stiffness[:3], 1e-9]))
        parts = [
            (Vector(*memory.error[:3]), minimum(_FORCE * soft.max_shift, leap)),
            (-Vector(*memory.offset), _TRAVEL * soft.travel),
            (Vector(*memory.error[3:]), soft.max_turn),
        ]
        pulls = [x * (1.0 / (most * most)) for x, most in parts]
        pulled = sqrt(sum(x.dot(pull) for (x, _), pull in zip(parts, pulls, strict=True)) + 1e-30)
        return pulled, Force(pulls[0] + pulls[1], pulls[2]) * (1.0 / pulled)
