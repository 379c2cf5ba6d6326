"""The largest description that is read. Each bound is far beyond any published robot."""

MAX_BYTES = 16 * 2**20
MAX_MOVING_JOINTS = 1_000
MAX_LINKS = 20_000
MAX_ELEMENTS = 500_000
MAX_DEPTH = 100
MAX_XACRO_EVALUATIONS = 500_000
MAX_MAGNITUDE = 1e30  # of a length, mass or inertia, so that their products stay finite

TOO_LARGE = f"larger than the limit of {MAX_BYTES // 2**20} MB"
