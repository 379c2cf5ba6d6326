"""The arms that streams are tried on, and what a reference must keep."""

import numpy as np

from benchmarks.streams import DT, Bench
from robodyn_ros.description import BUNDLED

ARMS = {
    **{name: (BUNDLED[name].tool_frame, BUNDLED[name].home) for name in ("panda", "ur5e")},
    "iiwa14": ("iiwa_link_ee", [0, 0.6, 0, -1.4, 0, 1, 0]),
    "kinova_gen3": ("end_effector_link", [0, 0.3, 3.14, -2, 0, -0.8, 1.57]),
    "so101": ("gripper_frame_link", [0, -0.3, 0.3, 1, 0]),
    "trossen_wxai": ("ee_gripper_link", [0, 1.2, 1, -0.5, 0, 0]),
}


def bench(name="panda", values={}, folder=None, home=None):  # noqa: B006
    tool, usual = ARMS[name]
    urdf = name if name in BUNDLED else str(folder / f"{name}.urdf")
    return Bench(urdf, tool, usual if home is None else home, values)


def rates(references):
    """Velocities, accelerations and jerks."""
    return [np.diff(references, order, axis=0) / DT**order for order in (1, 2, 3)]


def speeds_along(places):
    return np.linalg.norm(np.diff(places, axis=0), axis=1) / DT


def shifted(pose, x=0.0, y=0.0, z=0.0):
    return pose + np.pad([[x], [y], [z]], ((0, 1), (3, 0)))
