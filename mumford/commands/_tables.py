"""Printing a table: the options that choose its format, and plain text with a heading in bold on a terminal."""

from collections.abc import Collection, Sequence

import click

from mumford.tables import columns

latex_option = click.option("--latex", "as_latex", is_flag=True, help="Print a table in LaTeX, for a paper.")


def require_one_format(as_json: bool, as_latex: bool) -> None:
    if as_json and as_latex:
        raise click.UsageError("--json and --latex both print in place of the table, so give only one")


def echo_table(heading: Sequence[str], rows: Sequence[Sequence[object]], right: Collection[str] = ()) -> None:
    first, *rest = columns(heading, rows, right).splitlines()
    click.echo("\n".join([click.style(first, bold=True), *rest]))
