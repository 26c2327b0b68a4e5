"""`make bench` and `make papers`: runs the tables asked for, prints them, and with --write puts them in the docs."""

import time
from collections.abc import Callable, Mapping
from functools import partial

import click

from bench import (
    aarch64,
    compile_times,
    derived,
    generic,
    kernels,
    methods,
    multiplications,
    pure,
    roots,
    schedules,
    small,
    sums,
    vectors,
)
from bench.cache import ROOT, say
from bench.papers import TABLES as PAPERS
from bench.tables import Table, rewrite
from mumford.compiler.groups.definition import shipped_curves
from mumford.dsl.diagnostics import MumfordError
from mumford.timing.host import cpu_name

TABLES: Mapping[str, Callable[[], Table]] = {
    "multiplications": multiplications.table,
    "vector-ladders": vectors.ladders,
    "batches": vectors.batches,
    "sums": sums.table,
    "roots": roots.table,
    "kernels": kernels.table,
    "generic": generic.table,
    "pure": pure.table,
    "fixed-base": methods.fixed_base,
    "constant-time": methods.constant_time,
    "derived-genus-3": derived.genus_3,
    "splitting": methods.splitting,
    "aarch64": aarch64.table,
    "compile-times": compile_times.table,
}
ON_REQUEST: Mapping[str, Callable[[], Table]] = {
    "auto": schedules.table,
    "derived-counts": derived.counts,
    "small": small.table,
}
OTHER_PAGES = {"derived-counts": "deriving.md", "small": "small.md"}
BY_CURVE = {
    "multiplications": (multiplications.table, {row.curve for row in multiplications.ROWS}),
    "vector-ladders": (vectors.ladders, {ours.curve for ours, _ in vectors.LADDERS}),
    "batches": (vectors.batches, {ours.curve for ours, _ in vectors.BATCHES}),
    "kernels": (kernels.table, set(kernels.SUBJECTS)),
    "auto": (schedules.table, set(shipped_curves())),
}


def choose(only: list[str], papers: bool, write: bool) -> dict[str, Callable[[], Table]]:
    """A word names a table, or a curve: then only that curve's rows are run, of the tables that have any."""
    known = PAPERS if papers else {**TABLES, **ON_REQUEST}
    curves = set() if papers else set().union(*(names for _, names in BY_CURVE.values()))
    if unknown := [word for word in only if word not in known and word not in curves]:
        raise click.UsageError(f"there is no {unknown[0]}: choose from {', '.join([*known, *sorted(curves)])}")
    tables = {name: known[name] for name in only if name in known}
    if not (wanted := curves.intersection(only)):
        return tables or dict(PAPERS if papers else TABLES)
    if write:
        raise click.UsageError("--write needs whole tables, and a curve's name selects only some rows")
    narrowed = {name: partial(table, wanted) for name, (table, names) in BY_CURVE.items() if names & wanted}
    tables = tables or {name: table for name, table in narrowed.items() if name in TABLES} or dict(narrowed)
    return {name: narrowed.get(name, table) for name, table in tables.items()}


@click.command()
@click.option("--only", default="", metavar="NAME,...", help="Tables, or curves.")
@click.option("--papers", is_flag=True, help="Rerun the papers' experiments, and not the benchmarks.")
@click.option("--write", is_flag=True, help="Rewrite the tables in docs/.")
def main(only: str, papers: bool, write: bool) -> None:
    page, command = ("papers.md", "make papers") if papers else ("performance.md", "make bench")
    tables, began = choose(only.replace(",", " ").split(), papers, write), time.monotonic()
    click.echo(f"Core cycles on {cpu_name()}")
    try:
        for name, make in tables.items():
            table = make()
            click.echo(f"\n== {name} ==\n{table}")
            if write:
                rewrite(ROOT / "docs" / OTHER_PAGES.get(name, page), {name: table}, command)
    except MumfordError as error:
        raise SystemExit(str(error)) from None
    say(f"\nDone in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
