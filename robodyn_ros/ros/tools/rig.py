"""The two nodes in their own processes, in lockstep, driven over their topics and services."""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from time import monotonic
from typing import Any

from geometry_msgs.msg import WrenchStamped
from rclpy.qos import QoSCompatibility, qos_check_compatible
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from ...control.gripper import GripperState, checked_grip
from ...control.planning.goals import Goal
from ...control.settings import ControllerSettings
from ...control.targets import Target
from ...control.verbs import require_goal
from ...errors import ArgumentError
from ...logs.cdr import JointStateReader, Reading, read_wrench
from ...parameters.arm import described_arm
from ...parameters.declarations import parse
from ...parameters.simulator_settings import SimulatorSettings
from ...rig import SIMULATED, Rig, Trace, Values
from ...simulation.plant import Measurement
from .. import CONTROLLER, SIMULATOR, full_name
from ..client.connection import Connection
from ..transport import qos
from ..transport.messages import GOAL_TOPICS
from ..transport.polling import Inbox
from ..transport.targets import TARGET_TOPICS, addressed
from .sandbox import Sandbox

_RESEND, _PATIENCE = 2.0, 60.0  # s


def reaches(node: Any, publisher: Any, receiver: str) -> bool:
    """Whether the node of this full name would get a message now. Others may subscribe too."""
    # ROS tells how many subscriptions are connected, but not which. So all that can be must be.
    connected, topic = publisher.get_subscription_count(), publisher.topic_name
    # As the graph has it: the publisher's own profile leaves defaults open, and then never fits.
    offers = [x for x in node.get_publishers_info_by_topic(topic) if x.node_name == node.get_name()]
    names = [
        full_name(wish.node_namespace, wish.node_name)
        for wish in node.get_subscriptions_info_by_topic(topic)
        if any(_fit(offer, wish) for offer in offers)
    ]
    return receiver in names and connected >= len(names)


def _fit(offer: Any, wish: Any) -> bool:
    verdict, _ = qos_check_compatible(offer.qos_profile, wish.qos_profile)
    return bool(offer.topic_type == wish.topic_type and verdict != QoSCompatibility.ERROR)


