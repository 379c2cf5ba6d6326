"""From MJCF to URDF, by way of the model that MuJoCo's own parser and compiler make of it.

All that reads a URDF then reads MJCF too, and the robot_description topic still carries URDF.
Importing this package needs the extra `mujoco`.
"""

from pathlib import Path

from ..document import Element
from ..warnings import Doubt
from .actuators import joint_drives
from .compiling import compiled
from .equalities import add_closures, joint_ties
from .omissions import omissions
from .shapes import add_exclusions, add_shapes
from .tree import add_tree
from .writing import Writer


def converted(text: str, file: str, path: Path | None, doubts: list[Doubt]) -> Element:
    """A <robot>. Other files are looked for as seen from `path`."""
    found = compiled(text, file, path, doubts)
    writer = Writer(found.model, file, doubts)
    ties = joint_ties(writer)
    drives = joint_drives(writer, ties)
    add_tree(writer, ties, drives)
    add_closures(writer, [writer.joints[j] for j, drive in drives.items() if drive.actuated])
    add_shapes(writer, found)
    add_exclusions(writer)
    for element, name, detail in omissions(writer):
        writer.omit(element, name, detail)
    return writer.robot
