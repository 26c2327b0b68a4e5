"""Every combination of the values asked for is built, and all their operations are timed in one interleaved run."""

import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from mumford.comparing.report import Comparison, Row
from mumford.compiler.features.methods import METHODS
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.language.c_names import spell
from mumford.compiler.options import BATCH_SUFFIX, Options
from mumford.compiler.rewrite.forms import derive
from mumford.compiler.sources import Inputs, Sources, listed, read_inputs
from mumford.dsl.diagnostics import MumfordError
from mumford.targets.package.library import LANE_PREFIX
from mumford.timing.builds import BuiltLibrary, Progress, Recipe, build_all, silent
from mumford.timing.harness import Contestant, measure
from mumford.timing.host import cpu_name, runnable_target
from mumford.timing.workloads import BATCH, FUNCTIONS, Workload, needed_by

__all__ = ["Comparison", "compare"]

SECONDS = 5.0
MOST_ALTERNATIVES = 100
MULTIPLICATIONS = ("point_mul", "point_mul_vartime")
ON_LANES = "_lanes"  # after a role, for the kernel that batches call
# These operations have coordinates of their own. A role goes by its routine's name if a formula has taken its own.
LADDERS = ("ladder_step", "mf_ladder_step", "point_mul_ladder", "kummer_mul", "dh")

Alternative = tuple[str, str | None, str | None, str, str]  # operation, coordinates, target, reduce and schedule


def compare(
    sources: Sources,
    *,
    schedule: Sequence[str] = (),
    reduce: Sequence[str] = (),
    coordinates: Sequence[str] = (),
    target: Sequence[str] = (),
    seconds: float = SECONDS,
    progress: Progress = silent,
    **shared: Any,
) -> Comparison:
    """Each of the four lists gives values to try, and may be one string with commas. `shared` are options of `build`.

    By default it tries auto, plain and tradeoff, each lazy and eager, on the best target that this machine runs.
    """
    require_seconds(seconds)
    base, systems = Options.of(**shared), _names(coordinates) or [None]
    if base.is_small:
        raise MumfordError("compare looks for the fastest alternative, so it does not apply to --optimize size")
    inputs = read_inputs(sources, replace(base, schedule="plain", coordinates=systems[0]))
    if not inputs.curve and not inputs.formulas:
        raise MumfordError("there is nothing to compare", hint="name a curve, or at least one formula")
    default_forms = ["auto", "plain", "tradeoff"]
    if any(derive(formula, "products", False) is not formula for formula in inputs.formulas):
        default_forms.append("products")
    values: tuple[list[Any], ...] = (
        systems,
        [runnable_target(name).name for name in _names(target)] or [None],
        _names(reduce) or ["lazy", "eager"],
        _names(schedule) or default_forms,
    )
    if (count := math.prod(map(len, values))) > MOST_ALTERNATIVES:
        raise MumfordError(f"that makes {count} alternatives, and the limit is {MOST_ALTERNATIVES}")

    on_lanes = base.batch or any(runnable_target(name).machine.is_vector for name in _names(target))
    operations = {system: _operations(inputs, replace(base, coordinates=system), on_lanes) for system in systems}
    recipes = []
    for system, variant, reduction, form in product(*values):
        # Tuning is for what `auto` builds, and would flatter whichever other schedule happens to be the same.
        tuning = base.tuning if form == "auto" else "none"
        options = replace(base, coordinates=system, target=variant, reduce=reduction, schedule=form, tuning=tuning)
        recipes.append(Recipe(tuple(listed(sources)), replace(options, only=operations[system])))
    progress(f"building {count} alternatives")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        built = build_all(recipes, Path(scratch), progress)

    workload = Workload(inputs.curve) if inputs.curve else None
    entries: dict[Alternative, tuple[BuiltLibrary, Contestant, Mapping[str, int]]] = {}
    for item in built:
        for operation, contestant, counts in _entries(item, inputs, workload):
            # A formula or a ladder is the same whatever --coordinates says, and gets one row.
            options = _settings(item)
            key = operation, _coordinates(item, inputs, operation), options.target, options.reduce, options.schedule
            entries.setdefault(key, (item, contestant, counts))
    if not entries:
        raise MumfordError("there is nothing to time", hint="--only takes formulas and scalar multiplications here")
    progress(f"checking and timing {len(entries)} operations")
    timings = measure([contestant for _, contestant, _ in entries.values()], seconds)
    rows = [
        Row(inputs.name, operation, system, _settings(item), counts, timing, timed.operations)
        for ((operation, system, *_), (item, timed, counts)), timing in zip(entries.items(), timings, strict=True)
    ]
    order = list(dict.fromkeys(row.operation for row in rows))
    return Comparison(inputs.name, cpu_name(), sorted(rows, key=lambda row: order.index(row.operation)))


