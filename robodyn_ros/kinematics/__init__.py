"""Poses, Jacobians and inverse kinematics."""
