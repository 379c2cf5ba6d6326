"""The commands that stand beside a running controller."""

import os
import re
import signal

import numpy as np
import pytest
from browser import command
from extras import needs

from robodyn_ros import RobodynWarning
from robodyn_ros.cli.main import main
from robodyn_ros.logs.reading import read_log

PUBLISHED = "joint_states", "joint_commands", "/wrench", "robot_description", "diagnostics"
OWN = "reference", "external_wrench", "current_pose"


def await_recorder(arm, recorder):
    os.set_blocking(recorder.stdout.fileno(), False)
    said = bytearray()

    def hears(*topics):
        assert recorder.poll() is None
        said.extend(recorder.stdout.buffer.read() or b"")
        return all(topic.encode() in said for topic in topics)

    # These come while time stands still, so a slow start does not lengthen the log.
    arm.client.until(lambda: hears("robot_description", "diagnostics"), "the recorder to start")
    arm.client.until(lambda: arm.advance(0.1) and hears(*PUBLISHED, *OWN), "all to be recorded")


@needs("rosbags", "mcap")
def test_excite_send_record_identify_and_plot(robodyn, tmp_path, capsys):
    plant = {"payload.mass": 0.8, "payload.com": [0, 0.02, 0.05], "friction.coulomb": 0.4}
    arm = robodyn(armature=0.1, simulator={**plant, "rate": 250})
    domain = arm.client.domain.environment
    motion, closed, killed = tmp_path / "e.csv", tmp_path / "closed", tmp_path / "killed"
    assert main(["excite", "--urdf", "panda", "--seconds", "8", "--out", str(motion)]) == 0
    with (
        command("record", closed, env=domain) as first,
        command("record", killed, env=domain) as second,
    ):
        for recorder in first, second:
            await_recorder(arm, recorder)
        with command("send", motion, env=domain) as sender:
            assert sender.wait() == 0
        trace = arm.advance(8.2)
        first.send_signal(signal.SIGTERM)
        assert first.wait() == 0

    log, sent = read_log(closed), read_log(motion).states
    goal = log.goals.joints[arm.joint_names]
    assert goal.values == pytest.approx(sent.position) and goal.offsets == pytest.approx(sent.times)
    assert goal.stamps == pytest.approx(trace.times[0], abs=0.005)
    # By their stamps, since the simulator sends a state again if its answer is late.
    states, reference, commands = (
        x.at(arm.joint_names, trace.times) for x in (log.states, log.reference, log.commands)
    )
    assert states.position == pytest.approx(trace.positions, abs=1e-12)
    assert 1e-5 < np.abs(reference.position - states.position).max() < 0.02
    assert 1 < np.abs(commands.effort - reference.effort).max() < 10 and log.reports
    with pytest.warns(RobodynWarning, match="not closed properly"):
        assert len(read_log(killed).states.times) > 1500

    for flags in [], ["--commands"]:
        assert (
            main(["identify", str(closed), "--out", f"{tmp_path}/fit.yaml", "--force", *flags]) == 0
        )
        mass = float(capsys.readouterr().out.partition("payload: ")[2].split()[0])
        assert mass == pytest.approx(0.8, rel=0.01)
    assert main(["plot", str(closed), "--out", f"{tmp_path}/log.png"]) == 0


@needs("rosbags", "mcap", "control_msgs")
def test_a_plot_shows_the_error_to_what_was_asked(robodyn, tmp_path, capsys):
    from control_msgs.action import FollowJointTrajectory
    from rclpy.action import ActionClient
    from rosbags.rosbag2 import Reader
    from topics import CONTROLLER, trajectory

    arm, bag = robodyn(tool_frame="panda_hand", simulator={"rate": 500}), tmp_path / "bag"
    client, home = arm.client, arm.advance(0.1).positions[-1]
    action = ActionClient(
        client.node, FollowJointTrajectory, f"{CONTROLLER}/follow_joint_trajectory"
    )
    with command("record", bag, env=client.domain.environment) as recorder:
        await_recorder(arm, recorder)
        asked = [f"/{CONTROLLER}/{topic}" for topic in ("target_pose", "joint_trajectory")]
        client.until(lambda: min(map(client.node.count_subscribers, asked)) > 1, "the recorder")
        target, misses, at = arm.tool_poses(home), [], home
        for _ in range(10):
            target[2, 3] -= 0.014
            misses.append(np.linalg.norm((arm.tool_poses(at) - target)[:3, 3]))
            arm.reach(target)
            at = arm.advance(0.05).positions[-1]
        arm.advance(1.0)
        arm.move(home, 1.0)
        arm.advance(1.1)
        client.until(action.server_is_ready, "the action")
        goal = FollowJointTrajectory.Goal(trajectory=trajectory(arm.joint_names, home + 0.2, 0.6))
        client.until((accepted := action.send_goal_async(goal)).done, "the action's answer")
        arm.advance(0.8)
        client.until(accepted.result().get_result_async().done, "the action's result")
        arm.advance(0.1)
        recorder.send_signal(signal.SIGTERM)
        assert recorder.wait() == 0

    assert main(["plot", str(bag), "--out", f"{tmp_path}/log.png"]) == 0
    said = capsys.readouterr().out
    most, last = map(
        float, re.search(r"panda_hand from .* most (\S+) mm, and (\S+)", said).groups()
    )
    assert most == pytest.approx(1e3 * max(misses), abs=0.5) and most > 30 and last < 0.1
    # Neither the pose nor the joints' goal counts once a later goal has replaced it.
    assert float(re.search(r"joint from its goal: at most (\S+)", said)[1]) < 1
    assert "Goals of the action: 1 succeeded" in said
    with Reader(bag) as reader:
        first = {}
        for connection, time, _ in reader.messages():
            first.setdefault(connection.topic, time)
    description = first.pop("/robot_description")
    assert description >= min(first.values())
