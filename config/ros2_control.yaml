# Any arm behind a ros2_control effort controller. UNTRIED ON HARDWARE: read docs/first-run.md.
#
#   ros2 launch robodyn_ros hardware.launch.py config:=ros2_control tool_frame:=LINK \
#     robot_adds_gravity:=true|false joint_commands:=CONTROLLER/commands
#
# That controller has no timeout: if this computer fails, the last torque stays. See docs/safety.md.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    # The array has no names. Its order is that of the parameter joints, or else from the root to
    # the tool, and must equal the receiver's parameter joints.
    output: float64_array
    # joints: [first, second]
    # armature: [0.1, 0.1]  # rotor inertia times the gear ratio squared
    # friction: {coulomb: [0.5, 0.5]}  # rather too little than too much
    delay: 0.004  # a guess: two cycles of the controller manager at 500 Hz
    move:
      speed: 0.3  # slow, for the first runs
