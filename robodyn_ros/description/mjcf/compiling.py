"""Run MuJoCo's parser and compiler, with their errors and warnings as ours."""

import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import DescriptionError, missing_extra
from ..warnings import Doubt, Kind

try:
    import mujoco as mujoco
except ImportError:
    raise missing_extra("MJCF", "mujoco", "mujoco") from None

_TETRAHEDRON = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1.0])
_HANDLER = threading.Lock()  # MuJoCo has one handler of warnings for the process


class Compiled(NamedTuple):
    model: Any  # an MjModel
    meshes: dict[str, Any]  # each MjsMesh, by name
    files: dict[str, Path]  # of the meshes that come from one, by name
    lost: set[int]  # the geoms whose mesh is missing


def compiled(text: str, file: str, path: Path | None, doubts: list[Doubt]) -> Compiled:
    def parse() -> Any:
        if path is None:
            return mujoco.MjSpec.from_string(text)
        # Under a name beside the file, since MuJoCo reads only UTF-8, and only from *.xml.
        name = f"{path.absolute()}.xml"
        spec = mujoco.MjSpec.from_file(name, include={name: text.encode(errors="replace")})
        for mesh in spec.meshes:
            mesh.name = mesh.name or Path(mesh.file).stem  # older versions do so only later
        return spec

    def note(words: str) -> None:
        doubts.append(Doubt(Kind.MUJOCO_MESSAGE, "file", file, " ".join(words.split())))

    with _HANDLER, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")  # newer versions give the compiler's remarks this way
        handler = mujoco.get_mju_user_warning()
        mujoco.set_mju_user_warning(note)  # or it writes a log into the working directory
        try:
            return _compiled(parse, Path() if path is None else path.absolute().parent)
        except (ValueError, mujoco.FatalError) as error:
            cause = "; ".join(filter(None, map(str.strip, str(error).splitlines())))
            raise DescriptionError(f"{file}: MuJoCo refuses it: {cause}") from None
        finally:
            mujoco.set_mju_user_warning(handler)
            for each in caught:
                note(str(each.message))


def _compiled(parse: Callable[[], Any], folder: Path) -> Compiled:
    spec = parse()
    files = {mesh.name: folder / spec.meshdir / mesh.file for mesh in spec.meshes if mesh.file}
    missing = {name for name, file in files.items() if not file.is_file()}
    try:
        model, lost = spec.compile(), set[int]()
        missing = set()  # those of an attached model lie elsewhere
    except ValueError:
        model, lost = _without_files(parse, {name: files[name] for name in missing})
    for k, start in enumerate(model.mesh_pathadr):
        if start >= 0 and (name := model.mesh(k).name) not in missing:
            files[name] = folder / spec.meshdir / model.paths[start:].split(b"\0")[0].decode()
    return Compiled(model, {mesh.name: mesh for mesh in spec.meshes}, files, lost)


def _without_files(parse: Callable[[], Any], missing: dict[str, Path]) -> tuple[Any, set[int]]:
    """Stand-ins of two sizes show what depends on the missing meshes. No inertia may."""
    small, large = (_with_stand_ins(parse(), set(missing), size).compile() for size in (0.1, 0.2))
    for k in range(1, small.nbody):
        if (small.body_inertia[k] != large.body_inertia[k]).any():
            raise ValueError(
                f"the inertia of body {small.body(k).name!r} comes from a mesh, and these are "
                f"missing: {', '.join(sorted(map(str, missing.values()))[:10])}"
            )
    return small, {*np.flatnonzero((small.geom_size != large.geom_size).any(axis=1)).tolist()}


def _with_stand_ins(spec: Any, missing: set[str], size: float) -> Any:
    for mesh in spec.meshes:
        if mesh.name in missing:
            mesh.file, mesh.content_type, mesh.scale = "", "", [1.0] * 3
            mesh.uservert = (size * _TETRAHEDRON).tolist()
    for texture in spec.textures:
        texture.file, texture.cubefiles = "", [""] * 6
        texture.builtin, texture.width, texture.height = mujoco.mjtBuiltin.mjBUILTIN_FLAT, 1, 1
    return spec
