"""Cost grows as the algorithm does. Counts of operations stand for times."""

import re

import numpy as np
import pytest
from description.samples import chain, forest
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd
from robodyn_ros.dynamics import rnea
from robodyn_ros.robot import recipes


def operations(robot, recipe):
    return robot._compiled.kernels.kernel(recipe).operations


@pytest.mark.parametrize("recipe", [recipes.inverse, recipes.forward])
def test_each_joint_adds_the_same_work(recipe, monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")
    small, middle, large = (operations(rd.load(chain(*[""] * n)), recipe) for n in (15, 30, 60))
    assert large - middle == pytest.approx(2 * (middle - small), rel=0.02)


@pytest.mark.parametrize(
    ("recipe", "most"),
    [(recipes.inverse, 700), (recipes.forward, 1300), (recipes.mass_matrix, 400)],
)
def test_the_pandas_geometry_folds(recipe, most):
    assert operations(rd.load("panda"), recipe) < most


def test_a_payload_compiles_nothing():
    robot = rd.load("panda")
    other = robot.with_payload("panda_hand", 1.0).with_armature(0.1).with_gravity([0, 1, 0])
    assert other._compiled.kernels is robot._compiled.kernels


def test_a_chain_past_the_budget_of_crba_agrees_with_pinocchio():
    robot = rd.load(text := chain(*[""] * 60))
    oracle, (q, v, a) = (
        Oracle(text, robot.joint_names),
        random_state(robot, np.random.default_rng(0)),
    )
    assert_close(robot.mass_matrix(q), oracle.mass_matrix(q))
    assert_close(robot.inverse_dynamics(q, v, a), oracle.inverse_dynamics(q, v, a))
    assert_close(robot.forward_dynamics(q, v, a), oracle.forward_dynamics(q, v, a))


def test_the_code_of_a_long_chain_hardly_grows(monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")
    short, long = (operations(rd.load(chain(*[""] * n)), recipes.forward) for n in (75, 300))
    assert long - short == 3 * 225  # a sine, a cosine, and reading the result


@pytest.mark.parametrize("floating_base", [False, True])
@pytest.mark.parametrize("rpy", ["0.4 -0.5", f"{np.pi / 2} 0"])
def test_forward_dynamics_of_a_long_chain(backend, floating_base, rpy):
    text = re.sub(r'rpy="0.4 -0.5 [^"]*', f'rpy="{rpy} 0', chain(*[""] * 70))
    robot, random = rd.load(text, floating_base=floating_base), np.random.default_rng(1)
    oracle, states = Oracle(text, robot.joint_names, floating_base), []
    for _ in range(5):
        states.append(state := random_state(robot, random))
        assert_close(robot.forward_dynamics(*state), oracle.forward_dynamics(*state))
    batch = robot.forward_dynamics(*map(np.array, zip(*states, strict=True)))
    assert_close(batch, [oracle.forward_dynamics(*state) for state in states])


@pytest.mark.parametrize("links", [0, 2, 20])
def test_forward_dynamics_of_a_large_forest_undoes_inverse_dynamics(links):
    plain, random = rd.load(forest(66, links)), np.random.default_rng(2)
    changed = plain.with_payload("l9", 3, [0.1, 0.2, 0.3]).with_gravity([1, 2, 3])
    wrenches = {f"l{3 * k}": random.normal(size=6) for k in range(links)}
    for robot in plain, changed.with_armature(random.uniform(size=plain.nv)):
        model, (q, v, a) = robot._compiled.model, random_state(robot, random)
        tau = rnea(model, [*q], [*v], [*a], recipes.applied(model, wrenches, wrenches.values()))
        assert_close(robot.forward_dynamics(q, v, tau, wrenches), a)
        assert_close(robot.forward_dynamics(q, [0 * v, v], tau, wrenches)[1], a)
