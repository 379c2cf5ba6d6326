"""The control loop over real topics, beside an empty rclpy node."""
