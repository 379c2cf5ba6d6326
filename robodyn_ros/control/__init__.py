"""The controller, without ROS: one traced step, the planning beside it, and their hosts."""
