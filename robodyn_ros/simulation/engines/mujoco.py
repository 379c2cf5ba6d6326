"""MuJoCo as the engine, with its own contact model, and equality constraints for mimic joints."""

from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ...codegen import Array
from ...description.frames import plain
from ...errors import DivergenceError, ModelError, missing_extra
from ...spatial import Matrix, Vector, rotation
from ..stiffness import implicit_inertia
from .engine import Flags, World
from .foreign import Tree, engine_urdf, refuse_lacking

try:
    import mujoco
except ImportError:
    raise missing_extra("engine mujoco", "mujoco", "mujoco") from None

_BRAKED = 1e9  # armature
_RADIUS = 1e-3  # m, of the sphere for a point of contact. The surfaces are that much farther in.
_IMPEDANCE = 0.5  # constant, so that the contact is a linear spring


class Mujoco:
    def __init__(self, world: World, q: Array, v: Array) -> None:
        integrator = world.settings.integrator
        refuse_lacking(world, {f"integrator {integrator}": integrator not in ("rk4", "euler")})
        self._world, self._tree = world, Tree(world)
        try:
            self._model = model = _specification(world).compile()
        except ValueError as error:
            raise ModelError(f"MuJoCo refuses the robot: {' '.join(str(error).split())}") from None
        self._data = mujoco.MjData(model)
        self._at = np.array([model.joint(name).dofadr[0] for name in self._tree.names])
        self._own = self._at[self._tree.own]
        model.dof_armature[self._own] = world.arm.model.armature
        self._armature = model.dof_armature[self._at]
        mujoco.mj_setConst(model, self._data)
        self._stiffen_contact()
        self.reset(q, v)

    @property
    def q(self) -> Array:
        return np.array(self._data.qpos[self._own])

    @property
    def v(self) -> Array:
        return np.array(self._data.qvel[self._own])

    def reset(self, q: Array, v: Array) -> None:
        data = self._data
        mujoco.mj_resetData(self._model, data)
        data.qpos[self._at], data.qvel[self._at] = self._tree.positions(q), self._tree.G @ v

    def step(self, tau: Array, braked: Flags, wrenches: Mapping[str, Array]) -> None:
        model, data = self._model, self._data
        braked = self._tree.G @ braked != 0
        model.dof_armature[self._at] = np.where(braked, _BRAKED, self._armature)
        data.qvel[self._at[braked]], data.qfrc_applied[:] = 0.0, 0.0
        data.qfrc_applied[self._own] = tau
        if wrenches:
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
        for link, wrench in wrenches.items():
            body = data.body(link)
            mujoco.mj_applyFT(
                model, data, *wrench.reshape(2, 3), body.xpos, body.id, data.qfrc_applied
            )
        mujoco.mj_step(model, data)
        if data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:  # it has reset itself
            raise DivergenceError("MuJoCo's simulation diverged. Check the inertias and torques.")

    def contact_forces(self) -> Mapping[str, Array]:
        model, data, local = self._model, self._data, np.zeros(6)
        forces = {name: np.zeros(3) for name in self._world.surroundings.points}
        contacts = data.contact
        for k in range(data.ncon):  # to iterate over the contacts takes a millisecond
            mujoco.mj_contactForce(model, data, k, local)
            force = local[:3] @ contacts.frame[k].reshape(3, 3)  # on the second of its two shapes
            for sign, geom in zip((-1.0, 1.0), contacts.geom[k].tolist(), strict=True):
                if (name := model.geom(geom).name) in forces:
                    forces[name] += sign * force
        return forces

    def _stiffen_contact(self) -> None:
        """MuJoCo states a stiffness per unit of the inertia that it computed once for each body."""
        model, stiffness = self._model, plain(self._world.surroundings.stiffness)
        for name in self._world.surroundings.points:
            geom = model.geom(name)
            weight = model.body_invweight0[geom.bodyid[0], 0]
            square = stiffness * weight * (1 - _IMPEDANCE)
            geom.solref[:] = -square, -min(np.sqrt(square), 0.5 / self._world.dt)


