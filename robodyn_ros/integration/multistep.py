"""Predictor-corrector methods of order 4, which take one or two new slopes for a step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..scalar import Scalar, Scalars, dot, less, repeat, sqrt
from .runge_kutta import TABLEAUX, runge_kutta_step

_CONVERGED = 1e-26  # a correction's square, over the state's


@dataclass(frozen=True)
class Formula:
    """y[n + 1] = y[n - back] + dt * weights . slopes, with the newest slope first."""

    back: int
    weights: tuple[float, ...]

    def __call__(self, ys: Sequence[Scalars], slopes: Sequence[Scalars], dt: Scalar) -> Scalars:
        columns = zip(*slopes[: len(self.weights)], strict=True)
        return [x + dt * dot(self.weights, k) for x, k in zip(ys[self.back], columns, strict=True)]


@dataclass(frozen=True)
class Pair:
    predictor: Formula
    corrector: Formula  # whose newest slope is that of y[n + 1]
    corrections: int  # at most
    error: float  # of a step, as a share of the gap between the two


PAIRS = {
    "abm4": Pair(
        Formula(0, (55 / 24, -59 / 24, 37 / 24, -9 / 24)),
        Formula(0, (9 / 24, 19 / 24, -5 / 24, 1 / 24)),
        1,
        19 / 270,
    ),
    "milne": Pair(
        Formula(3, (8 / 3, -4 / 3, 8 / 3)), Formula(1, (1 / 3, 4 / 3, 1 / 3)), 30, 1 / 29
    ),
}


def multisteps(
    pair: Pair,
    slope: Callable[[Scalars], Scalars],
    y: Scalars,
    dt: Scalar,
    square: Callable[[Scalars], Scalar],
) -> Iterator[tuple[Scalars, Scalar]]:
    """Each new y with the estimate of its step's error. RK4 takes the first three, with none."""
    ys, slopes = [y], list[Scalars]()

    def gap(a: Scalars, b: Scalars) -> Scalar:
        return square([x - y for x, y in zip(a, b, strict=True)])

    def correct(state: Scalars) -> tuple[Scalars, Scalar]:
        *guess, count = state
        better = pair.corrector(ys, [slope(guess), *slopes], dt)
        unsettled = less(_CONVERGED * square(better), gap(better, guess))
        return [*better, count + 1.0], 1.0 - unsettled * less(count, pair.corrections)

    while True:
        slopes = [slope(ys[0]), *slopes[:3]]
        error: Scalar = 0.0
        if len(ys) < 4:
            y = runge_kutta_step(TABLEAUX["rk4"], slope, ys[0], dt, slopes[0])
        else:
            predicted = pair.predictor(ys, slopes, dt)
            y = repeat(correct, [*predicted, 1.0])[:-1]
            error = pair.error * sqrt(gap(y, predicted))
        ys = [y, *ys[:3]]
        yield y, error
