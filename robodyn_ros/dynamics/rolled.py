"""ABA as three loops over a table of the bodies.

Code for each body would outgrow the core's caches on a large tree, and the time would then grow
faster than the joints. Here each type of joint has one copy of the code.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ..model import Body, Model
from ..model.joints import JointType
from ..scalar import Scalar, Scalars, Symbol, equals, when
from ..scalar.memory import Memory, local
from ..spatial import Force, Inertia, Matrix, Motion, Transform, Vector
from ..spatial.inertia import ArticulatedInertia
from ..spatial.transform import Factored
from .aba import Response, accelerated, freed
from .condensed import condensed
from .external import Wrenches, body_forces
from .newton_euler import Movement

# Where each field starts in a row of the table. The first three are single numbers.
_OWN, _PARENT, _TYPE, _PLACEMENT, _RIGID, _ARMATURE = 0, 1, 2, 3, 15, 25
# Likewise in a body's state, which ends with a record for each axis.
_MOVEMENT, _I, _P, _JOINT, _AXES = 0, 9, 30, 36, 48
_V, _TAU, _FREE, _GAIN, _AXIS = 0, 1, 2, 3, 9
_A, _RESULT = _MOVEMENT, _FREE  # which the last loop no longer needs


class _Visit(NamedTuple):
    joint: JointType
    X: Transform  # of the body in its parent
    row: Memory
    own: Memory
    parent: Memory


def table(model: Model) -> list[float]:
    """The rows outward, and then inward."""
    starts, types, width, rows = _starts(model), _types(model), _width(model), []
    for i, body in enumerate(condensed(model).bodies):
        I = body.inertia
        row = [starts[i], starts[body.parent], types.index(body.joint), *_entries(body.placement)]
        row += [I.mass, *I.moment, *I.rotational.upper(), *body.armature]
        rows.append(cast(list[float], row) + [0.0] * (width - len(row)))
    return [x for row in rows + rows[::-1] for x in row]


def rolled_aba(
    model: Model, rows: Memory, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> list[Scalar]:
    """As `aba`. `model` is condensed, and `rows` holds the `table` of the model that it is from."""
    starts = _starts(model)
    world, state = starts[-1], local(starts[-1] + _JOINT, q)
    _write(state, world, [*-model.gravity, *[0.0] * (_JOINT - 3)])
    external, axes = body_forces(model, q, wrenches), []
    moves: dict[JointType, Transform] = {}
    for i, (body, x) in enumerate(zip(model.bodies, model.joint_positions(q), strict=True)):
        # Inside the loop, each body would wait for its sine.
        moves[body.joint] = body.joint.transform(x)
        _write(state, starts[i] + _JOINT, _varying(moves[body.joint]))
        _write(state, starts[i] + _P, [*external[i]] * bool(wrenches))
        axes += [starts[i] + at for at in _axes(body.joint)]
    for k, at in enumerate(axes):
        _write(state, at + _V, [v[k], tau[k]])

    for joint, X, row, own, parent in _visits(model, moves, rows, state):
        rate = joint.motion([own.read(at + _V) for at in _axes(joint)])
        above = Movement(*_vectors(_read(parent, _MOVEMENT, 9)))
        movement = above.beyond(X, rate, Motion())
        mass, *rest = _read(row, _RIGID, 10)
        rigid = Inertia(mass, Vector(*rest[:3]), Matrix.symmetric(*rest[3:]))
        p = movement.force(rigid) - (Force.of(_read(own, _P, 6)) if wrenches else Force())
        _write(own, _MOVEMENT, [*movement.acceleration, *movement.w, *movement.alpha])
        _write_load(own, rigid.articulated(), p)

    for joint, X, row, own, parent in _visits(model, moves, rows, state, inward=True):
        efforts = [own.read(at + _TAU) for at in _axes(joint)]
        armature = _read(row, _ARMATURE, joint.nv)
        I, p, responses = freed(joint, *_read_load(own), efforts, armature, 0)
        for at, (free, gain) in zip(_axes(joint), responses, strict=True):
            _write(own, at + _FREE, [free, *gain])
        I_parent, p_parent = _read_load(parent)
        _write_load(parent, I_parent + X.articulated_inertia(I), p_parent + X.force(p))

    _write(state, world + _A, [*Motion()])
    for joint, X, _, own, parent in _visits(model, moves, rows, state):
        responses = [
            Response(own.read(at + _FREE), Force.of(_read(own, at + _GAIN, 6)))
            for at in _axes(joint)
        ]
        A, a = accelerated(joint, X.inverse_motion(Motion.of(_read(parent, _A, 6))), responses)
        _write(own, _A, [*A])
        for at, change in zip(_axes(joint), a, strict=True):
            own.write(at + _RESULT, change)
    return [state.read(at + _RESULT) for at in axes]


def _visits(
    model: Model,
    moves: dict[JointType, Transform],
    rows: Memory,
    state: Memory,
    *,
    inward: bool = False,
) -> Iterator[_Visit]:
    """A loop over the bodies, with a branch for each type of joint."""
    types, width = _types(model), _width(model)
    size = width * len(model.bodies)
    for row in rows.rows(size * inward, size * (1 + inward), width):
        own, parent = state.at(row.read(_OWN)), state.at(row.read(_PARENT))
        for number, joint in enumerate(types):
            for _ in when(equals(row.read(_TYPE), number) if len(types) > 1 else 1.0):
                alike = [body for body in model.bodies if body.joint == joint]
                X = Factored.of(_placement(alike, row), _recalled(moves[joint], own))
                yield _Visit(joint, X, row, own, parent)


def _placement(bodies: Sequence[Body], row: Memory) -> Transform:
    """An entry that is 0, 1 or -1 in all of them stays a constant, and folds."""
    columns = enumerate(
        zip(*(_entries(body.placement) for body in bodies), strict=True), _PLACEMENT
    )
    *R, p = _vectors([x[0] if {*x} in ({0}, {1}, {-1}) else row.read(at) for at, x in columns])
    return Transform(Matrix(*R), p)


def _varying(move: Transform) -> list[Scalar]:
    """The entries of a joint's transform that are not constant, each once whatever its sign."""
    return [*{abs(x.reference): x for x in _entries(move) if isinstance(x, Symbol)}.values()]


