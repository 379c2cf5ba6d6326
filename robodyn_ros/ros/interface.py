"""The topics and services of the two nodes, for their help and their reference page."""

from typing import Literal, NamedTuple


class End(NamedTuple):
    name: str
    role: Literal["in", "out", "service", "action"]
    kind: str
    meaning: str


_STATE, _POSE = "sensor_msgs/JointState", "geometry_msgs/PoseStamped"
_WRENCH, _MOTION = "geometry_msgs/WrenchStamped", "trajectory_msgs/JointTrajectory"
_SWITCH, _TRIGGER = "std_srvs/SetBool", "std_srvs/Trigger"
_REPORT, _PATH = "diagnostic_msgs/DiagnosticArray", "trajectory_msgs/MultiDOFJointTrajectory"

CONTROLLER = (
    End("joint_states", "in", _STATE, "Each state of the arm drives one step. Best effort."),
    End(
        "joint_commands",
        "out",
        _STATE,
        "Or another type, by the parameter output. Reliable, with the stamp of its state.",
    ),
    End("wrench", "in", _WRENCH, "The force-torque sensor. Best effort, depth 1."),
    End("~/joint_trajectory", "in", _MOTION, "A timed motion of the joints"),
    End(
        "~/follow_joint_trajectory",
        "action",
        "control_msgs/FollowJointTrajectory",
        "The same, where control_msgs is installed",
    ),
    End(
        "~/controller_state",
        "out",
        "control_msgs/JointTrajectoryControllerState",
        "Likewise, at 50 Hz",
    ),
    End("~/target_pose", "in", _POSE, "Move the tool there"),
    End(
        "~/cartesian_trajectory", "in", _PATH, "A timed path of the tool, one transform in a point"
    ),
    End("~/target_wrench", "in", _WRENCH, "What the tool shall apply, at its origin"),
    End("~/servo_joints", "in", _STATE, "A target: position, or else velocity. Best effort."),
    End("~/servo_pose", "in", _POSE, "A target for the tool. Best effort."),
    End("~/servo_twist", "in", "geometry_msgs/TwistStamped", "Its velocity. Best effort."),
    End("~/servo_joint_chunk", "in", _MOTION, "Timed targets of the joints. Best effort."),
    End("~/servo_pose_chunk", "in", _PATH, "Timed targets for the tool. Best effort."),
    End("~/gripper", "in", "std_msgs/Float64", "With gripper.joint: its position. Best effort."),
    End(
        "~/gripper_cmd",
        "action",
        "control_msgs/GripperCommand",
        "Likewise, with an effort limit and a result, where control_msgs is installed",
    ),
    End("~/current_pose", "out", _POSE, "The measured tool in the root link, at 50 Hz"),
    End("~/external_wrench", "out", _WRENCH, "What the world applies, in tool_frame, at 50 Hz"),
    End(
        "~/reference",
        "out",
        _STATE,
        "For each command while it has a subscriber: the reference, and as effort the feedforward",
    ),
    End("~/guided_trajectory", "out", _MOTION, "The last motion in guide mode, smoothed. Latched."),
    End("~/client/joint_trajectory", "out", _MOTION, "Each goal taken from rd.Client, for a log"),
    End("~/client/cartesian_trajectory", "out", _PATH, "Likewise"),
    End("~/client/target_pose", "out", _POSE, "Likewise"),
    End("~/client/target_wrench", "out", _WRENCH, "Likewise"),
    End("~/enable", "service", _SWITCH, "Starts to command, or brakes and holds"),
    End("~/pause", "service", _SWITCH, "Stops on the path, or goes on"),
    End("~/stop", "service", _TRIGGER, "Brakes, and takes the next goal"),
    End("~/reset_fault", "service", _TRIGGER, "Ends a fault"),
    End("~/tare", "service", _TRIGGER, "Takes the present wrench as none"),
    End("~/replay", "service", _TRIGGER, "Repeats the guided motion. Says how many s that takes."),
    End("/diagnostics", "out", _REPORT, "At 10 Hz, under the node's name"),
    End("~/_client", "service", "rcl_interfaces/SetParametersAtomically", "Hidden: for rd.Client"),
    End("~/_report", "out", "std_msgs/String", "Hidden: the state for rd.Client, at 50 Hz"),
    End("~/_steps", "out", _STATE, "Hidden: each state with its command, for robodyn tune"),
    End("/_robodyn_claims", "out", "std_msgs/String", "Hidden: the joints that it commands"),
    End("/_robodyn_claims", "in", "std_msgs/String", "Those that other controllers command"),
)

SIMULATOR = (
    End("joint_states", "out", _STATE, "Reliable, at rate. The effort acted in the step before."),
    End("joint_commands", "in", _STATE, "Or another type, by the parameter input"),
    End("wrench", "out", _WRENCH, "Contact and pushes, as the force-torque sensor feels them"),
    End("robot_description", "out", "std_msgs/String", "Latched"),
    End("/clock", "out", "rosgraph_msgs/Clock", "Unless publish_clock is false"),
    End("/diagnostics", "out", _REPORT, "state, steps, last_stamp_ns and braked_joints"),
    End("~/pause", "service", _SWITCH, "Stops time, or lets it go on"),
    End("~/reset", "service", _TRIGGER, "Back to initial_positions at time zero, braked"),
    End("~/push", "service", _TRIGGER, "Applies push.force and push.torque for push.duration"),
)
