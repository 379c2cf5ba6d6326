# Parameters for robodyn_ros. A line that is commented out shows a default.
#
#   ros2 launch robodyn_ros sim.launch.py config:=THIS_FILE
#   ros2 launch robodyn_ros hardware.launch.py config:=THIS_FILE robot_adds_gravity:=true|false

/**:
  ros__parameters:
    # The version of these parameters.
    format_version: 1

    # A URDF or xacro file, or the name of a bundled robot.
    urdf: "ur5e"

    # For a xacro file, each as name:=value.
    # xacro_args:  # a list of different names

    # The link that poses, wrenches and the payload refer to.
    tool_frame: "tool0"

    # The arm's joints, in the order of every list below. Default: the chain from the root to
    # tool_frame, or else all.
    joints: ["shoulder_pan_joint", "shoulder_lift_joint", "elbow_joint", "wrist_1_joint", "wrist_2_joint", "wrist_3_joint"]

    # In the root link's axes, in m/s². Change it for a wall or ceiling mount.
    # gravity: [0.0, 0.0, -9.81]

    # Rotor inertia as seen at the joint, in kg·m² or kg. A URDF has none.
    # armature:  # one number or one for each joint, each of at least 0

    # In place of the file's, for each joint's child link with all that is fixed to it, in that
    # link's frame: the mass, its centre, and xx, xy, xz, yy, yz, zz about the centre.
    # inertias:  # ten numbers for each joint

    # Dry friction in N·m or N. Default: the file's.
    # friction.coulomb:  # one number or one for each joint, each of at least 0

    # Damping in N·m·s/rad or N·s/m. Default: the file's.
    # friction.viscous:  # one number or one for each joint, each of at least 0

    # Carried at the tool frame, in kg.
    # payload.mass: 0.0

    # Its centre of mass in the tool frame, in m.
    # payload.com: [0.0, 0.0, 0.0]

    # About that centre, in kg·m²: the diagonal; xx, xy, xz, yy, yz, zz; or the whole matrix.
    # payload.inertia: [0.0, 0.0, 0.0]

    # Where the robot adds gravity: whether it knows this payload too. If false, the controller
    # carries the payload's weight.
    # payload.robot_adds_weight: true

/**/robodyn_controller:
  ros__parameters:
    # Whether the robot compensates gravity itself. There is no default: a wrong guess drops the arm
    # or throws it upward.
    # robot_adds_gravity:  # true or false

    # What is controlled.
    # mode: "joint"

    # In joint mode: the model on the reference, the model on the measured state, or your own.
    # law: "feedforward_pd"

    # A network from `robodyn identify --residual`, whose torque is fed forward.
    # residual:  # text

    # False leaves gravity and feedback alone, for comparison.
    # feedforward: true

    # The form of the commands.
    # output: "joint_state"

    # For float64_per_joint, one for each joint. Default: joint_commands/<joint>.
    # command_topics:  # a list of different names

    # From a measurement until its torque acts, in s. It bounds the default bandwidth.
    # delay: 0.002

    # A target wrench starts to fade after this long, in s.
    # wrench_timeout: 0.5

    # The share of its own speed at which each motion runs.
    # speed_scaling: 1.0

    # Whether a trajectory may leave out joints, which then hold.
    # allow_partial_joints_goal: false

    # What a waypoint's effort does to our feedforward.
    # trajectory.effort: "add"

    # What is done with a trajectory whose torques are too large or too sudden.
    # trajectory.too_fast: "refuse"

    # The action's tolerance on the way. Default: none.
    # constraints.<joint>.trajectory:  # a number of at least 0

    # The action's tolerance at the end. Default: none.
    # constraints.<joint>.goal:  # a number of at least 0

    # How late the arm may reach a goal, in s. 0 means 3.
    # constraints.goal_time: 0.0

    # The fastest that counts as at rest at the goal. 0 means any.
    # constraints.stopped_velocity_tolerance: 0.01

    # In rad/s. Default: 45, or less where the measured rate and the delay do not allow that.
    # gains.bandwidth:  # a number from 0.1 to 500

    # 1 is critical.
    # gains.damping_ratio: 1.0

    # In N·m/rad or N/m, in place of what bandwidth gives.
    # gains.stiffness:  # one number or one for each joint, each of at least 0

    # In N·m·s/rad or N·s/m, in place of what damping_ratio gives.
    # gains.damping:  # one number or one for each joint, each of at least 0

    # The integrator's gain as a share of stiffness times bandwidth. 0 turns it off.
    # gains.integral: 0.1

    # The integrator's clamp, as a share of the effort limit.
    # gains.integral_limit: 0.2

    # Along the axes, in N/m.
    # impedance.stiffness: [500.0]

    # About the axes, in N·m/rad.
    # impedance.rotational_stiffness: [30.0]

    # Whose axes those are.
    # impedance.axes: "root"

    # Of each mode of vibration. 1 is critical.
    # impedance.damping_ratio: 1.0

    # Beyond this distance the spring pulls no harder, in m.
    # impedance.max_error: 0.1

    # Likewise, in rad. Also for hybrid mode.
    # impedance.max_rotation_error: 0.3

    # What spare joints are drawn to, also in hybrid mode. Default: the reference.
    # impedance.posture:  # one number or one for each joint

    # Of that pull, in rad/s.
    # impedance.posture_bandwidth: 8.0

    # Of the tool's position, in N/m.
    # hybrid.stiffness: 5000.0

    # Of its orientation, in N·m/rad.
    # hybrid.rotational_stiffness: 200.0

    # The most that the force's integrator gets, in rad/s.
    # hybrid.force_bandwidth: 20.0

    # The fastest that the tool seeks the surface, in m/s.
    # hybrid.approach_speed: 0.02

    # It is a fault if the tool gets farther than this from its path along the force, in m.
    # hybrid.travel: 0.05

    # A greater target is refused, and a greater force on the tool is a fault, in N.
    # hybrid.max_force: 50.0

    # The highest coefficient of friction on the surface that is compensated.
    # hybrid.friction: 0.6

    # In N·m·s/rad or N·s/m. Default: 4% of the effort limit at 1 rad/s or 0.1 m/s.
    # guide.damping:  # one number or one for each joint, each of at least 0

    # The share of friction.* that is compensated.
    # guide.friction: 0.7

    # How far inside the position limits the soft ones begin, also in the null space of the
    # Cartesian modes. Default: 0.15 rad or 0.02 m, and at most a quarter of the range.
    # guide.margin:  # one number or one for each joint, each of at least 1e-06

    # The standard deviation of the Gaussian that smooths a guided motion, in s.
    # guide.smoothing: 0.1

    # Whether the topic wrench is used once it is heard.
    # sensor.use: true

    # Which of the two opposite wrenches the sensor gives.
    # sensor.sign: "world_on_tool"

    # The link in whose axes it is. Default: its frame_id, or else tool_frame.
    # sensor.frame:  # text

    # The link about whose origin its moments are. Default: that of the axes.
    # sensor.point:  # text

    # What hangs from the sensor, in kg, for the tare. Default: the payload and the links beyond
    # sensor.point.
    # sensor.mass:  # a number from 0 to 10000

    # The centre of sensor.mass in the tool frame, in m.
    # sensor.com: [0.0, 0.0, 0.0]

    # A wrench is stale after this, in s.
    # sensor.timeout: 0.1

    # Of the estimate of external torque, in rad/s.
    # observer.bandwidth: 100.0

    # What it takes as the joints' torque. The states' effort must include gravity.
    # observer.torque: "command"

    # To a collision: none, or a fault in which the arm holds, or one in which it floats.
    # collision.reaction: "none"

    # The unexpected torque that is a collision, in N·m or N. Default: 4.5% of its limit.
    # collision.threshold:  # one number or one for each joint, each of at least 1e-06

    # In N·m or N, with any gravity that the robot adds. Default: the file's.
    limits.effort: [150.0, 150.0, 150.0, 28.0, 28.0, 28.0]

    # In N·m/s or N/s.
    # limits.effort_rate: [1000.0]

    # In rad/s or m/s. Default: the file's.
    # limits.velocity:  # one number or one for each joint, each of at least 1e-06

    # In rad/s² or m/s². If not set, goals are not checked, and braking uses 10.
    # limits.acceleration:  # one number or one for each joint, each of at least 1e-06

    # The fastest that a joint goes to a target pose, in rad/s. A prismatic joint gets a quarter as
    # many m/s, and none over half its limit.
    # move.speed: 1.0

    # Likewise, in rad/s².
    # move.acceleration: 4.0

    # A target pose that takes a joint farther, in rad or m, is refused.
    # move.max_travel: 2.0

    # What spare joints stay near on a Cartesian trajectory. Default: where the arm was at the first
    # goal for the tool since the last joint trajectory.
    # move.posture:  # one number or one for each joint

    # A Cartesian trajectory is refused where the Jacobian's least singular value is under this
    # share of its greatest.
    # move.singularity: 0.005

    # A joint state is stale after this long, in s.
    # faults.state_timeout: 0.1

    # The largest distance from the reference, in rad or m.
    # faults.tracking_error: [0.2]

    # How long it may be passed, in s.
    # faults.tracking_time: 0.4

    # How long a joint may be a tenth over its velocity limit, in s.
    # faults.speed_time: 0.15

    # How long a joint may be at its effort limit, in s.
    # faults.saturation_time: 0.5

    # How far a joint may pass its position limit, in rad or m.
    # faults.position_margin: 0.02

    # Whether to fault if robot_adds_gravity looks wrong after enabling.
    # faults.check_gravity: true

    # SCHED_FIFO priority of the loop's process. 0 asks for none.
    # realtime.priority: 0

    # The cores that the loop's process may use. Default: all.
    # realtime.cpus:  # a list of integers, each from 0 to 4095

    # Whether to keep the loop's memory from paging.
    # realtime.lock_memory: false

