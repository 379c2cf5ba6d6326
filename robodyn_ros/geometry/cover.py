"""A robot's cover: capsules that contain each link, and the pairs of links to check."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..description.srdf import Pairs
from ..errors import ArgumentError, ModelError
from ..model import PRISMATIC, WORLD, Link, Model
from . import capsules, sampling
from .cloud import Cloud, thinned
from .fitting import fit
from .obstacles import SPHERE, rows_of, sphere_of
from .solids import Solid, matrix_of, solid_of

MAX_PARTS = 200
_TOLERANCE = 0.012  # of the robot's length
_NARROWEST, _WIDEST = 0.1, 3.0  # in tolerances: the gaps in which a fit leaves room
_SHARE, _FLOOR_SHARE = 0.2, 0.3  # of such a gap, that a cover may take
_ALWAYS = 0.9  # of the poses
_FINGER = 0.2  # m, the most of its size and of its stroke

ToolSpheres = tuple[tuple[str, tuple[tuple[float, ...], ...]], ...]


@dataclass(frozen=True, eq=False)
class Part:
    """A link's collision geometry, or the spheres that were added to a link."""

    name: str
    body: int
    capsules: Array  # in the body's frame
    hull: Array


class Pair(NamedTuple):
    first: int
    second: int
    usual: float  # m; the median distance of their covers over random poses


@dataclass(frozen=True, eq=False)
class Cover:
    parts: tuple[Part, ...]
    pairs: tuple[Pair, ...]  # the usually nearest first
    touching: tuple[tuple[str, str], ...]  # not neighbours, but left out since they always overlap
    bare: tuple[str, ...]  # the moving links that have a mass and no geometry

    @property
    def size(self) -> int:
        return sum(len(part.capsules) for part in self.parts)

    def doubts(self) -> Iterator[str]:
        """What is left out that the user may not expect."""
        if self.bare:
            yield f"links without collision geometry are not checked: {', '.join(self.bare)}"
        if self.touching:
            listed = "; ".join(map(" and ".join, self.touching))
            yield (
                f"links that overlap in nearly every pose are not checked against each other: "
                f"{listed}. Give a table or a wall as a box among the obstacles, and not as a "
                "link. For links that do touch, an SRDF that lists them ends this warning"
            )


def tool_spheres_of(model: Model, spheres: object) -> ToolSpheres:
    if not isinstance(spheres, Mapping):
        raise ArgumentError("tool_spheres must map the names of links to lists of spheres")
    found = []
    for link, value in spheres.items():
        rows = dict(rows_of(value, f"tool_spheres[{model.link(link).name!r}]", *SPHERE))
        for name, row in rows.items():
            sphere_of(name, row)
        found += [(link, tuple(map(tuple, rows.values())))] * bool(rows)
    return tuple(found)


def cover_of(model: Model, disabled: Pairs | None, tools: ToolSpheres = ()) -> Cover:
    """`disabled` holds the pairs not to check, and is None to check none."""
    if disabled is not None:
        disabled |= {frozenset((x.name, other)) for x in model.links for other in x.excluded}
    geometry = model.with_parameters([0.0] * len(model.parameters()))
    shapes = tuple(link.shapes for link in model.links)  # which models are not compared by
    parts, pairs, touching = _built(geometry, shapes, disabled, tools)
    meant = {WORLD, *(model.link(name).body for name, _ in tools)}  # spheres stand in for links
    bare = (x.name for x in model.links if x.has_mass and not x.shapes and x.body not in meant)
    return Cover(parts, pairs, touching, tuple(bare))


class _Draft:
    """A part before its fit, which is to be tighter where it is usually close to something."""

    def __init__(self, link: Link, solid: Solid, tolerance: float, is_tool: bool) -> None:
        self.name, self.body, self.is_tool = link.name, link.body, is_tool
        self._solid, self._tolerance, self.needs_fit = solid, tolerance, len(solid.triangles) > 0
        self._fence = np.empty((0, 4))

    @cached_property
    def _cloud(self) -> Cloud:
        return Cloud(self._solid.triangles, self._tolerance / 2)

    @cached_property
    def points(self) -> Array:
        """Some on its surface."""
        points = capsules.surface_points(self._solid.capsules, self._tolerance / 2)
        if self.needs_fit:
            points = np.vstack([points, thinned(self._cloud.skin, 1.5 * self._cloud.cell)])
        return points

    def leave_room(self, gaps: Array, share: float) -> None:
        """Takes only that share of these gaps, unless they are too narrow to tell from none."""
        if len(gaps) and gaps[:, 3].min() > _NARROWEST * self._tolerance:
            self._fence = np.vstack([self._fence, gaps * (1, 1, 1, 1 - share)])

    def fitted(self) -> Part:
        found = self._solid.capsules
        if self.needs_fit:
            more = fit(self._solid.triangles, self._cloud, self._tolerance, self._fence)
            found = np.vstack([found, more])
        return Part(self.name, self.body, found, capsules.hull_of(found))


