"""`mumford count`"""

import json
from dataclasses import asdict
from typing import Any, get_args

import click

from mumford.commands._options import shared
from mumford.commands._tables import echo_table, latex_option, require_one_format
from mumford.compiler.options import Schedule
from mumford.counting import count, counts_in_latex


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--curve", metavar="CURVE", help="Compile for a shipped curve or a curve file.")
@click.option("--schedule", type=click.Choice(get_args(Schedule)), help="Compile with this schedule.")
@shared("prime", "extension", "set", "only", "reduce", "layout", "target")
@click.option("--json", "as_json", is_flag=True, help="Print a list with one object for each formula.")
@latex_option
def command(paths: tuple[str, ...], as_json: bool, as_latex: bool, **options: Any) -> None:
    """Count operations as written or, with --prime, --curve or --schedule, as compiled.

    A PATH is a formula file or a directory of them. Without one, the shipped formulas are counted.
    M is a product, S a square, D a product with a curve constant, I an inversion, a an addition and R a reduction.
    E is a root, a test for a square, or a power whose length is not known without the prime.
    """
    require_one_format(as_json, as_latex)
    counted = count(paths, **options)
    if as_latex:
        click.echo(counts_in_latex(counted), nl=False)
        return
    rows = [{key: value for key, value in asdict(row).items() if value is not None} for row in counted]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    units = [unit for unit in "MSDIEaR" if any(unit in row for row in rows)]
    heading = ["name", *units, "file"]
    echo_table(heading, [[row.get(title, 0) for title in heading] for row in rows], right=units)
