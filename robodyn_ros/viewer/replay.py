"""Plays a log in the viewer, round and round."""

import time
from bisect import bisect_right

from ..codegen import Array
from ..logs.log import Log, Series
from ..logs.timeline import Timeline
from .viewer import Snapshot, Viewer

FRAME_PERIOD = 1 / 25  # s


def snapshot_at(log: Log, states: Series, row: int) -> Snapshot:
    stamp = states.times[row]

    def nearest(times: Array) -> int:
        return min(int(times.searchsorted(stamp)), len(times) - 1)

    def named(series: Series | None, quantity: str, at: int | None = None) -> dict[str, float]:
        if not series or not len(series.times):
            return {}
        values = getattr(series, quantity)[nearest(series.times) if at is None else at]
        return dict(zip(series.names, values.tolist(), strict=True))

    felt = [
        x
        for end in ("/external_wrench", "/wrench")
        for t, x in log.wrenches.items()
        if t.endswith(end)
    ]
    force = (felt[0][0], felt[0][1][nearest(felt[0][1][:, 0]), 1:4]) if felt else None
    arrival = stamp if states.arrivals is None else states.arrivals[row]
    index = max(bisect_right(log.reports, arrival, key=lambda report: report[0]) - 1, 0)
    return Snapshot(
        named(states, "position", row),
        named(states, "effort", row),
        named(log.reference, "position"),
        force,
        log.reports[index][1] if log.reports else {},
    )


def replay(viewer: Viewer, log: Log) -> None:
    """Until it is interrupted."""
    states, gui = log.states, viewer.server.gui
    times = Timeline(states).times
    playing = gui.add_checkbox("Play", True, order=-2)
    slider = gui.add_slider("Time (s)", 0.0, max(round(times[-1], 2), 0.01), 0.01, 0.0, order=-1)
    now, shown = time.monotonic(), -1.0
    while True:
        now, before = time.monotonic(), now
        if playing.value:
            slider.value = round((slider.value + now - before) % (slider.max + 0.01), 2)
        if not 0 <= slider.value - shown < 1:
            viewer.forget_trail()
        if slider.value != shown:
            shown = slider.value
            viewer.show(
                snapshot_at(log, states, min(int(times.searchsorted(shown)), len(times) - 1))
            )
        time.sleep(FRAME_PERIOD)
