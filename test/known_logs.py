"""Logs that Pinocchio makes, of an arm with a payload, rotors and friction."""

import numpy as np
import pinocchio as pin

from robodyn_ros.description import BUNDLED, urdf_text

MASS, CENTRE = 1.3, np.array([0.02, -0.03, 0.08])


def friction(n):
    """Viscous, and Coulomb."""
    return np.linspace(1.5, 0.4, n), np.linspace(2.0, 0.5, n)


def pinocchio_log(name, times, *, mass=MASS, heavier=1.0, gravity=True, size=0.3):
    """The joints' names, and the times with position, velocity and effort."""
    model, random = pin.buildModelFromXML(urdf_text(name)), np.random.default_rng(0)
    bare, tool, n = model.copy(), model.frames[model.getFrameId(BUNDLED[name].tool_frame)], model.nv
    model.inertias[3].mass *= heavier
    model.inertias[tool.parentJoint] += tool.placement.act(
        pin.Inertia(mass, CENTRE, 2e-3 * mass * np.eye(3))
    )
    model.armature[:] = 0.1
    w, phase = random.uniform(0.5, 3.5, (n, 3)), random.uniform(0, 6, (n, 3))
    angle = w * times[:, None, None] + phase
    q, v, a = (size * (w**k * np.sin(angle + k * np.pi / 2)).sum(axis=2) for k in range(3))
    q, data, other = q + BUNDLED[name].home, model.createData(), bare.createData()
    tau = np.array([pin.rnea(model, data, *state).copy() for state in zip(q, v, a, strict=True)])
    if not gravity:
        tau -= [pin.computeGeneralizedGravity(bare, other, x).copy() for x in q]
    tau += friction(n)[0] * v + friction(n)[1] * np.sign(v) + random.normal(0, 0.1, tau.shape)
    return list(model.names[1:]), times, q, v, tau


def write_csv(path, names, times, q, v, tau):
    given = {"position": q, "velocity": v, "effort": tau}
    given = {quantity: x for quantity, x in given.items() if x is not None}
    head = ",".join(["time", *(f"{name}.{quantity}" for quantity in given for name in names)])
    np.savetxt(
        path, np.column_stack([times, *given.values()]), "%.10g", ",", header=head, comments=""
    )
    return str(path)
