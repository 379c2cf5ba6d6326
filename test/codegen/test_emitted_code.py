"""Compiled graphs against the same functions on floats."""

import math

import numpy as np
import pytest

from robodyn_ros import scalar
from robodyn_ros.codegen import Kernel, ir, jit, pieces, trace


def compiled(function, size, results, backend):
    return Kernel(trace(lambda _, x: [function(x)], {"x": (size,)}, [(results,)]), backend).bind()


@pytest.mark.parametrize("scale", [1e-8, 1, 10, 1e4])
def test_sine_cosine_and_arctangent_are_exact_to_rounding(backend, scale):
    call = compiled(lambda x: [scalar.sin(x[0]), scalar.cos(x[0]), scalar.atan2(*x)], 2, 3, backend)
    x = scale * np.random.default_rng(0).normal(size=(2000, 2))
    x[:9] = [[k * math.pi / 2, k % 3 - 1] for k in range(-4, 5)]
    wanted = np.transpose([np.sin(x[:, 0]), np.cos(x[:, 0]), np.arctan2(*x.T)])
    assert np.abs(call(x) - wanted).max() < 1e-15
    assert np.abs([call(row) for row in x] - wanted).max() < 1e-15


OPERATIONS = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: -a * b,
    lambda a, b: a / (1.0 + b * b),
    lambda a, b: scalar.sin(a) * scalar.cos(-b),
    lambda a, b: scalar.sqrt(1.0 + scalar.magnitude(a)),
    lambda a, b: scalar.clip(a, -1.0, scalar.magnitude(b)),
    lambda a, b: scalar.where(scalar.less(a, b), 0.0 * a + b, 1.0 * a - 0.0),
]


def random_function(seed):
    def function(x):
        random, values = np.random.default_rng(seed), [*x, 0.0, 1.0, -1.0, 0.5]
        for _ in range(60):
            a, b = (values[k] for k in random.integers(len(values), size=2))
            values.append(OPERATIONS[random.integers(len(OPERATIONS))](a, b))
        return values[-10:]

    return function


@pytest.mark.parametrize("seed", range(15))
def test_random_expressions(backend, seed):
    function, x = random_function(seed), np.random.default_rng(seed).normal(size=(11, 4))
    call, wanted = compiled(function, 4, 10, backend), np.array([function(r.tolist()) for r in x])
    assert call(x) == pytest.approx(wanted, abs=1e-12)
    assert call(x[0]) == pytest.approx(wanted[0], abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_values_survive_between_small_pieces_that_reuse_their_slots(monkeypatch, seed):
    monkeypatch.setattr(pieces, "_PIECE", 4)
    monkeypatch.setenv("ROBODYN_CACHE", "")  # which may hold this program in larger pieces

    def function(x):
        before, inner = random_function(seed)(x), scalar.subroutine(random_function(seed + 50))

        def step(state):
            mixed = [scalar.sin(a + b) for a, b in zip(inner(state[:4]), before, strict=True)]
            return [*mixed[-4:], state[4] + 1.0], scalar.less(1.5, state[4])

        return [*inner(scalar.repeat(step, [*x, 0.0])[:4]), *before]

    x = np.random.default_rng(seed).normal(size=(11, 4))
    call, wanted = compiled(function, 4, 20, "llvm"), np.array([function(r.tolist()) for r in x])
    assert call(x) == pytest.approx(wanted, abs=1e-10)
    assert call(x[0]) == pytest.approx(wanted[0], abs=1e-10)


def test_the_code_does_not_grow_with_the_columns():
    def program(columns):
        return trace(lambda _, x, k: [[x[0] * k]], {"x": (1,)}, [(1, columns)], columns=columns)

    few, many = (ir.modules(program(columns), 4)[0].count("\n") for columns in (9, 301))
    assert few == many
    assert Kernel(program(301), "llvm").bind()([2.0])[0].tolist() == [*range(0, 602, 2)]


def test_lanes_that_loop_for_different_counts(backend):
    def halvings(x):
        def step(state):
            return [state[0] / 2.0, state[1] + 1.0], scalar.less(state[0], 2.0)

        return scalar.repeat(step, [x[0], 0.0])[1:]

    x = 1.5 * 2.0 ** np.random.default_rng(0).integers(0, 30, (21, 1))
    assert (compiled(halvings, 1, 1, backend)(x) == np.ceil(np.log2(x))).all()


def test_lanes_that_branch_differently_and_repeat_the_work_of_a_branch(backend):
    def function(x):
        inside = scalar.only_if(scalar.less(0.0, x[0]), lambda: [scalar.sin(x[1]) * x[0]], [x[1]])
        return [*inside, scalar.sin(x[1]) * x[0]]

    x = np.random.default_rng(0).normal(size=(64, 2))
    x[:24, 0] = -np.abs(x[:24, 0])
    product = np.sin(x[:, 1]) * x[:, 0]
    wanted = np.c_[np.where(x[:, 0] > 0, product, x[:, 1]), product]
    call = compiled(function, 2, 2, backend)
    for found in call(x), [call(row) for row in x], [function(row.tolist()) for row in x]:
        assert np.abs(found - wanted).max() < 1e-15


def test_a_symbol_cannot_steer_python():
    with pytest.raises(TypeError):
        trace(lambda _, x: [[1.0 if x[0] else 0.0]], {"x": (1,)}, [(1,)])


def test_work_on_parameters_alone_is_done_when_they_are_bound(backend):
    def function(p, x):
        gain = (p[0] - 2.0 * p[1]) / p[2]
        return [[gain * x[0], -gain, scalar.where(p[2], 1.0, 2.0)]]

    kernel = Kernel(trace(function, {"x": (1,)}, [(3,)], 3), backend)
    assert kernel.operations == 2
    assert kernel.bind([1.0, 2.0, 4.0])([2.0]).tolist() == [-1.5, 0.75, 1.0]
    assert kernel.bind([1.0, 2.0, 0.0])([[2.0]]).tolist() == [[-math.inf, math.inf, 2.0]]


@pytest.mark.parametrize("lanes", [2, 4, 8])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_rows_go_through_the_lanes_of_any_processor(monkeypatch, lanes, size):
    monkeypatch.setattr(jit, "host_lanes", lambda: lanes)
    call = compiled(lambda x: [-y for y in x[::-1]], size, size, "llvm")
    for rows in range(20):
        x = np.arange(float(rows * size)).reshape(rows, size)
        assert np.array_equal(call(x), -x[:, ::-1])
