"""Robot: the dynamics of one model."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..description import load_model
from ..description.closures import with_closure
from ..description.frames import snapped
from ..dynamics.driven import passive_flags
from ..dynamics.regressor import inertial_parameters
from ..errors import ArgumentError, ModelError
from ..formulations.operators import Operators, operators
from ..model import Model, configuration
from ..spatial import Vector
from . import loops, poses, recipes, values
from .compiled import CompiledModel
from .direct import delivered, direct
from .formulation import Formulation
from .frame import Frame
from .ik import MAX_STEPS, IKResult
from .kernels import quaternion_starts, require_rotations
from .whole_body import WholeBodySolver
from .wrenches import with_wrenches

Function: TypeAlias = Callable[..., Array]
Wrenches: TypeAlias = Mapping[str, ArrayLike]
Derivatives: TypeAlias = tuple[Array, Array, Array]


def load(
    source: str | bytes | os.PathLike[str],
    *,
    floating_base: bool = False,
    locked: Mapping[str, float] | None = None,
    xacro_args: Mapping[str, object] | None = None,
) -> Robot:
    """Read a URDF, xacro or MJCF file, URDF or MJCF text, or the name of a bundled robot.

    `locked` fixes joints at the given positions. Nothing is compiled until it is first used.
    """
    model = load_model(source, floating_base=floating_base, locked=locked, xacro_args=xacro_args)
    return Robot(CompiledModel(model))


@dataclass(frozen=True, eq=False, repr=False)
class Robot:
    """Made by `load`. Immutable, safe to share between threads, and picklable.

    Each call takes array-likes in SI units and returns new arrays. Any argument may have a leading
    batch axis; those without one are shared by all rows. A call that takes `out` writes its result
    there, and returns that.
    """

    _compiled: CompiledModel
    _options = ()  # of the recipes of its direct methods

    def __reduce__(self) -> tuple[type[Robot], tuple[CompiledModel]]:
        return Robot, (self._compiled,)

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}: nq={self.nq}, nv={self.nv}, {self.backend} back end>"

    @property
    def name(self) -> str:
        return self._compiled.model.name

    @property
    def backend(self) -> str:
        """What runs the kernels: "llvm" or "python"."""
        return self._compiled.kernels.backend

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The moving joints in coordinate order, without mimics and a floating base."""
        return self._compiled.model.joint_names

    @property
    def link_names(self) -> tuple[str, ...]:
        return tuple(link.name for link in self._compiled.model.links)

    @property
    def nq(self) -> int:
        return self._compiled.model.nq

    @property
    def nv(self) -> int:
        return self._compiled.model.nv

    @property
    def lower(self) -> Array:
        """The lower limit of each entry of q; -inf where there is none."""
        return np.array(configuration.position_limits(self._compiled.model)[0])

    @property
    def upper(self) -> Array:
        """The upper limit of each entry of q; inf where there is none."""
        return np.array(configuration.position_limits(self._compiled.model)[1])

    @property
    def velocity_limit(self) -> Array:
        return np.array([body.limits.velocity for body in self._compiled.model.owners])

    @property
    def effort_limit(self) -> Array:
        return np.array([body.limits.effort for body in self._compiled.model.owners])

    @property
    def neutral(self) -> Array:
        """A configuration inside the limits: zero, or mid-range where zero is outside."""
        return np.array(configuration.neutral(self._compiled.model))

    def frame(self, link: str) -> Frame:
        """Any link of the description, merged ones included."""
        name = self._compiled.model.link(link).name
        return self._frames.get(name) or self._frames.setdefault(name, Frame(self._compiled, name))

    def ik(
        self,
        targets: Mapping[str, ArrayLike],
        seed: ArrayLike | None = None,
        tolerance: float = 1e-5,
        *,
        posture: ArrayLike | None = None,
        weights: Mapping[str, ArrayLike] | None = None,
        restarts: bool = True,
        max_steps: int = MAX_STEPS,
    ) -> IKResult:
        """As `Frame.ik`, for several frames at once, with any loops kept closed.

        Targets that conflict get the least sum of (weight * error)². A frame's weight is one
        number, or one for each entry of its `pose_error`, where 0 leaves that entry free. The
        freedom that remains brings the joints near `posture`, which is also the default `seed`.
        """
        options = tolerance, restarts, max_steps
        return self._solver.solve(targets, seed, posture, weights, options)

    @direct(recipes.inverse)
    def inverse_dynamics(
        self,
        q: ArrayLike,
        v: ArrayLike,
        a: ArrayLike,
        wrenches: Wrenches | None = None,
        *,
        out: Array | None = None,
    ) -> Array:
        """tau = M(q) a + C(q, v) v + g(q) - J' wrenches, without joint damping or friction.

        A wrench is what the world applies at a link's origin, in the root's axes, force first.
        """
        found: Array = with_wrenches(self._compiled, recipes.inverse, (q, v, a), wrenches)
        return delivered(found, out)

    @direct(recipes.forward)
    def forward_dynamics(
        self,
        q: ArrayLike,
        v: ArrayLike,
        tau: ArrayLike,
        wrenches: Wrenches | None = None,
        *,
        out: Array | None = None,
    ) -> Array:
        """The acceleration for which `inverse_dynamics` gives `tau`, with any loops kept closed."""
        self._compiled.require_mass()
        found: Array = with_wrenches(self._compiled, recipes.forward, (q, v, tau), wrenches)
        return delivered(found, out)

    @direct(recipes.mass_matrix)
    def mass_matrix(self, q: ArrayLike, *, out: Array | None = None) -> Array:
        """M(q), with both triangles filled."""
        return delivered(self._call(recipes.mass_matrix, q), out)

    @direct(recipes.gravity)
    def gravity_torque(self, q: ArrayLike, *, out: Array | None = None) -> Array:
        """g(q): the torque that holds the robot still."""
        return delivered(self._call(recipes.gravity, q), out)

    @direct(recipes.coriolis_matrix)
    def coriolis_matrix(self, q: ArrayLike, v: ArrayLike, *, out: Array | None = None) -> Array:
        """C(q, v), such that dM/dt - 2C is skew-symmetric."""
        return delivered(self._call(recipes.coriolis_matrix, q, v), out)

    @direct(recipes.inverse_derivatives)
    def inverse_dynamics_derivatives(
        self,
        q: ArrayLike,
        v: ArrayLike,
        a: ArrayLike,
        wrenches: Wrenches | None = None,
        *,
        out: Derivatives | None = None,
    ) -> Derivatives:
        """dtau/dq, dtau/dv and dtau/da, each nv x nv.

        q changes as in `integrate`, and the wrenches stay the same in the root's axes.
        """
        found: Derivatives = with_wrenches(
            self._compiled, recipes.inverse_derivatives, (q, v, a), wrenches
        )
        return delivered(found, out)

    @direct(recipes.forward_derivatives)
    def forward_dynamics_derivatives(
        self,
        q: ArrayLike,
        v: ArrayLike,
        tau: ArrayLike,
        wrenches: Wrenches | None = None,
        *,
        out: Derivatives | None = None,
    ) -> Derivatives:
        """da/dq, da/dv and da/dtau, each nv x nv, likewise."""
        self._compiled.require_tree("the derivatives of forward dynamics")
        self._compiled.require_mass()
        found: Derivatives = with_wrenches(
            self._compiled, recipes.forward_derivatives, (q, v, tau), wrenches
        )
        return delivered(found, out)

    @direct(recipes.regressor)
    def regressor(
        self, q: ArrayLike, v: ArrayLike, a: ArrayLike, *, out: Array | None = None
    ) -> Array:
        """Y, such that Y @ inertial_parameters is `inverse_dynamics` without the armature."""
        return delivered(self._call(recipes.regressor, q, v, a), out)

    @property
    def inertial_parameters(self) -> Array:
        """m, m cx, m cy, m cz, Ixx, Ixy, Iyy, Ixz, Iyz, Izz for each moving joint, mimics included.

        They are of all that is fixed to the joint's child link, about its origin and in its axes.
        """
        return np.array(inertial_parameters(self._compiled.model))

    def kinetic_energy(self, q: ArrayLike, v: ArrayLike) -> Any:
        """v' M(q) v / 2: a float, or an array for a batch."""
        return self._call(recipes.kinetic_energy, q, v)[()]

    def potential_energy(self, q: ArrayLike) -> Any:
        """Of the links that move, with zero at the root's origin: a float, or an array."""
        return self._call(recipes.potential_energy, q)[()]

    @direct(recipes.centre_of_mass)
    def center_of_mass(self, q: ArrayLike, *, out: Array | None = None) -> Array:
        """Of the links that move, in the root's frame."""
        self._require_weight()
        return delivered(self._call(recipes.centre_of_mass, q), out)

    @direct(recipes.momentum)
    def momentum(self, q: ArrayLike, v: ArrayLike, *, out: Array | None = None) -> Array:
        """Linear, then angular about the centre of mass, in the root's axes."""
        self._require_weight()
        return delivered(self._call(recipes.momentum, q, v), out)

    @direct(recipes.com_jacobian)
    def com_jacobian(self, q: ArrayLike, *, out: Array | None = None) -> Array:
        """3 x nv: times v, it is the velocity of `center_of_mass`."""
        self._require_weight()
        return delivered(self._call(recipes.com_jacobian, q), out)

    @direct(recipes.momentum_matrix)
    def momentum_matrix(self, q: ArrayLike, *, out: Array | None = None) -> Array:
        """The centroidal momentum matrix, 6 x nv: times v, it is `momentum`."""
        self._require_weight()
        return delivered(self._call(recipes.momentum_matrix, q), out)

    @direct(recipes.integrate)
    def integrate(self, q: ArrayLike, v: ArrayLike, *, out: Array | None = None) -> Array:
        """The configuration after unit time at the constant velocity `v`."""
        return delivered(self._call(recipes.integrate, q, v), out)

    def difference(self, start: ArrayLike, end: ArrayLike, *, out: Array | None = None) -> Array:
        """The `v` that leads from `start` to `end`; continuous joints take the shorter way."""
        v = self._call(recipes.difference, start, end)
        require_rotations(end, quaternion_starts(self._compiled.model))
        return delivered(v, out)

    def formulation(self, name: str) -> Formulation:
        """The same dynamics by "aba", "crba", "operator", "lagrangian", "recursive_lagrangian",
        "baraff", "divide_and_conquer" or "constraint_force"."""
        return Formulation(self._compiled, name)

    def spatial_operators(self, q: ArrayLike, v: ArrayLike | None = None) -> Operators:
        """H, phi, inertia, psi, P, D and K as dense matrices, for one state."""
        model = self.formulation("operator")._compiled.model
        if len(model.independent) < len(model.bodies):
            raise ModelError("the operators need a tree without mimic joints; lock those")
        self._compiled.require_mass()
        require_rotations(position := values.finite(q, "q", (self.nq,)), quaternion_starts(model))
        rate = values.finite(np.zeros(self.nv) if v is None else v, "v", (self.nv,))
        return operators(model, position.tolist(), rate.tolist())

    @property
    def closure_names(self) -> tuple[str, ...]:
        return tuple(closure.name for closure in self._compiled.model.closures)

    def with_closure(
        self, kind: str, first: str, second: str, axis: ArrayLike = (0, 0, 1)
    ) -> Robot:
        """With a loop closed between the frames of two links: by a "point", by a "weld", or by a
        "revolute" joint about `axis`, which is the same in both."""
        direction = values.finite(axis, "axis", (3,)).tolist()
        return Robot(
            CompiledModel(with_closure(self._compiled.model, kind, first, second, direction))
        )

    def closure_errors(self, q: ArrayLike) -> Array:
        """How far each loop is open, in m and rad."""
        loops.require_loops(self._compiled.model)
        return self._call(loops.gaps, q)

    def assemble(
        self, q: ArrayLike, v: ArrayLike | None = None, *, fixed: Sequence[str] = ()
    ) -> tuple[Array, Array]:
        """A q and v nearby that keep the loops closed. The `fixed` joints stay as given."""
        loops.require_loops(model := self._compiled.model)
        free = passive_flags(model, loops.joints_named(model, fixed))
        return loops.assemble(self._compiled, q, np.zeros(self.nv) if v is None else v, free)

    def constrained_dynamics(
        self, q: ArrayLike, v: ArrayLike, tau: ArrayLike
    ) -> tuple[Array, Array]:
        """The acceleration, and a row for each loop: the wrench on its first link."""
        loops.require_loops(self._compiled.model)
        self._compiled.require_mass()
        a, wrenches = self._compiled.function(loops.forces)(q, v, tau)
        return a, wrenches

    def actuated_dynamics(
        self, q: ArrayLike, v: ArrayLike, a: ArrayLike, actuated: Sequence[str] | None = None
    ) -> Array:
        """The torques of these joints alone, by default the declared ones, for an assembled q.
        The loops' other joints follow them, whatever `v` and `a` say."""
        loops.require_loops(model := self._compiled.model)
        if not (names := model.actuated if actuated is None else actuated):
            raise ArgumentError("name the actuated joints")
        return loops.actuation(self._compiled, q, v, a, names)

    def with_frame(self, name: str, parent: str, pose: ArrayLike = (0, 0, 0)) -> Robot:
        """With a massless link at `pose` in the link `parent`: 4x4, xyz and xyzw, or xyz."""
        X = snapped(poses.placement(pose, "pose"))
        return Robot(CompiledModel(self._compiled.model.with_link(name, parent, X)))

    def with_payload(
        self, link: str, mass: float, com: ArrayLike = (0, 0, 0), inertia: ArrayLike | None = None
    ) -> Robot:
        """This robot with a body added: `com` in the link's frame, `inertia` 3x3 about `com`."""
        model = self._compiled.model
        payload = values.payload_inertia(mass, com, inertia)
        return self._with(model.with_added_inertia(model.link(link), payload))

    def with_armature(self, armature: ArrayLike | Mapping[str, float]) -> Robot:
        """With rotor inertia as seen at the joints: one number, one for each, or some by name."""
        model = self._compiled.model
        present = np.array(model.armature)
        rotors = values.per_velocity(model, armature, "armature", present)
        return self._with(model.with_armature(rotors.tolist()))

    def with_gravity(self, gravity: ArrayLike) -> Robot:
        """With this acceleration of gravity in the root's axes, in place of (0, 0, -9.81)."""
        vector = Vector(*values.finite(gravity, "gravity", (3,)).tolist())
        return self._with(replace(self._compiled.model, gravity=vector))

    def _with(self, model: Model) -> Robot:
        return Robot(self._compiled.with_model(model))

    def _call(self, recipe: Callable[..., Any], *arguments: ArrayLike) -> Array:
        function: Function = self._compiled.function(recipe)
        return function(*arguments)

    def _require_weight(self) -> None:
        if not any(body.inertia.mass for body in self._compiled.model.bodies):
            raise ModelError("no moving link has a mass, so there is no centre of mass")

    @cached_property
    def _frames(self) -> dict[str, Frame]:
        return {}

    @cached_property
    def _solver(self) -> WholeBodySolver:
        return WholeBodySolver(self._compiled)
