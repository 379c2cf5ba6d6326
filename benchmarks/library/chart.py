"""How many times as fast as each peer, as a picture."""

import io

from matplotlib.figure import Figure

PEERS = {"Pinocchio": "C0", "dynibo": "C1", "MuJoCo": "C2", "OptIK": "C3", "TRAC-IK": "C4"}


def chart(ratios: dict[str, dict[str, dict[str, float]]]) -> bytes:
    """`ratios` is by robot, then by work, then by peer."""
    works = [*dict.fromkeys(work for by_work in ratios.values() for work in by_work)]
    figure = Figure(figsize=(12, 0.6 * len(works)), constrained_layout=True)
    figure.suptitle("The peer's time divided by ours, all called from Python (1 is a tie)")
    bars = {}
    for axes, (robot, by_work) in zip(
        figure.subplots(1, len(ratios), sharey=True), ratios.items(), strict=True
    ):
        for work, by_peer in by_work.items():
            for k, (peer, ratio) in enumerate(by_peer.items()):
                place = works.index(work) + 0.28 * (k - (len(by_peer) - 1) / 2)
                bars[peer] = axes.barh(place, ratio - 1, 0.26, left=1, color=PEERS[peer])
                axes.text(max(ratio, 1) * 1.06, place, f"{ratio:.1f}", va="center", size=8)
        axes.axvline(1, color="black", linewidth=1)
        axes.set(title=robot, xscale="log", xlim=(0.8, 400), ylim=(len(works) - 0.4, -0.6))
        axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
        axes.set_yticks(range(len(works)), works)
        axes.grid(axis="x", alpha=0.3)
    figure.legend(bars.values(), bars, loc="outside lower center", ncols=len(bars))
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=90)
    return stream.getvalue()
