import numpy as np
import pytest
from motions import HOME, PANDA

from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.logs.cdr import Reading
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.ros.tools.live_check import Hearing, live_check

SETTINGS = parse(ControllerSettings, PANDA)
ARM = described_arm(SETTINGS)
ROBOT, Q = ARM.robot, HOME + 0.4
GRAVITY = ROBOT.gravity_torque(Q)


def surveyed(efforts=GRAVITY, names=ARM.names, q=Q, period=1e-3, publishers=("/driver",)):
    states = [
        (k * period, Reading(round(k * period * 1e9), names, q.tolist(), [0.0] * 7, efforts))
        for k in range(100)
    ]
    return live_check(Hearing(ARM, SETTINGS, "/joint_states", states, list(publishers)))


def test_a_sound_robot_has_no_problem():
    found = surveyed(GRAVITY[::-1] + 0.3, ARM.names[::-1], Q[::-1])
    assert found.problems == [] and found.rate_hz == pytest.approx(1000)
    assert [joint.index for joint in found.joints] == [6, 5, 4, 3, 2, 1, 0]
    assert "agree with the model" in found.notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"efforts": -GRAVITY}, "their sign is reversed"),
        ({"efforts": GRAVITY * [1, 1, 1, -1, 1, 1, 1]}, "sign of joint 'panda_joint4'"),
        ({"efforts": GRAVITY * 1000}, "1000.00 times"),
        ({"efforts": ROBOT.with_payload(ARM.tool, 1.5).gravity_torque(Q)}, "1.50 kg more"),
        ({"efforts": ROBOT.with_gravity([9.81, 0, 0]).gravity_torque(Q)}, "is the base tilted"),
        ({"efforts": GRAVITY + 10 * np.eye(7)[6]}, "'panda_joint7' is farthest off"),
        ({"names": ("fer_joint1", *ARM.names[1:])}, "the states have 'fer_joint1'"),
        ({"q": np.degrees(Q), "efforts": ()}, "is it in degrees"),
        ({"period": 1 / 30}, "30 Hz is slow"),
        ({"publishers": ("/driver", "/joint_state_publisher")}, "has 2 publishers"),
    ],
)
def test_each_problem_is_named(change, cause):
    assert cause in surveyed(**change).problems[0]
