"""Controlled arms among obstacles."""

import numpy as np
from streaming import bench

import robodyn_ros as rd
from benchmarks import meshed
from benchmarks.streams import Bench

MARGIN = 0.02
FLOOR = [0, 0, 0, 0, 0, 1]
UR5_HOME = [0, -1.8, 1.6, -1.4, -1.57, 0]


def parameters(**given):
    values = {"margin": MARGIN, **given}.items()
    return {f"clearance.{k}": np.ravel(x).tolist() if np.ndim(x) else x for k, x in values}


def among(obstacles, name="panda", values={}, folder=None, **more):  # noqa: B006
    """A bench, and a scene of the obstacles alone."""
    arm = bench(name, parameters(**obstacles, **more) | values, folder)
    return arm, rd.Scene(arm.robot, self_collision=False, **obstacles)


def meshed_ur5(**more):
    """The controller is given the file, so that it must find the meshes from there."""
    urdf, srdf = map(str, meshed.files("ur5"))
    values = parameters(**meshed.CELL, srdf=srdf, margin=0.01, **more)
    return Bench(urdf, "tool0", UR5_HOME, values, whole=True)
