import numpy as np
import pytest
import yaml
from known_logs import CENTRE, MASS, friction, pinocchio_log, write_csv
from motions import HOME, SWEEP, tracking_error

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.parameters.files import values_for
from robodyn_ros.rig import LocalRig
from robodyn_ros.ros.launching import simulation_arguments

TIMES = np.arange(15_000) * 0.002


def identified(tmp_path, name, log, *flags):
    out = tmp_path / "fit.yaml"
    words = [write_csv(tmp_path / "log.csv", *log), "--urdf", name, "--out", str(out), *flags]
    assert main(["identify", *words]) == 0
    return values_for("/robodyn_controller", out)


def assert_true(values):
    viscous, coulomb = friction(len(values["joints"]))
    assert values["payload.mass"] == pytest.approx(MASS, rel=0.01)
    assert np.linalg.norm(values["payload.com"] - CENTRE) < 0.005
    assert values["friction.viscous"] == pytest.approx(viscous, rel=0.05)
    assert values["friction.coulomb"] == pytest.approx(coulomb, rel=0.05)


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_it_finds_the_payload_and_the_friction(tmp_path, capsys, name):
    values = identified(tmp_path, name, pinocchio_log(name, TIMES))
    assert_true(values)
    assert values["armature"][:-1] == pytest.approx([0.1] * (len(values["joints"]) - 1), abs=0.01)
    report = capsys.readouterr().out
    deviation = float(report.partition("payload: ")[2].split()[2])
    assert abs(values["payload.mass"] - MASS) < 4 * deviation < 0.02
    before, after = np.array([line.split()[-2:] for line in report.splitlines()[1:7]], float).T
    assert (after < 0.05).all() and (before > 10 * after).all()
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


def test_uneven_stamps_gaps_a_wrapped_angle_and_no_velocities_do_no_harm(tmp_path):
    random = np.random.default_rng(1)
    times = 1000 + TIMES + random.uniform(-5e-4, 5e-4, len(TIMES))
    times = times[(random.random(len(times)) > 0.05) & (times % 7 > 0.4)]
    names, _, q, _, tau = pinocchio_log("ur5e", times)
    q = (q + random.normal(0, 2e-6, q.shape)) % (2 * np.pi)
    tau[::500, 2] = np.nan
    assert_true(identified(tmp_path, "ur5e", (names, times, q, None, tau)))


def test_efforts_without_gravity_are_noticed_and_then_fitted(tmp_path, capsys):
    log = pinocchio_log("panda", TIMES, gravity=False)
    assert main(["identify", write_csv(tmp_path / "a.csv", *log), "--urdf", "panda"]) == 1
    assert "pass --robot-adds-gravity" in capsys.readouterr().err
    values = identified(tmp_path, "panda", log, "--robot-adds-gravity")
    assert_true(values)
    assert values["payload.robot_adds_weight"] is False


def test_no_payload_is_found_where_there_is_none(tmp_path):
    values = identified(tmp_path, "panda", pinocchio_log("panda", TIMES, mass=0.0))
    assert values["payload.mass"] == 0 and "payload.com" not in values


def test_all_links_are_fitted_and_stay_physical(tmp_path, capsys):
    values = identified(tmp_path, "ur5e", pinocchio_log("ur5e", TIMES, heavier=1.3), "--links")
    assert (
        "cannot determine" in (report := capsys.readouterr().out)
        and "shoulder_link: mass" in report
    )
    assert values["payload.mass"] == 0  # or that of an earlier file would count twice
    assert main(["identify", "log.csv", "--links", "--robot-adds-gravity"]) == 1
    assert "cannot go with" in capsys.readouterr().err
    for mass, _, _, _, xx, xy, xz, yy, yz, zz in np.reshape(values["inertias"], (6, 10)):
        a, b, c = np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        assert mass > 0 and a > 0 and a + b >= c * (1 - 1e-9)
    _, times, q, v, tau = pinocchio_log("ur5e", 100 + TIMES[:2000], heavier=1.3)
    predicted = rd.load_fitted(tmp_path / "fit.yaml").torques(q, v, np.gradient(v, times, axis=0))
    assert (predicted - tau).std() < 0.105


def test_both_nodes_load_the_file_and_track_five_times_better(tmp_path):
    values = identified(tmp_path, "panda", pinocchio_log("panda", TIMES))
    plant = {"payload.mass": MASS, "payload.com": CENTRE, "armature": 0.1}
    plant |= dict(zip(("friction.viscous", "friction.coulomb"), friction(7), strict=True))
    errors = []
    for model in {"armature": 0.1}, values:
        rig = LocalRig({"urdf": "panda"}, model, plant)
        rig.advance(1.0)
        errors.append(tracking_error(rig, HOME, HOME + 0.7 * SWEEP))
    assert errors[0] > 5 * errors[1] and LocalRig(values).fault is None
    assert "robot_adds_gravity" not in values
    written = yaml.safe_load((tmp_path / "fit.yaml").read_text())["/**"]["ros__parameters"]
    assert written["format_version"] == 1
    (tmp_path / "mine.yaml").write_text("/**: {ros__parameters: {delay: 0.001}}")
    words, _ = simulation_arguments({"config": f"mine,{tmp_path}/fit.yaml"}, tmp_path)
    assert words.count("--params-file") == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda n, t, q, v, tau: (n, t, 0 * q + q[0], 0 * v, tau), "uninformative"),
        (lambda n, t, q, v, tau: (n, 1e3 * t, q, v, tau), "is its time in seconds"),
        (lambda n, t, q, v, tau: (n, t, q, np.degrees(v), tau), "not the rate of its position"),
        (lambda n, t, q, v, tau: (n, t, q, v, -tau), "opposite sign"),
        (lambda n, t, q, v, tau: (n, t, q, v, None), "no effort for"),
        (lambda n, t, q, v, tau: ([*n[:-1], "panda_jiont7"], t, q, v, tau), "unknown joint"),
    ],
)
def test_a_log_that_cannot_be_used_is_refused(tmp_path, capsys, change, cause):
    log = write_csv(tmp_path / "log.csv", *change(*pinocchio_log("panda", TIMES[:3000])))
    assert main(["identify", log, "--urdf", "panda", "--out", str(tmp_path / "fit.yaml")]) == 1
    assert cause in capsys.readouterr().err and len([*tmp_path.iterdir()]) == 1


def test_nothing_is_overwritten_unasked(tmp_path, capsys):
    (tmp_path / "fit.png").write_text("mine")
    assert (
        main(["identify", "log.csv", "--urdf", "panda", "--out", str(tmp_path / "fit.yaml")]) == 1
    )
    assert "fit.png exists" in capsys.readouterr().err
