"""What is drawn anew for each arm and episode."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..codegen import Array, as_floats
from ..errors import ArgumentError, unknown_name
from ..parameters.arm import Arm
from ..parameters.declarations import parse
from ..parameters.simulator_settings import SimulatorSettings


class Ranges:
    """`given` maps names of the simulator's parameters to their least and greatest values."""

    def __init__(self, arm: Arm, given: Mapping[str, object] | None) -> None:
        n = (len(arm.joints),)
        shapes = {
            "mass_scale": (len(arm.model.bodies),),
            "payload.mass": (),
            "friction.coulomb": n,
            "friction.viscous": n,
            "delay": (),
            "initial_positions": n,
        }
        if not isinstance(given, Mapping | None):
            raise ArgumentError(f"randomize must map names to ranges, not be {given!r:.40}")
        for name in (given or {}).keys() - shapes.keys():
            raise ArgumentError(f"randomize: {unknown_name('parameter', name, shapes)}")
        self.bounds: dict[str, tuple[Array, Array]] = {
            name: _bounds(name, given[name], shape)
            for name, shape in shapes.items()  # so that a seed does not depend on the user's order
            if given and name in given
        }

    def draw(self, randoms: Sequence[np.random.Generator]) -> dict[str, Array]:
        """Uniformly, with a row for each generator."""
        return {
            name: low + (high - low) * np.array([random.random(low.shape) for random in randoms])
            for name, (low, high) in self.bounds.items()
        }


def _bounds(name: str, pair: object, shape: tuple[int, ...]) -> tuple[Array, Array]:
    try:
        low, high = (np.broadcast_to(as_floats(x, name), shape) for x in pair)  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        each = f", each one number or {shape[0]}" if shape else ""
        raise ArgumentError(
            f"randomize: {name} must be its least and greatest value{each}, not {pair!r:.60}"
        ) from None
    for value in low.min(), high.max():
        parse(SimulatorSettings, {name: float(value)})
    if (low > high).any():
        raise ArgumentError(f"randomize: {name} must have its least value first, not {pair!r:.60}")
    return low, high
