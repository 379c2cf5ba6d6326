"""Clearance in the node, and in the commands that ask it for its obstacles."""

import io
from functools import partial

import numpy as np
import pytest
from browser import command, page_at, shows
from cell import FLOOR, MARGIN, parameters
from extras import needs
from matplotlib.image import imread
from motions import HOME
from topics import CONTROLLER

import robodyn_ros as rd
from robodyn_ros.logs.reading import read_log

SLOW, BALL = {"rate": 250}, [0.4, 0.25, 0.45, 0.08]


def distance(q, **obstacles):
    return rd.Scene(rd.load("panda"), self_collision=False, **obstacles).distance(q)


def magenta(page):
    red, green, blue = imread(io.BytesIO(page.screenshot()))[..., :3].T
    return np.count_nonzero((red > 0.6) & (blue > 0.6) & (green < 0.3))


def test_obstacles_change_while_it_runs_and_the_diagnostics_give_the_distance(robodyn):
    arm = robodyn(controller=parameters(planes=FLOOR), simulator=SLOW)
    arm.advance(0.1)
    arm.retune(parameters(planes=FLOOR, spheres=BALL))
    report = arm.client.report(CONTROLLER, nearest_pair="panda_hand, spheres[0]")
    assert float(report["least_distance"]) == pytest.approx(distance(HOME, spheres=BALL), abs=1e-4)
    with pytest.raises(rd.ArgumentError, match=r"spheres\[0\] would come nearer"):
        arm.move(HOME + np.eye(7)[0], 2.0)
    arm.servo_pose([*BALL[:3], 1, 0, 0, 0])
    assert MARGIN < distance(arm.advance(1.0).positions, spheres=BALL).min() < MARGIN + 0.005
    assert "clearance" in arm.servo_limits
    with pytest.raises(rd.RobodynError, match="needs 4 numbers"):
        arm.retune({"clearance.spheres": [1.0, 2.0, 3.0]})


def test_a_live_excitation_keeps_clear_of_the_controllers_obstacles(robodyn, tmp_path):
    arm = robodyn(controller=parameters(spheres=BALL), simulator=SLOW)
    words = "excite", "--urdf", "panda", "--live", "--seconds", "6", "--out", tmp_path / "e.csv"
    with command(*words, env=arm.client.domain.environment) as excite:
        while excite.poll() is None:
            arm.advance(0.05)
        assert excite.returncode == 0 and "told of: spheres[0]" in excite.stdout.read()
    q = read_log(tmp_path / "e.csv").states.position
    assert MARGIN < distance(q, spheres=BALL).min() < 0.1


@needs("viser", "trimesh")
def test_the_viewer_follows_the_obstacles(robodyn):
    arm = robodyn(controller=parameters(planes=FLOOR), simulator=SLOW)
    listeners = partial(arm.node.count_subscribers, f"/{CONTROLLER}/reference")
    before = listeners()
    with command("view", env=arm.client.domain.environment) as viewer:
        url = viewer.stdout.readline().split()[-1]
        arm.client.until(lambda: listeners() > before, "the viewer")
        with page_at(url) as page:
            arm.advance(0.5)
            shows(page, "and planes[0]")
            arm.retune(parameters(spheres=BALL))
            arm.advance(0.1)
            shows(page, f"{1e3 * distance(HOME, spheres=BALL):.0f} mm between panda_hand and sph")
            assert any(30 < magenta(page) < 1000 for _ in range(10))  # the line between the two
