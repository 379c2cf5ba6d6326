"""What the tests on geared arms share."""

from benchmarks import geared_arms

NAMES = ["panda", "ur5e", "iiwa14", "trossen_wxai"]
MOST_ERROR = {"trossen_wxai": 12e-3} | dict.fromkeys(NAMES[:3], 4e-3)  # rad, in the move


def settled(arm, controller, plant=None):
    rig = arm.rig(controller, plant)
    rig.advance(1.0)
    return rig


def assert_calm(rig):
    rig.advance(2.0)
    moves, swings = geared_arms.unrest(rig)
    assert moves < 1e-3
    assert swings < 0.01