def require_seconds(seconds: float) -> None:
    if not 0 < seconds < math.inf:
        raise MumfordError(f"the time must be a positive number of seconds, and it is {seconds}")


def _names(values: Sequence[str]) -> list[Any]:
    listed = [values] if isinstance(values, str) else values
    return list(dict.fromkeys(name.strip() for value in listed for name in value.split(",") if name.strip()))


def _operations(inputs: Inputs, options: Options, on_lanes: bool) -> tuple[str, ...]:
    """The functions to build. Where vector kernels are the subject, a curve's ladders are among the defaults."""
    names = list(options.only or (formula.name for formula in inputs.formulas))
    if curve := inputs.curve:
        ladders = [name for name, offered in (("kummer_mul", curve.surface), ("dh", curve.rfc7748)) if offered]
        defaults = [*MULTIPLICATIONS, *(ladders if on_lanes else ())]
        strategy = Strategy(curve, replace(options, schedule="plain"), inputs.definitions)
        if options.coordinates:
            _ = strategy.roles  # so that what is derived is said once, and not by each worker
        methods = strategy.methods
        names += [*(() if options.only else defaults), *(METHODS[method].function_name() for method in methods)]
    return tuple(dict.fromkeys(needed for name in names for needed in needed_by(name)))


def _settings(item: BuiltLibrary) -> Options:
    return replace(item.recipe.options, target=item.recipe.options.target or item.target)


def _entries(
    item: BuiltLibrary, inputs: Inputs, workload: Workload | None
) -> Iterator[tuple[str, Contestant, Mapping[str, int]]]:
    """Each operation of one alternative, with its counts. A scalar multiplication has none: see its roles'."""
    options = _settings(item)
    label = ", ".join(filter(None, (options.coordinates, options.target, options.reduce, options.schedule)))
    functions = item.manifest["functions"]
    taken = {spell(formula.name) for formula in inputs.formulas}
    for formula in inputs.formulas:
        name, batch = spell(formula.name), formula.name + BATCH_SUFFIX
        if name in functions:
            yield formula.name, item.formula(name, f"{formula.name} ({label})"), item.counts(name)
        if spell(batch) in functions.keys() - taken:
            yield batch, item.formula_batch(name, f"{batch} ({label})", BATCH), item.counts(name, batched=True)
    if workload is None:
        return
    for role in item.manifest["scalar_multiplication"]["roles"]:
        name = f"mf_{role}"
        for kernel, suffix in ((name, ""), (LANE_PREFIX + name, ON_LANES)):
            if kernel in item.addresses:
                operation = (name if {role, role + suffix} & taken else role) + suffix
                yield operation, item.kernel(kernel, f"{operation} ({label})"), item.counts(name, bool(suffix))
    for single in dict.fromkeys(name.removesuffix(BATCH_SUFFIX) for name in options.only):
        for name in (single, single + BATCH_SUFFIX):
            if single in FUNCTIONS and name in functions.keys() - taken:
                yield name, workload.contestant(f"{name} ({label})", item.native, name), {}


def _coordinates(item: BuiltLibrary, inputs: Inputs, operation: str) -> str | None:
    formulas = {formula.name: formula for formula in inputs.formulas}
    if formula := formulas.get(operation) or formulas.get(operation.removesuffix(BATCH_SUFFIX)):
        return next((point.system.name for point in formula.points if point.system), None)
    strategy, single = item.manifest["scalar_multiplication"], operation.removesuffix(BATCH_SUFFIX)
    if inputs.curve and (single.removesuffix(ON_LANES) in LADDERS or strategy.get(single) == "ladder"):
        ladder = Strategy(inputs.curve, Options(), inputs.definitions).ladder
        return ladder.system.name if ladder else None
    return str(strategy["coordinates"])
