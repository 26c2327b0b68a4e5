"""`mumford check`: a verdict on each formula, with all that helps to mend a wrong one."""

import os
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mumford import progress
from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.check.against import Divergence, first_divergence
from mumford.compiler.check.checker import Verdict, check_formula
from mumford.compiler.check.exceptional import exceptional_inputs
from mumford.compiler.check.repair import find_repairs
from mumford.compiler.check.trial import Trial
from mumford.compiler.language.formula import Assigned, Formula, Operand
from mumford.compiler.language.loader import SHIPPED, formula_files, load
from mumford.compiler.options import Options
from mumford.compiler.sources import field_without_curve
from mumford.dsl import syntax
from mumford.dsl.diagnostics import EXCERPT_WIDTH, MumfordError
from mumford.dsl.syntax import text_of
from mumford.paths import Paths, or_shipped

SUSPECTS_SHOWN = 12


@dataclass(frozen=True)
class Checked:
    """The result for one formula. `--json` prints these fields."""

    name: str
    file: str
    ok: bool
    computes: str  # empty if only its cost could be checked
    cost: str
    confidence: int = 0  # a wrong formula passes with probability below 2^-confidence; 0 if there is no such bound
    exceptional: tuple[str, ...] = ()  # sentences on the inputs that a right formula does not cover
    wrong_outputs: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()  # unified diffs, the likeliest first
    diverges_at: int | None = None  # the line that `against` names
    message: str = ""  # the whole explanation of a failure
    gaps: tuple[str, ...] = ()  # why a formula that passes has no `confidence`


@dataclass(frozen=True)
class CheckReport:
    formulas: tuple[Checked, ...]
    errors: tuple[MumfordError, ...]  # one for each file that could not be loaded, or one if no file has a formula

    @property
    def ok(self) -> bool:
        return not self.errors and all(formula.ok for formula in self.formulas)


def check(
    paths: Paths = (),
    against: str | None = None,
    quick: bool = False,
    *,
    prime: int | str | None = None,
    extension: Sequence[str] = (),
) -> CheckReport:
    """Check formula files, directories of them, or with no path the shipped formulas.

    `against` is a right formula's name or file, with which wrong ones are compared statement by statement.
    With `quick`, exceptional inputs and repairs are not searched for.
    The variables of `extension` are constants in the files. With `prime`, it must be a field over that.
    """
    results = list(check_each(paths, against, quick, Options.of(prime=prime, extension=extension)))
    return CheckReport(
        tuple(result for result in results if isinstance(result, Checked)),
        tuple(result for result in results if isinstance(result, MumfordError)),
    )


def check_each(paths: Paths, against: str | None, quick: bool, options: Options) -> Iterator[Checked | MumfordError]:
    """Results as they are found. A file that cannot be loaded does not stop the rest."""
    field = field_without_curve(options)
    files = formula_files(or_shipped(paths))
    references = None if against is None else _references(against, files, field)
    progress.begin(len(files))
    loaded = [_formulas_in(file, field) for file in files]
    progress.begin(sum(len(formulas) for formulas in loaded if not isinstance(formulas, MumfordError)))
    for formulas in loaded:
        if isinstance(formulas, MumfordError):
            yield formulas
            continue
        for formula in formulas:
            progress.reach(f"Checking {formula.name}")
            yield _checked(formula, references, quick)
    if all(formulas == [] for formulas in loaded):
        yield MumfordError(f"there is no formula to check in {', '.join(map(str, files))}")


def _formulas_in(file: Path, field: Field) -> list[Formula] | MumfordError:
    progress.reach(f"Reading {file.name}")
    try:
        return list(load([file], field).formulas)
    except MumfordError as error:
        return error


def _references(against: str, files: list[Path], field: Field) -> list[Formula]:
    """All that `against` may mean: the formulas of that file, or those of that name, with the shipped one last."""
    if os.path.isfile(against):
        return list(load([Path(against)], field).formulas)
    loaded = []
    for file in files:
        with suppress(MumfordError):  # it is reported when its turn comes
            loaded.append(load([file], field))
    shipped = load([])
    found = [each.formula(against) for each in (*loaded, shipped) if each.has_formula(against)]
    if not found:
        found = [(loaded or [shipped])[0].formula(against)]  # raises, with the nearest name
    return sorted(dict.fromkeys(found), key=lambda formula: formula.namespace.folder.is_relative_to(SHIPPED))


def _reference(formula: Formula, references: list[Formula]) -> Formula:
    """A pasted formula may well bear the name of the right one, so one that is wrong itself is never chosen."""
    right = [other for other in references if other.claim and check_formula(other).counterexample is None]
    namesakes = [other for other in right if other.name == formula.name]
    candidates = namesakes or right
    if len({other.name for other in candidates}) != 1:
        hint = "to choose among a file's formulas, pass it as a PATH and give --against a name" if right else None
        count = "several right formulas" if right else "no right formula"
        raise MumfordError(f"--against gives {count} to compare `{formula.name}` with", hint=hint)
    return min(candidates, key=lambda other: other.span.source.path != formula.span.source.path)


