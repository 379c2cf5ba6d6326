"""The controller node: parameters, goals, services and reports around the loop."""

import gc
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float64, Float64MultiArray
from std_srvs.srv import SetBool, Trigger
from trajectory_msgs.msg import JointTrajectory

from ...control.mailbox import Request
from ...control.own_law import function_named
from ...control.planning.goal_manager import VOID, Arrival, GoalManager
from ...control.planning.goals import Goal, JointGoal, PoseGoal, WrenchGoal
from ...control.settings import ControllerSettings
from ...control.setup import require_complete, tuning_of
from ...control.status import Status
from ...control.step.codes import Ask
from ...errors import ArgumentError, RobodynError
from ...motion.poses import pose_of
from ...parameters.arm import arm_of
from ...parameters.simulator_settings import SimulatorSettings
from ...robot import Frame
from .. import CONTROLLER
from ..transport import diagnostics, qos, steps
from ..transport.commands import Route
from ..transport.configured import Configured
from ..transport.messages import GOAL_TOPICS, message_of
from ..transport.running import Process, offer, resolved, steady_timer
from ..transport.targets import TARGET_TOPICS
from ..transport.wire import time_message
from .claims import Claims, releaser
from .clients import Clients
from .forking import ForkedLoop
from .franka.checks import require_franka
from .health import Health
from .joint_order import JointOrder
from .loop import Assignment
from .loop_handle import LoopHandle
from .plugin_handle import PluginHandle
from .worker import Worker

if TYPE_CHECKING:
    from .action import TrajectoryAction
    from .gripper_action import GripperAction

_WATCH_PERIOD, _REPORT_PERIOD = 0.02, 0.1  # s
_FAREWELL = 0.2  # s in which the client of an aborted goal may fetch its result


def run(process: Process, loop: ForkedLoop) -> None:
    controller = Controller(process, loop)
    try:
        controller.start()
        while not process.stopping:
            try:
                process.spin(0.1)
            except RobodynError:
                raise
            except Exception:  # to end here would leave the arm without feedback
                controller.log.error(traceback.format_exc(), throttle_duration_sec=1.0)
    finally:
        controller.close()


