import argparse
import io
import json
import math
import re
import sys

import pytest
from description.samples import LIMIT, chain, frame, geared, joint, link, pendulum, robot, rotor

from robodyn_ros import ArgumentError, DescriptionError
from robodyn_ros.cli import check
from robodyn_ros.description import BUNDLED, examine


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


def limit(reach):
    return f'<limit lower="-{reach}" upper="{reach}" effort="100" velocity="3"/>'


@pytest.mark.parametrize(
    ("text", "kind", "detail"),
    [
        (pendulum('<origin rpy="0 90 0"/>'), "degrees", 'rpy="0 90 0" on line 4'),
        (pendulum('<origin rpy="-22 0 0"/>', "fixed"), "degrees", 'rpy="-22 0 0" on line 4'),
        (pendulum(arm=link("arm", origin='rpy="0 0 22.5"')), "degrees", '22.5" on line 3'),
        (pendulum(limit=limit(170)), "degrees", 'lower="-170" upper="170" on line 4'),
        (chain("", '<mimic joint="j0" offset="45"/>'), "degrees", 'offset="45" on line 6'),
        (pendulum('<origin xyz="0 0 333"/>'), "millimetres", 'xyz="0 0 333" on line 4'),
        (pendulum('<axes xyz="0 0 1"/>'), "not_read", "<axes> on line 4"),
        (pendulum('<pose xyz="0 0 1" rpy="0 0 0"/>'), "not_read", "<pose> on line 4"),
        (pendulum("<axis>0 0 1</axis>"), "not_read", "inside <axis> on line 4"),
        (pendulum("<axis><xyz>0 0 1</xyz></axis>"), "not_read", "inside <axis> on line 4"),
        (pendulum('<origin><axis xyz="0 0 1"/></origin>'), "not_read", "inside <origin> on line 4"),
        (robot(link("a"), '<lnik name="b"/>'), "not_read", "<lnik> on line 3"),
    ],
)
def test_a_slip_of_unit_or_spelling_is_named_with_its_line(run, text, kind, detail):
    (doubt,) = run(text, "--json")["doubts"]
    assert doubt["kind"] == kind and doubt["detail"].endswith(detail)


@pytest.mark.parametrize(
    "text",
    [
        *(pendulum(limit=limit(reach)) for reach in (6.981, 12.566, 31.4, 1e16)),
        pendulum('<origin rpy="6.2832 -4.712 7.854"/>'),
        pendulum(kind="continuous", limit=limit(170)),
        pendulum(kind="prismatic", limit=limit(50)),
        pendulum('<axis xyz="0 0 0"/>', "fixed"),
        pendulum('<origin xyz="300 0 0"/>', "fixed").replace('"base"', '"world"'),
    ],
)
def test_large_numbers_that_are_meant_raise_no_doubt(run, text):
    assert run(text, "--json")["doubts"] == []


def test_published_robots_raise_no_false_alarm(shared_robots):
    paths, slips = sorted(shared_robots.rglob("*.urdf")), {"degrees", "millimetres", "not_read"}
    found = [doubt for path in paths for doubt in examine(path).doubts]
    details = [doubt.detail for doubt in found if doubt.kind.name.lower() in slips]
    assert details == ["'rrpy' of <origin> on line 539"]  # a true slip, in the Ability Hand


def test_missing_armature_is_a_warning_and_no_doubt(run):
    report = run("ur5e", "--json")
    (warning,) = report["warnings"]
    assert (report["format_version"], report["doubts"]) == (1, [])
    assert "no armature is stated" in warning and f"Warning: {warning}" in run("ur5e")


def test_drakes_rotors_are_offered_as_armature(run):
    text = geared(chain("", "", ""), rotor("j2", 0.02), rotor("j0", 1e-4, -100))
    assert [x["armature"] for x in run(text, "--json")["joints"]] == pytest.approx([1, None, 0.02])
    assert "j2 0.02, j0 1." in run(text) and "no armature" not in run(text)


@pytest.mark.parametrize("bad", [rotor("j", "0,1"), rotor("j", -1), rotor("j", 1, "high")])
def test_a_faulty_rotor_is_a_doubt_and_is_not_offered(run, bad):
    report = run(geared(pendulum(), bad), "--json")
    assert "line 5" in report["doubts"][0]["detail"] and report["joints"][0]["armature"] is None
