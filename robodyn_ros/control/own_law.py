"""The user's own law: a Python function of the state, the reference and the model."""

import runpy
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..errors import ArgumentError
from ..motion import State
from ..parameters.arm import Arm
from ..robot import recipes

_LARGEST = 1e9


class Measured(NamedTuple):
    time: float  # s, from no fixed start
    q: Array
    v: Array
    wrench: Array  # what the world applies at the tool's origin, in the root's axes


def function_named(name: str) -> Callable[..., Any]:
    """From module:function, where the module may be a file's path."""
    source, _, attribute = name.rpartition(":")
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(import_module(source))
    except (Exception, SystemExit) as error:
        raise ArgumentError(f"law: cannot import {source!r}: {_words(error)}") from None
    if not callable(names.get(attribute)):
        raise ArgumentError(f"law: {source!r} has no function {attribute!r}")
    function: Callable[..., Any] = names[attribute]
    return function


def _words(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0][:300]


class ArmModel:
    """The robot with its payload, in terms of the driven joints. No call compiles anything."""

    def __init__(self, arm: Arm, parameters: Array) -> None:
        self.joint_names, self._arm = arm.names, arm
        self._posture: Sequence[float] = arm.robot.neutral.tolist()
        self._take(parameters)

    def inverse_dynamics(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> Array:
        rates = np.zeros((2, self._arm.model.nv))
        rates[0, self._arm.v_indices], rates[1, self._arm.v_indices] = v, a
        return self._inverse(self._whole(q), *rates)[self._arm.v_indices]

    def gravity_torque(self, q: ArrayLike) -> Array:
        return self.inverse_dynamics(q, *np.zeros((2, len(self.joint_names))))

    def mass_matrix(self, q: ArrayLike) -> Array:
        return self._mass(self._whole(q))[self._arm.v_indices][:, self._arm.v_indices]

    def pose(self, q: ArrayLike) -> Array:
        return self._of_tool[self._arm.require_tool("pose")][0](self._whole(q))

    def jacobian(self, q: ArrayLike) -> Array:
        J = self._of_tool[self._arm.require_tool("jacobian")][1](self._whole(q))
        return J[:, self._arm.v_indices]

    def _take(self, parameters: Array) -> None:
        """From those of the law's kernel, which start with the model's."""
        compiled = self._arm.robot._compiled
        own = parameters[: len(compiled.model.parameters())]

        def bound(*recipe: Any) -> Callable[..., Array]:
            return compiled.kernels.kernel(*recipe).bind(own)

        self._inverse, self._mass = bound(recipes.inverse), bound(recipes.mass_matrix)
        self._of_tool = {
            tool: (bound(recipes.pose, tool), bound(recipes.jacobian, tool))
            for tool in filter(None, [self._arm.tool])
        }

    def _whole(self, q: ArrayLike) -> Array:
        whole = np.array(self._posture)
        whole[self._arm.q_indices] = q
        return whole


class OwnLaw:
    def __init__(self, name: str, arm: Arm, parameters: Array) -> None:
        self._name, self._function = name, function_named(name)
        self._model = ArmModel(arm, parameters)

    def retune(self, parameters: Array) -> None:
        self._model._take(parameters)

    def torque(self, state: Measured, reference: State, posture: Sequence[float]) -> Array:
        """Raises ArgumentError with the cause if the function fails in any way."""
        self._model._posture = posture
        try:
            tau = np.array(self._function(state, reference, self._model), dtype=float)
        except (Exception, SystemExit) as error:
            raise ArgumentError(f"the law {self._name} raised {_words(error)}") from None
        if tau.shape != state.q.shape:
            raise ArgumentError(
                f"the law {self._name} returned the shape {tau.shape}, and not {state.q.shape}"
            )
        if not np.abs(tau).sum() < _LARGEST:
            raise ArgumentError(f"the law {self._name} returned a torque that is not finite")
        return tau
