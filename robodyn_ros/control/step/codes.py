"""What the numbers in the step's records stand for."""

from enum import IntEnum, auto


class Mode(IntEnum):
    IDLE = 0  # nothing has been sent
    WAITING = auto()  # for a state, to take hold of the arm
    FINISHED = auto()  # after a shutdown
    ACTIVE = auto()  # from here on, it has hold of the arm
    STOPPING = auto()
    HOLDING = auto()  # disabled, or in a fault


class Activation(IntEnum):
    DISABLED = 0
    ENABLED = auto()
    SHUTDOWN = auto()


class Law(IntEnum):
    JOINT = 0
    OWN = auto()
    GUIDE = auto()  # from here on, the arm is meant to yield
    IMPEDANCE = auto()
    HYBRID = auto()


class StateQuality(IntEnum):
    """Of several states that come at once, the highest counts."""

    NONE = 0
    DOUBTFUL = auto()  # does not continue the stream, and is left out
    REPEATED = auto()  # the same stamp and values
    FRESH = auto()
    CLOCK_JUMPED = auto()  # fresh, at a time that does not follow from the last
    ARM_JUMPED = auto()  # fresh, at a place that does not follow from the last
    BROKEN = auto()  # not finite


class Stop(IntEnum):
    """Of several that are asked for at once, the highest counts."""

    NONE = 0
    FROM_REFERENCE = auto()  # unless the arm has left that
    FROM_MEASUREMENT = auto()


class Ask(IntEnum):
    NOTHING = 0
    REPORT = auto()  # and start the peak errors anew, with the flag
    BRAKE = auto()  # and let the wrench fade, with the flag
    ENABLE = auto()  # from the first state on, with the flag
    DISABLE = auto()
    WITHDRAW = auto()  # send nothing more, since another controller has the arm
    RESET_FAULT = auto()  # the flag says that a robot which stopped by itself has recovered
    TARE = auto()
    FOLLOW = auto()
    LEAVE_STREAM = auto()  # by a stop that planning can join a goal to
    PAUSE = auto()  # streams, or let them go on, by the flag
    APPLY = auto()
    RETUNE = auto()  # the flag says that the law's numbers have changed
    STATES_STOPPED = auto()  # by simulated time, which only the node hears
    SHUT_DOWN = auto()
    ABANDON = auto()  # a process of the controller is gone, and the cause says which
    HOLD = auto()  # from the next state on, even if disabled: the host has been given the arm
    LET_GO = auto()  # by one last command of gravity alone
    GRIP = auto()
    HALT_GRIPPER = auto()


class Cause(IntEnum):
    """Of a fault, a refusal, a dropped motion or a state that is left out."""

    NONE = 0
    # The watchdogs. Where several trip, the highest is reported.
    TRACKING_ERROR = auto()
    SATURATED = auto()
    SPEEDING = auto()
    OUT_OF_RANGE = auto()
    COLLIDED = auto()
    FORCE_UNMET = auto()
    CARRIED_AWAY = auto()
    TRAVELLED = auto()
    PULLED = auto()
    FORCE_TOO_HIGH = auto()
    OSCILLATING = auto()
    TORQUE_NOT_FINITE = auto()
    # Other faults
    WRONG_GRAVITY = auto()
    OWN_LAW = auto()
    SENSOR_STALE = auto()
    SENSOR_UNMOUNTED = auto()
    STATES_STALE = auto()
    NODE_HUNG = auto()
    NODE_DIED = auto()  # this and the next cannot be reset
    LOOP_DIED = auto()
    # States
    POSITION_NOT_FINITE = auto()
    POSITION_IMPOSSIBLE = auto()
    POSITION_JUMPED = auto()
    CLOCK_JUMPED = auto()
    NO_VELOCITIES = auto()
    # Refusals and dropped motions
    IN_FAULT = auto()
    RESET_FIRST = auto()
    RESTART = auto()
    STATES_GONE = auto()
    NO_STATE = auto()
    NO_STATE_YET = auto()
    SHUTTING_DOWN = auto()
    DISABLED = auto()
    WAS_DISABLED = auto()
    BRAKING = auto()
    GUIDED = auto()
    LATE = auto()
    PUSHING = auto()
    NO_WRENCH = auto()
    STOPPED = auto()
    STREAMED = auto()
    MODE_CHANGED = auto()
    WITHDRAWN = auto()
    # A fault that a host reports
    ROBOT_STOPPED = auto()
    # The refusal of a grip
    NO_GRIPPER_STATE = auto()
