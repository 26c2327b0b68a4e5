"""The search, in order: what changes the set of kernels comes first, and the kernels get the time that is left."""

import os
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from mumford import targets
from mumford.building.source_files import source_files
from mumford.comparing.compare import require_seconds
from mumford.compiler.options import Keywords, Options
from mumford.compiler.sources import Sources, listed, read_inputs
from mumford.compiler.tuning_file import Tuning, read_tuning
from mumford.dsl.diagnostics import MumfordError
from mumford.saving import require_writable
from mumford.timing.builds import Progress, silent
from mumford.timing.host import cpu_name, runnable_target, runnable_targets
from mumford.tuner.decisions import tune_forms, tune_storage, tune_windows
from mumford.tuner.kernels import tune_kernels
from mumford.tuner.session import Session

SECONDS = 60.0
VECTORS_ON = "; vector kernels on "  # in a file's `cpu`, if those were tuned on another

# Each step is left out unless there is time to link the library this many times, which is a measure of its size.
STEPS = (("storage", tune_storage, 8), ("forms", tune_forms, 15), ("windows", tune_windows, 30))


def tune(
    sources: Sources,
    out: str | os.PathLike[str] | None = None,
    *,
    seconds: float = SECONDS,
    vector_only: bool = False,
    progress: Progress = silent,
    **keywords: Unpack[Keywords],
) -> Tuning:
    """Searches for about `seconds`, and rewrites the file `out` after each gain. The options are those of `build`.

    It goes on from what `out` holds, or else from the tuning that a build would read. An entry of `out` is only
    ever replaced by its rival, for the same target and coordinates. `vector_only` searches just the vector kernels.
    """
    require_seconds(seconds)
    deadline, output = time.monotonic() + seconds, None if out is None else Path(out)
    options = Options.of(**keywords)
    if options.is_small:
        raise MumfordError("tuning searches for speed, so it does not apply to --optimize size")
    if (options.schedule, options.reduce) != ("auto", "lazy"):
        raise MumfordError("tuning is for --schedule auto and --reduce lazy, and tries the others by itself")
    variant = runnable_target(options.target)
    variants = [variant] if options.target else map(targets.find, runnable_targets())
    scalar, vectors = variant.scalar, [target for target in variants if target.machine.is_vector]
    searched = [target.name for target in (vectors if vector_only else (scalar, *vectors))]
    if not searched:
        raise MumfordError(f"{variant.name} has no vector kernels to tune")
    inputs = read_inputs(sources, options)
    held = _read_output(output, inputs.p)  # it refuses what is no tuning file, but a source may be empty
    if output:
        require_writable(output, source_files(listed(sources)))
    tuning = _starting_point(held, inputs.tuning, options, searched)
    tuning = replace(tuning, prime=inputs.p, cpu=_credit(tuning.cpu, vector_only), coordinates=options.coordinates)

    session = Session(
        tuple(listed(sources)), options, inputs, scalar, vectors, tuning, held or tuning, output, deadline, progress
    )
    began = time.monotonic()
    session.library(tuning)
    link_seconds = time.monotonic() - began
    session.record(tuning, f"tuning {inputs.name} for {', '.join(searched)}, for {seconds:g} seconds")
    for subject, step, links in () if vector_only else STEPS:
        if step is tune_windows and inputs.curve is None:
            continue
        if session.remaining > links * link_seconds:
            step(session)
        else:
            progress(f"too little time to tune the {subject}")
    tune_kernels(session, vector_only)
    return session.result


def _credit(earlier: str, vector_only: bool) -> str:
    """What the file says of where its entries were found."""
    of_the_rest, here = earlier.partition(VECTORS_ON)[0], cpu_name()
    return of_the_rest + VECTORS_ON + here if vector_only and of_the_rest not in ("", here) else here


def _read_output(output: Path | None, p: int) -> Tuning | None:
    """What an earlier run left there. Any other content is refused, and so is never overwritten."""
    if output is None or not output.is_file() or not output.stat().st_size:
        return None
    held = read_tuning(output)
    if held.prime != p:
        raise MumfordError(f"{output} holds the tuning for another prime", hint="name another file with -o")
    return held


def _starting_point(held: Tuning | None, read_by_build: Tuning, options: Options, searched: Collection[str]) -> Tuning:
    """The output's storage and forms stay even with `--tuning none`, since its other targets' entries rest on them."""
    if held is None:
        return read_by_build
    if options.tuning not in (None, "none"):
        held = held.updated(read_by_build)
    tuning = held.for_coordinates(options.coordinates)
    if options.tuning == "none":
        kept = {target: entries for target, entries in tuning.kernels.items() if target not in searched}
        return replace(tuning, kernels=kept)
    return tuning
