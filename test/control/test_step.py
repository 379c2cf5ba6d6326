"""What holds for the step under any requests and any measurements."""

import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from motions import HOME

import robodyn_ros as rd
from robodyn_ros.control.setup import structure_of
from robodyn_ros.control.step.step import run
from robodyn_ros.scalar.memory import Floats

RATE = 1000.0  # N·m/s
VALUES = {"robot_adds_gravity": False, "limits.effort_rate": RATE, "armature": 0.1}
ROBOT = rd.load("panda").with_armature(0.1)


def request(controller, random):
    modes = ["joint", "impedance", "hybrid", "guide"]
    goal = np.clip(HOME + random.normal(0, 0.4, 7), ROBOT.lower, ROBOT.upper)
    with suppress(rd.ArgumentError):
        [
            lambda: controller.move(goal, random.uniform(0.1, 2)),
            lambda: controller.follow([0.4, 0.9, 1.5], [goal, HOME, goal]),
            lambda: controller.reach(ROBOT.frame("panda_hand_tcp").pose(goal)),
            lambda: controller.apply(random.normal(0, 10, 6)),
            lambda: controller.retune({"mode": random.choice(modes)}),
            lambda: controller.retune({"gains.bandwidth": random.uniform(5, 60)}),
            lambda: controller.retune({"speed_scaling": random.choice([0.0, 0.5, 1.0])}),
            lambda: controller.retune(
                {"collision.reaction": random.choice(["none", "stop", "yield"])}
            ),
            controller.stop,
            controller.tare,
            controller.reset_fault,
            controller.reset_fault,
        ][random.integers(12)]()


def garbled(time, q, v, random):
    junk = random.choice([np.nan, np.inf, -1e300, 1e5, 3.0, 0.3], 7)
    junk[random.random(7) >= 0.3] = 0.0
    return [
        (time, q + np.nan_to_num(junk, nan=0.0), v, None),
        (time, q + junk, v, None),
        (time, q, v + junk, None),
        (time, q, None, None),
        (time + random.choice([-5.0, -1e-3, 0.05, 1e9]), q, v, None),
        (time, q, v, junk[:6]),
    ][random.integers(6)]


@pytest.mark.parametrize("seed", range(16))
def test_each_command_is_finite_and_inside_the_limits_and_a_stop_ends_at_rest(seed):
    random, controller = np.random.default_rng(seed), rd.Controller("panda", VALUES)
    simulator, last, trouble = rd.Simulator(ROBOT, HOME), None, 0
    for k in range(9000):
        state = 1e-3 * k, simulator.q, simulator.v, None
        if k < 5000:
            if random.random() < 0.01:
                request(controller, random)
            trouble = max(trouble - 1, 0) or (k > 0 and random.random() < 0.004) * random.integers(
                6
            )
            state = garbled(*state[:3], random) if trouble and seed % 4 else state
        elif k == 5000:
            controller.retune(
                {"mode": "joint", "gains.bandwidth": 45, "collision.reaction": "none"}
            )
            controller.reset_fault()
            controller.stop()
        with np.errstate(invalid="ignore"):
            tau = controller.step(*state)
        assert (np.abs(tau) <= ROBOT.effort_limit).all(), k
        assert last is None or np.abs(tau - last).max() <= 1.004e-3 * RATE, k
        simulator.step(last := tau)
    assert np.abs(simulator.v).max() < 1e-3 and not controller.moving


def test_the_same_function_runs_on_floats():
    compiled, plain = (
        rd.Controller("panda", VALUES | {"faults.check_gravity": False}) for _ in "ab"
    )
    host, simulator = plain._host, rd.Simulator(ROBOT, HOME)
    structure = structure_of(host.arm, plain._settings)
    events = {
        2: lambda c: c.move(HOME + 0.3, 0.8),
        30: lambda c: c.retune({"mode": "impedance"}),
        40: lambda c: c.retune({"mode": "guide"}),
    }
    for k in range(50):
        for controller in (compiled, plain) if k in events else ():
            events[k](controller)
        q, v, host.cells[host.time_cell] = simulator.q, simulator.v, 1e-3 * k
        memories = [Floats(x) for x in host._bound._memories]
        on_floats = run(host.arm.model, structure, memories, q.tolist(), v.tolist())
        simulator.step(tau := compiled.step(1e-3 * k, q, v))
        assert on_floats == pytest.approx(tau, abs=1e-9)
    assert np.abs(tau - ROBOT.gravity_torque(HOME)).max() > 0.1


def test_a_step_keeps_no_memory():
    controller, rest = rd.Controller("panda", VALUES), 0 * HOME
    controller.step(0.0, HOME, rest)
    tracemalloc.start()
    for k in range(1, 2000):
        controller.step(1e-3 * k, HOME, rest)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000  # its result, and this loop's numbers
