"""Each library's quickest way to do each piece of work."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

import dynibo
import mujoco
import numpy as np
import pinocchio as pin

import robodyn_ros as rd

from .subjects import GRAVITY, Subject
from .timing import OURS, TWO_THREADS, Contender

Entries = Iterator[tuple[str, Contender]]
_STEPS = 200
_PUSH = np.array([1.0, -2.0, 3.0, 0.1, 0.2, -0.3])


def ours(subject: Subject) -> Entries:
    robot, frame = subject.robot, subject.robot.frame(subject.link)
    for work, call, count in [
        ("RNEA", robot.inverse_dynamics, 3),
        ("ABA", robot.forward_dynamics, 3),
        ("CRBA", robot.mass_matrix, 1),
        ("Pose", frame.pose, 1),
        ("Jacobian", frame.jacobian, 1),
        ("Frame velocity", frame.velocity, 2),
        ("Frame acceleration", frame.acceleration, 3),
        ("CoM Jacobian", robot.com_jacobian, 1),
        ("Momentum matrix", robot.momentum_matrix, 1),
        ("Regressor", robot.regressor, 3),
    ]:
        yield work, Contender(OURS, call, subject.rows(count))
    local = [(q, "local") for (q,) in subject.rows(1)]
    yield "Local Jacobian", Contender(OURS, frame.jacobian, local)
    yield "Pose error", Contender(OURS, rd.pose_error, _pairs(subject))

    for work, call in ("RNEA", robot.inverse_dynamics), ("ABA", robot.forward_dynamics):
        for library, threads in (OURS, 1), (TWO_THREADS, 2):

            def batch(*state, call=call, threads=threads):
                rd.set_threads(threads)
                return call(*state)

            yield f"4,096 {work}", Contender(library, batch, [tuple(subject.batch)])

    pushed = [(*state, {subject.link: _PUSH}) for state in subject.rows(3)]
    for work, call in (
        ("RNEA derivatives", robot.inverse_dynamics_derivatives),
        ("ABA derivatives", robot.forward_dynamics_derivatives),
    ):
        yield work, Contender(OURS, call, subject.rows(3))
        yield f"{work}, with a wrench", Contender(OURS, call, pushed, lambda x: np.array(x[1:]))

    if subject.is_arm:
        simulator = rd.Simulator(robot)

        def steps(q, tau):
            simulator.reset(q)
            for _ in range(_STEPS):
                simulator.step(tau)
            return simulator.q

        yield f"{_STEPS} RK4 steps", Contender(OURS, steps, _starts(subject))


def _pairs(subject: Subject) -> list[tuple[np.ndarray, np.ndarray]]:
    poses = subject.robot.frame(subject.link).pose(subject.poses(128))
    return [*zip(poses[::2], poses[1::2], strict=True)]


def _starts(subject: Subject) -> list[tuple[np.ndarray, np.ndarray]]:
    """Away from the joint stops, which each simulator models in its own way."""
    return [(0.3 * q, 0.9 * subject.robot.gravity_torque(0.3 * q)) for q in subject.poses(4)]


def pinocchio(subject: Subject) -> Entries:
    model = pin.buildModelFromUrdf(str(subject.path))
    model.gravity.linear = GRAVITY
    data, frame, pool = model.createData(), model.getFrameId(subject.link), pin.ModelPool(model, 1)
    order, back = subject.order(model.names[1:])

    def entry(call, count, read, *options):
        rows = [(model, data, *state, *options) for state in subject.rows(count, order)]
        return Contender("Pinocchio", call, rows, read)

    def vector(x):
        return x[back]

    def square(M):
        return M[back][:, back]

    def derivatives(found):
        *first, last = found
        return np.array([*map(square, first), square(np.triu(last) + np.triu(last, 1).T)])

    def pose(model, data, q):
        pin.forwardKinematics(model, data, q)
        return pin.updateFramePlacement(model, data, frame)

    def velocity(model, data, q, v):
        pin.forwardKinematics(model, data, q, v)
        return pin.getFrameVelocity(model, data, frame, aligned)

    def acceleration(model, data, q, v, a):
        pin.forwardKinematics(model, data, q, v, a)
        return pin.getFrameClassicalAcceleration(model, data, frame, aligned)

    def pose_error(X, target):
        return target.translation - X.translation, pin.log3(target.rotation @ X.rotation.T)

    yield "RNEA", entry(pin.rnea, 3, vector)
    for convention in (), (pin.Convention.LOCAL,), (pin.Convention.WORLD,):
        yield "ABA", entry(pin.aba, 3, vector, *convention)
        yield "CRBA", entry(pin.crba, 1, square, *convention)
    yield "Pose", entry(pose, 1, lambda X: X.homogeneous)
    aligned = pin.LOCAL_WORLD_ALIGNED
    yield "Jacobian", entry(pin.computeFrameJacobian, 1, lambda J: J[:, back], frame, aligned)
    yield "Local Jacobian", entry(pin.computeFrameJacobian, 1, lambda J: J[:, back], frame)
    yield "Frame velocity", entry(velocity, 2, lambda motion: motion.vector)
    yield "Frame acceleration", entry(acceleration, 3, lambda motion: motion.vector)
    yield "CoM Jacobian", entry(pin.jacobianCenterOfMass, 1, lambda J: J[:, back], False)
    yield "Momentum matrix", entry(pin.computeCentroidalMap, 1, lambda A: A[:, back])
    tens = (10 * back[:, None] + np.arange(10)).ravel()
    yield "Regressor", entry(pin.computeJointTorqueRegressor, 3, lambda Y: Y[back][:, tens])
    pairs = [(pin.SE3(X), pin.SE3(target)) for X, target in _pairs(subject)]
    yield "Pose error", Contender("Pinocchio", pose_error, pairs, np.concatenate)
    columns = [np.asfortranarray(x[:, order].T) for x in subject.batch]
    for work, call in ("RNEA", pin.rneaInParallel), ("ABA", pin.abaInParallel):
        arguments = [(1, pool, *columns)]
        yield f"4,096 {work}", Contender("Pinocchio", call, arguments, lambda x: x[back].T)
    # Its wrench turns with the link, so the derivatives by q differ and are not compared.
    forces = pin.StdVec_Force()
    forces.extend([pin.Force.Zero()] * model.njoints)
    forces[model.frames[frame].parentJoint] = pin.Force(_PUSH)
    for work, call in (
        ("RNEA derivatives", pin.computeRNEADerivatives),
        ("ABA derivatives", pin.computeABADerivatives),
    ):
        yield work, entry(call, 3, derivatives)
        yield f"{work}, with a wrench", entry(call, 3, lambda x: derivatives(x)[1:], forces)


def dynibo_(subject: Subject) -> Entries:
    robot, n = dynibo.Robot.from_urdf(str(subject.path)), subject.robot.nv
    link, joints = robot.link_id(subject.link), ET.parse(subject.path).findall("joint")
    # It numbers the joints as it does their child links.
    joints.sort(key=lambda joint: robot.link_id(joint.find("child").get("link")))
    order, back = subject.order([j.get("name") for j in joints if j.get("type") != "fixed"])

    def entry(call, count, read, *options):
        return Contender("dynibo", call, [(*s, *options) for s in subject.rows(count, order)], read)

    def matrix(pose):
        return pin.XYZQUATToSE3(np.array([*pose.translation, *pose.rotation_xyzw])).homogeneous

    def jacobian(entries):
        return np.roll(entries.reshape(n, 6)[back].T, 3, axis=0)  # it puts angular rows first

    yield "RNEA", entry(robot.inverse_dynamics, 3, lambda x: x[back], None, np.empty(n))
    yield "ABA", entry(robot.forward_dynamics, 3, lambda x: x[back], None, np.empty(n))
    yield (
        "CRBA",
        entry(robot.mass_matrix, 1, lambda M: M.reshape(n, n)[back][:, back], np.empty(n * n)),
    )
    yield "Pose", entry(robot.forward_kinematics, 1, matrix, link)
    yield "Jacobian", entry(robot.jacobian, 1, jacobian, link, np.empty(6 * n))


def mujoco_spec(path: Path, *, fused: bool = True) -> mujoco.MjSpec:
    root = ET.parse(path).getroot()
    for parent in [root, *root.findall("link")]:
        for child in [c for c in parent if c.tag in ("visual", "collision", "mujoco")]:
            parent.remove(child)
    ET.SubElement(ET.SubElement(root, "mujoco"), "compiler", fusestatic=str(fused).lower())
    return mujoco.MjSpec.from_string(ET.tostring(root, encoding="unicode"))


def _mujoco_model(subject: Subject) -> mujoco.MjModel:
    model = mujoco_spec(subject.path).compile()
    model.opt.gravity = GRAVITY
    model.opt.timestep, model.opt.integrator = 1e-3, mujoco.mjtIntegrator.mjINT_RK4
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    return model


def mujoco_(subject: Subject) -> Entries:
    """Only the stages that each answer needs, into arrays that are made once."""
    m = _mujoco_model(subject)
    d, n, body = mujoco.MjData(m), m.nv, m.body(subject.link).id
    order, back = subject.order([m.joint(k).name for k in range(m.njnt)])
    qpos, qvel, qacc, applied = d.qpos, d.qvel, d.qacc, d.qfrc_applied
    out, row, M, J = np.empty(n), np.empty((1, n)), np.empty((n, n)), np.empty((2, 3, n))
    linear, angular = J

    def pose(q):
        qpos[:] = q
        mujoco.mj_kinematics(m, d)

    def rnea(q, v, a):
        qpos[:], qvel[:], qacc[:] = q, v, a
        mujoco.mj_kinematics(m, d), mujoco.mj_comPos(m, d), mujoco.mj_comVel(m, d)
        mujoco.mj_rne(m, d, 1, out)

    def forward(q, v, tau):
        qpos[:], qvel[:] = q, v
        mujoco.mj_kinematics(m, d), mujoco.mj_comPos(m, d), mujoco.mj_comVel(m, d)
        mujoco.mj_makeM(m, d), mujoco.mj_factorM(m, d), mujoco.mj_rne(m, d, 0, out)
        mujoco.mj_solveM(m, d, row, (tau - out)[None])

    def mass(q):
        qpos[:] = q
        mujoco.mj_kinematics(m, d), mujoco.mj_comPos(m, d), mujoco.mj_makeM(m, d)
        mujoco.mj_fullM(m, d, M)

    def jacobian(q):
        qpos[:] = q
        mujoco.mj_kinematics(m, d), mujoco.mj_comPos(m, d)
        mujoco.mj_jacBody(m, d, linear, angular, body)

    def steps(q, tau):
        qpos[:], qvel[:] = q, 0.0
        for _ in range(_STEPS):
            applied[:] = tau
            mujoco.mj_step(m, d)

    def entry(call, rows, read):
        # It keeps each inertia by its principal axes, which it finds to about 1e-6.
        return Contender("MuJoCo", call, rows, lambda _: read(), tolerance=1e-4)

    def matrix():
        return pin.SE3(d.xmat[body].reshape(3, 3), d.xpos[body]).homogeneous

    yield "RNEA", entry(rnea, subject.rows(3, order), lambda: out[back])
    yield "ABA", entry(forward, subject.rows(3, order), lambda: row[0, back])
    yield "CRBA", entry(mass, subject.rows(1, order), lambda: M[back][:, back])
    yield "Pose", entry(pose, subject.rows(1, order), matrix)
    yield "Jacobian", entry(jacobian, subject.rows(1, order), lambda: J.reshape(6, n)[:, back])
    if subject.is_arm:
        yield f"{_STEPS} RK4 steps", entry(steps, _starts(subject), lambda: qpos[back])


def contenders(subject: Subject) -> dict[str, list[Contender]]:
    """By the work, with ours first."""
    found: dict[str, list[Contender]] = {}
    for library in ours, pinocchio, dynibo_, mujoco_:
        for work, contender in library(subject):
            found.setdefault(work, []).append(contender)
    return found
