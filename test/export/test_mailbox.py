"""The host in C behind its mailbox, in lockstep and without ROS, beside the host in Python."""

import os
from uuid import uuid4

import numpy as np
import pytest
from exported import BUILDS, Call, Program
from motions import HOME, PANDA, SWEEP, LocalArm

import robodyn_ros as rd
from robodyn_ros import rig
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.control.shared_mailbox import SharedMailbox, path_for
from robodyn_ros.control.status import ask_here
from robodyn_ros.control.step.codes import Ask, Cause
from robodyn_ros.description import urdf_text
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse

pytestmark = pytest.mark.export


class HostInC(SharedMailbox):
    """With what LocalRig calls on a host."""

    def __init__(self, program, arm, settings):
        program(Call.STOP)  # whose answer comes once the mailbox is open
        super().__init__(arm, settings, path_for(program.node))
        self.program, self.wrench = program, None

    def aim(self, target):
        super().aim(target)
        self.serve(Request(Ask.NOTHING))

    def set_wrench(self, frame, wrench):
        self.sense(self.arm.robot.neutral, (frame, wrench))

    def step(self, readings, _):
        stamp, _, q, v, _ = readings[0]
        if not self.active:
            assert self.program(Call.ACTIVATE, 0.0, q, v)[0] == 0
        return np.array([q, v, self.program(Call.UPDATE, 1e-9 * stamp, q, v)[1]])


def opened(command, node=None):
    node = node or f"/test_{uuid4().hex}/robodyn_controller"
    program = Program(command, 7, node)
    program.node = node
    return program


def attach(program, **values):
    settings = parse(ControllerSettings, {**PANDA, "robot_adds_gravity": False, **values})
    return HostInC(program, described_arm(settings), settings)


def efforts_of_a_day_s_work():
    arm = LocalArm(PANDA, keep_traces=True)
    arm.advance(0.1)
    times = np.linspace(0.05, 1.0, 20)
    arm.follow(times, HOME + 0.1 * np.outer(1 - np.cos(np.pi * times), SWEEP))
    arm.advance(0.5)
    arm.move(HOME, 1.0)
    arm.advance(0.3)
    arm.goal_manager.stop()
    arm.advance(0.7)
    for mode in "impedance", "hybrid", "joint":
        arm.retune({"mode": mode})
        arm.advance(0.5)
        arm.apply([0, 0, -2.0 * (mode == "hybrid"), 0, 0, 0])
        arm.servo_twist([0.05, 0, 0, 0, 0, 0.1])
        arm.advance(0.15)
        arm.servo_joints(HOME + 0.1 * np.outer(times, SWEEP), times)
        arm.advance(0.15)
        arm.servo_velocity(0.1 * SWEEP)
        arm.advance(0.15)
    arm.retune({"mode": "guide"})
    arm.push([0, 8, 0], 0.2)
    arm.advance(0.6)
    arm.retune({"mode": "joint", "collision.reaction": "stop", "gains.bandwidth": 30})
    arm.advance(0.3)
    assert arm.fault is None and arm.goal_manager.guided
    arm.push([0, 60, 0], 0.05)
    arm.advance(0.3)
    assert "collision" in arm.fault
    return np.vstack([trace.efforts for trace in arm.traces])


@pytest.mark.parametrize("build", BUILDS)
def test_plans_modes_streams_stops_and_faults_give_the_torques_of_python(panda, build, monkeypatch):
    wanted = efforts_of_a_day_s_work()
    with opened(panda(build)) as program:
        monkeypatch.setattr(rig, "Host", lambda *given: HostInC(program, *given))
        assert np.abs(efforts_of_a_day_s_work() - wanted).max() < 1e-9


def test_the_mailbox_is_private_and_goes_with_its_host(panda):
    with opened(panda()) as program:
        mailbox, path = attach(program), path_for(program.node)
        assert os.stat(path).st_mode & 0o777 == 0o600
        with pytest.raises(rd.RobodynError, match="another node is attached"):
            attach(program)
        second = opened(panda(), program.node)
        second.process.communicate()
        assert second.process.returncode == 1 and os.path.exists(path)
        mailbox.close()
        os.chmod(path, 0o660)
        with pytest.raises(rd.RobodynError, match="not private to this user"):
            attach(program)
    assert not os.path.exists(path)


