"""`mumford explain`"""

from pathlib import Path
from typing import Any

import click

from mumford.building.source_files import source_files, tuning_files
from mumford.commands._options import shared, source_arguments
from mumford.explaining.stages import STAGES, explain
from mumford.saving import require_writable, save


@click.command()
@source_arguments
@click.option("--formula", "--only", metavar="NAME", help="A formula, or a curve's routine such as mf_add or fe_mul.")
@click.option(
    "--stage", type=click.Choice([*STAGES, "all"]), default="bounds", show_default=True, help="What to print."
)
@click.option("--svg", metavar="FILE", type=Path, help="Also draw the graph, its bounds and the register pressure.")
@click.option("--batch", is_flag=True, help="Show the kernel that batches call, with an instance in each lane.")
@shared("target", "triple", "prime", "extension", "set", "coordinates", "layout")
@shared("optimize", "reduce", "schedule", "tuning", "methods")
def command(sources: tuple[str, ...], formula: str | None, stage: str, svg: Path | None, **options: Any) -> None:
    """Show one formula after any stage: bounds, reductions, order, registers.

    Without --formula, it is the first formula of the files, or else the curve's doubling. The target is x86-64,
    or avx512 with --batch, unless --target names another.
    """
    if svg:
        require_writable(svg, source_files(sources) + tuning_files(sources, options["tuning"]))
    explanation = explain(sources, formula, **options)
    for shown in (name for name in STAGES if stage in (name, "all")):
        click.echo(f"==== {shown} ====\n{explanation.text(shown)}\n" if stage == "all" else explanation.text(shown))
    if svg:
        save(svg, explanation.svg())
    if formula is None and explanation.others:
        click.echo(f"This is {explanation.name}. --formula can also name {', '.join(explanation.others)}.", err=True)
