"""The controller and a plant, in separate processes, over topics."""

import json
from pathlib import Path

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, move, published, quintic, tracking_error
from oracle import Oracle

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from topics import CONTROLLER, PinocchioPlant, publish, record, trajectory
from trajectory_msgs.msg import JointTrajectory

from robodyn_ros import ArgumentError
from robodyn_ros.control.planning.goals import PathGoal, PoseGoal, WrenchGoal
from robodyn_ros.description import urdf_text
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import matrix_of, pose_of
from robodyn_ros.rig import LocalRig
from robodyn_ros.ros.transport.messages import pose_goal


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_a_move_a_pose_and_a_push(robodyn, shared_robots, name):
    robot, plant, home = published(shared_robots, name)
    rig = robodyn(**robot, simulator=plant)
    goal = home - SWEEP[:6] if name == "ur5e" else home + SWEEP
    fed = tracking_error(rig, home, goal)
    tracking_error(rig, goal, home)
    rig.retune({"feedforward": False})
    unfed = tracking_error(rig, home, goal)
    rig.retune({"feedforward": True})

    text = Path(robot["urdf"]).read_text()
    oracle = Oracle(text, rig.arm.robot.joint_names)
    target = oracle.pose(rig.arm.whole(0.4 * home + 0.6 * goal), rig.arm.tool)
    rig.send(PoseGoal(pose_of(target)))
    there = rig.advance(3.0).positions[-1]
    miss = np.linalg.norm((oracle.pose(rig.arm.whole(there), rig.arm.tool) - target)[:3, 3])

    rig.push([0, 50, 0], 0.2)
    pushed = rig.advance(2.5)
    print(json.dumps({"with feedforward": fed, "without": unfed, "miss": miss}))
    assert fed < 1e-4 and unfed > 30 * fed and miss < 1e-4
    assert np.abs(pushed.positions - there).max() > 0.01
    assert np.abs(pushed.positions[-1] - there).max() < 1e-5
    assert np.abs(pushed.velocities[-1]).max() < 1e-4
    assert rig.fault is None


def test_a_plant_built_on_pinocchio_is_tracked(client, shared_robots):
    robot, _, home = published(shared_robots, "panda")
    values = {"robot_adds_gravity": False, "start_enabled": True, "use_sim_time": True}
    client.start("controller", {**robot, **values})
    names = [f"panda_joint{k}" for k in range(1, 8)]
    plant = PinocchioPlant(client, Path(robot["urdf"]).read_text(), names, home)
    plant.answer()
    publish(client, f"{CONTROLLER}/joint_trajectory", trajectory(names, home + SWEEP, 1.5))
    client.report(CONTROLLER, goals_accepted="1")
    positions = np.array([plant.step() for _ in range(2000)])
    wanted = quintic(home, home + SWEEP, 1.5, np.arange(1, 2001) * 1e-3)
    assert np.abs(positions - wanted).max() < 1e-4


def test_lockstep_gives_what_one_process_gives_even_on_a_poor_link(robodyn):
    unkind = {"noise.velocity": 0.01, "delay": 0.002, "drop_rate": 0.05, "seed": 3}
    traces = []
    for rig in (robodyn(simulator=unkind), LocalRig(PANDA, simulator=unkind)):
        rig.advance(0.1)
        rig.send(move(rig, HOME + SWEEP, 1.5))
        traces.append(rig.advance(1.0))
    assert 900 < len(traces[0].times) < 990
    for ours, theirs in zip(*traces, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-9)


def test_paths_wrenches_and_the_topics_that_report(client, robodyn):
    poses = record(client, PoseStamped, f"{CONTROLLER}/current_pose")
    commands = record(client, JointState, "joint_commands")
    felt = record(client, WrenchStamped, "wrench")
    rig = robodyn()
    oracle = Oracle(urdf_text("panda"), rig.arm.names)
    target = pose_of(oracle.pose(HOME, rig.arm.tool)) + np.array([0.1, 0, 0.05, 0, 0, 0, 0])
    rest = np.zeros((1, 6))
    rig.send(PathGoal(Waypoints(np.array([1.0]), target[None], rest, rest)))
    q = rig.advance(1.5).positions[-1]
    assert oracle.pose(q, rig.arm.tool) == pytest.approx(matrix_of(target), abs=1e-6)
    poses.clear()
    client.until(lambda: poses and poses[-1].header.stamp.nanosec == 5 * 10**8, "the last pose")
    assert poses[-1].header.frame_id == "panda_link0"
    assert matrix_of(pose_goal(poses[-1]).pose) == pytest.approx(matrix_of(target), abs=1e-6)

    rig.send(WrenchGoal(np.array([0, 0, -10.0, 0, 0, 0])))
    rig.push([0, 0, 10], 1.0)
    rig.advance(0.4)
    for messages in (commands, felt):
        client.until(lambda m=messages: m and m[-1].header.stamp.nanosec == 9 * 10**8, "the end")
    wanted = oracle.inverse_dynamics(q, 0 * q, 0 * q) - 10 * oracle.jacobian(q, rig.arm.tool)[2]
    assert list(commands[-1].effort) == pytest.approx(wanted, abs=1e-3)
    force = felt[-1].wrench.force
    in_tool = matrix_of(target)[:3, :3].T @ [0, 0, 10]
    assert [force.x, force.y, force.z] == pytest.approx(in_tool, abs=1e-3)


def test_a_bad_message_is_logged_and_the_motion_goes_on(client, robodyn):
    rig = robodyn()
    rig.send(move(rig, HOME + SWEEP, 1.5))
    rig.advance(0.5)
    with pytest.raises(ArgumentError, match="not finite"):
        rig.send(move(rig, HOME * np.nan, 1.0))
    short = trajectory(rig.arm.names, HOME, 3.0)
    short.points[0].velocities = [0.0]
    publish(client, f"{CONTROLLER}/joint_trajectory", short)
    client.report(CONTROLLER, goals_refused="2")
    assert "refused joint_trajectory: point 0 has 1 numbers in velocities" in rig.controller.log
    garbage = serialize_message(trajectory(["xxxx"], [0], 1)).replace(b"xxxx", b"\xff" * 4)
    publish(client, f"{CONTROLLER}/joint_trajectory", garbage, JointTrajectory)
    client.until(lambda: "\n" in rig.controller.log.partition("in velocities")[2].strip(), "a word")
    trace = rig.advance(1.5)
    assert np.abs(trace.positions - quintic(HOME, HOME + SWEEP, 1.5, trace.times)).max() < 1e-5


@pytest.mark.parametrize("form", ["float64_array", "float64_per_joint", "drive_setpoints"])
def test_each_other_form_of_command_drives_the_simulator(robodyn, form):
    robot = {**PANDA, "armature": 0.1}
    plant = {"input": form, "drives.stiffness": 3000, "drives.damping": 30, "rate": 500}
    rig = robodyn(**robot, controller={"output": form}, simulator=plant)
    assert tracking_error(rig, HOME, HOME + SWEEP) < 1e-4


def test_the_nodes_run_a_five_bar(robodyn):
    rig = robodyn("five_bar", simulator={"rate": 250})
    assert tracking_error(rig, np.zeros(2), np.array([0.4, -0.1]), 0.5) < 1e-4
    with pytest.raises(ArgumentError, match="loop 'pin' cannot be closed"):
        rig.move([-1.0, 1.0], 2.0)
