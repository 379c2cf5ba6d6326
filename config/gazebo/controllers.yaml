# For gz_ros2_control: name this file in the plugin's <parameters>. UNTRIED: see docs/gazebo.md.
controller_manager:
  ros__parameters:
    update_rate: 1000
    # Or from Kilted on, a joint past a limit can lose the torque that carries it.
    enforce_command_limits: false
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    effort_controller:
      type: forward_command_controller/ForwardCommandController

effort_controller:
  ros__parameters:
    interface_name: effort
    # Your arm's, from the root to the tool.
    joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
