"""The quality of service of each kind of topic."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # takes any publisher
ANY_QUEUED = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
COMMANDS = QoSProfile(depth=1)  # an old command is never worth sending again
QUEUED = QoSProfile(depth=10)  # volatile, so that a latched goal never replays
RECORDED = QoSProfile(depth=400)  # so that a recorder may fall behind for a moment
WHOLE = QoSProfile(depth=10_000)  # for a reader that must miss nothing, on a busy machine too
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ANY_RECORDED = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)


def states(joints: int) -> QoSProfile:
    """Deep enough that the messages of other joints do not push the arm's out."""
    return QoSProfile(depth=8 + 2 * joints, reliability=ReliabilityPolicy.BEST_EFFORT)
