"""The examples of the page "From Python", on the nodes that it says to start."""

import re
import shlex
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from running import connect, script

from robodyn_ros.ros.tools.sandbox import Sandbox

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
OPENING, *_SECTIONS = PAGE.split("\n## ")
SECTIONS = dict(section.split("\n", 1) for section in _SECTIONS)
ONE_ARM = "A scripted pick", "A loop of your own", "Gymnasium"


def blocks(language, text):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def start_nodes(sandbox, text):
    for line in blocks("sh", text)[0].replace("\\\n", "").splitlines():
        program, _, *words, _ = shlex.split(line)
        sandbox.start(program.removeprefix("robodyn_"), {}, words)


def run(sandbox, section, more=""):
    (example,) = blocks("python", SECTIONS[section])
    with script(sandbox, example + more) as process:
        errors = process.communicate()[1]
    assert (process.returncode, errors) == (0, "")


@pytest.fixture(scope="module")
def nodes():
    with Sandbox() as sandbox:
        start_nodes(sandbox, OPENING)
        sandbox.report("robodyn_controller", 120, state="disabled")
        yield sandbox


def test_no_example_is_left_out():
    assert len(blocks("python", PAGE)) == len([*ONE_ARM, "Two arms"])


@pytest.mark.parametrize("section", ONE_ARM)
def test_an_example_with_one_arm(nodes, section):
    if section == "Gymnasium":
        pytest.importorskip("gymnasium")
    run(nodes, section)


def test_the_script_of_the_readme(nodes):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    (example,) = (x for x in blocks("python", readme) if "rd.Client(" in x)
    with connect(nodes) as arm:
        arm.enable()
        goal = arm.positions + 0.3
        with script(nodes, example) as process:
            assert process.communicate()[1] == ""
        assert arm.positions == pytest.approx(goal, abs=1e-3)


def test_two_controllers_drive_one_robot_at_once(client):
    start_nodes(client, SECTIONS["Two arms"])
    for side in "left", "right":
        client.report(f"{side}/robodyn_controller", 120, state="disabled")
    run(client, "Two arms")
    with connect(client, "left") as left, connect(client, "right") as right:
        assert {*left.joint_names}.isdisjoint(right.joint_names)
        assert (left.pose[1, 3], right.pose[1, 3]) == pytest.approx((0.1, -0.1), abs=1e-4)
        goals = {arm: arm.positions + 0.3 * sign for arm, sign in ((left, 1), (right, -1))}
        for arm, goal in goals.items():
            arm.move(goal, 1.5)
        assert left.moving and right.moving
        for arm, goal in goals.items():
            arm.wait()
            assert arm.positions == pytest.approx(goal, abs=1e-4)
