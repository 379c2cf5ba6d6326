# Drives that run their own PD loop. UNTRIED ON HARDWARE: read docs/first-run.md.
#
#   ros2 launch robodyn_ros hardware.launch.py config:=drives urdf:=FILE tool_frame:=LINK
#
# Each command has a position, a velocity and a feedforward effort, and the drive is to apply
#   effort + stiffness * (position - q) + damping * (velocity - v).
# The controller adds no feedback, so its gains have no effect, and its effort limits cover only the
# feedforward: set the drives' own limits.
/**/robodyn_controller:
  ros__parameters:
    format_version: 1
    robot_adds_gravity: false
    output: drive_setpoints
    move:
      speed: 0.3  # slow, for the first runs

# For a trial with sim.launch.py.
/**/robodyn_simulator:
  ros__parameters:
    armature: 0.1
    drives: {stiffness: 300.0, damping: 20.0}
