"""Plain rclpy ends for the nodes' topics, as a user would write them."""

import time

import numpy as np
import pinocchio as pin
from rclpy.duration import Duration
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

CONTROLLER, SIMULATOR = "robodyn_controller", "robodyn_simulator"


def record(client, kind, topic, depth=1000):
    messages = []
    client.node.create_subscription(kind, topic, messages.append, QoSProfile(depth=depth))
    return messages


def newest_states(client):
    """Of a simulator that does not wait. A busy test skips some, and never reads old ones."""
    return record(client, JointState, "joint_states", depth=1)


def publish(client, topic, message, kind=None):
    """Until it has arrived. A new publisher's first message may be late, and be overtaken."""
    publisher = client.node.create_publisher(kind or type(message), topic, 10)
    client.until(publisher.get_subscription_count, f"a subscriber to {topic}")
    publisher.publish(message)
    assert publisher.wait_for_all_acked(Duration(seconds=60))


def trajectory(names, goal, seconds):
    rest = [0.0] * len(names)
    point = JointTrajectoryPoint(
        positions=list(map(float, goal)), velocities=rest, accelerations=rest
    )
    point.time_from_start.sec, point.time_from_start.nanosec = divmod(round(seconds * 1e9), 10**9)
    return JointTrajectory(joint_names=list(names), points=[point])


def seconds(message):
    return message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec


def after(client, states, duration):
    """Those of `newest_states` in the next `duration` of simulated time."""
    first = len(states)
    client.until(lambda: len(states) > first, "a state")
    start = seconds(states[first])
    client.until(lambda: seconds(states[-1]) >= start + duration, "time to pass")
    return states[first:]


class PinocchioPlant:
    """Stands in for the simulator, in lockstep. Joints that are not named stay where they are."""

    def __init__(self, client, text, names, q):
        whole = pin.buildModelFromXML(text)
        others = [k for k, name in enumerate(whole.names) if k and name not in names]
        self.model = pin.buildReducedModel(whole, others, pin.neutral(whole))
        assert list(self.model.names[1:]) == list(names)
        self.data, self.client, self.names = self.model.createData(), client, list(names)
        self.q, self.v, self.steps, self.sendings = np.array(q), np.zeros(len(q)), 0, 0
        self.patience = 0.1  # s until a state is sent again: the controller may not have found us
        self.commands = record(client, JointState, "joint_commands")
        self.publisher = client.node.create_publisher(JointState, "joint_states", 10)

    def messages(self, state):
        """What a driver sends for a state. Tests replace it."""
        return [state]

    def answer(self):
        state = JointState(name=self.names, position=self.q.tolist(), velocity=self.v.tolist())
        state.header.stamp.sec, state.header.stamp.nanosec = divmod(self.steps * 10**6, 10**9)
        messages, sent = self.messages(state), [-np.inf]

        def answered():
            if self.commands and self.commands[-1].header.stamp == messages[0].header.stamp:
                return self.commands[-1]
            if time.monotonic() - sent[0] > self.patience:
                self.sendings += 1
                for message in messages:
                    self.publisher.publish(message)
                sent[0] = time.monotonic()
            return None

        command = self.client.until(answered, "a command")
        assert command.name == self.names
        return np.array(command.effort)

    def step(self, dt=1e-3):
        tau = self.answer()

        def slope(y):
            q, v = y
            return np.array([v, pin.aba(self.model, self.data, q, v, tau - self.model.damping * v)])

        y = np.array([self.q, self.v])
        k1 = slope(y)
        k2 = slope(y + dt / 2 * k1)
        k3 = slope(y + dt / 2 * k2)
        self.q, self.v = y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + slope(y + dt * k3))
        self.steps += 1
        return self.q

    def gravity(self):
        return pin.computeGeneralizedGravity(self.model, self.data, self.q)
