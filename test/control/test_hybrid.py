import numpy as np
import pytest
from contact import ARMS, depths, floor, points, press, ready, reference
from motions import move

from robodyn_ros import ArgumentError
from robodyn_ros.control.planning.goals import WrenchGoal
from robodyn_ros.demos import polish

HYBRID = {"mode": "hybrid"}


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize(
    ("stiffness", "sensor", "delay"),
    [(2e4, True, 0), (2e4, False, 0), (2e3, True, 0), (1e5, True, 0.002)],
)
def test_polishing(name, stiffness, sensor, delay):
    plant = {"noise.force": 0.2, "sensor.present": sensor, "delay": delay}
    rig = ready(name, HYBRID, plant)
    start = reference(rig)
    rig.alter({"contact.planes": polish.surface_under(start), "contact.stiffness": stiffness})
    press(rig, 15)
    approach = rig.advance(1.5)
    rig.reach(*polish.raster_from(start))
    work = rig.advance(polish.DURATION)

    force, path = stiffness * depths(rig, work.positions), points(rig, work.positions)[:, :2]
    assert np.sqrt(np.mean((force - 15) ** 2)) < 0.5 and np.abs(force - 15).max() < 2 + 500 * delay
    assert stiffness * depths(rig, approach.positions).max() < 25
    wanted = start[:2, 3] + polish.raster(work.times - approach.times[-1])
    assert np.linalg.norm(path - wanted, axis=1).max() < 1e-3
    assert np.median(np.linalg.norm(np.diff(path, axis=0), axis=1)) == pytest.approx(5e-5, rel=0.02)
    assert rig.fault is None and rig.status.sensor == "in use" * sensor


@pytest.mark.parametrize("name", ARMS)
def test_a_light_touch_on_a_slope_does_not_slide_and_losing_it_is_bounded(name):
    rig = ready(name, HYBRID)
    start = reference(rig)[:3, 3]
    floor(rig, 0.002, 10)
    press(rig, 4)
    resting = rig.advance(3.0)
    assert np.abs(points(rig, resting.positions) - start)[:, :2].max() < 1e-3
    assert 2e4 * depths(rig, resting.positions[-1]) == pytest.approx(4, abs=0.2)
    assert 2e4 * depths(rig, resting.positions).max() < 8
    rig.alter({"contact.planes": []})
    falling = points(rig, rig.advance(12.0).positions)
    assert np.linalg.norm(np.diff(falling, axis=0), axis=1).max() < 0.03e-3
    assert np.linalg.norm(falling - start, axis=1).max() < 0.055
    assert "there is no surface" in rig.fault


def test_losing_the_surface_at_15_newtons_stays_slow():
    rig = ready("panda", HYBRID)
    floor(rig, 0.001)
    press(rig, 15)
    rig.advance(1.0)
    rig.alter({"contact.planes": []})
    falling = points(rig, rig.advance(0.2).positions)
    assert np.linalg.norm(falling[-1] - falling[0]) < 0.008


@pytest.mark.parametrize("name", ARMS)
def test_an_inverted_sensor_is_a_fault_before_30_newtons(name):
    rig = ready(name, {**HYBRID, "sensor.sign": "tool_on_world"})
    floor(rig, 0.002)
    press(rig, 10)
    assert 2e4 * depths(rig, rig.advance(2.0).positions).max() < 30
    assert "sensor.sign is likely wrong" in rig.fault


def test_a_dead_sensor_is_a_fault_and_the_force_stays_bounded():
    rig = ready("panda", HYBRID)
    rig.host.set_wrench = lambda frame, _, feel=rig.host.set_wrench: feel(frame, [0.0] * 6)
    floor(rig, 0.002)
    press(rig, 10)
    assert 2e4 * depths(rig, rig.advance(3.0).positions).max() < 26
    assert "does not follow the command" in rig.fault


def test_a_stale_sensor_is_a_fault_in_hybrid_mode_alone():
    rig = ready("panda", HYBRID)
    start = reference(rig)[:3, 3]
    press(rig, 10)
    rig.alter({"sensor.present": False})
    assert np.abs(points(rig, rig.advance(1.0).positions) - start).max() < 0.005
    assert rig.fault == "no wrench for 0.1 s"
    rig = ready("panda")
    rig.alter({"sensor.present": False})
    rig.advance(0.5)
    assert rig.fault is None and rig.status.sensor == "no wrench for 0.1 s"


def test_the_ceiling_refuses_a_target_and_stops_a_push():
    rig = ready("panda", HYBRID)
    with pytest.raises(ArgumentError, match=r"more than hybrid\.max_force"):
        press(rig, 51)
    rig.push([0, 55, 0], 0.01)
    rig.advance(0.5)
    assert "55 N, over hybrid.max_force" in rig.fault


@pytest.mark.parametrize("gap", [0.004, -0.0005])
def test_when_the_target_fades_the_tool_goes_back_to_its_path_but_not_into_the_surface(gap):
    rig = ready("panda", {**HYBRID, "wrench_timeout": 1.0})
    start = reference(rig)[:3, 3]
    floor(rig, gap)
    press(rig, 15)
    end = rig.advance(3.0).positions[-1]
    assert 2e4 * depths(rig, end) < 3.5 and rig.fault is None
    assert np.abs(points(rig, end) - start).max() < (1e-5 if gap > 0 else 6e-4)


def test_leaving_the_mode_in_contact_lets_the_force_go():
    rig = ready("ur5e", HYBRID)
    floor(rig, 0.01)
    press(rig, 15)
    pressing = rig.advance(1.5).positions[-1]
    rig.retune({"mode": "joint"})
    after = rig.advance(1.0).positions
    assert 2e4 * depths(rig, after).max() < 16.5
    assert np.abs(points(rig, after) - points(rig, pressing)).max() < 1e-3
    rig.send(move(rig, pressing - [0, 0.1, 0, 0, 0, 0], 1.0))
    assert not depths(rig, rig.advance(1.0).positions[-1])


@pytest.mark.parametrize("direction", [[1, 0, 0], [0, 0, 1]])
def test_a_new_direction_starts_with_an_approach_of_its_own(direction):
    rig = ready("panda", {"mode": "hybrid"}, armature=0.1)
    floor(rig, 0.001)
    press(rig, 30)
    rig.advance(1.5)
    rig.send(WrenchGoal(np.append(30.0 * np.array(direction), np.zeros(3))))
    along = points(rig, rig.advance(0.1).positions) @ direction
    assert along[-1] - along[0] < 0.004


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("stiffness", [2e3, 2e4])
def test_a_reversed_force_lifts_the_tool_off_slowly(name, stiffness):
    rig = ready(name, HYBRID, {"noise.force": 0.2, "contact.stiffness": stiffness})
    floor(rig, 0.001)
    press(rig, 30)
    rig.advance(3.0)
    press(rig, -30)
    lifting = rig.advance(1.5).positions
    assert rig.fault is None and not depths(rig, lifting[-1])
    assert np.diff(points(rig, lifting)[:, 2]).max() < 0.1e-3
