"""MJCF, against MuJoCo itself."""

import json
import pickle
import subprocess
import sys
import warnings
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from motions import tracking_error
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.description import load_model, load_model_from_text, urdf_text
from robodyn_ros.description.collisions import find_mesh
from robodyn_ros.description.visuals import visuals_of
from robodyn_ros.model.shapes import Mesh, MeshFile
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.files import values_for
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.ros import CONTROLLER, SIMULATOR
from robodyn_ros.simulation.plant import Plant

mujoco = pytest.importorskip("mujoco")
from description.mujoco_oracle import MujocoOracle

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

ROD = '<geom type="capsule" fromto="0 0 0 0.1 0.05 0.3" size="0.03"/>'
CORNERS = np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.2, 0], [0, 0, 0.3]])
OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def mjcf(bodies, rest=""):
    return f'<mujoco model="sample">\n<worldbody>{bodies}</worldbody>\n{rest}</mujoco>'


def arm(*joints, rest="", end=""):
    """Bodies b0, b1, ... in a row. Each entry holds attributes of its joint j0, j1, ..."""
    axes = ["0 1 0", "1 0 1", "0 0 -1"]
    opened = (
        f'<body name="b{k}" pos="0.1 0.05 0.3" euler="{10 * k} 20 -30">{ROD}'
        f'<joint name="j{k}" axis="{axes[k % 3]}" {inside}/>'
        for k, inside in enumerate(joints)
    )
    tip = f'<site name="tip" pos="0.1 0 0.2" zaxis="1 2 3"/>{end}'
    return mjcf("".join(opened) + tip + "</body>" * len(joints), rest)


def motors(count):
    each = (f'<motor joint="j{k}" gear="50" ctrlrange="-2 2"/>' for k in range(count))
    return f"<actuator>{''.join(each)}</actuator>"


def equality(inside):
    return f"<equality>{inside}</equality>"


def load_both(text, mimics=None):
    return rd.load(text), MujocoOracle(mujoco.MjModel.from_xml_string(text), mimics)


def warned(source):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rd.load(source)
    return "\n".join(str(warning.message) for warning in caught)


GEARED = arm(*['range="-120 120" armature="0.1" damping="0.5"'] * 3, rest=motors(3))


def random_tree(random):
    def numbers(count):
        return " ".join(map(str, random.uniform(-0.5, 0.5, count)))

    def joint(kind):
        extra = "" if kind == "ball" else f'axis="{numbers(3)}" ref="{random.choice([0, 0.4])}"'
        place = random.choice(["0 0 0", numbers(3)])
        return f'<joint type="{kind}" pos="{place}" armature="{random.random()}" {extra}/>'

    def body(name, joints):
        kinds = [[], ["hinge"], ["slide"], ["ball"], ["slide", "hinge", "hinge"], ["hinge", "ball"]]
        joints = joints or "".join(map(joint, kinds[random.integers(len(kinds))]))
        children = [body(f"{name}{k}", "") for k in range(random.integers(1, 3) * (len(name) < 3))]
        return (
            f'<body name="{name}" pos="{numbers(3)}" quat="{numbers(4)}">{joints}'
            f'<geom type="box" size=".1 .2 .05" pos="{numbers(3)}" quat="{numbers(4)}"/>{ROD}'
            f'<site name="s{name}" pos="{numbers(3)}" quat="{numbers(4)}"/>'
            f"{''.join(children)}</body>"
        )

    first = random.choice(["<freejoint/>", joint("hinge")])
    return mjcf(body("a", first), f'<compiler angle="radian"/><option gravity="{numbers(3)}"/>')


