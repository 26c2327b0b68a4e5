"""Both sides of every select on a computed flag.

Random values of 128 bits never pass a zero test, so the trials say nothing of what a formula does when one is passed.
On tiny curves that happens all the time. There every formula also has exceptional inputs, so one failure proves
nothing, and a side is judged by the most general inputs that take it: see `_blamed`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from mumford.compiler.check.exceptional import Case, Signal, Survey, Surveyed
from mumford.compiler.check.trial import Trial
from mumford.compiler.graph.nodes import TESTS, Op, held_by
from mumford.compiler.language.formula import Formula
from mumford.dsl.syntax import text_of

FEWEST_RUNS = 4  # from which to judge one kind of input
USUALLY = 2 / 3  # a share of failures that no exceptional inputs explain
OFTEN = 1 / 3  # the same, for failures that nothing shows. A side that takes a root may be wrong only half of the time.

# The kinds of input, in levels from the most general. None is that of points in general position.
LEVELS: Sequence[Sequence[Case | None]] = (
    (None,),
    (Case.EQUAL, Case.OPPOSITE, Case.COMMON_X, Case.LOW_RESULT),
    (Case.IDENTITY, Case.LOW_DEGREE),
)

Side = tuple[int, bool]  # the node of a flag, and whether it is set


@dataclass(frozen=True)
class RareSides:
    """What tiny curves show of the sides that no trial took."""

    failures: Sequence[Trial] = ()  # of the side that fails most, the largest prime first
    wrong: str | None = None  # that side, in words
    unreached: Sequence[str] = ()


def try_rare_sides(formula: Formula, passed: Iterable[Trial]) -> RareSides:
    if not formula.has_tests:
        return RareSides()
    rare = _sides(formula).difference(*(_sides(formula, trial) for trial in passed))
    runs: dict[Side, dict[Case | None, list[Surveyed]]] = {side: defaultdict(list) for side in sorted(rare)}
    points = sum(operand.system is not None for operand in formula.outputs)
    for run in Survey(formula).runs() if rare else ():
        if len(run.trial.targets) == points:  # or else no formula could be right
            for side in rare & _sides(formula, run.trial):
                runs[side][_kind(run.cases)].append(run)

    unreached, failures = [], {}
    for side, by_kind in runs.items():
        levels = ([by_kind[kind] for kind in level if len(by_kind[kind]) >= FEWEST_RUNS] for level in LEVELS)
        if not (most_general := next(filter(None, levels), None)):
            unreached.append(_in_words(formula, side))
        elif blamed := _blamed(most_general, OFTEN if formula.points else 0):
            failures[side] = sorted(blamed, key=lambda trial: -trial.situation.field.p)
    if not failures:
        return RareSides(unreached=list(dict.fromkeys(unreached)))
    worst = max(failures, key=lambda side: len(failures[side]))
    return RareSides(failures[worst], _in_words(formula, worst))


def _sides(formula: Formula, trial: Trial | None = None) -> set[Side]:
    """Those on which the claimed outputs depend, or with a trial those that they did depend on.

    Each test counts beside the flags that selects read, or `a or b` could be set by the same one every time.
    """
    graph, nodes = formula.graph, formula.graph.nodes
    pending = held_by(p for o, p in zip(formula.outputs, graph.outputs, strict=True) if formula.is_claimed(o))
    reached, flags = set[int](), set[int]()
    while pending:
        index = pending.pop()
        if index in reached:
            continue
        reached.add(index)
        op, args = nodes[index].op, nodes[index].args
        if op in TESTS:
            flags.add(index)
        elif op is Op.SELECT:
            flags.add(args[0])
            args = (args[0], args[1 if trial.values[args[0]] == 0 else 2]) if trial else args
        pending += args
    computed = (index for index in flags if nodes[index].args)
    if trial:
        return {(index, bool(trial.values[index] != 0)) for index in computed}
    return {(index, is_set) for index in computed for is_set in (False, True)}


def _kind(cases: Collection[Case]) -> Case | None:
    return next((case for level in reversed(LEVELS) for case in level if case in cases), None)


def _blamed(kinds: Sequence[Sequence[Surveyed]], silent_share: float) -> list[Trial]:
    """The failures that show a side to be wrong: it is right on no kind, or wrong on one with nothing to show it.

    So where `x1 == x2` selects a tangent, opposite points may still give a zero denominator, but not the double.
    """

    def failed(runs: Sequence[Surveyed], least: Signal, share: float) -> list[Trial]:
        trials = [run.trial for run in runs if run.signal is not None and run.signal >= least]
        return trials if len(trials) >= share * len(runs) else []

    in_any_way = [failed(runs, Signal.DENOMINATOR, USUALLY) for runs in kinds]
    silently = [trial for runs in kinds for trial in failed(runs, Signal.NONE, silent_share)]
    return silently or (in_any_way[0] if all(in_any_way) else [])


def _in_words(formula: Formula, side: Side) -> str:
    index, is_set = side
    nodes = formula.graph.nodes
    span = nodes[index].span or formula.span
    # `a != b` is a zero test and its negation, which have the same text.
    is_negated = any(node.op is Op.NOT and node.args == (index,) and node.span == span for node in nodes)
    place = f"line {span.line}" + ("" if span.source is formula.span.source else f" of {span.source.path}")
    return f"`{text_of(span)}`, on {place}, is {'true' if is_set != is_negated else 'false'}"
