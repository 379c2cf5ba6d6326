"""Logs in the forms that real arms give, with torques from Pinocchio."""

import re
from functools import cache

import numpy as np
import pinocchio as pin
import pytest
import yaml
from known_logs import CENTRE, MASS, friction, pinocchio_log, write_csv
from least_squares import offsets_in, physically_possible, predicted, regressors

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.description import urdf_text
from robodyn_ros.parameters.files import values_for
from robodyn_ros.rig import LocalRig

TIMES = np.arange(4000) * 0.005
N_M_PER_A = np.array([11.0, 11.5, 10.5, 8.0, 8.3, 8.1])


@cache
def log_of(name="ur5e", start=0.0, **how):
    return pinocchio_log(name, start + TIMES, **how)


@pytest.fixture
def identify(tmp_path, capsys, monkeypatch):
    """Gives the parameters, or None after a refusal, and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(log, *flags, urdf="ur5e"):
        files = log.split() if isinstance(log, str) else [write_csv("log.csv", *log)]
        status = main(["identify", *files, "--urdf", urdf, "--force", *map(str, flags)])
        said, path = "".join(capsys.readouterr()), tmp_path / "fitted.yaml"
        if status:
            assert status == 1 and not path.exists()
            return None, said
        return values_for("/robodyn_controller", path), said

    return run


def assert_true(values, mass=MASS):
    viscous, coulomb = friction(len(values["joints"]))
    assert values["payload.mass"] == pytest.approx(mass, rel=0.01) and "inertias" not in values
    assert np.linalg.norm(values["payload.com"] - CENTRE) < 0.005
    assert values["friction.viscous"] == pytest.approx(viscous, rel=0.06)
    assert values["friction.coulomb"] == pytest.approx(coulomb, rel=0.06)


def rms(errors):
    return np.sqrt(np.mean(errors**2, axis=0))


def rate(v):
    return np.gradient(v, TIMES, axis=0, edge_order=2)


def test_two_bare_tables_without_time_or_velocity(identify):
    _, _, q, _, tau = log_of()
    np.savetxt("q.txt", q), np.savetxt("tau.csv", tau, delimiter=",")
    flags = "--columns", "position=1-6,effort=7-12", "--period", 0.005
    assert_true(identify("q.txt tau.csv", *flags)[0])


def test_an_archive_of_arrays(identify):
    _, times, q, v, tau = log_of()
    np.savez_compressed("log.npz", t=times, q=q, qd=v, tau=tau.T)
    assert_true(identify("log.npz")[0])


def test_a_log_of_the_motors_behind_coupled_gears(identify):
    _, times, q, v, tau = log_of()
    gears, zero = np.array([32, 32, 45, -48, 45, 32]), np.array([0, -1.5, 1.5, 0, 0, 0])
    turning = np.eye(6)
    turning[5, 4] = 1
    motors = [np.degrees(x @ turning.T * gears) for x in (q - zero, v)]
    currents = np.linalg.solve(turning.T, tau.T).T / gears / 0.3
    np.save("log.npy", np.column_stack([times, *motors, currents]))
    flags = ["--columns", "time=1,position=2-7,velocity=8-13,effort=14-19", "--degrees"]
    flags += ["--gear-ratio", *gears, "--position-offset", *zero, "--effort-scale", 0.3]
    assert_true(identify("log.npy", *flags, "--coupling", "wrist_3_joint", "wrist_2_joint", 1)[0])


@pytest.mark.parametrize("fault", ["filtered", "zero"])
def test_velocities_that_a_driver_spoils_are_replaced(identify, fault):
    names, times, q, _, tau = log_of()
    v = log_of(start=-0.05)[3] * (fault == "filtered")
    assert_true(identify((names, times, q, v, tau))[0])


@pytest.mark.parametrize("flags", [[], ["--robot-adds-gravity"]])
@pytest.mark.parametrize("how", [{}, {"size": 0.08, "pace": 0.5, "rough": 0.1}])
def test_currents_are_recognised(identify, flags, how):
    *motion, tau = log_of(mass=2.8, **how)
    values, said = identify((*motion, tau / N_M_PER_A), *flags)
    assert not values and "look like motor currents" in said and "--effort-scale" in said
    assert "--robot-adds-gravity" not in said


def test_a_heavy_payload_does_not_hide_currents(identify):
    *motion, tau = log_of("panda", mass=3.0)
    values, said = identify((*motion, tau / 2), urdf="panda")
    assert not values and "look like motor currents" in said and "2 for panda_joint2" in said
    assert "inertias" in identify((*motion, tau / 2), "--links", urdf="panda")[0]


@pytest.mark.parametrize("factor", [0.7, 2.0])
def test_efforts_that_other_links_would_explain_get_a_warning(identify, factor):
    *motion, tau = log_of()
    assert f"about {factor:g} times what the file's" in identify((*motion, factor * tau))[1]


def test_currents_are_scaled_as_told(identify, tmp_path):
    *motion, tau = log_of(mass=2.8)
    log = *motion, tau / N_M_PER_A
    assert "too small" in identify(log, "--effort-scale", 2)[1]
    assert_true(identify(log, "--effort-scale", *N_M_PER_A)[0], 2.8)
    assert "effort_scale: [11, 11.5, 10.5, 8, 8.3, 8.1]" in (tmp_path / "fitted.yaml").read_text()


@pytest.mark.parametrize("mass", [2.8, 0.0])
def test_scales_are_fitted_from_a_known_payload(identify, tmp_path, mass):
    *motion, tau = log_of(mass=mass)
    truth = N_M_PER_A * [1, 1, -1, 1, 1, 1]
    values, said = identify((*motion, tau / truth), "--known-payload", mass)
    recorded = re.search(r"effort_scale: \[(.*)\]", (tmp_path / "fitted.yaml").read_text())[1]
    scales = np.array(recorded.split(","), float)
    assert scales[:4] == pytest.approx(truth[:4], rel=0.01)
    if mass:
        assert_true(values, mass)
    else:  # nothing but friction loads the last joint
        assert "wrist_3_joint is left out" in said and np.isnan(scales[5])
        assert values["friction.coulomb"][5] == values["payload.mass"] == 0


def test_a_heavy_payload_is_not_taken_for_the_arms_weight(identify):
    log = log_of(mass=5.0, gravity=False)
    values, said = identify(log)
    assert not values and "pass --robot-adds-gravity" in said
    assert_true(identify(log, "--robot-adds-gravity")[0], 5.0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda q, v, tau: (q, v, 0 * tau), "efforts are zero"),
        (lambda q, v, tau: (q, v, 0 * tau + 3), "efforts are constant"),
        (lambda q, v, tau: (np.degrees(q), np.degrees(v), tau), "in degrees, pass --degrees"),
        (lambda q, v, tau: (np.degrees(q), None, tau), "in degrees, pass --degrees"),
        (lambda q, v, tau: (np.degrees(q), v, tau), "in degrees, pass --degrees"),
        (lambda q, v, tau: (q, v, 100 * tau), "no torques in N·m"),
        (lambda q, v, tau: (q, v, tau * [-1, 1, 1, 1, 1, 1]), "opposite sign.* at shoulder_pan"),
        (lambda q, v, tau: (q, v, np.roll(tau, 1500, axis=0)), "tables start together"),
    ],
)
def test_numbers_that_are_not_what_they_seem_are_refused(identify, change, cause):
    names, times, *numbers = log_of()
    values, said = identify((names, times, *change(*numbers)))
    assert not values and re.search(cause, said) and "--robot-adds-gravity" not in said


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--effort-scale 1 2", "has 2 numbers"),
        ("--gear-ratio 0", "cannot be 0"),
        ("--coupling wrist_3_joint wrist_2 1", "Did you mean 'wrist_2_joint'"),
        ("--coupling wrist_3_joint wrist_2_joint x", "not a number"),
        ("--coupling wrist_3_joint wrist_3_joint 0", "do not determine"),
        ("--known-payload 1 --links", "cannot go with"),
        ("--commands", "no commands of effort"),
        ("--out log.csv", "would replace the log"),
    ],
)
def test_options_that_make_no_sense_are_refused(identify, flags, cause):
    values, said = identify(log_of(), *flags.split())
    assert not values and cause in said


def test_a_joint_without_a_measurement_is_left_out(identify):
    *motion, tau = log_of()
    values, said = identify((*motion, tau * [1, 1, 1, 1, 1, 0]))
    assert "wrist_3_joint is left out of the fit, since its effort is zero" in said
    assert values["payload.mass"] == pytest.approx(MASS, rel=0.01)
    assert values["friction.coulomb"] == pytest.approx([*friction(6)[1][:5], 0], rel=0.05)


def test_the_offsets_of_torque_sensors_are_fitted_and_not_fed_forward(identify, tmp_path):
    offsets = np.array([0.5, -1.5, 0.8, 0.4, -0.3, 0.2, 0.1])
    *motion, tau = log_of("panda", geared=False)
    values, said = identify((*motion, tau + offsets), urdf="panda")
    assert offsets_in(tmp_path / "fitted.yaml") == pytest.approx(offsets, abs=0.03)
    assert "Offset" in said and values["payload.mass"] == pytest.approx(MASS, rel=0.01)
    _, _, q, v, tau = log_of("panda", 100.0, geared=False)
    assert rms(rd.load_fitted("fitted.yaml").torques(q, v, rate(v)) - tau).max() < 0.11


@pytest.mark.parametrize(("name", "mass", "geared"), [("panda", 0, False), ("ur5e", MASS, True)])
def test_on_a_rough_file_the_default_is_as_good_as_least_squares(
    identify, tmp_path, name, mass, geared
):
    """The second log is of a motion that neither has seen."""
    logs = [log_of(name, start, mass=mass, rough=0.25, geared=geared) for start in (0.0, 100.0)]
    q, v, tau = (np.vstack(x) for x in zip(*(log[2:] for log in logs), strict=True))
    a, seen = np.vstack([rate(log[3]) for log in logs]), np.arange(len(q)) < len(TIMES)
    Y, described = regressors(pin.buildModelFromXML(urdf_text(name)), q, v, a)
    baseline = rms((predicted(Y, tau, seen[:, None] & np.isfinite(tau)) - tau)[~seen])
    values, said = identify(logs[0], urdf=name)
    assert "--effort-scale" not in said
    ours = rd.load_fitted("fitted.yaml").torques(q, v, a) + offsets_in(tmp_path / "fitted.yaml")
    assert (rms((ours - tau)[~seen]) < 1.01 * baseline).all()
    assert rms(described - tau).max() > 10 * baseline.max()
    assert np.linalg.norm(values.get("payload.com", 0)) < 0.2 and values["payload.mass"] <= 2 * mass
    centres = np.reshape(values["inertias"], (-1, 10))[:, 1:4]
    assert physically_possible(values) and np.linalg.norm(centres, axis=1).max() < 0.5


def test_an_error_of_the_file_does_not_become_a_far_payload(identify):
    values, _ = identify(log_of("panda", mass=0, rough=0.25), "--no-links", urdf="panda")
    assert "inertias" not in values and np.linalg.norm(values.get("payload.com", 0)) < 0.45


def coupled_wrist(q, ratio=1.0):
    """A log in which the last motor turns with both joints, and the torques of the file alone."""
    a = rate(v := rate(q))
    described = regressors(pin.buildModelFromXML(urdf_text("ur5e")), q, v, a)[1]
    turning = np.array([0, 0, 0, 0, ratio, 1])
    shared = 3 * np.sign(v @ turning) + 2 * v @ turning + 0.05 * a @ turning
    tau = described + (np.sign(v) + v) * [2, 2, 2, 1, 2, 0.1] + np.outer(shared, turning)
    return (q, v, a), tau + np.random.default_rng(0).normal(0, 0.1, tau.shape), described


def test_a_coupled_wrist_is_named_and_the_controllers_part_gets_no_worse(identify, tmp_path):
    """Late in the log the two joints turn against each other."""
    names, _, q, _, _ = log_of()
    late = np.clip((TIMES - 14.5) / 1.5, 0, 1)
    late, q = late**2 * (3 - 2 * late), q.copy()
    q[:, 5] = (1 - late) * (q[:, 5] + q[:, 4]) - late * 1.1 * q[:, 4]
    state, tau, described = coupled_wrist(q)
    _, said = identify((names, TIMES, *state[:2], tau))
    assert "wrist_2_joint and wrist_3_joint seem to be coupled" in said
    assert "wrist_2_joint would get worse" in said
    content = yaml.safe_load((tmp_path / "fitted.yaml").read_bytes())
    del content["/**"]["ros__parameters"]["coupled_motors"]
    (tmp_path / "plain.yaml").write_text(yaml.safe_dump(content))
    ours = rd.load_fitted("plain.yaml").torques(*state)
    for rows in TIMES > 16.2, TIMES > 0:
        assert (rms((ours - tau)[rows]) < 1.05 * rms((described - tau)[rows])).all()
    assert rms(ours - tau)[:4].max() < 0.3


@pytest.mark.parametrize("ratio", [1.0, -0.6])
def test_a_shared_motor_is_fitted_and_predicts_another_motion(identify, tmp_path, ratio):
    names, _, q, _, _ = log_of()
    state, tau, _ = coupled_wrist(q, ratio)
    values, said = identify((names, TIMES, *state[:2], tau))
    assert "only rd.load_fitted uses" in said and "with coupling" in said
    motor = values["coupled_motors"][-9:]
    assert motor == pytest.approx([0, 0, 0, 0, ratio, 1, 0.05, 2, 3], rel=0.05, abs=0.01)
    # Friction that passed for inertia would raise the controller's gains.
    assert values["armature"][4:] == pytest.approx([0.05 * ratio**2, 0.05], abs=0.015)
    assert values["payload.mass"] == 0 and "inertias" not in values
    state, tau, described = coupled_wrist(log_of(start=100.0)[2], ratio)
    errors = rms(rd.load_fitted("fitted.yaml").torques(*state) - tau)
    assert errors.max() < 0.5 and rms(described - tau)[4:].min() > 4

    assert LocalRig(values).fault is None
    path = tmp_path / "fitted.yaml"
    (tmp_path / "arm.yaml").write_text(path.read_text() + "    robot_adds_gravity: false\n")
    assert rd.Controller("ur5e", "arm.yaml").joint_names == tuple(names)
    path.write_text(path.read_text().replace("coupled_motors: [", "coupled_motors: [1.0, "))
    with pytest.raises(rd.ArgumentError, match="9 numbers for each motor"):
        rd.load_fitted(path)
