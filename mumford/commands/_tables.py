"""Printing a table, with its heading in bold on a terminal."""

from collections.abc import Collection, Sequence

import click

from mumford.tables import columns


def echo_table(heading: Sequence[str], rows: Sequence[Sequence[object]], right: Collection[str] = ()) -> None:
    first, *rest = columns(heading, rows, right).splitlines()
    click.echo("\n".join([click.style(first, bold=True), *rest]))
