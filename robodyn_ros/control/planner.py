"""From a goal to a motion that keeps the limits. A refusal raises ArgumentError."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError, unknown_name
from ..motion import Spline, State, Waypoints
from ..motion.cartesian import Tool, require_short
from ..motion.envelope import Envelope
from ..motion.joining import efforts_through, follow, integrated, move_to, nearest_turn
from ..motion.poses import matrix_of, require_poses
from ..motion.streaming import Stream
from ..robot.setup import Arm
from .goals import JointGoal, PathGoal, PoseGoal, WrenchGoal
from .loads import Loads
from .settings import ControllerSettings
from .setup import envelope_of

_LARGEST_WRENCH = 1e5  # N or N·m
_SLOWEST = 0.02  # of a goal's own speed
_SLOWINGS = 12
_SHORTEST_MOVE = 0.5  # s


class Opening(NamedTuple):
    """Where a new motion leaves the present one."""

    present: Spline
    time: float
    zero: float  # the goal's own time zero
    posture: Array  # the whole robot's q, as measured

    @property
    def start(self) -> State:
        return self.present.state(self.time)


# Gives the motion at a share of the goal's own speed, or None if there is nothing to do.
_Builder = Callable[[Opening, float], Spline | None]


class Planner:
    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self._arm, self.envelope = arm, envelope_of(arm, settings)
        self._tool = Tool(arm, arm.tool) if arm.tool and not arm.model.closures else None
        self._stream = Stream(self.envelope)
        self._home: Array | None = None  # where the present run of goals for the tool began
        self.configure(settings)
        neutral = (
            arm.robot.assemble(arm.robot.neutral)[0] if arm.model.closures else arm.robot.neutral
        )
        self.loads.overload(Spline.holding(neutral[arm.q_indices], 0.0), neutral)  # compiles

    def configure(self, settings: ControllerSettings) -> None:
        self._settings, self.loads = settings, Loads(self._arm, settings)

    def motion(self, goal: JointGoal | PoseGoal | PathGoal, opening: Opening) -> Spline | None:
        build, scale = self._builder(goal, opening), 1.0
        may_slow = isinstance(goal, PoseGoal) or self._settings.trajectory.too_fast == "slow"
        for _ in range(_SLOWINGS):
            motion = build(opening, scale)
            if motion is None:
                return None
            self.envelope.require_inside(motion)
            overload = self.loads.overload(motion, opening.posture, opening.present)
            if not overload:
                self._home = None if isinstance(goal, JointGoal) else self._preferred(opening)
                return motion
            scale *= 0.99 * overload.scale
            if not may_slow or scale < _SLOWEST:
                break
        assert overload
        raise ArgumentError(overload.words + ", even when slowed" * may_slow)

    def wrench(self, goal: WrenchGoal, posture: Array) -> tuple[float, ...]:
        """As in tracker.Push. Axes that are fixed to the tool go on turning with it."""
        model, tool = self._arm.model, self._arm.require_tool("a wrench")
        if not (np.abs(goal.wrench) < _LARGEST_WRENCH).all():
            raise ArgumentError(f"the wrench must be finite and under {_LARGEST_WRENCH:g}")
        force, most = np.linalg.norm(goal.wrench[:3]), self._settings.hybrid.max_force
        if self._settings.mode == "hybrid" and force > most:
            raise ArgumentError(f"{force:.3g} N is more than hybrid.max_force ({most:g})")
        in_root = goal.wrench.reshape(2, 3) @ self._frame(goal.frame, posture)[:3, :3].T
        if goal.frame and model.link(goal.frame.removeprefix("/")).body == model.link(tool).body:
            in_tool = in_root @ self._frame(tool, posture)[:3, :3]
            return (0.0,) * 6 + tuple(in_tool.ravel().tolist())
        return tuple(in_root.ravel().tolist()) + (0.0,) * 6

    def time_to(self, goal: Array, q: Array) -> float:
        """For one quintic from rest to rest."""
        caps, travel = self._caps(1.0), np.abs(goal - q)
        by_speed, by_change = 1.875 * travel / caps.velocity, 5.78 * travel / caps.acceleration
        return float(max(by_speed.max(), np.sqrt(by_change).max(), _SHORTEST_MOVE))

    def _caps(self, scale: float) -> Envelope:
        """The limits of a move whose timing is ours to choose."""
        move, limits = self._settings.move, self.envelope
        unit = np.array([1.0 if body.joint.periodic else 0.25 for body in self._arm.bodies])
        return replace(
            limits,
            velocity=scale * np.minimum(move.speed * unit, 0.5 * limits.velocity),
            acceleration=scale**2 * np.minimum(move.acceleration * unit, limits.acceleration),
        )

    def _builder(self, goal: JointGoal | PoseGoal | PathGoal, opening: Opening) -> _Builder:
        if isinstance(goal, JointGoal):
            goal.points.require_sound()
            return partial(self._follow_joints, goal, self._places(goal.names))
        self._arm.require_tool("a goal for the tool")
        if not self._tool:
            raise ArgumentError("closed loops rule out goals for the tool; send joint trajectories")
        base = self._frame(goal.frame, opening.posture)
        if isinstance(goal, PoseGoal):
            require_poses(goal.pose)
            return partial(self._move_tool, base @ matrix_of(goal.pose))
        goal.path.require_sound()
        return partial(self._follow_path, goal.path, base)

    def _places(self, names: tuple[str, ...]) -> list[int]:
        for name in names:
            if name not in self._arm.names:
                raise ArgumentError(unknown_name("joint", name, self._arm.names))
            if names.count(name) > 1:
                raise ArgumentError(f"it names joint {name!r} twice")
        missing = [name for name in self._arm.names if name not in names]
        if missing and not self._settings.allow_partial_joints_goal:
            raise ArgumentError(
                f"it lacks the joints {', '.join(missing)}, and allow_partial_joints_goal is false"
            )
        return [self._arm.names.index(name) for name in names]

    def _follow_joints(
        self, goal: JointGoal, places: list[int], opening: Opening, scale: float
    ) -> Spline:
        time, named = opening.time, np.isin(range(len(self._arm.names)), places)
        q, v, a = opening.start
        start = State(q, v * named, a * named)
        points = goal.points.paced(opening.zero, scale).widened(places, q)
        if goal.rates_only:
            points = integrated(points, start, time)
        else:
            continuous = np.array([body.continuous for body in self._arm.bodies])
            points = nearest_turn(points, q, continuous)
        motion = self._through(points, start, time)
        if not named.all():  # the others brake
            braking = self.envelope.stop(State(q, v * ~named, a * ~named), time)
            motion = motion + braking + Spline.holding(-q, time)
        use = self._settings.trajectory.effort
        if points.efforts is None or use == "ignore":
            return motion
        efforts = points.efforts
        if use == "replace":
            ours = self.loads.commands(motion.state(points.times), opening.posture)
            efforts = efforts - ours * named
        return motion + efforts_through(points.times, efforts, opening.present.effort(time), time)

    def _move_tool(self, target: Array, opening: Opening, scale: float) -> Spline | None:
        assert self._tool
        if np.abs(self._tool.pose(opening.present.rest, opening.posture) - target).max() < 1e-7:
            return None  # the arm is there, or on its way
        start = opening.start
        goal = self._tool.reach(target, start.q, opening.posture)
        require_short(goal, start.q, self._settings.move.max_travel, self.envelope)
        return move_to(goal, start, opening.time, self._caps(scale))

    def _follow_path(self, path: Waypoints, base: Array, opening: Opening, scale: float) -> Spline:
        assert self._tool
        path = path.paced(opening.zero, scale)
        start, time, posture = opening.start, opening.time, opening.posture
        points = self._tool.trace(path, base, start, time, posture, self._preferred(opening))
        self._tool.require_regular(points, time, posture, self._settings.move.singularity)
        return self._through(points, start, time)

    def _through(self, points: Waypoints, start: State, time: float) -> Spline:
        return self._stream.chase(points, start, time) or follow(points, start, time, self.envelope)

    def _preferred(self, opening: Opening) -> Array:
        home = opening.start.q if self._home is None else self._home
        return self._arm.per_joint("move.posture", self._settings.move.posture, home)

    def _frame(self, name: str, posture: Array) -> Array:
        try:
            return self._arm.pose(name.removeprefix("/") or self._arm.model.links[0].name, posture)
        except ArgumentError as error:
            raise ArgumentError(f"frame_id: {error}") from None
