"""The forms that published files take, and what each must give."""

import math
from dataclasses import astuple

import numpy as np
import pytest
from description.samples import (
    LIMIT,
    chain,
    frame,
    joint,
    link,
    load,
    load_with_doubts,
    pendulum,
    pose,
    robot,
    rows,
    torque,
)
from oracle import Oracle, assert_close

import robodyn_ros as rd
from robodyn_ros.dynamics import crba
from robodyn_ros.model import WORLD, Limits, configuration
from robodyn_ros.spatial import Inertia, Transform

Z = '<axis xyz="0 0 1"/>'
QUARTER = "1.5707963267949"


def test_rotated_inertial_frame_turns_the_tensor():
    arm = link("arm", origin=f'rpy="0 0 {QUARTER}"')
    inertia = load(pendulum(Z, arm=arm)).bodies[0].inertia
    assert rows(inertia.rotational) == np.diag([2, 1, 2.5]).tolist()


def test_rotated_inertial_frame_leaves_the_centre_of_mass():
    arm = link("arm", origin=f'xyz="1 0 0" rpy="0 0 {QUARTER}"')
    assert list(load(pendulum(Z, arm=arm)).bodies[0].inertia.moment) == [1.5, 0, 0]


def test_inertial_without_origin_is_at_the_link_frame():
    assert load(pendulum(arm=link("arm", origin=None))) == load(
        pendulum(arm=link("arm", origin='xyz="0 0 0" rpy="0 0 0"'))
    )


@pytest.mark.parametrize("axis", ['<axis xyz="2 0 0"/>', "<axis/>", ""])
def test_axis_is_normalised_and_x_by_default(axis):
    assert crba(load(pendulum(axis)), [0.3])[0][0] == pytest.approx(1.375, rel=1e-15)


@pytest.mark.parametrize("kind", ["revolute", "continuous", "prismatic"])
@pytest.mark.parametrize(
    "axis",
    ["1 0 0", "-1 0 0", "0 3 0", "0 -1 0", "0 0 1", "0 0 -1", "1 1 0", "1 -2 3", "1e-7 0 -1"],
)
def test_any_axis_agrees_with_pinocchio(axis, kind):
    inside = f'<axis xyz="{axis}"/>'
    text = chain('<axis xyz="0 1 0"/>', inside, "", inside, kinds=["revolute", kind, "fixed", kind])
    model = load(text)
    oracle = Oracle(text, model.joint_names)
    q, v, a = np.random.default_rng(1).normal(size=(3, 3))
    assert_close(torque(model, q, v, a), oracle.inverse_dynamics(q, v, a), 1e-12)
    for each in model.links:
        assert_close(pose(model, q, each.name), oracle.pose(q, each.name), 1e-12)


@pytest.mark.parametrize("axis", ["1 0 0", "-2 0 0", "0 1 0", "0 -1 0", "0 0 5", "0 0 -1"])
def test_aligned_axes_give_exact_signed_permutations(axis):
    R = np.array(rows(load(pendulum(f'<axis xyz="{axis}"/>')).bodies[0].placement.rotation))
    assert set(R.flat) <= {-1.0, 0.0, 1.0}
    assert np.linalg.det(R) == 1
    assert R[:, 2].tolist() == np.sign([float(x) for x in axis.split()]).tolist()


def test_z_axis_turns_nothing():
    model = load(pendulum(Z))
    assert model.bodies[0].placement == model.link("arm").placement == Transform()


