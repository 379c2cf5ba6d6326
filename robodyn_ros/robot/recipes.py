"""For each call of Robot and Frame: the algorithm to trace, and the shapes that go in and out."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ..codegen import Shape
from ..dynamics import (
    Wrenches,
    centroidal,
    crba,
    derivatives,
    energy,
    forward_dynamics,
    partials,
    rnea,
    rolled,
)
from ..dynamics import regressor as regressors
from ..dynamics.condensed import condensed
from ..dynamics.forward import by_mass_matrix
from ..dynamics.operational import UNIT_FORCES, mobility
from ..kinematics.forward import (
    link_acceleration,
    link_jacobian,
    link_pose,
    link_velocity,
    local_jacobian,
)
from ..model import Model, configuration
from ..scalar import Scalar, Scalars, dot, less, magnitude
from ..scalar.memory import Memory
from ..spatial import Force, Motion, Transform
from ..spatial.modes import modes_of
from .kernels import Recipe

# Pairs of a joint and an ancestor. Past this, code for each pair takes seconds to build.
_BUDGET = 1200
_MOST_FOR_PARTIALS = 8000  # those pairs times nv, for derivatives that are written entry by entry
_MOST_ENTRIES = 50_000  # of a matrix that is written entry by entry
_MOST_IN_LANES = 2000  # likewise, for a batch to be worth a second build
_MOST_UNROLLED = 64  # bodies, for forward dynamics to have code of its own for each
_SHALLOW = 7  # coordinates that move a body on average, up to which M takes less work than ABA
_HEAVIEST = 1e8  # kg or kg·m²: a direction of more inertia counts as one in which a link is fixed


def state_shapes(model: Model, *rates: str) -> dict[str, Shape]:
    return {"q": (model.nq,)} | dict.fromkeys(rates, (model.nv,))


def wrench_shapes(links: Sequence[str]) -> dict[str, Shape]:
    return {f"wrenches[{link!r}]": (6,) for link in links}


def applied(model: Model, links: Sequence[str], wrenches: Sequence[Scalars]) -> Wrenches:
    return [(model.link(name), Force.of(w)) for name, w in zip(links, wrenches, strict=True)]


def _dynamics(
    algorithm: Callable[..., Scalars], model: Model, third: str, links: Sequence[str]
) -> Recipe:
    def function(m: Model, q: Scalars, v: Scalars, x: Scalars, *wrenches: Scalars) -> list[Scalars]:
        m = condensed(m)
        return [algorithm(m, q, v, x, applied(m, links, wrenches))]

    return Recipe(function, state_shapes(model, "v", third) | wrench_shapes(links), [(model.nv,)])


def unit_vector(index: Scalar, size: int) -> list[Scalar]:
    return [less(magnitude(index - k), 0.5) for k in range(size)]


def _by_columns(
    times: Callable[..., Sequence[Scalars]],
    model: Model,
    arguments: Mapping[str, Shape],
    count: int,
) -> Recipe:
    """`count` square matrices, from a function that multiplies each of them by a vector."""

    def column(m: Model, *given: Scalar) -> Sequence[Scalars]:
        *state, index = given
        return times(m, *state, unit_vector(index, m.nv))

    shapes = [(model.nv, model.nv)] * count
    return Recipe(column, arguments, shapes, columns=model.nv)


def inverse(model: Model, *links: str) -> Recipe:
    return _dynamics(rnea, model, "a", links)


def forward(model: Model, *links: str) -> Recipe:
    """By whichever way is quickest on this tree."""
    is_plain = not model.closures and len(model.independent) == len(model.bodies)
    if is_plain and len(model.bodies) > _MOST_UNROLLED:
        return _rolled(model, links)
    depths = [model.bodies[j].joint.nv for i in model.independent for j in model.lineage(i)]
    is_shallow = is_plain and sum(depths) <= _SHALLOW * len(model.bodies)
    return _dynamics(by_mass_matrix if is_shallow else forward_dynamics, model, "tau", links)


def _rolled(model: Model, links: Sequence[str]) -> Recipe:
    def function(
        m: Model, rows: Memory, q: Scalars, v: Scalars, tau: Scalars, *wrenches: Scalars
    ) -> list[Scalars]:
        m = condensed(m)
        return [rolled.rolled_aba(m, rows, q, v, tau, applied(m, links, wrenches))]

    shapes = state_shapes(model, "v", "tau") | wrench_shapes(links)
    return Recipe(function, shapes, [(model.nv,)], table=True, tabulate=rolled.table)


def gravity(model: Model) -> Recipe:
    rest = [0.0] * model.nv
    return Recipe(
        lambda m, q: [rnea(condensed(m), q, rest, rest)], state_shapes(model), [(model.nv,)]
    )


def _ancestries(model: Model) -> int:
    return sum(1 for i in range(len(model.bodies)) for _ in model.lineage(i))


def mass_matrix(model: Model) -> Recipe:
    if _ancestries(model) > _BUDGET:
        shapes = state_shapes(model)
        return _by_columns(lambda m, q, a: [derivatives.mass_times(m, q, a)], model, shapes, 1)
    return by_crba(model)


def by_crba(model: Model) -> Recipe:
    return Recipe(
        lambda m, q: [[x for row in crba(condensed(m), q) for x in row]],
        state_shapes(model),
        [(model.nv, model.nv)],
    )


def coriolis_matrix(model: Model) -> Recipe:
    shapes = state_shapes(model, "v")
    return _by_columns(lambda *state: [derivatives.coriolis_times(*state)], model, shapes, 1)


def _partials(
    algorithm: Callable[..., list[partials.Rows]], model: Model, third: str, links: Sequence[str]
) -> Recipe:
    def whole(m: Model, q: Scalars, v: Scalars, x: Scalars, *wrenches: Scalars) -> list[Scalars]:
        m = condensed(m)
        found = algorithm(m, q, v, x, applied(m, links, wrenches))
        return [[entry for row in rows for entry in row] for rows in found]

    shapes = state_shapes(model, "v", third) | wrench_shapes(links)
    return Recipe(whole, shapes, [(model.nv, model.nv)] * 3)


def _derivatives(
    algorithm: Callable[..., Sequence[Scalars]], model: Model, third: str, links: Sequence[str]
) -> Recipe:
    def times(m: Model, q: Scalars, v: Scalars, x: Scalars, *rest: Scalars) -> Sequence[Scalars]:
        *wrenches, direction = rest
        return algorithm(m, q, v, x, direction, applied(m, links, wrenches))

    return _by_columns(times, model, state_shapes(model, "v", third) | wrench_shapes(links), 3)


def inverse_derivatives(model: Model, *links: str) -> Recipe:
    if _ancestries(model) * model.nv < _MOST_FOR_PARTIALS:
        return _partials(partials.inverse_dynamics_partials, model, "a", links)
    return _derivatives(derivatives.inverse_dynamics_derivatives, model, "a", links)


def forward_derivatives(model: Model, *links: str) -> Recipe:
    if _ancestries(model) * model.nv < _MOST_FOR_PARTIALS:
        return _partials(partials.forward_dynamics_partials, model, "tau", links)
    return _derivatives(derivatives.forward_dynamics_derivatives, model, "tau", links)


def regressor(model: Model) -> Recipe:
    shapes, size = state_shapes(model, "v", "a"), 10 * len(model.bodies)

    def whole(m: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalars]:
        return [[x for row in regressors.regressor(m, q, v, a) for x in row]]

    def column(m: Model, q: Scalars, v: Scalars, a: Scalars, index: Scalar) -> list[Scalars]:
        return [regressors.regressor_times(m, q, v, a, unit_vector(index, size))]

    if _ancestries(model) > _BUDGET or model.nv * size > _MOST_ENTRIES:
        return Recipe(column, shapes, [(model.nv, size)], columns=size)
    return Recipe(whole, shapes, [(model.nv, size)], lockstep=model.nv * size < _MOST_IN_LANES)


def kinetic_energy(model: Model) -> Recipe:
    return Recipe(
        lambda m, q, v: [[energy.kinetic_energy(m, q, v)]], state_shapes(model, "v"), [()]
    )


def potential_energy(model: Model) -> Recipe:
    return Recipe(lambda m, q: [[energy.potential_energy(m, q)]], state_shapes(model), [()])


def centre_of_mass(model: Model) -> Recipe:
    return Recipe(lambda m, q: [[*energy.centre_of_mass(m, q)]], state_shapes(model), [(3,)])


def momentum(model: Model) -> Recipe:
    return Recipe(lambda m, q, v: [[*energy.momentum(m, q, v)]], state_shapes(model, "v"), [(6,)])


def com_jacobian(model: Model) -> Recipe:
    return Recipe(
        lambda m, q: [by_rows(centroidal.com_jacobian(m, q))], state_shapes(model), [(3, model.nv)]
    )


def momentum_matrix(model: Model) -> Recipe:
    return Recipe(
        lambda m, q: [by_rows(centroidal.momentum_matrix(m, q))],
        state_shapes(model),
        [(6, model.nv)],
    )


def integrate(model: Model) -> Recipe:
    return Recipe(
        lambda m, q, v: [configuration.integrate(m, q, v)], state_shapes(model, "v"), [(model.nq,)]
    )


def difference(model: Model) -> Recipe:
    shapes = dict.fromkeys(("start", "end"), (model.nq,))
    return Recipe(lambda m, a, b: [configuration.difference(m, a, b)], shapes, [(model.nv,)])


def pose(model: Model, link: str) -> Recipe:
    return Recipe(
        lambda m, q: [link_pose(m, q, m.link(link)).homogeneous()], state_shapes(model), [(4, 4)]
    )


def _axes(model: Model, q: Scalars, link: str, local: bool) -> Callable[[Motion], Motion]:
    """From the root's axes to those that are asked for."""
    R = link_pose(model, q, model.link(link)).rotation if local else Transform().rotation
    return Transform(R).inverse_motion


