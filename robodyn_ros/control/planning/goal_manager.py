"""Hands goals to the loop and sees them to their end. It may be slow: the loop never waits.

One thread at a time may plan, through `send`, `start_action` or `replay`. It holds no lock
while it does, so another can poll, cancel and pause meanwhile.
"""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...errors import ArgumentError
from ...motion import Spline, Waypoints
from ...motion.clear_path import PathCheck
from ...motion.smoothing import smoothed
from ...motion.waypoints import MAX_DURATION
from ...parameters.arm import Arm
from ..gripper import checked_grip, no_gripper
from ..mailbox import Request
from ..settings import ControllerSettings
from ..setup import tuning_of
from ..status import Status
from ..step.codes import Ask
from .active_goal import ActiveGoal, Code, GoalTolerances, Outcome, tolerances_of
from .goals import Goal, JointGoal, PathGoal, PoseGoal, WrenchGoal
from .planner import Planner, SplicePoint
from .scaled_trajectory import ScaledTrajectory

_LEAD = 0.005  # s from now to a splice: time to plan and to reach the loop
_ATTEMPTS = 8
_AT_REST = 1e-3  # rad/s or m/s
_MOST_GUIDED_ROWS = 180_000  # rows: the last half hour of guiding

# From the old trajectory, the status and the lead: the new one, and its deadline for the loop.
_Changed = tuple[ScaledTrajectory, float | None] | None
_Change = Callable[[ScaledTrajectory, Status, float], _Changed]


class Arrival(NamedTuple):
    """Of a goal that may have waited for its turn."""

    clock: int = 0  # the node's time in ns, for stamps where those of the states stand still
    epoch: int | None = None


_NOW = Arrival()
VOID = "the controller was disabled or stopped, or had a fault, before the goal was planned"


