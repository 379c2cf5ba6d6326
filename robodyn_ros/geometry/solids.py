"""From a link's collision shapes to triangles and capsules."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..description.collisions import find_mesh
from ..errors import DescriptionError, missing_extra
from ..model import Link
from ..model.shapes import Mesh, MeshFile, Primitive, Unreadable
from ..spatial import Transform
from . import capsules

MAX_TRIANGLES = 2_000_000  # of a mesh
MAX_MESH_BYTES = 256 * 2**20
MAX_EXTENT = 30.0  # m, from a link's origin
_SIDES = 32  # of the prism around a cylinder
_CAP = 1e-3  # m by which a sphere may be off the end of the cylinder that it caps


class Solid(NamedTuple):
    """In the frame of the link's body."""

    triangles: Array  # N x 3 x 3
    capsules: Array  # the shapes that need no fit


def solid_of(link: Link) -> Solid:
    triangles, exact, cylinders = [np.empty((0, 3, 3))], [np.empty((0, 7))], []
    for shape in link.shapes:
        if isinstance(shape, Unreadable):
            raise DescriptionError(shape.cause)
        X = matrix_of(link.placement @ shape.origin)
        if isinstance(shape, Primitive) and shape.kind in ("sphere", "capsule", "cylinder"):
            radius, length = (*shape.size, 0.0)[:2]
            capsule = capsules.moved(np.array([[0, 0, -length / 2, 0, 0, length / 2, radius]]), X)
            if shape.kind == "cylinder":
                cylinders.append((capsule[0], _moved(_prism(radius, length), X)))
            else:
                exact.append(capsule)
        else:
            triangles.append(_moved(_triangles(shape, link.name), X))
    found, spare = np.vstack(exact), np.ones(len(exact) - 1, dtype=bool)
    for capsule, prism in cylinders:
        if caps := [*_caps(capsule, found)]:
            # URDF's way to write a capsule.
            spare[caps] = False
            ends = capsule[:6].reshape(2, 3)
            capsule[6] = max(np.linalg.norm(found[caps, :3] - ends, axis=1) + found[caps, 6])
            exact.append(capsule[None])
        else:
            triangles.append(prism)
    solid = Solid(np.vstack(triangles), np.vstack([found[spare], *exact[1 + len(found) :]]))
    extent = np.abs(np.concatenate([x.ravel() for x in solid])).max(initial=0.0)
    if not extent <= MAX_EXTENT:
        raise DescriptionError(
            f"the collision geometry of link {link.name!r} extends {extent:.4g} m, and the limit "
            f'is {MAX_EXTENT:g}. A mesh in millimetres needs scale="0.001 0.001 0.001"'
        )
    return solid


def matrix_of(X: Transform) -> Array:
    return np.array(X.homogeneous(), dtype=float).reshape(4, 4)


def _moved(points: Array, X: Array) -> Array:
    return points @ X[:3, :3].T + X[:3, 3]


def _caps(cylinder: Array, others: Array) -> Iterator[int]:
    """The spheres at its two ends, if it has both."""
    ends = ([*end, *end, cylinder[6]] for end in (cylinder[:3], cylinder[3:6]))
    spheres = (others[:, :3] == others[:, 3:6]).all(axis=1) & (others[:, 6] >= cylinder[6])
    matches = [np.flatnonzero(spheres & (np.abs(others - x) <= _CAP).all(axis=1)) for x in ends]
    if all(map(len, matches)):
        yield from (int(match[0]) for match in matches)


def _triangles(shape: Primitive | MeshFile | Mesh, link: str) -> Array:
    if isinstance(shape, MeshFile):
        return _read(shape, link) * shape.scale
    if isinstance(shape, Mesh):
        return np.array(shape.triangles, dtype=float).reshape(-1, 3, 3)
    if shape.kind == "box":
        return _cube(1) * shape.size / 2
    points = _cube(8)
    points /= np.linalg.norm(points, axis=-1, keepdims=True)
    normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    inner = np.abs((normals * points[:, 0]).sum(axis=1)) / np.linalg.norm(normals, axis=1)
    around: Array = points / inner.min() * shape.size
    return around


def _cube(cuts: int) -> Array:
    """From -1 to 1, with that many squares along an edge."""
    halves = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])
    flat = np.vstack([halves + at for at in product(range(cuts), repeat=2)]) * 2 / cuts - 1
    return np.vstack([np.insert(flat, k, side, axis=2) for k in range(3) for side in (-1, 1)])


def _prism(radius: float, length: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, _SIDES + 1)
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    ring *= radius / np.cos(np.pi / _SIDES)
    a, b, z = ring[:-1], ring[1:], np.tile((0.0, 0.0, length / 2), (_SIDES, 1))
    corners = (a + z, b + z, z), (a - z, b - z, -z), (a + z, b + z, a - z), (a - z, b - z, b + z)
    return np.vstack([np.stack(each, axis=1) for each in corners])


def _read(shape: MeshFile, link: str) -> Array:
    def error(cause: str) -> DescriptionError:
        return DescriptionError(f"the collision mesh {shape.name!r} of link {link!r} {cause}")

    file = find_mesh(shape.name, shape.source)
    if file is None:
        raise error(
            f"is not found from {shape.source.parent}. Source its package's workspace, or correct "
            "its path"
        )
    if file.stat().st_size > MAX_MESH_BYTES:
        raise error(f"is larger than the limit of {MAX_MESH_BYTES // 2**20} MB; simplify it")
    try:
        import trimesh
    except ImportError:
        raise missing_extra("reading collision meshes", "meshes", "trimesh pycollada") from None
    try:
        scene = trimesh.load_scene(file, process=False, skip_materials=True)
        if scene.units:  # COLLADA states its own
            scene = scene.convert_units("meters")
        triangles = np.array(scene.to_mesh().triangles, dtype=float)
    except Exception as cause:  # each format's reader has errors of its own
        raise error(f"cannot be read from {file}: {cause}") from None
    if not len(triangles) or not np.isfinite(triangles).all():
        raise error(f"has no triangles, or corners that are not finite, in {file}")
    if len(triangles) > MAX_TRIANGLES:
        raise error(f"has {len(triangles):,} triangles; simplify it to at most {MAX_TRIANGLES:,}")
    return triangles
