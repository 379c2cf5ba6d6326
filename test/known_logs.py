"""Logs that Pinocchio makes, of an arm with a payload, rotors and friction."""

import numpy as np
import pinocchio as pin

from robodyn_ros.description import BUNDLED, urdf_text

MASS, CENTRE = 1.3, np.array([0.02, -0.03, 0.08])


def friction(n):
    """Viscous, and Coulomb."""
    return np.linspace(1.5, 0.4, n), np.linspace(2.0, 0.5, n)


def pinocchio_log(
    name, times, *, mass=MASS, heavier=1.0, gravity=True, size=0.3, rough=0.0, geared=True, pace=1.0
):
    """The joints' names, and the times with position, velocity and effort.

    `name` is a bundled robot's, or else a file with its tool and a pose. Each link differs from the
    file by about the share `rough`. A sensor behind the gears sees an arm that is not `geared`.
    """
    file, frame, home = (
        (name, BUNDLED[name].tool_frame, BUNDLED[name].home) if name in BUNDLED else name
    )
    model, random = pin.buildModelFromXML(urdf_text(file)), np.random.default_rng(0)
    bare, tool, n = model.copy(), model.frames[model.getFrameId(frame)], model.nv
    model.inertias[3].mass *= heavier
    for k, x in enumerate(rough * np.random.default_rng(1).uniform(-1, 1, (n, 5)), 1):
        I = model.inertias[k]
        model.inertias[k] = pin.Inertia(
            I.mass * (1 + x[0]), I.lever + 0.1 * x[1:4], I.inertia * (1 + x[4])
        )
    model.inertias[tool.parentJoint] += tool.placement.act(
        pin.Inertia(mass, CENTRE, 2e-3 * mass * np.eye(3))
    )
    model.armature[:] = 0.1 * geared
    w, phase = pace * random.uniform(0.5, 3.5, (n, 3)), random.uniform(0, 6, (n, 3))
    angle = w * times[:, None, None] + phase
    q, v, a = (size * (w**k * np.sin(angle + k * np.pi / 2)).sum(axis=2) for k in range(3))
    q, data, other = q + home, model.createData(), bare.createData()
    poses = [pin.integrate(model, pin.neutral(model), x) for x in q] if model.nq > n else q
    tau = np.array([pin.rnea(model, data, *x).copy() for x in zip(poses, v, a, strict=True)])
    if not gravity:
        tau -= [pin.computeGeneralizedGravity(bare, other, x).copy() for x in poses]
    tau += geared * (friction(n)[0] * v + friction(n)[1] * np.sign(v))
    return list(model.names[1:]), times, q, v, tau + random.normal(0, 0.1, tau.shape)


def write_csv(path, names, times, q, v, tau):
    given = {"position": q, "velocity": v, "effort": tau}
    given = {quantity: x for quantity, x in given.items() if x is not None}
    head = ",".join(["time", *(f"{name}.{quantity}" for quantity in given for name in names)])
    np.savetxt(
        path, np.column_stack([times, *given.values()]), "%.10g", ",", header=head, comments=""
    )
    return str(path)
