"""The controller's parameters for work in contact."""

from dataclasses import dataclass

from ..parameters.declarations import Choice, Flag, Number, Numbers, Text, parameter
from ..parameters.robot_settings import NOT_NEGATIVE, POSITIVE, PerJoint


@dataclass(frozen=True)
class Impedance:
    stiffness: tuple[float, ...] = parameter(
        (500.0,), Numbers(Number(0, 1000), (1, 3)), "Along the axes, in N/m.", live=True
    )
    rotational_stiffness: tuple[float, ...] = parameter(
        (30.0,), Numbers(Number(0, 300), (1, 3)), "About the axes, in N·m/rad.", live=True
    )
    axes: str = parameter("root", Choice("root", "tool"), "Whose axes those are.", live=True)
    damping_ratio: float = parameter(
        1.0, Number(0.1, 5), "Of each mode of vibration. 1 is critical.", live=True
    )
    max_error: float = parameter(
        0.1, Number(1e-3, 10), "Beyond this distance the spring pulls no harder, in m.", live=True
    )
    max_rotation_error: float = parameter(
        0.3, Number(1e-3, 4), "Likewise, in rad. Also for hybrid mode.", live=True
    )
    posture: PerJoint = parameter(
        None,
        Numbers(),
        "What spare joints are drawn to, also in hybrid mode. Default: the reference.",
        live=True,
    )
    posture_bandwidth: float = parameter(8.0, Number(0, 30), "Of that pull, in rad/s.", live=True)


@dataclass(frozen=True)
class Hybrid:
    stiffness: float = parameter(
        5000.0, Number(100, 50_000), "Of the tool's position, in N/m.", live=True
    )
    rotational_stiffness: float = parameter(
        200.0, Number(0, 5000), "Of its orientation, in N·m/rad.", live=True
    )
    force_bandwidth: float = parameter(
        20.0, Number(0, 100), "The most that the force's integrator gets, in rad/s.", live=True
    )
    approach_speed: float = parameter(
        0.02, Number(1e-4, 0.2), "The fastest that the tool seeks the surface, in m/s.", live=True
    )
    travel: float = parameter(
        0.05,
        Number(1e-4, 2),
        "It is a fault if the tool gets farther than this from its path along the force, in m.",
        live=True,
    )
    max_force: float = parameter(
        50.0,
        Number(0.1, 1e4),
        "A greater target is refused, and a greater force on the tool is a fault, in N.",
        live=True,
    )
    friction: float = parameter(
        0.6,
        Number(0, 2),
        "The highest coefficient of friction on the surface that is compensated.",
        live=True,
    )


@dataclass(frozen=True)
class Guide:
    damping: PerJoint = parameter(
        None,
        NOT_NEGATIVE,
        "In N·m·s/rad or N·s/m. Default: 4% of the effort limit at 1 rad/s or 0.1 m/s.",
        live=True,
    )
    friction: float = parameter(
        0.7,
        Number(0, 1),
        "The share of friction.* that is compensated while the world moves a joint.",
        live=True,
    )
    margin: PerJoint = parameter(
        None,
        POSITIVE,
        "How far inside the position limits the soft ones begin, also in the null space of the "
        "Cartesian modes. Default: 0.15 rad or 0.02 m, and at most a quarter of the range.",
    )
    smoothing: float = parameter(
        0.1,
        Number(0.02, 2),
        "The standard deviation of the Gaussian that smooths a guided motion, in s.",
        live=True,
    )


@dataclass(frozen=True)
class Sensor:
    use: bool = parameter(
        True, Flag(), "Whether the topic wrench is used once it is heard.", live=True
    )
    sign: str = parameter(
        "world_on_tool",
        Choice("world_on_tool", "tool_on_world"),
        "Which of the two opposite wrenches the sensor gives.",
    )
    frame: str = parameter(
        "", Text(), "The link in whose axes it is. Default: its frame_id, or else tool_frame."
    )
    point: str = parameter(
        "", Text(), "The link about whose origin its moments are. Default: that of the axes."
    )
    mass: float | None = parameter(
        None,
        Number(0, 1e4),
        "What hangs from the sensor, in kg, for the tare. Default: the payload and the links "
        "beyond sensor.point.",
        live=True,
    )
    com: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        Numbers(Number(-10, 10), (3,)),
        "The centre of sensor.mass in the tool frame, in m.",
        live=True,
    )
    timeout: float = parameter(0.1, Number(0.002, 3600), "A wrench is stale after this, in s.")


@dataclass(frozen=True)
class Observer:
    bandwidth: float = parameter(
        100.0, Number(1, 1000), "Of the estimate of external torque, in rad/s.", live=True
    )
    torque: str = parameter(
        "command",
        Choice("command", "effort", "sensor"),
        "What it takes as the joints' torque: the command, or the states' effort as the motor's or "
        "as that of a sensor behind the gear. The effort must include gravity.",
    )


@dataclass(frozen=True)
class Collision:
    reaction: str = parameter(
        "none",
        Choice("none", "stop", "yield"),
        "To a collision: none, or a fault in which the arm holds, or one in which it floats.",
        live=True,
    )
    threshold: PerJoint = parameter(
        None,
        POSITIVE,
        "The unexpected torque that is a collision, in N·m or N. Default: 4.5% of its limit.",
        live=True,
    )
