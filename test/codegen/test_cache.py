"""Kernels that processes share through the folder ROBODYN_CACHE."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import robodyn_ros as rd
from robodyn_ros.codegen import Kernel, cache, jit, trace
from robodyn_ros.robot import recipes

PACKAGE = Path(rd.__file__).parent
# Prints the torques, and which stages of a build ran.
PROGRAM = """
import sys, json, robodyn_ros as rd
robot, stages = rd.load("two_link"), set()
watched = {("program.py", "trace"), ("ir.py", "modules")}
def watch(frame, *_):
    if (frame.f_code.co_filename.rpartition("/")[2], frame.f_code.co_name) in watched:
        stages.add(frame.f_code.co_name)
sys.setprofile(watch)
tau = robot.inverse_dynamics([0.1, 0.2], [0.3, 0.4], [0.5, 0.6]).tolist()
rows = robot.inverse_dynamics([[0.1, 0.2]] * 9, [0.3, 0.4], [0.5, 0.6]).tolist()
print(json.dumps([[tau, rows], sorted(stages)]))
"""
BUILT = ["modules", "trace"]


def start(folder, before="", package=PACKAGE):
    variables = {**os.environ, "ROBODYN_CACHE": str(folder), "ROBODYN_BACKEND": "llvm"}
    command = [sys.executable, "-c", before + PROGRAM]
    return subprocess.Popen(command, env=variables, cwd=package.parent, stdout=subprocess.PIPE)


def outcome(process):
    return json.loads(process.communicate()[0])


@pytest.fixture(scope="module")
def torques():
    values, stages = outcome(start(""))
    assert stages == BUILT
    return values


def test_each_stage_runs_in_one_process_and_all_get_the_same_bits(tmp_path, torques):
    results = [outcome(process) for process in [start(tmp_path / "new") for _ in range(2)]]
    assert [values for values, _ in results] == [torques] * 2
    assert sum("trace" in stages for _, stages in results) == 1
    assert outcome(start(tmp_path / "new")) == [torques, []]


def test_other_source_takes_no_entry_and_source_edited_meanwhile_leaves_none(tmp_path, torques):
    folder, package = tmp_path / "cache", shutil.copytree(PACKAGE, tmp_path / PACKAGE.name)
    assert outcome(start(folder, package=package)) == [torques, BUILT]
    entries = sorted(folder.iterdir())
    edit = "import robodyn_ros.codegen, robodyn_ros.errors as e, time, os\n"
    edit += "with open(e.__file__, 'a') as file: file.write('# edited')\n"
    edit += "os.utime(e.__file__, (time.time(),) * 2)\n"  # a file's own clock may lag
    assert outcome(start(folder, edit, package)) == [torques, BUILT]
    assert sorted(folder.iterdir()) == entries
    assert outcome(start(folder, package=package)) == [torques, BUILT]
    assert len([*folder.iterdir()]) == 2 * len(entries)


def test_a_part_that_another_process_is_making_is_passed_over_and_then_taken(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBODYN_CACHE", str(tmp_path))
    code = "from robodyn_ros.codegen.cache import remembered_parts\n"
    code += "remembered_parts('key', lambda _: input('begun\\n').encode(), 1)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-uc", code], cwd=PACKAGE.parent, **pipes) as other:
        assert other.stdout.readline() == b"begun\n"

        def make(number):
            if number == 2:
                other.stdin.write(b"theirs\n")
            return b"ours"

        assert cache.remembered_parts("key", make, 3) == [b"theirs", b"ours", b"ours"]


def test_programs_that_differ_in_their_constants_share_all_parts(tmp_path, monkeypatch):
    def kernel(gain):
        def function(_, x):
            for k in range(2000):
                x = [x[1], gain * x[0] + 1e-3 * k]
            return [x]

        return Kernel(trace(function, {"x": (2,)}, [(2,)]), "llvm").bind()

    monkeypatch.setenv("ROBODYN_CACHE", "")
    wanted = [kernel(gain)([0.1, 0.2]).tolist() for gain in (0.3456, 0.4567)]
    monkeypatch.setenv("ROBODYN_CACHE", str(tmp_path))
    built, build = [], jit._object_code
    monkeypatch.setattr(jit, "_object_code", lambda *given: built.append(given) or build(*given))
    assert kernel(0.3456)([0.1, 0.2]).tolist() == wanted[0] and len(built) > 2
    built.clear()
    assert kernel(0.4567)([0.1, 0.2]).tolist() == wanted[1] != wanted[0] and len(built) == 1


def test_a_damaged_or_misplaced_entry_is_made_anew(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBODYN_CACHE", str(tmp_path))
    cache.remembered("other", lambda: b"other code")
    (other,) = (file for file in tmp_path.iterdir() if not file.suffix)
    cache.remembered("key", lambda: b"code")
    (entry,) = (file for file in tmp_path.iterdir() if not file.suffix and file != other)
    assert cache.remembered("key", lambda: b"new") == b"code"
    for content in (b"", entry.read_bytes()[:-1], other.read_bytes()):
        entry.write_bytes(content)
        assert cache.remembered("key", lambda: b"new") == b"new"


def test_a_folder_that_cannot_be_made_does_no_harm(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ROBODYN_CACHE", str(tmp_path / "file" / "cache"))
    assert cache.remembered("key", lambda: b"code") == b"code"


def test_a_key_shows_every_difference():
    model = rd.load("two_link")._compiled.model
    first, second = model.bodies
    origin = first.placement
    models = model, replace(model, bodies=(first, replace(second, placement=origin)))
    values = [*models, recipes.inverse, recipes.forward, 1, "1", (1,), ((1,),), 0.1, 0.1 + 2e-17]
    keys = {cache.key_of(value) for value in values}
    assert len(keys) == len(values) and None not in keys


@dataclass(frozen=True)
class Foreign:
    x: float


@pytest.mark.parametrize("value", [start, lambda: 0, Foreign(1.0), object()])
def test_the_users_code_has_no_key(value):
    assert cache.key_of((recipes.inverse, value)) is None
