"""A running controller, from a script."""

import atexit
import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from threading import Thread, current_thread
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

import numpy as np

from ...codegen import Array
from ...control.gripper import GripperState, checked_grip
from ...control.planning.goals import Goal, WrenchGoal
from ...control.settings import ControllerSettings
from ...control.targets import Target, checked, plainly_sound
from ...control.verbs import Verbs, require_goal, require_values
from ...errors import ArgumentError, RobodynError
from ...parameters.arm import Arm, arm_of, gripper_joint
from ...parameters.declarations import parse, plain_value
from ...robot.values import positive
from .. import CONTROLLER, full_name, require_ros
from . import interrupts
from .gate import CLOSED

if TYPE_CHECKING:
    from ..transport.calls import Report
    from .connection import Connection
    from .sensing import Sensed

_POLL = 0.005  # s
_UNHEARD = 0.2  # s for which a stream does not look for a sign of life
_SETTLING = 0.5  # s that `wait` gives the arm after its reference has come to rest
_NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/|$))*", re.ASCII)


class Client(Verbs):
    """Talks to the controller node in `namespace`. Any thread may use it.

    `timeout` is how long, in s, the controller may be absent or silent before that is an error.
    Ctrl-C, `close`, the end of a `with` block and the end of the program stop a motion.
    """

    arm: Arm

    def __init__(self, namespace: str = "", timeout: float = 10.0) -> None:
        if not isinstance(namespace, str) or not _NAMESPACE.fullmatch(namespace):
            raise ArgumentError(f"namespace must be like 'left' or '/cell/left', not {namespace!r}")
        timeout = positive(timeout, "timeout")
        require_ros()
        from ..transport.running import Process

        with ExitStack() as stack:
            words = ["--ros-args", "--disable-external-lib-logs"]
            process = stack.enter_context(Process(words, signals=False))
            node = process.create_listener(f"_robodyn_client_{os.getpid()}_{id(self)}", "")
            self._connect(node, full_name(namespace, CONTROLLER), timeout)
            interrupts.watch(self._interrupt)
            stack.callback(interrupts.stops.remove, self._interrupt)
            stack.callback(atexit.unregister, atexit.register(self.close))
            self._stack = stack.pop_all()

    def _connect(self, node: Any, name: str, timeout: float) -> None:
        from .connection import Connection
        from .foreign_gripper import ForeignGripper
        from .sensing import Senses
        from .streaming import Streamer

        self._open: Connection | None = Connection(node, name, timeout)
        self._node, self._timeout, self._gate = node, timeout, self._open.gate
        self._streamer = Streamer(node, self._open)
        self._until(lambda: self._connection.found, lambda: self._absence(name), timeout)
        described = self._open.greet()
        self._values: dict[str, object] = described["parameters"]
        self._settings = parse(ControllerSettings, self._values)
        self.arm = arm_of(self._settings, described["description"])
        self._senses = Senses(node, self.arm, described["joint_states"])
        self._until(lambda: self._streamer.found, lambda: f"{name} takes no targets", timeout)
        action, self._simulated = described["gripper_action"], described["use_sim_time"]
        self._foreign = ForeignGripper(node, action, timeout, self._gate) if action else None
        self._grips: int | None = None  # the controller's count, after our last grip
        self._breaks: int | None = None  # the controller's count, when our motion began
        self._aware: set[Thread] = set()  # that have ended this motion, or heard that it was
        self._stopped_at = 0  # the gate's count, before our last stop

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with suppress(RobodynError) if kind else ExitStack():  # the first error says more
            self.close()

    def close(self, *, stop: bool = True) -> None:
        """Stops the arm, if this client has sent it anything since its last stop."""
        if self._open:
            try:
                self._gate.close()
                if stop and self._commanded:
                    self.stop()
            finally:
                self._open = None
                self._stack.close()

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self.arm.names

    @property
    def time(self) -> float:
        """The stamp of the newest joint state, in s."""
        return 1e-9 * self._sensed.stamp

    @property
    def positions(self) -> Array:
        return self._sensed.positions

    @property
    def velocities(self) -> Array:
        return self._sensed.velocities

    @property
    def pose(self) -> Array:
        """Of the tool in the root link, as a 4x4 matrix."""
        return self.arm.robot.frame(self.arm.require_tool("pose")).pose(self._sensed.posture)

    @property
    def wrench(self) -> Array:
        """What the world applies to the tool, in the root's axes."""
        self.arm.require_tool("wrench")
        return np.array(self._with_state().wrench)

    @property
    def reference(self) -> Array | None:
        """The joint positions that it tracks, or None while it commands nothing."""
        return np.array(q) if (q := self._connection.report().reference) else None

    @property
    def fault(self) -> str | None:
        return self._connection.report().fault

    @property
    def moving(self) -> bool:
        """Whether a goal, a stream or a stop is under way."""
        connection = self._connection
        if not connection.report().moving:
            self._streamer.settle()  # the report may be older than our last target
        return connection.last_report.moving

    @property
    def servo_limits(self) -> tuple[str, ...]:
        """The names of the limits that have held a stream back in the last 0.15 s."""
        return tuple(self._connection.report().servo_limits)

    @property
    def gripper(self) -> GripperState | None:
        """None without gripper.joint or gripper.action."""
        if not self._foreign:
            return GripperState(*told) if (told := self._connection.report().gripper) else None
        state, model = self._foreign.state, self.arm.model
        if (joint := gripper_joint(self._settings, model)) is None:
            return state
        return state._replace(position=float(self._sensed.posture[model.q_indices[joint][0]]))

    @property
    def parameters(self) -> dict[str, object]:
        """Those that the controller was given, at its start or since, by their dotted names."""
        return dict(self._connection.call("describe", repeatable=True)["parameters"])

    def enable(self) -> None:
        """Returns when the controller has taken hold of the arm."""
        self._with_state()
        self._streamer.settle()  # or a target that is being ignored would count
        self._connection.call("enable", True)
        self._gate.resume()
        self._until(
            lambda: (report := self._connection.report()).in_control or bool(report.fault),
            lambda: "no joint state has come since the controller was enabled",
            self._timeout,
        )
        self._require_no_fault(self._connection.report())

    def disable(self) -> None:
        """Brake and hold, and refuse goals until `enable`."""
        self._aware.add(current_thread())
        self._connection.call("enable", False)
        self._grips = None

    def send(self, goal: Goal) -> None:
        require_goal(goal)
        self._streamer.settle()
        interrupts.install()
        breaks = self._connection.call("send", goal, gated=True)
        if not isinstance(goal, WrenchGoal):
            self._breaks, self._aware = breaks, set()

    def aim(self, target: Target) -> None:
        self._connection.require_alive(_UNHEARD)
        if not plainly_sound(self.arm, target):
            target = checked(self.arm, target)
        if not self._commanded:
            interrupts.install()
        self._streamer.send(target)
        self._breaks = None

    def grip(self, position: float, max_effort: float | None = None) -> None:
        """Move the gripper's joint there, or press toward it with `max_effort`."""
        position, limit = checked_grip(position, max_effort)
        connection = self._connection
        if self._foreign:
            most = self._settings.gripper.max_effort or 0.0
            self._foreign.grip(position, min(filter(None, (limit, most)), default=0.0))
        else:
            self._grips = connection.call("grip", position, limit or None)

    def wait(self, timeout: float | None = None) -> None:
        """Until the arm and the gripper are done. Raises RobodynError if a fault, or a stop that is
        not this thread's, has ended a goal early, and TimeoutError after `timeout` in s."""
        limit = np.inf if timeout is None else positive(timeout, "timeout")
        self._streamer.settle(insist=True)
        self._until(self._done, lambda: f"the motion is not over after {limit:g} s", limit)
        speed = self._settings.constraints.stopped_velocity_tolerance
        with suppress(TimeoutError):
            self._until(lambda: np.abs(self.velocities).max() < (speed or np.inf), str, _SETTLING)
        self._require_no_fault(self._connection.report())

    def stop(self) -> None:
        """Brake, let the wrench fade, and hold. The next goal is taken at any time."""
        self._aware.add(current_thread())
        passes = self._gate.passes
        self._connection.call("stop", repeatable=True)
        if self._streamer.settle():  # a target that was on its way would start the arm again
            self._connection.call("stop", repeatable=True)
        self._stopped_at = passes

    def retune(self, values: Mapping[str, object]) -> None:
        """Change parameters that may change while it runs: all of these, or none."""
        parse(ControllerSettings, require_values(values))
        plain = {name: plain_value(value) for name, value in values.items()}
        self._streamer.settle()
        self._connection.call("retune", plain)
        self._values |= plain
        self._settings = parse(ControllerSettings, self._values)

    def tare(self) -> None:
        """Take the present wrench as none."""
        self._connection.call("tare")

    def reset_fault(self) -> None:
        self._streamer.settle()  # or a target that is being ignored would count
        self._connection.call("reset_fault")
        self._breaks = self._grips = None

    @property
    def _connection(self) -> "Connection":
        if not self._open:
            raise RobodynError(CLOSED)
        return self._open

    @property
    def _commanded(self) -> bool:
        return self._gate.passes != self._stopped_at

    @property
    def _sensed(self) -> "Sensed":
        with self._gate.polling():
            return self._senses.newest(self._with_state())

    def _with_state(self) -> "Report":
        connection = self._connection
        if not (report := connection.report()).positions:
            self._until(
                lambda: bool(connection.report().positions),
                lambda: connection.last_report.lacking,
                self._timeout,
            )
        return report if report.positions else connection.last_report

    def _done(self) -> bool:
        breaks, report = self._breaks, self._connection.report()
        self._require_no_fault(report)
        broken = breaks not in (None, report.breaks)
        if broken and current_thread() not in self._aware:
            self._aware.add(current_thread())
            raise RobodynError(f"the motion has ended early: {report.broken_by}")
        done = not report.moving and not report.paused_goal
        if done and not broken and self._breaks == breaks:
            self._breaks = None
        return done and self._gripped(report)

    def _gripped(self, report: "Report") -> bool:
        if foreign := self._foreign:
            moving, failure, foreign.failure = foreign.state.moving, foreign.failure, None
        elif report.gripper and self._grips is not None:
            state, ours = GripperState(*report.gripper), report.grips == self._grips
            moving = ours and state.moving
            ended = moving or (ours and (state.stalled or state.reached_goal))
            failure = None if ended else "the grip was halted or replaced, or has lost its states"
            self._grips = self._grips if moving else None
        else:
            return True
        if failure:
            raise RobodynError(failure)
        return not moving

    def _require_no_fault(self, report: "Report") -> None:
        if report.fault:
            raise RobodynError(f"{self._connection.name} is in a fault: {report.fault}")

    def _until(self, done: Callable[[], bool], cause: Callable[[], str], timeout: float) -> None:
        from .connection import Silent

        deadline = monotonic() + timeout
        while not done():
            if monotonic() > deadline:
                raise Silent(cause())
            sleep(_POLL)

    def _interrupt(self) -> None:
        self._gate.interrupt()
        if self._open and self._commanded:
            with suppress(RuntimeError):  # rclpy's errors
                self._open.post("stop")

    def _absence(self, name: str) -> str:
        nodes = self._node.get_node_names_and_namespaces()
        others = sorted(space for node, space in nodes if node == CONTROLLER)
        found = f"There is one in the namespace {', '.join(others)}" if others else "Start it"
        return (
            f"{name} is not running in ROS domain {os.environ.get('ROS_DOMAIN_ID') or 0}, after "
            f"{self._timeout:g} s of waiting. {found}."
        )
