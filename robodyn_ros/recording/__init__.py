"""Logs: reading and writing them without ROS, their plots, and the view in a browser."""
