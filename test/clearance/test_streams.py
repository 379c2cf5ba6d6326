"""Streams that are led into obstacles."""

import numpy as np
import pytest
from cell import FLOOR, MARGIN, among, meshed_ur5, parameters
from extras import needs
from streaming import bench, rates, shifted

import robodyn_ros as rd
from benchmarks import meshed
from benchmarks.streams import circle, joined
from robodyn_ros.description import BUNDLED

TABLE = {"boxes": [0.6, 0, 0.1, 0.8, 1.5, 0.2, 0, 0, 0]}
KINDS = "servo_joints", "servo_pose", "servo_twist", "servo_velocity"


def hostile(arm, kinds, count, seed=0, seconds=(0.2, 1.2)):
    """Far and fast targets of these kinds, each for a while."""
    random, runs = np.random.default_rng(seed), []
    for kind in random.choice(kinds, count):
        q = random.uniform(np.maximum(arm.robot.lower, -3), np.minimum(arm.robot.upper, 3))
        values = q, shifted(arm.tool.pose(q), z=-0.3), 2 * random.normal(size=6), 2 * q
        send, value = getattr(arm.controller, kind), values[KINDS.index(kind)]
        runs.append(arm.stream(lambda _, f=send, x=value: f(x), random.uniform(*seconds), 30))
    assert arm.controller.fault is None
    return joined(*runs)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"limits.effort_rate": 300.0, "limits.acceleration": 4.0},
        {"limits.jerk": 30.0},
        {"mode": "impedance"},
    ],
    ids=["default", "sluggish", "smooth", "impedance"],
)
def test_no_stream_passes_the_margin(values):
    obstacles = meshed.clutter()
    obstacles["boxes"].append([0.2, 0.45, 0.7, 0.5, 0.0, 0.3, 0, 0, 0])  # without thickness
    arm, scene = among(obstacles, values=values, self_collision=True)
    run = hostile(arm, KINDS[: 3 if "mode" in values else 4], 20)
    distances = scene.distance(run.references)
    assert MARGIN < distances.min() < MARGIN + 0.01
    assert rd.Scene(arm.robot, **obstacles).distance(run.positions).min() > 0


@pytest.mark.parametrize("kind", ["servo_joints", "servo_velocity"])
@pytest.mark.parametrize("acceleration", [0.4, 1.5])
def test_a_long_way_to_rest_hides_no_small_obstacle(kind, acceleration):
    start, turn = np.array([-2.8, -1.17, 1.57, -1.57, -1.57, 0]), 5.8 * np.eye(6)[0]
    values = {"servo.speed": 10, "servo.catch_up": 1, "limits.acceleration": acceleration}
    target = turn + start * (kind == "servo_joints")
    for share in 0.45, 0.6, 0.75:
        arm = bench("ur5e", values | parameters(), home=start)
        point = [*arm.places(start + share * turn) + np.array([0, 0, 0.03]), 0]
        arm.controller.retune(parameters(spheres=point))
        send = getattr(arm.controller, kind)
        run = arm.stream(lambda _, f=send: f(target), 8.0, 30)
        scene = rd.Scene(arm.robot, self_collision=False, spheres=point)
        assert MARGIN < scene.distance(run.references).min() < 0.15


@pytest.mark.parametrize("seed", range(4))
def test_an_arm_that_brakes_slowly_cuts_corners_by_little(seed):
    values = {"limits.acceleration": 3.0, "servo.speed": 5, "servo.catch_up": 1}
    arm, scene = among({}, "ur5e", values)
    places = np.random.default_rng(seed).uniform([-0.8, -0.8, 0, 0], [0.8, 0.8, 1, 0], (14, 4))
    points = [x for x in places if scene.with_obstacles(spheres=x).distance(arm.home) > 0.05]
    arm.controller.retune(parameters(spheres=points, planes=FLOOR))
    run = hostile(arm, KINDS, 10, seed, seconds=(1, 3))
    least = scene.with_obstacles(spheres=points, planes=FLOOR).distance(run.references).min()
    assert MARGIN - 0.004 < least < MARGIN + 0.01


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_a_low_limit_of_jerk_keeps_the_margin(name):
    arm, scene = among({"planes": FLOOR}, name, {"limits.jerk": 10.0})
    run = arm.stream(lambda _: arm.controller.servo_twist([0.9, 0, -1, 0, 0, 0]), 8.0, 30)
    assert MARGIN < scene.distance(run.references).min() < MARGIN + 0.01


