"""What the step reads and never changes: what is compiled in, and the numbers of its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from ...codegen.records import Record, Sizes
from ...model import Model
from ...parameters import residual
from ...scalar import Scalar, Scalars
from .clearance.records import ClearanceSettings, Coverage
from .servo.records import ServoJoint, ServoSettings

GUIDED_ROWS = 1000  # rows of a guided path that may await the planner


def controller_sizes(n: int, nq: int) -> Sizes:
    """Those that the Controller record needs. A target has n joints, or the 7 numbers of a pose."""
    return {"n": n, "m": max(n, 7), "nq": nq, **Coverage().sizes()}


@dataclass(frozen=True)
class Structure:
    joints: tuple[int, ...]
    tool: str | None
    cartesian: bool  # whether the arm can have those laws
    computed_torque: bool
    robot_adds_gravity: bool
    drive_feedback: bool  # the drives close the loop, so only feedforward is sent
    positions_only: bool  # and not even that
    residual: bool
    gripper: int | None = None  # its body
    clearance: Coverage = Coverage()

    def sizes(self, model: Model) -> Sizes:
        n = len(self.joints)
        return {
            **controller_sizes(n, model.nq),
            **self.clearance.sizes(),
            "model": len(model.parameters()),
            "network": residual.SIZE * self.residual,
            "guided_path": GUIDED_ROWS * (n + 2),
        }


class JointSettings(Record):
    stiffness: Scalar  # negative: from the bandwidth
    damping: Scalar  # negative: from the damping ratio
    max_damping: Scalar  # negative: from the rotor
    integral_limit: Scalar
    viscous: Scalar
    coulomb: Scalar
    breakaway: Scalar
    effort: Scalar
    effort_rate: Scalar
    velocity: Scalar
    acceleration: Scalar
    deceleration: Scalar
    lower: Scalar
    upper: Scalar
    margin: Scalar  # of the soft limits
    tracking_error: Scalar
    collision: Scalar
    posture: Scalar
    guide_damping: Scalar
    servo: ServoJoint
    network: Annotated[Scalars, "network"]


class ToolSettings(Record):
    """Of impedance or of hybrid mode, whichever is set."""

    stiffness: Annotated[Scalars, 6]
    in_tool_axes: Scalar  # a flag
    damping_ratio: Scalar
    max_shift: Scalar
    max_turn: Scalar
    has_posture: Scalar  # a flag
    posture_bandwidth: Scalar
    regulating: Scalar  # a flag: hybrid mode
    force_bandwidth: Scalar
    approach_speed: Scalar
    travel: Scalar
    max_force: Scalar
    friction: Scalar


class GripperSettings(Record):
    lower: Scalar
    upper: Scalar
    effort: Scalar
    speed: Scalar
    tolerance: Scalar
    inertia: Scalar
    viscous: Scalar
    coulomb: Scalar


class Settings(Record):
    model: Annotated[Scalars, "model"]  # with the payload
    law: Scalar
    bandwidth: Scalar  # zero: from the period and the delay
    delay: Scalar
    elastic: Scalar  # a flag
    damping_ratio: Scalar
    integral: Scalar
    feedforward: Scalar  # a flag
    state_timeout: Scalar
    tracking_time: Scalar
    speed_time: Scalar
    saturation_time: Scalar
    position_margin: Scalar
    checks_gravity: Scalar  # a flag
    guards: Scalar  # a flag: a collision is a fault
    yields: Scalar  # a flag: in which the arm floats
    observer_bandwidth: Scalar
    uses_efforts: Scalar  # a flag: the observer takes those of the states
    torque_sensors: Scalar  # a flag: which are behind the gears
    uses_sensor: Scalar  # a flag
    sensor_timeout: Scalar
    guide_friction: Scalar
    own_mass: Scalar  # of a payload whose weight the robot does not add
    own_centre: Annotated[Scalars, 3]
    tool: ToolSettings
    servo: ServoSettings
    joints: Annotated[Sequence[JointSettings], "n"]
    gripper: GripperSettings
    clearance: ClearanceSettings
