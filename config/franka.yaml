# Franka Emika Panda (FER), through franka_ros2. UNTRIED ON HARDWARE: read docs/first-run.md.
#
# Load a forward_command_controller/ForwardCommandController with interface_name: effort and the
# seven joints in their order, here named forward_effort_controller. Then:
#
#   ros2 launch robodyn_ros hardware.launch.py config:=franka tool_frame:=fer_link8 \
#     joint_states:=franka/joint_states joint_commands:=forward_effort_controller/commands
#
# Do not use /joint_states: it is a copy at 30 Hz. The description comes from the driver's
# robot_description. For an FR3, the tool is fr3_link8.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    # The arm compensates gravity and friction itself. Tell it of any payload too, or else set
    # payload.robot_adds_weight to false.
    robot_adds_gravity: true
    friction: {coulomb: 0.0, viscous: 0.0}
    output: float64_array
    # Not measured: MuJoCo Menagerie's round figure. Too much makes a wrist buzz; too little, soft.
    armature: 0.1
    limits:
      effort_rate: 990.0  # the arm stops at 1000 N·m/s
    faults:
      state_timeout: 0.02  # the arm stops after 20 lost packets
    move:
      speed: 0.3  # slow, for the first runs
