"""The exported C among obstacles, beside rd.Controller."""

import numpy as np
import pytest
from cell import MARGIN, parameters
from exported import Both, Program, built

import robodyn_ros as rd
from benchmarks import meshed

pytestmark = pytest.mark.export

TABLE = [0.5, 0, 0.1, 0.6, 1.5, 0.4, 0, 0, 0]


@pytest.mark.parametrize(("build", "mode"), [("gcc", "joint"), ("sanitizers", "impedance")])
def test_streams_slide_and_the_wall_pushes_back(builds, build, mode):
    obstacles = meshed.CELL | {"boxes": [TABLE]}
    values = {"robot_adds_gravity": False, "mode": mode, "impedance.stiffness": 300.0}
    values |= parameters(**obstacles, self_collision=True)
    scene = rd.Scene(rd.load("panda"), self_collision=False, **obstacles)
    with Program(built(builds / f"clear_{build}", values | {"urdf": "panda"}, build), 7) as program:
        both = Both(program, "panda", values)
        both.run(0.3)
        for k in range(20):
            both.servo_pose([0.4, 0.01 * k, 0.2, 1, 0, 0, 0])
            both.run(0.06)
        assert MARGIN < scene.distance(both.controller.reference) < MARGIN + 0.004
        assert both.tool.pose(both.simulator.q)[1, 3] > 0.15
        if mode == "impedance":  # whose own spring would give way by 5 cm
            both.run(1.0, push=both.tool.jacobian(both.simulator.q).T @ np.eye(6)[2] * -15)
            assert MARGIN - 0.005 < scene.distance(both.simulator.q) < MARGIN
