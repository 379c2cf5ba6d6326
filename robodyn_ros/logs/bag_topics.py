"""Which of a bag's topics belong to one arm."""

from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from ..errors import ArgumentError, unknown_name

OWN = "/robodyn_controller/"  # between a namespace and the name of a private topic


def holds_commands(topic: str) -> bool:
    return topic.endswith(("commands", "command"))


def holds_states(topic: str) -> bool:
    return OWN not in topic and not topic.endswith("/reference") and not holds_commands(topic)


def same(topic: str, given: str) -> bool:
    return topic.strip("/") == given.strip("/")


def named(path: Path, topics: Collection[str], given: str) -> str:
    for topic in topics:
        if same(topic, given):
            return topic
    raise ArgumentError(f"{path}: {unknown_name('topic', given, topics)}")


def states_topic(path: Path, topics: Collection[str], given: str | None) -> str:
    if given:
        return named(path, topics, given)
    states = [*filter(holds_states, topics)]
    if not states:
        raise ArgumentError(f"{path}: holds no joint states")
    if len(states) > 1:
        raise ArgumentError(f"{path}: has joint states on {', '.join(states)}; choose by --topic")
    return states[0]


def nearest(topics: Sequence[str], states: str, all_topics: Collection[str]) -> list[str]:
    """Those that share the most of their namespace with the states, and no more with others."""

    def shared(first: str, second: str) -> int:
        return len({*PurePosixPath("/", first).parents} & {*PurePosixPath("/", second).parents})

    rivals = [states, *filter(holds_states, all_topics)]
    ours = [x for x in topics if shared(x, states) == max(shared(x, rival) for rival in rivals)]
    most = max((shared(topic, states) for topic in ours), default=0)
    return [topic for topic in ours if shared(topic, states) == most]
