"""rd.Client, against real nodes."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pinocchio as pin
import pytest

pytest.importorskip("rclpy")

from browser import command
from rclpy.serialization import deserialize_message
from running import HOME, connect, script, start
from std_srvs.srv import SetBool, Trigger
from topics import CONTROLLER, SIMULATOR

import robodyn_ros as rd
from robodyn_ros.control.step.servo.records import Kind
from robodyn_ros.control.targets import Target
from robodyn_ros.description import urdf_text
from robodyn_ros.ros.client.streaming import serialised
from robodyn_ros.ros.tools.handle import HandleGoals
from robodyn_ros.ros.tools.sandbox import Sandbox
from robodyn_ros.ros.transport.targets import addressed

HOME = np.array(HOME)
FAR = HOME + np.array([2.0, 0, 0, 0, 0, 0])
SLOWLY = 900.0  # s, which the simulator cannot run through while a test waits for DDS


@pytest.fixture(scope="module")
def nodes():
    with Sandbox() as sandbox:
        ours = {"start_enabled": False, "collision.reaction": "stop"}
        start(sandbox, {"urdf": "ur5e"}, ours, {"initial_positions": HOME})
        yield sandbox


@pytest.fixture
def arm(nodes):
    with connect(nodes) as arm:
        arm.enable()
        arm.wait()
        arm.move(HOME, 0.1 + np.abs(arm.positions - HOME).max() ** 0.5)
        arm.wait()
        yield arm


def test_it_moves_the_arm_and_knows_its_state(arm):
    goal = HOME + 0.2
    arm.move(goal, 0.6)
    assert arm.moving
    arm.wait()
    assert not arm.moving and arm.fault is None
    assert arm.positions == pytest.approx(goal, abs=1e-3)
    assert arm.reference == pytest.approx(goal, abs=1e-9)
    assert np.abs(arm.velocities).max() < 0.01 and np.abs(arm.wrench).max() < 1
    model = pin.buildModelFromXML(urdf_text("ur5e"))
    pin.framesForwardKinematics(model, data := model.createData(), goal)
    pose = data.oMf[model.getFrameId("tool0")].homogeneous
    assert arm.pose == pytest.approx(pose, abs=1e-3)
    pose[2, 3] += 0.05
    arm.reach(pose)
    arm.wait()
    assert arm.pose == pytest.approx(pose, abs=1e-3)


def test_it_follows_timed_poses(arm):
    first, corner = arm.pose, arm.pose
    corner[0, 3] -= 0.05
    arm.reach([corner, first], times=[0.5, 4.0])
    while arm.moving and arm.pose[0, 3] > corner[0, 3] + 0.01:
        assert arm.pose[1:3, 3] == pytest.approx(first[1:3, 3], abs=1e-3)  # on a straight line
    assert arm.moving
    arm.wait()
    assert arm.pose == pytest.approx(first, abs=1e-3)
    with pytest.raises(rd.ArgumentError, match="2 times need as many poses"):
        arm.reach(first, times=[1.0, 2.0])


def test_the_viewer_s_handle_prints_a_refusal_and_leaves_its_motion_running(arm, nodes, capsys):
    pose, goals = arm.pose, HandleGoals("/")
    pose[2, 3] += 0.05
    with nodes.domain.entered():
        goals.reach(np.array([5.0, 0, 0, 0, 0, 0, 1]))
    assert "refused the pose" in capsys.readouterr().out
    goals.reach(pose)
    goals.close()
    arm.wait()
    assert arm.pose == pytest.approx(pose, abs=1e-3)


def test_each_kind_of_target_arrives(arm):
    arm.servo_joints(HOME + 0.05)
    assert arm.moving
    arm.wait()
    assert arm.positions == pytest.approx(HOME + 0.05, abs=1e-3)
    arm.servo_joints([HOME + 0.02, HOME], times=[0.1, 0.3])
    arm.wait()
    assert arm.positions == pytest.approx(HOME, abs=1e-3)
    low, high = arm.pose, arm.pose
    high[2, 3] += 0.03
    for send, there in (
        (lambda: arm.servo_pose(high), high),
        (lambda: arm.servo_pose([high, low], times=[0.1, 0.4]), low),
    ):
        send()
        arm.wait()
        assert arm.pose == pytest.approx(there, abs=1e-3)
    arm.servo_twist([0, 0, 0.1, 0, 0, 0])
    arm.wait()
    assert arm.pose[2, 3] > low[2, 3] + 0.003
    arm.servo_velocity([0.3, 0, 0, 0, 0, 0])
    arm.wait()
    assert arm.positions[0] > 0.01
    with pytest.raises(rd.ArgumentError, match="finite"):
        arm.servo_joints([np.nan] * 6)


def test_a_stop_is_not_overtaken_by_the_target_before_it(arm):
    arm.retune({"servo.speed": 0.02})  # or the arm gets far while the stop is on its way
    try:
        for _ in range(10):
            arm.servo_joints(FAR)
            arm.stop()
            arm.wait()
    finally:
        arm.retune({"servo.speed": 1.5})
    assert np.abs(arm.positions - HOME).max() < 0.3


@pytest.mark.parametrize("names", [("a",), ("jö", "shoulder", "x" * 11)])
@pytest.mark.parametrize("rows", [None, 1, 4])
@pytest.mark.parametrize("kind", [Kind.JOINTS, Kind.VELOCITY, Kind.POSE, Kind.TWIST])
def test_targets_are_written_as_rclpy_reads_them(kind, rows, names):
    rng, width = np.random.default_rng(0), {Kind.POSE: 7, Kind.TWIST: 6}.get(kind, len(names))
    timed = rows and kind in (Kind.JOINTS, Kind.POSE)
    times = np.linspace(-0.3, 2.7, rows) if timed else None
    target = Target(kind, rng.normal(size=(rows if timed else 1, width)), times, names)
    (topic, raw), (their_topic, message) = serialised(target), addressed(target)
    assert topic == their_topic and deserialize_message(raw, type(message)) == message


def test_each_of_many_goals_at_once_gets_its_own_answer(arm, nodes):
    def cause(client, joint):
        goal = HOME.copy()
        goal[joint] = 50
        with pytest.raises(rd.ArgumentError) as refusal:
            client.move(goal, 100)
        return str(refusal.value)

    with connect(nodes) as other, ThreadPoolExecutor(7) as pool:
        causes = pool.map(cause, [arm, other] * 6, [*range(6)] * 2)
        good = pool.submit(arm.move, HOME + 0.05, 0.4)
        for name, words in zip(arm.joint_names * 2, causes, strict=True):
            assert name in words
        good.result()
        arm.wait()
    assert arm.positions == pytest.approx(HOME + 0.05, abs=1e-3)


def test_parameters_change_together_or_not_at_all(arm):
    with pytest.raises(rd.ArgumentError, match="Did you mean 'speed_scaling'"):
        arm.retune({"speed_scalin": 0.5})
    with pytest.raises(rd.ArgumentError, match="urdf is fixed"):
        arm.retune({"speed_scaling": 0.5, "urdf": "panda"})
    assert "speed_scaling" not in arm.parameters
    arm.retune({"speed_scaling": np.float32(0), "urdf": "ur5e"})
    arm.move(HOME + 0.1, 0.4)
    with pytest.raises(TimeoutError):
        arm.wait(0.6)
    arm.retune({"speed_scaling": 1})
    arm.wait()
    assert arm.positions == pytest.approx(HOME + 0.1, abs=1e-3)


def test_wait_raises_if_the_arm_does_not_get_there(arm, nodes):
    for service, kind, request, words in (
        ("stop", Trigger, {}, "stopped"),
        ("enable", SetBool, {"data": False}, "disabled"),
    ):
        arm.move(FAR, SLOWLY)
        nodes.call(kind, f"{CONTROLLER}/{service}", **request)
        with pytest.raises(rd.RobodynError, match=f"ended early.*{words}"):
            arm.wait()
        arm.wait()
    with pytest.raises(rd.ArgumentError, match="disabled"):
        arm.move(HOME, 1.0)
    arm.enable()
    arm.move(FAR, SLOWLY)
    nodes.set_parameters(SIMULATOR, {"push.force": [0.0, 0.0, 150.0], "push.duration": 0.1})
    nodes.call(Trigger, f"{SIMULATOR}/push")
    with pytest.raises(rd.RobodynError, match="collision"):
        arm.wait()
    nodes.until(lambda: not arm.moving and np.abs(arm.wrench).max() < 5, "the push to end")
    arm.reset_fault()
    assert arm.fault is None


def test_leaving_the_block_stops_its_own_motion_only(arm, nodes):
    with connect(nodes) as mover:
        mover.move(FAR, SLOWLY)
        connect(nodes).close()
        with pytest.raises(TimeoutError):
            mover.wait(0.2)
    arm.wait(10)
    assert arm.positions[0] < 1.0
    with pytest.raises(rd.RobodynError, match="closed"):
        mover.move(HOME, 1.0)


def test_a_thread_that_streams_cannot_start_the_arm_while_the_block_ends(arm, nodes):
    def stream():
        for _ in range(50_000):
            mover.servo_joints(FAR)
            time.sleep(1e-3)

    with ThreadPoolExecutor(1) as pool:
        with connect(nodes) as mover:
            streaming = pool.submit(stream)
            nodes.until(lambda: arm.moving, "the motion")
        assert "closed" in str(streaming.exception())
    arm.wait(10)
    assert arm.positions[0] < 1.5


@pytest.mark.parametrize("name", ["positions", "fault", "parameters"])
def test_a_thread_that_reads_while_the_block_ends_hears_that_it_is_closed(nodes, name):
    def read(reader, began):
        while True:
            getattr(reader, name)
            began.set()

    with ThreadPoolExecutor(4) as pool:
        with connect(nodes) as reader:
            events = [threading.Event() for _ in range(4)]
            readings = [pool.submit(read, reader, began) for began in events]
            assert all(began.wait(30) for began in events)
        for reading in readings:
            with pytest.raises(rd.RobodynError, match="closed"):
                reading.result()


def test_a_stop_from_another_thread_is_no_arrival(arm):
    """Or a script would go on to its next motion after its watchdog has stopped the arm."""
    with ThreadPoolExecutor(1) as watchdog:
        for halt, words in (arm.stop, "stopped"), (arm.disable, "disabled"):
            arm.move(FAR, SLOWLY)
            watchdog.submit(halt).result()
            watchdog.submit(arm.wait).result()
            with pytest.raises(rd.RobodynError, match=f"ended early.*{words}"):
                arm.wait()
            arm.wait()


OPENING = f"""
import sys, threading, time, robodyn_ros as rd
def go():
    global arm
    arm = rd.Client(timeout=60)
    arm.move({FAR.tolist()}, {SLOWLY})
    print("moving")
