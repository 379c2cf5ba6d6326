"""rd.Client, which hides rclpy. Its module can be imported without ROS."""
