"""`mumford derive`: a file of checked formulas for a coordinate system, from its block and the affine formulas."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from mumford import progress
from mumford.building.source_files import source_files
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.exceptional import Signal, exceptional_inputs
from mumford.compiler.graph.estimate import Prices
from mumford.compiler.groups.definition import CurveDefinition, load_curve
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.models import all_models
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import load, load_text
from mumford.compiler.language.module import RESERVED_PREFIXES
from mumford.compiler.language.system import System
from mumford.compiler.options import Options
from mumford.compiler.rewrite.derive import text
from mumford.compiler.rewrite.derive.formulas import Derivation, derive_formula, plan_tasks
from mumford.compiler.rewrite.derive.tasks import OPERATIONS, Operation
from mumford.compiler.rewrite.derive.weights import ranked_weights
from mumford.compiler.roles.assign import DOUBLINGS_PER_ADDITION
from mumford.compiler.roles.pairs import AFFINE_COORDINATES, EDWARDS_COORDINATES
from mumford.compiler.sources import Sources, field_without_curve, is_curve, listed, read_field
from mumford.dsl.diagnostics import MumfordError, did_you_mean, warn
from mumford.dsl.syntax import one_line
from mumford.paths import PathLike
from mumford.saving import require_writable, same_file, save

Form = Literal["plain", "tradeoff"]

DEFAULT_OPERATIONS = ("double", "mixed", "add")
DEFAULT_EFFORT = 4
MOST_EFFORT = 1000
OPENING = "Formulas in"  # of the comment that heads a derived file
HEADING_WITHIN = 1024  # characters


@dataclass(frozen=True)
class Derived:
    text: str  # of the formula file
    costs: dict[str, str]  # by the name of each formula in it
    ranking: list[tuple[str, float, float]]  # with `find_weights`: each system, and its doubling and mixed addition


def derive(
    sources: Sources = (),
    out: PathLike | None = None,
    *,
    coordinates: str,
    operations: Sequence[str] = DEFAULT_OPERATIONS,
    find_weights: bool = False,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
    schedule: Form = "plain",
    extension: Sequence[str] = (),
) -> Derived:
    """Derive formulas in the system `coordinates`, check them, and write them to the file `out` if it is given.

    They come from the affine formulas among the sources, or else from the shipped ones. The search is longer with more
    `effort`, and 0 leaves it out. The same effort and `seed` give the same text.
    With `find_weights`, the system is a new one of that name: the best with small weights for the curve.
    """
    names, wanted = listed(sources), _operations(operations)
    _require_valid(effort, seed, schedule)
    if out is not None:
        require_writable(Path(out), source_files(names))
        _require_derived_or_absent(Path(out))
    curve = _one_curve([name for name in names if is_curve(name)])
    options = Options.of(extension=extension)
    field = read_field(curve, None, options.extension) if curve else field_without_curve(options)
    definitions = load([Path(name) for name in names if not is_curve(name)], field)
    if find_weights and coordinates in (system.name for system in definitions.systems):
        raise MumfordError(f"--find-weights makes a new system, and the sources have a `{coordinates}` already")
    system, ranking = _best_system(curve, coordinates) if find_weights else (definitions.system(coordinates), [])
    if curve and curve.genus != system.genus:
        message = f"`{system.name}` is for curves of genus {system.genus}, and {curve.name} has genus {curve.genus}"
        raise MumfordError(message, system.span)

    derivations = []
    progress.begin(len(wanted))
    for tasks in plan_tasks(system, wanted, definitions.formulas):
        progress.reach(f"Deriving the {tasks[0].operation.title}")
        derivation = derive_formula(tasks, effort, seed)
        derivations.append(derivation.traded() if schedule == "tradeoff" else derivation)
    _warn_of_other_curves(system, derivations[0])
    if curve:
        _warn_unless_they_serve(curve, derivations)

    command = ["mumford", "derive", *(Path(name).name or name for name in names), "--coordinates", coordinates]
    command += ["--find-weights"] if find_weights else []
    command += [word for polynomial in options.extension for word in ("--extension", polynomial)]
    if (chosen := tuple(operation.name for operation in wanted)) != DEFAULT_OPERATIONS:
        command += ["--operations", ",".join(chosen)]
    command += ["--schedule", schedule] if schedule != "plain" else []
    command += ["--effort", str(effort), "--seed", str(seed), "-o", "FILE"]
    heading = [
        *text.comment(f"{OPENING} {system.name} coordinates, written by"),
        f"# {one_line(shlex.join(command))}",
    ]

    # What is checked is the file itself. Only comments are added afterwards.
    draft = _text(heading, derivations, [[] for _ in derivations])
    formulas = load_text(draft, f"<derived for {system.name}>", reserved=True, field=field).formulas
    progress.begin(len(formulas))
    remarks = [_checked(formula, system) for formula in formulas]
    written = _text(heading, derivations, remarks)
    if out is not None:
        save(Path(out), written)
    return Derived(written, {formula.name: str(formula.cost) for formula in formulas}, ranking)


def _require_derived_or_absent(path: Path) -> None:
    """A formula file that someone wrote has the same suffix, and must not be lost to a slip of `-o`."""
    if not path.is_file() or same_file(path, Path("/dev/stdout")):
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(HEADING_WITHIN)
    if start and not (start.startswith(f"# {OPENING} ") and "# mumford derive " in start):
        raise MumfordError(f"{path} is in the way, and no derivation wrote it", hint="move it, or name another file")


def _one_curve(names: Sequence[str]) -> CurveDefinition | None:
    if len(names) > 1:
        raise MumfordError(f"a derivation takes at most one curve, and both {names[0]} and {names[1]} are named")
    return load_curve(names[0]) if names else None


def _best_system(curve: CurveDefinition | None, name: str) -> tuple[System, list[tuple[str, float, float]]]:
    if curve is None:
        raise MumfordError(
            "--find-weights needs a curve among the sources", hint="costs depend on its field and constants"
        )
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or name == "dh" or name.startswith(RESERVED_PREFIXES):
        raise MumfordError(f"a new system cannot be called `{one_line(name)}`", hint="take a word such as `Best`")
    shipped = EDWARDS_COORDINATES if isinstance(curve.group, Edwards) else AFFINE_COORDINATES[curve.genus]
    family, models = load([]).system(shipped).family, all_models(curve.group)
    ranked = ranked_weights(
        family, models, Prices(curve.field), DOUBLINGS_PER_ADDITION, lambda weights: progress.reach(f"Trying {weights}")
    )
    return ranked[0].weights.system(name, family), [(str(each.weights), each.double, each.mixed) for each in ranked]


def _operations(names: Sequence[str]) -> list[Operation]:
    given = [word.strip() for name in ([names] if isinstance(names, str) else names) for word in name.split(",")]
    for name in (name for name in given or [""] if name not in OPERATIONS):
        hint = did_you_mean(name, OPERATIONS) or f"the operations are {', '.join(OPERATIONS)}"
        raise MumfordError(f"there is no operation `{name}`", hint=hint)
    return [operation for name, operation in OPERATIONS.items() if name in given]


def _require_valid(effort: int, seed: int, schedule: str) -> None:
    if not isinstance(effort, int) or not 0 <= effort <= MOST_EFFORT:
        raise MumfordError(f"the effort must be a whole number from 0 to {MOST_EFFORT}, and it is {effort!r}")
    if not isinstance(seed, int) or seed < 0:
        raise MumfordError(f"the seed must be a whole number that is not negative, and it is {seed!r}")
    if schedule not in get_args(Form):
        raise MumfordError(f"there is no schedule {schedule!r}", hint=f"choose from {', '.join(get_args(Form))}")


def _is_shipped(system: System) -> bool:
    try:
        return load([]).system(system.name) is system
    except MumfordError:
        return False


def _warn_of_other_curves(system: System, derivation: Derivation) -> None:
    family = derivation.task.family
    if family.equations != system.family.equations and not _is_shipped(system):
        message = f"the affine formulas do not hold on every curve {system.family}, so the file is for {family}"
        warn(message, system.span, "use that file in place of this one, or give affine formulas for these curves")


def _warn_unless_they_serve(curve: CurveDefinition, derivations: Sequence[Derivation]) -> None:
    models = [model.curve for model in all_models(curve.group)]
    for formula in (derivation.formula for derivation in derivations):
        if not any(formula.applies(curve.field, model) for model in models):
            warn(f"`{formula.name}` does not apply to {curve.name}", hint="see the file's `curve` and `assume` lines")


def _checked(formula: Formula, system: System) -> list[str]:
    """Returns what is known of its exceptional inputs."""
    progress.reach(f"Checking {formula.name}")
    try:
        verdict = check_formula(formula)
    except MumfordError as error:  # a wrong `law` block, which the draft only repeats
        raise MumfordError(error.message, system.family.span, error.hint) from None
    if not verdict.ok:
        hint = "check that the affine formulas are right, and that the block's equations agree with each other"
        raise MumfordError(f"the derivation failed its check: {verdict}", system.span, hint)
    exceptions = exceptional_inputs(formula)
    if any(failure.signal is not Signal.DENOMINATOR for failure in exceptions.failures.values()):
        message = f"`{formula.name}` has exceptional inputs that no zero denominator shows"
        warn(message, system.span, " ".join(exceptions.sentences()))
    return exceptions.sentences()


def _text(heading: Sequence[str], derivations: Sequence[Derivation], remarks: Sequence[Sequence[str]]) -> str:
    task = derivations[0].task
    systems = dict.fromkeys(point.scalings.system for each in derivations for point in each.task.inputs)
    sections = [heading, text.preamble(task.family, task.scalings.system)]
    sections += [text.coordinates_block(system) for system in systems if not _is_shipped(system)]
    for derivation, sentences in zip(derivations, remarks, strict=True):
        sections.append(text.formula(derivation.task, derivation.network, derivation.formula.cost, sentences))
    return "\n\n".join("\n".join(lines) for lines in sections) + "\n"
