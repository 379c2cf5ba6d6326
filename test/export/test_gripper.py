"""The gripper in the exported C, and behind the plugin's mailbox, beside rd.Controller."""

from uuid import uuid4

import numpy as np
import pytest
from exported import Call, Program, built

import robodyn_ros as rd
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.control.shared_mailbox import SharedMailbox, path_for
from robodyn_ros.control.status import ask_here
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.description import BUNDLED
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse

pytestmark = pytest.mark.export
VALUES = {"urdf": "ur5e_gripper", "gripper.joint": "finger", "robot_adds_gravity": False}
ABSENT, MOVING, STALLED, REACHED = range(4)


@pytest.fixture
def command(builds):
    return built(builds / "gripper_sanitizers", VALUES, "sanitizers")


class Beside:
    """Python's controller drives an arm with a spring between its fingers, and C must agree."""

    def __init__(self, program, call):
        self.program, self.call, self.python = program, call, rd.Controller("ur5e_gripper", VALUES)
        self.arm = rd.Simulator(rd.load("ur5e_gripper"), BUNDLED["ur5e_gripper"].home)

    def run(self, steps):
        arm = self.arm
        for _ in range(steps):
            tau = self.python.step(arm.time, arm.q, arm.v)
            efforts = self.program(self.call, arm.time, arm.q, arm.v)[1]
            assert efforts == pytest.approx(tau, abs=1e-6)
            tau[-1] += (arm.q[-1] < 0.02) * max(1e4 * (0.02 - arm.q[-1]) - 20 * arm.v[-1], 0)
            arm.step(tau)
        return efforts


def test_the_plain_functions(command):
    with Program(command, 7) as program:
        both = Beside(program, Call.STEP)
        assert program(Call.GRIPPER)[0] == ABSENT and not program(Call.GRIP, six=[0, 0])[0]
        both.run(5)
        for bad in [np.nan, 0], [0, -1], [0, np.inf]:
            assert not program(Call.GRIP, six=bad)[0]
        goal = both.arm.q[:6] + 0.1
        program(Call.SERVO_JOINTS, q=[*goal, np.nan])
        both.python.servo_joints(goal)
        for position, effort, end in (0.0, 11.0, STALLED), (0.03, 0.0, REACHED):
            both.python.grip(position, effort or None)
            assert program(Call.GRIP, six=[position, effort])[0]
            assert program(Call.GRIPPER)[0] == MOVING
            assert both.run(800)[-1] == pytest.approx(-effort, abs=0.01)
            assert program(Call.GRIPPER)[0] == end


def test_the_plugin_s_host_keeps_a_grasp_without_its_node_and_when_it_is_deactivated(command):
    node, settings = f"/test_{uuid4().hex}/robodyn_controller", parse(ControllerSettings, VALUES)
    with Program(command, 7, node) as program:
        both = Beside(program, Call.UPDATE)
        assert program(Call.ACTIVATE, 0.0, both.arm.q, both.arm.v)[0] == 0
        mailbox = SharedMailbox(described_arm(settings), settings, path_for(node))
        mailbox.serve(Request(Ask.ENABLE, True))
        both.run(5)
        both.python.grip(0.0, 11.0)
        assert ask_here(mailbox, settings, Request(Ask.GRIP, grip=(0.0, 11.0))).gripper.moving
        both.run(800)
        assert ask_here(mailbox, settings, Request(Ask.REPORT)).gripper.stalled
        assert mailbox.commands()["gripper"][-1] == pytest.approx(-11.0, abs=0.01)
        mailbox.close()
        assert both.run(100)[-1] == pytest.approx(-11.0, abs=0.01)
        assert program(Call.DEACTIVATE)[1][-1] == pytest.approx(-11.0, abs=0.01)