def test_a_low_torque_rate_keeps_the_margin_while_the_stream_turns():
    arm, scene = among(meshed.clutter(), "ur5e", {"limits.effort_rate": 100.0})
    assert MARGIN < scene.distance(hostile(arm, KINDS, 12, 25).references).min() < MARGIN + 0.01


@pytest.mark.parametrize("after", [0.2, 0.5])
def test_a_smooth_stream_takes_over_a_fast_goal_without_running_on(after):
    values = {"servo.speed": 0.25, "limits.acceleration": 10.0, "limits.jerk": 10.0}
    arm, scene = among({"planes": FLOOR}, "ur5e", values)
    way = arm.home + np.outer(np.linspace(0, 2, 2001), np.eye(6)[1])
    goal = way[np.argmax(scene.distance(way) < 0.05)]
    arm.controller.move(goal, 1.0)
    arm.run(after)
    run = arm.stream(lambda _: arm.controller.servo_joints(goal), 6.0, 30)
    assert scene.distance(run.references).min() > MARGIN
    assert run.references[-1] == pytest.approx(goal, abs=1e-3)


def test_an_urgent_halt_lends_its_jerk_to_nothing_else():
    arm, scene = among({}, values={"limits.jerk": 5.0})
    turn = np.eye(7)[0]
    arm.stream(lambda _: arm.controller.servo_velocity(0.8 * turn), 1.0, 30)
    ball = [*arm.places(arm.controller.reference + 0.4 * turn), 0.02]
    arm.controller.retune(parameters(spheres=ball))
    run = arm.stream(lambda _: arm.controller.servo_velocity(-0.2 * turn), 2.0, 30)
    assert scene.with_obstacles(spheres=ball).distance(run.references).min() > MARGIN
    v, _, jerk = (x[:, 0] for x in rates(run.references))
    assert jerk.min() < -100 and v.min() == pytest.approx(-0.2, abs=0.01)


def test_a_gentle_approach_keeps_a_low_limit_of_jerk():
    arm, scene = among({"planes": FLOOR}, values={"limits.jerk": 30.0})
    run = arm.stream(lambda _: arm.controller.servo_twist([0.03, 0, -0.2, 0, 0, 0]), 5.0, 30)
    assert MARGIN < scene.distance(run.references[-1]) < MARGIN + 0.004
    assert np.abs(rates(run.references)[2]).max() < 30.01


def test_a_stream_keeps_the_margin_while_another_obstacle_moves_in_every_step():
    obstacles, robot, period = meshed.clutter(), rd.load("panda"), 0.004
    controller = rd.Controller("panda", {"robot_adds_gravity": False} | parameters(**obstacles))
    scene = rd.Scene(robot, self_collision=False, **obstacles)
    simulator = rd.Simulator(robot, BUNDLED["panda"].home, dt=period)
    random, rows = np.random.default_rng(3), []
    for k in range(2000):
        simulator.step(controller.step(k * period, simulator.q, simulator.v))
        rows.append(controller.reference)
        if k % 250 == 10:
            twist = random.uniform(-2.5, 2.5, 7)[:6]
        if k > 10 and k % 8 == 0:
            controller.servo_twist(twist)
        far = [5, 5, 5 + 1e-4 * np.sin(k), 0.1]
        controller.retune(parameters(spheres=[*obstacles["spheres"], far]))
    assert MARGIN < scene.distance(rows).min() < MARGIN + 0.01


@needs("coal", "trimesh")
def test_the_meshes_never_touch(shared_robots):
    arm, coal = meshed_ur5(), meshed.Coal("ur5", **meshed.CELL)
    q = hostile(arm, KINDS, 20).positions
    assert not any(map(coal.collides, q[::10]))
    assert min(map(coal.distance, q[::400])) < 0.03


def test_the_tool_slides_over_a_table_as_smoothly_as_in_free_space():
    arm, scene = among(TABLE)
    start = arm.tool.pose(arm.home)
    start[:3, 3] = 0.55, 0.0, 0.19
    path = circle(start)

    def circling(each):
        each.stream(lambda _: each.controller.servo_pose(start), 1.5, 30)
        return each.stream(lambda time: each.controller.servo_pose(path(time)), 3.5, 30)

    run, free = circling(arm), circling(bench())
    assert arm.controller.servo_limits == ("clearance",)
    distances, places = scene.distance(run.references), arm.places(run.references)
    assert distances.min() > MARGIN and distances.max() < MARGIN + 0.004
    off = np.linalg.norm(places[:, :2] - [0.475, 0], axis=1) - 0.075
    assert np.abs(off).max() < 0.005 and np.ptp(places[:, 1]) > 0.14
    ours, usual = (np.linalg.norm(rates(x.references[500:])[2]) for x in (run, free))
    assert ours < 1.2 * usual


