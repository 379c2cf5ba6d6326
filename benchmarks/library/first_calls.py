"""The cost of compiling, each in a process of its own. As a program, it is that process."""

import json
import os
import resource
import subprocess
import sys
from time import process_time

import numpy as np

import robodyn_ros as rd

CALLS = {
    "RNEA": lambda robot, link, q: robot.inverse_dynamics(q, q, q),
    "ABA": lambda robot, link, q: robot.forward_dynamics(q, q, q),
    "CRBA": lambda robot, link, q: robot.mass_matrix(q),
    "Jacobian": lambda robot, link, q: robot.frame(link).jacobian(q),
    "IK": lambda robot, link, q: robot.frame(link).ik(np.eye(4), max_steps=1),
    "ABA batch": lambda robot, link, q: robot.forward_dynamics(np.array([q] * 16), q, q),
    "RNEA derivatives": lambda robot, link, q: robot.inverse_dynamics_derivatives(q, q, q),
    "ABA derivatives": lambda robot, link, q: robot.forward_dynamics_derivatives(q, q, q),
    "RK4 step": lambda robot, link, q: rd.Simulator(robot).step(0 * q),
}


def chain(joints: int) -> str:
    inertial = (
        '<inertial><mass value="1"/><origin xyz="0.02 0.01 0.05"/>'
        '<inertia ixx="0.01" iyy="0.02" izz="0.025" ixy="0.001" ixz="0" iyz="0"/></inertial>'
    )
    parts = (
        f'<link name="l{k + 1}">{inertial}</link><joint name="j{k}" type="revolute">'
        f'<parent link="l{k}"/><child link="l{k + 1}"/>'
        '<origin xyz="0.01 0.02 0.1" rpy="0.3 0.2 1.0"/>'
        '<limit lower="-2" upper="2" effort="10" velocity="2"/></joint>'
        for k in range(joints)
    )
    return f'<robot name="chain"><link name="l0"/>{"".join(parts)}</robot>'


def measure(source: str, link: str, call: str) -> dict[str, float]:
    """The first call in s of CPU time, and the process's peak memory in MB."""
    command = [sys.executable, "-m", __name__, link, call]
    uncached = {name: value for name, value in os.environ.items() if name != "ROBODYN_CACHE"}
    done = subprocess.run(
        command, input=source, env=uncached, capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


def _main(link: str, name: str) -> None:
    robot, call = rd.load(sys.stdin.read()), CALLS[name]
    q, start = np.full(robot.nq, 0.1), process_time()
    call(robot, link, q)
    first = process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"first": first, "peak": peak}))


if __name__ == "__main__":
    _main(*sys.argv[1:])
