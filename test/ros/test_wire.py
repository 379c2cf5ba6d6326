"""Our reading and writing of bytes, against rclpy's."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState

from robodyn_ros.logs.cdr import JointStateReader
from robodyn_ros.ros.transport.wire import BLANK, Template, time_message


def random_names(random):
    letters = list("ab_1é関")
    return ["".join(random.choice(letters, random.integers(5))) for _ in range(random.integers(5))]


def test_any_joint_state_is_read_as_rclpy_wrote_it():
    random, reader = np.random.default_rng(0), JointStateReader()
    for _ in range(500):
        names, sizes = random_names(random), random.choice([0, 1, 3], 3)
        for _ in range(2):  # the second time by the layout that was learnt
            stamp = int(random.integers(2 * 10**18))
            p, v, e = (tuple(random.normal(size=size).tolist()) for size in sizes)
            state = JointState(name=names, position=p, velocity=v, effort=e)
            state.header.stamp, state.header.frame_id = time_message(stamp), "".join(names[:1])
            assert reader.read(serialize_message(state)) == (stamp, tuple(names), p, v, e)


def test_a_message_that_is_cut_short_is_no_state():
    raw = serialize_message(JointState(name=["a", "b"], position=[1.0, 2.0], effort=[3.0, 4.0]))
    reader = JointStateReader()
    assert reader.read(raw).efforts == (3.0, 4.0)
    assert [reader.read(raw[:size]) for size in range(4, len(raw) - 8)] == [None] * (len(raw) - 12)


def test_a_filled_template_is_what_rclpy_reads():
    random = np.random.default_rng(0)
    for _ in range(100):
        names, stamp = ["joint", *random_names(random)], int(random.integers(2 * 10**18))
        blanks, (p, e) = [BLANK] * len(names), random.normal(size=(2, len(names)))
        template = Template(JointState(name=names, position=blanks, effort=blanks), stamped=True)
        wanted = JointState(name=names, position=p.tolist(), effort=e.tolist())
        wanted.header.stamp = time_message(stamp)
        assert deserialize_message(template.filled(stamp, p, e), JointState) == wanted
