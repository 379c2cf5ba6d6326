"""Turns goals into plans and hands them to the loop. It may be slow: the loop never waits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError, unknown_name
from ..motion import Spline, State, Waypoints
from ..motion.cartesian import Tool, require_short
from ..motion.joining import follow, move_to, nearest_turn
from ..motion.poses import matrix_of, require_poses
from ..motion.waypoints import MAX_DURATION
from ..robot.setup import Arm
from . import orders
from .goals import Goal, JointGoal, PathGoal, PoseGoal, WrenchGoal
from .orders import Order, Status
from .settings import ControllerSettings
from .setup import envelope_of, tuning_of

_LEAD = 0.005  # s from now to a splice: time to plan and to reach the loop
_ATTEMPTS = 5
_LARGEST_WRENCH = 1e5  # N or N·m

# Gives the motion from a state at a time, for a goal whose own time zero is the last argument.
Builder = Callable[[State, float, float], Spline | None]


class Commander:
    """`ask` gives the loop an order and returns its answer. A refusal raises ArgumentError."""

    def __init__(
        self, arm: Arm, settings: ControllerSettings, ask: Callable[[Order], Status]
    ) -> None:
        self._arm, self._settings, self._ask = arm, settings, ask
        self._envelope = envelope_of(arm, settings)
        self._tool = Tool(arm, arm.tool) if arm.tool else None
        self._plan: tuple[int, Spline] | None = None  # the last one that the loop took

    def order(self, order: Order) -> Status:
        status = self._ask(order)
        if status.refusal:
            raise ArgumentError(status.refusal)
        return status

    def retune(self, settings: ControllerSettings) -> None:
        self.order(orders.Retune(tuning_of(self._arm, settings)))
        self._settings = settings

    def pursue(self, goal: Goal, clock: int = 0) -> None:
        """`clock` is the node's time in ns, for stamps where those of the states stand still."""
        status = self._ask(orders.Report())
        if status.unready:
            raise ArgumentError(status.unready)
        posture = np.array(status.posture)
        if isinstance(goal, WrenchGoal):
            self.order(orders.Apply(self._wrench(goal, posture), self._settings.wrench_timeout))
            return
        stamp = 0 if isinstance(goal, PoseGoal) else goal.stamp
        wait = (stamp - (status.stamp if status.stamps_advance else clock)) * 1e-9
        if stamp and wait > MAX_DURATION:
            raise ArgumentError(
                f"its stamp is {wait:.3g} s after the joint states'; do both use the same clock?"
            )
        self._splice(self._builder(goal, posture), status.time + wait if stamp else None, status)

    def _builder(self, goal: JointGoal | PoseGoal | PathGoal, posture: Array) -> Builder:
        if isinstance(goal, JointGoal):
            goal.points.require_sound()
            return partial(self._follow_joints, goal.points[:, self._columns(goal.names)])
        self._arm.require_tool("a goal for the tool")
        base = self._frame(goal.frame, posture)
        if isinstance(goal, PoseGoal):
            require_poses(goal.pose)
            return partial(self._move_tool, base @ matrix_of(goal.pose), posture)
        path = goal.path
        Waypoints(path.times, path.poses, path.twists, path.rates).require_sound()
        return partial(self._follow_path, goal, base, posture)

    def _splice(self, build: Builder, zero: float | None, status: Status) -> None:
        """Plan from a moment just ahead on the present plan. If that moment passes, plan again."""
        lead = _LEAD
        for _ in range(_ATTEMPTS):
            now, present = status.time, self._present(status)
            resting = now >= present.end
            at_once = resting and zero is None
            time = now if at_once else max(now + lead, -np.inf if zero is None else zero)
            motion = build(present.state(time), time, time if zero is None else zero)
            if motion is None:
                return
            self._envelope.require_inside(motion)
            plan = motion if at_once else present.since(now).then(motion)
            status = self._ask(orders.Follow(plan, status.plan, None if at_once else time))
            if status.refusal is None:
                self._plan = status.plan, plan.delayed(status.plan_start - plan.times[0])
                return
            if status.refusal != orders.LATE:
                break
            lead = 2 * max(lead, status.time - now)
        raise ArgumentError(status.refusal)

    def _present(self, status: Status) -> Spline:
        """The loop's own plans are stops, and it takes goals only once they are over."""
        if not self._plan or self._plan[0] != status.plan:
            self._plan = status.plan, Spline.holding(np.array(status.rest), status.time)
        return self._plan[1]

    def _columns(self, names: tuple[str, ...]) -> list[int]:
        for name in names:
            if name not in self._arm.names:
                raise ArgumentError(unknown_name("joint", name, self._arm.names))
            if names.count(name) > 1:
                raise ArgumentError(f"it names joint {name!r} twice")
        missing = [name for name in self._arm.names if name not in names]
        if missing:
            raise ArgumentError(f"it lacks the joints {', '.join(missing)}")
        return [names.index(name) for name in self._arm.names]

    def _follow_joints(self, points: Waypoints, start: State, time: float, zero: float) -> Spline:
        continuous = np.array([body.continuous for body in self._arm.bodies])
        points = nearest_turn(replace(points, times=points.times + zero), start.q, continuous)
        return follow(points, start, time, self._envelope)

    def _move_tool(
        self, target: Array, posture: Array, start: State, time: float, _: float
    ) -> Spline | None:
        assert self._tool and self._plan
        if np.abs(self._tool.pose(self._plan[1].rest, posture) - target).max() < 1e-7:
            return None  # the arm is there, or on its way
        move, limits = self._settings.move, self._envelope
        goal = self._tool.reach(target, start.q, posture)
        require_short(goal, start.q, move.max_travel, limits)
        scale = np.array([1.0 if body.joint.periodic else 0.25 for body in self._arm.bodies])
        caps = replace(
            limits,
            velocity=np.minimum(move.speed * scale, 0.5 * limits.velocity),
            acceleration=np.minimum(move.acceleration * scale, limits.acceleration),
        )
        return move_to(goal, start, time, caps)

    def _follow_path(
        self, goal: PathGoal, base: Array, posture: Array, start: State, time: float, zero: float
    ) -> Spline:
        assert self._tool
        path = replace(goal.path, times=goal.path.times + zero)
        return follow(
            self._tool.trace(path, base, start, time, posture), start, time, self._envelope
        )

    def _frame(self, name: str, posture: Array) -> Array:
        try:
            return self._arm.pose(name.removeprefix("/") or self._arm.model.links[0].name, posture)
        except ArgumentError as error:
            raise ArgumentError(f"frame_id: {error}") from None

    def _wrench(self, goal: WrenchGoal, posture: Array) -> tuple[float, ...]:
        """Axes that are fixed to the tool go on turning with it."""
        model, tool = self._arm.model, self._arm.require_tool("a wrench")
        if not (np.abs(goal.wrench) < _LARGEST_WRENCH).all():
            raise ArgumentError(f"the wrench must be finite and under {_LARGEST_WRENCH:g}")
        in_root = goal.wrench.reshape(2, 3) @ self._frame(goal.frame, posture)[:3, :3].T
        if goal.frame and model.link(goal.frame.removeprefix("/")).body == model.link(tool).body:
            in_tool = in_root @ self._frame(tool, posture)[:3, :3]
            return (0.0,) * 6 + tuple(in_tool.ravel().tolist())
        return tuple(in_root.ravel().tolist()) + (0.0,) * 6
