# Franka FR3, through franka_ros2. UNTRIED ON HARDWARE: read docs/first-run.md.
#
# The driver has no forward controller, so write effort.yaml as that page shows. Then:
#
#   ros2 run controller_manager spawner forward_effort_controller --inactive -p "$PWD/effort.yaml"
#   ros2 launch robodyn_ros hardware.launch.py config:=franka tool_frame:=fr3_link8 \
#     joint_states:=franka/joint_states joint_commands:=forward_effort_controller/commands
#
# Enable the controller, and then activate forward_effort_controller. Do not use /joint_states: it
# is a copy at 30 Hz. The description comes from the driver's robot_description. With Franka's hand,
# the tool is fr3_hand_tcp.
#
# This file names no link or joint, so it also serves an arm with a prefix, and a Panda (FER) on an
# older driver: give tool_frame:=fer_link8 or panda_link8.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    # The arm compensates gravity and friction itself. Tell it of any payload too, or else set
    # payload.robot_adds_weight to false.
    robot_adds_gravity: true
    friction: {coulomb: 0.0, viscous: 0.0}
    output: float64_array
    elastic_joints: true
    # MuJoCo Menagerie's, identified on an FR3 under torque control. Franka's figures for the bare
    # rotors are 2.4 to 3.1 times these. `robodyn tune` measures your arm's.
    armature: [0.195, 0.195, 0.195, 0.195, 0.074, 0.074, 0.074]
    # For the arm's own estimate, which is free of the weight that it knows of:
    #   wrench:=franka_robot_state_broadcaster/external_wrench_in_stiffness_frame
    # For a sensor of your own, state its sign and mass instead. See docs/contact.md.
    sensor:
      sign: tool_on_world
      mass: 0.0
      # frame: fr3_link8  # without the hand, where the driver names a wrong link
    limits:
      effort_rate: 990.0  # the arm takes at most 1000 N·m/s
    faults:
      state_timeout: 0.02  # the arm stops after 20 lost packets
    move:
      speed: 0.3  # slow, for the first runs
