rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1798274701129067271
  duration:
    nanoseconds: 40454908942
  message_count: 304
  topics_with_message_count:
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 17
  - topic_metadata:
      name: /joint_commands
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 57
  - topic_metadata:
      name: /joint_states
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 57
  - topic_metadata:
      name: /robodyn_controller/external_wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 57
  - topic_metadata:
      name: /robodyn_controller/reference
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 57
  - topic_metadata:
      name: /robodyn_controller/target_pose
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 1
  - topic_metadata:
      name: /robodyn_controller/target_wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 0
  - topic_metadata:
      name: /robot_description
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 0\n    sec: 0\n  depth: 1\n  durability: 1\n  history: 1\n  lifespan:\n\
        \    nsec: 0\n    sec: 0\n  liveliness: 1\n  liveliness_lease_duration:\n\
        \    nsec: 0\n    sec: 0\n  reliability: 1\n"
    message_count: 1
  - topic_metadata:
      name: /wrench
      type: geometry_msgs/msg/WrenchStamped
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 57
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798274701129067271
    duration:
      nanoseconds: 40454908942
    message_count: 304
