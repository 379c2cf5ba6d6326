"""Set a robot's base free."""

from collections.abc import Container

from ..model import FLOATING
from .records import Description
from .warnings import Doubt, Kind


def floating_link(
    description: Description, locked: Container[str], doubts: list[Doubt]
) -> str | None:
    """The link whose pose the base's coordinates are, or None where the file has them already.

    A massless `world` with one fixed mount stays the world, and the mounted link floats.
    """
    root = description.root
    is_world = root.name == "world" and not root.mass
    grounded, moving = {root.name}, []
    for joint in description.joints.values():
        if joint.parent in grounded:
            if joint.motion and joint.name not in locked:
                moving.append(joint.motion)
            else:
                grounded.add(joint.child)
    has_body = any(description.links[name].mass for name in grounded)
    if FLOATING in moving and (is_world or not has_body):
        return None
    if not is_world:
        return root.name

    mounts = [joint for joint in description.joints.values() if joint.parent == root.name]
    if len(mounts) == 1 and mounts[0].child in grounded:
        return mounts[0].child
    doubts.append(Doubt(Kind.WORLD_FLOATS, "link", root.name))
    return root.name
