"""Plain least squares on Pinocchio's regressor: the baseline that a fit is held to."""

import numpy as np
import pinocchio as pin
import yaml


def regressors(model, q, v, a):
    """For each link's inertia, and each joint's armature, friction and offset.

    Also gives the torques of the model as it is.
    """
    data, poses = model.createData(), [pin.integrate(model, pin.neutral(model), x) for x in q]
    links = np.array(
        [
            pin.computeJointTorqueRegressor(model, data, *x).copy()
            for x in zip(poses, v, a, strict=True)
        ]
    )
    own = [x[:, :, None] * np.eye(model.nv) for x in (a, v, np.sign(v), np.ones_like(v))]
    described = links @ np.concatenate([I.toDynamicParameters() for I in model.inertias[1:]])
    return np.concatenate(
        [links, *own], axis=2
    ), described + model.damping * v + model.friction * np.sign(v)


def predicted(Y, tau, used):
    """All torques, from a fit to those that are `used`."""
    return Y @ np.linalg.lstsq(Y[used], tau[used], rcond=1e-8)[0]


def offsets_in(path):
    """As a fitted file's comments record them."""
    lines = [x for x in path.read_text(encoding="utf-8").splitlines() if "effort_offset:" in x]
    return np.array(yaml.safe_load(lines[0].strip("# "))["effort_offset"] if lines else 0.0)


def physically_possible(values):
    """No negative armature or friction, and inertias that bodies can have."""
    for mass, _, _, _, xx, xy, xz, yy, yz, zz in np.reshape(values.get("inertias", []), (-1, 10)):
        a, b, c = np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        if not (mass > 0 and a > 0 and a + b >= c * (1 - 1e-9)):
            return False
    return np.min([values["armature"], values["friction.viscous"], values["friction.coulomb"]]) >= 0
