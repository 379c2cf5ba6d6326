"""What `robodyn check` says of a robot's cover."""

from collections.abc import Iterator
from typing import Any

from ..errors import RobodynError
from ..geometry.cover import cover_of
from ..model import Model
from .tables import table


def cover_report(model: Model) -> dict[str, Any]:
    """A robot without a cover is sound all the same."""
    try:
        cover = cover_of(model, frozenset())
    except RobodynError as error:
        return {"error": str(error), "links": [], "pairs": [], "warnings": []}
    names = [part.name for part in cover.parts]
    return {
        "error": None,
        "links": [{"name": x.name, "capsules": len(x.capsules)} for x in cover.parts],
        "pairs": [
            {"first": names[x.first], "second": names[x.second], "usual_distance": x.usual}
            for x in cover.pairs
        ],
        "warnings": [*cover.doubts()],
    }


def cover_lines(report: dict[str, Any]) -> Iterator[str]:
    if report["error"]:
        yield f"No cover, which only clearance needs: {report['error']}"
        return
    links, pairs = report["links"], report["pairs"]
    yield from table(
        [("Covered link", "Capsules"), *((x["name"], str(x["capsules"])) for x in links)]
    )
    yield f"Pairs of links that self-collision checks without an SRDF: {len(pairs)}"
    for x in pairs[:1]:
        yield f"Usually nearest: {x['first']} and {x['second']}, {1e3 * x['usual_distance']:.0f} mm"
    yield from (f"Cover: {words}" for words in report["warnings"])
