"""Testing a formula on the very curve that it is built for, after its constants are bound.

`check` shows that a formula is right on a generic curve. A special one, such as a = 0 or a prime that divides a
literal, can still make it divide by zero on every input, and folding the constants can then hide that it does.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random

from mumford.compiler.algebra.equations import Unsolvable
from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.check.coverage import flag_settings
from mumford.compiler.check.points import Chart, Elements
from mumford.compiler.check.trial import Situation, draw_trial
from mumford.compiler.graph.evaluate import outputs_of, trace
from mumford.compiler.graph.nodes import Graph, Op, ancestors
from mumford.compiler.groups.group import Undefined
from mumford.compiler.groups.stated import group_of
from mumford.compiler.language.constants import Constants, Mismatch
from mumford.compiler.language.instance import Instance
from mumford.dsl.diagnostics import MumfordError, Span, warn

CERTAINTY_BITS = 64  # each right run counts for as many bits as the prime has
TINY = 256  # in a smaller field, all of a curve's points can be exceptional for a sound formula
ATTEMPTS = 16
TINY_ATTEMPTS = 200
MOST_MISSES = 8  # draws in a row that find no inputs

Flags = Mapping[str, int]
NO_FLAGS: Flags = {}


@dataclass(frozen=True)
class Run:
    """Inputs on the curve, and the reference's judgement of the outputs."""

    arguments: Sequence[Elements]
    is_right: Callable[[Sequence[Elements]], bool]


@dataclass(frozen=True)
class Flaw:
    cause: str  # what the formula does, as in "always inverts 0"
    span: Span | None = None

    def error(self, name: str, otherwise: Span) -> MumfordError:
        hint = "it is right for a generic curve and prime, so look for a factor that is 0 for these, and cancel it"
        return MumfordError(f"on this curve, `{name}` {self.cause}", self.span or otherwise, hint)


# These two are doubts, and do not show that a formula is wrong.
UNTESTED = Flaw("has no inputs on which it could be tested")
ONLY_EXCEPTIONS = Flaw("divides by zero on every point that was tried")


def find_flaw(
    graph: Graph, field: Field, charts: Mapping[int, Chart], draw: Callable[[Random], Run], flags: Flags = NO_FLAGS
) -> Flaw | None:
    """`charts` has the outputs that are points, by position. `draw` raises Undefined if it finds no inputs.

    A run that divides by zero shows nothing by itself, since every formula has its exceptional inputs.
    """
    rng = Random(field.p)
    right_runs_needed = max(2, CERTAINTY_BITS // field.size.bit_length())
    runs, right_runs, division = 0, 0, None
    for run in islice(_runs(draw, rng), _attempts(field)):
        runs += 1
        values = trace(graph, field, run.arguments)
        found = _division_by_zero(graph, values, charts)
        if not run.is_right(outputs_of(graph, values)):
            if found is None:
                return Flaw("gives a wrong result")
            division = found
        elif found is None:
            right_runs += 1
            if right_runs == right_runs_needed:
                break
    if right_runs or (runs and division is None):  # a formula may mean to invert 0, and then select another value
        return None
    if field.size >= TINY:
        return division or UNTESTED
    return _constant_division_by_zero(graph, field, charts, flags) or (division and ONLY_EXCEPTIONS)


def _runs(draw: Callable[[Random], Run], rng: Random) -> Iterator[Run]:
    """Until the curve seems to have no suitable points."""
    misses = 0
    while misses < MOST_MISSES:
        try:
            yield draw(rng)
            misses = 0
        except Undefined:
            misses += 1


def _attempts(field: Field) -> int:
    return TINY_ATTEMPTS if field.size < TINY else ATTEMPTS


def _constant_division_by_zero(
    graph: Graph, field: Field, charts: Mapping[int, Chart], flags: Flags = NO_FLAGS
) -> Flaw | None:
    """One that happens for all field elements, and not only for the points of the curve."""
    rng, division = Random(field.p), None
    for _ in range(_attempts(field)):
        arguments = [
            [rng.getrandbits(1) if graph.is_flag(item) else field.random(rng) for _ in item.nodes]
            for item in graph.inputs
        ]
        for position, item in enumerate(graph.inputs):
            if item.name in flags:
                arguments[position] = [flags[item.name]]
        division = _division_by_zero(graph, trace(graph, field, arguments), charts)
        if division is None:
            break
    return division


def _division_by_zero(graph: Graph, values: Sequence[Element], charts: Mapping[int, Chart]) -> Flaw | None:
    for index in sorted(ancestors(graph, {node for output in graph.outputs for node in output.nodes})):
        node = graph.nodes[index]
        if node.op is Op.INVERT and values[node.args[0]] == 0:
            return Flaw("always inverts 0", node.span)
    results = outputs_of(graph, values)
    for position, chart in charts.items():
        if chart.has_zero_denominator(results[position][: len(chart.system.coordinates)]):
            return Flaw("always gives a zero denominator")
    return None


def complete(constants: Constants, known: Mapping[str, Element], field: Field) -> Iterator[dict[str, Element]]:
    """Several ways to give random values to the constants that a build leaves open, because no kernel reads them."""
    rng = Random(field.p)
    for _ in range(ATTEMPTS):
        try:
            yield constants.choose(field, rng, known)
        except (Unsolvable, Mismatch):
            continue


def require_sound(instance: Instance) -> None:
    """Raises MumfordError if the formula has a flaw here. One that claims nothing cannot be wrong, and only warns."""
    formula = instance.formula
    if not formula.claim:
        written = replace(instance, formula=formula.written or formula)  # rewriting may have folded the inversion away
        if flaw := _constant_division_by_zero(written.graph, instance.field, {}):
            warn(f"`{formula.name}` {flaw.cause} modulo p", flaw.span, "the inverse of 0 is taken to be 0")
        return
    flaw = flaw_of(instance)
    if flaw is UNTESTED or flaw is ONLY_EXCEPTIONS:
        warn(f"on this curve, `{formula.name}` {flaw.cause}", formula.span)
    elif flaw:
        raise flaw.error(formula.name, formula.span)


def flaw_of(instance: Instance) -> Flaw | None:
    """For a formula that makes a claim."""
    formula, field = replace(instance.formula, graph=instance.graph), instance.field
    assert formula.family is not None
    for constants in complete(formula.constants, instance.constants, field):
        try:
            situation = Situation(formula, constants, group_of(formula.family, constants, field))
        except Undefined:
            continue
        charts = {position: situation.charts[out.name] for position, out in enumerate(formula.outputs) if out.system}
        flaws = [
            find_flaw(formula.graph, field, charts, partial(_general_run, situation, flags), flags)
            for flags in flag_settings(formula, Random(field.p))
        ]
        # Under some flags the result may always be the identity, which is not tested.
        return next((flaw for flaw in flaws if flaw and flaw is not UNTESTED), UNTESTED if all(flaws) else None)
    return _constant_division_by_zero(formula.graph, field, {}) or (None if field.size < TINY else UNTESTED)


def _general_run(situation: Situation, flags: Flags, rng: Random) -> Run:
    """A kernel promises nothing where an input has a low degree that it is not given, or a result is the identity."""
    try:
        trial = draw_trial(situation, flags, rng)
    except MumfordError:
        raise Undefined from None
    general = (name for name in trial.points if name not in situation.formula.degrees)
    has_low_input = any(situation.is_low(name, trial.points[name]) for name in general)
    if has_low_input or situation.group.identity in trial.expected.values():
        raise Undefined
    return Run(trial.arguments, lambda _: not trial.wrong)