@pytest.mark.parametrize("seed", range(6))
def test_random_trees(seed, monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")  # sooner, for a few calls
    robot, oracle = load_both(text := random_tree(np.random.default_rng(seed)))
    oracle.assert_agrees(robot)
    oracle.assert_agrees(pickle.loads(pickle.dumps(rd.load(urdf_text(text)))))


@pytest.mark.parametrize("pitch", [90, -90, 89.9999999, 180])
def test_no_orientation_loses_digits(pitch):
    turned = f'euler="25 {pitch} 40"'
    text = arm("", "", rest='<compiler eulerseq="XYZ"/>').replace('euler="10 20 -30"', turned)
    robot, oracle = load_both(text)
    oracle.assert_agrees(robot, 1e-10)


def test_defaults_includes_frames_and_meshes(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/corner.obj").write_text(OBJ)
    (tmp_path / "parts/arm.xml").write_text(
        f"""<mujocoinclude><body name="upper" childclass="motor"><joint name="shoulder"/>{ROD}
        <frame pos="0 0 0.3" axisangle="1 1 0 30"><body name="lower">
        <joint name="elbow" class="weak" type="slide" range="-0.1 0.2"/>
        <geom type="mesh" mesh="corner"/><site name="tip" pos="0 0 0.3"/>
        </body></frame></body></mujocoinclude>"""
    )
    (path := tmp_path / "scene.xml").write_text(
        mjcf(
            '<include file="parts/arm.xml"/>',
            """<compiler meshdir="parts"/><asset><mesh file="corner.obj"/></asset>
            <default><default class="motor">
            <joint axis="0 1 0" range="-90 45" armature="0.2" damping="3" frictionloss="0.5"
            actuatorfrcrange="-80 80"/>
            <default class="weak"><joint damping="1" actuatorfrcrange="-9 9"/></default>
            </default></default>""",
        )
    )
    robot = rd.load(path)
    MujocoOracle(mujoco.MjModel.from_xml_path(str(path))).assert_agrees(robot)
    assert not warned(path)
    assert (robot.name, robot.joint_names) == ("sample", ("shoulder", "elbow"))
    assert robot.link_names == ("world", "upper", "lower", "tip")
    assert [*robot.lower, *robot.upper] == pytest.approx([-np.pi / 2, -0.1, np.pi / 4, 0.2])
    assert robot.effort_limit.tolist() == [80, 9]
    model = load_model(path)
    assert (model.armature, model.damping, model.friction) == ([0.2, 0.2], [3, 1], [0.5, 0.5])


def test_a_simulation_follows_mujocos():
    model = mujoco.MjModel.from_xml_string(GEARED)
    model.opt.timestep, model.opt.integrator = 1e-3, mujoco.mjtIntegrator.mjINT_RK4
    data, simulator = mujoco.MjData(model), rd.Simulator(rd.load(GEARED), np.zeros(3), dt=1e-3)
    data.ctrl[:] = 0.01
    mujoco.mj_step(model, data, 200)
    assert_close(simulator.rollout(np.full((200, 3), 0.5))[0][-1], data.qpos)


def test_a_floating_base_and_locked_joints():
    text = mjcf(f'<body name="base">{ROD}<!-- free -->{GEARED.split("worldbody>")[1][:-2]}</body>')
    free = mujoco.MjModel.from_xml_string(text.replace("<!-- free -->", "<freejoint/>"))
    MujocoOracle(free).assert_agrees(rd.load(text, floating_base=True))
    q = np.array([0.1, 0.7, 0.3])
    M = rd.load(GEARED, locked={"j1": 0.7}).mass_matrix(q[::2])
    assert_close(M, rd.load(GEARED).mass_matrix(q)[::2, ::2])


@pytest.mark.parametrize(
    ("ties", "actuated", "mimics"),
    [
        ('<joint joint1="j0" joint2="j1" polycoef="0.2 -2 0 0 0"/>', "", {"j0": ("j1", -2, 0.9)}),
        (
            '<joint joint1="j0" joint2="j1" polycoef="0.2 -2 0 0 0"/>',
            motors(1),
            {"j1": ("j0", -0.5, 0.45)},
        ),
        (
            '<joint joint1="j2" joint2="j1" polycoef="0 3 0 0 0"/><joint joint1="j2" joint2="j0"/>',
            motors(1),
            {"j1": ("j0", 1 / 3, 0.3 - 0.1 / 3), "j2": ("j0", 1, -0.1)},
        ),
        ('<joint joint1="j1" polycoef="0.2 0 0 0 0"/>', "", {"j1": ("j0", 0, 0.5)}),
        ('<joint joint1="j0" joint2="j1" active="false"/>', "", {}),
    ],
)
def test_joint_equalities(ties, actuated, mimics):
    joints = 'ref="0.1" armature="0.3"', 'ref="0.3" armature="0.2"', 'armature="0.1"'
    text = arm(*joints, rest=f'<compiler angle="radian"/>{equality(ties)}{actuated}')
    robot, oracle = load_both(text, mimics)
    assert robot.joint_names == tuple(j for j in ("j0", "j1", "j2") if j not in mimics)
    oracle.assert_agrees(robot)
    assert oracle.data.ne == len(mimics)
    assert np.abs(oracle.data.efc_pos[: oracle.data.ne]).max(initial=0) < 1e-14


def test_a_leader_keeps_the_range_of_its_mimic():
    tie = equality('<joint joint1="j1" joint2="j0" polycoef="0.1 -2 0 0 0"/>')
    robot = rd.load(arm('range="-1 0.2"', 'range="-1 1"', rest=f'<compiler angle="radian"/>{tie}'))
    assert [*robot.lower, *robot.upper] == pytest.approx([-0.45, 0.2])


@pytest.mark.parametrize(
    "tie",
    [
        '<connect body1="b7" anchor="0.1 0.2 0.3"/>',
        '<weld body1="b7" body2="b0" anchor="0.1 0.2 0.3"/>',
        '<weld body1="b7" body2="world" torquescale="0"/>',
        '<connect site1="tip" site2="hook"/>',
        '<weld site1="tip" site2="hook"/>',
    ],
)
def test_closed_loops(tie):
    X = rd.load(arm(*[""] * 8)).frame("tip").pose(np.full(8, 0.1))
    place, axes = (" ".join(map(str, x)) for x in (X[:3, 3], X[:3, :2].T.ravel()))
    text = arm(*[""] * 8, rest=equality(tie) + motors(1))
    text = text.replace(
        "<worldbody>", f'<worldbody><site name="hook" pos="{place}" xyaxes="{axes}"/>'
    )
    robot, oracle = load_both(text)
    q, v = robot.assemble(0.1 * np.sin(np.arange(8)), np.ones(8))
    oracle.place(q, v)
    K = oracle.data.efc_J.reshape(-1, 8)[: oracle.data.ne]
    assert np.abs([*oracle.data.efc_pos[: len(K)], *K @ v]).max() < 1e-9
    free = [robot.assemble(q, unit)[1] for unit in np.eye(8)]
    assert np.linalg.matrix_rank(free, 1e-6) == 8 - np.linalg.matrix_rank(K, 1e-6)
    assert load_model(text).actuated == ("j0",)


TENDON = (
    '<tendon><fixed name="t"><joint joint="j0" coef="0.5"/><joint joint="j1" coef="0.25"/></fixed>'
    "</tendon>"
)


@pytest.mark.parametrize(
    ("joint", "actuators", "rest"),
    [
        ("", '<motor joint="j0" gear="-30" ctrlrange="-2 2"/>', ""),
        ("", '<motor joint="j0" gear="30" ctrlrange="-2 2" forcerange="-1 1"/>', ""),
        ("", '<general joint="j0" gainprm="7" ctrlrange="-2 2"/>', ""),
        ("", '<position joint="j0" kp="900" ctrlrange="-2 2" forcerange="-11 11" gear="2"/>', ""),
        ("", '<motor joint="j0" ctrlrange="-2 2"/><motor joint="j0" ctrlrange="-3 3"/>', ""),
        ("", '<motor joint="j0" ctrlrange="-2 5"/>', ""),
        ('actuatorfrcrange="-8 8"', '<motor joint="j0" gear="30" ctrlrange="-2 2"/>', ""),
        ('actuatorfrcrange="-8 8"', '<velocity joint="j0"/>', ""),
        ("", '<motor tendon="t" ctrlrange="-6 6"/>', TENDON),
    ],
)
def test_an_effort_limit_is_what_mujocos_actuators_give(joint, actuators, rest):
    tie = equality('<joint joint1="j1" joint2="j0" polycoef="0 3 0 0 0"/>')
    robot, oracle = load_both(arm(joint, "", rest=f"<actuator>{actuators}</actuator>{rest}{tie}"))
    efforts = []
    for sign in -1, 1:
        oracle.data.ctrl[:] = 1e6 * sign
        mujoco.mj_forward(oracle.model, oracle.data)
        efforts.append(abs(oracle.data.qfrc_actuator @ [1, 3]))
    assert robot.effort_limit == pytest.approx([min(efforts)])


def test_the_range_of_a_position_is_no_effort_limit():
    text = arm("", rest='<actuator><position joint="j0" kp="5" ctrlrange="-2 2"/></actuator>')
    assert rd.load(text).effort_limit == [np.inf]
    assert "no usable effort limit: joint 'j0'" in warned(text)


def test_an_actuators_armature_and_damping():
    motor = '<actuator><motor joint="j0" gear="3" armature="0.2" damping="0.5"/></actuator>'
    robot, oracle = load_both(text := arm('damping="1" armature="0.1"', rest=motor))
    oracle.assert_agrees(robot)
    assert_close(load_model(text).damping, -oracle.data.qfrc_passive / oracle.data.qvel)


def test_flags_that_switch_physics_off():
    flags = '<option><flag gravity="disable" limit="disable" equality="disable"/></option>'
    tie = equality('<joint joint1="j0" joint2="j1"/>')
    robot, oracle = load_both(arm('range="0 1"', "", rest=flags + tie))
    oracle.assert_agrees(robot)
    assert robot.upper.tolist() == [np.inf] * 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (arm('stiffness="2"'), "joint 'j0' (its stiffness)"),
        (arm('type="ball" range="0 40"'), "joint 'j0' (the range of a ball"),
        (arm('type="free" armature="1"'), "joint 'j0' (its armature"),
        (arm("").replace('name="b0"', 'name="b0" gravcomp="1"'), "body 'b0' (its gravcomp)"),
        (arm("", rest='<option viscosity="0.1"/>'), "option 'viscosity'"),
        (
            arm("", "", rest=TENDON.replace('"t"', '"t" stiffness="1"')),
            "tendon 't' (it has a spring",
        ),
        (arm("", "", rest=TENDON + equality('<tendon name="e" tendon1="t"/>')), "equality 'e'"),
        (
            arm("", "", rest=equality('<joint joint1="j0" joint2="j1" polycoef="0 1 1 0 0"/>')),
            "not linear, so 'j0' and 'j1' move freely",
        ),
        (
            arm("", rest=equality('<joint joint1="j0"/><joint joint1="j0" polycoef="1 0 0 0 0"/>')),
            "equality '#1' (it conflicts",
        ),
        (arm("", rest='<actuator><motor name="jet" site="tip"/></actuator>'), "actuator 'jet'"),
        (arm("", "", rest=TENDON + '<actuator><motor tendon="t"/></actuator>'), "actuator '#0'"),
        (
            arm("", rest='<actuator><motor joint="j0" ctrlrange="0 3"/></actuator>'),
            "efforts from 0 to 3; it gets no limit",
        ),
        (
            arm("", rest=equality('<weld body1="b0" body2="hand"/>')).replace(
                "<worldbody>", '<worldbody><body name="hand" mocap="true"/>'
            ),
            "to a mocap body), body 'hand'",
        ),
        (mjcf('<geom name="floor" type="plane" size="1 1 1"/>'), "geom 'floor'"),
        (arm("", end='<site name="b0"/>'), "site 'b0' (now 'b0_site')"),
        (arm('range="-90 90"', rest='<compiler angle="radian"/>'), "looks like degrees"),
    ],
)
def test_warnings(text, words):
    assert words in warned(text)


