import numpy as np
import pytest
from contact import ARMS, floor, points, poses, press, ready, reference
from description.samples import frame, joint
from motions import HOME, SWEEP, move

from robodyn_ros import ArgumentError
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.description import urdf_text
from robodyn_ros.rig import LocalRig

BIAS = [3, -2, 5, 0.1, 0.2, -0.1]
PUSH = np.array([4.0, -7.0, 5.0, 0.3, -0.2, 0.1])


@pytest.mark.parametrize(("name", "sensor"), [("panda", "panda_link8"), ("ur5e", "flange")])
def test_a_tared_tool_weighs_nothing_when_it_is_turned(name, sensor):
    tool = {"payload.mass": 2.0, "payload.com": [0.01, 0.02, 0.05]}
    plant = {"sensor.weighs": True, "sensor.bias": BIAS, "sensor.frame": sensor, "noise.force": 0.1}
    rig = ready(name, simulator=plant, **tool)
    assert np.linalg.norm(rig.status.wrench[:3]) > 10
    rig.tare()
    start, goal = reference(rig), np.array(rig.status.rest)
    goal[4] += np.pi / 2
    rig.send(move(rig, goal, 2.0))
    turned = poses(rig, rig.advance(2.5).positions[-1])
    assert np.trace(turned[:3, :3] @ start[:3, :3].T) == pytest.approx(1, abs=1e-3)
    assert np.linalg.norm(rig.status.wrench) < 0.5


def test_the_weight_is_the_closed_form_and_a_tare_needs_no_enabling():
    given = {"start_enabled": False, "sensor.mass": 2.0}
    rig = LocalRig({"urdf": "ur5e"}, given, {"sensor.present": False})
    R = poses(rig, rig.advance(0.01).positions[-1])[:3, :3]
    for _ in range(50):
        rig.host.set_wrench("tool0", [*(R.T @ [0, 0, -19.62] + BIAS[:3]), 0, 0, 0])
        rig.advance(0.001)
    rig.tare()
    rig.host.set_wrench("tool0", [*(R.T @ [1, 0, -19.62] + BIAS[:3]), 0, 0, 0])
    rig.advance(0.001)
    assert rig.status.wrench == pytest.approx([1, 0, 0, 0, 0, 0], abs=0.01) and not rig.command


def test_a_tare_of_nothing_is_refused():
    rig = LocalRig({"urdf": "ur5e"}, {"start_enabled": False}, {"sensor.present": False})
    with pytest.raises(ArgumentError, match="no wrench is heard"):
        rig.tare()


def test_a_sideways_force_at_a_distant_tip_has_no_moment_there():
    tip = frame("tip") + joint("probe", "tool0", "tip", "fixed", '<origin xyz="0 0 0.2"/>', "")
    text = urdf_text("ur5e").replace("</robot>", tip + "</robot>")
    rig = LocalRig({"robot_description": text, "tool_frame": "tip"}, {}, {"sensor.present": False})
    rig.host.set_wrench("tool0", [10, 0, 0, 0, 2.0, 0])
    R = poses(rig, rig.advance(0.001).positions[-1])[:3, :3]
    assert rig.status.wrench == pytest.approx([*(10 * R[:, 0]), 0, 0, 0], abs=1e-9)


def test_the_sign_the_axes_and_the_point_are_parameters():
    given = {"sensor.sign": "tool_on_world", "sensor.frame": "panda_link0"}
    for point, lever in ("panda_hand_tcp", 0), ("", 1):
        rig = ready("panda", given | {"sensor.point": point}, {"sensor.present": False})
        moment = PUSH[3:] + lever * np.cross(reference(rig)[:3, 3], PUSH[:3])
        rig.host.set_wrench("ignored", [*-PUSH[:3], *-moment])
        rig.advance(0.001)
        assert rig.status.wrench == pytest.approx(PUSH, abs=1e-6)


def test_a_sensor_on_another_link_is_not_believed():
    with pytest.raises(ArgumentError, match=r"sensor\.frame: link 'panda_link3' is fixed neither"):
        ready("panda", {"sensor.frame": "panda_link3"})
    rig = ready("panda", {"mode": "hybrid"}, {"sensor.present": False})
    rig.host.set_wrench("ft_link", PUSH)
    rig.advance(0.002)
    assert "frame_id: unknown link 'ft_link'" in rig.fault


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("source", ["command", "effort"])
def test_the_observer_finds_a_wrench_on_a_moving_arm(name, source):
    rig = ready(name, {"observer.torque": source}, {"sensor.present": False}, armature=0.1)
    rig.send(move(rig, rig.status.rest - 0.4 * SWEEP[: len(rig.arm.names)], 1.0))
    rig.advance(0.4)
    assert np.abs(rig.status.wrench).max() < 0.02
    rig.alter({"push.torque": PUSH[3:]})
    rig.push(PUSH[:3], 1.0)
    rig.advance(0.15)
    assert rig.status.wrench == pytest.approx(PUSH, abs=0.15)


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("direction", [*np.eye(3), *-np.eye(3)])
def test_20_newtons_are_detected_within_30_ms(name, direction):
    rig = ready(name, {"collision.reaction": "stop"}, {"mass_scale": 1.05, "delay": 0.002})
    rig.push(20 * direction, 1.0)
    rig.advance(0.03)
    assert "a collision: joint" in rig.fault


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("scale", [0.95, 1.05])
def test_fast_motion_with_a_wrong_mass_is_no_collision(name, scale):
    plant = {"mass_scale": scale, "delay": 0.002, "noise.velocity": 0.001}
    rig = ready(name, {"collision.reaction": "stop"}, plant)
    home = np.array(rig.status.rest)
    for sign in (1, 0) if name == "panda" else (1, 0, -1, 0):
        rig.send(move(rig, home + sign * SWEEP[: len(home)], 1.0))
        rig.advance(1.1)
        assert rig.fault is None


@pytest.mark.parametrize("mode", ["joint", "hybrid"])
def test_a_commanded_wrench_is_no_collision_whether_or_not_it_is_met(mode):
    for gap in 0.0, 0.2:
        rig = ready("panda", {"collision.reaction": "stop", "mode": mode})
        floor(rig, gap)
        press(rig, 25)
        rig.advance(0.7)
        assert rig.fault is None


def test_the_reaction_is_to_hold_or_to_give_way():
    def travel(reaction):
        rig = ready("panda", {"collision.reaction": reaction}, armature=0.1)
        rig.send(move(rig, HOME + 0.2 * SWEEP, 3.0))
        rig.advance(1.0)
        rig.push([0, -15, 0], 0.4)
        moved = np.ptp(points(rig, rig.advance(3.0).positions)[:, 1])
        there = rig.status.measured[0]
        assert "a collision" in rig.fault
        rig.goal_manager.request(Request(Ask.RESET_FAULT))
        assert rig.advance(0.5).positions[-1] == pytest.approx(there, abs=5e-3) and not rig.fault
        return moved

    assert travel("stop") < 0.01 and travel("yield") > 0.1


def test_a_tare_while_pressing_is_refused():
    rig = ready("panda", {"mode": "hybrid"})
    floor(rig, 0.001)
    press(rig, 20)
    rig.advance(1.0)
    with pytest.raises(ArgumentError, match="out of contact"):
        rig.tare()
