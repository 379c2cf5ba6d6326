"""Two published arms with collision meshes, and coal's view of them, through Pinocchio."""

from pathlib import Path

import coal
import numpy as np
import pinocchio as pin

import robodyn_ros as rd

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "robots" / "meshed"
FILES = {
    "panda": ("panda_description/urdf/panda.urdf", "panda_description/srdf/panda.srdf"),
    "ur5": ("ur_description/urdf/ur5_robot.urdf", "ur_description/srdf/ur5.srdf"),
}
CELL = {
    "planes": [[0, 0, 0, 0, 0, 1], [-0.45, 0, 0, 1, 0, 0]],
    "boxes": [[0.5, 0.2, 0.15, 0.2, 0.3, 0.3, 0.1, -0.2, 0.5]],
    "spheres": [[0.2, -0.45, 0.6, 0.1]],
}


def files(arm):
    return [FOLDER / "example-robot-data" / "robots" / name for name in FILES[arm]]


def clutter():
    """Ten obstacles: the cell, and six more boxes around the arm."""
    turns = np.linspace(-2.0, 2.0, 6)
    more = [
        [0.7 * np.cos(x), 0.7 * np.sin(x), 0.5 + 0.2 * x, 0.1, 0.2, 0.15, x, 0, x] for x in turns
    ]
    return CELL | {"boxes": CELL["boxes"] + more}


def random_poses(robot, count, seed=0):
    return np.random.default_rng(seed).uniform(robot.lower, robot.upper, (count, robot.nq))


class Coal:
    """Checks all pairs but those of the SRDF, or else but neighbours and the two fingers."""

    def __init__(self, arm, srdf=True, hulls=False, planes=(), boxes=(), spheres=()):
        urdf, semantics = map(str, files(arm))
        self.model = model = pin.buildModelFromUrdf(urdf)
        self.shapes = shapes = pin.buildGeomFromUrdf(
            model, urdf, pin.GeometryType.COLLISION, package_dirs=[str(FOLDER)]
        )
        shapes.addAllCollisionPairs()
        links = [*shapes.geometryObjects]
        if srdf:
            pin.removeCollisionPairs(model, shapes, semantics)
        for first, second in [] if srdf else [(x.first, x.second) for x in shapes.collisionPairs]:
            a, b = links[first].parentJoint, links[second].parentJoint
            if a == model.parents[b] or model.parents[a] == model.parents[b]:
                shapes.removeCollisionPair(pin.CollisionPair(first, second))
        for link in links:
            if hulls and isinstance(link.geometry, coal.BVHModelBase):
                link.geometry.buildConvexHull(True, "Qt")
                link.geometry = link.geometry.convex
        moving = [k for k, link in enumerate(links) if link.parentJoint]
        for k, (shape, X) in enumerate(coal_obstacles(planes, boxes, spheres)):
            number = shapes.addGeometryObject(pin.GeometryObject(f"obstacle{k}", 0, X, shape))
            for link in moving:
                shapes.addCollisionPair(pin.CollisionPair(link, number))
        self.state = model, model.createData(), shapes, pin.GeometryData(shapes)

    def full(self, q):
        """With the finger that mimics."""
        return np.append(q, q[-1]) if self.model.nq > len(q) else q

    def collides(self, q):
        return pin.computeCollisions(*self.state, self.full(q), True)

    def distance(self, q):
        nearest = pin.computeDistances(*self.state, self.full(q))
        return self.state[3].distanceResults[nearest].min_distance


def coal_obstacles(planes, boxes, spheres):
    for x in np.array(planes, float):
        yield coal.Halfspace(x[3:], x[3:] @ x[:3]), pin.SE3.Identity()
    for x in np.array(boxes, float):
        yield coal.Box(*x[3:6]), pin.SE3(pin.rpy.rpyToMatrix(*x[6:]), x[:3])
    for x in np.array(spheres, float):
        yield coal.Sphere(x[3]), pin.SE3(np.eye(3), x[:3])


def scene_of(arm, srdf=True, **obstacles):
    urdf, semantics = files(arm)
    robot = _ROBOTS.get(arm) or _ROBOTS.setdefault(arm, rd.load(urdf))
    return robot, rd.Scene(robot, semantics if srdf else None, **obstacles)


_ROBOTS = {}  # a robot's cover is fitted once
