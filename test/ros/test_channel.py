import os

import numpy as np
import pytest

from robodyn_ros.ros.controller.channel import Channel, Closed, channel_pair


@pytest.mark.parametrize("size", [0, 10, 10**4, 10**6])
def test_arrays_and_text_of_any_size_arrive_whole_and_leak_no_file(size):
    files = len(os.listdir("/proc/self/fd"))
    ours, theirs = map(Channel, channel_pair())
    for shift in range(6):
        assert not theirs.ready()
        ours.send((np.arange(size) + shift, "x" * size))
        array, text = theirs.receive()
        assert (array == np.arange(size) + shift).all() and text == "x" * size
    del array
    ours.close()
    assert theirs.ready()
    with pytest.raises(Closed):
        theirs.receive()
    with pytest.raises(Closed):
        theirs.send(1)
    theirs.close()
    assert len(os.listdir("/proc/self/fd")) == files
