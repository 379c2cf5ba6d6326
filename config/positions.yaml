# Any arm behind a ros2_control forward position controller. UNTRIED ON HARDWARE.
#
#   ros2 run controller_manager spawner CONTROLLER --inactive -p "$PWD/position.yaml"
#   ros2 launch robodyn_ros hardware.launch.py config:=positions tool_frame:=LINK \
#     joint_commands:=CONTROLLER/commands
#   ros2 service call /robodyn_controller/enable std_srvs/srv/SetBool "{data: true}"
#   ros2 control switch_controllers --activate CONTROLLER
#
# position.yaml is the effort.yaml of docs/first-run.md, with interface_name: position.
# The drives close the loop, so the controller's gains have no effect.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    # The array has no names. Its order must equal the receiver's parameter joints.
    output: position_array
    # Slow, for the first runs.
    move: {speed: 0.3}
    servo: {speed: 0.25, rotational_speed: 1.0}
    limits: {acceleration: 5.0, jerk: 200.0}

# For a trial with sim.launch.py.
/**/robodyn_simulator:
  ros__parameters:
    armature: 0.1
    robot_adds_gravity: true
    drives: {stiffness: 2000.0, damping: 60.0}
