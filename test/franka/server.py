"""franky-sim on 127.0.0.1, as a program, with the reflexes that it lacks.

Under torque control it waits for each command, so a busy machine slows it and changes no motion.
It takes orders as lines on its input, and answers each with a line of JSON.
"""

import json
import select
import socket
import sys
import time

from franky_sim import FrankaRobotServer
from franky_sim import franka_robot_protocol as protocol
from franky_sim.mujoco_simulator import MujocoSimulator

START = 0.0, -0.4, 0.0, -2.0, 0.0, 1.8, 0.8
CARTESIAN_REFLEX = 7  # its place among the robot's errors
PATIENCE, IDLE_PERIOD = 0.1, 0.003  # s. libfranka gives up after 1 s without a state.


class LoopbackSocket(socket.socket):
    def bind(self, address):
        super().bind(("127.0.0.1", address[1]))  # franky-sim would bind UDP to every interface


class Server(FrankaRobotServer):
    def __init__(self, robot):
        self.in_reflex = self.stuck = self.answered = False
        self.motions = []  # for each: its torques, the positions that they answer, and its end
        super().__init__(robot, ["127.0.0.1"])

    @property
    def robot_state(self):
        state, errors = super().robot_state, tuple(k == CARTESIAN_REFLEX for k in range(41))
        if not self.in_reflex:
            return state
        return state.replace(
            robot_mode=protocol.RobotMode.kReflex, errors=errors, reflex_reason=errors
        )

    def start_motion(self, *arguments):
        self.motions.append({"torques": [], "q": [], "dq": [], "end": None})
        self.answered = False
        super().start_motion(*arguments)

    def reflex(self):
        self.in_reflex = True
        if motion := self.current_motion_id:
            self.motions[-1]["end"] = "reflex"
            self.stop_motion(send_preemption_signal=False)
            self.reset_current_motion_id()
            aborted = protocol.RobotCommand.kMove, motion, protocol.MoveStatus.kReflexAborted
            protocol.BaseCommand.send_response(self._tcp_socket, *aborted)

    def await_command(self):
        if not self.current_motion_id or not self.answered:
            time.sleep(IDLE_PERIOD)
        else:
            select.select([self._FrankaServer__udp_socket, self._tcp_socket], [], [], PATIENCE)

    def _handle_udp_command(self, data):
        if not self.current_motion_id:  # one that was on its way
            return
        command, motion, state = (
            protocol.UDPCommand.from_bytes(data),
            self.motions[-1],
            self.robot.inner_state,
        )
        for name, values in ("torques", command.tau_J_d), ("q", state.q), ("dq", state.dq):
            motion[name].append(list(values))
        self.answered, motion["end"] = True, "finished" if command.torque_command_finished else None
        super()._handle_udp_command(data)


def move(command, server, usual=protocol.MoveCommand.handle):
    if server.in_reflex:
        command.reply(protocol.MoveStatus.kCommandNotPossibleRejected)
    else:
        usual(command, server)


def recover(command, server):
    status, server.in_reflex = protocol.AutomaticErrorRecoveryStatus, server.stuck
    command.reply(status.kManualErrorRecoveryRequiredRejected if server.stuck else status.kSuccess)


def obey(server, order):
    if order == "motions":
        return server.motions
    if order == "reflex":
        server.reflex()
    elif order in ("stick", "free"):
        server.stuck = order == "stick"
    commands = len(server.motions[-1]["q"]) if server.motions else 0
    state = server.robot.inner_state
    return {"commands": commands, "q": state.q, "speed": max(map(abs, state.dq))}


def main():
    socket.socket = LoopbackSocket
    protocol.MoveCommand.handle, protocol.AutomaticErrorRecoveryCommand.handle = move, recover
    with MujocoSimulator() as simulator:
        server = Server(simulator.add_robot(START))
        # Meshes take seconds to load, and the arm touches nothing. Its bodies state their inertias.
        for parent in [*simulator.scene.iter()]:
            parent[:] = [x for x in parent if x.tag != "mesh" and "mesh" not in x.attrib]
        server.init()
        simulator.start()
        while True:
            if select.select([sys.stdin], [], [], 0)[0]:
                if not (order := sys.stdin.readline().strip()):
                    return
                print(json.dumps(obey(server, order)), flush=True)
            server.await_command()
            server.process_commands()
            simulator.step()
            server.send_state()


if __name__ == "__main__":
    main()
