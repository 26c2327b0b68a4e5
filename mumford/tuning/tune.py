"""The search, in order: what changes the set of kernels comes first, and the kernels get the time that is left."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from mumford.comparing.compare import require_seconds
from mumford.compiler.library.options import Keywords, Options
from mumford.compiler.library.tuning import Tuning, read_tuning
from mumford.dsl.diagnostics import MumfordError
from mumford.folder.plan import Sources, listed, read_inputs
from mumford.saving import require_writable
from mumford.timing.builds import Progress, silent
from mumford.timing.host import cpu_name, runnable_target
from mumford.tuning.kernels import tune_kernels
from mumford.tuning.plans import tune_forms, tune_storage, tune_windows
from mumford.tuning.session import Session

SECONDS = 60.0

# Each step is left out unless there is time for this many plannings of the library, which is a measure of its size.
STEPS = ((tune_storage, 8), (tune_forms, 15), (tune_windows, 30))


def tune(
    sources: Sources,
    out: str | os.PathLike[str] | None = None,
    *,
    seconds: float = SECONDS,
    progress: Progress = silent,
    **keywords: Unpack[Keywords],
) -> Tuning:
    """Searches for about `seconds`, and rewrites the file `out` after each gain. The options are those of `build`.

    It goes on from what `out` holds, or else from the tuning that a build would read.
    """
    require_seconds(seconds)
    deadline, output = time.monotonic() + seconds, None if out is None else Path(out)
    options = Options.of(**keywords)
    if (options.schedule, options.reduce) != ("auto", "lazy"):
        raise MumfordError("tuning is for --schedule auto and --reduce lazy, and tries the others by itself")
    target = runnable_target(options.target)
    inputs = read_inputs(sources, options)
    tuning = inputs.tuning
    if output:
        require_writable(output)
        if output.is_file() and output.stat().st_size and options.tuning is None:
            tuning = read_tuning(output)
        if output.is_file() and output.stat().st_size and read_tuning(output).prime != inputs.p:
            raise MumfordError(f"{output} holds the tuning for another prime", hint="name another file with -o")
    windows = tuning.windows if tuning.coordinates == options.coordinates else {}
    tuning = replace(tuning, prime=inputs.p, cpu=cpu_name(), coordinates=options.coordinates, windows=windows)

    session = Session(tuple(listed(sources)), options, inputs, target, tuning, output, deadline, progress)
    began = time.monotonic()
    session.plan(tuning)
    planning = time.monotonic() - began
    session.record(tuning, f"tuning {inputs.name} for {target.scalar.name}, for {seconds:g} seconds")
    for step, plannings in STEPS if inputs.curve else STEPS[:-1]:
        if session.remaining > plannings * planning:
            step(session)
        else:
            progress(f"too little time to tune the {step.__name__.removeprefix('tune_')}")
    tune_kernels(session)
    return session.tuning
