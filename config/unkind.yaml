# A simulated arm that differs from the controller's model, behind a poor link.
#
#   ros2 launch robodyn_ros sim.launch.py config:=unkind
/**/robodyn_simulator:
  ros__parameters:
    format_version: 1
    mass_scale: 1.1
    friction: {coulomb: 0.3}
    noise: {position: 0.00002, velocity: 0.002, effort: 0.05}
    delay: 0.002
    drop_rate: 0.01
