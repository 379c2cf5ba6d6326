"""Rigid-body dynamics compiled for each robot, and a ROS 2 torque controller built on them.

What this module and `robodyn_ros.testing` export is public. The other subpackages are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import (
    ArgumentError,
    DescriptionError,
    DivergenceError,
    ModelError,
    RobodynError,
    RobodynWarning,
)

if TYPE_CHECKING:
    from .codegen import set_threads
    from .control.controller import Controller
    from .identification.fitted import FittedArm, load_fitted
    from .identification.seeds import IKSeeds
    from .motion.retiming import Trajectory, retime
    from .robot import Frame, IKResult, Robot, load
    from .robot.flexible import Beam, FlexibleChain
    from .robot.formulation import Formulation
    from .robot.poses import pose_error
    from .robot.scene import Scene
    from .ros.client.client import Client
    from .simulation.ode import integrate
    from .simulation.simulator import Simulator

from .version import __version__ as __version__

__all__ = [
    "ArgumentError",
    "Beam",
    "Client",
    "Controller",
    "DescriptionError",
    "DivergenceError",
    "FittedArm",
    "FlexibleChain",
    "Formulation",
    "Frame",
    "IKResult",
    "IKSeeds",
    "ModelError",
    "RobodynError",
    "RobodynWarning",
    "Robot",
    "Scene",
    "Simulator",
    "Trajectory",
    "integrate",
    "load",
    "load_fitted",
    "pose_error",
    "retime",
    "set_threads",
]

# Loaded on first use, since every pytest run on the machine imports this package for its fixture.
_HOMES = {
    "codegen": ("set_threads",),
    "control.controller": ("Controller",),
    "identification.fitted": ("FittedArm", "load_fitted"),
    "identification.seeds": ("IKSeeds",),
    "motion.retiming": ("Trajectory", "retime"),
    "robot": ("Frame", "IKResult", "Robot", "load"),
    "robot.flexible": ("Beam", "FlexibleChain"),
    "robot.formulation": ("Formulation",),
    "robot.poses": ("pose_error",),
    "robot.scene": ("Scene",),
    "ros.client.client": ("Client",),
    "simulation.ode": ("integrate",),
    "simulation.simulator": ("Simulator",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f".{module}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
