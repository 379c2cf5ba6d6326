import argparse
import io
import json
import math
import re
import sys

import pytest
from description.samples import LIMIT, chain, frame, joint, link, pendulum, robot

from robodyn_ros import ArgumentError, DescriptionError
from robodyn_ros.cli import check
from robodyn_ros.description import BUNDLED


@pytest.fixture
def run(capsys, tmp_path):
    def run(source, *options):
        if "<" in str(source):
            (tmp_path / "arm.urdf").write_text(source)
            source = tmp_path / "arm.urdf"
        parser = argparse.ArgumentParser()
        check.add_arguments(parser)
        assert check.run(parser.parse_args([str(source), *options])) == 0
        out = capsys.readouterr().out
        return json.loads(out, parse_constant=pytest.fail) if "--json" in options else out

    return run


def doubts(report):
    return [(doubt["kind"], doubt["name"]) for doubt in report["doubts"]]


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_robots_raise_no_doubt(run, name):
    assert run(name).endswith("No doubts.\n")


def test_text_shows_the_tree_the_limits_and_each_consequence(run):
    follower = joint("k", "base", "b", "continuous", '<mimic joint="j" multiplier="-2"/>', "")
    parts = link("base", 4), link("a", moments=(1, 1, 3)), link("b"), joint("j", "base", "a")
    lines = [" ".join(line.split()) for line in run(robot(*parts, follower)).splitlines()]
    assert "mass: 7 kg, of which 3 kg moves" in lines
    assert "+ a 1.5 j revolute" in lines
    assert "j -2 2 3 100 0 0" in lines
    assert "k - - - - 0 0 = -2 * j +0" in lines
    assert "torques may be wrong" in lines[-2]
    assert lines[-1] == "link 'a' (breaks the triangle inequality)"


def test_closed_loops_are_listed(run):
    assert "closed loop pin: joins coupler_end and rocker_end" in run("four_bar")


def test_json_is_strict_and_versioned(run):
    report = run(pendulum(limit="", arm=frame("arm")), "--json")
    assert (report["format_version"], report["joint_names"]) == (1, ["j"])
    assert [report["joints"][0][limit] for limit in ("lower", "upper", "effort")] == [None] * 3
    assert doubts(report) == [
        ("no_mass", "sample"),
        ("no_position_limits", "j"),
        ("no_effort_limit", "j"),
        ("no_velocity_limit", "j"),
    ]


@pytest.mark.parametrize(
    ("reach", "peak"), [(2, 1.5 * 9.81 * 0.5), (0.3, 1.5 * 9.81 * 0.5 * math.sin(0.3))]
)
def test_gravity_is_compared_over_the_range_and_no_further(run, reach, peak):
    def found(effort):
        limit = f'<limit lower="0" upper="{reach}" effort="{effort}" velocity="1"/>'
        return run(pendulum(limit=limit), "--json")["doubts"]

    (doubt,) = found(peak * 0.999)
    assert (doubt["kind"], doubt["name"]) == ("gravity_beyond_effort", "j")
    assert float(re.search(r"needs (\S+)", doubt["detail"])[1]) == pytest.approx(peak, rel=1e-3)
    assert found(peak * 1.001) == []


def test_a_slide_is_measured_in_newtons(run):
    text = pendulum('<axis xyz="0 0 1"/>', "prismatic", LIMIT, link("arm", 20))
    assert "needs 196.2 N, has 100 N" in run(text)


def test_baxter_cannot_hold_its_arms_out(run, shared_robots):
    found = doubts(run(shared_robots / "baxter.urdf", "--json"))
    assert found == [("gravity_beyond_effort", f"{side}_s1") for side in ("right", "left")]


def test_a_point_mass_on_the_axis_is_found(run):
    arm = link("arm", origin='xyz="1 0 0"', moments=(0, 0, 0))
    (doubt,) = run(pendulum(arm=arm), "--json")["doubts"]
    assert doubt["kind"] == "singular_mass_matrix"
    assert "joint 'j'" in doubt["detail"]


def test_a_robot_without_joints(run):
    assert "nv: 0" in run(robot(link("box")))


def test_floating_base(run):
    report = run(chain(""), "--json", "--floating-base")
    assert (report["floating_base"], report["nv"], report["moving_mass"]) == (True, 7, 3)


def test_xacro_arguments(run):
    text = pendulum(arm=link("arm", "${$(arg a) + $(arg b)}"))
    assert run(text, "--json", "--xacro-arg", "a:=1", "--xacro-arg", "b:=2")["mass"] == 3
    with pytest.raises(ArgumentError, match="name:=value"):
        run(text, "--xacro-arg", "a=1")
    with pytest.raises(DescriptionError, match="line 3"):
        run(text)


def test_names_that_the_terminal_cannot_show(run, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    run(robot(link("&#233;paule")))
    assert rb"\xe9paule" in terminal.buffer.getvalue()