def _specification(world: World) -> Any:
    urdf = engine_urdf(world)
    options = {"fusestatic": "false", "balanceinertia": "true"}
    options |= {"boundmass": "1e-13", "boundinertia": "1e-14"}
    ElementTree.SubElement(ElementTree.SubElement(urdf, "mujoco"), "compiler", options)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, encoding="unicode"))
    for link in urdf.findall("link"):
        if (inertial := link.find("inertial")) is not None:
            _set_principal_axes(spec.body(link.attrib["name"]), inertial)
    methods, model = mujoco.mjtIntegrator, world.arm.model
    spec.option.timestep, spec.option.gravity = world.dt, world.settings.gravity
    spec.option.integrator = methods.mjINT_RK4
    spec.option.tolerance = 1e-20  # it is relative to the inertia, of which the brakes are most
    stiff = implicit_inertia(world.arm.robot, world.damping, world.dt).any()
    if world.settings.integrator == "euler" or stiff:  # which takes damping implicitly
        spec.option.integrator = methods.mjINT_EULER
    for body in model.bodies:
        if body.mimic:
            tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, objtype=mujoco.mjtObj.mjOBJ_JOINT)
            tie.name1, tie.name2 = body.name, model.bodies[body.mimic.leader].name
            tie.data[:5] = body.mimic.offset, body.mimic.multiplier, 0, 0, 0
            tie.solref, tie.solimp = [2 * world.dt, 1], [0.9999, 0.9999, 0.001, 0.5, 2]
    _add_surroundings(spec, world)
    return spec


def _set_principal_axes(body: Any, inertial: ElementTree.Element) -> None:
    """MuJoCo finds them only to about 1e-6, and before 3.14 it drops the inertial's rpy."""
    inertia, origin = inertial.find("inertia"), inertial.find("origin")
    if inertia is None:
        return
    tensor = [[float(inertia.attrib["i" + "".join(sorted(a + b))]) for b in "xyz"] for a in "xyz"]
    moments, axes = np.linalg.eigh(tensor)
    rpy = "0 0 0" if origin is None else origin.get("rpy", "0 0 0")
    given, principal, turn = np.zeros((3, 4))
    mujoco.mju_euler2Quat(given, np.array(rpy.split(), float), "XYZ")
    mujoco.mju_mat2Quat(principal, (axes * np.linalg.det(axes)).ravel())
    mujoco.mju_mulQuat(turn, given, principal)
    body.fullinertia[0] = np.nan  # unset, or it would win over the next line
    body.iquat, body.inertia = turn, np.maximum(moments, 0)


def _add_surroundings(spec: Any, world: World) -> None:
    around, shapes = world.surroundings, mujoco.mjtGeom
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    for name in around.points:
        point = spec.body(name).add_geom(name=name, type=shapes.mjGEOM_SPHERE, size=[_RADIUS] * 3)
        point.mass, point.contype, point.conaffinity, point.priority = 0.0, 1, 0, 1
        point.friction[0] = around.friction
        point.solimp = [_IMPEDANCE, _IMPEDANCE, 0.001, 0.5, 2]

    def add(kind: Any, at: Vector, size: Vector, turn: Any) -> None:
        shape = {"type": kind, "pos": [*at], "size": [*size], "quat": turn}
        spec.worldbody.add_geom(**shape, contype=0, conaffinity=1)

    for point, normal in around.planes:
        mujoco.mju_quatZ2Vec(turn := np.zeros(4), np.array([*normal]))
        add(shapes.mjGEOM_PLANE, point - normal * _RADIUS, Vector(z=1.0), turn)
    for centre, half, axes in around.boxes:
        size = Vector(*(max(plain(x) - _RADIUS, 1e-6) for x in half))
        add(shapes.mjGEOM_BOX, centre, size, _wxyz(axes.T))


def _wxyz(R: Matrix) -> Array:
    return np.roll(np.array(rotation.quaternion_of(R), dtype=float), 1)


start = Mujoco
