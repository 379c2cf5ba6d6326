"""The controller for one robot as C, and the ros2_control plugin around that."""
