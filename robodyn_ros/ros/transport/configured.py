"""A node whose parameters are a settings class, and that finds its robot's description."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.parameter import Parameter
from std_msgs.msg import String

from ...errors import ArgumentError, RobodynError
from ...parameters.arm import description_of
from ...parameters.declarations import Declaration, Number, changed_and_fixed, parse, values_of
from ...parameters.files import ROS_OWN, own_values
from ...parameters.robot_settings import RobotSettings
from . import qos
from .polling import LazyClock
from .running import Process

Settings = TypeVar("Settings", bound=RobotSettings)

_REMINDER = 5.0  # s


def latched_description(process: Process, node: Any, patience: float) -> str | None:
    heard: list[str] = []
    subscription = node.create_subscription(
        String, "robot_description", lambda text: heard.append(text.data), qos.LATCHED
    )
    deadline = time.monotonic() + patience
    while not heard and time.monotonic() < deadline:
        process.spin(0.05)
        process.raise_if_stopped()
    node.destroy_subscription(subscription)
    return heard[0] if heard else None


class Configured(Generic[Settings]):
    def __init__(
        self, process: Process, name: str, group: type[Settings], sibling: type[RobotSettings]
    ) -> None:
        self.process, self.node = process, process.create_node(name)
        self.log = self.node.get_logger()
        values = process.arguments.values(self.node.get_fully_qualified_name(), group)
        self._values = own_values(values, group, sibling)
        self.settings: Settings = parse(group, self._values)
        simulated = values.get("use_sim_time") or False
        if not isinstance(simulated, bool):
            raise ArgumentError(f"use_sim_time must be true or false, not {simulated!r:.40}")
        self.use_sim_time = simulated

    def follow_clock(self) -> LazyClock:
        self.node.set_parameters([Parameter("use_sim_time", value=self.use_sim_time)])
        return LazyClock(self.node)

    def offer_parameters(self, joints: Sequence[str]) -> None:
        for name, value, declared in values_of(self.settings, joints):
            shown = list(value) or None if isinstance(value, tuple) else value
            self.node.declare_parameter(name, shown, _descriptor(declared))
        self.node.add_on_set_parameters_callback(self._on_change)

    def retune(self, values: Mapping[str, object]) -> None:
        """As its parameter service would, but a fixed one may be given the value that it has."""
        settings = parse(type(self.settings), {**self._values, **values})
        if fixed := changed_and_fixed(self.settings, settings):
            raise ArgumentError(f"{fixed} is fixed at the start: restart the node")
        live = [x for x in values if not self.node.describe_parameter(x).read_only]
        result = self.node.set_parameters_atomically([Parameter(x, value=values[x]) for x in live])
        if not result.successful:
            raise ArgumentError(result.reason)

    def reconfigure(self, settings: Settings) -> None:
        """Take settings that differ in live parameters, or raise RobodynError."""
        raise NotImplementedError

    def description(self) -> str:
        """From the parameters, or else from the latched topic."""
        description, patience = description_of(self.settings), 1.0
        while not description:
            description = latched_description(self.process, self.node, patience)
            if not description:
                topic = self.node.resolve_topic_name("robot_description")
                self.log.info(f"urdf is not set: waiting for {topic}")
            patience = _REMINDER
        return description

    def _on_change(self, parameters: list[Any]) -> Any:
        changes: Mapping[str, object] = {p.name: p.value for p in parameters}
        try:
            if changes.get("use_sim_time", self.use_sim_time) != self.use_sim_time:
                raise ArgumentError("use_sim_time is fixed at the start")
            if None in changes.values():  # rclpy would take the parameter away for good
                raise ArgumentError("to go back to a default, set the parameter to empty text")
            values = self._values | {
                name: value for name, value in changes.items() if not name.startswith(ROS_OWN)
            }
            settings = parse(type(self.settings), values)
            if settings != self.settings:
                self.reconfigure(settings)
        except RobodynError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._values, self.settings = values, settings
        return SetParametersResult(successful=True)


def _descriptor(declaration: Declaration) -> Any:
    """Of any type, so that 40 serves for 40.0 and one number for a list."""
    kind = declaration.kind
    descriptor = ParameterDescriptor(
        description=declaration.meaning,
        additional_constraints=str(kind),
        read_only=not declaration.live,
        dynamic_typing=True,
    )
    if isinstance(kind, Number) and kind.whole:
        descriptor.integer_range = [IntegerRange(from_value=int(kind.low), to_value=int(kind.high))]
    elif isinstance(kind, Number):
        bounds = FloatingPointRange(from_value=float(kind.low), to_value=float(kind.high))
        descriptor.floating_point_range = [bounds]
    return descriptor
