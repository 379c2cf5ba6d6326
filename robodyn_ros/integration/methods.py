"""All methods behind one call."""

from collections.abc import Callable, Iterator

from ..scalar import Scalar, Scalars, dot
from .multistep import PAIRS, multisteps
from .runge_kutta import TABLEAUX, runge_kutta_step

MULTISTEP = tuple(PAIRS)
METHODS = (*TABLEAUX, *MULTISTEP)


def march(
    method: str,
    slope: Callable[[Scalars], Scalars],
    y: Scalars,
    dt: Scalar,
    square: Callable[[Scalars], Scalar] = lambda y: dot(y, y),
) -> Iterator[tuple[Scalars, Scalar]]:
    """The steps of y' = slope(y) without end, each with the estimate of its error, or 0.

    `square` gives the squared length of a state. After a discontinuity, call this anew.
    """
    if method in PAIRS:
        yield from multisteps(PAIRS[method], slope, y, dt, square)
    while True:
        y = runge_kutta_step(TABLEAUX[method], slope, y, dt, slope(y))
        yield y, 0.0