def test_names_that_are_made_up_take_none_of_the_files():
    inner = f'<body name="body_1"><joint name="body_1_2_joint" pos="0 0 1"/>{ROD}</body>'
    robot, oracle = load_both(mjcf(f'<body><joint/>{ROD}{inner}<site name="body_1_2"/></body>'))
    oracle.assert_agrees(robot)
    assert robot.joint_names == ("body_1_3_joint", "body_1_2_joint")


def corners(shape):
    """Of a mesh, in its link's frame."""
    X = np.reshape(shape.origin.homogeneous(), (4, 4))
    own = np.reshape(shape.triangles, (-1, 3)) if isinstance(shape, Mesh) else CORNERS * shape.scale
    return own @ X[:3, :3].T + X[:3, 3]


@pytest.mark.parametrize(
    ("asset", "kind"),
    [
        ('file="a corner.obj"', MeshFile),
        ('file="a corner.obj" scale="1 2 -3" refpos="0.1 0.2 0.3"', MeshFile),
        ('file="a corner.obj" scale="2 -2 2" refpos="0.1 0.2 0.3" refquat="1 2 3 4"', MeshFile),
        ('file="a corner.obj" scale="1 2 3" refquat="1 2 3 4"', Mesh),
        (f'vertex="{" ".join(map(str, CORNERS.ravel()))}"', Mesh),
    ],
)
def test_a_mesh_lies_where_mujoco_has_it(tmp_path, asset, kind):
    (tmp_path / "a corner.obj").write_text(OBJ)
    geom = '<geom type="mesh" mesh="m" pos="0.1 0.2 0" euler="10 20 30"/>'
    (path := tmp_path / "arm.xml").write_text(
        mjcf(f'<body name="b"><joint/>{geom}</body>', f'<asset><mesh name="m" {asset}/></asset>')
    )
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(path)))
    mujoco.mj_kinematics(model, data)
    expected = model.mesh_vert @ data.geom_xmat.reshape(3, 3).T + data.geom_xpos
    for loaded in load_model(path), load_model_from_text(urdf_text(path)):
        (shape,) = loaded.link("b").shapes
        assert isinstance(shape, kind)
        apart = np.linalg.norm(corners(shape)[:, None] - expected, axis=2)
        assert max(*apart.min(axis=0), *apart.min(axis=1)) < 1e-6
        assert kind is Mesh or find_mesh(shape.name, shape.source) == tmp_path / "a corner.obj"


