"""FollowJointTrajectory over DDS."""

import json
import sys
from pathlib import Path

import pytest
from motions import HOME, SWEEP, tracking_error

pytest.importorskip("control_msgs.action")

import control_msgs
from action_msgs.msg import GoalStatus
from caller import Caller
from control_msgs.msg import JointTolerance, JointTrajectoryControllerState
from std_srvs.srv import SetBool
from topics import CONTROLLER, record


def test_the_types_hash_to_those_of_the_real_package():
    shares = (p / "share" for p in Path(control_msgs.__file__).parents)
    share = next(p for p in shares if (p / "control_msgs").is_dir())
    if "For tests alone" not in (share / "control_msgs/package.xml").read_text():
        pytest.skip("this is the real control_msgs")
    for name, wanted in {
        "action/FollowJointTrajectory": "738ebcb7a2d7cfa42f9f1001cc99ce3a4383d1cfe508015d9be8485e4b1c66f6",  # noqa: E501
        "msg/JointTrajectoryControllerState": "51d8dd89cc624cbe9daaeeb4d80d6de9b86168ffdc3be41fefc0953e3c26e480",  # noqa: E501
    }.items():
        hashes = json.loads((share / f"control_msgs/{name}.json").read_text())["type_hashes"]
        assert hashes[0] == {"type_name": f"control_msgs/{name}", "hash_string": f"RIHS01_{wanted}"}


def test_feedback_pause_success_rejection_replacement_and_cancel(client, robodyn):
    states = record(client, JointTrajectoryControllerState, f"{CONTROLLER}/controller_state")
    caller = Caller(robodyn, simulator={"rate": 500})
    rig = caller.rig
    first = caller.send(HOME + SWEEP, 1.5)
    assert not caller.send(HOME + 9, 1.5).accepted
    rig.advance(0.75)
    caller.feedback.clear()
    for messages, header in (states, lambda m: m), (caller.feedback, lambda m: m.feedback):
        client.until(
            lambda m=messages, h=header: m and h(m[-1]).header.stamp.nanosec == 750_000_000, "news"
        )
    feedback, state = caller.feedback[-1].feedback, states[-1]
    assert feedback.joint_names == state.joint_names == list(rig.arm.names)
    assert list(feedback.desired.positions) == pytest.approx(HOME + SWEEP / 2)
    assert list(state.reference.velocities) == pytest.approx(1.25 * SWEEP)
    error = feedback.desired.positions[5] - feedback.actual.positions[5]
    assert feedback.error.positions[5] == state.error.positions[5] == error != 0

    assert client.call(SetBool, f"{CONTROLLER}/pause", data=True).success
    assert rig.advance(2.0).positions[-1, 0] < 0.8
    client.call(SetBool, f"{CONTROLLER}/pause", data=False)
    rig.advance(1.2)
    assert caller.result(first) == (GoalStatus.STATUS_SUCCEEDED, 0)

    second = caller.send(HOME, 10.0)
    rig.advance(1.0)
    third = caller.send(HOME, 1.5)
    assert caller.result(second) == (GoalStatus.STATUS_ABORTED, -1)
    rig.advance(0.7)
    assert caller.wait(third.cancel_goal_async()).goals_canceling
    assert caller.result(third) == (GoalStatus.STATUS_CANCELED, 0)
    assert rig.advance(1.5).positions[-1, 0] > 0.3


def test_tolerances_and_a_shutdown_abort(client, robodyn):
    blocked = {"friction.coulomb": [0, 0, 0, 0, 0, 0, 100], "rate": 500}
    caller = Caller(robodyn, controller={"constraints.panda_joint7.goal": 0.001}, simulator=blocked)
    tolerance = JointTolerance(name="panda_joint7", position=0.01)
    strayed = caller.send(HOME + 0.05, 0.5, path_tolerance=[tolerance])
    caller.rig.advance(0.4)
    assert caller.result(strayed) == (GoalStatus.STATUS_ABORTED, -4)

    caller.rig.retune({"constraints.goal_time": 0.2, "constraints.panda_joint7.goal": 0.002})
    late = caller.send(HOME + 0.05, 0.5)
    caller.rig.advance(0.8)
    assert caller.result(late) == (GoalStatus.STATUS_ABORTED, -5)
    assert "'panda_joint7'" in caller.words and "0.002" in caller.words

    result = caller.send(HOME, 5.0).get_result_async()
    client.children.remove(caller.rig.controller)
    caller.rig.controller.process.terminate()
    assert caller.wait(result).status == GoalStatus.STATUS_ABORTED


def test_without_control_msgs_the_node_says_so_once_and_the_topic_works(
    client, robodyn, tmp_path, monkeypatch
):
    (tmp_path / "control_msgs.py").write_text("raise ImportError")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    rig = robodyn(simulator={"rate": 250})
    assert tracking_error(rig, HOME, HOME + SWEEP) < 1e-4
    assert rig.controller.log.count("control_msgs is not installed") == 1
