"""From a goal to a motion that keeps the limits. A refusal raises ArgumentError."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...codegen import Array
from ...errors import ArgumentError, unknown_name
from ...motion import Spline, State, Waypoints
from ...motion.cartesian import Tool
from ...motion.clear_path import Breach, PathCheck
from ...motion.fitting import inside, ramped
from ...motion.joining import efforts_through, follow, follow_after, integrated, move_to
from ...motion.limits import Limits
from ...motion.poses import matrix_of, require_poses
from ...motion.short_goals import ShortGoals
from ...parameters.arm import Arm
from ...parameters.clearance import room_of
from ..servo_setup import move_speeds
from ..settings import ControllerSettings
from ..setup import limits_of
from ..status import Status
from ..targets import Target
from .goals import JointGoal, PathGoal, PoseGoal, WrenchGoal
from .streams import Streams
from .torque_check import Overload, TorqueCheck

_LARGEST_WRENCH = 1e5  # N or N·m
_SLOWEST = 0.02  # of a goal's own speed
_SLOWINGS = 12
_OTHER_SOLUTIONS = 16  # for a target pose, whose paths are tried
_SHORTEST_MOVE = 0.5  # s
_RAMPS = 0.008, 0.012, 0.018, 0.027, 0.04  # s


class SplicePoint(NamedTuple):
    """Where a new motion leaves the present one."""

    present: Spline
    time: float
    zero: float  # the goal's own time zero
    posture: Array  # the whole robot's q, as measured
    turns: Array  # what is added to angles that the driver wraps
    to_pose: bool  # whether the present motion is that of a target pose
    easing: float | None  # after a stream: the s in which its acceleration can be taken back

    @property
    def start(self) -> State:
        return self.present.state(self.time)


class Motion(NamedTuple):
    spline: Spline
    points: Waypoints | None = None  # if a planner has sampled it, so that only those are binding
    warning: str | None = None


# Gives the motion at a share of the goal's own speed, or None if there is nothing to do.
_Builder = Callable[[SplicePoint, float], Motion | None]


class Planner:
    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self._arm, self.limits = arm, limits_of(arm, settings)
        self._tool = Tool(arm, arm.tool) if arm.tool and not arm.model.closures else None
        self._short = ShortGoals(self.limits)
        self._streams = Streams(arm.names, [body.continuous for body in arm.bodies])
        self._home: Array | None = None  # where the present run of goals for the tool began
        self._target = self._reached = np.empty(0)  # the last target pose, and its joints
        self.configure(settings)
        neutral = (
            arm.robot.assemble(arm.robot.neutral)[0] if arm.model.closures else arm.robot.neutral
        )
        self.torque_check.overload(Spline.holding(neutral[arm.q_indices], 0.0), neutral)  # compiles

    def configure(self, settings: ControllerSettings) -> None:
        self._settings, self.torque_check = settings, TorqueCheck(self._arm, settings)
        room = room_of(self._arm, settings.clearance)
        self.path_check = PathCheck(self._arm, room) if room else None

    def breach(self, spline: Spline, posture: Array) -> Breach | None:
        return self.path_check.breach(spline, posture) if self.path_check else None

    def as_target(
        self, goal: JointGoal | PoseGoal | PathGoal, wait: float, status: Status
    ) -> Target | None:
        """If it is part of a stream."""
        if isinstance(goal, JointGoal):
            goal.points.require_sound()
            efforts = goal.points.efforts
            if efforts is None or not efforts.any() or self._settings.trajectory.effort == "ignore":
                return self._streams.of_joints(goal, self._places(goal.names), wait, status)
        elif isinstance(goal, PoseGoal) and self._tool:
            require_poses(goal.pose)
            base = self._frame(goal.frame, status.posture)
            return self._streams.of_pose(base @ matrix_of(goal.pose), status)
        return None

    def motion(self, goal: JointGoal | PoseGoal | PathGoal, splice: SplicePoint) -> Motion | None:
        build, scale = self._builder(goal, splice), 1.0
        may_slow = isinstance(goal, PoseGoal) or self._settings.trajectory.too_fast == "slow"
        for _ in range(_SLOWINGS):
            motion = build(splice, scale)
            if motion is None:
                return None
            spline, overload = self._within_limits(motion, splice)
            if not overload:
                if breach := self.breach(spline, splice.posture):
                    raise ArgumentError(str(breach))
                self._home = None if isinstance(goal, JointGoal) else self._preferred(splice)
                return motion._replace(spline=spline)
            scale *= 0.99 * overload.scale
            if not may_slow or scale < _SLOWEST:
                break
        assert overload
        cause, _, remedy = overload.words.partition(". ")
        raise ArgumentError(f"{cause}{', even when slowed' * may_slow}. {remedy}")

    def _within_limits(self, motion: Motion, splice: SplicePoint) -> tuple[Spline, Overload | None]:
        """The motion as it is written, or else another through its points."""
        spline, points = motion.spline, motion.points
        limits, free = self.limits, np.full_like(self.limits.velocity, np.inf)
        if breach := limits.breach(spline):
            fitted = points and self._fitted(spline, points, splice, limits)
            if not fitted:
                if points:
                    limits.require_points_inside(points, splice.time, strict=True)
                # A polynomial may pass a limit that its points leave no need to.
                if points and self._fitted(
                    spline, points, splice, replace(limits, acceleration=free)
                ):
                    breach = replace(limits, velocity=free).breach(spline) or breach
                raise ArgumentError(breach)
            spline = fitted
        overload = self.torque_check.overload(spline, splice.posture, splice.present)
        if overload and points:
            for other in filter(None, self._gentler(spline, points, splice, overload)):
                if not self.limits.breach(other) and not self.torque_check.overload(
                    other, splice.posture, splice.present
                ):
                    return other, None
        return spline, overload

    def _fitted(
        self, spline: Spline, points: Waypoints, splice: SplicePoint, limits: Limits
    ) -> Spline | None:
        time, due = splice.time, points.times <= splice.time + 1e-6
        times = np.union1d(points.times[~due], [time, spline.end])
        offset = (splice.start.q - points.positions[0]) * (due.sum() == 1)
        fitted = inside(spline, times, limits, offset)
        return fitted.with_effort_of(spline) if fitted and not limits.breach(fitted) else None

    def _gentler(
        self, spline: Spline, points: Waypoints, splice: SplicePoint, overload: Overload
    ) -> Iterator[Spline | None]:
        """First with no more acceleration than the points show, and then with its steps ramped."""
        if points.velocities is not None and points.accelerations is not None:
            shown = np.abs(points.accelerations).max(axis=0)
            most = np.minimum(self.limits.acceleration, 1.02 * shown + 0.01)
            tight = self._fitted(spline, points, splice, replace(self.limits, acceleration=most))
            yield tight
            if tight and not overload.sudden:
                spline = tight
        for late in False, True:
            for width in _RAMPS:
                smooth = ramped(spline, splice.start, width, late=late)
                yield smooth and smooth.with_effort_of(spline)

    def wrench(self, goal: WrenchGoal, posture: Array) -> tuple[float, ...]:
        """In the root's axes and in the tool's. The latter go on turning with the tool."""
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

    def _caps(self, scale: float) -> Limits:
        """The limits of a move whose timing is ours to choose."""
        move, limits = self._settings.move, self.limits
        unit = np.array([1.0 if body.joint.periodic else 0.25 for body in self._arm.bodies])
        return replace(
            limits,
            velocity=scale * move_speeds(self._arm, self._settings, limits),
            acceleration=scale**2 * np.minimum(move.acceleration * unit, limits.acceleration),
        )

    def _builder(self, goal: JointGoal | PoseGoal | PathGoal, splice: SplicePoint) -> _Builder:
        if isinstance(goal, JointGoal):
            goal.points.require_sound()
            return partial(self._follow_joints, goal, self._places(goal.names))
        self._arm.require_tool("a goal for the tool")
        if not self._tool:
            raise ArgumentError("closed loops rule out goals for the tool; send joint trajectories")
        base = self._frame(goal.frame, splice.posture)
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
        self, goal: JointGoal, places: list[int], splice: SplicePoint, scale: float
    ) -> Motion:
        time, named = splice.time, np.isin(range(len(self._arm.names)), places)
        q, v, a = splice.start
        start = State(q, v * named, a * named)
        points = goal.points.time_scaled(splice.zero, scale).widened(places, q)
        self.limits.require_points_inside(points, time, strict=False)
        if goal.rates_only:
            points, warning = integrated(points, start, time), None
        else:
            points, warning = self._turned(points, splice, places)
        motion = self._through(points, start, splice)
        if not named.all():  # the others brake
            braking = self.limits.stop(State(q, v * ~named, a * ~named), time)
            motion = motion + braking + Spline.holding(-q, time)
        use = self._settings.trajectory.effort
        if points.efforts is not None and use != "ignore":
            efforts = points.efforts
            if use == "replace":
                ours = self.torque_check.commands(motion.state(points.times), splice.posture)
                efforts = efforts - ours * named
            motion += efforts_through(points.times, efforts, splice.present.effort(time), time)
        return Motion(motion, points if len(points.times) > 1 else None, warning)

    def _turned(
        self, points: Waypoints, splice: SplicePoint, places: list[int]
    ) -> tuple[Waypoints, str | None]:
        """By default a continuous joint starts by the shorter way, and then takes each turn."""
        continuous = [body.continuous and k in places for k, body in enumerate(self._arm.bodies)]
        shift, warning = np.multiply(continuous, splice.turns), None
        way = continuous * (points.positions[0] + shift - splice.start.q)
        turns = 2 * np.pi * np.round(way / (2 * np.pi))
        if turns.any() and self._settings.trajectory.turns == "nearest":
            shift, k = shift - turns, int(np.abs(turns).argmax())
            warning = (
                f"joint {self._arm.names[k]!r} is continuous, so it goes {way[k] - turns[k]:.3g} "
                f"to the first point and not {way[k]:.3g}. With trajectory.turns: literal, it "
                "makes every turn"
            )
        return replace(points, positions=points.positions + shift), warning

    def _move_tool(self, target: Array, splice: SplicePoint, scale: float) -> Motion | None:
        assert self._tool
        present, start, move = splice.present, splice.start, self._settings.move
        if splice.to_pose or splice.time >= present.end:
            # A pose that is sent again and again must not start its move anew each time.
            repeated = splice.to_pose and np.array_equal(target, self._target)
            error = np.abs(self._tool.pose(present.rest, splice.posture) - target).max()
            if error < 1e-7 or (repeated and np.array_equal(present.rest, self._reached)):
                return None
        nearest = move.orientation == "nearest"
        goal = self._tool.reach.goal(target, start.q, splice.posture, move.max_travel, nearest)
        stop, caps, posture = self._stream_stop(start, splice), self._caps(scale), splice.posture
        spline = move_to(goal, start, splice.time, caps, stop)
        if (check := self.path_check) and check.breach(spline, posture):
            others = self._tool.reach.others(goal, start.q, posture, move.max_travel)
            for other in check.allowed(others, start.q, posture)[:_OTHER_SOLUTIONS]:
                if not check.breach(way := move_to(other, start, splice.time, caps, stop), posture):
                    goal, spline = other, way
                    break
        self._target, self._reached = target, goal
        return Motion(spline)

    def _follow_path(
        self, path: Waypoints, base: Array, splice: SplicePoint, scale: float
    ) -> Motion:
        assert self._tool
        path, move = path.time_scaled(splice.zero, scale), self._settings.move
        start, time, posture = splice.start, splice.time, splice.posture
        home, nearest = self._preferred(splice), move.orientation == "nearest"
        points = self._tool.trace(path, base, start, time, posture, home, nearest)
        self._tool.require_regular(points, time, posture, move.singularity)
        return Motion(self._through(points, start, splice))

    def _through(self, points: Waypoints, start: State, splice: SplicePoint) -> Spline:
        time, limits, stop = splice.time, self.limits, self._stream_stop(start, splice)
        if stop and (motion := follow_after(stop, points, limits)):
            return motion
        direct = self._short.chase(points, start, time) or follow(points, start, time, limits)
        if start.v.any() and points.times[0] > time and limits.breach(direct):
            return follow_after(limits.stop(start, time), points, limits) or direct
        return direct

    def _stream_stop(self, start: State, splice: SplicePoint) -> Spline | None:
        if splice.easing is None:
            return None
        stop = self.limits.stop(start, splice.time, splice.easing)
        return self.limits.stop(start, splice.time) if self.limits.breach(stop) else stop

    def _preferred(self, splice: SplicePoint) -> Array:
        home = splice.start.q if self._home is None else self._home
        return self._arm.per_joint("move.posture", self._settings.move.posture, home)

    def _frame(self, name: str, posture: Array) -> Array:
        try:
            return self._arm.pose(name.removeprefix("/") or self._arm.model.links[0].name, posture)
        except ArgumentError as error:
            raise ArgumentError(f"frame_id: {error}") from None
