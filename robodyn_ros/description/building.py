"""From a description's links and joints to the model's bodies."""

from collections.abc import Iterator
from dataclasses import replace

from ..model import FLOATING, WORLD, Body, Link, Mimic, Model
from ..spatial import Inertia, Transform
from .constraints import Locked, locked_positions, resolve_mimics
from .floating import floating_link
from .frames import snapped
from .records import Description, JointRecord
from .warnings import Doubt, Kind


def build_model(
    description: Description, floating_base: bool, locked: Locked, doubts: list[Doubt]
) -> Model:
    mimics = resolve_mimics(description.joints)
    positions = locked_positions(description.joints, mimics, locked, doubts)
    base = floating_link(description, positions, doubts) if floating_base else None

    # Outward: a moving joint starts a body, and any other leaves its child in the parent's.
    bodies: list[Body] = []
    root = description.root.name
    links = {root: Link(root, WORLD, Transform())}
    if base is not None:
        bodies.append(Body("", WORLD, FLOATING, Transform(), Inertia(), (0.0,) * FLOATING.nv))
        links[base] = Link(base, 0, Transform())
    for joint in description.joints.values():
        if joint.child == base:
            continue
        parent = links[joint.parent]
        X = parent.placement @ joint.origin
        if joint.motion and joint.name not in positions:
            links[joint.child] = Link(joint.child, len(bodies), snapped(joint.turn.inverse()))
            bodies.append(_body(joint, parent.body, snapped(X @ joint.turn)))
            continue
        if joint.motion:
            X = (
                X
                @ joint.turn
                @ joint.motion.transform(positions[joint.name])
                @ joint.turn.inverse()
            )
        links[joint.child] = Link(joint.child, parent.body, snapped(X))

    # Each body weighs what its links do.
    inertias = [Inertia()] * (len(bodies) + 1)
    for link in links.values():
        inertias[link.body] += description.links[link.name].inertia(link.placement)

    for joint in reversed(description.joints.values()):
        parent, child = links[joint.parent], links[joint.child]
        carried = description.links[child.name].inertia(joint.origin)
        carried += joint.origin.inertia(child.beyond)
        links[parent.name] = replace(parent, beyond=parent.beyond + carried)

    # A leader may come after its mimic, so its index is known only now.
    indices = {body.name: i for i, body in enumerate(bodies)}
    for i, body in enumerate(bodies):
        to = mimics.get(body.name)
        mimic = Mimic(indices[to.leader], to.multiplier, to.offset) if to else None
        bodies[i] = replace(body, inertia=inertias[i], mimic=mimic)

    described = ((link, description.links[name]) for name, link in links.items())
    shaped = (replace(link, shapes=x.shapes, has_mass=x.mass > 0) for link, x in described)
    model = Model(description.name, tuple(bodies), tuple(shaped))
    doubts.extend(_missing_mass(model))
    return model


def _body(joint: JointRecord, parent: int, placement: Transform) -> Body:
    assert joint.motion
    return Body(
        name=joint.name,
        parent=parent,
        joint=joint.motion,
        placement=placement,
        inertia=Inertia(),
        armature=(0.0,) * joint.motion.nv,
        limits=joint.limits,
        damping=joint.damping,
        friction=joint.friction,
    )


def _missing_mass(model: Model) -> Iterator[Doubt]:
    carries = [body.inertia != Inertia() for body in model.bodies] + [False]
    for i, body in reversed(list(enumerate(model.bodies))):
        carries[body.parent] |= carries[i]
    if model.bodies and not carries[WORLD]:
        yield Doubt(Kind.NO_MASS, "robot", model.name)
        return
    loaded = {b.mimic.leader if b.mimic else i for i, b in enumerate(model.bodies) if carries[i]}
    for i in model.independent:
        if i not in loaded:
            yield Doubt(Kind.MASSLESS_JOINT, "joint", model.bodies[i].name)
