"""MuJoCo's own dynamics behind our conventions."""

import mujoco
import numpy as np
from oracle import assert_close, random_state

FREE, BALL = int(mujoco.mjtJoint.mjJNT_FREE), int(mujoco.mjtJoint.mjJNT_BALL)


class MujocoOracle:
    """`mimics` gives each follower's leader, multiplier and offset. They enter as qvel = G v."""

    def __init__(self, model, mimics=None):
        self.model, self.data = model, mujoco.MjData(model)
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        self.mimics = {model.joint(name).id: tie for name, tie in (mimics or {}).items()}

    def place(self, q, v):
        """Returns G, and the acceleration that MuJoCo's free joints have when ours have none."""
        m, d = self.model, self.data
        G, drift, iq, iv = np.zeros((m.nv, len(v))), np.zeros(m.nv), 0, 0
        for j in sorted(set(range(m.njnt)) - set(self.mimics)):
            order = {FREE: [0, 1, 2, 6, 3, 4, 5], BALL: [3, 0, 1, 2]}.get(m.jnt_type[j], [0])
            size, at = len(order) - (len(order) > 1), m.jnt_dofadr[j]
            d.qpos[m.jnt_qposadr[j] :][: len(order)] = q[iq:][order]
            G[at : at + size, iv : iv + size] = np.eye(size)
            if m.jnt_type[j] == FREE:  # its linear velocity is in the world's axes
                mujoco.mju_quat2Mat(R := np.zeros(9), q[iq:][[6, 3, 4, 5]])
                G[at : at + 3, iv : iv + 3] = R.reshape(3, 3)
                drift[at : at + 3] = R.reshape(3, 3) @ np.cross(v[iv + 3 : iv + 6], v[iv : iv + 3])
            iq, iv = iq + len(order), iv + size
        assert (iq, iv) == (len(q), len(v))
        for j, (leader, multiplier, offset) in self.mimics.items():
            d.qpos[m.jnt_qposadr[j]] = multiplier * d.joint(leader).qpos[0] + offset
            G[m.jnt_dofadr[j]] = multiplier * G[m.joint(leader).dofadr[0]]
        d.qvel[:] = G @ v
        mujoco.mj_fwdPosition(m, d)
        mujoco.mj_fwdVelocity(m, d)
        return G, drift

    def times_mass(self, qacc):
        mujoco.mj_mulM(self.model, self.data, force := np.zeros(self.model.nv), qacc.copy())
        return force

    def assert_agrees(self, robot, tolerance=1e-8):
        """The dynamics, and the pose and Jacobian of the last named body and site."""
        m, d, random = self.model, self.data, np.random.default_rng(0)
        for _ in range(3):
            q, v, a = random_state(robot, random)
            G, drift = self.place(q, v)
            M = G.T @ np.transpose([self.times_mass(column) for column in G.T])
            bias = G.T @ (self.times_mass(drift) + d.qfrc_bias)
            assert_close(robot.mass_matrix(q), M, tolerance)
            assert_close(robot.inverse_dynamics(q, v, a), M @ a + bias, tolerance)
            if not robot.closure_names:
                expected = np.linalg.solve(M, a - bias)
                assert_close(robot.forward_dynamics(q, v, a), expected, tolerance)
            bodies = [d.body(k) for k in range(m.nbody) if m.body(k).name]
            names = {body.name for body in bodies} | {""}
            sites = [d.site(k) for k in range(m.nsite) if m.site(k).name not in names]
            for each, jacobian in (bodies[-1:], mujoco.mj_jacBody), (sites[-1:], mujoco.mj_jacSite):
                for part in each:
                    X, J = robot.frame(part.name).pose(q), np.zeros((6, m.nv))
                    jacobian(m, d, J[:3], J[3:], part.id)
                    assert_close(X[:3], np.c_[part.xmat.reshape(3, 3), part.xpos], tolerance)
                    assert_close(robot.frame(part.name).jacobian(q), J @ G, tolerance)
