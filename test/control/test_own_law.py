import re
from pathlib import Path

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move, tracking_error

from robodyn_ros import ArgumentError
from robodyn_ros.rig import LocalRig

PAGE = Path(__file__).parents[2] / "docs" / "contact.md"
(EXAMPLE,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def rig_with(tmp_path, text, adds_gravity=False):
    (tmp_path / "mine.py").write_text(text)
    gravity = {"robot_adds_gravity": adds_gravity}
    return LocalRig(
        PANDA, {"law": f"{tmp_path}/mine.py:law", "limits.effort_rate": 1000, **gravity}, gravity
    )


@pytest.mark.parametrize("adds_gravity", [False, True])
def test_the_example_in_the_docs_tracks(tmp_path, adds_gravity):
    rig = rig_with(tmp_path, EXAMPLE, adds_gravity)
    rig.advance(0.2)
    assert rig.status.law == "own" and tracking_error(rig, HOME, HOME + SWEEP) < 1e-3


def test_it_gets_the_model_of_the_driven_joints_with_the_payload(
    shared_robots, monkeypatch, tmp_path
):
    text = "seen = []\ndef law(s, r, m):\n seen.append((s, m))\n return m.gravity_torque(s.q)"
    (tmp_path / "spying_law.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    robot = {"urdf": str(shared_robots / "panda.urdf"), "tool_frame": "panda_hand"}
    rig = LocalRig(robot, {"law": "spying_law:law"}, {"initial_positions": HOME})
    rig.advance(0.2)
    rig.retune({"payload.mass": 1.0})
    state, model = __import__("spying_law").seen[-1]
    loaded, q = rig.arm.robot.with_payload("panda_hand", 1.0), rig.arm.whole(state.q)
    assert model.mass_matrix(state.q) == pytest.approx(loaded.mass_matrix(q)[:7, :7])
    assert model.jacobian(state.q) == pytest.approx(loaded.frame("panda_hand").jacobian(q)[:, :7])
    assert model.pose(state.q) == pytest.approx(loaded.frame("panda_hand").pose(q))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("raise SystemExit", "raised SystemExit"),
        ("return state.q * float('nan')", "not finite"),
        ("return [1, 2]", "the shape (2,)"),
        ("return None", "the shape ()"),
        ("return state.q * 1e6", "joint"),
    ],
)
def test_a_law_that_fails_leaves_the_arm_held(tmp_path, body, cause):
    lines = [
        "good = law",
        "def law(state, *more):",
        " if state.q[0] < 0.1:",
        "  return good(state, *more)",
    ]
    rig = rig_with(tmp_path, "\n".join([EXAMPLE, *lines, f" {body}"]))
    rig.advance(0.2)
    rig.send(move(rig, HOME + 0.3 * SWEEP, 1.5))
    trace = rig.advance(6.0)
    assert cause in rig.fault and not rig.plant.braked
    assert largest_step(trace) < 1 + 1e-9 and np.abs(trace.efforts).max() <= 87
    assert np.abs(trace.velocities[-1]).max() < 1e-2


@pytest.mark.parametrize(
    ("law", "cause"),
    [("no_such_module:law", "cannot import"), ("math:law", "has no function"), ("pid", "must be")],
)
def test_a_law_that_cannot_be_found_is_refused_at_the_start(law, cause):
    with pytest.raises(ArgumentError, match=cause):
        LocalRig(PANDA, {"law": law})