/**/robodyn_simulator:
  ros__parameters:
    # Default: a bundled robot's working pose, or else the neutral pose.
    initial_positions: [-0.922557, -0.690857, 2.084359, 1.921849, -1.731379, 0.678136]

    # Steps and states per second.
    # rate: 1000.0

    # The method of each step. Gazebo always uses its own.
    # integrator: "rk4"

    # What computes the physics.
    # engine: "builtin"

    # Wait for the answer to each state, so that the host's load has no effect.
    # lockstep: false

    # In lockstep, brake after this long without an answer, in wall s.
    # lockstep_timeout: 5.0

    # Whether it owns time and publishes /clock. If not, stamps are system time.
    # publish_clock: true

    # A joint brakes after this long without a command, in s.
    # command_timeout: 0.1

    # As the controller's output.
    # input: "joint_state"

    # As the controller's.
    # command_topics:  # a list of different names

    # For drive_setpoints: the drives' own gain, in N·m/rad or N/m.
    # drives.stiffness:  # one number or one for each joint, each of at least 0

    # Likewise, in N·m·s/rad or N·s/m.
    # drives.damping:  # one number or one for each joint, each of at least 0

    # Whether to add gravity to each command; see payload.robot_adds_weight.
    # robot_adds_gravity: false

    # Multiplies each link's mass and inertia.
    # mass_scale: 1.0

    # Until a command acts, in s.
    # delay: 0.0

    # The share of states, and of commands, that is lost.
    # drop_rate: 0.0

    # Standard deviation, in rad or m.
    # noise.position: 0.0

    # Standard deviation, in rad/s or m/s.
    # noise.velocity: 0.0

    # Standard deviation, in N·m or N.
    # noise.effort: 0.0

    # Of the force-torque sensor, in N.
    # noise.force: 0.0

    # Likewise, in N·m.
    # noise.torque: 0.0

    # Of the noise and the losses.
    # seed: 0

    # Where ~/push acts. Default: tool_frame.
    # push.link:  # text

    # In the root's axes, in N.
    # push.force: [0.0, 0.0, 0.0]

    # Likewise, in N·m.
    # push.torque: [0.0, 0.0, 0.0]

    # In s.
    # push.duration: 0.2

    # Friction that is added at low speed, in N·m or N.
    # drag.stribeck:  # one number or one for each joint, each of at least 0

    # Beyond which that fades, in rad/s or m/s.
    # drag.speed: 0.3

    # Friction by the square of the speed, in N·m·s²/rad² or N·s²/m².
    # drag.quadratic:  # one number or one for each joint, each of at least 0

    # A point and the outward normal, in the root's frame.
    # contact.planes:  # 6 numbers for each plane, each from -10000 to 10000

    # The centre, the size, and roll, pitch and yaw.
    # contact.boxes:  # 9 numbers for each box, each from -10000 to 10000

    # The links whose origins touch those. Default: tool_frame.
    # contact.points:  # a list of different names

    # In N/m.
    # contact.stiffness: 20000.0

    # The share of the force that 1 m/s of approach adds.
    # contact.damping: 2.0

    # Coulomb's coefficient.
    # contact.friction: 0.3

    # Whether wrench is published.
    # sensor.present: true

    # The link that wrench is at and in. Default: tool_frame.
    # sensor.frame:  # text

    # Added to each wrench.
    # sensor.bias: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]

    # Whether it feels the weight of the payload and of the links beyond it.
    # sensor.weighs: false