def _checked(formula: Formula, references: list[Formula] | None, quick: bool) -> Checked:
    name, file, cost = formula.name, formula.span.source.path, str(formula.cost)
    try:
        verdict = check_formula(formula)
    except MumfordError as error:
        return Checked(name, file, False, formula.claim, cost, message=str(error))
    if verdict.ok:
        is_surveyed = formula.claim and (formula.points or formula.on_curve) and not quick
        sentences = exceptional_inputs(formula).sentences() if is_surveyed else []
        return Checked(name, file, True, formula.claim, cost, verdict.confidence, tuple(sentences), gaps=verdict.gaps)

    sections, repairs, divergence = [], [], None
    if verdict.counterexample:
        sections += [str(MumfordError(verdict.problems()[0], formula.span))]
        sections += [_counterexample(verdict.counterexample), *_suspects(verdict)]
        if references is not None:
            try:
                reference = _reference(formula, references)
                divergence = first_divergence(formula, reference)
                sections.append(_divergence(divergence, reference))
            except MumfordError as error:
                sections.append(str(error))
        repairs = [] if quick else find_repairs(formula)
        for number, repair in enumerate(repairs):
            opening = "or else" if number else "repair:"
            sections.append(f"{opening} on line {repair.span.line}, {repair.description}\n{repair.diff()}")
        if not (quick or repairs or references):
            sections.append(
                "hint: no one small edit repairs it; check its assumptions, or try --against a right formula"
            )
    if verdict.wrong_cost:
        clause = next(clause for clause in formula.syntax.clauses if isinstance(clause, syntax.Costs))
        sections.append(str(MumfordError(verdict.wrong_cost, clause.span)))
    return Checked(
        name,
        file,
        False,
        formula.claim,
        cost,
        wrong_outputs=verdict.wrong_outputs,
        repairs=tuple(repair.diff() for repair in repairs),
        diverges_at=divergence.statement.span.line if divergence else None,
        message="\n".join(sections),
    )


def _counterexample(trial: Trial) -> str:
    situation, formula = trial.situation, trial.situation.formula

    def assigned(names: tuple[object, ...], values: tuple[Element, ...]) -> str:
        texts = zip(names, (_element(situation.field, value) for value in values), strict=True)
        return ", ".join(f"{name} = {text}" if isinstance(name, str) else text for name, text in texts)

    def shown(operand: Operand, values: tuple[int, ...]) -> str:
        return (f"{operand.name}: " if operand.system else "") + assigned(operand.coordinates, values)

    constants = assigned(tuple(situation.constants), tuple(situation.constants.values()))
    lines = [f"counterexample: modulo {situation.field.p}" + (f", with {constants}" if constants else "")]
    for operand, values in zip(formula.inputs, trial.arguments, strict=True):
        lines.append(f"    {shown(operand, values)}")
    for index in dict.fromkeys(index for index, _ in trial.wrong):
        operand = formula.outputs[index]
        lines.append(f"    gives {shown(operand, trial.results[index])}")
        if operand.name in formula.on_curve:
            lines.append("    but that is no point of the curve")
        elif operand.system:
            lines.append(
                f"    but {operand.name} is {_point(trial, situation.group.affine(trial.expected[operand.name]))}"
            )
    return "\n".join(lines)


def _element(field: Field, value: Element) -> str:
    return field.show(value) if field.degree > 1 else str(value)


def _point(trial: Trial, affine: tuple[int, ...]) -> str:
    family = trial.situation.formula.family
    if not affine:
        return "the identity"
    if family is None or family.is_elliptic:
        return f"the point ({', '.join(_element(trial.situation.field, value) for value in affine)})"

    def polynomial(coefficients: tuple[int, ...]) -> str:
        terms = [f"{c}*x^{power}".removesuffix("^1").removesuffix("*x^0") for power, c in enumerate(coefficients)]
        return " + ".join(term.removeprefix("1*") for term in reversed(terms))

    degree = len(affine) // 2
    return f"the divisor u = {polynomial((*affine[:degree], 1))}, v = {polynomial(affine[degree:])}"


def _statement(statement: Assigned) -> str:
    return textwrap.shorten(text_of(statement.span), EXCERPT_WIDTH, placeholder=" ...")


def _suspects(verdict: Verdict) -> list[str]:
    suspects = verdict.suspects
    if not suspects:
        return []
    lines = [f"    line {statement.span.line}: {_statement(statement)}" for statement in suspects[:SUSPECTS_SHOWN]]
    if len(suspects) > SUSPECTS_SHOWN:
        lines.append(f"    and {len(suspects) - SUSPECTS_SHOWN} more, down to line {suspects[-1].span.line}")
    return ["only the wrong outputs depend on:", *lines]


def _divergence(divergence: Divergence | None, reference: Formula) -> str:
    if divergence is None:
        return f"against `{reference.name}`: every value has a counterpart, so compare the outputs in the headers"
    statement, counterpart = divergence.statement, divergence.counterpart
    lines = [
        f"{statement.span}: `{statement.name}` is the first value with no counterpart in `{reference.name}`",
        statement.span.excerpt(),
    ]
    if counterpart:
        relation = "it is the negative of" if divergence.is_negated else "compare"
        lines.append(f"hint: {relation} `{_statement(counterpart)}`, at {counterpart.span}")
    return "\n".join(lines)
