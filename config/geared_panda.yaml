# A simulated Panda with rotors, elastic gears, stiction, play and delay, of which the controller is
# told nothing. `robodyn tune` measures them: see docs/first-run.md.
#
#   ros2 launch robodyn_ros sim.launch.py config:=geared_panda
/**:
  ros__parameters:
    format_version: 1
    urdf: panda

/**/robodyn_simulator:
  ros__parameters:
    # Published: Franka's figures for the FR3, as Drake's model of the Panda quotes them.
    armature: [0.606, 0.606, 0.462, 0.462, 0.206, 0.206, 0.206]
    # All the rest are estimates, for strain wave gears of this size.
    friction:
      coulomb: [1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5]
      viscous: [1.0, 1.0, 1.0, 1.0, 0.4, 0.4, 0.4]
      breakaway: 1.3
    gears:
      stiffness: [20000.0, 20000.0, 20000.0, 20000.0, 7000.0, 7000.0, 7000.0]
      backlash: 0.0002
      torque_sensor: true
    encoder_step: 0.000002
    torque_lag: 0.0005
    delay: 0.002

/**/robodyn_controller:
  ros__parameters:
    elastic_joints: true
