"""The arm behind a running controller."""

from time import monotonic, sleep

import numpy as np

from ..codegen import Array
from ..control.targets import Target
from ..errors import ArgumentError, RobodynError
from ..motion.poses import pose_of
from ..rig import Values
from ..ros.client.client import Client
from .arms import Actions, Indices, Starts

_POLL = 1e-3  # s
_SHORTEST = 1.0  # s, of the move to the start
_PEAK_SPEED = 1.875  # of a quintic of unit length and duration


class RunningArm:
    count = 1

    def __init__(self, rate: float, namespace: str, parameters: Values) -> None:
        self._client = client = Client(namespace)
        try:
            client.retune(parameters)
            client.arm.require_tool("an environment")
            self._home, self._first_grip = client.positions, client.gripper
        except BaseException:
            client.close()
            raise
        self.arm, self.settings, self._period = client.arm, client._settings, 1 / rate
        self._due, self._grip = 0.0, np.nan

    def reset(self, starts: Starts) -> dict[str, Array]:
        """Only a call to reset may end a fault or enable the controller."""
        client = self._client
        if starts.asked:
            client.reset_fault()
            client.enable()
        elif fault := client.fault:
            raise RobodynError(f"the arm is in a fault, which only reset() ends: {fault}")
        client.stop()
        client.wait()
        goal = self._home if starts.positions is None else starts.positions[0]
        turns = np.array([body.joint.periodic for body in self.arm.bodies])
        limits = np.array([body.limits.velocity for body in self.arm.bodies])
        speed = np.minimum(self.settings.move.speed * np.where(turns, 1.0, 0.25), limits / 2)
        time = (_PEAK_SPEED * np.abs(goal - client.positions) / speed).max()
        client.move(goal, max(time, _SHORTEST))
        client.wait()
        if self._first_grip and not np.isnan(self._grip):  # as a simulated episode starts
            client.grip(self._first_grip.position)
            client.wait()
        self._grip = np.nan
        self._due = self._now
        return {}

    def step(self, actions: Actions, which: Indices) -> None:
        if not len(which):
            return
        client = self._client
        client.aim(Target(actions.kind, actions.targets, None, client.joint_names))
        # A driver's action takes each goal as a new motion, so it gets only changes.
        if actions.grips is not None and not client.fault and actions.grips[0] != self._grip:
            try:
                client.grip(actions.grips[0])
                self._grip = actions.grips[0]
            except ArgumentError:
                if not self.faults():  # which end the episode
                    raise
        # A late policy shortens the period, but never so far that its action has no effect.
        self._due = min(max(self._due, self._now - self._period / 2), self._now) + self._period
        while self._now < self._due and not client.fault:
            if self._now < self._due - 2 * self._period:
                raise RobodynError("the simulation's time has gone back: call reset()")
            sleep(_POLL)

    def observe(self) -> dict[str, Array]:
        client = self._client
        seen = {
            "positions": client.positions,
            "velocities": client.velocities,
            "pose": pose_of(client.pose),
            "wrench": client.wrench,
        }
        if gripper := client.gripper:
            seen["gripper"] = np.array([gripper.position])
        return {name: x[None] for name, x in seen.items()}

    def faults(self) -> dict[int, str]:
        """Also a controller that someone has disabled, since it passes over all targets."""
        report = self._client._connection.report()
        return {0: cause} if (cause := report.fault or report.unready) else {}

    def close(self) -> None:
        self._client.close()

    @property
    def _now(self) -> float:
        return self._client.time if self._client._simulated else monotonic()
