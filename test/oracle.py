"""Pinocchio behind our conventions, as a reference that shares no code with us."""

import xml.etree.ElementTree as ET

import numpy as np
import pinocchio as pin

ARMS = ["panda", "ur5e", "iiwa14", "kinova_gen3"]
LEGGED = ["go2", "solo12", "g1_29dof", "atlas"]
PUBLISHED = [
    *ARMS,
    *LEGGED,
    *["kinova_gen3_2f85", "so101", "trossen_wxai", "baxter", "stretch_se3", "ability_hand"],
    *["double_pendulum", "double_pendulum_continuous"],
]


def assert_close(actual, expected, tolerance=1e-8):
    """Relative to the largest entry expected."""
    assert np.shape(actual) == np.shape(expected)
    scale = np.abs(expected).max() or 1.0
    assert np.abs(np.asarray(actual) - expected).max() <= tolerance * scale


def random_state(robot, random):
    """q inside the limits, and two vectors of the size of v."""
    low = np.maximum(robot.lower, robot.neutral - np.pi)
    high = np.minimum(robot.upper, robot.neutral + np.pi)
    q = robot.integrate(random.uniform(low, high), np.zeros(robot.nv))
    return q, random.normal(size=robot.nv), random.normal(size=robot.nv)


class Oracle:
    """Mimics enter as v_tree = G v, on Pinocchio's unconstrained model."""

    def __init__(self, text, joint_names, floating_base=False):
        base = [pin.JointModelFreeFlyer()] if floating_base else []
        self.model = pin.buildModelFromXML(text, *base)
        self.data = self.model.createData()
        mimics = {
            joint.get("name"): joint.find("mimic").attrib
            for joint in ET.fromstring(text.encode()).findall("joint")
            if joint.find("mimic") is not None
        }
        order = ["root_joint"] * floating_base + list(joint_names)
        joints = dict(zip(self.model.names[1:], self.model.joints[1:], strict=True))
        starts, nq, nv = {}, 0, 0
        for name in order:
            starts[name] = nq, nv
            nq, nv = nq + self._size(joints[name]), nv + joints[name].nv
        self.G = np.zeros((self.model.nv, nv))
        self._maps = []
        for name, joint in joints.items():
            scale, offset = 1.0, 0.0
            while name in mimics:
                offset += scale * float(mimics[name].get("offset", 0))
                scale *= float(mimics[name].get("multiplier", 1))
                name = mimics[name]["joint"]
            q_start, v_start = starts[name]
            for k in range(joint.nv):
                self.G[joint.idx_v + k, v_start + k] = scale
            self._maps.append((joint, q_start, scale, offset))

    @staticmethod
    def _size(joint):
        """Ours: Pinocchio stores an unbounded angle as its cosine and sine."""
        return joint.nq - ((joint.nq, joint.nv) == (2, 1) or "Planar" in joint.shortname())

    def q(self, q):
        theirs = np.zeros(self.model.nq)
        for joint, start, scale, offset in self._maps:
            x = np.asarray(q[start : start + self._size(joint)]) * scale + offset
            if len(x) < joint.nq:
                x = [*x[:-1], np.cos(x[-1]), np.sin(x[-1])]
            theirs[joint.idx_q : joint.idx_q + joint.nq] = x
        return theirs

    def inverse_dynamics(self, q, v, a, wrenches=None):
        tau = self.G.T @ pin.rnea(self.model, self.data, self.q(q), self.G @ v, self.G @ a)
        return tau - sum(self.jacobian(q, link).T @ w for link, w in (wrenches or {}).items())

    def mass_matrix(self, q):
        M = pin.crba(self.model, self.data, self.q(q))
        return self.G.T @ (np.triu(M) + np.triu(M, 1).T) @ self.G

    def forward_dynamics(self, q, v, tau, wrenches=None):
        if self.G.shape[0] == self.G.shape[1] and not wrenches:
            return self.G.T @ pin.aba(self.model, self.data, self.q(q), self.G @ v, self.G @ tau)
        bias = self.inverse_dynamics(q, v, np.zeros_like(v), wrenches)
        return np.linalg.solve(self.mass_matrix(q), tau - bias)

    def _frame(self, link):
        return self.model.getFrameId(link, pin.FrameType.BODY)

    def pose(self, q, link):
        pin.framesForwardKinematics(self.model, self.data, self.q(q))
        return self.data.oMf[self._frame(link)].homogeneous

    def jacobian(self, q, link):
        J = pin.computeFrameJacobian(
            self.model, self.data, self.q(q), self._frame(link), pin.LOCAL_WORLD_ALIGNED
        )
        return J.reshape(6, -1) @ self.G
