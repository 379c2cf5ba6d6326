# Universal Robots e-series, through ur_robot_driver. UNTRIED ON HARDWARE: read docs/first-run.md.
#
# Torque control needs a recent PolyScope, and has no effect in URSim. Switch the driver to its
# forward_effort_controller. Then:
#
#   ros2 launch robodyn_ros hardware.launch.py config:=ur \
#     joint_commands:=forward_effort_controller/commands
#
# The description comes from the driver's robot_description.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    tool_frame: tool0  # with the driver's tf_prefix, if it has one
    # The arm compensates gravity, and friction as far as the driver's friction_model_controller
    # says. Tell it of any payload too, or else set payload.robot_adds_weight to false.
    robot_adds_gravity: true
    friction: {coulomb: 0.0, viscous: 0.0}
    output: float64_array
    # Not measured: MuJoCo Menagerie's round figure. Without any, the wrist's gains are near zero.
    armature: 0.1
    delay: 0.004  # two cycles at 500 Hz
    faults:
      state_timeout: 0.04  # the arm stops after 40 ms
    move:
      speed: 0.3  # slow, for the first runs
