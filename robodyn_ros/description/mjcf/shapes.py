"""Geoms, as the <collision> and <visual> elements of the links, and excluded pairs."""

from typing import Any, NamedTuple

import numpy as np

from ...spatial import Matrix, Transform, Vector
from .compiling import Compiled, mujoco
from .writing import Writer, pose

_SHOWN_GROUPS = range(3)  # as in MuJoCo's viewer
_UNPAINTED = [0.5, 0.5, 0.5, 1.0]  # a geom of any other colour overrides its material


class _Shape(NamedTuple):
    origin: Transform
    tag: str
    values: dict[str, Any]


def add_shapes(writer: Writer, found: Compiled) -> None:
    m = writer.model
    paired = {*m.pair_geom1.tolist(), *m.pair_geom2.tolist()}
    for k in range(m.ngeom):
        link, X = writer.bodies[m.geom_bodyid[k]], pose(m.geom_pos[k], m.geom_quat[k])
        kind = mujoco.mjtGeom(m.geom_type[k]).name.removeprefix("mjGEOM_").lower()
        collides = m.geom_contype[k] or m.geom_conaffinity[k] or k in paired
        painted = m.geom_matid[k] < 0 or m.geom_rgba[k].tolist() != _UNPAINTED
        colour = m.geom_rgba[k] if painted else m.mat_rgba[m.geom_matid[k]]
        tags = ["collision"] * bool(collides)
        tags += ["visual"] * bool(m.geom_group[k] in _SHOWN_GROUPS and colour[3])
        shapes = _urdf_shapes(found, k, kind, X)
        for tag, shape in ((tag, shape) for tag in tags for shape in shapes):
            element = writer.add(writer.links[link], tag)
            writer.add_origin(element, shape.origin)
            writer.add(writer.add(element, "geometry"), shape.tag, **shape.values)
            if tag == "visual":
                writer.add(writer.add(element, "material", name=f"geom_{k}"), "color", rgba=colour)
        if shapes or not collides:
            continue
        if kind == "ellipsoid":
            added = writer.add(writer.extension, kind, link=link, radii=m.geom_size[k])
        elif kind == "mesh":
            added = writer.add(writer.extension, kind, link=link, triangles=_triangles(m, k))
        else:
            writer.omit("geom", m.geom(k).name or f"#{k}", f"it is of the type {kind}")
            continue
        writer.add_origin(added, X)


def add_exclusions(writer: Writer) -> None:
    """Only the stated ones. Masks often switch off all of a robot's self-collision, for speed."""
    m = writer.model
    paired = {
        frozenset(m.geom_bodyid[[a, b]]) for a, b in zip(m.pair_geom1, m.pair_geom2, strict=True)
    }
    for signature in m.exclude_signature.tolist():
        bodies = divmod(signature, 1 << 16)
        if frozenset(bodies) not in paired:  # MuJoCo checks a <pair> all the same
            link, other = (writer.bodies[body] for body in bodies)
            writer.add(writer.extension, "exclude", link=link, other=other)


def _urdf_shapes(found: Compiled, k: int, kind: str, X: Transform) -> list[_Shape]:
    """None, if URDF has no way to write the geom."""
    size = found.model.geom_size[k]
    if kind == "mesh":
        return _mesh_file(found, k, X)
    if k in found.lost:  # a primitive that is fitted to a mesh
        return [_Shape(X, "mesh", {"filename": f"the missing mesh of geom {k}"})]
    ball = _Shape(X, "sphere", {"radius": size[0]})
    rod = _Shape(X, "cylinder", {"radius": size[0], "length": 2 * size[1]})
    ends = [ball._replace(origin=X @ pose([0, 0, side * size[1]])) for side in (-1, 1)]
    box = _Shape(X, "box", {"size": 2 * size})
    return {"sphere": [ball], "cylinder": [rod], "capsule": [rod, *ends], "box": [box]}.get(
        kind, []
    )


def _mesh_file(found: Compiled, k: int, X: Transform) -> list[_Shape]:
    """MuJoCo shifts and turns the file's vertices, scales them, and last centres them."""
    m, at = found.model, found.model.geom_dataid[k]
    mesh, file = found.meshes.get(name := m.mesh(at).name), found.files.get(name)
    if mesh is None or file is None:
        return []
    reference, scale = pose(mesh.refpos, mesh.refquat).inverse(), np.array(mesh.scale)
    turn = np.array([[*row] for row in reference.rotation]) * scale[:, None] / scale
    usable = file.suffix.lower() in (".stl", ".obj") and file.is_file()
    if k not in found.lost and not (usable and np.allclose(turn @ turn.T, np.eye(3), atol=1e-9)):
        return []
    shift = Vector(*(scale * [*reference.translation]).tolist())
    X = X @ pose(m.mesh_pos[at], m.mesh_quat[at]).inverse()
    X = X @ Transform(Matrix.from_rows(turn.tolist()), shift)
    return [_Shape(X, "mesh", {"filename": file.as_uri(), "scale": scale})]


def _triangles(m: Any, k: int) -> Any:
    at = m.geom_dataid[k]
    faces = m.mesh_face[m.mesh_faceadr[at] :][: m.mesh_facenum[at]]
    return m.mesh_vert[m.mesh_vertadr[at] :][faces]
