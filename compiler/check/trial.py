"""Random curves and inputs for a formula, with what its `computes` clause says must come out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial, reduce
from random import Random

from flint import fmpz

from mumford.compiler.algebra.branches import Branch, draw_from
from mumford.compiler.algebra.equations import Unsolvable
from mumford.compiler.algebra.field import Element, Field, PrimeField
from mumford.compiler.check.points import Chart, Elements, OnCurve, Target
from mumford.compiler.graph.evaluate import NoInteger, exponent_of, outputs_of, trace
from mumford.compiler.groups.group import Group, Point, Undefined
from mumford.compiler.groups.stated import group_of
from mumford.compiler.language.constants import Mismatch
from mumford.compiler.language.formula import Formula, Map, Operand, Term
from mumford.compiler.language.system import System
from mumford.dsl.diagnostics import MumfordError
from mumford.dsl.syntax import text_of

CURVE_ATTEMPTS = 400  # an assumption such as i^2 = -1 can be met for only some primes and some draws
INPUT_ATTEMPTS = 8

Represent = Callable[[Operand, Point, Mapping[str, Element], Random], Elements]


class AlwaysSingular(MumfordError):
    """The constants can be drawn, but never give a curve."""


@dataclass(frozen=True)
class Situation:
    """A formula on one curve."""

    formula: Formula
    constants: Mapping[str, Element]
    group: Group[Point]

    @property
    def field(self) -> Field:
        return self.group.field

    def constants_of(self, part: System | Map) -> dict[str, Element]:
        return {name: self.constants[symbol] for name, symbol in self.formula.symbols[part].items()}

    @cached_property
    def charts(self) -> dict[str, Chart]:
        """By the name of each point."""
        operands = (*self.formula.inputs, *self.formula.outputs)
        return {o.name: Chart(o.system, self.constants_of(o.system), self.field) for o in operands if o.system}

    def is_low(self, name: str, point: Point) -> bool:
        """Whether a point is the identity, or has a lower degree than its coordinates are made for."""
        return self.group.degree(point) < self.charts[name].system.degree

    def combine(self, terms: Sequence[Term], points: Mapping[str, Point], flags: Mapping[str, int]) -> Point:
        group, multiples = self.group, []
        for term in terms:
            if all(flags[flag] == bit for flag, bit in term.when):
                point = points[term.point]
                for step in term.maps:
                    group, point = self._apply(step, point)
                multiples.append(_multiple(group, term.coefficient, point))
        return reduce(partial(_sum, group), multiples) if multiples else group.mul(0, None)

    def _apply(self, step: Map, point: Point) -> tuple[Group[Point], Point]:
        constants = self.constants_of(step)
        target = group_of(step.onto, constants, self.field) if step.onto else self.group
        try:
            scale, shift, y_scale = (self.field.value_of(f, constants) for f in (step.scale, step.shift, step.y_scale))
        except ZeroDivisionError:
            raise Undefined from None
        if scale == 0:
            raise Undefined
        image = self.group.substitute(point, scale, shift, y_scale)
        if not target.contains(image):
            where = f"to {step.onto}" if step.onto else "to itself"
            raise MumfordError(f"the map `{step.name}` does not take the curve {where}", step.span)
        return target, image

    def target(self, name: str, point: Point | None) -> Target:
        """What the coordinates of an output must satisfy to be this point, or any if it is only said to be some."""
        if name in self.formula.on_curve:
            return OnCurve(self.charts[name], self.group)
        return self.charts[name].target(self.group.affine(point))

    def with_given(self, free: Mapping[str, Point], flags: Mapping[str, int]) -> dict[str, Point]:
        """All the input points, from those that are not `given`."""
        return {**free, **{name: self.combine(terms, free, flags) for name, terms in self.formula.given.items()}}

    def expected(self, points: Mapping[str, Point], flags: Mapping[str, int]) -> dict[str, Point]:
        return {name: self.combine(terms, points, flags) for name, terms in self.formula.computes.items()}

    def represent(self, operand: Operand, point: Point, named: Mapping[str, Element], rng: Random) -> Elements:
        """Coordinates for an input point, given the values that earlier inputs gave to names."""
        known = {}
        for position, name in enumerate(operand.coordinates):
            if isinstance(name, Fraction):
                known[position] = self.field.of(name, operand.span)
            elif name in named:
                known[position] = named[name]
        return self.charts[operand.name].represent(self.group.affine(point), known, rng)

    def arguments(
        self, points: Mapping[str, Point], flags: Mapping[str, int], rng: Random, represent: Represent
    ) -> list[Elements]:
        named: dict[str, Element] = {}
        for meaning in self.formula.given_elements:
            try:
                named |= meaning.draw(self.constants, self.field, rng)
            except ZeroDivisionError:
                raise Undefined from None
        arguments: list[Elements] = []
        for operand in self.formula.inputs:
            if operand.is_flag:
                arguments.append((flags[operand.name],))
            elif operand.system:
                arguments.append(represent(operand, points[operand.name], named, rng))
            elif operand.name in named:
                value = named[operand.name]
                if operand.subfield and self.field.restrict(value, operand.subfield) != value:
                    raise Undefined  # the formula is not for this curve
                arguments.append((value,))
            else:
                draw = self.field.random if self.formula.has_tests else self.field.random_nonzero
                arguments.append((draw(rng),))
            values = zip(operand.coordinates, arguments[-1], strict=True)
            named.update((name, value) for name, value in values if isinstance(name, str))
        return arguments

    def wrong_elements(self, results: Sequence[Sequence[Element]]) -> list[str]:
        """The field outputs that are not what they are said to be. In a wrong ratio, all members count as wrong."""
        elements = {o.name: result[0] for o, result in zip(self.formula.outputs, results, strict=True) if not o.system}
        unmet = (m for m in self.formula.computed_elements if not m.is_met(elements, self.constants, self.field))
        return [name for meaning in unmet for name in meaning.names]


@dataclass(frozen=True)
class Trial:
    """One run of a formula."""

    situation: Situation
    points: Mapping[str, Point]
    flags: Mapping[str, int]
    arguments: Sequence[Elements]
    expected: Mapping[str, Point]
    targets: Mapping[str, Target]

    @cached_property
    def values(self) -> list[Element]:
        """Of every node."""
        return trace(self.situation.formula.graph, self.situation.field, self.arguments, self.situation.constants)

    @cached_property
    def results(self) -> list[Elements]:
        return outputs_of(self.situation.formula.graph, self.values)

    @cached_property
    def wrong(self) -> list[tuple[int, int]]:
        """The index of the output and the position in it, for each wrong value."""
        formula, wrong = self.situation.formula, []
        wrong_elements = self.situation.wrong_elements(self.results)
        for index, (operand, result) in enumerate(zip(formula.outputs, self.results, strict=True)):
            if operand.system:
                target = self.targets[operand.name]
                if not all(target.meets(part, result) for part in target.parts):
                    wrong += [(index, position) for position in target.blame(result) or range(len(result))]
            elif operand.name in wrong_elements:
                wrong.append((index, 0))
        return wrong


# The survey of exceptional inputs asks for the same sums again and again, for each formula of a family.
@lru_cache(maxsize=1 << 17)
def _sum(group: Group[Point], a: Point, b: Point) -> Point:
    return group.add(a, b)


@lru_cache(maxsize=1 << 15)
def _multiple(group: Group[Point], scalar: int, point: Point) -> Point:
    return group.mul(scalar, point)


def sample(group: Group[Point], rng: Random, degree: int) -> Point:
    """Raises Undefined if no point of this degree is found."""
    point = group.sample(rng, degree) if degree else group.identity
    if point is None:
        raise Undefined
    return point


def random_field(rng: Random, bits: int) -> Field:
    while True:
        candidate = rng.getrandbits(bits) | 1 << (bits - 1) | 1
        if fmpz(candidate).is_probable_prime():
            return PrimeField(candidate)


def draw_situation(formula: Formula, branch: Branch, rng: Random, next_field: Callable[[], Field]) -> Situation:
    """A curve whose constants are as generic as one branch of the assumptions allows."""
    if formula.family is None:
        raise MumfordError("`computes` needs a curve", formula.span, "add a line such as `curve y^2 = x^3 + a*x + b`")
    singular, unmet = None, None
    powers = [node for node in formula.graph.nodes if not isinstance(node.exponent, int)]
    for _ in range(CURVE_ATTEMPTS):
        field = next_field()
        try:
            for power in powers:
                exponent_of(power, field.p)
            constants = formula.constants.with_found(draw_from(branch, field, rng), field)
            return Situation(formula, constants, group_of(formula.family, constants, field))
        except Unsolvable as error:
            span = error.condition.span
            unmet = MumfordError(f"no curve meets `{text_of(span)}` together with the other assumptions", span)
        except NoInteger as error:
            hint = "without a `computes` clause, a formula is not tried on random primes"
            unmet = MumfordError("no prime was found for which this exponent is an integer", error.span, hint)
        except Mismatch as error:
            unmet = error
        except Undefined:
            singular = AlwaysSingular("every curve of this form is singular", formula.family.span)
    obstacle = singular or unmet
    assert obstacle is not None
    raise obstacle


def draw_trial(situation: Situation, flags: Mapping[str, int], rng: Random) -> Trial:
    formula = situation.formula
    degrees = {o.name: o.system.degree for o in formula.inputs if o.system and o.name not in formula.given}
    degrees |= formula.given_degrees(flags)
    obstacle = MumfordError(f"found no points on which to run `{formula.name}`", formula.span)
    for _ in range(INPUT_ATTEMPTS):
        try:
            points = situation.with_given({name: sample(situation.group, rng, n) for name, n in degrees.items()}, flags)
            expected = situation.expected(points, flags)
            obstacle = MumfordError(
                f"no general points have the coordinates that the inputs of `{formula.name}` call for",
                formula.span,
                "check their degrees, and the coordinates that are fixed or shared",
            )
            arguments = situation.arguments(points, flags, rng, situation.represent)
            targets = {}
            for operand in (operand for operand in formula.outputs if operand.system):
                message = f"the point that `{operand.name}` is said to be does not fit these coordinates"
                obstacle = MumfordError(message, operand.span, "it is the identity, or has another degree")
                targets[operand.name] = situation.target(operand.name, expected.get(operand.name))
            return Trial(situation, points, flags, arguments, expected, targets)
        except Undefined:
            continue
    raise obstacle