@lru_cache(maxsize=16)
def _built(
    model: Model, _shapes: object, disabled: Pairs | None, tools: ToolSpheres
) -> tuple[tuple[Part, ...], tuple[Pair, ...], tuple[tuple[str, str], ...]]:
    drafts, tolerance = _drafts(model, tools)
    poses, widest = sampling.sampled_poses(model), _WIDEST * tolerance
    inverses = np.linalg.inv(poses)
    candidates = {
        (a, b): inverses[b.body] @ poses[a.body] for a, b in _candidates(model, drafts, disabled)
    }
    for draft in drafts:
        if draft.needs_fit and draft.body != WORLD:
            gaps = sampling.gaps_to_floor(draft.points, poses[draft.body], widest)
            draft.leave_room(gaps, _FLOOR_SHARE)
    for (a, b), X in candidates.items():
        if (a.needs_fit or b.needs_fit) and not _are_neighbours(model, a.body, b.body):
            of_a, of_b = sampling.usual_gaps(a.points, b.points, X, widest)
            a.leave_room(of_a, _SHARE)
            b.leave_room(of_b, _SHARE)

    parts, pairs, touching = {draft: draft.fitted() for draft in drafts}, [], []
    for (a, b), X in candidates.items():
        found = sampling.distances(parts[a].hull[None], parts[b].hull[None], X)
        near = found < 2 * widest
        found[near] = sampling.distances(parts[a].capsules, parts[b].capsules, X[near])
        usual, overlaps = float(np.median(found)), np.mean(found < 0)
        if usual < 0 and _are_neighbours(model, a.body, b.body):
            continue
        if overlaps > _ALWAYS:
            touching.append((a.name, b.name))
            continue
        # The samples are dense only in the space of one or two joints.
        between = {*model.chain(a.body)} ^ {*model.chain(b.body)}
        dense = sum(model.bodies[i].joint.nv for i in between) <= 2
        if overlaps or not dense or usual - found.min() > max(usual, tolerance) / 2:
            pairs.append(Pair(drafts.index(a), drafts.index(b), usual))
    pairs.sort(key=lambda pair: pair.usual)
    return tuple(parts.values()), tuple(pairs), tuple(touching)


def _drafts(model: Model, tools: ToolSpheres) -> tuple[list[_Draft], float]:
    solids = [(link, solid_of(link), False) for link in model.links if link.shapes]
    for name, rows in tools:
        spheres, link = np.array(rows)[:, [0, 1, 2, 0, 1, 2, 3]], model.link(name)
        spheres = capsules.moved(spheres, matrix_of(link.placement))
        solids.append((link, Solid(np.empty((0, 3, 3)), spheres), True))
    if all(link.body == WORLD for link, *_ in solids):
        raise ModelError(
            f"no moving link of {model.name!r} has collision geometry; give the links <collision> "
            "elements"
        )
    if len(solids) > MAX_PARTS:
        raise ModelError(
            f"{len(solids):,} links with collision geometry exceed the limit of {MAX_PARTS}"
        )
    moving = [(link, solid) for link, solid, _ in solids if link.body != WORLD]
    tolerance = _TOLERANCE * max(_length(model, link, solid) for link, solid in moving)
    return [_Draft(link, solid, tolerance, tool) for link, solid, tool in solids], tolerance


def _length(model: Model, link: Link, solid: Solid) -> float:
    """From the first joint to the far side of the link."""
    offsets = [model.bodies[i].placement.translation for i in model.lineage(link.body)][:-1]
    steps = np.linalg.norm(np.array([[*x] for x in offsets], dtype=float).reshape(-1, 3), axis=1)
    own = max(np.linalg.norm(solid.triangles, axis=2).max(initial=0), 0.05)
    return float(steps.sum() + own)


def _candidates(
    model: Model, drafts: list[_Draft], disabled: Pairs | None
) -> Iterator[tuple[_Draft, _Draft]]:
    """An SRDF knows nothing of spheres that were added."""
    if disabled is None:
        return
    joined = [{model.link(x.first).body, model.link(x.second).body} for x in model.closures]
    for a, b in combinations(drafts, 2):
        listed = frozenset((a.name, b.name)) in disabled and not (a.is_tool or b.is_tool)
        if not (listed or {a.body, b.body} in joined or _move_as_one(model, a, b)):
            yield a, b


def _move_as_one(model: Model, a: _Draft, b: _Draft) -> bool:
    """On one body, or in one gripper, whose fingers are meant to meet."""
    if a.body == b.body:
        return True
    if WORLD in (a.body, b.body):
        return False
    first, second = model.bodies[a.body], model.bodies[b.body]
    jaws = first.parent == second.parent != WORLD and first.joint == second.joint == PRISMATIC
    related = jaws or model.chain(a.body) == model.chain(b.body)
    return related and _may_be_finger(model, a) and _may_be_finger(model, b)


def _may_be_finger(model: Model, draft: _Draft) -> bool:
    """By its size, unlike a gantry's heads or the links of an arm with coupled joints."""
    body = model.bodies[draft.body]
    limits = model.bodies[body.mimic.leader].limits if body.mimic else body.limits
    stroke = (limits.upper - limits.lower) * abs(model.ratio(draft.body))
    slides_far = body.joint == PRISMATIC and stroke > _FINGER
    return not slides_far and float(np.ptp(draft.points, axis=0).max()) <= _FINGER


def _are_neighbours(model: Model, a: int, b: int) -> bool:
    return any(x != WORLD and model.bodies[x].parent == y for x, y in ((a, b), (b, a)))
