"""Columns of plain text."""

from collections.abc import Collection, Sequence


def columns(heading: Sequence[str], rows: Sequence[Sequence[object]], right: Collection[str] = ()) -> str:
    """A row is never wrapped or cut, so that it can be searched for and pasted."""
    lines = [list(heading), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligners = [str.rjust if title in right else str.ljust for title in heading]
    return "\n".join(
        "  ".join(align(cell, width) for align, cell, width in zip(aligners, line, widths, strict=True)).rstrip()
        for line in lines
    )
