"""Arms of any size, and random work for them."""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

import robodyn_ros as rd
from benchmarks import planners
from robodyn_ros.description import BUNDLED, urdf_text


def scaled(name, length, mass, efforts):
    """The URDF of a bundled arm, with its lengths and masses multiplied."""
    root = ElementTree.fromstring(urdf_text(name))
    for origin in root.iter("origin"):
        origin.set(
            "xyz", " ".join(str(length * float(x)) for x in origin.get("xyz", "0 0 0").split())
        )
    for element in root.iter("mass"):
        element.set("value", str(mass * float(element.get("value"))))
    for element in root.iter("inertia"):
        element.attrib = {k: str(mass * length**2 * float(x)) for k, x in element.items()}
    for limit, effort in zip(root.iter("limit"), efforts, strict=True):
        limit.set("effort", str(effort))
    return ElementTree.tostring(root, encoding="unicode")


class Case(NamedTuple):
    shared: dict  # parameters of both nodes
    controller: dict
    simulator: dict
    robot: rd.Robot
    acceleration: np.ndarray  # that its planner uses


def case(random, kilograms):
    """An arm of that mass, with a payload and a torque rate from far too low to none stated."""
    name = random.choice(["panda", "ur5e"])
    robot = rd.load(name)
    mass = kilograms / {"panda": 17.5, "ur5e": 21.0}[name]
    length = mass**0.28
    efforts = robot.effort_limit * mass * length * random.uniform(1.0, 1.5)
    shared = {
        "robot_description": scaled(name, length, mass, efforts),
        "tool_frame": BUNDLED[name].tool_frame,
        "payload.mass": float(random.uniform(0, 0.12) * kilograms),
    }
    acceleration = np.full(robot.nv, random.uniform(2, 8) / length)
    rate = float(efforts.max() * random.choice([1.0, 3.0, 10.0]))
    controller = {
        "limits.effort_rate": rate if random.random() < 0.75 else None,
        "limits.acceleration": acceleration.tolist() if random.random() < 0.3 else None,
    }
    return Case(shared, controller, {"initial_positions": BUNDLED[name].home}, robot, acceleration)


def plan(random, start, robot, acceleration):
    """A planner's, or one quintic."""
    path = planners.random_path(random, start, robot.lower, robot.upper)
    if random.random() < 0.3:
        travel = np.abs(path[-1] - start)
        shortest = np.maximum(2 * travel / robot.velocity_limit, np.sqrt(6 * travel / acceleration))
        return planners.Plan(shortest.max()[None] + 0.16, path[-1:], 0 * path[:1], 0 * path[:1])
    planner = planners.curve if random.random() < 0.5 else planners.trapezoid
    return planner(path, robot.velocity_limit, acceleration, random.choice([0.1, 0.2]))


def top_speed(plan, start):
    """Of any joint. Between two points a planner's motion may be a little faster than at them."""
    if len(plan.times) == 1:
        return 1.875 * np.abs(plan.positions[0] - start).max() / plan.times[0]
    gained = 0.5 * np.abs(plan.accelerations[:-1]) * np.diff(plan.times)[:, None]
    return (0.5 * np.abs(plan.velocities[:-1] + plan.velocities[1:]) + gained).max()
