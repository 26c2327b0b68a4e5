"""The inputs on which a right formula still fails, found by running it over whole groups of tiny curves.

Where a group has too many pairs, every point is paired with itself, its negative and the identity, and random pairs
make up the rest. This is evidence and not proof: a failure that needs a special curve can be missed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import cache, lru_cache
from itertools import combinations, cycle, islice, product
from math import prod
from random import Random

from mumford.compiler.algebra.field import Element
from mumford.compiler.check.coverage import coverage_of
from mumford.compiler.check.points import Elements, Target, inverts_zero
from mumford.compiler.check.tiny_curves import tiny_situations
from mumford.compiler.check.trial import Represent, Situation, Trial
from mumford.compiler.groups.group import Group, Point, Undefined
from mumford.compiler.language.formula import Formula, Operand
from mumford.dsl.diagnostics import MumfordError, listed

WORK = 200_000  # operations to evaluate on one curve
MOST_POINTS = 8
RUNS = 1000  # on one curve
FLAG_DRAWS = 16
FEWEST_RUNS = 100  # on one curve, of a formula whose tests may depend on more than its points


class Case(Enum):
    """A kind of input, as a subject and what is said of it. The first that fits takes the blame for a failure."""

    IDENTITY = "an operand", "is the identity"
    LOW_DEGREE = "an operand", "has low degree"
    EQUAL = "the operands", "are equal"
    OPPOSITE = "the operands", "are opposite"
    COMMON_X = "the operands", "have a point with the same x"
    ORDER_TWO = "an operand", "has a point of order 2"
    DIFFERENCE_OF_ORDER_TWO = "the operands' difference", "has order 2"
    LOW_RESULT = "the result", "is the identity or has low degree"
    ZERO_COORDINATE = "a coordinate of an input", "is 0"
    OTHER = "the inputs", "meet some further relation, as about 1 in p do"


class Signal(IntEnum):
    """How a failure can be noticed, from the easiest way."""

    DENOMINATOR = 0
    INVERSION = 1
    NONE = 2


_SIGNALS = {
    Signal.DENOMINATOR: "a zero denominator in the output shows it",
    Signal.INVERSION: "it inverts 0, which the output does not show",
    Signal.NONE: "nothing in the output shows it",
}


@dataclass(frozen=True)
class Failure:
    signal: Signal  # the worst that was seen
    usual: bool  # on nearly all inputs of the case, and not just on some


@dataclass(frozen=True)
class Exceptions:
    failures: Mapping[Case, Failure]  # among the inputs that the header's coordinates can hold
    excluded: Mapping[Case, tuple[str, ...]]  # the operands that cannot hold the identity, or low degree, or others
    runs: int  # 0 if there is no tiny curve or there are too many operands, and then nothing is known
    law_has_gaps: bool = False  # a stated law has no answer for some inputs, so they were not tried

    def without_order_two(self) -> "Exceptions":
        """On a curve that has no point of order 2."""
        absent = (Case.ORDER_TWO, Case.DIFFERENCE_OF_ORDER_TWO)
        return replace(self, failures={case: how for case, how in self.failures.items() if case not in absent})

    def sentences(self) -> list[str]:
        if not self.runs:
            return ["Its exceptional inputs are not known."]
        grouped = defaultdict(list)
        for case, failure in self.failures.items():
            grouped[failure].append(case)
        sentences = [
            f"{'Fails' if failure.usual else 'Can fail'} {_whens(cases)}: {_SIGNALS[failure.signal]}."
            for failure, cases in grouped.items()
        ] or [f"Fails on no input that {'was tried' if self.law_has_gaps else 'its coordinates can hold'}."]
        if self.law_has_gaps:
            sentences.append("Not tried where the stated affine law divides by 0.")

        wording = {Case.IDENTITY: "the identity", Case.LOW_DEGREE: "of low degree", Case.OTHER: "certain other points"}
        by_operands = defaultdict(list)
        for case, operands in self.excluded.items():
            by_operands[operands].append(wording[case])
        return sentences + [f"{listed(names)} cannot be {listed(what, 'or')}." for names, what in by_operands.items()]


def _whens(cases: Sequence[Case]) -> str:
    """One clause for each subject, as in "when the operands are equal or are opposite"."""
    predicates = defaultdict(list)
    for subject, predicate in (case.value for case in cases):
        predicates[subject].append(predicate)
    return ", or ".join(f"when {subject} {listed(rest, 'or')}" for subject, rest in predicates.items())


Outcome = tuple[frozenset[Case], Signal | None]  # the cases that the inputs are in, and how they failed


@lru_cache(maxsize=256)
def exceptional_inputs(formula: Formula) -> Exceptions:
    """For a formula that passes the check. One that claims nothing about points has no exceptional inputs."""
    if not (formula.points or formula.on_curve) or not formula.claim:
        return Exceptions({}, {}, runs=1)
    survey = Survey(formula)
    outcomes: Counter[Outcome] = Counter((run.cases, run.signal) for run in survey.runs())
    excluded = {case: tuple(survey.excluded[case]) for case in Case if case in survey.excluded}
    return Exceptions(_attribute(outcomes), excluded, outcomes.total(), survey.law_has_gaps)


@dataclass(frozen=True)
class Surveyed:
    """One run on a tiny curve."""

    trial: Trial  # without a target for an output whose coordinates cannot hold the right result
    cases: frozenset[Case]
    signal: Signal | None  # None if the result is right


class Survey:
    """Runs a formula on one tiny curve after another."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.excluded: dict[Case, dict[str, None]] = defaultdict(dict)
        self.rng = Random(0)
        self.law_has_gaps = False

    def runs(self) -> Iterator[Surveyed]:
        if len(self.formula.points) > MOST_POINTS:
            return
        for branch in coverage_of(self.formula).branches:
            for situation, all_points in tiny_situations(self.formula, branch):
                with suppress(MumfordError):  # a literal divisor is 0 modulo this prime
                    yield from self._runs_on(situation, all_points)

    def _runs_on(self, situation: Situation, all_points: Sequence[Point]) -> Iterator[Surveyed]:
        # Each operand has a few seeds for its free coordinates, so that representatives can be found once and kept.
        # A test such as `Z1 == 1` needs many.
        seed_bits = 16 if self.formula.has_tests else 1

        @cache
        def representative(name: str, point: Point, shared: tuple[tuple[str, Element], ...], seed: int) -> Elements:
            return situation.represent(operands[name], point, dict(shared), Random(f"{name}{seed}"))

        def represent(operand: Operand, point: Point, named: Mapping[str, Element], rng: Random) -> Elements:
            shared = tuple(
                (name, named[name]) for name in operand.coordinates if isinstance(name, str) and name in named
            )
            return representative(operand.name, point, shared, rng.getrandbits(seed_bits))

        @cache
        def target(name: str, point: Point | None) -> Target | None:
            try:
                return situation.target(name, point)
            except Undefined:
                return None

        operands = {operand.name: operand for operand in self.formula.points}
        held = {name: self._held(situation, operand, all_points, represent) for name, operand in operands.items()}
        free = [name for name in operands if name not in self.formula.given]
        outputs = [operand.name for operand in self.formula.outputs if operand.system]
        for chosen in self._tuples(situation.group, [list(held[name]) for name in free]):
            free_points = dict(zip(free, chosen, strict=True))
            flags = self._flags(situation.group, free_points)
            if flags is None:
                continue
            try:
                points = situation.with_given(free_points, flags)
                expected = situation.expected(points, flags)
            except Undefined:
                self.law_has_gaps |= not situation.group.is_complete
                continue
            if any(points[name] not in held[name] for name in held):
                continue
            try:
                arguments = situation.arguments(points, flags, self.rng, represent)
            except Undefined:
                continue  # these points cannot share what the header says they share
            cases = _cases(situation.group, chosen) | self._degree_cases(situation, points, expected)
            if any(0 in values for o, values in zip(self.formula.inputs, arguments, strict=True) if o.system):
                cases |= {Case.ZERO_COORDINATE}
            targets = {name: found for name in outputs if (found := target(name, expected.get(name)))}
            trial = Trial(situation, points, flags, arguments, expected, targets)
            yield Surveyed(trial, cases, _signal(trial))

    def _flags(self, group: Group[Point], points: Mapping[str, Point]) -> dict[str, int] | None:
        """A random setting under which the points have their given degrees, if one is found."""
        for _ in range(FLAG_DRAWS):
            flags = {flag: self.rng.getrandbits(1) for flag in self.formula.flags}
            if all(group.degree(points[name]) == n for name, n in self.formula.given_degrees(flags).items()):
                return flags
        return None

    def _held(
        self, situation: Situation, operand: Operand, all_points: Sequence[Point], represent: Represent
    ) -> dict[Point, None]:
        """The points that an operand can hold. The others are noted."""
        degree, held = situation.charts[operand.name].system.degree, dict[Point, None]()
        for point in all_points:
            if situation.group.degree(point) > degree:
                continue
            try:
                represent(operand, point, {}, self.rng)
                held[point] = None
            except Undefined:
                low = Case.LOW_DEGREE if situation.group.degree(point) < degree else Case.OTHER
                self.excluded[Case.IDENTITY if point == situation.group.identity else low][operand.name] = None
        return held

    def _tuples(self, group: Group[Point], choices: list[list[Point]]) -> Iterator[tuple[Point, ...]]:
        runs = min(RUNS, max(WORK // (self.formula.size + 1), 50))
        if (tuples := prod(map(len, choices))) <= runs:
            is_repeated = self.formula.has_tests or self.formula.on_curve
            yield from islice(cycle(product(*choices)), max(tuples, FEWEST_RUNS) if is_repeated else tuples)
            return
        for index in range(runs):
            chosen = [self.rng.choice(choice) for choice in choices]
            turn = index % 8  # in three runs of eight, the second point is a special one
            if len(chosen) > 1 and turn < 3:
                try:
                    equal, opposite, lowest = chosen[0], group.neg(chosen[0]), choices[1][0]
                except Undefined:
                    continue
                chosen[1] = (equal, opposite, lowest)[turn]
            yield tuple(chosen)

    def _degree_cases(
        self, situation: Situation, points: Mapping[str, Point], expected: Mapping[str, Point]
    ) -> set[Case]:
        cases = {Case.LOW_RESULT for name, point in expected.items() if situation.is_low(name, point)}
        for name, point in points.items():
            if name not in self.formula.given and situation.is_low(name, point):
                cases.add(Case.IDENTITY if point == situation.group.identity else Case.LOW_DEGREE)
        return cases


def _signal(trial: Trial) -> Signal | None:
    """How the formula fails, or None if it does not."""
    situation, formula = trial.situation, trial.situation.formula
    results = {o.name: result for o, result in zip(formula.outputs, trial.results, strict=True) if o.system}

    def is_right(name: str) -> bool:
        target = trial.targets.get(name)
        return target is not None and all(target.meets(part, results[name]) for part in target.parts)

    if not situation.wrong_elements(trial.results) and all(map(is_right, results)):
        return None
    if any(situation.charts[name].has_zero_denominator(result) for name, result in results.items()):
        return Signal.DENOMINATOR
    return Signal.INVERSION if inverts_zero(formula.graph, trial.values) else Signal.NONE


@lru_cache(maxsize=1 << 16)
def _cases(group: Group[Point], operands: tuple[Point, ...]) -> frozenset[Case]:
    cases = set()
    if any(_has_point_of_order_two(group, a) for a in operands):
        cases.add(Case.ORDER_TWO)
    for a, b in combinations(operands, 2):
        try:
            if a in (b, group.neg(b)):
                if a == b:
                    cases.add(Case.EQUAL)
                if a == group.neg(b):
                    cases.add(Case.OPPOSITE)
            elif group.share_an_x(a, b):
                cases.add(Case.COMMON_X)
            if a != b and group.is_elliptic and _has_point_of_order_two(group, group.add(a, group.neg(b))):
                cases.add(Case.DIFFERENCE_OF_ORDER_TWO)
        except Undefined:
            continue
    return frozenset(cases)


@lru_cache(maxsize=1 << 12)
def _has_point_of_order_two(group: Group[Point], a: Point) -> bool:
    try:
        return group.has_part_of_order_two(a)
    except Undefined:
        return False


def _attribute(outcomes: Counter[Outcome]) -> dict[Case, Failure]:
    """Name few cases that together cover every failure.

    A case in which the formula nearly always fails explains its failures. The rest go to one case that fits them all,
    or else each to the first that fits it. If one of them fits none, they are all taken for more of that kind.
    """
    left = {(cases, signal) for cases, signal in outcomes if signal is not None}
    failures = {}

    def blame(case: Case, usual: bool) -> None:
        explained = {outcome for outcome in left if case is Case.OTHER or case in outcome[0]}
        if explained:
            failures[case] = Failure(max(signal for _, signal in explained), usual)
            left.difference_update(explained)

    specific: list[Case] = [case for case in Case if case not in (Case.ZERO_COORDINATE, Case.OTHER)]
    for case in specific:
        tried = sum(n for (cases, _), n in outcomes.items() if case in cases)
        failed = sum(n for (cases, signal), n in outcomes.items() if case in cases and signal is not None)
        if 3 * failed >= 2 * tried:
            blame(case, usual=True)
    if all(cases >= {Case.EQUAL, Case.OPPOSITE, Case.ORDER_TWO} for cases, _ in left):
        blame(Case.ORDER_TWO, usual=False)  # which says more than either of the others
    for case in Case:
        if all(case in cases for cases, _ in left):
            blame(case, usual=False)
    if any(cases.isdisjoint(specific) for cases, _ in left):
        blame(Case.OTHER, usual=True)
    for case in specific:
        blame(case, usual=False)
    return {case: failures[case] for case in Case if case in failures}
