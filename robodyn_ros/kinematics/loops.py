"""The constraints of closed loops, c(q) = 0, and the states that keep them."""

from collections.abc import Iterator

from ..model import Closure, Model, configuration
from ..scalar import Scalar, Scalars, dot, less, repeat, sqrt
from ..spatial import Force, Vector
from ..spatial.factorisation import Semidefinite
from .forward import link_acceleration, link_jacobian, link_pose

CLOSED = 1e-9  # m or rad
_EXACT, _MOST_STEPS = 1e-28, 200  # of the squared error


def _directions(model: Model, q: Scalars, closure: Closure) -> Iterator[tuple[Vector, Vector]]:
    A, B = (link_pose(model, q, model.link(n)).rotation for n in (closure.first, closure.second))
    return ((A @ u, B @ w) for u, w in closure.pairs)


def closure_errors(model: Model, q: Scalars) -> list[Scalar]:
    errors: list[Scalar] = []
    for closure in model.closures:
        A, B = (link_pose(model, q, model.link(n)) for n in (closure.first, closure.second))
        errors += A.translation - B.translation
        errors += [u.dot(w) for u, w in _directions(model, q, closure)]
    return errors


def closure_gaps(model: Model, q: Scalars) -> list[Scalar]:
    """For each closure. Axes that point opposite ways keep its equations too, and count as 1."""
    errors, gaps = iter(closure_errors(model, q)), []
    for closure in model.closures:
        own = [next(errors) for _ in range(3 + len(closure.pairs))]
        A, B = (
            link_pose(model, q, model.link(n)).rotation for n in (closure.first, closure.second)
        )
        axes = [u for u, _ in closure.pairs[1 : 3 if len(closure.pairs) == 3 else 2]]
        own += [less((A @ axis).dot(B @ axis), 0.0) for axis in axes]
        gaps.append(sqrt(dot(own, own)))
    return gaps


def closure_wrenches(model: Model, q: Scalars, closure: Closure) -> list[Force]:
    """What a unit multiplier of each of its rows applies to the first link, in world axes."""
    forces = [Force(Vector(x=1.0)), Force(Vector(y=1.0)), Force(Vector(z=1.0))]
    return forces + [Force(angular=u.cross(w)) for u, w in _directions(model, q, closure)]


def closure_jacobian(model: Model, q: Scalars) -> list[list[Scalar]]:
    """K, such that K v is the rate of the errors."""
    rows = []
    for closure in model.closures:
        A, B = (link_jacobian(model, q, model.link(n)) for n in (closure.first, closure.second))
        for wrench in closure_wrenches(model, q, closure):
            rows.append([(a - b).dot(wrench) for a, b in zip(A, B, strict=True)])
    return rows


def closure_accelerations(model: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalar]:
    """The second derivative of the errors."""
    rows: list[Scalar] = []
    for closure in model.closures:
        links = [model.link(name) for name in (closure.first, closure.second)]
        A, B = (link_acceleration(model, q, v, a, link) for link in links)
        wA, wB = (link_acceleration(model, q, [0.0] * len(v), v, link).angular for link in links)
        rows += (A - B).linear
        for u, w in _directions(model, q, closure):
            turning = wA.cross(u).cross(w) + u.cross(wB.cross(w))
            rows.append(u.cross(w).dot((A - B).angular) + turning.dot(wA - wB))
    return rows


class Projection:
    """The least change of the `free` entries of v (flags) that removes an error of the loops."""

    def __init__(self, model: Model, q: Scalars, free: Scalars, damping: Scalar = 0.0) -> None:
        self._model, self._q, self._K = model, q, closure_jacobian(model, q)
        self._moved = [[x * flag for x, flag in zip(row, free, strict=True)] for row in self._K]
        self._solver = Semidefinite([[dot(a, b) for b in self._K] for a in self._moved], damping)

    def change(self, errors: Scalars) -> list[Scalar]:
        multipliers = self._solver.solve(errors)
        return [-dot(column, multipliers) for column in zip(*self._moved, strict=True)]

    def velocity(self, v: Scalars) -> list[Scalar]:
        return _sum(v, self.change([dot(row, v) for row in self._K]))

    def acceleration(self, v: Scalars, a: Scalars) -> list[Scalar]:
        return _sum(a, self.change(closure_accelerations(self._model, self._q, v, a)))

    def torque(self, tau: Scalars) -> list[Scalar]:
        """With the loops' forces carrying what they can of the free joints' torque."""
        multipliers = self._solver.solve([dot(row, tau) for row in self._moved])
        return _sum(tau, [-dot(column, multipliers) for column in zip(*self._K, strict=True)])


def _sum(a: Scalars, b: Scalars) -> list[Scalar]:
    return [x + y for x, y in zip(a, b, strict=True)]


def assembled(model: Model, q: Scalars, free: Scalars) -> list[Scalar]:
    """Nearby, by Levenberg-Marquardt. Its errors tell whether the loops could be closed."""

    def step(state: Scalars) -> tuple[Scalars, Scalar]:
        *q, count = state
        errors = closure_errors(model, q)
        square = dot(errors, errors)
        change = Projection(model, q, free, 2.0 * square).change(errors)
        unsettled = less(_EXACT, square) * less(_EXACT, dot(change, change))
        following = [*configuration.integrate(model, q, change), count + 1.0]
        return following, 1.0 - unsettled * less(count, _MOST_STEPS)

    return [*repeat(step, [*q, 1.0])[:-1]]
