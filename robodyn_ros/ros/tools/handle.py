"""Sends the poses of the viewer's handle to a controller, which may start later or anew."""

import threading

from ...codegen import Array
from ...errors import ArgumentError, RobodynError
from ..client.client import Client


class HandleGoals:
    def __init__(self, namespace: str) -> None:
        self._namespace, self._lock = namespace, threading.Lock()
        self._client: Client | None = None

    def reach(self, pose: Array) -> None:
        """From any thread."""
        with self._lock:
            try:
                self._client = self._client or Client(self._namespace)
                self._client.reach(pose)
            except ArgumentError as error:
                print(f"The controller refused the pose: {error}", flush=True)
            except RobodynError as error:
                print(f"The pose was not taken: {error}", flush=True)
                self.close()

    def close(self) -> None:
        """The arm goes on, since its motion may be someone else's by now."""
        if client := self._client:
            self._client = None
            client.close(stop=False)
