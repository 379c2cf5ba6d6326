"""The Gymnasium environment, alone and in a batch, beside MuJoCo with a PD law in Python."""

import argparse
from collections.abc import Callable
from time import process_time

import gymnasium
import mujoco
import numpy as np

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED, urdf_text

from .page import machine, report, table

ID, ARMS, RATE, TICKS = "robodyn_ros.gym:Arm-v0", 256, 20, 50
HOME = np.array(BUNDLED["panda"].home)
RANGES = {
    "mass_scale": (0.9, 1.1),
    "friction.coulomb": (0, 0.1),
    "friction.viscous": (0, 0.1),
    "delay": (0, 0.003),
}
_STIFFNESS, _DAMPING = np.array([[600, 600, 600, 600, 250, 150, 50], [50, 50, 50, 20, 5, 5, 1]])
_STEPS = 20  # in a turn

Turn = Callable[[], int]  # returns how many steps all of its arms have made


def _waves(count: int, size: int) -> np.ndarray:
    """Each arm has its own, so the lanes of a batch do not all take the same branches."""
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, (count, size))
    return np.sin(np.linspace(0, 2 * np.pi, _STEPS, endpoint=False)[:, None, None] + phases)


def _ours(action: str, count: int | None) -> Turn:
    options = {"urdf": "panda", "action": action, "rate": RATE, "randomize": RANGES}
    env = gymnasium.make_vec(ID, count, **options) if count else gymnasium.make(ID, **options)
    seen = env.reset(seed=0)[0]
    middle, size = {
        "joints": (HOME, 0.15),
        "pose": (seen["pose"], [0.05] * 3 + [0.03] * 4),
        "twist": (0.0, [0.2] * 3 + [0.4] * 3),
    }[action]
    actions = middle + size * _waves(count or 1, env.action_space.shape[-1])

    def turn() -> int:
        for rows in actions:
            assert not np.any(env.step(rows if count else rows[0])[2]), "a fault"
        return _STEPS * (count or 1)

    return turn


def _mujoco() -> Turn:
    """With its default integrator, no contacts, and its own bias torque for gravity."""
    model = mujoco.MjModel.from_xml_string(urdf_text("panda"))
    model.opt.timestep = 1 / (RATE * TICKS)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    data, actions = mujoco.MjData(model), HOME + 0.15 * _waves(1, 7)[:, 0]
    q, v, tau, bias = data.qpos, data.qvel, data.qfrc_applied, data.qfrc_bias
    q[:] = HOME

    def turn() -> int:
        for target in actions:
            for _ in range(TICKS):
                tau[:] = _STIFFNESS * (target - q) - _DAMPING * v + bias
                mujoco.mj_step(model, data)
        assert np.abs(q - actions[-1]).max() < 0.2, "it does not follow"
        return _STEPS

    return turn


def _seconds(turn: Turn) -> float:
    start = process_time()
    steps = turn()
    return (process_time() - start) / steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="short runs, and leave the docs alone")
    quick, rows = parser.parse_args().quick, []
    rd.set_threads(1)
    for action in "joints", "pose", "twist":
        contenders = _mujoco(), _ours(action, None), _ours(action, ARMS)
        turns = [[*map(_seconds, contenders)] for _ in range(3 if quick else 16)][1:]
        theirs, single, batch = times = np.transpose(turns)
        rates = (f"{1 / x:,.0f}" for x in np.median(times, axis=1))
        ratios = np.median(batch / single), np.median(theirs / batch)
        rows.append([f"`{action}`", *rates, f"**{ratios[0]:.2f}**", f"**{ratios[1]:.1f}**"])
    head = [
        "Steps per second",
        "MuJoCo with PD",
        "One arm",
        f"{ARMS} arms",
        "An arm's cost in the batch, over alone",
        "The batch, over MuJoCo",
    ]
    parts = [table(head, rows), machine("numpy", "llvmlite", "gymnasium", "mujoco")]
    report("gym", "\n\n".join(parts), write=not quick)


main()