def test_only_rounding_noise_is_snapped():
    noisy = load(pendulum(f'{Z}<origin xyz="1e-15 0 1" rpy="{QUARTER} 0 0"/>')).bodies[0].placement
    assert rows(noisy.rotation) == [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
    assert noisy.translation.x == 0
    meant = load(pendulum(f'{Z}<origin xyz="2e-14 0 1" rpy="2e-11 0 0"/>')).bodies[0].placement
    assert (meant.translation.x, meant.rotation.z.y) == (2e-14, 2e-11)


def test_numbers_are_plain_floats():
    model = load(chain(Z, '<axis xyz="1 2 3"/>', ""), locked={"j2": np.float32(1)})
    placements = [part.placement for part in (*model.bodies, *model.links)]
    values = [x for X in placements for x in X.homogeneous()] + model.parameters()
    assert {type(x) for x in [*values, *astuple(model.bodies[0].limits)]} == {float}


def test_quaternion_origin():
    by_angle = load(pendulum(f'<origin rpy="0 0 {QUARTER}"/>'))
    assert load(pendulum('<origin quat_xyzw="0 0 0.7071 0.7071"/>')) == by_angle


@pytest.mark.parametrize("tip", [frame("tip"), '<link name="tip"><inertial/></link>'])
def test_a_fixed_link_without_mass_changes_no_torque(tip):
    mount = joint("mount", "arm", "tip", "fixed", '<origin xyz="1 2 3"/><axis xyz="0 0 0"/>')
    model = load(robot(frame("base"), link("arm"), joint("j", "base", "arm"), tip, mount))
    assert model.bodies == load(pendulum()).bodies
    assert pose(model, [0], "tip")[:3, 3].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "extra",
    [
        '<transmission name="t"><joint name="j"/></transmission>',
        '<ros2_control name="c"><joint name="k"><param>${x}</param></joint></ros2_control>',
        '<gazebo><joint name="loop" type="revolute"/><link name="arm"/><xacro:plugin/></gazebo>',
        '<material><color rgba="red"/></material>',
        '<drake:group name="undeclared prefix"/>',
    ],
)
def test_other_blocks_are_ignored(extra):
    assert load(pendulum().replace("</robot>", extra + "</robot>")) == load(pendulum())


def test_faults_in_geometry_stop_nothing():
    visual = '<visual><origin xyz="1,5 nan"/><geometry><mesh filename="$(find x)/a&b"/></geometry>'
    arm = link("arm").replace("</link>", f"{visual}</visual><collision/></link>")
    assert load(pendulum(arm=arm)) == load(pendulum())


def test_order_is_depth_first_with_children_as_written():
    joints = [("c", "a", "C"), ("b", "base", "B"), ("a", "base", "a"), ("d", "B", "D")]
    links = [link(name) for name in ("D", "C", "B", "a", "base")]
    model = load(robot(*(joint(*each) for each in joints), *links))
    assert model.joint_names == ("b", "d", "a", "c")
    assert [body.parent for body in model.bodies] == [WORLD, 0, WORLD, 2]
    assert [each.name for each in model.links] == ["base", "B", "D", "a", "C"]


def test_an_undeclared_world_is_the_root():
    model = load(robot(link("arm"), joint("j", "world", "arm")))
    assert (model.links[0].name, model.links[0].body) == ("world", WORLD)


def test_a_single_link_is_a_robot():
    assert load(robot(link("box"))).nv == 0


def test_neutral_lies_inside_limits_that_exclude_zero():
    model = load(pendulum(limit='<limit lower="-3" upper="-1" effort="1" velocity="1"/>'))
    assert configuration.neutral(model) == [-2]


def test_limits_and_dissipation_are_kept():
    body = load(pendulum('<dynamics damping="21.75" friction="0.5" K="7000"/>')).bodies[0]
    assert body.limits == Limits(lower=-2, upper=2, velocity=3, effort=100)
    assert (body.damping, body.friction, body.armature) == (21.75, 0.5, (0.0,))


def test_a_continuous_joint_has_no_range():
    assert load(pendulum(kind="continuous")).bodies[0].limits == Limits(velocity=3, effort=100)


@pytest.mark.parametrize(
    ("limit", "expected", "doubted"),
    [
        ("", Limits(), ["position", "effort", "velocity"]),
        (
            'lower="0" upper="0" effort="0" velocity="0"',
            Limits(),
            ["position", "effort", "velocity"],
        ),
        ('lower="-1" upper="1" effort="-1" velocity="2"', Limits(-1, 1, velocity=2), ["effort"]),
        (
            'lower="1" upper="-1" effort="1" velocity="2"',
            Limits(velocity=2, effort=1),
            ["position"],
        ),
        ('effort="1" velocity="2"', Limits(velocity=2, effort=1), ["position"]),
        ('upper="3" effort="1" velocity="2"', Limits(0, 3, 2, 1), ["one position"]),
        ('lower="3" upper="3" effort="1" velocity="2"', Limits(3, 3, 2, 1), ["equal position"]),
        ('lower="-inf" upper="Inf" effort="1" velocity="2"', Limits(velocity=2, effort=1), []),
    ],
)
def test_limits_that_are_not_given(limit, expected, doubted):
    model, doubts = load_with_doubts(pendulum(limit=limit and f"<limit {limit}/>"))
    assert model.bodies[0].limits == expected
    for doubt, words in zip(doubts, doubted, strict=True):
        assert f"{words} limit" in doubt
        assert "joint 'j'" in doubt


