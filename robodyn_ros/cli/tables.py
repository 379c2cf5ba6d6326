"""Text for a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def print_sections(*sections: Iterable[str]) -> None:
    page = "\n\n".join(text for lines in sections if (text := "\n".join(lines)))
    encoding = sys.stdout.encoding or "utf-8"  # which may lack the letters of a name
    print(page.encode(encoding, errors="backslashreplace").decode(encoding))
