"""Each measurement, as rows of a table."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import perf_counter

import numpy as np

from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.motion import Spline, State, Waypoints
from robodyn_ros.rig import SIMULATED, Rig, Values
from robodyn_ros.ros import CONTROLLER
from robodyn_ros.ros.tools.rig import RosRig
from robodyn_ros.ros.tools.sandbox import Sandbox
from robodyn_ros.ros.transport.isolation import PrivateDomain

from .driver import Driver
from .hosts import on, two_hosts
from .user import HOME, NAMES

Row = list[str]
PANDA = {"urdf": "panda"}
# The controller gets no states while the echo has its turn.
_PATIENT = {**PANDA, **SIMULATED, "faults.state_timeout": 60.0}
_LONGEST_TURN = 10  # times the usual one


def spread(label: str, seconds: Sequence[float]) -> Row:
    return [label, *(f"{1e6 * x:,.0f}" for x in np.percentile(seconds, [50, 99, 99.9, 100]))]


@contextmanager
def _program(sandbox: Sandbox, module: str, *words: str) -> Iterator[None]:
    command = [sys.executable, "-m", f"{__package__}.{module}", *words]
    process = subprocess.Popen(command, env=sandbox.domain.environment, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        process.kill()
        process.wait()


def _connected(sandbox: Sandbox, driver: Driver) -> Driver:
    sandbox.until(lambda: driver.run(0.1).round_trips, "an answer")
    return driver


def _checked(sandbox: Sandbox, goals: int) -> dict[str, str]:
    """A run counts only if the arm took its goals and had no fault."""
    for _ in range(2):  # past the reports that have queued up
        for _ in range(100):
            sandbox.process.spin(0.0)
        sandbox.reports.clear()
    report = sandbox.report(CONTROLLER)
    assert report["state"] == "active" and int(report["goals_accepted"]) >= goals, report
    return report


def _move(rig: Rig) -> float:
    """The worst tracking error."""
    goal, rest = HOME + 1.0, np.zeros((1, 7))
    rig.send(JointGoal(NAMES, Waypoints(np.array([1.5]), goal[None], rest, rest)))
    trace = rig.advance(1.5)
    wanted = Spline.move(State.at_rest(HOME), goal, 0.0, 1.5).state(trace.times).q
    return float(np.abs(trace.positions - wanted).max())


def round_trips(seconds: int, hosts: Sequence[str | None] = (None, None)) -> list[Row]:
    """In turns of one second."""
    with ExitStack() as stack:
        sandbox = stack.enter_context(_sandbox(hosts[0]))
        with on(hosts[1]):
            sandbox.start("controller", _PATIENT)
            stack.enter_context(_program(sandbox, "echo"))
        drivers = [_connected(sandbox, Driver(sandbox.node, space)) for space in ("", "/echo")]
        stack.enter_context(_program(sandbox, "user"))
        drivers[0].run(3.0)
        ours, theirs = [], []
        for _ in range(seconds):
            ours += drivers[0].run(1.0).round_trips
            theirs += drivers[1].run(1.0).round_trips
        _checked(sandbox, seconds // 2)
    place = ", across two hosts" if hosts[0] else ""
    ratios = np.divide(*(np.percentile(x, [50, 99, 99.9, 100]) for x in (ours, theirs)))
    return [
        spread(f"Round trip of the controller{place}", ours),
        spread(f"Round trip of an empty rclpy node{place}", theirs),
        ["Ratio", *(f"**{ratio:.2f}**" for ratio in ratios)],
    ]


@contextmanager
def _sandbox(host: str | None) -> Iterator[Sandbox]:
    with on(host):
        domain = PrivateDomain()
        if host:  # whose network ends at the other host
            domain.environment.pop("ROS_LOCALHOST_ONLY", None)
            domain.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
            domain.environment["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"
        with Sandbox(domain) as sandbox:
            yield sandbox


def gaps(seconds: int, wishes: Values, label: str) -> list[Row]:
    """In turns, so that both meet the same noise of the machine."""
    measured: dict[str, list[float]] = {"idle": [], "trouble": []}
    with Sandbox() as sandbox:
        controller = sandbox.start("controller", {**_PATIENT, **wishes})
        driver = _connected(sandbox, Driver(sandbox.node))
        for kind in ("idle", "trouble") * 3:
            before = _checked(sandbox, 0)
            with _program(sandbox, "user", kind):
                driver.run(2.5)
                # A real-time loop and driver can leave the node little of two slow cores.
                for _ in range(_LONGEST_TURN):
                    measured[kind] += driver.run(seconds / 3).gaps
                    after = _checked(sandbox, int(before["goals_accepted"]) + seconds // 6)
                    refused = int(after["goals_refused"]) - int(before["goals_refused"])
                    if kind == "idle" or refused > seconds:
                        break
                else:
                    raise AssertionError(f"the node has not met its load: {after}")
        label += " (not permitted)" * ("was not permitted" in controller.log)
    return [
        spread(f"Between commands, {label}: small goals", measured["idle"]),
        spread(f"Between commands, {label}: under load", measured["trouble"]),
    ]


def across_hosts(seconds: int) -> tuple[list[Row], str]:
    with two_hosts() as hosts:
        rows = round_trips(seconds, hosts)
        with _sandbox(hosts[0]) as sandbox:
            start = sandbox.start

            def start_apart(program: str, *rest: object) -> object:
                with on(hosts[program == "controller"]):
                    return start(program, *rest)

            sandbox.start = start_apart
            error = _move(RosRig(sandbox, PANDA))
    tracking = f"a move is tracked within {1e3 * error:.2g} mrad"
    return rows, f"With the two nodes on two hosts, in lockstep, {tracking}."


def endurance(minutes: float) -> tuple[Row, str]:
    def megabytes(pid: object) -> float:
        status = Path(f"/proc/{pid}/status").read_text()
        return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1024

    with Sandbox() as sandbox:
        node = sandbox.start("controller", _PATIENT).process.pid
        driver = _connected(sandbox, Driver(sandbox.node))
        pids, sizes, times = (node, sandbox.report(CONTROLLER)["loop_pid"]), [], []
        with _program(sandbox, "user"):
            driver.run(15.0)
            for _ in range(10):
                sizes.append([*map(megabytes, pids)])
                times += driver.run(6 * minutes).round_trips
            sizes.append([*map(megabytes, pids)])
            _checked(sandbox, int(25 * minutes))
    (node_before, loop_before), (node_after, loop_after) = sizes[0], np.max(sizes, axis=0)
    return spread(f"Round trip over {minutes:g} minutes of motion", times), (
        f"In those {minutes:g} minutes the node's memory goes from {node_before:.1f} MB to at most "
        f"{node_after:.1f} MB, and the loop's from {loop_before:.1f} to {loop_after:.1f} MB."
    )


def start_up() -> str:
    with Sandbox() as sandbox:
        driver, start = Driver(sandbox.node), perf_counter()
        sandbox.start("controller", _PATIENT)
        _connected(sandbox, driver)
        return f"The first command comes {perf_counter() - start:.1f} s after the program starts."
