"""Gazebo (gz-sim) as the engine: headless, in a process of its own, one step for each request.

Its default physics has neither brakes nor mimic constraints. Both are emulated, by torques that do
no work on the free coordinates, and by putting the constrained joints back before each step.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
import warnings
import weakref
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np

from ...codegen import Array
from ...errors import RobodynError, RobodynWarning
from ...robot import Robot
from ...robot.compiled import CompiledModel
from . import gazebo_server
from .engine import Flags, World
from .foreign import Tree, engine_urdf, fix, refuse_lacking

_PATIENCE = 120.0  # s for a step, of which the first loads Gazebo
_PACKAGES = "gz-sim gz-sim-python gz-math-python sdformat-python"
_ANY_INERTIA = """<inertial><mass value="1"/>
<inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>"""
_WORLD = """<sdf version="1.9"><world name="robodyn">
<physics name="step" type="ode">
<max_step_size>{dt!r}</max_step_size><real_time_factor>0</real_time_factor></physics>
<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
<gravity>{gravity}</gravity><include><name>arm</name><uri>{urdf}</uri></include>
</world></sdf>"""


@cache
def gazebo_python() -> str:
    """ROBODYN_GAZEBO_PYTHON, or else the first Python at hand that has gz.sim."""
    local = Path(__file__).parents[3] / ".gazebo/bin/python"  # where `make test-gazebo` puts it
    named = os.environ.get("ROBODYN_GAZEBO_PYTHON")
    probe = "import importlib.util as u; exit(not u.find_spec('gz.sim'))"
    for name in [named] if named else [sys.executable, str(local), "python3"]:
        python = shutil.which(name)
        if python and not _run([python, "-I", "-c", probe], subprocess.DEVNULL).wait():
            return python
    raise RobodynError(
        f"engine gazebo needs gz-sim: run `micromamba create -p DIR -c conda-forge {_PACKAGES}`, "
        "and set ROBODYN_GAZEBO_PYTHON=DIR/bin/python"
    )


def _run(command: list[str], log: int, *descriptors: int) -> subprocess.Popen[bytes]:
    """Without the libraries of a ROS environment, and with Gazebo's traffic on this machine."""
    environment = {k: v for k, v in os.environ.items() if k != "LD_LIBRARY_PATH"}
    environment |= {"GZ_IP": "127.0.0.1", "GZ_PARTITION": uuid.uuid4().hex}
    environment.pop("GZ_RELAY", None)
    return subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        pass_fds=descriptors,
        start_new_session=True,
    )


def _end(process: subprocess.Popen[bytes], folder: tempfile.TemporaryDirectory[str]) -> None:
    process.kill()
    process.wait()
    folder.cleanup()


class _Server:
    """It ends when its channel closes, and so never outlives this process."""

    def __init__(self, world: World, joints: list[str], links: list[str]) -> None:
        python, folder = gazebo_python(), tempfile.TemporaryDirectory(prefix="robodyn-")
        urdf, sdf, self._log = (Path(folder.name, n) for n in ("arm.urdf", "world.sdf", "log"))
        root, base = engine_urdf(world), world.arm.model.links[0].name
        if base != "world":
            ElementTree.SubElement(root, "link", name="world")
            fix(root, "world", base)
            # Gazebo drops a root without mass. It cannot move, so any mass will do.
            (link,) = (x for x in root.findall("link") if x.get("name") == base)
            link[:] = [ElementTree.fromstring(_ANY_INERTIA)]
        urdf.write_bytes(ElementTree.tostring(root))
        gravity = " ".join(map(repr, world.settings.gravity))
        sdf.write_text(_WORLD.format(dt=world.dt, gravity=gravity, urdf=escape(str(urdf))))
        self._channel, theirs = socket.socketpair()
        words = [
            gazebo_server.__file__,
            str(sdf),
            str(theirs.fileno()),
            json.dumps([joints, links]),
        ]
        with theirs, self._log.open("wb") as log:
            process = _run([python, "-I", *words], log.fileno(), theirs.fileno())
        self._channel.settimeout(_PATIENCE)
        self._answers = self._channel.makefile("rb")
        weakref.finalize(self, _end, process, folder)

    def step(self, request: Array) -> Array:
        try:
            self._channel.sendall(request.tobytes())
            return np.frombuffer(self._answers.read(16 * len(request))).reshape(len(request), 2)
        except (OSError, ValueError):
            last_words = " ".join(self._log.read_text(errors="replace").split())[-500:]
            raise RobodynError(f"Gazebo has stopped: {last_words}") from None


class Gazebo:
    def __init__(self, world: World, q: Array, v: Array) -> None:
        model, integrator = world.arm.model, world.settings.integrator
        lacking = {
            "armature": any(model.armature),
            "contact.planes or contact.boxes": world.surroundings.points,
            f"integrator {integrator}": integrator not in ("rk4", "euler"),
        }
        refuse_lacking(world, lacking)
        if mimics := [body.name for body in model.bodies if body.mimic]:
            words = f"Gazebo has no mimic constraints, so they are emulated for {', '.join(mimics)}"
            warnings.warn(words, RobodynWarning, stacklevel=1)
        self._world, self._tree, self._model = world, Tree(world), model
        self._unbound = Robot(CompiledModel(model.unbound()))
        # Gazebo merges the links of a body into its first.
        self._links = [model.first_link(i).name for i in range(len(model.bodies))]
        self._server = _Server(world, self._tree.names, self._links)
        self.reset(q, v)
        self.step(np.zeros(model.nv), np.ones(model.nv, dtype=bool), {})  # loads and compiles
        self.reset(q, v)

    def reset(self, q: Array, v: Array) -> None:
        self.q, self.v, self._placed = q.copy(), v.copy(), False

    def step(self, tau: Array, braked: Flags, wrenches: Mapping[str, Array]) -> None:
        tree = self._tree
        self.v = np.where(braked, 0.0, self.v)
        q, v, free = tree.positions(self.q), tree.G @ self.v, tree.own[~braked]
        request = np.zeros((len(q), gazebo_server.FIELDS))
        request[:, 1], request[:, 2], request[:, 3] = 1.0, q, v
        request[tree.own, 0], request[free, 1] = tau, not self._placed
        if len(free) < len(q):
            M = self._unbound.mass_matrix(q)
            net = request[:, 0] - self._unbound.inverse_dynamics(q, v, 0 * v, wrenches or None)
            net[tree.own] -= self._world.damping * self.v
            G = tree.G[:, ~braked]
            request[:, 0] += M @ G @ np.linalg.solve(G.T @ M @ G, G.T @ net) - net
        for name, wrench in wrenches.items():
            if (body := self._model.link(name).body) >= 0:
                at, origin = (self._unbound.frame(n).pose(q) for n in (name, self._links[body]))
                request[body, 4:] += wrench
                request[body, 7:] += np.cross((at - origin)[:3, 3], wrench[:3])
        q, v = self._server.step(request)[tree.own].T
        self.q, self.v, self._placed = np.where(braked, self.q, q), np.where(braked, 0.0, v), True

    def contact_forces(self) -> Mapping[str, Array]:
        return {}


start = Gazebo
