# Isaac Sim, or other topic-based hardware. UNTRIED, on Isaac Sim and ON HARDWARE.
#
# Set the stiffness and damping of each joint's drive to zero. Publish the joint states and /clock
# at each physics step, and not at each frame. Then:
#
#   ros2 launch robodyn_ros hardware.launch.py config:=isaac_sim urdf:=FILE tool_frame:=LINK \
#     joint_commands:=joint_command
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    use_sim_time: true
    robot_adds_gravity: false
    output: joint_state
    delay: 0.008  # a guess; set it to two physics steps
