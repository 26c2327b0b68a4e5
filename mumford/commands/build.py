"""`mumford build`"""

import os
from typing import Any

import click

from mumford import progress
from mumford.building.build import build
from mumford.commands._options import shared, source_arguments
from mumford.commands._progress import showing_progress
from mumford.targets import PURE

LEAKY = (
    "{name}_point_mul is not constant time for every point, since --coordinates or --window makes it use a window. "
    "`--methods {method}` adds one that is."
)


@click.command()
@source_arguments
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write.")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if DIR is not up to date.")
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Variants to compile at once.  [default: one per CPU]"
)
@shared()
def command(sources: tuple[str, ...], output: str, check: bool, jobs: int | None, **options: Any) -> None:
    """Compile a curve and formulas to a folder of C and assembly, or of Rust or Go.

    A SOURCE is a shipped curve's name, a curve file (.toml) or a formula file (.law). With --prime and no SOURCE,
    the folder holds the field's arithmetic alone.
    """
    if not output:
        raise click.BadParameter("it is empty", param_hint="-o")
    with showing_progress():
        progress.reach(f"Compiling {', '.join(sources) or 'the field'}")  # until its kernels are known
        folder = build(sources, output, check=check, jobs=jobs or os.cpu_count() or 1, **options)
    if check:
        click.echo(f"{output} is up to date", err=True)
    else:
        is_pure = options["target"] in PURE
        interface = folder.manifest["targets"][options["target"]]["files"][0] if is_pure else f"{folder.name}.h"
        click.echo(f"Wrote {len(folder.files)} files to {output}. The interface is {interface}.", err=True)
        if folder.manifest["macros"].get("POINT_MUL_CONSTANT_TIME") == 0:
            has_surface = "KUMMER_BYTES" in folder.manifest["macros"]
            click.echo(LEAKY.format(name=folder.name, method="ladder" if has_surface else "complete"), err=True)
