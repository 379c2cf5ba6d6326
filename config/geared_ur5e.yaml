# A simulated UR5e with rotors, elastic gears, stiction, play and delay, of which the controller is
# told nothing. `robodyn tune` measures them: see docs/first-run.md.
#
#   ros2 launch robodyn_ros sim.launch.py config:=geared_ur5e
/**:
  ros__parameters:
    format_version: 1
    urdf: ur5e

/**/robodyn_simulator:
  ros__parameters:
    # None of these is published. They are estimates, for strain wave gears of this size.
    armature: [2.0, 2.0, 2.0, 0.2, 0.2, 0.2]
    friction:
      coulomb: [7.0, 7.0, 7.0, 1.5, 1.5, 1.5]
      viscous: [12.0, 12.0, 12.0, 2.0, 2.0, 2.0]
      breakaway: 1.3
    gears:
      stiffness: [40000.0, 40000.0, 40000.0, 7000.0, 7000.0, 7000.0]
      backlash: 0.0002
    encoder_step: 0.000002
    torque_lag: 0.0005
    delay: 0.002

/**/robodyn_controller:
  ros__parameters:
    elastic_joints: true
