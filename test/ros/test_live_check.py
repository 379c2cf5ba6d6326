import json
import subprocess
import sys

import pytest
from motions import PANDA


def check(client, *words):
    command = [sys.executable, "-m", "robodyn_ros.cli", "check", "--live", *words]
    return subprocess.run(command, env=client.domain.environment, capture_output=True, text=True)


def test_it_weighs_a_running_arm_and_sends_nothing(client):
    client.start("simulator", {**PANDA, "payload.mass": 1.5, "rate": 500})
    client.report("robodyn_simulator")
    done = check(client, "--tool-frame", "panda_hand_tcp", "--seconds", "1", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and any("1.50 kg more" in words for words in report["problems"])
    assert report["publishers"] == ["/robodyn_simulator"]
    assert [joint["index"] for joint in report["joints"]] == list(range(7))
    assert report["joints"][1]["position"] == pytest.approx(-0.392699)
    assert "are on /joint_states; pass --topic" in check(client, "--topic", "typo").stdout


def test_missing_armature_is_a_warning_and_no_problem(client, tmp_path):
    client.start("simulator", {**PANDA, "rate": 500})
    client.report("robodyn_simulator")
    report = json.loads(check(client, "--seconds", "0.3", "--json").stdout)
    assert "no armature is stated" in report["warnings"][0]
    assert not any("armature" in words for words in report["problems"])
    (config := tmp_path / "arm.yaml").write_text("/**: {ros__parameters: {armature: 0}}")
    report = json.loads(check(client, "--seconds", "0.3", "--json", "--config", config).stdout)
    assert report["warnings"] == []
