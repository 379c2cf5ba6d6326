"""The exported functions beside rd.Controller, which gets the same calls."""

import ctypes
import re
import subprocess

import numpy as np
import pytest
from exported import BUILDS, STRICT, Both, Call, Program, built, export
from motions import HOME

import robodyn_ros as rd
from robodyn_ros import scalar
from robodyn_ros.codegen import c_source, trace
from robodyn_ros.control.step.codes import Cause

pytestmark = pytest.mark.export


def exercise(both):
    home = both.simulator.q.copy()
    both.run(0.2)
    for k in range(15):
        both.servo_joints(home + 0.02 * k)
        both.run(0.033)
    assert np.abs(both.simulator.q - home).min() > 0.1
    both.servo_joints(home + 1e30)
    both.run(0.1)
    both.stop()
    both.run(0.6)
    assert not both.controller.moving
    for k in range(8):
        both.servo_pose([0.4, 0.02 * k, 0.4, 1.002, 0, 0, 0])
        both.run(0.1, garble=lambda q, v, k=k: (q, v if k % 4 else None))
    both.run(0.003, garble=lambda q, v: (q * np.nan, v))
    assert "not finite" in both.controller.fault
    both.run(0.8)
    both.reset_fault()
    both.servo_joints(home)
    both.run(0.2)
    both.time += 5.0
    both.run(0.5)
    assert both.controller.fault is None
    both.run(0.7, push=-400.0 * np.eye(len(home))[0])
    assert both.controller.fault


@pytest.mark.parametrize("build", BUILDS)
def test_streams_stops_and_faults_give_the_torques_of_python(panda, build):
    with Program(panda(build), 7) as program:
        exercise(Both(program, "panda", {"robot_adds_gravity": False}))


def test_the_exported_parameters_count(builds):
    values = {
        "robot_adds_gravity": False,
        "mode": "impedance",
        "law": "computed_torque",
        "payload.mass": 0.05,
        "limits.effort_rate": 2000.0,
    }
    with Program(built(builds / "ur5e", values | {"urdf": "ur5e"}, "gcc"), 6) as program:
        exercise(Both(program, "ur5e", values))


def test_malformed_targets_are_ignored(panda):
    with Program(panda(), 7) as program:
        both = Both(program, "panda", {"robot_adds_gravity": False})
        both.run(0.01)
        program(Call.SERVO_JOINTS, q=HOME + np.array([0.3] * 6 + [np.nan]))
        both.run(0.05)
        for pose in (
            [0.4, 0, 0.4, 0, 0, 0, 0],
            [np.inf, 0, 0.4, 1, 0, 0, 0],
            [0.4, 0, 0, 2, 0, 0, 0],
        ):
            program(Call.SERVO_POSE, six=pose)
            both.run(0.05)


@pytest.mark.parametrize("first", [HOME * np.nan, np.degrees(HOME)])
def test_a_first_state_that_cannot_be_true_gives_a_code_and_the_next_one_counts(panda, first):
    with Program(panda(), 7) as program:
        assert program(Call.STEP, 0.0, first, 0 * HOME)[0] != 0
        both = Both(program, "panda", {"robot_adds_gravity": False})
        both.run(0.01)
        both.servo_joints(HOME + 0.1)
        both.run(0.1)


@pytest.mark.parametrize("interval", [1.0, -1e-3])  # in ms, and backward
def test_a_time_that_is_not_in_seconds_is_a_fault_and_the_arm_is_held(panda, interval):
    simulator = rd.Simulator(rd.load("panda"), HOME)
    with Program(panda("sanitizers"), 7) as program:

        def codes(times):
            for time in times:
                code, efforts = program(Call.STEP, time, simulator.q, simulator.v)
                simulator.step(efforts + np.array([2, 2, 2, 2, 0, 0, 0]))
                yield code

        found = [*codes(interval * np.arange(300))]
        assert found == [0] * 6 + [Cause.CLOCK_JUMPED] * 294
        program(Call.RESET_FAULT)
        program(Call.SERVO_JOINTS, q=HOME + 0.1)
        assert set(codes(interval * np.arange(300, 500))) == {Cause.CLOCK_JUMPED}
        assert np.abs(simulator.q - HOME).max() < 0.01
        assert set(codes(1e3 + 1e-3 * np.arange(100))) == {Cause.CLOCK_JUMPED}
        program(Call.RESET_FAULT)
        program(Call.SERVO_JOINTS, q=HOME + 0.1)
        assert not any(codes(1e3 + 1e-3 * np.arange(100, 700)))
        assert np.abs(simulator.q - HOME - 0.1).max() < 0.01


def test_it_needs_only_libm_and_has_no_global_state(tmp_path):
    assert export(tmp_path / "c", {"urdf": "ur5e", "robot_adds_gravity": True}) == 0
    assert {x.name for x in (tmp_path / "c").iterdir()} == {f"robodyn_controller.{x}" for x in "ch"}
    words = ["gcc", *STRICT, "-fno-stack-protector", "-c", "c/robodyn_controller.c", "-o", "c.o"]
    subprocess.run(words, cwd=tmp_path, check=True)
    symbols = subprocess.check_output(["nm", "c.o"], cwd=tmp_path, text=True)
    libm = {"atan2", "cos", "fmax", "fmin", "hypot", "rint", "sin", "sqrt"}
    assert {"sin"} < set(re.findall(r" U (\w+)", symbols)) <= libm | {"memcpy", "memset"}
    assert set(re.findall(r" (\w) ", symbols)) == {"U", "T", "t", "r"}  # none is writable


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_its_own_sine_and_cosine_are_exact_to_rounding(tmp_path, compiler):
    program = trace(lambda _, x: [[scalar.sin(x[0]), scalar.cos(x[0])]], {"x": (1,)}, [(2,)])
    body = c_source.Function(program, ["x", "y"], [])
    (tmp_path / "a.c").write_text(
        f"#include <math.h>\n#define PIECE static void\n{body.text}"
        f"void f(double *x, double *y) {{ double s[{body.scratch}]; body(x, y, s); }}\n"
    )
    words = [compiler, "-std=c99", "-O2", "-shared", "-fPIC", "a.c", "-lm", "-o", "a.so"]
    subprocess.run(words, cwd=tmp_path, check=True)
    f, random = ctypes.CDLL(tmp_path / "a.so").f, np.random.default_rng(0)
    spread = np.outer([1e-8, 1, 10, 1e4, 1e5, 1e18], random.normal(size=1000)).ravel()
    x = np.array([*spread, *np.pi / 4 * np.arange(-16, 17), 99999.99, -99999.99, np.nan])
    y = np.zeros((len(x), 2))
    for k, row in enumerate(y):
        f(x[k:].ctypes, row.ctypes)
    np.testing.assert_allclose(y, np.c_[np.sin(x), np.cos(x)], rtol=0, atol=4e-16)