def test_primitives_collide_or_show_as_their_geoms_do(tmp_path):
    geoms = """<geom type="capsule" size="0.1 0.2" pos="1 0 0" zaxis="0 1 0" group="3"/>
        <geom type="box" size="1 2 3" material="red"/><geom type="ellipsoid" size="1 2 3"/>
        <geom type="cylinder" size="1 2" contype="0" conaffinity="0" rgba="0 0 1 1"/>"""
    paint = '<asset><material name="red" rgba="1 0 0 1"/></asset>'
    text = mjcf(f'<body name="b"><joint/>{geoms}</body>', paint)
    shapes = load_model(text).link("b").shapes
    assert [(shape.kind, shape.size) for shape in shapes] == [
        ("cylinder", (0.1, 0.4)),
        *[("sphere", (0.1,))] * 2,
        ("box", (2, 4, 6)),
        ("ellipsoid", (1, 2, 3)),
    ]
    assert_close([[*x.origin.translation] for x in shapes[1:3]], [[1, -0.2, 0], [1, 0.2, 0]])
    assert_close([*shapes[0].origin.rotation.T.z], [0, 1, 0])
    shown = [(x.kind, x.colour) for x in visuals_of(urdf_text(text), tmp_path)]
    assert shown == [("box", [1, 0, 0, 1]), ("cylinder", [0, 0, 1, 1])]


