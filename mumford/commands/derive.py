"""`mumford derive`"""

from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from mumford.commands._options import shared
from mumford.commands._progress import showing_progress
from mumford.compiler.rewrite.derive.tasks import OPERATIONS
from mumford.deriving import DEFAULT_EFFORT, DEFAULT_OPERATIONS, MOST_EFFORT, Form, derive
from mumford.saving import same_file
from mumford.tables import columns


@click.command(context_settings={"show_default": True})
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--coordinates", metavar="NAME", required=True, help="The system, from a SOURCE or shipped.")
@click.option("-o", "--output", metavar="FILE", required=True, type=Path, help="The formula file to write.")
@click.option(
    "--operations", metavar="NAME,...", default=",".join(DEFAULT_OPERATIONS), help=f"Among {', '.join(OPERATIONS)}."
)
@click.option("--find-weights", is_flag=True, help="Rank small weights for the curve, and call the best system NAME.")
@click.option(
    "--effort", metavar="N", type=click.IntRange(0, MOST_EFFORT), default=DEFAULT_EFFORT, help="How long to search."
)
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="Another seed makes another search.")
@click.option(
    "--schedule", type=click.Choice(get_args(Form)), default="plain", help="Or with products traded for squares."
)
@shared("extension")
def command(sources: tuple[str, ...], output: Path, **options: Any) -> None:
    """Derive formulas without inversions from a coordinates block.

    It starts from the affine formulas among the sources, or else from the shipped ones, and checks what it finds.
    The same sources and options give the same file.
    """
    with showing_progress():
        derived = derive(sources, output, **options)
    echo = partial(click.echo, err=same_file(output, Path("/dev/stdout")))  # so that a piped file stays whole
    if derived.ranking:
        heading = ["Weights", "Doubling", "Mixed addition"]
        rows = [(weights, f"{double:.1f}", f"{mixed:.1f}") for weights, double, mixed in derived.ranking]
        echo(columns(heading, rows, right=heading[1:]) + "\n")
    width = max(map(len, derived.costs))
    for name, cost in derived.costs.items():
        echo(f"{name:{width}}  {cost}")
    click.echo(f"Wrote {output}.", err=True)
