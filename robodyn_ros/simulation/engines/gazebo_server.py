"""Runs gz-sim for gazebo.py, under whichever Python has Gazebo. It imports nothing of ours.

Each request has, for each joint: its force, whether to reset it, that position and velocity, and a
wrench on its child link. The answer is the position and velocity of each after one step.
"""

import json
import os
import socket
import struct
import sys
from typing import Any

FIELDS = 10  # of a request, for each joint


class Stepper:
    def __init__(self, channel: socket.socket, joints: list[str], links: list[str]) -> None:
        self._channel, self._names = channel, (joints, links)
        self._request = struct.Struct(f"{FIELDS * len(joints)}d")
        self._parts: list[tuple[Any, Any]] = []

    def before(self, _: object, ecm: Any) -> None:
        from gz.math import Vector3d

        self._parts = self._parts or self._find(ecm)
        raw = self._channel.recv(self._request.size, socket.MSG_WAITALL)
        if len(raw) < self._request.size:
            os._exit(0)
        numbers = self._request.unpack(raw)
        for k, (joint, link) in enumerate(self._parts):
            force, resets, position, velocity, *wrench = numbers[FIELDS * k : FIELDS * (k + 1)]
            joint.set_force(ecm, [force])
            if resets:
                joint.reset_position(ecm, [position])
                joint.reset_velocity(ecm, [velocity])
            if any(wrench):
                link.add_world_wrench(ecm, Vector3d(*wrench[:3]), Vector3d(*wrench[3:]))

    def after(self, _: object, ecm: Any) -> None:
        state = [x for joint, _ in self._parts for x in joint.position(ecm) + joint.velocity(ecm)]
        self._channel.sendall(struct.pack(f"{2 * len(self._parts)}d", *state))

    def _find(self, ecm: Any) -> list[tuple[Any, Any]]:
        from gz import sim

        model, parts = sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, "arm")), []
        for name, child in zip(*self._names, strict=True):
            joint = sim.Joint(model.joint_by_name(ecm, name))
            if not joint.valid(ecm):
                print(f"it has dropped joint {name!r}; does its link have a mass?", flush=True)
                os._exit(1)
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            parts.append((joint, sim.Link(model.link_by_name(ecm, child))))
        return parts


def main(world: str, descriptor: str, names: str) -> None:
    import gz.math  # noqa: F401  (its types are needed first)
    from gz import sim

    stepper = Stepper(socket.socket(fileno=int(descriptor)), *json.loads(names))
    fixture = sim.TestFixture(world)
    fixture.on_pre_update(stepper.before)
    fixture.on_post_update(stepper.after)
    fixture.finalize()
    fixture.server().run(True, 0, False)


if __name__ == "__main__":
    main(*sys.argv[1:])
