"""Explicit Runge-Kutta methods, as Butcher tableaux."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..scalar import Scalar, Scalars, dot


@dataclass(frozen=True)
class Tableau:
    stages: tuple[tuple[float, ...], ...]  # for each stage, the weights of the earlier slopes
    weights: tuple[float, ...]


TABLEAUX = {
    "euler": Tableau(((),), (1.0,)),
    "heun": Tableau(((), (1.0,)), (0.5, 0.5)),
    "rk4": Tableau(((), (0.5,), (0.0, 0.5), (0.0, 0.0, 1.0)), (1 / 6, 1 / 3, 1 / 3, 1 / 6)),
}


def runge_kutta_step(
    tableau: Tableau, slope: Callable[[Scalars], Scalars], y: Scalars, dt: Scalar, first: Scalars
) -> list[Scalar]:
    """One step of y' = slope(y), where `first` is the slope at y."""
    slopes = [first]

    def advanced(weights: Sequence[float]) -> list[Scalar]:
        return [x + dt * dot(weights, [k[i] for k in slopes]) for i, x in enumerate(y)]

    for weights in tableau.stages[1:]:
        slopes.append(slope(advanced(weights)))
    return advanced(tableau.weights)