class Controller(Configured[ControllerSettings]):
    def __init__(self, process: Process, loop: ForkedLoop) -> None:
        super().__init__(process, CONTROLLER, ControllerSettings, SimulatorSettings)
        require_complete(self.settings)
        self._plugin = PluginHandle(process, loop) if self.settings.host == "ros2_control" else None
        self._loop = self._plugin or LoopHandle(process, loop)
        self._action: TrajectoryAction | None = None
        self._gripper: GripperAction | None = None
        self._identity = uuid4().hex
        self._release = releaser(self.node, self._identity)

    def start(self) -> None:
        node, settings, description = self.node, self.settings, self.description()
        self._arm = arm = arm_of(settings, description)
        tuning_of(arm, settings)  # refuses bad parameters before the loop meets them
        if settings.host == "franka":
            require_franka(arm, settings, self.use_sim_time)
        self._describe()  # refuses a bad name of the gripper's action
        if ":" in settings.law:
            function_named(settings.law)
        form = ("joint_state", ()) if self._plugin else (settings.output, settings.command_topics)
        route = Route.of(node, form[0], arm.commanded, form[1])
        # What must settle before the controller is enabled.
        self._order = JointOrder(node, route) if route.kind is Float64MultiArray else self._plugin
        self._enable_when_checked = settings.start_enabled and self._order is not None
        self._claims = Claims(node, route, self._identity)
        assignment = Assignment(
            node.get_name(),
            node.get_namespace(),
            replace(settings, start_enabled=False),
            description,
            self.use_sim_time,
            node.resolve_topic_name("joint_states"),
            node.resolve_topic_name("wrench"),
            route,
            node.resolve_topic_name(diagnostics.TOPIC),
            (node.resolve_topic_name("~/reference"), node.resolve_topic_name(f"~/{steps.TOPIC}")),
            self._identity,
            tuple(node.resolve_topic_name(f"~/{topic}") for topic in TARGET_TOPICS),
        )
        self._loop.assign(assignment)
        self._goal_manager = GoalManager(arm, settings, self._loop.ask)
        self._tool = arm.robot.frame(arm.tool) if arm.tool else None
        if self._tool:
            self._tool.pose(arm.robot.neutral)  # compiles
        if warning := self._loop.await_start(node, arm):
            self.log.warning(warning)
        at_once = settings.start_enabled and not self._order and not self._claims.refusal()
        self._loop.begin(Request(Ask.ENABLE, True) if at_once else Request(Ask.REPORT))
        self._health = Health(node, arm, assignment.states_topic, self._loop.pid)
        self._states = self._clock_at_state = 0
        self._clock = self.follow_clock()
        self.offer_parameters(arm.names)
        self._offer()
        gc.freeze()  # or each full collection would go through every module
        waits = "takes no goal" if self._plugin else "sends nothing"
        self.log.info(
            f"ready, on the {arm.robot.backend} back end. Joints: {', '.join(arm.names)}. "
            f"Tool: {arm.tool or 'none'}."
            + ("" if settings.start_enabled else f" It {waits} until ~/enable is called.")
        )

    def close(self) -> None:
        try:
            if self._action and self._action.busy:
                self._goal_manager.request(Request(Ask.DISABLE))
                deadline = monotonic() + _FAREWELL
                while monotonic() < deadline:
                    self.process.spin(_WATCH_PERIOD)
        finally:
            self._loop.close()
            self._release()

    def reconfigure(self, settings: ControllerSettings) -> None:
        if stopped := self._goal_manager.retune(settings):
            self.log.warning(stopped)

    def _offer(self) -> None:
        node = self.node
        self._poses = node.create_publisher(PoseStamped, "~/current_pose", qos.QUEUED)
        self._wrenches = node.create_publisher(WrenchStamped, "~/external_wrench", qos.QUEUED)
        self._guided = node.create_publisher(JointTrajectory, "~/guided_trajectory", qos.LATCHED)
        self._published: object = None
        # While one of these is planned, the others wait in their topics' queues.
        self._planning, planned = Worker(node), MutuallyExclusiveCallbackGroup()
        self._goals: dict[str, Any] = {}
        for goal, (topic, kind, read) in GOAL_TOPICS.items():
            slow = goal is not WrenchGoal
            callback = partial(self._on_goal, topic, partial(self._send, kind, read), slow)
            group = planned if slow else None
            self._goals[topic] = node.create_subscription(
                kind, f"~/{topic}", callback, qos.QUEUED, callback_group=group, raw=True
            )
        goal_manager = self._goal_manager
        switches: dict[str, Callable[..., object]] = {"enable": self._enable, "pause": self._pause}
        triggers: dict[str, Callable[..., object]] = {
            "reset_fault": lambda: self._phase_after(Request(Ask.RESET_FAULT)),
            "tare": lambda: goal_manager.request(Request(Ask.TARE)) and "tared",
            "stop": self._stop,
            "replay": self._replay,
        }
        for kind, verbs in (SetBool, switches), (Trigger, triggers):
            for verb, act in verbs.items():
                offer(node, kind, f"~/{verb}", act, planned if verb == "replay" else None)
        own: dict[str, Any] = {
            "describe": self._describe,
            "send": self._on_call,
            "retune": self.retune,
            "grip": lambda *grip: goal_manager.grip(*grip).grips,
        }
        self._clients = Clients(node, self._identity, goal_manager, {**switches, **triggers, **own})
        try:
            from .action import TrajectoryAction
        except ImportError:
            self.log.warning(
                "control_msgs is not installed, so ~/follow_joint_trajectory and "
                "~/controller_state are not offered; ~/joint_trajectory works"
            )
        else:
            self._action = TrajectoryAction(
                node, self._arm.names, goal_manager, self._health, self._clock, self._planning
            )
        if self._arm.gripper is not None:
            self._offer_gripper()
        steady_timer(node, _WATCH_PERIOD, self._watch)
        steady_timer(node, _REPORT_PERIOD, self._report)

    def _offer_gripper(self) -> None:
        def on_position(message: Any) -> None:
            try:
                self._goal_manager.grip(message.data)
            except ArgumentError as error:
                self._health.refused("gripper", error)

        self.node.create_subscription(Float64, "~/gripper", on_position, qos.NEWEST)
        try:
            from .gripper_action import GripperAction
        except ImportError:
            self.log.warning("control_msgs is not installed, so ~/gripper_cmd is not offered")
        else:
            self._gripper = GripperAction(self.node, self._goal_manager, self._health)

    async def _on_goal(
        self, topic: str, send: Callable[[bytes, Arrival], str | None], slow: bool, raw: bytes
    ) -> None:
        try:
            now = Arrival(self._clock(), self._goal_manager.epoch)
            warning = await self._planning.run(send, raw, now) if slow else send(raw, now)
        except ArgumentError as error:
            self._health.refused(topic, error)
        else:
            self._health.accepted(warning)

    def _send(self, kind: Any, read: Callable[[Any], Goal], raw: bytes, now: Arrival) -> str | None:
        self._goal_manager.send(read(deserialize_message(raw, kind)), now)
        return self._goal_manager.take_warning()

    async def _on_call(self, goal: Goal) -> int:
        """A client's goal. Returns the count that its report has while the goal is not dropped."""
        goal_manager = self._goal_manager
        now = Arrival(self._clock(), goal_manager.epoch)
        try:
            if isinstance(goal, WrenchGoal):
                goal_manager.send(goal, now)
            else:
                await self._planning.run(goal_manager.send, goal, now)
        except ArgumentError as error:
            self._health.refused(GOAL_TOPICS[type(goal)][0], error)
            raise
        self._health.accepted(goal_manager.take_warning())
        status = goal_manager.request(Request(Ask.REPORT))
        if self._clients.is_recorded(goal):
            stamp = status.stamp * bool(status.stamps_advance)
            await self._planning.run(self._clients.echo, goal, stamp)
        return (now.epoch or 0) + status.interruptions

    def _describe(self) -> dict[str, object]:
        action = self.settings.gripper.action
        return {
            "gripper_action": action and resolved(self.node, action),
            "use_sim_time": self.use_sim_time,
            "parameters": self._values,
            "description": self._arm.description,
            "joint_states": self.node.resolve_topic_name("joint_states"),
        }

    async def _replay(self) -> str:
        return f"{await self._planning.run(self._goal_manager.replay):.3f} s to go"

    def _enable(self, enabled: bool) -> str:
        self._enable_when_checked = False
        if enabled and (cause := self._claims.refusal() or (self._order and self._order.unsettled)):
            raise ArgumentError(cause)
        return self._phase_after(Request(Ask.ENABLE if enabled else Ask.DISABLE))

    def _pause(self, paused: bool) -> str:
        self._goal_manager.pause(paused)
        return "paused" if paused else "resumed"

    def _stop(self) -> str:
        self._goal_manager.stop()
        self._void_waiting_goals()
        return "stopping"

    def _void_waiting_goals(self) -> None:
        """Those that have waited behind one that is still being planned."""
        for topic, subscription in self._goals.items():
            while subscription.handle.take_message(subscription.msg_type, True):
                self._health.refused(topic, ArgumentError(VOID))

    def _phase_after(self, request: Request) -> str:
        status = self._goal_manager.poll()
        if status.fault or not status.enabled:
            self._void_waiting_goals()
        return "enabled" if self._goal_manager.request(request).enabled else "disabled"

    def _watch(self) -> None:
        status = self._goal_manager.poll()
        if self._claims.must_yield(status.commanding and not self._plugin):
            self._goal_manager.request(Request(Ask.WITHDRAW))
        if self.use_sim_time and self._states_have_stopped(status):
            self._loop.ask(Request(Ask.STATES_STOPPED, number=status.states))
        if self.use_sim_time and self._health.has_news_of_targets(status):
            self._report()  # a test in lockstep waits for that
        self._clients.publish(status)
        if self._gripper:
            self._gripper.watch(status)
        if self._action:
            self._action.publish_state(status)
        if self._tool and status.states:
            self._publish_tool(self._tool, status)
        if (guided := self._goal_manager.guided) is not self._published and guided:
            self._published = guided
            self._guided.publish(message_of(JointGoal(self._arm.names, guided)))

    def _states_have_stopped(self, status: Status) -> bool:
        clock, timeout = self._clock(), 1e9 * self.settings.faults.state_timeout
        if status.states != self._states or not 0 < self._clock_at_state <= clock:
            self._states, self._clock_at_state = status.states, clock
        # Ticks can reach the node later than states reach the loop.
        catching_up = 0 <= clock - status.stamp <= timeout
        return clock - self._clock_at_state > timeout and not catching_up

    def _publish_tool(self, tool: Frame, status: Status) -> None:
        X = tool.pose(np.array(status.posture))
        in_tool = (np.reshape(status.wrench, (2, 3)) @ X[:3, :3]).ravel()
        for publisher, content in (
            (self._poses, PoseGoal(pose_of(X), self._arm.robot.link_names[0])),
            (self._wrenches, WrenchGoal(in_tool, tool.name)),
        ):
            if publisher.get_subscription_count():
                message = message_of(content)
                message.header.stamp = time_message(status.stamp)
                publisher.publish(message)

    def _report(self) -> None:
        if self._order:
            self._order.poll()
            if self._enable_when_checked and not self._order.unsettled:
                self._enable_when_checked = not self._claims.refusal() and bool(
                    self._loop.ask(Request(Ask.ENABLE)).refusal
                )
        self._health.report(
            self._loop.ask(Request(Ask.REPORT)),
            self.settings,
            self._loop.step_times,
            paused=self._goal_manager.paused,
            waiting=self._order.unsettled if self._order else None,
            rival=self._claims.warning,
            on_hardware=not self.use_sim_time,
        )
