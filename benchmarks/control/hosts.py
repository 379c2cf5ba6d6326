"""Two hosts on this machine: network namespaces, joined by a cable and to nothing else."""

import ctypes
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


def _ip(words: str) -> str:
    return subprocess.run(["ip", *words.split()], check=True, capture_output=True, text=True).stdout


@contextmanager
def two_hosts() -> Iterator[list[str]]:
    """Needs root and iproute2."""
    names = [f"robodyn-{os.getpid()}-{role}" for role in ("robot", "computer")]
    with ExitStack() as stack:
        for name in names:
            _ip(f"netns add {name}")
            stack.callback(_ip, f"netns delete {name}")
        _ip(f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}")
        for number, name in enumerate(names, 1):
            _ip(f"-n {name} address add 192.0.2.{number}/24 dev cable")
            _ip(f"-n {name} link set cable up")
            _ip(f"-n {name} link set lo up")
        # Fast DDS passes over an interface that has no carrier yet.
        while any("state UP" not in _ip(f"-n {name} link show cable") for name in names):
            time.sleep(0.1)
        yield names


@contextmanager
def on(host: str | None) -> Iterator[None]:
    """The threads, sockets and processes that are made meanwhile belong to this host."""

    def enter(descriptor: int) -> None:
        if ctypes.CDLL(None, use_errno=True).setns(descriptor, 0):
            raise OSError(ctypes.get_errno(), f"cannot enter {host}")

    if host is None:
        yield
        return
    with open("/proc/thread-self/ns/net") as home, open(f"/run/netns/{host}") as away:
        enter(away.fileno())
        try:
            yield
        finally:
            enter(home.fileno())
