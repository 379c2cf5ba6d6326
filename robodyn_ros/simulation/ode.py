"""`integrate`: any ordinary differential equation, on arrays."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..errors import ArgumentError, DivergenceError, unknown_name
from ..integration import METHODS, march
from ..robot.values import finite

MAX_NUMBERS = 10**9  # in the result: 8 GB


def integrate(
    f: Callable[[float, Any], ArrayLike],
    y0: ArrayLike,
    dt: float,
    steps: int,
    method: str = "rk4",
    *,
    t0: float = 0.0,
    jump: Callable[[float, Any], ArrayLike | None] | None = None,
    return_errors: bool = False,
) -> Any:
    """The solution of y' = f(t, y), as steps + 1 rows.

    `jump(t, y)` is called after each step. It may return a new y, as after an impact, from which a
    multistep method starts again. With `return_errors`, the estimate of each step's error comes
    too: it is 0 for a step without a corrector.
    """
    if method not in list(METHODS):
        raise ArgumentError(unknown_name("method", method, METHODS))
    start = finite(y0, "y0", as_floats(y0, "y0").shape)
    step, origin = float(finite(dt, "dt", ())), float(finite(t0, "t0", ()))
    most = MAX_NUMBERS // max(start.size, 1)
    if not isinstance(steps, Integral) or not 0 <= steps <= most:
        raise ArgumentError(f"steps must be an integer from 0 to {most:,}, not {steps!r}")
    if not step:
        raise ArgumentError("dt must not be zero")

    def like_y(value: ArrayLike, name: str) -> Array:
        array = as_floats(value, f"the result of {name}")
        if array.shape != start.shape and (array.size, start.size) != (1, 1):
            raise ArgumentError(f"{name} returned the shape {array.shape}, not {start.shape}")
        return array.reshape(start.shape).copy()

    # The whole array counts as one scalar, beside the time.
    def slope(state: Any) -> Any:
        return [1.0, like_y(f(state[0], state[1].copy()[()]), "f")]

    def marching(t: float, y: Any) -> Any:
        return march(method, slope, [t, y], step, lambda state: float(np.vdot(*[state[1]] * 2)))

    ys, errors = np.empty((steps + 1, *start.shape)), np.zeros(steps + 1)
    ys[0], states = start, marching(origin, start)
    for n in range(1, steps + 1):
        (t, ys[n]), errors[n] = next(states)
        if not np.isfinite(ys[n]).all():
            raise DivergenceError(f"the solution is not finite at t = {t:g}; take a smaller dt")
        if jump and (after := jump(t, ys[n].copy())) is not None:
            ys[n] = like_y(after, "jump")
            states = marching(t, ys[n].copy())
    return (ys, errors) if return_errors else ys