class GoalManager:
    """`ask` gives the loop a request and returns its answer. A refusal raises ArgumentError."""

    def __init__(
        self, arm: Arm, settings: ControllerSettings, ask: Callable[[Request], Status]
    ) -> None:
        self._arm, self._settings, self._ask = arm, settings, ask
        self._planner, self._lock = Planner(arm, settings), threading.RLock()
        self.epoch = 0  # counts disablings and reports of a fault, which void the goals before them
        self._warning: str | None = None
        self._taken: tuple[int, ScaledTrajectory] | None = (
            None  # the last that the loop took, by number
        )
        self._last_stop = -1  # its number: no speed scaling slows a stop
        self.active: ActiveGoal | None = None  # the goal that awaits its outcome
        self.paused = False
        self._guided_path: deque[list[float]] = deque(maxlen=_MOST_GUIDED_ROWS)
        self.guided: Waypoints | None = None  # the last motion in guide mode, smoothed

    @property
    def rate(self) -> float:
        return 0.0 if self.paused else self._settings.speed_scaling

    @property
    def _assumptions(self) -> object:
        """What a plan is checked with, and another thread may change meanwhile."""
        return self.rate, self._settings.payload, self._settings.clearance

    def request(self, request: Request) -> Status:
        with self._lock:
            if request.kind is Ask.RESET_FAULT:
                self.poll()
            self.epoch += request.kind is Ask.DISABLE
            status = self._ask(request)
        if status.refusal:
            raise ArgumentError(status.refusal)
        return status

    def poll(self) -> Status:
        """Call it often: it is what ends an action's goal."""
        with self._lock:
            status = self._ask(Request(Ask.REPORT, True))
            self.epoch += bool(status.fault)
            for row in status.guided_path:
                if row[0]:
                    self._end_guided_path()
                self._guided_path.append(row[1:])
            if self._settings.mode != "guide":
                self._end_guided_path()
            if self.active and self._taken:
                number, trajectory = self._taken
                dropped = status.plan != number
                self._end(self.active.judge(status, trajectory.arrival, dropped=dropped))
            return status

    def take_warning(self) -> str | None:
        """About the last goal that was taken."""
        warning, self._warning = self._warning, None
        return warning

    def trajectory(self, status: Status) -> ScaledTrajectory:
        """The one that is running, or a hold if the loop has braked by itself."""
        if (taken := self._taken) and taken[0] == status.plan:
            return taken[1]
        return ScaledTrajectory.at_rate(
            Spline.holding(np.array(status.rest), status.time), status.time, self.rate
        )

    def retune(self, settings: ControllerSettings) -> str | None:
        """Returns words if that has stopped the arm."""
        settings = replace(settings, clearance=settings.clearance.after(self._settings.clearance))
        tuning = tuning_of(self._arm, settings)
        with self._lock:
            before = self._planner.path_check
            self._change(settings, self.paused)
            self.request(Request(Ask.RETUNE, tuning=tuning))
            self._planner.configure(settings)
            status, check = self.poll(), self._planner.path_check
            if before and check and check.room is not before.room and not status.unready:
                return self._stop_for_obstacle(status, check, before)
            return None

    def pause(self, paused: bool) -> None:
        with self._lock:
            self._change(self._settings, paused)
            self._ask(Request(Ask.PAUSE, paused))

    def replay(self) -> float:
        """Go to the start of the last guided motion, and follow it. Returns how long that takes."""
        status = self.poll()
        if status.unready or not self.guided:
            raise ArgumentError(status.unready or "the arm has not been moved in guide mode")
        if status.time < self.trajectory(status).arrival:
            raise ArgumentError("the arm is still in motion")
        lead = self._planner.time_to(self.guided.positions[0], np.array(status.rest))
        points = self.guided.time_scaled(lead, 1.0)
        self.send(JointGoal(self._arm.names, points))
        return float(points.times[-1])

    def send(self, goal: Goal, arrival: Arrival = _NOW, active: ActiveGoal | None = None) -> None:
        clock, epoch, status = arrival.clock, arrival.epoch, self.poll()
        epoch = self.epoch if epoch is None else epoch
        if status.unready:
            raise ArgumentError(status.unready)
        if isinstance(goal, WrenchGoal):
            wrench = self._planner.wrench(goal, np.array(status.posture))
            self.request(Request(Ask.APPLY, wrench=wrench, duration=self._settings.wrench_timeout))
            return
        stamp = 0 if isinstance(goal, PoseGoal) else goal.stamp
        wait = (stamp - (status.stamp if status.stamps_advance else clock)) * 1e-9
        if stamp and wait > MAX_DURATION:
            raise ArgumentError(
                f"its stamp is {wait:.3g} s after the joint states'; do both use the same clock?"
            )
        target = None if active else self._planner.as_target(goal, wait * bool(stamp), status)
        if target:
            with self._lock:
                self._require_epoch(epoch)
                self._ask(Request(Ask.REPORT, target=target))
                self._succeed(None)
            return
        due = status.time + wait if stamp else None
        joined = partial(self._joined, goal, due, status.easing)
        if status.stream:
            status = self._leave_stream(joined, status, epoch)
        self._splice(joined, status, epoch, partial(self._succeed, active))

    def start_action(
        self, goal: JointGoal, requested: GoalTolerances, arrival: Arrival = _NOW
    ) -> ActiveGoal:
        """For the action. Its goal gets exactly one outcome."""
        tolerances, points = tolerances_of(self._arm, self._settings, requested), goal.points
        points.require_sound()
        if points.velocities is not None and np.abs(points.velocities[-1]).max() > _AT_REST:
            raise ArgumentError("its last point has a velocity; streams belong on the topic")
        self.send(goal, arrival, active := ActiveGoal(self._arm.names, tolerances))
        return active

    def cancel(self, active: ActiveGoal) -> bool:
        """Whether it was still under way."""
        with self._lock:
            self.poll()
            if active is not self.active:
                return False
            self._end(Outcome(Code.SUCCESSFUL, "it was cancelled", cancelled=True))
            return True

    def grip(self, position: float, max_effort: float | None = None) -> Status:
        if self._arm.gripper is None:
            raise ArgumentError(no_gripper(self._settings))
        return self.request(Request(Ask.GRIP, grip=checked_grip(position, max_effort)))

    def stop(self) -> None:
        """Brake, let the wrench fade, and take the next goal at any time."""
        with self._lock:
            self.epoch += 1
            self._end(Outcome(Code.INVALID_GOAL, "the arm was stopped"))
            self._brake(Request(Ask.BRAKE, True))

    def _stop_for_obstacle(self, status: Status, check: PathCheck, before: PathCheck) -> str | None:
        """If one has appeared on the arm, or in the way of its goal."""
        trajectory = self.trajectory(status)
        breach = check.intrusion(before, status.state.q, status.posture)
        if not breach and not status.stream:
            rest = trajectory.path.since(trajectory.scaling.at(status.time)[0])
            breach = check.breach(rest, status.posture)
        if not breach or not (status.moving or status.time < trajectory.arrival):
            return None
        words = f"the arm was stopped, to keep {breach.first} clear of {breach.second}"
        self.epoch += 1
        self._end(Outcome(Code.PATH_TOLERANCE_VIOLATED, words))
        self._brake(Request(Ask.BRAKE))
        return words

    def _leave_stream(self, change: _Change, status: Status, epoch: int) -> Status:
        """A goal joins the stream's stop. It is tried first, so that a refusal changes nothing."""
        stop = self._planner.limits.stop(status.state, status.time)
        change(ScaledTrajectory.at_rate(stop, status.time, 1), status, _LEAD)
        with self._lock:
            self._require_epoch(epoch)
            return self._brake(Request(Ask.LEAVE_STREAM))

    def _require_epoch(self, epoch: int) -> None:
        if epoch != self.epoch:
            raise ArgumentError(VOID)

    def _brake(self, how: Request) -> Status:
        before, status = self._ask(Request(Ask.REPORT)), self._ask(how)
        if status.plan != before.plan and (stop := status.stop(self.trajectory(before).plan)):
            self._taken = status.plan, ScaledTrajectory.at_rate(stop, status.time, 1)
            self._last_stop = status.plan
        return status

    def _succeed(self, active: ActiveGoal | None) -> None:
        self._end(Outcome(Code.INVALID_GOAL, "a new goal has replaced it"))
        self.active = active

    def _end_guided_path(self) -> None:
        if self._guided_path:
            guided_path, width = np.array(self._guided_path), self._settings.guide.smoothing
            self._guided_path.clear()
            self.guided = smoothed(guided_path, width, self._planner.limits) or self.guided

    def _end(self, outcome: Outcome | None) -> None:
        if self.active and outcome:
            active, self.active = self.active, None
            if outcome.cancelled or outcome.code not in (Code.SUCCESSFUL, Code.INVALID_GOAL):
                self._brake(Request(Ask.BRAKE))
            active.end(outcome)

    def _change(self, settings: ControllerSettings, paused: bool) -> None:
        """Nothing changes if the motion under way cannot take the new rate."""
        before, (self._settings, self.paused) = (self._settings, self.paused), (settings, paused)
        if (
            self._taken
            and self._taken[0] != self._last_stop
            and self._taken[1].scaling.target != self.rate
        ):
            status = self._ask(Request(Ask.REPORT))
            number, trajectory = self._taken
            if not status.unready and status.plan == number and status.time < trajectory.arrival:
                try:
                    self._splice(self._at_rate, status, self.epoch)
                except ArgumentError:
                    self._settings, self.paused = before
                    raise

    def _splice(
        self, change: _Change, status: Status, epoch: int, then: Callable[[], None] = lambda: None
    ) -> None:
        """Change the trajectory from a moment just ahead. If that moment passes, try again."""
        lead = _LEAD
        for _ in range(_ATTEMPTS):
            with self._lock:  # in the middle of a retune, the planner still has the old ones
                assumed = self._assumptions
            now, changed = status.time, change(self.trajectory(status), status, lead)
            plan = changed and changed[0].plan  # made before the lock is taken
            with self._lock:
                self._require_epoch(epoch)
                if not changed or not plan:
                    then()
                    return
                trajectory, deadline = changed
                replaces = status.plan if assumed == self._assumptions else -1
                status = self._ask(Request(Ask.FOLLOW, False, replaces, plan, deadline))
                if status.refusal is None:
                    delay = status.plan_start - plan.times[0]
                    self._taken = status.plan, trajectory.delayed(delay)
                    then()
                    return
            if status.stream:
                raise ArgumentError(status.dropped)
            if not status.late:
                break
            lead = 2 * max(lead, status.time - now)
        raise ArgumentError(status.refusal)

    def _joined(
        self,
        goal: JointGoal | PoseGoal | PathGoal,
        due: float | None,
        easing: float | None,
        old: ScaledTrajectory,
        status: Status,
        lead: float,
    ) -> _Changed:
        """The path is planned and checked at full speed, so that any speed keeps the limits."""
        now, resting = status.time, status.time >= old.plan.end
        if resting:
            old = replace(
                ScaledTrajectory.at_rate(old.plan.since(now), now, self.rate), to_pose=old.to_pose
            )
        time = now if resting and due is None else now + lead
        passed, soonest = old.scaling.at(now)[0], old.scaling.at(time)[0]
        zero = soonest if due is None else passed + due - now
        posture, turns = status.posture, status.turns
        splice = SplicePoint(
            old.path, max(soonest, zero), zero, posture, turns, old.to_pose, easing
        )
        motion = self._planner.motion(goal, splice)
        if motion is None:
            return None
        path, self._warning = old.path.since(passed).then(motion.spline), motion.warning
        trajectory = ScaledTrajectory(path, old.scaling, now, isinstance(goal, PoseGoal))
        if trajectory.scaling.target != self.rate:  # after a cancel
            return self._at_rate(trajectory, status, lead)
        if trajectory.scaling.settled > now and not self._fits(status, trajectory.ramp()):
            raise ArgumentError("it would break a limit while the speed scaling changes")
        joined = float(old.scaling.reaches(np.array(splice.time), now))
        return trajectory, None if time == now else time if math.isinf(joined) else max(
            time, joined
        )

    def _at_rate(self, old: ScaledTrajectory, status: Status, lead: float) -> _Changed:
        now, resting = status.time, status.time >= old.plan.end
        time, fits = now if resting else now + lead, partial(self._fits, status)
        trajectory = replace(old, start=now).rescaled(self.rate, time, self._planner.limits, fits)
        if not trajectory:
            raise ArgumentError("the speed cannot change here within the limits")
        return trajectory, None if resting else time

    def _fits(self, status: Status, motion: Spline) -> bool:
        planner, posture = self._planner, np.array(status.posture)
        return not planner.limits.breach(motion) and not planner.torque_check.overload(
            motion, posture
        )
