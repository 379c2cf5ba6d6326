"""Goals among obstacles, judged on the meshes where there are any."""

import re

import numpy as np
import pytest
from cell import FLOOR, MARGIN, UR5_HOME, among, meshed_ur5, parameters
from extras import needs
from streaming import bench, shifted

import robodyn_ros as rd
from benchmarks import meshed

TURN = np.eye(7)[0]


def ball_on_the_way(arm, angle, radius=0.02):
    return [*arm.places(arm.home + angle * TURN), radius]


@needs("coal", "trimesh")
def test_no_target_pose_that_is_taken_leads_into_a_collision(shared_robots):
    arm, coal, random = meshed_ur5(), meshed.Coal("ur5", **meshed.CELL), np.random.default_rng(0)
    arm.controller.retune({"move.speed": 20, "move.acceleration": 10})
    taken = refused = 0
    while taken < 15 or refused < 15:
        pose = arm.tool.pose(arm.simulator.q + random.uniform(-1, 1, 6))
        try:
            arm.controller.reach(pose)
        except rd.ArgumentError as error:
            refused += "clearance" in str(error)
            continue
        taken += 1
        while arm.controller.moving:
            assert not any(map(coal.collides, arm.run(0.2).positions[::10]))
        assert np.abs(arm.tool.pose(arm.controller.reference) - pose).max() < 1e-6


def test_a_refusal_names_the_bodies_and_the_time():
    arm, scene = among({"planes": FLOOR})
    goal = arm.home + 1.5 * np.eye(7)[1]
    with pytest.raises(rd.ArgumentError, match=r"panda_hand and planes\[0\] would") as refusal:
        arm.controller.move(goal, 2.0)
    u = np.linspace(0, 1, 2001)[:, None]
    path = arm.home + (goal - arm.home) * u**3 * (10 - 15 * u + 6 * u * u)
    wanted = 1e-3 * np.argmax(scene.distance(path) < MARGIN)
    assert float(re.search(r"at (\S+) s", str(refusal.value))[1]) == pytest.approx(wanted, abs=5e-3)
    assert not arm.controller.moving


def test_the_arm_is_kept_out_of_itself_only_if_asked():
    folded = [0, -0.8, 0, -3.05, 0, 0.3, 0.8]
    assert rd.Scene(rd.load("panda")).distance(folded) < 0
    among({"planes": FLOOR})[0].controller.move(folded, 3.0)
    with pytest.raises(rd.ArgumentError, match=r"panda_link\d and panda_\w+ would come nearer"):
        among({}, self_collision=True)[0].controller.move(folded, 3.0)


def test_a_graze_between_any_samples_is_found_and_a_near_miss_is_taken():
    """A point passes a ball of 1 mm in a few ms."""
    given = {"robot_adds_gravity": False, "limits.effort": 1e5, "limits.velocity": 100}
    given |= parameters(margin=0.002, tool_spheres=[0.5, 0, 0, 0])
    robot, random = rd.load("two_link"), np.random.default_rng(0)
    tool, controller = robot.frame("tool"), rd.Controller("two_link", given)
    controller.step(0.0, [0.0, 0.0])
    for angle in random.uniform(0.2, 1.8, 20):
        for gap, is_refused in (0.0009, True), (0.0021, False):
            ball = tool.pose([angle, 0.0]) @ [0.501 + gap, 0, 0, 1]
            controller.retune({"clearance.spheres": [*ball[:3], 0.001]})
            if is_refused:
                with pytest.raises(rd.ArgumentError, match=r"tool and spheres\[0\]"):
                    controller.follow([0.5], [[2.0, 0.0]])
            else:
                controller.follow([0.5], [[2.0, 0.0]])
                controller.stop()


def test_a_target_pose_is_reached_with_the_elbow_elsewhere():
    plain = bench()
    pose = shifted(plain.tool.pose(plain.home), x=0.15, y=0.25)
    plain.controller.reach(pose)
    plain.run(3.0)
    arm, scene = among({"spheres": [0.17, 0.2, 0.58, 0.06]})
    assert scene.distance(plain.simulator.q) < 0
    arm.controller.reach(pose)
    run = arm.run(4.0)
    assert scene.distance(run.references).min() > MARGIN - 1e-3
    assert np.abs(arm.tool.pose(arm.simulator.q) - pose).max() < 1e-4


def test_an_arm_inside_the_margin_may_move_out_and_not_in():
    arm, _ = among({})
    arm.controller.retune(
        parameters(boxes=[*arm.places(arm.home) - [0, 0, 0.1], *[0.2] * 3, 0, 0, 0])
    )
    pose = arm.tool.pose(arm.home)
    with pytest.raises(rd.ArgumentError, match="are inside their clearance of 20 mm"):
        arm.controller.reach(shifted(pose, z=-0.01))
    arm.run(0.3)
    arm.controller.reach(shifted(pose, z=0.2))
    arm.run(2.0)
    assert arm.places(arm.simulator.q)[2] == pytest.approx(pose[2, 3] + 0.2, abs=1e-4)


