# Any arm behind a ros2_control effort controller. UNTRIED ON HARDWARE: read docs/first-run.md.
#
#   ros2 run controller_manager spawner CONTROLLER --inactive -p "$PWD/effort.yaml"
#   ros2 launch robodyn_ros hardware.launch.py config:=ros2_control tool_frame:=LINK \
#     robot_adds_gravity:=true|false joint_commands:=CONTROLLER/commands
#   ros2 service call /robodyn_controller/enable std_srvs/srv/SetBool "{data: true}"
#   ros2 control switch_controllers --activate CONTROLLER
#
# That page has effort.yaml, and says when the manager needs enforce_command_limits: false.
# That controller has no timeout: if this computer fails, the last torque stays. See docs/safety.md.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    # The array has no names. Its order is that of the parameter joints, or else from the root to
    # the tool, and must equal the receiver's parameter joints.
    output: float64_array
    # joints: [first, second]
    # Each rotor's inertia times its gear ratio squared. State the best figure that you have: too
    # little leaves the loop underdamped and soft, and too much makes a wrist buzz.
    # armature: [0.1, 0.1]
    # friction: {coulomb: [0.5, 0.5]}  # rather too little than too much
    delay: 0.004  # a guess: two cycles of the controller manager at 500 Hz
    move:
      speed: 0.3  # slow, for the first runs