def test_missing_meshes_matter_only_where_they_give_an_inertia(tmp_path):
    assets = '<asset><mesh file="gone.stl"/><texture type="2d" name="t" file="gone.png"/></asset>'
    inertial = '<inertial pos="0.1 0 0" mass="2" diaginertia="1 1 1"/>'
    geom = '<geom type="mesh" mesh="gone"/>'
    (path := tmp_path / "arm.xml").write_text(arm("", rest=assets, end=inertial + geom))
    MujocoOracle(mujoco.MjModel.from_xml_string(arm("", end=inertial))).assert_agrees(rd.load(path))
    assert load_model(path).link("b0").shapes[-1].name == (tmp_path / "gone.stl").as_uri()
    path.write_text(arm("", rest=assets, end=geom))
    with pytest.raises(rd.DescriptionError, match=r"inertia of body 'b0' .*gone\.stl"):
        rd.load(path)


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.mjcf", "utf-8-sig"), ("A.XML", "utf-16"), ("é.xml", "cp1252")]
)
def test_any_name_and_encoding(tmp_path, name, encoding):
    (path := tmp_path / name).write_text(GEARED.replace("tip", "tïp"), encoding, newline="\r\n")
    assert rd.load(path).link_names[-1] == "tïp"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (arm('stifness="1"'), "MuJoCo refuses it: .*stifness.*line 2"),
        (mjcf("<body><joint/></body>"), "MuJoCo refuses it: .*mass and inertia"),
        (arm("").replace("0.1 0 0.2", "nan 0 0"), "nan"),
        (mjcf('<include file="other.xml"/>'), "line 2: <include>.*cannot open a file"),
        (mjcf("<xacro:arm/>"), "MuJoCo refuses it"),
        (
            arm('range="1 2"', 'range="3 4"', rest=equality('<joint joint1="j0" joint2="j1"/>')),
            "ranges of joint 'j1' .* do not overlap",
        ),
    ],
)
def test_refusals(text, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(rd.DescriptionError, match=words):
        rd.load(text)
    assert not [*tmp_path.iterdir()]  # such as MuJoCo's log


def test_the_topic_carries_urdf_that_others_read():
    text = urdf_text(GEARED)
    robot = rd.load(GEARED).with_armature(0.0)
    q, v, a = random_state(robot, np.random.default_rng(0))
    expected = Oracle(text, robot.joint_names).inverse_dynamics(q, v, a)
    assert_close(robot.inverse_dynamics(q, v, a), expected)
    assert ET.fromstring(text).find("from_mjcf").get("version") == "1"
    with pytest.raises(rd.DescriptionError, match="version 1 only"):
        rd.load(text.replace('<from_mjcf version="1"', '<from_mjcf version="2"'))
    with pytest.raises(rd.DescriptionError, match="name the file in urdf"):
        load_model_from_text(GEARED)


def test_the_controller_moves_mujocos_arm(tmp_path):
    (path := tmp_path / "arm.xml").write_text(GEARED)
    parameters = {"tool_frame": "tip", "robot_adds_gravity": False}
    controller, goal = rd.Controller(path, parameters), [0.3, -0.4, 0.5]
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(path)))
    model.opt.timestep = 1e-3
    for k in range(1500):
        data.ctrl[:] = controller.step(data.time, data.qpos, data.qvel) / 50
        if k == 100:
            controller.move(goal, 1.0)
        mujoco.mj_step(model, data)
    assert not controller.fault
    assert data.qpos == pytest.approx(goal, abs=1e-4)


