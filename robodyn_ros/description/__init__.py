"""From URDF, xacro and MJCF to a model, and the bundled robots."""

from .bundled import BUNDLED, BundledRobot
from .loading import Examination, examine, load_model, load_model_from_text, urdf_text
from .warnings import Doubt, Kind

__all__ = [
    "BUNDLED",
    "BundledRobot",
    "Doubt",
    "Examination",
    "Kind",
    "examine",
    "load_model",
    "load_model_from_text",
    "urdf_text",
]
