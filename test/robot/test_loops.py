import re

import numpy as np
import pinocchio as pin
import pytest
from description.samples import chain, frame, joint
from motions import move, tracking_error
from oracle import Oracle, assert_close

import robodyn_ros as rd
from robodyn_ros.description import urdf_text
from robodyn_ros.rig import LocalRig

FOUR_BAR = urdf_text("four_bar")
OPEN = re.sub(r"<closures.*</closures>", "", FOUR_BAR, flags=re.DOTALL)
(CLOSURES,) = re.findall(r"<closures.*</closures>", FOUR_BAR, flags=re.DOTALL)


def pinocchio(text, robot, first, second, weld, q, v, tau):
    """The acceleration, and the force on the first link in the root's axes."""
    oracle = Oracle(text, robot.joint_names)
    model, G = oracle.model, oracle.G
    ends = [model.frames[model.getFrameId(name)] for name in (first, second)]
    kind = pin.ContactType.CONTACT_6D if weld else pin.ContactType.CONTACT_3D
    places = [x for end in ends for x in (end.parentJoint, end.placement)]
    models = [pin.RigidConstraintModel(kind, model, *places, pin.LOCAL)]
    data, datas = model.createData(), [models[0].createData()]
    pin.initConstraintDynamics(model, data, models, datas)
    settings = pin.ProximalSettings(1e-14, 1e-10, 30)
    a = pin.constraintDynamics(model, data, oracle.q(q), G @ v, G @ tau, models, datas, settings)
    return G.T @ a, oracle.pose(q, first)[:3, :3] @ datas[0].contact_force.linear


def spatial_loop(kind):
    """Eight skew joints, whose end is tied to where it is at q = 0.3."""
    text = chain(*[""] * 8)
    X = rd.load(text).frame("l8").pose(np.full(8, 0.3))
    xyz, rpy = (" ".join(map(str, x)) for x in (X[:3, 3], pin.rpy.matrixToRpy(X[:3, :3])))
    anchor = frame("anchor") + joint(
        "a", "l0", "anchor", "fixed", f'<origin xyz="{xyz}" rpy="{rpy}"/>'
    )
    text = text.replace("</robot>", anchor + "</robot>")
    return text, rd.load(text).with_closure(kind, "l8", "anchor", axis=[1, 2, 2])


@pytest.mark.parametrize("case", ["four_bar", "five_bar", "point", "weld"])
def test_against_pinocchios_constrained_dynamics(case):
    ends = {"four_bar": ("coupler_end", "rocker_end"), "five_bar": ("tool", "right_end")}
    text, robot = (urdf_text(case), rd.load(case)) if case in ends else spatial_loop(case)
    random = np.random.default_rng(0)
    for _ in range(5):
        guess, v, tau = random.normal(size=(3, robot.nv))
        q, v = robot.assemble(0.3 + 0.1 * guess, v)
        assert robot.closure_errors(q) < 1e-12
        a, (wrench,) = robot.constrained_dynamics(q, v, tau)
        links = ends.get(case, ("l8", "anchor"))
        wanted, force = pinocchio(text, robot, *links, case == "weld", q, v, tau)
        assert_close(a, wanted, 1e-7)
        assert_close(wrench[:3], force, 1e-6)
        assert_close(robot.forward_dynamics(q, v, tau), a)
        pushed = {links[0]: wrench, links[1]: -wrench}
        assert_close(robot.inverse_dynamics(q, v, a, pushed), tau, 1e-7)


def test_a_revolute_closure_leaves_one_rotation_in_space():
    _, robot = spatial_loop("revolute")
    simulator, end = rd.Simulator(robot, np.full(8, 0.3), 5e-4), robot.frame("l8")
    q, v = simulator.rollout(np.zeros((400, 8)))
    twist, axis = end.jacobian(q[-1]) @ v[-1], end.pose(q[0])[:3, :3] @ [1, 2, 2] / 3
    assert twist == pytest.approx([0, 0, 0, *(axis * (twist[3:] @ axis))], abs=1e-9)
    assert abs(twist[3:] @ axis) > 0.01
    assert np.ptp(robot.kinetic_energy(q, v) + robot.potential_energy(q)) < 1e-8


def test_a_free_four_bar_stays_closed_and_keeps_its_energy_for_a_minute():
    robot = rd.load("four_bar")
    q, v = robot.assemble([0, 0, 0], [8, 0, 0], fixed=["crank_joint"])
    q, v = rd.Simulator(robot, q, v=v).rollout(np.zeros((60_000, 3)))
    ends = [robot.frame(name).pose(q)[:, :3, 3] for name in ("coupler_end", "rocker_end")]
    energy = robot.kinetic_energy(q, v) + robot.potential_energy(q)
    assert np.abs(ends[0] - ends[1]).max() < 1e-12 and q[-1, 0] > 100
    assert np.ptp(energy) < 1e-5 * robot.kinetic_energy(q, v).max()


