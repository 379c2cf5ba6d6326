import json
import subprocess
import sys

import pytest
from motions import PANDA


def start_check(client, *words):
    command = [sys.executable, "-m", "robodyn_ros.cli", "check", "--live", *words]
    return subprocess.Popen(command, env=client.domain.environment, stdout=subprocess.PIPE)


def output(check):
    return check.communicate()[0].decode()


def test_it_weighs_a_running_arm_and_sends_nothing(client):
    client.start("simulator", {**PANDA, "payload.mass": 1.5, "rate": 500})
    client.report("robodyn_simulator")
    mistaken = start_check(client, "--topic", "typo")  # which listens for 5 s
    done = start_check(client, "--tool-frame", "panda_hand_tcp", "--seconds", "1", "--json")
    report = json.loads(output(done))
    assert done.returncode == 1 and any("1.50 kg more" in words for words in report["problems"])
    assert report["publishers"] == ["/robodyn_simulator"]
    assert [joint["index"] for joint in report["joints"]] == list(range(7))
    assert report["joints"][1]["position"] == pytest.approx(-0.392699)
    assert "are on /joint_states; pass --topic" in output(mistaken)


def test_missing_armature_is_a_warning_and_no_problem(client, tmp_path):
    client.start("simulator", {**PANDA, "rate": 500})
    client.report("robodyn_simulator")
    report = json.loads(output(start_check(client, "--seconds", "0.3", "--json")))
    assert "no armature is stated" in report["warnings"][0]
    assert not any("armature" in words for words in report["problems"])
    (config := tmp_path / "arm.yaml").write_text(
        "/**: {ros__parameters: {armature: 0, tool_frame: ''}}"
    )
    configured = start_check(client, "--seconds", "0.3", "--json", "--config", f"ur,{config}")
    assert json.loads(output(configured))["warnings"] == []
