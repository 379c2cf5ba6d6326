"""Each library's quickest way to do each piece of work."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator

import dynibo
import mujoco
import numpy as np
import pinocchio as pin

import robodyn_ros as rd

from .subjects import GRAVITY, Subject
from .timing import OURS, Contender

Entries = Iterator[tuple[str, Contender]]
TWO_THREADS = f"{OURS}, two threads"
_STEPS = 200


def ours(subject: Subject) -> Entries:
    robot, frame = subject.robot, subject.robot.frame(subject.link)
    for work, call, count in [
        ("RNEA", robot.inverse_dynamics, 3),
        ("ABA", robot.forward_dynamics, 3),
        ("CRBA", robot.mass_matrix, 1),
        ("Pose", frame.pose, 1),
        ("Jacobian", frame.jacobian, 1),
    ]:
        yield work, Contender(OURS, call, subject.rows(count))

    for work, call in ("RNEA", robot.inverse_dynamics), ("ABA", robot.forward_dynamics):
        for library, threads in (OURS, 1), (TWO_THREADS, 2):

            def batch(*state, call=call, threads=threads):
                rd.set_threads(threads)
                return call(*state)

            yield f"4,096 {work}", Contender(library, batch, [tuple(subject.batch)])

    if subject.is_arm:
        yield (
            "RNEA derivatives",
            Contender(OURS, robot.inverse_dynamics_derivatives, subject.rows(3)),
        )
        yield (
            "ABA derivatives",
            Contender(OURS, robot.forward_dynamics_derivatives, subject.rows(3)),
        )
        simulator = rd.Simulator(robot)

        def steps(q, tau):
            simulator.reset(q)
            for _ in range(_STEPS):
                simulator.step(tau)
            return simulator.q

        yield f"{_STEPS} RK4 steps", Contender(OURS, steps, _starts(subject))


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

    yield "RNEA", entry(pin.rnea, 3, vector)
    for convention in (), (pin.Convention.LOCAL,), (pin.Convention.WORLD,):
        yield "ABA", entry(pin.aba, 3, vector, *convention)
        yield "CRBA", entry(pin.crba, 1, square, *convention)
    yield "Pose", entry(pose, 1, lambda X: X.homogeneous)
    aligned = pin.LOCAL_WORLD_ALIGNED
    yield "Jacobian", entry(pin.computeFrameJacobian, 1, lambda J: J[:, back], frame, aligned)
    columns = [np.asfortranarray(x[:, order].T) for x in subject.batch]
    for work, call in ("RNEA", pin.rneaInParallel), ("ABA", pin.abaInParallel):
        arguments = [(1, pool, *columns)]
        yield f"4,096 {work}", Contender("Pinocchio", call, arguments, lambda x: x[back].T)
    if subject.is_arm:
        yield "RNEA derivatives", entry(pin.computeRNEADerivatives, 3, derivatives)
        yield "ABA derivatives", entry(pin.computeABADerivatives, 3, derivatives)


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


def _mujoco_model(subject: Subject) -> mujoco.MjModel:
    root = ET.parse(subject.path).getroot()
    for parent in [root, *root.findall("link")]:
        for child in [c for c in parent if c.tag in ("visual", "collision", "mujoco")]:
            parent.remove(child)
    model = mujoco.MjModel.from_xml_string(ET.tostring(root, encoding="unicode"))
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
