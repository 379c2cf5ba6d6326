"""One kernel that is the controller's host and its plant, for as many steps as it is told."""

from typing import Annotated

from ..codegen import Program, trace
from ..codegen.records import Record, Sizes, dtype_of
from ..control.step import step
from ..control.step.records import Controller
from ..control.step.settings import Structure
from ..kinematics.forward import link_pose
from ..model import Model
from ..scalar import Scalar, Scalars, less, when
from ..scalar.memory import Memory
from ..simulation.traced_plant import Build, TracedPlant
from ..spatial import rotation

PLANT, LINE, RUN = range(len(step.READ_ONLY), len(step.READ_ONLY) + 3)  # after the step's memories


class Run(Record):
    ticks: Scalar  # that are left
    begun: Scalar  # a flag: the first state has had its command
    period: Scalar
    positions: Annotated[Scalars, "commanded"]
    velocities: Annotated[Scalars, "commanded"]
    pose: Annotated[Scalars, 7]
    wrench: Annotated[Scalars, 6]
    fault: Scalar  # a flag


def sizes_of(model: Model, structure: Structure, build: Build) -> Sizes:
    return {**structure.sizes(model), "commanded": len(build.commanded)}


def program(model: Model, structure: Structure, build: Build) -> Program:
    def run(memories: list[Memory]) -> list[Scalars]:
        sizes = sizes_of(model, structure, build)
        own = Run(memories[RUN], dtype_of(Run, sizes))
        state = Controller(memories[step.STATE], dtype_of(Controller, sizes))
        plant, inputs = TracedPlant(model, build, memories[PLANT], memories[LINE]), state.inputs
        for _ in memories[RUN].as_long_as(lambda: less(0.0, own.ticks)):
            for _ in when(own.begun):
                plant.step()
            inputs.fraction, inputs.posture = plant.numbers.steps * own.period, plant.q
            inputs.efforts, inputs.has_efforts = plant.numbers.applied[: len(state.joints)], 1.0
            if build.sensor:
                inputs.wrench, inputs.has_wrench = plant.wrench(), 1.0
            plant.command(step.run(model, structure, memories[:PLANT], *plant.measure()))
            own.begun, own.ticks = 1.0, own.ticks - 1.0
        assert structure.tool
        X = link_pose(model, state.stream.posture, model.link(structure.tool))
        own.positions, own.velocities = plant.measure()
        own.pose = [*X.translation, *rotation.quaternion_of(X.rotation)]
        own.wrench = state.sensing.wrench
        own.fault = less(0.0, state.fault.cause + state.oscillation.cause)
        return []

    return trace(run, {}, [], memories=[*step.READ_ONLY, False, False, False])