def by_rows(columns: Iterable[Iterable[Scalar]]) -> list[Scalar]:
    return [x for row in zip(*columns, strict=True) for x in row]


def jacobian(model: Model, link: str, local: bool = False) -> Recipe:
    columns = local_jacobian if local else link_jacobian
    shapes = [(6, model.nv)]
    return Recipe(lambda m, q: [by_rows(columns(m, q, m.link(link)))], state_shapes(model), shapes)


def velocity(model: Model, link: str, local: bool) -> Recipe:
    def entries(m: Model, q: Scalars, v: Scalars) -> list[Scalars]:
        return [[*_axes(m, q, link, local)(link_velocity(m, q, v, m.link(link)))]]

    return Recipe(entries, state_shapes(model, "v"), [(6,)])


def acceleration(model: Model, link: str, local: bool) -> Recipe:
    def entries(m: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalars]:
        return [[*_axes(m, q, link, local)(link_acceleration(m, q, v, a, m.link(link)))]]

    return Recipe(entries, state_shapes(model, "v", "a"), [(6,)])


def operational_inertia(model: Model, link: str) -> Recipe:
    def entries(m: Model, q: Scalars) -> list[Scalars]:
        inertia = modes_of(mobility(m, q, m.link(link))).inverse(_HEAVIEST)
        rows = [inertia.times([*unit]) for unit in UNIT_FORCES]
        return [[rows[min(r, c)][max(r, c)] for r in range(6) for c in range(6)]]

    return Recipe(entries, state_shapes(model), [(6, 6)])


def link_drift(model: Model, link: str) -> Recipe:
    """The link's acceleration when no joint has a torque."""

    def drift(m: Model, q: Scalars, v: Scalars) -> list[Scalars]:
        a = forward_dynamics(m, q, v, [0.0] * m.nv)
        return [[*link_acceleration(m, q, v, a, m.link(link))]]

    return Recipe(drift, state_shapes(model, "v"), [(6,)])


def link_response(model: Model, link: str) -> Recipe:
    """M⁻¹ J': the joints' accelerations under each unit wrench on the link."""

    def column(m: Model, q: Scalars, index: Scalar) -> list[Scalars]:
        wrench = unit_vector(index, 6)
        tau = [dot([*axis], wrench) for axis in link_jacobian(m, q, m.link(link))]
        return [derivatives.inverse_mass_times(m, q, tau)]

    return Recipe(column, state_shapes(model), [(model.nv, 6)], columns=6)
