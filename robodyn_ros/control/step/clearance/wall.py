"""The soft wall of the laws under which the arm yields.

Each capsule that is inside its margin gets a critically damped spring for the mass that is felt
there. The damper begins before the margin, so that the force never jumps. Of several such torques
the arm gets a mean, weighted by depth, since their sum would be too stiff for the loop.
"""

from functools import reduce

from ....codegen.records import item
from ....scalar import (
    Scalar,
    Scalars,
    differs,
    dot,
    either,
    less,
    magnitude,
    maximum,
    minimum,
    sqrt,
    when,
    where,
)
from ....scalar.memory import local
from ..context import Context, Join
from ..factors import solver
from ..inputs import StepInputs
from .search import ArmSearch

_STIFFNESS = 8000.0  # N/m, which a light mass gets as far as the loop allows
_GAP, _JUMP = 3.0, 0.05  # periods, and rad or m, within which one step follows another
_BAND = 0.05  # m before the margin, at most, in which the damper acts


def push_back(c: Context, s: StepInputs) -> None:
    """Where the arm is inside without having been moved there, the wall begins where it is. So when
    the obstacles change, which they may in every step, a depth changes only by the arm's motion."""
    memory, given, n = c.state.clearance, c.settings.clearance, len(s.q)
    steps = [x - last for x, last in zip(s.q, memory.q, strict=True)]
    # From one soft law to another, the walls stay.
    goes_on = less(magnitude(c.state.stream.time - memory.walls_time), _GAP * s.timing.period)
    fresh = less(Join.RETUNED, c.state.joins) * (1.0 - goes_on * less(dot(steps, steps), _JUMP**2))
    changed = either(fresh, differs(given.version, memory.walls_version))
    known = (1.0 - fresh) * memory.pairs
    moved, deepest = [(1.0 - fresh) * x for x in steps], (1.0 - fresh) * memory.deepest
    memory.deepest = 0.0
    lead, v = 2.0 / reduce(minimum, s.bearable(s.timing.bandwidth)), s.v
    search, spring = ArmSearch(c, s.q), _Spring(s)
    sums, least, speed = local(n + 1, v), local(2, v), search.speeds(v)
    for k in range(n + 1):
        sums.write(k, 0.0)
    for pair in search.pairs(ends=True):
        wall = item(memory, "walls", pair.number)
        before = less(pair.number, known) * wall.depth
        least.write(0, 0.0)
        least.write(1, 0.0)
        limit = pair.margin + minimum(lead * speed(pair), _BAND)
        for found in pair.within(lambda: limit):  # noqa: B023
            room, row = found.distance - pair.margin, search.row(pair, found)
            # New obstacles renumber the pairs, so one that may have had a wall keeps it.
            had = where(before, before, less(-room, 2.0 * deepest) * deepest)
            carried = maximum(had - dot(row, moved), 0.0)
            least.write(1, where(less(room, least.read(0)), carried, least.read(1)))
            least.write(0, minimum(least.read(0), room))
            inside, rate = where(changed, minimum(-room, carried), wall.level - room), dot(row, v)
            for _ in when(less(lead * minimum(rate, 0.0), inside)):
                stiffness, w = spring.along(row)
                depth = maximum(inside - 2.0 * rate / w, 0.0)
                for k, x in enumerate([*(stiffness * depth * depth * x for x in row), depth]):
                    sums.write(k, sums.read(k) + x)
        room = least.read(0)
        kept = minimum(room + least.read(1), 0.0)
        wall.level = where(changed, kept, maximum(wall.level, room))
        wall.depth = wall.level - room
        memory.deepest = maximum(memory.deepest, wall.depth)
    memory.walls_version, memory.pairs, memory.q = given.version, given.pairs, s.q
    memory.walls_time = c.state.stream.time
    for k, joint in enumerate(s.state):
        joint.law.feedback += sums.read(k) / (sums.read(n) + 1e-30)


class _Spring:
    def __init__(self, s: StepInputs) -> None:
        self._solve, self._timing = solver(s.mass), s.timing
        self._heaviest = sum(body.inertia.mass for body in s.model.bodies) + 1e-9
        self._give = [s.settings.elastic / x for x in s.most_damping]

    def along(self, row: Scalars) -> tuple[Scalar, Scalar]:
        """The stiffness and the natural frequency. The damper is in series with the most that the
        rotors bear."""
        mobility = dot(row, self._solve(row)) + 1.0 / self._heaviest
        w = minimum(
            maximum(sqrt(_STIFFNESS * mobility), self._timing.bandwidth), self._timing.fastest
        )
        w = 1.0 / (1.0 / w + 2.0 * dot([x * x for x in row], self._give) / mobility)
        return w * w / mobility, w
