"""Picks the arm out of messages that name their joints."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..codegen import Array
from ..parameters.arm import Arm

ABSENT = 1e9  # which the step takes as no number, as it does a NaN
Numbers = Sequence[float]
JointState = tuple[int, tuple[str, ...], Numbers, Numbers, Numbers]  # with the stamp in ns first


class _Layout(NamedTuple):
    """Where a message of these names keeps each joint."""

    pick: Callable[[Numbers], Any] | None  # if it has the whole arm
    arm: list[tuple[int, int]]  # (index in the arm, index in the message)
    others: list[tuple[int, int]]  # (index in q, index in the message)
    gripper: list[int]  # its index in the message, if it has one


class JointStates:
    """Fills `q`, `v` and `efforts`, and the joints of `posture` that are not driven."""

    def __init__(self, arm: Arm, posture: Array, efforts: Array) -> None:
        model, self._names, self._posture = arm.model, arm.names, posture
        self._others = {
            model.bodies[i].name: model.q_indices[i][0]
            for i in model.independent
            if i not in arm.joints and model.bodies[i].joint.nq == 1
        }
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._awaited = set(range(len(arm.names)))  # of an arm that comes in parts
        self.q, self.v = np.zeros((2, len(arm.commanded)))  # the gripper's joint comes last
        self._targets = self.q[: len(arm.names)], self.v[: len(arm.names)], efforts
        self.efforts, self._gripper = efforts, arm.commanded[len(arm.names) :]
        self.q[len(arm.names) :] = ABSENT
        self.missing, self.malformed = arm.names, ""
        posture[:] = arm.robot.neutral

    def take(self, state: JointState) -> bool:
        """Whether each joint of the arm has now come anew."""
        _, names, positions, *rates = state
        layout = self._layouts.get(names) or self._lay_out(names)
        if len(positions) != len(names):
            if layout.arm:
                self.malformed = f"a state has {len(names)} names and {len(positions)} positions"
            return False
        for at, index in layout.others:
            if abs(positions[index]) < 1e6:
                self._posture[at] = positions[index]
        for index in layout.gripper:
            self.q[-1] = positions[index]
            self.v[-1] = rates[0][index] if len(rates[0]) == len(names) else ABSENT
        for values, target in zip((positions, *rates), self._targets, strict=True):
            whole = len(values) == len(names)
            if layout.pick:
                target[:] = layout.pick(values) if whole else ABSENT
            else:
                for k, index in layout.arm:
                    target[k] = values[index] if whole else ABSENT
        if layout.pick:
            return True
        self._awaited.difference_update(k for k, _ in layout.arm)
        if self._awaited:
            return False
        self._awaited.update(range(len(self._names)))
        return True

    def _lay_out(self, names: tuple[str, ...]) -> _Layout:
        place = {name: index for index, name in enumerate(names)}
        arm = [(k, place[name]) for k, name in enumerate(self._names) if name in place]
        others = [(at, place[name]) for name, at in self._others.items() if name in place]
        gripper = [place[name] for name in self._gripper if name in place]
        if len(self._layouts) > 64:
            self._layouts.clear()
        self.missing = tuple(name for name in self.missing if name not in place)
        pick = itemgetter(*(index for _, index in arm)) if len(arm) == len(self._names) else None
        self._layouts[names] = _Layout(pick, arm, others, gripper)
        return self._layouts[names]
