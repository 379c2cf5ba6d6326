"""Gymnasium's environment Arm-v0, which importing this package registers."""

from ..errors import missing_extra

try:
    import gymnasium
except ImportError:
    raise missing_extra("robodyn_ros.gym", "gym", "gymnasium") from None

from .environments import ArmEnv, ArmVectorEnv

__all__ = ["ArmEnv", "ArmVectorEnv"]

gymnasium.register("Arm-v0", f"{__name__}:ArmEnv", vector_entry_point=f"{__name__}:ArmVectorEnv")
