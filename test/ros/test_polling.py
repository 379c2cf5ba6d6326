import pytest

pytest.importorskip("rclpy")

from rclpy import create_node
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock

from robodyn_ros.ros.transport.polling import LazyClock


class CountsWaits(ReentrantCallbackGroup):
    waits = 0

    def can_execute(self, entity):
        self.waits += 1
        return True


def test_ticks_that_wait_unread_do_not_wake_the_executor(client):
    context = client.node.context
    simulated = [Parameter("use_sim_time", value=True)]
    node = create_node("idle", context=context, parameter_overrides=simulated)
    now, tick = LazyClock(node), Clock()
    ticks, tick.clock.sec = node.create_publisher(Clock, "/clock", 1), 7
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    node.create_timer(1e3, None, counter := CountsWaits())
    while now() != 7 * 10**9:
        ticks.publish(tick)
        executor.spin_once(0.01)
    ticks.publish(tick)
    counter.waits = 0
    executor.spin_once(0.3)
    executor.shutdown()
    node.destroy_node()
    assert 0 < counter.waits < 10
