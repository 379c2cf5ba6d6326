"""Ask the kernel to favour this process."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

from ...control.settings import Realtime

_CURRENT, _FUTURE, _ON_FAULT = 1, 2, 4  # of mlockall


def favour_process(wishes: Realtime) -> str | None:
    """Words for what was not permitted. It covers DDS's threads, which deliver the states."""
    refused = []
    threads = [int(task.name) for task in Path("/proc/self/task").iterdir()]
    try:
        for thread in threads if wishes.priority else ():
            with suppress(ProcessLookupError):
                os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(wishes.priority))
    except OSError:
        refused.append(f"priority {wishes.priority} (raise rtprio in /etc/security/limits.conf)")
    try:
        for thread in threads if wishes.cpus else ():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread, wishes.cpus)
    except OSError:
        refused.append(f"the cores {list(wishes.cpus)} (it has {sorted(os.sched_getaffinity(0))})")
    if wishes.lock_memory:
        lock = ctypes.CDLL(None).mlockall
        # Later mappings are locked page by page, or a long plan would be read in at once.
        if lock(_CURRENT) or lock(_FUTURE | _ON_FAULT):
            refused.append("locked memory (raise memlock in /etc/security/limits.conf)")
    if not refused:
        return None
    return f"the loop was not permitted {', nor '.join(refused)}, and runs without"
