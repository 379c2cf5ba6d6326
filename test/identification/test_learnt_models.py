import numpy as np
import pytest
from extras import needs
from known_logs import CENTRE, MASS, friction, pinocchio_log, write_csv
from motions import HOME, SWEEP, move, quintic

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.logs.reading import read_log
from robodyn_ros.motion import Waypoints
from robodyn_ros.parameters.files import values_for
from robodyn_ros.parameters.residual import read_residual
from robodyn_ros.rig import LocalRig

DRAG = {"drag.stribeck": 0.4, "drag.quadratic": 0.3}


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    """A parameter file with a network, for friction that is not linear."""
    folder = tmp_path_factory.mktemp("learnt")
    names, times, q, v, tau = pinocchio_log("panda", np.arange(15_000) * 0.002)
    tau += 0.4 * np.tanh(v / 0.03) * np.exp(-((v / 0.3) ** 2)) + 0.3 * v * np.abs(v)
    log = write_csv(folder / "log.csv", names, times, q, v, tau)
    assert (
        main(["identify", log, "--urdf", "panda", "--residual", "--out", f"{folder}/fit.yaml"]) == 0
    )
    return folder / "fit.yaml"


@needs("sklearn", "toppra")
def test_the_network_tracks_better_again(learnt):
    plant = {"payload.mass": MASS, "payload.com": CENTRE, "armature": 0.1, **DRAG}
    plant |= dict(zip(("friction.viscous", "friction.coulomb"), friction(7), strict=True))
    values, errors, goal = values_for("/robodyn_controller", learnt), [], HOME + 0.5 * SWEEP
    for model in values | {"residual": ""}, values:
        rig = LocalRig({"urdf": "panda"}, model, plant)
        rig.advance(0.5)
        rig.send(move(rig, goal, 2.0))
        trace = rig.advance(2.0)
        errors.append((trace.positions - quintic(HOME, goal, 2.0, trace.times - 0.5)).std())
    assert errors[1] < 0.7 * errors[0]


@needs("sklearn", "toppra")
def test_it_is_bounded_and_fades_away_from_its_data(learnt):
    path, names = learnt.with_suffix(".npz"), rd.load("panda").joint_names
    residual, stored = read_residual(str(path), names), np.load(path, allow_pickle=False)
    v, q, load = (
        stored["centre"] + stored["reach"] * np.random.default_rng(0).uniform(-1, 1, (5000, 7, 3))
    ).transpose(2, 0, 1)
    inside = np.abs(residual.torques(v, q, load)).max(axis=0)
    assert (
        (inside > 0.1).all() and (inside <= stored["bound"]).all() and stored["format_version"] == 1
    )
    assert (
        not residual.torques(v + 20, q, load).any() and not residual.torques(v, q - 5, load).any()
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "has version 2"),
        ({"joints": ["a"] * 7}, "trained for the joints a"),
        ({"bias": np.full(7, np.nan)}, "bias is malformed"),
        ({"bias": np.array([print] * 7)}, "Object arrays"),
    ],
)
@needs("sklearn", "toppra")
def test_a_bad_network_is_refused(learnt, tmp_path, change, cause):
    np.savez(tmp_path / "bad.npz", **{**np.load(learnt.with_suffix(".npz")), **change})
    with pytest.raises(rd.ArgumentError, match=cause):
        LocalRig({"urdf": "panda"}, {"residual": str(tmp_path / "bad.npz")})


@needs("sklearn", "toppra")
def test_a_motion_is_retimed_to_what_the_real_arm_can_follow(learnt):
    arm, path = (
        rd.load_fitted(learnt),
        [HOME, HOME + 0.5 * SWEEP, HOME + np.array([1, 0, 1, 0, -1, 0, 0])],
    )
    naive = arm.verify(rd.retime(rd.load("panda"), path))
    assert not naive.feasible and naive.effort.min() < -0.2
    motion = arm.retime(path, margin=0.1)
    margins = arm.verify(motion)
    assert margins.feasible and min(margins.effort.min(), margins.velocity.min()) >= 0.1 - 1e-9
    limits = arm.robot.effort_limit, arm.robot.velocity_limit
    used = np.maximum(np.abs(margins.torques) / limits[0], np.abs(motion.velocities) / limits[1])
    assert np.percentile(used.max(axis=1), 10) > 0.85  # some limit binds nearly all the way


def test_an_excitation_keeps_the_limits_and_is_taken_by_the_controller(tmp_path, capsys):
    assert main(["excite", "--urdf", "panda", "--seconds", "6", "--out", f"{tmp_path}/e.csv"]) == 0
    assert "nothing of obstacles" in capsys.readouterr().out and (tmp_path / "e.png").exists()
    motion, robot = read_log(tmp_path / "e.csv").states, rd.load("panda")
    assert motion.position[[0, -1]] == pytest.approx(np.array([HOME, HOME]))
    assert 0.1 < np.abs(motion.position - HOME).max(axis=0).min() <= 0.6 + 1e-9
    assert (np.abs(motion.velocity) <= 0.5 * robot.velocity_limit + 1e-9).all()
    assert np.gradient(motion.position, motion.times, axis=0) == pytest.approx(
        motion.velocity, abs=5e-3
    )
    rig = LocalRig({"urdf": "panda"})
    rig.send(JointGoal(motion.names, Waypoints(motion.times, motion.position, motion.velocity)))
    assert rig.advance(3.0).positions[-1] == pytest.approx(motion.position[150], abs=1e-4)


def test_learnt_seeds_give_the_closed_form_of_one_elbow():
    tool = rd.load("two_link").frame("tool")
    seeds = rd.IKSeeds(tool, [0, -1.5], position_only=True)
    q = np.random.default_rng(1).uniform([-0.8, -2.3], [0.8, -0.7], (200, 2))
    targets = np.c_[
        np.cos(q[:, 0]) + np.cos(q.sum(1)), np.sin(q[:, 0]) + np.sin(q.sum(1)), 0 * q[:, 0]
    ]
    assert seeds.seed(targets) == pytest.approx(q, abs=0.01)
    assert seeds.ik(targets, 1e-9).q == pytest.approx(q, abs=1e-8)
    with pytest.raises(rd.ArgumentError, match="must have shape"):
        seeds.seed(np.eye(4))


def test_learnt_seeds_keep_the_branch_of_six_joints():
    tool, home = rd.load("ur5e").frame("tool0"), np.array([0, -1, 1, -1, -1, 0]) * np.pi / 2
    q = home + np.random.default_rng(1).uniform(-0.4, 0.4, (500, 6))  # short of a singularity
    assert rd.IKSeeds(tool, home, 0.7).ik(tool.pose(q)).q == pytest.approx(q, abs=1e-3)
