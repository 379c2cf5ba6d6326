"""The soft wall, under a hand that pushes the arm at an obstacle."""

import numpy as np
import pytest
from cell import MARGIN, among, parameters

import robodyn_ros as rd
from benchmarks.streams import DT
from robodyn_ros.description import BUNDLED

SOFT = {"impedance.stiffness": 100.0, "impedance.max_error": 0.5}


def table_under(arm, scene, gap):
    """A box that has this distance from the arm."""
    box = np.array([*arm.places(arm.home)[:2], -0.5, 0.45, 0.6, 1, 0, 0, 0])
    for _ in range(5):
        box[2] += scene.with_obstacles(boxes=box).distance(arm.home) - gap
    arm.controller.retune(parameters(boxes=box))
    return scene.with_obstacles(boxes=box)


def pushed(arm, force, seconds):
    """The positions and the efforts."""
    simulator, rows = arm.simulator, []
    for _ in range(round(seconds / DT)):
        q, arm.steps = simulator.q, arm.steps + 1
        tau = arm.controller.step(arm.time, q, simulator.v)
        simulator.step(tau + arm.tool.jacobian(q)[:3].T @ force)
        rows.append((q, tau))
    assert arm.controller.fault is None
    return np.swapaxes(rows, 0, 1)


@pytest.mark.parametrize("mode", ["guide", "impedance"])
@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_it_bears_a_push_calmly(name, mode):
    arm, scene = among({}, name, {"mode": mode} | SOFT, self_collision=True)
    scene = table_under(arm, scene, 0.08)
    q, tau = pushed(arm, [0, 0, -25.0], 3.0)
    distances = scene.distance(q)
    assert distances.min() > MARGIN - 0.01 and distances[-1] < MARGIN
    assert np.abs(np.diff(tau[-500:], axis=0)).max() < 0.01
    assert scene.distance(pushed(arm, [0, 0, 10.0], 0.5)[0][-1]) > MARGIN + 0.02


def test_it_keeps_a_guided_arm_out_of_itself():
    least = []
    for itself in False, True:
        arm, _ = among({}, values={"mode": "guide"}, self_collision=itself)
        least.append(rd.Scene(arm.robot).distance(pushed(arm, [-15.0, 0, -8.0], 2.5)[0]).min())
    assert least[0] < -0.02 and least[1] > 0


@pytest.mark.parametrize("mode", ["guide", "impedance"])
def test_an_obstacle_that_appears_on_the_arm_does_not_throw_it(mode):
    arm, scene = among({}, values={"mode": mode} | SOFT)
    scene = table_under(arm, scene, -0.02)
    assert np.abs(pushed(arm, np.zeros(3), 0.5)[0] - arm.home).max() < 1e-3
    assert scene.distance(pushed(arm, [0, 0, -15.0], 1.0)[0]).min() > -0.035
    assert scene.distance(pushed(arm, [0, 0, 10.0], 1.0)[0][-1]) > MARGIN


@pytest.mark.parametrize(
    "change",
    [
        lambda k: {"clearance.spheres": [2, 2, k, 0.1]},
        lambda k: {"clearance.planes": [] if k % 2 else [0, 0, -2, 0, 0, 1]},
    ],
    ids=["after it", "before it"],
)
def test_it_does_not_give_way_when_other_obstacles_change(change):
    arm, scene = among({}, values={"mode": "impedance"} | SOFT)
    scene = table_under(arm, scene, 0.05)
    before = scene.distance(pushed(arm, [0, 0, -20.0], 2.0)[0][-1])
    for k in range(30):
        arm.controller.retune(change(k))
        q, _ = pushed(arm, [0, 0, -20.0], 0.03)
    assert scene.distance(q[-1]) == pytest.approx(before, abs=5e-4)


def test_it_does_not_give_way_when_the_mode_changes():
    arm, scene = among({}, values={"mode": "guide"})
    scene = table_under(arm, scene, 0.025)
    before = scene.distance(pushed(arm, [0, 0, -20.0], 1.0)[0][-1])
    for mode in ["impedance", "guide"] * 3:
        arm.controller.retune({"mode": mode})
        q, _ = pushed(arm, [0, 0, -20.0], 0.5)
    assert scene.distance(q[-1]) == pytest.approx(before, abs=5e-4)


def test_it_stands_while_its_obstacle_is_retuned_in_every_step():
    """As when a camera tracks that obstacle, and the loop is as slow as the camera."""
    robot, home, period = rd.load("panda"), BUNDLED["panda"].home, 0.004
    tool, depths = robot.frame("panda_hand"), []
    scene = rd.Scene(robot, self_collision=False)
    box = np.array([*tool.pose(home)[:2, 3], 0, 0.3, 0.3, 0.4, 0, 0, 0])
    box[2] = scene.with_obstacles(boxes=box).distance(home) - MARGIN - 0.005
    for noise in 0.0, 1e-4:
        given = {"robot_adds_gravity": False, "mode": "impedance"} | SOFT
        controller = rd.Controller("panda", given | parameters(boxes=box))
        simulator, random = rd.Simulator(robot, home, dt=period), np.random.default_rng(0)
        for k in range(200):
            q = simulator.q
            tau = controller.step(k * period, q, simulator.v)
            simulator.step(tau + tool.jacobian(q)[:3].T @ [0, 0, -15.0])
            if noise:
                controller.retune(parameters(boxes=box + noise * random.uniform(-1, 1, 9)))
        depths.append(MARGIN - scene.with_obstacles(boxes=box).distance(q))
    assert 0 < depths[0] < 0.01 and depths[1] == pytest.approx(depths[0], abs=1e-3)


def test_an_exempt_tool_feels_none():
    arm, scene = among({}, values={"mode": "impedance"} | SOFT, exempt_tool=True)
    table_under(arm, scene, 0.03)
    q, _ = pushed(arm, [0, 0, -5.0], 3.0)
    assert arm.places(q[-1])[2] - arm.places(arm.home)[2] == pytest.approx(-0.05, abs=1e-3)
