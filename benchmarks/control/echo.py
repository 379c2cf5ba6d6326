"""The peer: an rclpy node that answers each state with zeros, on the default executor."""

import rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("echo", namespace="echo")
    commands = node.create_publisher(JointState, "joint_commands", 1)

    def answer(state: JointState) -> None:
        commands.publish(JointState(header=state.header, name=state.name, effort=[0.0] * 7))

    node.create_subscription(JointState, "joint_states", answer, qos_profile_sensor_data)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
