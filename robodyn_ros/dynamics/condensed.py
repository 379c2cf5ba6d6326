"""A model with the same equations of motion and the same links, and with more zeros to fold.

Its bodies are not physical, so it serves for M, C and g, and not for energy or momentum.
"""

from dataclasses import replace
from typing import cast

from ..model import WORLD, Model
from ..spatial import Inertia, Matrix, Transform, Vector

_NOISE = 1e-15  # m: what rounding leaves of an offset that has cancelled


def condensed(model: Model) -> Model:
    return _regrouped(_slid(model))


def _regrouped(model: Model) -> Model:
    """What is symmetric about a revolute joint's axis does not feel that joint, so it can belong
    to the parent. That takes three of a body's ten parameters (Gautier and Khalil 1990)."""
    inertias = [*(body.inertia for body in model.bodies), Inertia()]
    for i, body in reversed(list(enumerate(model.bodies))):
        if body.joint.periodic:
            whole, yy = inertias[i], inertias[i].rotational.y.y
            axial, across = Vector(z=whole.moment.z), Matrix(Vector(x=yy), Vector(y=yy))
            inertias[i] = Inertia(0.0, whole.moment - axial, whole.rotational - across)
            symmetric = body.placement.inertia(Inertia(whole.mass, axial, across))
            inertias[body.parent] = inertias[body.parent] + symmetric
    bodies = (replace(body, inertia=inertias[i]) for i, body in enumerate(model.bodies))
    return replace(model, bodies=tuple(bodies))


def _slid(model: Model) -> Model:
    """A revolute joint's frame may lie anywhere on its axis. It goes where it leaves the fewest
    entries in its own offset and in those of its children."""
    bodies, back = list(model.bodies), [Transform()] * (len(model.bodies) + 1)
    for i, body in enumerate(bodies):
        placement = _clean(back[body.parent] @ body.placement)
        if body.joint.periodic:
            children = [child.placement for child in bodies[i:] if child.parent == i]
            slide = _best_slide(placement, children, counts=body.parent != WORLD)
            placement, back[i] = _clean(placement @ slide), slide.inverse()
        bodies[i] = replace(body, placement=placement, inertia=back[i].inertia(body.inertia))
    links = (replace(link, placement=back[link.body] @ link.placement) for link in model.links)
    return replace(model, bodies=tuple(bodies), links=tuple(links))


def _best_slide(own: Transform, children: list[Transform], *, counts: bool) -> Transform:
    """The offset of a joint in the world does not count, since no dynamics reads it."""

    def entries(slide: Transform) -> int:
        moved = [own @ slide] * counts + [slide.inverse() @ child for child in children]
        return sum(x != 0 for X in moved for x in _clean(X).translation)

    pairs = zip(_floats(own.translation), _floats(own.rotation.T.z), strict=True)
    lengths = [-offset / along for offset, along in pairs if counts and abs(along) > 0.5]
    lengths += [0.0, *(_floats(child.translation)[2] for child in children[:4])]
    return min((Transform(translation=Vector(z=length)) for length in lengths), key=entries)


def _floats(v: Vector) -> list[float]:
    """Geometry holds no symbols."""
    return cast(list[float], [*v])


def _clean(X: Transform) -> Transform:
    return Transform(X.rotation, Vector(*(x * (abs(x) > _NOISE) for x in _floats(X.translation))))