def test_negative_damping_is_dropped():
    model, (doubt,) = load_with_doubts(pendulum('<dynamics damping="-1"/>'))
    assert model.bodies[0].damping == 0
    assert "damping -1" in doubt


@pytest.mark.parametrize(
    ("arm", "flaw"),
    [
        (link("arm", moments=(1, 1, 2.01)), "triangle inequality"),
        (link("arm", moments=(1e-9, 1e-9, 3e-9)), "triangle inequality"),
        (link("arm").replace('ixy="0"', 'ixy="3"'), "negative principal moment"),
        (link("arm", mass=0), "without mass"),
        (link("arm").replace('iyz="0"', ""), "no iyz"),
    ],
)
def test_a_doubtful_inertia_names_its_link(arm, flaw):
    _, (doubt,) = load_with_doubts(pendulum(arm=arm))
    assert "link 'arm'" in doubt
    assert flaw in doubt


@pytest.mark.parametrize("moments", [(0, 0, 0), (0, 1, 1), (0.333333, 0.333333, 0.666667)])
def test_points_rods_and_plates_are_physical(moments):
    load(pendulum(arm=link("arm", moments=moments)))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (pendulum('<orgin xyz="1 0 0"/>'), "<orgin> on line 4"),
        (pendulum('<origin xzy="1 0 0"/>'), "'xzy' of <origin>"),
        (pendulum('<dynamics dampng="1"/>'), "'dampng' of <dynamics>"),
        (pendulum('<origin xyz="0 0 0"/><origin xyz="1 0 0"/>'), "a second <origin>"),
        (pendulum().replace("</link>", '<mass value="9"/></link>'), "<mass> on line 3"),
        (pendulum().replace("</robot>", '<Link name="x"/></robot>'), "<Link> on line 5"),
    ],
)
def test_a_slip_of_the_pen_is_not_silent(text, named):
    model, (doubt,) = load_with_doubts(text)
    assert named in doubt
    assert model == load(pendulum())


def test_doubts_are_grouped_and_point_at_the_caller():
    with pytest.warns(rd.RobodynWarning) as caught:
        rd.load(chain(*[""] * 50).replace(LIMIT, ""))
    assert [w.filename for w in caught] == [__file__] * 3
    assert all(f"'j{i}'" in str(caught[0].message) for i in range(50))


@pytest.mark.parametrize("first", [link("a"), frame("a")])
def test_without_mass_only_forward_dynamics_is_refused(first):
    text = robot(frame("base"), first, frame("b"), joint("j", "base", "a"), joint("k", "a", "b"))
    with pytest.warns(rd.RobodynWarning, match="no mass: joint 'k'|no moving link has mass"):
        arm = rd.load(text)
    assert arm.frame("b").pose([0.5, 0.5])[1, 1] == pytest.approx(math.cos(1))
    assert arm.inverse_dynamics([1, 1], [1, 1], [1, 1])[1] == 0
    with pytest.raises(rd.ModelError, match="joint 'k'"):
        arm.forward_dynamics([0, 0], [0, 0], [0, 0])


def test_a_massless_link_between_joints_is_no_doubt():
    parts = (
        frame("base"),
        frame("a"),
        link("b"),
        joint("j", "base", "a"),
        joint("k", "a", "b", inside=Z),
    )
    assert load(robot(*parts)).bodies[0].inertia == Inertia()


@pytest.mark.parametrize("kind", ["floating", "planar"])
def test_joints_of_several_coordinates_agree_with_pinocchio(kind):
    text = chain("", Z, "", kinds=["revolute", kind, "revolute"])
    model = load(text)
    random = np.random.default_rng(2)
    q = np.array(configuration.normalised(model, random.normal(size=model.nq).tolist()))
    v, a = random.normal(size=(2, model.nv))
    expected = Oracle(text, model.joint_names).inverse_dynamics(q, v, a)
    assert_close(torque(model, q, v, a), expected, 1e-12)


def test_a_planar_joint_moves_across_its_axis():
    X = pose(load(pendulum('<axis xyz="1 0 0"/>', "planar", "")), [2, 3, math.pi / 2], "arm")
    assert_close(X[:3], np.array([[1, 0, 0, 0], [0, 0, -1, 2], [0, 1, 0, 3]]), 1e-15)


def test_a_spherical_joint_ignores_its_axis():
    ball = load(pendulum('<axis xyz="0 0 0"/>', "spherical", ""))
    q = [math.sin(0.2), 0, 0, math.cos(0.2)]
    assert torque(ball, q)[0] == pytest.approx(torque(load(pendulum()), [0.4])[0], rel=1e-14)
