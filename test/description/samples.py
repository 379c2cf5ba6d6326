"""Small descriptions, put together from parts."""

import math
import warnings

import numpy as np

from robodyn_ros import RobodynWarning
from robodyn_ros.description import load_model
from robodyn_ros.dynamics import rnea
from robodyn_ros.kinematics.forward import link_pose

LIMIT = '<limit lower="-2" upper="2" effort="100" velocity="3"/>'
XACRO = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'


def link(name, mass=1.5, origin='xyz="0.1 0 0.5"', moments=(1, 2, 2.5)):
    xx, yy, zz = moments
    placed = "" if origin is None else f"<origin {origin}/>"
    return (
        f'<link name="{name}"><inertial>{placed}<mass value="{mass}"/>'
        f'<inertia ixx="{xx}" ixy="0" ixz="0" iyy="{yy}" iyz="0" izz="{zz}"/></inertial></link>'
    )


def frame(name):
    return f'<link name="{name}"/>'


def joint(name, parent, child, kind="revolute", inside="", limit=LIMIT):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f"{inside}{limit}</joint>"
    )


def rotor(joint, inertia, ratio=None):
    gear = "" if ratio is None else f'<drake:gear_ratio value="{ratio}"/>'
    return (
        f'<transmission name="to_{joint}"><joint name="{joint}"/><actuator name="motor">{gear}'
        f'<drake:rotor_inertia value="{inertia}"/></actuator></transmission>'
    )


def geared(text, *rotors):
    return text.replace("</robot>", "\n".join([*rotors, "</robot>"]))


def robot(*parts):
    """The first part is on line 2, and each has a line of its own."""
    return "\n".join(['<robot name="sample">', *parts, "</robot>"])


def pendulum(inside="", kind="revolute", limit=LIMIT, arm=None):
    return robot(frame("base"), arm or link("arm"), joint("j", "base", "arm", kind, inside, limit))


def chain(*insides, kinds=None):
    """Joints j0, j1, ... in a row, with skew origins; the root is l0."""
    parts = [link("l0")]
    for i, inside in enumerate(insides):
        origin = f'<origin xyz="0.1 {0.2 + 0.01 * i} 0.3" rpy="0.4 -0.5 {(0.6 + i) % math.tau}"/>'
        kind = kinds[i] if kinds else "revolute"
        parts += [link(f"l{i + 1}"), joint(f"j{i}", f"l{i}", f"l{i + 1}", kind, origin + inside)]
    return robot(*parts)


def forest(joints, seed, mimic=False):
    """Joints of every type at random places. The first and the last are revolute."""
    random, parts = np.random.default_rng(seed), [link("l0")]
    kinds = random.permutation(["revolute", "prismatic", "planar", "spherical", "floating"])
    for k, kind in enumerate(["revolute", *np.resize(kinds, joints - 2), "revolute"]):
        xyz, rpy, axis = (" ".join(map(str, x)) for x in random.uniform(-1, 1, (3, 3)))
        inside = f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>'
        if mimic and k == joints - 1:
            inside += '<mimic joint="j0" multiplier="-0.7" offset="0.2"/>'
        parent = f"l{random.integers(max(k - 2, 0), k + 1)}"
        parts += [link(f"l{k + 1}"), joint(f"j{k}", parent, f"l{k + 1}", kind, inside)]
    return robot(*parts)


def load_with_doubts(source, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = load_model(source, **options)
    return model, [str(w.message) for w in caught if w.category is RobodynWarning]


def load(source, **options):
    """A model about which there must be no doubt."""
    model, doubts = load_with_doubts(source, **options)
    assert doubts == []
    return model


def torque(model, q, v=None, a=None):
    rest = [0.0] * model.nv
    q, v, a = (list(map(float, rest if x is None else x)) for x in (q, v, a))
    return np.array(rnea(model, q, v, a))


def pose(model, q, name):
    return np.reshape(link_pose(model, list(map(float, q)), model.link(name)).homogeneous(), (4, 4))


def rows(matrix):
    return [list(row) for row in matrix]


WHEEL = robot(
    '<link name="base"/><link name="wheel"><inertial><mass value="1"/>'
    '<inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>'
    '<joint name="axle" type="continuous"><parent link="base"/><child link="wheel"/>'
    '<axis xyz="0 0 1"/><limit effort="20" velocity="20"/></joint>'
)