def configured(text, **values):
    return described_arm(parse(SimulatorSettings, {"urdf": text, **values})).model


def test_the_files_armature_is_the_default():
    assert configured(GEARED).armature == [0.1] * 3
    assert configured(GEARED, joints=["j1", "j2"], armature=[0.0, 0.3]).armature == [0.1, 0, 0.3]


def test_the_nodes_say_that_they_do_not_take_the_files_gravity():
    text = arm("", rest='<option gravity="0 0 0"/>')
    with pytest.warns(rd.RobodynWarning, match=r"gravity \[0.0, 0.0, 0.0\] is not used"):
        assert [*configured(text).gravity] == [0, 0, -9.81]
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*gravity")
        configured(GEARED)
        assert [*configured(text, gravity=[0.0] * 3).gravity] == [0, 0, 0]


@pytest.mark.parametrize(
    "contact",
    [
        "",
        '<exclude body1="b2" body2="b0"/>',
        '<exclude body1="b0" body2="b2"/><pair geom1="g0" geom2="g2"/>',
    ],
)
def test_a_scene_finds_mujocos_collisions(contact):
    def rod(k, inside=""):
        geom = f'<geom name="g{k}" type="capsule" fromto="0.07 0 0 0.3 0 0" size="0.02"/>'
        return f'<body name="b{k}" pos="0.3 0 0"><joint axis="0 0 1"/>{geom}{inside}</body>'

    text = mjcf(rod(0, rod(1, rod(2))), f"<contact>{contact}</contact>")
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_string(text))
    poses, touches = np.random.default_rng(0).uniform(1.2, 2.3, (100, 3)), []
    for data.qpos[:] in poses:
        mujoco.mj_fwdPosition(model, data)
        touches.append(data.ncon > 0)
    assert any(touches) == ("pair" in contact or not contact)
    for source in text, urdf_text(text):
        assert (rd.Scene(rd.load(source)).distance(poses) < 0).tolist() == touches


