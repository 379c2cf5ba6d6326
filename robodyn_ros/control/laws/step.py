"""One step of a law with its sensing, limits and watchdogs, as the recipe of a kernel."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ...learning import residual
from ...model import Model
from ...motion.spline import ROWS
from ...robot.kernels import Recipe
from ...scalar import Scalar, Scalars, magnitude, maximum
from ...spatial import Force
from . import terms
from .cartesian import comply
from .guide import float_freely
from .joint import pass_on, track
from .limiting import limited
from .oscillation import calmed
from .sensing import observed, sensed
from .situation import Reference, Situation
from .terms import JointSettings, LawSettings, Memory, Structure, Timing, ToolSettings

_PLAIN_LAWS = {"joint": track, "guide": float_freely, "given": pass_on}
TOOL_MEMORY = terms.SENSING_SIZE + terms.YIELDING_SIZE


def recipe(model: Model, structure: Structure) -> Recipe:
    """The inputs are the whole robot's q, the arm's v, `Timing`, and the target wrench as a part in
    the root's axes and a part in the tool's. The results are the joints' memory, the tool's, and
    a summary: the highest alarm, and a sum that is finite only if all of the memory is."""
    n, each = len(structure.joints), len(JointSettings._fields)

    def step(
        m: Model,
        settings: Scalars,
        inputs: Scalars,
        now: Scalars,
        ahead: Scalars,
        mounting: Scalars,
        joints_memory: Scalars,
        tool_memory: Scalars,
    ) -> list[Scalars]:
        rest = iter(settings)
        common = LawSettings(*islice(rest, len(LawSettings._fields)))
        tool, stiffness = ToolSettings(*islice(rest, len(ToolSettings._fields))), [*islice(rest, 6)]
        joints = [JointSettings(*islice(rest, each)) for _ in range(n)]
        networks = [[*islice(rest, residual.SIZE)] for _ in range(n * structure.residual)]
        q, v, timing = inputs[: m.nq], inputs[m.nq : m.nq + n], Timing(*inputs[m.nq + n : -12])
        references = Reference.of(now, n, timing.now), Reference.of(ahead, n, timing.ahead)
        push = Force.of(inputs[-12:-6]), Force.of(inputs[-6:])
        before = [Memory(*joints_memory[k::n]) for k in range(n)]
        s = Situation(
            m, structure, common, joints, networks, q, v, timing, *references, *push, before
        )

        after, sensor = observed(s), _read(terms.MOUNTING, mounting)
        sensing = sensed(s, after, sensor, _read(terms.SENSING, tool_memory))
        yielding = _read(terms.YIELDING, tool_memory[terms.SENSING_SIZE :])
        alarm: Scalar = 0.0
        if structure.law == "cartesian":
            demand, yielding, alarm = comply(s, tool, stiffness, Force.of(sensing.wrench), yielding)
        else:
            demand = _PLAIN_LAWS[structure.law](s)
        after = calmed(s, demand, limited(s, demand, after))

        for joint in after:
            alarm = maximum(alarm, joint.alarm)
        rows, flat = [*_flat(zip(*after, strict=True))], [*_flat([*sensing, *yielding])]
        return [rows, flat, [alarm, sum(map(magnitude, rows + flat))]]

    segment, memories = (ROWS, n), [(len(terms.ROW), n), (TOOL_MEMORY,)]
    arguments = {
        "inputs": (model.nq + n + len(Timing._fields) + 12,),
        "segment": segment,
        "next segment": segment,
        "sensor": (terms.MOUNTING_SIZE,),
        "memory": memories[0],
        "tool's memory": memories[1],
    }
    count = len(LawSettings._fields) + len(ToolSettings._fields) + 6 + each * n
    count += residual.SIZE * n * structure.residual
    return Recipe(step, arguments, [*memories, (2,)], settings=count)


def _read(places: Any, values: Scalars) -> Any:
    return places._make(values[at] for at in places)


def _flat(parts: Iterable[Any]) -> Iterator[Scalar]:
    for part in parts:
        yield from part if isinstance(part, list | tuple) else [part]