def test_a_killed_host_is_noticed_and_its_mailbox_is_replaced(panda):
    program = opened(panda())
    mailbox = attach(program)
    program.process.kill()
    program.process.communicate()
    with pytest.raises(rd.RobodynError, match="the plugin has ended"):
        mailbox.serve(Request(Ask.REPORT))
    with opened(panda(), program.node) as successor:
        assert attach(successor).pid == successor.process.pid


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"urdf": "ur5e"}, "for another robot description"),
        (
            {"urdf": "", "robot_description": urdf_text("panda").replace('"87"', '"86"', 1)},
            "for another robot description",
        ),
        ({"robot_adds_gravity": True}, "robot_adds_gravity"),
        ({"tool_frame": "panda_link7"}, "tool_frame"),
        ({"observer.torque": "effort"}, "observer.torque"),
        ({"law": "mine:law"}, "a law in Python cannot be exported"),
        ({"output": "position_array"}, "leave output out"),
    ],
)
def test_a_node_that_does_not_fit_is_refused(panda, values, words):
    with opened(panda()) as program:
        with pytest.raises(rd.RobodynError, match=words):
            attach(program, **values)
        attach(program).close()


def test_a_node_of_another_version_is_refused(panda, monkeypatch):
    with opened(panda()) as program:
        monkeypatch.setattr("robodyn_ros.control.shared_records.source_digest", lambda: b"later")
        with pytest.raises(rd.RobodynError, match="another version of robodyn_ros"):
            attach(program)


def test_activation_needs_true_positions_and_deactivation_leaves_gravity_alone(panda):
    robot = rd.load("panda")
    with opened(panda()) as program:
        assert program(Call.ACTIVATE, 0, HOME * np.nan)[0] == Cause.POSITION_NOT_FINITE
        assert program(Call.ACTIVATE, 0, np.degrees(HOME))[0] == Cause.POSITION_IMPOSSIBLE
        for start, home in (0.0, HOME), (0.2, HOME + 0.3 * SWEEP):
            gravity = robot.inverse_dynamics(home, 0 * home, 0 * home)
            code, first = program(Call.ACTIVATE, 0, home, 0 * home)
            assert code == 0 and np.abs(first - gravity).max() < 1e-9
            assert np.abs(program(Call.UPDATE, start, home, 0 * home)[1] - gravity).max() < 1e-9
            for k in range(1, 50):
                efforts = program(Call.UPDATE, start + 1e-3 * k, home + 1e-3, 0 * home)[1]
            gravity = robot.inverse_dynamics(home + 1e-3, 0 * home, 0 * home)
            assert np.abs(efforts - gravity).max() > 1.0
            assert np.abs(program(Call.DEACTIVATE)[1] - gravity).max() < 1e-9


def test_a_plan_beyond_the_mailbox_is_refused_and_one_that_fills_it_is_followed(panda, monkeypatch):
    with opened(panda("sanitizers")) as program:
        monkeypatch.setattr(rig, "Host", lambda *given: HostInC(program, *given))
        arm = LocalArm(PANDA)
        times = 0.01 * np.arange(1, 40_001)
        positions = HOME + 0.1 * np.outer(1 - np.cos(2 * np.pi * times / 4), SWEEP)
        with pytest.raises(rd.ArgumentError, match="the plugin takes 32,768: send fewer points"):
            arm.follow(times, positions)
        arm.follow(times[:32_400], positions[:32_400])
        assert np.abs(arm.advance(0.5).positions[-1] - positions[49]).max() < 1e-3


def test_a_jump_of_the_clock_is_forgotten_at_deactivation(panda):
    with opened(panda()) as program:
        host = attach(program)
        settings = parse(ControllerSettings, {**PANDA, "robot_adds_gravity": False})

        def trouble():
            return ask_here(host, settings, Request(Ask.REPORT)).trouble

        program(Call.ACTIVATE, 0, HOME, 0 * HOME)
        for time in 0.0, 0.001, 5.0, 5.001, 5.002, 5.003:
            program(Call.UPDATE, time, HOME, 0 * HOME)
        assert "jumped" in trouble()
        program(Call.DEACTIVATE)
        assert not trouble()