class RosRig(Rig):
    """The processes end with the sandbox."""

    def __init__(
        self,
        sandbox: Sandbox,
        robot: Values,
        controller: Values | None = None,
        simulator: Values | None = None,
        namespace: str = "",
    ) -> None:
        prefix = full_name(namespace, "").rstrip("/")
        self._controller, self._simulator = (f"{prefix}/{n}"[1:] for n in (CONTROLLER, SIMULATOR))
        # Each simulator has a time of its own.
        place = ["-r", f"__ns:={prefix}", "-r", "/clock:=clock"] if prefix else []
        ours = {**SIMULATED, **robot, **(controller or {})}
        plant = {**robot, "lockstep": True, "run_until": 0.0, **(simulator or {})}
        self.arm = described_arm(parse(ControllerSettings, ours))
        self._dt, self._steps = 1 / parse(SimulatorSettings, plant).rate, 0
        self.client, node = sandbox, sandbox.node
        self.simulator = sandbox.start("simulator", plant, place)
        self.controller = sandbox.start("controller", {**ours, "use_sim_time": True}, place)
        self._states = Inbox(node, JointState, [f"{prefix}/joint_states"], qos.WHOLE)
        self._wrenches = Inbox(node, WrenchStamped, [f"{prefix}/wrench"], qos.WHOLE)
        self._reader = JointStateReader()
        self._heard: dict[int, Reading] = {}
        self._goals = {
            kind: node.create_publisher(kind, f"{self._controller}/{topic}", qos.QUEUED)
            for topic, kind, _ in GOAL_TOPICS.values()
        }
        self._targets = {
            topic: node.create_publisher(kind, f"{self._controller}/{topic}", qos.QUEUED)
            for topic, (kind, _) in TARGET_TOPICS.items()
        }
        sandbox.report(self._controller, state="active")
        sandbox.report(self._simulator, state="paused")

    @property
    def fault(self) -> str | None:
        return self._fresh_report()["fault"] or None

    def _fresh_report(self) -> dict[str, str]:
        self.client.reports.pop(self._controller, None)
        self.client.report(self._controller)  # it may have been on its way
        self.client.reports.pop(self._controller, None)
        return self.client.report(self._controller)

    def send(self, goal: Goal) -> None:
        self._connection.call("send", require_goal(goal))

    def publish(self, message: Any) -> None:
        """On the controller's topic for this type of message."""
        if type(message) not in self._goals:
            raise ArgumentError(f"no topic of the controller takes a {type(message).__name__}")
        sandbox, publisher, before = self.client, self._goals[type(message)], self._counts()
        sandbox.until(
            lambda: reaches(sandbox.node, publisher, f"/{self._controller}"),
            f"the controller to subscribe to {publisher.topic_name}",
        )
        publisher.publish(message)
        sandbox.until(lambda: self._counts() != before, "the controller to take the goal")
        if self._counts()[1] != before[1]:
            raise ArgumentError(sandbox.reports[self._controller]["last_refusal"])

    def aim(self, target: Target) -> None:
        topic, message = addressed(target)
        sandbox, keys, sent = self.client, ("targets_received", "targets_dropped"), -inf
        before = self._counts(keys)

        def taken() -> bool:
            """The topic is best effort. While time stands still, a copy does no harm."""
            nonlocal sent
            if (done := self._counts(keys) != before) or monotonic() < sent + _RESEND:
                return done
            if self._targets[topic].get_subscription_count():
                self._targets[topic].publish(message)
                sent = monotonic()
            return False

        sandbox.until(taken, "the controller to take the target")
        if self._counts(keys)[1] != before[1]:
            raise ArgumentError(sandbox.reports[self._controller]["last_drop"])

    @property
    def gripper(self) -> GripperState | None:
        self._connection.call("report", repeatable=True)
        return GripperState(*told) if (told := self._connection.last_report.gripper) else None

    def grip(self, position: float, max_effort: float | None = None) -> None:
        position, limit = checked_grip(position, max_effort)
        self._connection.call("grip", position, limit or None)

    @cached_property
    def _connection(self) -> Connection:
        """rd.Client's, since a topic has no answer."""
        connection = Connection(self.client.node, f"/{self._controller}", _PATIENCE)
        self.client.until(lambda: connection.found, "the controller's service")
        connection.greet()
        return connection

    def advance(self, seconds: float) -> Trace:
        sandbox, start = self.client, self._steps * self._dt
        self._steps += round(seconds / self._dt)
        sandbox.set_parameters(self._simulator, {"run_until": self._steps * self._dt})

        felt: dict[int, Sequence[float]] = {}

        def arrived() -> bool:
            while raw := self._states.take():
                if (state := self._reader.read(raw)) and self.arm.names[0] in state.names:
                    self._heard[state.stamp] = state
            while raw := self._wrenches.take():
                if wrench := read_wrench(raw):
                    felt[wrench[0]] = wrench[2]
            report = sandbox.reports[self._simulator]
            there = (report["state"], report["steps"]) == ("paused", str(self._steps))
            return there and int(report["last_stamp_ns"]) in self._heard

        sandbox.until(arrived, "the simulator to advance", 60 + 50 * seconds)
        states = [*self._heard.values()]
        self._heard = {states[-1].stamp: states[-1]}
        rows = [
            (1e-9 * state.stamp, Measurement._make(state[2:]), felt.get(state.stamp))
            for state in states
            if 1e-9 * state.stamp > start + 0.5 * self._dt
        ]
        return Trace.of(rows, [states[-1].names.index(name) for name in self.arm.names])

    def retune(self, values: Values) -> None:
        self.client.set_parameters(self._controller, values)

    def alter(self, values: Values) -> None:
        self.client.set_parameters(self._simulator, values)

    def push(self, force: Sequence[float], duration: float) -> None:
        self.alter({"push.force": force, "push.duration": float(duration)})
        self._trigger(f"{self._simulator}/push")

    def tare(self) -> None:
        self._trigger(f"{self._controller}/tare")

    def replay(self) -> float:
        return float(self._trigger(f"{self._controller}/replay").split()[0])

    def _trigger(self, service: str) -> str:
        answer = self.client.call(Trigger, service)
        if not answer.success:
            raise ArgumentError(answer.message)
        return str(answer.message)

    def _counts(self, keys: Sequence[str] = ("goals_accepted", "goals_refused")) -> list[str]:
        report = self.client.report(self._controller)
        return [report[key] for key in keys]
