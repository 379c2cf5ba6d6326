"""Logs: reading and writing them without ROS, and their plots."""
