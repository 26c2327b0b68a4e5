"""`mumford compare`"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from mumford import targets
from mumford.building.source_files import source_files, tuning_files
from mumford.commands._options import Command, shared, source_arguments
from mumford.commands._tables import latex_option, require_one_format
from mumford.comparing.compare import SECONDS, compare
from mumford.compiler.backend.kernel import Reduce
from mumford.compiler.options import Schedule
from mumford.dsl.diagnostics import MumfordError
from mumford.saving import require_writable, same_file, save


def several(name: str, choices: Sequence[str], default: str) -> Callable[[Command], Command]:
    """An option that can be repeated, or given a list with commas."""

    def split(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[str]:
        names = [name.strip() for value in values for name in value.split(",")]
        return [click.Choice(choices).convert(name, parameter, context) for name in names] if choices else names

    metavar = f"[{'|'.join(choices)}]" if choices else "NAME"
    return click.option(name, multiple=True, metavar=metavar, callback=split, help=f"Repeatable.  [default: {default}]")


@click.command()
@source_arguments
@several("--schedule", get_args(Schedule), "auto, plain and tradeoff")
@several("--reduce", get_args(Reduce), "both")
@several("--coordinates", (), "the curve's default")
@several("--target", targets.NAMES, "the best that this machine runs")
@shared("methods", "only", "prime", "extension", "name", "set", "layout", "window", "table_size", "batch", "tuning")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), default=SECONDS, help="How long to time for.")
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects, and not a table.")
@latex_option
@click.option("--csv", metavar="FILE", type=Path, help="Also write the rows as CSV.")
@click.option("--html", metavar="FILE", type=Path, help="Also write one page with charts.")
def command(
    sources: tuple[str, ...], as_json: bool, as_latex: bool, csv: Path | None, html: Path | None, **options: Any
) -> None:
    """Build and time the alternatives side by side.

    Every combination of the repeatable options is built, and its results are checked. It needs a C compiler.
    """
    require_one_format(as_json, as_latex)
    for path in filter(None, (csv, html)):
        require_writable(path, source_files(sources) + tuning_files(sources, options["tuning"]))
    if csv and html and same_file(csv, html) and (csv.is_file() or not csv.exists()):
        raise MumfordError(f"--csv and --html both name {csv}", hint="give each a file of its own")
    comparison = compare(sources, progress=partial(click.echo, err=True), **options)
    printed = comparison.json() if as_json else comparison.latex() if as_latex else str(comparison)
    click.echo(printed.rstrip())
    if csv:
        save(csv, comparison.csv())
    if html:
        save(html, comparison.html())