def test_meshes_of_an_attached_model_are_its_own(tmp_path):
    def write(folder, inside, assets=""):
        (folder / "assets").mkdir(parents=True)
        (folder / "assets/base.obj").write_text(OBJ)
        body = f'<body name="b"><joint/><geom type="mesh" mesh="base"/>{inside}</body>'
        rest = f'<compiler meshdir="assets"/><asset><mesh file="base.obj"/>{assets}</asset>'
        (folder / "robot.xml").write_text(mjcf(body, rest))

    write(tmp_path / "hand", "")
    hand = '<model name="hand" file="hand/robot.xml"/>'
    write(tmp_path, '<attach model="hand" body="b" prefix="hand/"/>', hand)
    model = load_model(tmp_path / "robot.xml")
    for name, folder in ("b", tmp_path), ("hand/b", tmp_path / "hand"):
        assert model.link(name).shapes[0].name == (folder / "assets/base.obj").as_uri()


def test_mujocos_remarks_are_our_warnings():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rd.load(arm("", rest='<compiler settotalmass="3"/>'))  # which MuJoCo 4 deprecates
    assert {warning.category for warning in caught} == {rd.RobodynWarning}


@pytest.mark.parametrize("engine", ["builtin", "mujoco"])
def test_the_simulator_takes_it(tmp_path, engine):
    second = '<joint name="j3" type="slide" pos="0 0.1 0" range="-1 1" ref="0.1"/>'
    (path := tmp_path / "arm.xml").write_text(text := arm("", 'pos="0.1 0 0"', "", end=second))
    values = {"urdf": str(path), "engine": engine, "integrator": "euler"}
    settings = parse(SimulatorSettings, values)
    plant, oracle = Plant(described_arm(settings), settings), load_both(text)[1]
    q, v, tau = 0.3 * np.random.default_rng(0).normal(size=(3, 4))
    plant.engine.reset(q, v)
    plant.engine.step(tau, np.zeros(4, bool), {})
    oracle.place(q, v)
    oracle.data.qfrc_applied[:] = tau
    mujoco.mj_forward(oracle.model, oracle.data)
    assert_close((plant.engine.v - v) / plant.dt, oracle.data.qacc)


def test_robodyn_check(tmp_path, capsys):
    (path := tmp_path / "arm.xml").write_text(GEARED)
    assert main(["check", str(path), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    joint = report["joints"][0]
    assert (joint["name"], joint["effort"], joint["armature"]) == ("j0", 100, 0.1)
    assert {doubt["kind"] for doubt in report["doubts"]} == {"no_velocity_limit"}


def test_the_nodes_run_on_the_file_from_robodyn_init(tmp_path, capsys, robodyn):
    (path := tmp_path / "arm.xml").write_text(GEARED.replace("tip", "attachment_site"))
    config = tmp_path / "arm.yaml"
    assert main(["init", str(path), "--out", str(config)]) == 0
    assert "the armature is the file's" in capsys.readouterr().out
    controller, simulator = (values_for(f"/{node}", config) for node in (CONTROLLER, SIMULATOR))
    rig = robodyn(urdf=str(path), controller=controller, simulator=simulator)
    assert (rig.arm.tool, rig.arm.model.armature) == ("attachment_site", [0.1] * 3)
    start = rig.advance(0.1).positions[-1]
    assert tracking_error(rig, start, start + 0.1) < 1e-4 and rig.fault is None


def test_a_directory_is_refused_with_the_files_to_choose_from(tmp_path):
    for name in "arm.xml", "package.xml", "scene.xml":
        (tmp_path / name).touch()
    with pytest.raises(rd.DescriptionError, match=r"It holds arm\.xml, scene\.xml$"):
        rd.load(tmp_path)


def test_without_mujoco():
    code = "import sys, robodyn_ros; sys.modules['mujoco'] = None; robodyn_ros.load('<mujoco/>')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "MJCF needs the extra mujoco" in done.stderr
