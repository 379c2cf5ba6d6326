"""Actions and observations: their spaces, and their way to and from the arms."""

import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium import spaces

from ..codegen import Array, as_floats
from ..control.controller import parameter_values
from ..control.settings import ControllerSettings
from ..control.step.servo.records import Kind
from ..errors import ArgumentError, unknown_name
from ..parameters.arm import Arm, gripper_joint
from ..rig import Values
from ..robot.values import finite, positive
from .arms import Actions, Arms, Starts
from .running import RunningArm
from .simulated import MAX_ARMS, SimulatedArms

_KINDS = {"joints": Kind.JOINTS, "pose": Kind.POSE, "twist": Kind.TWIST}
_LARGEST = 1e6  # of an observation that has no bound of its own
_NO_TURN = 1e-6  # the length of a quaternion that leaves the orientation as it is


class Task:
    """The arguments are those of the environments."""

    rate: float
    _kind: Kind
    _orientations: Array  # at the start of each episode

    def __init__(
        self,
        count: int,
        urdf: str | os.PathLike[str] | None = None,
        *,
        namespace: str | None = None,
        action: str = "joints",
        rate: float = 20.0,
        gripper: bool | str = False,
        parameters: Values | str | os.PathLike[str] | None = None,
        simulator: Values | None = None,
        randomize: Mapping[str, object] | None = None,
        render_mode: None = None,
    ) -> None:
        if (urdf is None) == (namespace is None):
            raise ArgumentError("give urdf for a simulation, or else the namespace of a controller")
        if not isinstance(action, str) or action not in _KINDS:
            raise ArgumentError(unknown_name("action", action, _KINDS))
        if not isinstance(count, Integral) or not 1 <= count <= MAX_ARMS:
            raise ArgumentError(f"num_envs must be from 1 to {MAX_ARMS:,}, not {count!r}")
        if render_mode is not None:
            raise ArgumentError(f"render_mode must be None, not {render_mode!r}: it draws nothing")
        if not isinstance(simulator, Mapping | None):
            raise ArgumentError(f"simulator must map names to values, not be {simulator!r:.40}")
        self._kind, self.rate = _KINDS[action], positive(rate, "rate")
        values = parameter_values(parameters) | (
            {"gripper.joint": gripper} if isinstance(gripper, str) else {}
        )
        self.arms: Arms = (
            RunningArm(self.rate, namespace or "", values)
            if urdf is None
            else SimulatedArms(count, self.rate, urdf, values, simulator or {}, randomize)
        )
        try:
            self._make_spaces(self.arms.arm, self.arms.settings, bool(gripper))
        except ArgumentError:
            self.arms.close()
            raise
        self._orientations = np.zeros((self.arms.count, 4))
        self._seen: dict[str, Array] = {}

    def _make_spaces(self, arm: Arm, settings: ControllerSettings, gripper: bool) -> None:
        if self._kind is Kind.TWIST and 1 / self.rate >= settings.servo.timeout:
            raise ArgumentError(
                f"at {self.rate:g} Hz a twist must last {1 / self.rate:.3g} s, and servo.timeout "
                f"is {settings.servo.timeout:g}: raise that in parameters, or raise rate"
            )
        if self._kind is not Kind.JOINTS and arm.model.closures:
            raise ArgumentError('closed loops rule out targets for the tool: use action="joints"')
        low, high = _bounds(self._kind, arm, settings)
        sizes = {
            "positions": len(arm.joints),
            "velocities": len(arm.joints),
            "pose": 7,
            "wrench": 6,
        }
        if gripper:
            if (joint := gripper_joint(settings, arm.model)) is None:
                raise ArgumentError("gripper needs a joint: give its name, or set gripper.joint")
            limits, sizes["gripper"] = arm.model.bodies[joint].limits, 1
            low, high = np.append(low, limits.lower), np.append(high, limits.upper)
        self._gripper, self.action_space = gripper, spaces.Box(low, high, dtype=np.float64)
        self.observation_space: Any = spaces.Dict(
            {name: spaces.Box(-_LARGEST, _LARGEST, (n,), np.float64) for name, n in sizes.items()}
        )

    def start(self, starts: Starts, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """Returns what was drawn."""
        if (given := options.get("positions")) is not None:
            given = as_floats(given, "positions")
            shape = self.arms.count, len(self.arms.arm.joints)
            rows = finite(given, "positions", shape[2 - np.ndim(given) :][-2:] or shape[1:])
            starts = starts._replace(positions=np.broadcast_to(rows, shape)[starts.which])
        drawn = self.arms.reset(starts)
        self._orientations[starts.which] = 0.0
        return drawn

    def actions(self, given: object, batch: tuple[int, ...]) -> Actions:
        """Any finite action is taken, and the controller clamps it."""
        shape, rows = (*batch, *self.action_space.shape), as_floats(given, "action")
        if rows.shape != shape or not np.isfinite(rows).all():
            raise ArgumentError(
                f"action must be finite and of the shape {shape}, not {given!r:.200}"
            )
        rows = rows.reshape(-1, shape[-1])
        grips = rows[:, -1] if self._gripper else None
        targets = np.clip(rows[:, : shape[-1] - self._gripper], -_LARGEST, _LARGEST)
        if self._kind is Kind.POSE:
            turns = targets[:, 3:]
            none = np.abs(turns).max(axis=1) < _NO_TURN
            turns[none] = self._seen["pose"][none, 3:]
            turns /= np.linalg.norm(turns, axis=1, keepdims=True)
        return Actions(self._kind, targets, grips)

    def observe(self) -> dict[str, Array]:
        """With a row for each arm. A quaternion has the sign that is nearer to the start's."""
        seen = self.arms.observe()
        self._seen = seen = {
            x: np.fmax(np.fmin(seen[x], _LARGEST), -_LARGEST) for x in self.observation_space
        }
        turns, first = seen["pose"][:, 3:], self._orientations
        if (new := ~first.any(axis=1)).any():
            # By a sum that no usual orientation brings near zero, so that all starts agree.
            first[new] = (
                turns[new] * np.where(turns[new] @ (0.9, 0.7, 0.4, 0.25) < 0, -1, 1)[:, None]
            )
        turns[(turns * first).sum(axis=1) < 0] *= -1
        return {name: x.copy() for name, x in seen.items()}


def _bounds(kind: Kind, arm: Arm, settings: ControllerSettings) -> tuple[Array, Array]:
    """A joint without limits gets a turn, or 1 m, to each side."""
    lower, upper = arm.robot.lower[arm.q_indices], arm.robot.upper[arm.q_indices]
    span = np.array([np.pi if body.joint.periodic else 1.0 for body in arm.bodies])
    lower, upper = np.where(np.isinf(lower), -span, lower), np.where(np.isinf(upper), span, upper)
    if kind is Kind.JOINTS:
        return lower, upper
    if kind is Kind.TWIST:
        most = np.repeat([settings.servo.speed, settings.servo.rotational_speed], 3)
        return -most, most
    if not (box := settings.servo.workspace):
        poses = arm.whole(np.random.default_rng(0).uniform(lower, upper, (4096, len(lower))))
        places = arm.robot.frame(arm.require_tool("a pose")).pose(poses)[:, :3, 3]
        box = (*(places.min(axis=0) - 0.05), *(places.max(axis=0) + 0.05))
    return np.append(box[:3], -np.ones(4)), np.append(box[3:], np.ones(4))
