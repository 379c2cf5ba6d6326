"""The servo topics, with messages as rclpy writes them."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Transform, Twist, TwistStamped
from motions import HOME
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from streaming import shifted
from topics import CONTROLLER
from trajectory_msgs.msg import (
    JointTrajectory,
    JointTrajectoryPoint,
    MultiDOFJointTrajectory,
    MultiDOFJointTrajectoryPoint,
)

import robodyn_ros as rd
from robodyn_ros.rig import LocalRig

SLOW = {"rate": 250}


def send(arm, topic, message):
    """Again until the controller has counted it, since the topic is best effort."""
    client, keys = arm.client, ("targets_received", "targets_dropped")
    publisher = arm.node.create_publisher(
        type(message), f"{CONTROLLER}/{topic}", qos_profile_sensor_data
    )
    before = [client.report(CONTROLLER)[key] for key in keys]
    timer = arm.node.create_timer(0.05, lambda: publisher.publish(message))
    client.until(lambda: [client.report(CONTROLLER)[x] for x in keys] != before, "a count")
    arm.node.destroy_timer(timer)
    assert arm.fault is None  # which takes two reports, so that every copy has come
    return client.report(CONTROLLER)


def at(point, seconds):
    point.time_from_start.sec, point.time_from_start.nanosec = divmod(round(1e9 * seconds), 10**9)
    return point


def test_every_verb_moves_the_arm_over_the_topics_as_it_does_in_one_process(robodyn):
    remote, local = robodyn(simulator=SLOW), LocalRig({"urdf": "panda"}, simulator=SLOW)
    start, ahead = remote.tool_poses(HOME), 0.1 * np.arange(1, 4)
    for verb, *arguments in [
        ("servo_joints", HOME + 0.1),
        ("servo_velocity", -0.3 * np.ones(7)),
        ("servo_pose", shifted(start, 0.05)),
        ("servo_twist", [0, 0.1, 0, 0.2, 0, 0]),
        ("servo_joints", HOME + ahead[:, None], ahead),
        ("servo_pose", [shifted(start, z=-x) for x in ahead], ahead),
    ]:
        traces = []
        for arm in remote, local:
            getattr(arm, verb)(*arguments)
            traces.append(arm.advance(0.3).positions)
        assert traces[0] == pytest.approx(traces[1], abs=1e-9), verb
        assert np.ptp(traces[0], axis=0).max() > 0.02
    remote.move(HOME, 2.0)
    assert remote.advance(2.5).positions[-1] == pytest.approx(HOME, abs=1e-4)


def test_messages_as_clients_write_them(robodyn):
    arm = robodyn(simulator=SLOW)
    names, start = [*arm.joint_names], arm.tool_poses(HOME)
    leader = JointState(name=["gripper", *names[::-1]], position=[0.02, *(HOME[::-1] + 0.1)])
    leader.velocity, leader.header.stamp.sec = [9.0] * 8, 1_700_000_000
    assert send(arm, "servo_joints", leader)["stream"] == "joints"
    assert arm.advance(1.0).positions[-1] == pytest.approx(HOME + 0.1, abs=1e-4)

    rows = [(HOME + 0.1 * (1 - k / 10)).tolist() for k in range(11)]
    points = [JointTrajectoryPoint(positions=q, effort=[1.0] * 7 * (q is rows[3])) for q in rows]
    chunk = JointTrajectory(joint_names=names, points=[*map(at, points, np.arange(11) / 10)])
    chunk.header.stamp.nanosec = 800_000_000  # so it is 0.2 s late
    send(arm, "servo_joint_chunk", chunk)
    assert arm.advance(0.5).positions[-1] == pytest.approx(HOME + 0.03, abs=1e-3)
    arm.advance(0.8)

    twist = TwistStamped()
    twist.header.frame_id, twist.twist.linear.z = "panda_hand_tcp", 0.2
    send(arm, "servo_twist", twist)
    moved = arm.tool_poses(arm.advance(0.6).positions[-1]) - start
    assert moved[:3, 3] == pytest.approx(0.2 * 0.15 * start[:3, 2], abs=1e-3)

    place = Transform()
    place.translation.x, place.translation.z, place.rotation.x, place.rotation.w = (
        0.4,
        0.4,
        1.0,
        0.0,
    )
    point = MultiDOFJointTrajectoryPoint(transforms=[place], velocities=[Twist()])
    send(arm, "servo_pose_chunk", MultiDOFJointTrajectory(points=[at(point, 0.4)]))
    reached = arm.tool_poses(arm.advance(1.0).positions[-1])
    assert reached[:3, 3] == pytest.approx([0.4, 0, 0.4], abs=1e-4)


def test_what_is_dropped_ignored_or_limited_is_reported(robodyn):
    arm = robodyn(simulator=SLOW)
    names, lost = [*arm.joint_names], PoseStamped()
    lost.header.frame_id = "moon"
    late = JointTrajectory(
        joint_names=names, points=[JointTrajectoryPoint(positions=HOME.tolist())]
    )
    late.header.stamp.sec = 1_700_000_000
    for topic, message, words in [
        ("servo_joints", JointState(name=names, position=[np.nan] * 7), "must be finite, not nan"),
        ("servo_joints", JointState(name=names[:6], position=[0.0] * 6), "lacks the joints"),
        ("servo_joints", JointState(name=names), "neither positions nor velocities"),
        ("servo_pose", lost, "frame_id"),
        ("servo_joint_chunk", JointTrajectory(joint_names=names), "has 0 points"),
        ("servo_joint_chunk", late, "use the same clock"),
    ]:
        report = send(arm, topic, message)
        assert report["last_drop"].startswith(topic) and words in report["last_drop"]
        assert "dropped a target" in report["message"] and report["targets_received"] == "0"
    with pytest.raises(rd.ArgumentError, match="quaternion has length 0"):
        arm.servo_pose(np.zeros(7))
    assert np.ptp(arm.advance(0.1).positions, axis=0).max() < 1e-9

    arm.servo_joints(HOME + 9 * np.eye(7)[3])
    arm.advance(2.5)
    arm.servo_velocity(np.eye(7)[3])
    arm.advance(0.1)
    assert arm.servo_limits == ("position of panda_joint4",)
    arm.client.call(SetBool, f"{CONTROLLER}/enable", data=False)
    arm.advance(0.5)
    report = send(arm, "servo_joints", JointState(name=names, position=HOME.tolist()))
    assert "targets are ignored: the controller is disabled" in report["message"]
    assert np.ptp(arm.advance(0.2).positions, axis=0).max() < 1e-4


def test_position_array_drives_an_arm_with_its_own_position_loop(robodyn):
    drives = {"drives.stiffness": 2000.0, "drives.damping": 60.0, "robot_adds_gravity": True}
    arm = robodyn(
        controller={"output": "position_array"},
        simulator={"input": "position_array", **drives},
        armature=0.1,
    )
    arm.advance(0.05)
    arm.servo_pose(target := shifted(arm.tool_poses(HOME), 0.1, 0.1))
    trace = arm.advance(1.2)
    assert arm.tool_poses(trace.positions[-1]) == pytest.approx(target, abs=1e-3)
    assert arm.fault is None
