"""Columns of plain text. A row is never wrapped or cut, so that it can be searched for and pasted."""

from collections.abc import Collection, Sequence

import click


def echo_table(heading: Sequence[str], rows: Sequence[Sequence[object]], right: Collection[str] = ()) -> None:
    lines = [list(heading), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        columns = zip(heading, line, widths, strict=True)
        cells = (cell.rjust(width) if title in right else cell.ljust(width) for title, cell, width in columns)
        click.secho("  ".join(cells).rstrip(), bold=line is lines[0] or None)