def test_assembly_from_a_rough_guess_is_the_closed_form():
    robot, cranks = rd.load("four_bar"), np.linspace(-3, 3, 25)
    q, _ = robot.assemble(
        np.transpose([cranks, 0.3 - cranks, 0 * cranks - 0.2]), fixed=["crank_joint"]
    )
    x, z = (
        0.1 * np.sin(cranks) - 0.3,
        0.1 * np.cos(cranks),
    )  # the crank's end, from the rocker's foot
    d = np.hypot(x, z)
    rocker = np.arctan2(x, z) + np.arccos((d**2 + 0.25**2 - 0.3**2 - 0.15**2) / (2 * d * 0.25))
    assert (q[:, 0] == cranks).all() and q[:, 2] == pytest.approx(rocker, abs=1e-12)
    with pytest.raises(rd.ModelError, match="loop 'pin' cannot be closed"):
        robot.assemble([0, 0, 2], fixed=["rocker_joint"])


@pytest.mark.parametrize(
    "actuated",
    [None, ["right_elbow", "left_shoulder"], ["left_shoulder", "left_elbow", "right_elbow"]],
)
def test_the_torques_of_any_sufficient_joints_give_the_motion(backend, actuated):
    robot = rd.load("five_bar")
    q, v = robot.assemble([0.2, 0, -0.1, 0], [1, 0, 2, 0])
    a, tau = robot.forward_dynamics(q, v, [1, 2, 3, 4]), np.zeros(4)
    at = [*map(robot.joint_names.index, actuated or ["left_shoulder", "right_shoulder"])]
    tau[at] = robot.actuated_dynamics(q, v, a, actuated)
    assert_close(robot.forward_dynamics(q, v, tau), a)
    with pytest.raises(rd.ModelError, match="too few"):
        robot.actuated_dynamics(q, v, a, ["left_shoulder"])


@pytest.mark.parametrize("name", ["mine.urdf", "mine.urdf.xacro"])
def test_closures_may_stand_in_a_file_beside_the_urdf(tmp_path, name):
    (path := tmp_path / name).write_text(OPEN)
    assert rd.load(path).closure_names == ()
    (tmp_path / "mine.closures.xml").write_text(CLOSURES)
    assert rd.load(path).closure_names == ("pin",)
    assert rd.load(urdf_text(path)).closure_names == ("pin",)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('version="1">', 'version="2">', "version 1 only"),
        ('first="coupler_end"', 'first="coupler_edn"', "Did you mean 'coupler_end'"),
        ('second="rocker_end"', 'second="coupler"', "no joint lies between"),
        ('" axis="0 1 0"', '" axes="0 1 0"', "Did you mean 'axis'"),
        ('type="revolute"', 'type="hinge"', "type of closure"),
    ],
)
def test_a_bad_closure_is_refused_with_its_line(old, new, cause):
    with pytest.raises(rd.DescriptionError, match=f"line .*{cause}"):
        rd.load(FOUR_BAR.replace(old, new))


def test_what_holds_only_for_a_tree_is_refused():
    robot = rd.load("five_bar")
    tool, q = robot.frame("tool"), robot.neutral
    for call in (
        tool.ik,
        tool.operational_inertia,
        lambda q: robot.forward_dynamics_derivatives(q, q, q),
    ):
        with pytest.raises(rd.ModelError, match="closed loops rule out"):
            call(q)
    with pytest.raises(rd.ArgumentError, match="have 2 degrees of freedom"):
        LocalRig({"urdf": "five_bar", "joints": ["left_shoulder"]})


@pytest.mark.parametrize(("name", "goal"), [("four_bar", [3.0]), ("five_bar", [0.4, -0.1])])
def test_the_controller_tracks_without_encoders_on_the_passive_joints(name, goal):
    rig = LocalRig({"urdf": name}, simulator={"sensor.present": False})
    at = rig._columns
    rig.transmit = lambda s: [
        s._replace(
            names=rig.arm.names,
            positions=[s.positions[k] for k in at],
            velocities=[s.velocities[k] for k in at],
        )
    ]
    assert tracking_error(rig, np.zeros(len(goal)), np.array(goal)) < 1e-4
    rig.send(move(rig, np.zeros(len(goal)), 1.5))
    rig.advance(0.7)
    assert np.abs(rig.status.wrench).max() < 0.01 and rig.fault is None
    rig.plant.brake()
    rig.transmit = lambda _: []
    rig.advance(0.3)
    assert np.abs(rig.plant.engine.v).max() < 1e-9
