"""Pinocchio called from C++, beside our kernels called from C. The loops are in native.cpp."""

import ctypes
import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pinocchio as pin

from robodyn_ros.robot import recipes

from .subjects import GRAVITY, PREFIX, Subject
from .timing import OURS, Contender

COMPILER, FLAGS = os.environ.get("CXX", "g++"), ["-O3", "-march=native", "-DNDEBUG"]
ROWS = 64
_SOURCE = Path(__file__).with_suffix(".cpp")
# Our recipe, and Pinocchio's ways.
_WORK = {
    "RNEA": (recipes.inverse, ["rnea"]),
    "ABA": (recipes.forward, ["aba_local", "aba_world"]),
    "CRBA": (recipes.mass_matrix, ["crba_local", "crba_world"]),
    "Jacobian": (recipes.jacobian, ["jacobian"]),
    "RNEA derivatives": (recipes.inverse_derivatives, ["rnea_derivatives"]),
    "ABA derivatives": (recipes.forward_derivatives, ["aba_derivatives"]),
}


def compiler() -> str:
    return subprocess.check_output([COMPILER, "--version"], text=True).splitlines()[0]


@cache
def _library() -> ctypes.CDLL:
    """Kept in the environment, until the source, Pinocchio, the compiler or the CPU changes."""
    # With its symbols hidden, or Python's Pinocchio could lend it those of another build.
    command = [COMPILER, *FLAGS, "-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden"]
    macros = subprocess.check_output([*command, "-dM", "-E", "-xc++", os.devnull])
    key = hashlib.sha256(macros + _SOURCE.read_bytes() + version("pin").encode()).hexdigest()
    built = Path(sys.prefix) / f"bench-{key[:16]}.so"
    if not built.exists():
        print("Compiling Pinocchio, which takes a few minutes, once.", flush=True)
        command += [f"-isystem{PREFIX / folder}" for folder in ("include", "include/eigen3")]
        subprocess.run([*command, _SOURCE, "-o", draft := built.with_suffix(".new")], check=True)
        draft.rename(built)
    return ctypes.CDLL(str(built))


def _words(*values: object) -> list[ctypes.c_void_p]:
    """Integers and the addresses of arrays. The latter keep their arrays alive."""
    return [
        x.ctypes.data_as(ctypes.c_void_p) if isinstance(x, np.ndarray) else ctypes.c_void_p(x)
        for x in values
    ]


def _peer(model: pin.Model, link: str) -> int:
    data, rows = model.createData(), []
    pin.forwardKinematics(model, data, pin.neutral(model))
    for k in range(1, model.njoints):
        axis, X = np.ravel(data.joints[k].S)[3:], model.jointPlacements[k].homogeneous
        rows.append([model.parents[k], *axis, *X.flat, *model.inertias[k].toDynamicParameters()])
    make, tool = _library().peer, model.frames[model.getFrameId(link)].parentJoint
    make.restype = ctypes.c_void_p
    return make(*_words(np.array(rows), len(rows), tool, GRAVITY))


def _ours(subject: Subject, recipe, states: np.ndarray) -> Contender:
    options = [subject.link] * (recipe is recipes.jacobian)
    kernel = subject.robot._compiled.unchecked(recipe, *options)
    body, _, parameters, count = map(int, kernel.__self__[:4])  # %Table of entry.ll
    answer = np.array(kernel(*states[0, :count]), ndmin=1 + (count == 3))
    results = answer if answer.ndim == 3 else [answer]
    arrays = np.array([*[0] * count, *(x.ctypes.data for x in results), parameters], np.uint64)
    words = _words(body, arrays, count, subject.robot.nv, states, len(states))
    return Contender(OURS, _library().ours, [words], lambda _: results[0].copy())


def contenders(subject: Subject) -> Iterator[tuple[str, list[Contender]]]:
    """Each call goes through ROWS states. The answers for the last are compared."""
    model = pin.buildModelFromUrdf(str(subject.path))
    peer, (order, back) = _peer(model, subject.link), subject.order(model.names[1:])
    states, theirs = np.array(subject.rows(3)), np.array(subject.rows(3, order))
    assert len(states) == ROWS
    for work, (recipe, ways) in _WORK.items():
        ours = _ours(subject, recipe, states)
        found = np.empty_like(ours.read(None))

        def read(_, found=found, work=work):
            whole = np.triu(found) + np.triu(found, 1).T if work == "CRBA" else found
            return whole[:, back] if work in ("RNEA", "ABA", "Jacobian") else whole[back][:, back]

        words = [_words(peer, theirs, ROWS, found)]
        yield work, [ours, *(Contender("Pinocchio", _library()[way], words, read) for way in ways)]
