"""Turns the loop's status into the log and /diagnostics."""

from collections.abc import Collection
from time import monotonic
from typing import Any

import numpy as np

from ...control.gripper import GripperState
from ...control.settings import ControllerSettings
from ...control.setup import gain_warning
from ...control.status import Status
from ...control.targets import Tally
from ...parameters.arm import Arm
from ...parameters.clearance import LEAST_MARGIN, room_of
from ...robot.nearest import Distances
from ..transport.diagnostics import Diagnostics, level_and_message, loop_values

_STARTUP = 2.0  # s in which the lack of states is not worth a word
_MEMORY = 2.0  # s for which a passing trouble stays a warning
_SETTLED = 40  # states after which the measured rate is trusted
_NO_ARMATURE = (
    "no armature is stated, so the gains know nothing of the rotors, and a real wrist will be soft "
    "and swing: measure armature with `robodyn tune`"
)
_FILES_ARMATURE = (
    "the armature is the MJCF file's, and a real wrist buzzes if that is too much: measure "
    "armature with `robodyn tune`"
)


def _gripper_words(state: GripperState) -> str:
    flags = {"moving": state.moving, "stalled": state.stalled, "reached": state.reached_goal}
    return next(filter(flags.get, flags), "no state")


class Health:
    def __init__(self, node: Any, arm: Arm, states_topic: str, loop_pid: int) -> None:
        self._node, self._log, self._arm = node, node.get_logger(), arm
        self._states_topic, self._loop_pid = states_topic, loop_pid
        self._diagnostics = Diagnostics(node, node.get_fully_qualified_name())
        self._started = monotonic()
        self._last: Status | None = None
        self._warnings: dict[str, str] = {}
        self._troubled = -np.inf
        self._gains: tuple[object, str | None] = None, None
        self._distances: Distances | None = None
        self._accepted = self._refused = self._states = 0
        self._target_warning: tuple[str, float] = "", -np.inf
        self._refusal: tuple[str, float] = "", -np.inf
        self._goal_warning: tuple[str, float] = "", -np.inf

    def accepted(self, warning: str | None) -> None:
        self._accepted += 1
        if warning:
            self._goal_warning = warning, monotonic()

    def refused(self, what: str, cause: Exception) -> None:
        self._refused += 1
        words, now = f"{what}: {cause}", monotonic()
        # A stream of the same bad goal would drown the log.
        if words != self._refusal[0] or now - self._refusal[1] > _MEMORY:
            self._log.warning(f"refused {words}")
            self._refusal = words, now

    def has_news_of_targets(self, status: Status) -> bool:
        """Since the last report, if no state has come since the last call."""
        last, still, self._states = self._last, status.states == self._states, status.states
        return still and last is not None and status.targets != last.targets

    def report(
        self,
        status: Status,
        settings: ControllerSettings,
        step_times: Collection[float],
        *,
        paused: bool,
        waiting: str | None,
        rival: str | None,
        on_hardware: bool,
    ) -> None:
        """`waiting` is why start_enabled has not taken effect."""
        self._log_changes(status)
        found = self._warnings_of(status, settings)
        found["waiting"] = waiting if monotonic() - self._started > _STARTUP else None
        found["rival"] = rival
        distances, found["clearance"] = self._clearance(status, settings)
        in_need = on_hardware and status.enabled and not settings.drive_feedback
        rotors = np.array(self._arm.model.armature)[self._arm.v_indices]
        doubt = _FILES_ARMATURE if rotors.any() else _NO_ARMATURE
        found["armature"] = doubt if in_need and settings.armature is None else None
        warnings = {kind: words for kind, words in found.items() if words}
        for kind in warnings.keys() - self._warnings.keys():
            self._log.warning(warnings[kind])
        self._last, self._warnings = status, warnings
        values = {
            "mode": settings.mode,
            "paused": paused,
            "sensor": status.sensor,
            **loop_values(status, step_times),
            "goals_accepted": self._accepted,
            "goals_refused": self._refused,
            "last_refusal": self._refusal[0],
            "stream": status.stream.name.lower() if status.stream else "",
            "servo_limits": status.servo_limits,
            "targets_received": status.targets.taken,
            "targets_dropped": status.targets.dropped,
            "last_drop": status.targets.cause,
            **({"gripper": _gripper_words(status.gripper)} if status.gripper else {}),
            **distances,
            "backend": self._arm.robot.backend,
            "loop_pid": self._loop_pid,
        }
        self._diagnostics.publish(*level_and_message(status, [*warnings.values()]), values)

    def _clearance(
        self, status: Status, settings: ControllerSettings
    ) -> tuple[dict[str, object], str | None]:
        """The values at the measured pose, and a warning."""
        if not (room := room_of(self._arm, settings.clearance)) or not status.states:
            return {}, None
        if not self._distances or self._distances.room is not room:
            self._distances = Distances(room)
        own, outer = self._distances.nearest(q := np.array(status.posture))
        least, (left, pair) = min(filter(None, (own, outer)), default=None), room.least(q)
        values: dict[str, object] = {
            "least_distance": least and least.distance,
            "nearest_pair": least and least.names,
            "obstacle_distance": outer and outer.distance,
        }
        inside = left < -LEAST_MARGIN and room.names(pair)
        return values, f"{' and '.join(inside)} are inside their clearance" if inside else None

    def _log_changes(self, status: Status) -> None:
        last = self._last
        if status.fault and (not last or status.fault != last.fault):
            self._log.error(f"fault: {status.fault}")
        elif not last or status.phase != last.phase:
            self._log.info(status.phase)
        if last and status.interruptions > last.interruptions:
            self._log.warning(f"{status.trouble}, so the motion was dropped and the arm holds")
        if last and status.left_out > last.left_out:
            self._troubled = monotonic()
        targets, before = status.targets, last.targets if last else Tally()
        if targets.dropped > before.dropped:
            self._target_warning = f"dropped a target on {targets.cause}", monotonic()
        elif targets.taken > before.taken and status.unready:
            self._target_warning = f"targets are ignored: {status.unready}", monotonic()

    def _warnings_of(self, status: Status, settings: ControllerSettings) -> dict[str, str | None]:
        now, topic, silent, garbled = monotonic(), self._states_topic, None, None
        if not status.states and now - self._started > _STARTUP:
            lacking = f"no joint state on {topic} has had {', '.join(status.missing)}"
            silent = lacking if status.missing else status.trouble
        if now - self._troubled < _MEMORY:
            count = self._node.count_publishers(topic)
            suspect = f"; {topic} has {count} publishers" if count > 1 else ""
            garbled = f"joint states are being left out: {status.trouble}{suspect}"
        key = settings, round(np.log(status.period), 1)
        if status.states > _SETTLED and key != self._gains[0]:
            posture = np.array(status.posture)
            self._gains = key, gain_warning(self._arm, settings, posture, status.period)
        saturated = ", ".join(status.saturated)
        clamped = "; ".join(
            f"joint {name!r} is reported at {x:.4g}, outside its range, so the model has it at "
            "its limit: the driver must report rad and m"
            for name, x in status.clamped.items()
        )
        (words, when), (target_words, target_time) = self._goal_warning, self._target_warning
        return {
            "clamped": clamped,
            "goal": words if now - when < _MEMORY else None,
            "targets": target_words if now - target_time < _MEMORY else None,
            "silent": silent,
            "gripper": f"no joint state has a usable position for {self._arm.commanded[-1]}"
            if status.gripper and status.in_control and not any(status.gripper[2:])
            else None,
            "garbled": garbled,
            "gains": self._gains[1],
            "saturated": saturated and f"at the effort limit: {saturated}",
            "sensor": None if status.sensor == "in use" else status.sensor,
        }
