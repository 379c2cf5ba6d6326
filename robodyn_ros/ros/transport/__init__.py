"""What the nodes and the tools share: messages, their delivery, and a process in ROS."""