@pytest.mark.parametrize(("angle", "stops"), [(1.5, True), (0.1, True), (-1.5, False)])
def test_an_obstacle_that_appears_ahead_or_on_the_arm_stops_a_goal(angle, stops):
    arm, scene = among({})
    arm.controller.move(arm.home + 2.0 * TURN, 3.0)
    arm.run(0.8)
    arm.controller.retune(parameters(spheres=(ball := ball_on_the_way(arm, angle))))
    run = arm.run(2.5)
    assert arm.controller.fault is None and not arm.controller.moving
    assert arm.simulator.q[0] < 0.5 if stops else arm.simulator.q[0] == pytest.approx(2, abs=1e-3)
    assert angle == 0.1 or scene.with_obstacles(spheres=ball).distance(run.positions).min() > 0.1


def test_an_exempt_tool_may_touch_and_the_rest_may_not():
    arm, scene = among({"boxes": [0.45, 0, 0, 0.5, 1, 0.5, 0, 0, 0]})
    pose = arm.tool.pose(arm.home)
    touching = shifted(pose, x=0.1, z=0.25 - pose[2, 3])
    with pytest.raises(rd.ArgumentError, match="panda_hand"):
        arm.controller.reach(touching)
    arm.controller.retune({"clearance.exempt_tool": True})
    arm.run(0.3)
    arm.controller.reach(touching)
    assert scene.distance(arm.run(2.5).positions[-1]) < 0
    with pytest.raises(rd.ArgumentError, match=r"panda_link[56] and boxes"):
        arm.controller.reach(shifted(touching, z=-0.2))


def test_a_link_that_is_always_near_the_floor_does_not_block_the_arm():
    arm, scene = among({"planes": FLOOR}, "ur5e", self_collision=True, margin=0.15)
    assert scene.distance(arm.home) < 0.15
    arm.controller.move(goal := arm.home + np.array([1, -0.3, 0, 0, 0, 1]), 1.5)
    assert np.abs(arm.run(1.7).positions[-1] - goal).max() < 1e-3


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"boxes": [1] * 8}, r"clearance: boxes\[0\] needs 9 numbers"),
        ({"spheres": [9, 9, 9, 1] * 65}, "65 obstacles, and the limit is 64"),
        ({"tool_spheres": [0, 0, 0, -1]}, r"radius of tool_spheres\[0\]"),
        ({"srdf": "nowhere.srdf"}, "nowhere.srdf"),
    ],
)
def test_bad_parameters_are_named(given, words):
    with pytest.raises(rd.RobodynError, match=words):
        rd.Controller("panda", {"robot_adds_gravity": False} | parameters(**given))


def test_an_obstacle_that_a_link_cannot_leave_is_a_warning():
    with pytest.warns(rd.RobodynWarning, match=r"panda_link1 overlaps planes\[0\] in every pose"):
        among({"planes": [0, 0, 0.2, 0, 0, 1]})


def test_fingers_are_checked_where_they_are_or_else_with_a_warning():
    given = {"robot_adds_gravity": False} | parameters(margin=0.005)
    with pytest.warns(rd.RobodynWarning, match="step is not given the joints finger, so"):
        rd.Controller("ur5e_gripper", given)
    robot, turn = rd.load("ur5e_gripper"), 0.5 * np.eye(6)[0]
    tip = robot.frame("finger_link").pose([*UR5_HOME + turn, 0.04]) @ [0, 0.02, 0.01, 1]
    given |= {"gripper.joint": "finger", "clearance.spheres": [*tip[:3], 0.0]}
    closed, opened = (rd.Controller("ur5e_gripper", given) for _ in range(2))
    closed.step(0.0, [*UR5_HOME, 0.0])
    closed.move(UR5_HOME + turn, 2.0)
    opened.step(0.0, [*UR5_HOME, 0.04])
    with pytest.raises(rd.ArgumentError, match=r"finger_link and spheres\[0\]"):
        opened.move(UR5_HOME + turn, 2.0)


def test_it_stays_on_or_off_while_the_controller_runs():
    with pytest.raises(rd.ArgumentError, match="clearance was off at the start"):
        bench().controller.retune({"clearance.planes": FLOOR})
    arm = bench(values={"clearance.planes": FLOOR})
    arm.controller.retune({"clearance.planes": []})
    arm.controller.retune({"clearance.spheres": ball_on_the_way(arm, 1.0)})
    with pytest.raises(rd.ArgumentError, match="10 mm"):
        arm.controller.move(arm.home + 2.0 * TURN, 3.0)
