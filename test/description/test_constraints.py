"""Mimics, locked joints and the floating base."""

import math

import numpy as np
import pytest
from description.samples import (
    chain,
    frame,
    joint,
    link,
    load,
    load_with_doubts,
    pendulum,
    pose,
    robot,
    torque,
)
from oracle import Oracle, assert_close

from robodyn_ros import ArgumentError
from robodyn_ros.model import FLOATING, WORLD, Mimic

OBLIQUE = '<axis xyz="1 -2 3"/>'
COUPLED = chain(
    '<mimic joint="j2" multiplier="-2" offset="0.3"/>',
    OBLIQUE,
    '<mimic joint="j3" multiplier="0.5" offset="0.1"/>',
    "",
    '<mimic joint="j0"/>',
    kinds=["prismatic", "revolute", "continuous", "revolute", "revolute"],
)


def test_mimic_chains_resolve_to_a_later_leader():
    model = load(COUPLED)
    assert model.joint_names == ("j1", "j3")
    assert model.bodies[0].mimic == model.bodies[4].mimic == Mimic(3, -1.0, 0.3 - 0.2)
    q, v, a = np.random.default_rng(0).normal(size=(3, 2))
    expected = Oracle(COUPLED, model.joint_names).inverse_dynamics(q, v, a)
    assert_close(torque(model, q, v, a), expected, 1e-12)


def test_a_mimic_on_a_fixed_joint_is_ignored():
    kinds = ["revolute", "fixed"]
    assert load(chain("", '<mimic joint="j0" offset="1"/>', kinds=kinds)) == load(
        chain("", "", kinds=kinds)
    )


def test_a_mimic_of_a_fixed_joint_stays_at_its_offset():
    kinds = ["revolute", "fixed", "revolute"]
    model = load(chain("", "", '<mimic joint="j1" offset="0.4"/>', kinds=kinds))
    assert model == load(chain("", "", "", kinds=kinds), locked={"j2": 0.4})


def test_a_massless_leader_is_loaded_by_its_mimic():
    follower = joint("k", "base", "b", inside='<mimic joint="j"/>', limit="")
    load(robot(frame("base"), frame("a"), link("b"), joint("j", "base", "a"), follower))


@pytest.mark.parametrize(("name", "free"), [("j1", 1), ("j3", 0)])
def test_a_locked_joint_is_the_free_one_held_still(name, free):
    whole, part = load(COUPLED), load(COUPLED, locked={name: 0.7})
    q, v, a = np.array([[0.7, 0.7], [0, 0], [0, 0]])
    q[free], v[free], a[free] = -0.4, 1.1, 2.3
    assert part.nv == 1
    assert_close(torque(part, [-0.4], [1.1], [2.3]), torque(whole, q, v, a)[[free]], 1e-12)
    for each in whole.links:
        assert_close(pose(part, [-0.4], each.name), pose(whole, q, each.name), 1e-12)


def test_a_planar_joint_locks_at_three_numbers():
    text = pendulum(OBLIQUE, "planar", "")
    held = load(text, locked={"j": [1, 2, 3]})
    assert_close(pose(held, [], "arm"), pose(load(text), [1, 2, 3], "arm"), 1e-14)


def test_a_mimic_may_be_locked_where_its_leader_puts_it():
    assert load(COUPLED, locked={"j3": 1, "j2": 0.6}) == load(COUPLED, locked={"j3": 1})


def test_locking_outside_the_limits_is_a_doubt():
    _, (doubt,) = load_with_doubts(pendulum(), locked={"j": 2.5})
    assert "2.5 is not from -2 to 2" in doubt


@pytest.mark.parametrize(
    ("locked", "cause"),
    [
        ({"j11": 0}, "unknown joint 'j11'. Did you mean 'j1'"),
        ({"j2": 0}, "'j2' mimics 'j3'; lock that one"),
        ({"j3": 1, "j2": 0}, "puts it at 0.6"),
        ({"j1": math.nan}, "a finite number"),
        ({"j1": None}, "a finite number"),
        ({"j1": "open"}, "a finite number"),
        ({"j1": [1, 2]}, "a finite number"),
        (["j1"], "must map joint names to positions"),
    ],
)
def test_bad_locks_are_refused(locked, cause):
    with pytest.raises(ArgumentError, match=cause):
        load(COUPLED, locked=locked)


def test_a_floating_base_carries_the_root():
    text = chain("", OBLIQUE, kinds=["fixed", "revolute"])
    model = load(text, floating_base=True)
    assert (model.bodies[0].name, model.bodies[0].joint, model.links[0].body) == ("", FLOATING, 0)
    q = np.array([1, 2, 3, 0.5, -0.5, 0.5, 0.5, 0.3])
    v, a = np.random.default_rng(0).normal(size=(2, 7))
    expected = Oracle(text, model.joint_names, floating_base=True).inverse_dynamics(q, v, a)
    assert_close(torque(model, q, v, a), expected, 1e-12)


def test_a_floating_base_replaces_the_mount_to_the_world():
    mount = joint("mount", "world", "l0", "fixed", '<origin xyz="0 0 1" rpy="1 0 0"/>')
    model = load(chain("").replace("</robot>", f"{mount}</robot>"), floating_base=True)
    assert model.bodies == load(chain(""), floating_base=True).bodies
    assert (model.links[0].name, model.links[0].body) == ("world", WORLD)


def test_a_robot_that_floats_already_gets_no_second_base():
    text = pendulum(kind="floating", limit="")
    assert load(text, floating_base=True) == load(text)


def test_a_floating_payload_does_not_stand_for_the_base():
    assert load(chain("", kinds=["floating"]), floating_base=True).nv == 12


def test_a_world_with_several_mounts_floats_as_a_whole():
    mounts = [joint(name, "world", name, "fixed") for name in "ab"]
    model, (doubt,) = load_with_doubts(robot(link("a"), link("b"), *mounts), floating_base=True)
    assert model.bodies[0].inertia.mass == 3
    assert "link 'world'" in doubt