def _recalled(like: Transform, own: Memory) -> Transform:
    """A joint's transform, from its `_varying` entries and another of its type."""
    known: dict[int, Scalar] = {}
    for at, x in enumerate(cast(list[Symbol], _varying(like)), _JOINT):
        known[x.reference], known[-x.reference] = own.read(at), -own.read(at)
    *R, p = _vectors([known[x.reference] if isinstance(x, Symbol) else x for x in _entries(like)])
    return type(like)(Matrix(*R), p)


def _types(model: Model) -> list[JointType]:
    return [*dict.fromkeys(body.joint for body in model.bodies)]


def _width(model: Model) -> int:
    return _ARMATURE + max(body.joint.nv for body in model.bodies)


def _axes(joint: JointType) -> range:
    return range(_AXES, _AXES + _AXIS * joint.nv, _AXIS)


def _starts(model: Model) -> list[int]:
    """Of each body's state, and last of the world's."""
    starts = [0]
    for body in model.bodies:
        starts.append(starts[-1] + _axes(body.joint).stop)
    return starts


def _entries(X: Transform) -> list[Scalar]:
    return [x for row in (*X.rotation, X.translation) for x in row]


def _vectors(entries: Scalars) -> list[Vector]:
    return [Vector(*entries[k : k + 3]) for k in range(0, len(entries), 3)]


def _read(memory: Memory, start: int, count: int) -> list[Scalar]:
    return [memory.read(start + k) for k in range(count)]


def _write(memory: Memory, start: int, values: Scalars) -> None:
    for at, value in enumerate(values, start):
        memory.write(at, value)


def _read_load(body: Memory) -> tuple[ArticulatedInertia, Force]:
    x = _read(body, _I, 27)
    linear, angular = Matrix.symmetric(*x[:6]), Matrix.symmetric(*x[15:21])
    return ArticulatedInertia(linear, Matrix(*_vectors(x[6:15])), angular), Force.of(x[21:])


def _write_load(body: Memory, I: ArticulatedInertia, p: Force) -> None:
    coupling = [x for row in I.coupling for x in row]
    _write(body, _I, [*I.linear.upper(), *coupling, *I.angular.upper(), *p])
