"""Cost grows as the algorithm does. Counts of operations stand for times."""

import numpy as np
import pytest
from description.samples import chain
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd
from robodyn_ros.robot import recipes


def operations(robot, recipe):
    return robot._compiled.kernels.kernel(recipe).operations


@pytest.mark.parametrize("recipe", [recipes.inverse, recipes.forward])
def test_each_joint_adds_the_same_work(recipe, monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")
    small, middle, large = (operations(rd.load(chain(*[""] * n)), recipe) for n in (10, 20, 40))
    assert large - middle == pytest.approx(2 * (middle - small), rel=0.02)


@pytest.mark.parametrize(
    ("recipe", "most"),
    [(recipes.inverse, 1050), (recipes.forward, 2100), (recipes.mass_matrix, 900)],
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