def test_the_elbow_gives_way_and_the_tool_keeps_its_path():
    arm, scene = among({"spheres": [0.12, 0.18, 0.6, 0.06]})
    start, free = arm.tool.pose(arm.home), bench()

    def references(each):
        send = each.controller.servo_pose
        return each.stream(lambda t: send(shifted(start, y=0.15 * min(t, 2.5))), 3.5, 30).references

    ours, theirs = references(arm), references(free)
    assert scene.distance(free.simulator.q) < 0
    assert scene.distance(ours).min() > MARGIN
    apart = arm.places(ours) - free.places(theirs)
    assert np.abs(apart).max() < 0.005 and np.abs(apart[-1]).max() < 1e-4


def test_a_stream_that_is_held_back_comes_to_rest_and_leaves_at_once():
    arm, scene = among({"planes": FLOOR})
    flat = [0, 1.7, 0, -1.5, 0, 1, 0]
    run = arm.stream(lambda _: arm.controller.servo_joints(flat), 6.0, 30)
    assert MARGIN < scene.distance(run.references[-1]) < MARGIN + 0.003
    assert np.abs(rates(run.references[-500:])[0]).max() < 0.01
    arm.stream(lambda _: arm.controller.servo_joints(arm.home), 0.3, 30)
    assert scene.distance(arm.simulator.q) > MARGIN + 0.03


def test_far_obstacles_change_nothing():
    runs = []
    for arm in bench(), among({"planes": FLOOR}, self_collision=True)[0]:
        path = circle(arm.tool.pose(arm.home))
        runs.append(arm.stream(lambda t, a=arm, p=path: a.controller.servo_pose(p(t)), 2.0, 30))
    assert np.abs(runs[0].efforts - runs[1].efforts).max() < 1e-6


def test_an_arm_on_which_an_obstacle_appears_stops_and_may_move_out():
    arm, scene = among({})
    down, up = ([0, 0, x, 0, 0, 0] for x in (-0.1, 0.1))
    arm.stream(lambda _: arm.controller.servo_twist(down), 0.5, 30)
    table = [0.5, 0, 0, 0.6, 1, 2 * arm.places(arm.simulator.q)[2] + 0.01, 0, 0, 0]
    arm.controller.retune(parameters(boxes=table))
    scene = scene.with_obstacles(boxes=table)
    assert (first := scene.distance(arm.simulator.q)) < 0
    run = arm.stream(lambda _: arm.controller.servo_twist(down), 1.0, 30)
    assert scene.distance(run.references).min() > first - 0.005
    assert np.ptp(arm.places(run.references[300:]), axis=0).max() < 0.002
    arm.stream(lambda _: arm.controller.servo_twist(up), 1.0, 30)
    assert scene.distance(arm.simulator.q) > first + 0.08 and arm.controller.fault is None


def test_an_exempt_tool_streams_into_its_work():
    arm, scene = among(TABLE, exempt_tool=True)
    run = arm.stream(lambda _: arm.controller.servo_twist([0, 0, -0.3, 0, 0, 0]), 1.1, 30)
    assert scene.distance(run.references[-1]) < -0.01


@pytest.mark.parametrize("period", [0.004, 0.01])
def test_a_slow_loop_keeps_the_margin(period):
    robot, home = rd.load("ur5e"), np.array([0, -1.8, 1.6, -1.4, -1.57, 0])
    controller = rd.Controller("ur5e", {"robot_adds_gravity": False} | parameters(**meshed.CELL))
    simulator, random, rows = rd.Simulator(robot, home, dt=period), np.random.default_rng(0), []
    for k in range(round(12 / period)):
        simulator.step(controller.step(k * period, simulator.q, simulator.v))
        rows.append(controller.reference)
        if k % round(0.8 / period) == 10:
            controller.servo_joints(random.uniform(-3, 3, 6))
    least = rd.Scene(robot, None, False, **meshed.CELL).distance(rows).min()
    assert MARGIN < least < MARGIN + 0.003 and controller.fault is None
