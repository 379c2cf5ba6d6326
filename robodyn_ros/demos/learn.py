"""Excite an arm that differs from its file, fit the difference, and track better.

It restarts the controller with each new model, and so runs in one process.
"""

import tempfile
from pathlib import Path

import numpy as np

from ..errors import RobodynError
from ..identification import report
from ..identification.excitation import excitation
from ..identification.fit import identify
from ..identification.fitted import load_fitted
from ..identification.samples import samples_of
from ..identification.seeds import IKSeeds
from ..identification.training import train
from ..logs.log import Series
from ..logs.plotting import Curve, Panel, figure
from ..motion.retiming import Trajectory
from ..rig import Rig, Trace, Values
from .staging import Scene
from .steps import Starter, advance, bearable_mass, move, say

_EXCITATION = 25.0  # s
_STOPS = 4


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    arm, hidden = scene.arm, _hidden(scene)
    say(f"Its file lacks {hidden['payload.mass']:g} kg of payload, the rotors and all friction.")
    say(f"1/3 Exciting it for {_EXCITATION:g} s.")
    motion, _ = excitation(arm, scene.start, scene.effort, _EXCITATION, 0.8, 1.1)
    log = _follow(
        start(
            {
                "gains.stiffness": (8 * scene.effort).tolist(),
                "gains.damping": (0.1 * scene.effort).tolist(),
            },
            hidden,
        ),
        motion,
    )
    fit = identify(arm, samples_of(arm, Series(arm.names, *log[:4])))
    residual, learnt = train(fit)
    say(f"    found {next(report.findings(fit))}")

    with tempfile.TemporaryDirectory(prefix="robodyn-") as folder:
        network, file = Path(folder, "fitted.npz"), Path(folder, "fitted.yaml")
        best = fit.parameters() | {"residual": str(network)}
        network.write_bytes(residual.to_bytes())
        file.write_bytes(report.parameter_file({**scene.robot, **scene.controller, **best}))
        say("2/3 Tracking a move that it has not seen.")
        errors = []
        for label, model in (
            ("the file's model", {}),
            ("fitted", fit.parameters()),
            ("with the network", best),
        ):
            rig = start(model, hidden)
            try:
                advance(rig, 1.0)
                times, positions, wanted = move(rig, scene.start, scene.goal, 1.5 * scene.duration)
            except RobodynError as error:
                if model:
                    raise
                say(f"    with {label}, {error}")  # a light wrist can be that far off
                continue
            errors.append(Curve(label, times, 1e3 * np.abs(positions - wanted).max(axis=1)))
            say(f"    RMS error, {label}: {np.sqrt(np.mean(errors[-1].y ** 2)):.3g} mrad")
        tour = _tour(start(best, hidden), scene, file)

    k = int(np.nanargmax(fit.held_out_error(fit.after) / scene.effort))
    order = np.argsort(fit.samples.v[:, k])
    v, missed = fit.samples.v[order, k], fit.after[order, k]
    curves = [
        Curve("missed by the fit", v, missed, "."),
        Curve("network", v, missed - learnt[order, k], "."),
    ]
    panels = [
        Panel("Tracking error, at the same bandwidth", "worst joint (mrad)", errors, log=True),
        Panel(f"Torque at {arm.names[k]}", "N·m", curves, across="velocity (rad/s)"),
        *tour,
    ]
    return figure(f"{arm.robot.name} in simulation, with a hidden payload and friction", panels)


def _hidden(scene: Scene) -> Values:
    arm, effort = scene.arm, scene.effort
    inertia = arm.robot.mass_matrix(arm.whole(scene.start)).diagonal()[arm.v_indices]
    shares = {"friction.coulomb": 0.01, "friction.viscous": 0.005, "drag.stribeck": 0.006}
    shares |= {"drag.quadratic": 0.003}
    return {name: (share * effort).tolist() for name, share in shares.items()} | {
        "armature": (0.002 * effort + 0.02 * inertia).tolist(),
        "payload.mass": 0.5 * bearable_mass(scene),
        "payload.com": [0.01, -0.02, 0.04],
        "noise.effort": min(0.1, 0.01 * effort.min()),
    }


def _follow(rig: Rig, motion: Trajectory) -> Trace:
    rig.follow(*(rows[1:] for rows in motion))  # the first row is where the arm is
    return advance(rig, round(motion.times[-1] + 0.05, 2))


def _tour(rig: Rig, scene: Scene, file: Path) -> list[Panel]:
    """From point to point: angles by ridge regression, verified and retimed with the network."""
    arm, model = scene.arm, load_fitted(file)
    say(f"3/3 Visiting {_STOPS} targets, retimed and verified with the learnt model.")
    around = np.random.default_rng(0).uniform(-0.5, 0.5, (_STOPS, len(arm.names)))
    low, high = (limits[arm.q_indices] for limits in (arm.robot.lower, arm.robot.upper))
    targets = rig.tool_poses(np.clip(scene.start + around, low + 0.1, high - 0.1))[:, :3, 3]
    tool = arm.robot.frame(arm.require_tool("a demo"))
    seeds = IKSeeds(tool, arm.whole(scene.start), 0.8, position_only=True)
    rough = 1e3 * np.linalg.norm(tool.pose(seeds.seed(targets))[:, :3, 3] - targets, axis=1).max()
    say(f"    ridge regression alone puts the tool within {rough:.2g} mm")
    # A retimed motion has steps in acceleration, which the torque-rate limit must follow.
    M = model.robot.mass_matrix(arm.whole(scene.start))[np.ix_(arm.v_indices, arm.v_indices)]
    gentle = 4.0 / np.sqrt(np.abs(M).sum(axis=1).max())
    here, traces, predicted = scene.start, [advance(rig, 1.0)], []
    for goal in seeds.ik(targets).q[:, arm.q_indices]:
        motion = model.retime([here, goal], margin=0.1, acceleration_limit=gentle)
        margins = model.verify(motion)
        spare = margins.effort.min()
        say(f"    a move of {motion.times[-1]:.2f} s leaves {spare:.0%} of the effort")
        traces.append(_follow(rig, motion))
        predicted.append(
            [np.interp(traces[-1].times, motion.times, x, right=np.nan) for x in margins.torques.T]
        )
        here = goal
    reached = rig.tool_poses(np.array([trace.positions[-1] for trace in traces[1:]]))[:, :3, 3]
    miss = 1e3 * np.linalg.norm(reached - targets, axis=1).max()
    say(f"    refined and tracked, it arrives within {miss:.2g} mm")
    path = 1e3 * rig.tool_poses(np.vstack([trace.positions for trace in traces]))[:, :2, 3]
    applied, expected = np.vstack([trace.efforts for trace in traces[1:]]), np.hstack(predicted).T
    k, times = (
        int(np.ptp(applied / scene.effort, axis=0).argmax()),
        np.linspace(0, 1e-3 * len(applied), len(applied)),
    )
    lines = [
        Curve("tool", path[:, 0], path[:, 1]),
        Curve("targets", 1e3 * targets[:, 0], 1e3 * targets[:, 1], "o"),
    ]
    torques = [
        Curve("applied", times, applied[:, k]),
        Curve("predicted", times, expected[:, k], "--"),
    ]
    return [
        Panel("The moves, from above", "mm", lines, outline=True),
        Panel(f"Their torque at {arm.names[k]}", "N·m", torques),
    ]
