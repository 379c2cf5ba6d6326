"""Gymnasium's two forms of the environment. The reward is always 0, and a fault ends an episode."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..codegen import Array
from ..errors import ArgumentError
from ..robot.values import positive
from .arms import Starts
from .task import Task

Observation = dict[str, Array]
_ONE = np.arange(1)


class ArmEnv(gymnasium.Env[Observation, Array]):
    """One arm: the robot `urdf` in simulation, or that of the controller in `namespace`."""

    def __init__(self, urdf: str | os.PathLike[str] | None = None, **options: Any) -> None:
        self._task = task = Task(1, urdf, **options)
        self.action_space, self.observation_space = task.action_space, task.observation_space
        self.joint_names, self._begun = task.arms.arm.names, False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        starts = Starts(_ONE, [self.np_random])
        drawn, self._begun = self._task.start(starts, _checked(options)), True
        return self._observe(), {name: rows[0] for name, rows in drawn.items()}

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        _require(self._begun)
        task = self._task
        task.arms.step(task.actions(action, ()), _ONE)
        seen, faults = self._observe(), task.arms.faults()
        return seen, 0.0, bool(faults), False, {"fault": faults[0]} if faults else {}

    def close(self) -> None:
        self._task.arms.close()

    def _observe(self) -> Observation:
        return {name: rows[0] for name, rows in self._task.observe().items()}


class ArmVectorEnv(VectorEnv[Observation, Array, Any]):
    """With the seed s, arm k is the same as a single environment with the seed s + k."""

    def __init__(
        self,
        num_envs: int = 1,
        urdf: str | os.PathLike[str] | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self._longest = (
            np.inf
            if max_episode_steps is None
            else positive(max_episode_steps, "max_episode_steps")
        )
        self._task = task = Task(num_envs, urdf, **options)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self.joint_names = task.arms.count, task.arms.arm.names
        self.single_action_space = task.action_space
        self.single_observation_space = task.observation_space
        self.action_space = batch_space(task.action_space, self.num_envs)
        self.observation_space = batch_space(task.observation_space, self.num_envs)
        self._steps = np.zeros(self.num_envs)
        self._ended, self._begun = np.zeros(self.num_envs, bool), False
        self._randoms = [seeding.np_random()[0] for _ in range(self.num_envs)]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        count, given = self.num_envs, _checked(options)
        seeds = seed if isinstance(seed, Sequence) else [seed] * count
        if isinstance(seed, int):
            super().reset(seed=seed)
            seeds = range(seed, seed + count)
        mask = np.asarray(given.get("reset_mask", np.ones(count, bool)))
        if len(seeds) != count or mask.shape != (count,) or mask.dtype != bool:
            raise ArgumentError(f"a list of seeds, and a reset_mask of flags, must have {count}")
        _require(self._begun or bool(mask.all()))
        for k in np.flatnonzero(mask).tolist():
            if seeds[k] is not None:
                self._randoms[k] = seeding.np_random(seeds[k])[0]
        info, self._begun = self._start(mask, given, asked=True), True
        return self._task.observe(), info

    def step(self, actions: Array) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        _require(self._begun)
        task, going = self._task, np.flatnonzero(~self._ended)
        checked = task.actions(actions, (self.num_envs,))
        info = self._start(self._ended.copy(), {}, asked=False)
        task.arms.step(checked, going)
        self._steps[going] += 1
        seen, terminated = task.observe(), np.zeros(self.num_envs, bool)
        if faults := task.arms.faults():
            terminated[[*faults]] = True
            causes = np.array([faults.get(k) for k in range(self.num_envs)], object)
            info |= {"fault": causes, "_fault": terminated.copy()}
        truncated = self._steps >= self._longest
        self._ended = terminated | truncated
        return seen, np.zeros(self.num_envs), terminated, truncated, info

    def close_extras(self, **_: Any) -> None:
        self._task.arms.close()

    def _start(self, mask: Any, options: Mapping[str, Any], *, asked: bool) -> dict[str, Any]:
        """Returns the info, in which "_name" says which arms have "name"."""
        which, info = np.flatnonzero(mask), {}
        if len(which):
            starts = Starts(which, [self._randoms[k] for k in which], asked=asked)
            for name, rows in self._task.start(starts, options).items():
                info[name], info[f"_{name}"] = np.zeros((len(mask), *rows.shape[1:])), mask.copy()
                info[name][which] = rows
            self._steps[which], self._ended[which] = 0, False
        return info


def _checked(options: object) -> Mapping[str, Any]:
    if not isinstance(options, Mapping | None):
        raise ArgumentError(
            f'options must be a dict, as in {{"positions": q}}, not {options!r:.60}'
        )
    return options or {}


def _require(begun: bool) -> None:
    if not begun:
        raise gymnasium.error.ResetNeeded("call reset() first, for all arms")
