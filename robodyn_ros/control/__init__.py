"""The controller, free of ROS and with time as an argument.

`Supervisor` runs in the loop's process and answers each joint state. `Commander` runs in the node's
and turns goals into plans. They speak in the terms of `orders`.
"""
