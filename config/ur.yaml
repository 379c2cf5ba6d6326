# Universal Robots e-series, through ur_robot_driver. UNTRIED ON HARDWARE: read docs/first-run.md.
#
# Torque control needs PolyScope 5.25.1 or 10.12.1, and has no effect in URSim. The driver starts
# its forward_effort_controller inactive.
#
#   ros2 launch robodyn_ros hardware.launch.py config:=ur \
#     joint_commands:=forward_effort_controller/commands wrench:=force_torque_sensor_broadcaster/wrench
#
# Enable the controller, and then switch from the driver's trajectory controller to
# forward_effort_controller. The description comes from the driver's robot_description.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    tool_frame: tool0  # with the driver's tf_prefix, if it has one
    # The arm compensates gravity, and friction as far as the driver's friction_model_controller
    # says. Tell it of any payload too, or else set payload.robot_adds_weight to false.
    robot_adds_gravity: true
    friction: {coulomb: 0.0, viscous: 0.0}
    output: float64_array
    elastic_joints: true
    # Not measured: MuJoCo Menagerie's round figure, which leaves the arm soft until `robodyn tune`
    # has measured it.
    armature: 0.1
    sensor:
      # The arm takes the payload that it knows of off its wrench. See docs/contact.md.
      mass: 0.0
      # The wrench is at the pendant's TCP, which is taken for tool0. If you have set a TCP there:
      # frame: the_link_at_that_tcp
    delay: 0.004  # two cycles at 500 Hz
    faults:
      state_timeout: 0.04  # the arm stops after 40 ms
    move:
      speed: 0.3  # slow, for the first runs