def stream():
    try:
        while True:
            arm.servo_velocity([0.03, 0, 0, 0, 0, 0]); time.sleep(0.002)
    except rd.RobodynError as error:
        assert "Ctrl-C" in str(error)
def idle():
    for _ in range(600):
        time.sleep(0.1)
"""
CAUGHT = "\nexcept BaseException:\n    print('caught'); sys.stdin.read()"
PROGRAMS = {
    "waiting": "try:\n    go(); arm.wait()" + CAUGHT,
    "sleeping": "try:\n    go(); idle()" + CAUGHT,
    "with a thread that streams": "try:\n"
    "    go(); threading.Thread(target=stream, daemon=True).start(); idle()" + CAUGHT,
    "with a later handler": "import signal\narm = rd.Client(timeout=60)\n"
    "signal.signal(signal.SIGINT, lambda *_: sys.exit())\n"
    f"try:\n    arm.move({FAR.tolist()}, {SLOWLY}); print('moving'); idle()" + CAUGHT,
    "with its own node": "import rclpy; rclpy.init(); node = rclpy.create_node('mine')\n"
    "node.create_timer(0.01, lambda: arm.positions)\n"
    "try:\n    go(); rclpy.spin(node)"  # rclpy shuts down in another thread
    + CAUGHT.replace(
        "print(",
        "any(time.sleep(0.01) or not rclpy.ok() for _ in range(999))\n"
        "    assert not rclpy.ok(); print(",
    ),
    "in a notebook": "import signal; from IPython import InteractiveShell\n"
    "shell = InteractiveShell.instance(user_ns={'go': go, 'idle': idle})\n"
    "sys.stdout, out = open('/dev/null', 'w'), sys.stdout; shell.run_cell('go()')\n"
    "signal.signal(signal.SIGINT, signal.default_int_handler)  # as ipykernel does\n"
    "shell.user_ns['out'] = out; shell.run_cell('print(\"moving\", file=out); idle()')\n"
    "print('caught', file=out); sys.stdin.read()",
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_ctrl_c_stops_the_arm_although_the_program_goes_on(arm, nodes, program):
    if "notebook" in program:
        pytest.importorskip("IPython")
    with script(nodes, OPENING + PROGRAMS[program]) as process:
        assert process.stdout.readline() == "moving\n", process.stderr.read()
        nodes.until(lambda: arm.moving, "the motion")
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "caught\n", process.stderr.read()
        arm.wait(10)
        assert process.poll() is None and arm.positions[0] < 1.0
        assert "Error" not in process.communicate()[1] and process.returncode == 0


def test_after_ctrl_c_other_threads_move_the_arm_once_it_is_enabled_again(arm):
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        assert "enable()" in str(pool.submit(arm.move, FAR, SLOWLY).exception())
        assert not arm.moving
        arm.move(HOME + 0.02, 0.3)
        arm.enable()
        pool.submit(arm.move, HOME + 0.05, 0.5).result()
    arm.wait()
    assert arm.positions == pytest.approx(HOME + 0.05, abs=1e-3)


def test_the_end_of_a_program_stops_the_arm(arm, nodes):
    with script(nodes, OPENING + "go()") as process:
        assert process.communicate() == ("moving\n", "")
    arm.wait(10)
    assert arm.positions[0] < 1.0


def test_send_leaves_the_arm_moving_or_gives_the_cause(arm, nodes, tmp_path, capfd):
    header = ",".join(["time", *(f"{name}.position" for name in arm.joint_names)])
    for goal, status in (HOME + 30, 1), (HOME + 0.3, 0):
        rows = [[0, *HOME], [2, *goal]]
        np.savetxt(tmp_path / "a.csv", rows, delimiter=",", header=header, comments="")
        with command("send", tmp_path / "a.csv", env=nodes.domain.environment) as sender:
            assert sender.wait() == status
    assert "refused it: joint" in capfd.readouterr().err
    nodes.until(lambda: np.abs(arm.positions - goal).max() < 1e-3, "the arm to get there")


def test_an_absent_controller_is_named_with_the_one_that_runs(nodes):
    with pytest.raises(rd.RobodynError, match=r"/left/robodyn_controller is not running"):
        connect(nodes, "left", timeout=0.5)
    with pytest.raises(rd.ArgumentError, match="namespace"):
        rd.Client("left arm")


def test_a_controller_that_dies_is_an_error_for_every_verb(client):
    controller = start(client, {"urdf": "two_link"})
    client.report(CONTROLLER, state="active")
    arm = connect(client, timeout=3)
    arm.move([0.5, 0.5], 60)
    os.kill(controller.process.pid, signal.SIGKILL)
    with pytest.raises(rd.RobodynError, match="has ended, or hangs"):
        arm.wait()
    with ThreadPoolExecutor(3) as pool:
        uses = lambda: arm.positions, lambda: arm.servo_joints([0, 0]), arm.stop
        for failure in [pool.submit(use) for use in uses]:
            assert "has not answered" in str(failure.exception())
    arm.close(stop=False)
