"""The affine formulas that a derivation starts from: those of formula files, and those of a `law` block."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.nodes import Graph, Op, ancestors
from mumford.compiler.groups.family import Family
from mumford.compiler.language.constants import Constants
from mumford.compiler.language.conversions import Emitter
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.derive.scalings import Scalings
from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.polynomial import ONE, ZERO, Polynomial, Quotient

MOST_NODES = 1500
RATIONAL = (Op.INPUT, Op.LITERAL, Op.CONSTANT, Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.SQUARE, Op.INVERT)


@dataclass(frozen=True, eq=False)
class Law:
    """A doubling or an addition. Its graph takes and gives affine values, in encoding order."""

    graph: Graph
    family: Family
    constants: Constants
    span: Span
    formula: Formula | None = None  # None for a `law` block
    half: System | None = None  # that of the second operand, if its degree is lower

    @property
    def title(self) -> str:
        return self.formula.name if self.formula else "the curve's law"

    def constants_on(self, family: Family) -> Mapping[str, Polynomial] | None:
        """Each of its constants in terms of the family's. None unless it holds on all of that family."""
        if family.equations == self.family.equations:
            return {name: Polynomial.variable(name) for name in self.constants.names}
        if self.constants.conditions or self.constants.names != self.family.constants:
            return None
        if family.variables != self.family.variables:
            return None
        found: dict[str, Polynomial] = {}
        for own, other in zip(self.family.equations, family.equations, strict=True):
            ours, theirs = own.collect(family.variables), other.collect(family.variables)
            for monomial in sorted(ours.keys() | theirs.keys()):
                coefficient, value = ours.get(monomial, ZERO), theirs.get(monomial, ZERO)
                if not coefficient.names:
                    if coefficient != value:
                        return None
                    continue
                name = coefficient.names[0]
                sign = coefficient * Polynomial.variable(name, -1)
                if sign not in (ONE, -ONE) or found.setdefault(name, sign * value) != sign * value:
                    return None
        return found


def laws_among(formulas: Iterable[Formula], system: System, degrees: Sequence[int]) -> Iterator[Law]:
    """The affine formulas for this kind of curve that double one point, or add two, of these degrees."""
    for formula in formulas:
        family, operands = formula.family, (*formula.inputs, *formula.outputs)
        systems = [operand.system for operand in operands if operand.system and _is_affine(operand.system)]
        if family is None or len(systems) != len(operands) or len(formula.outputs) != 1:
            continue
        if _kind(family) != _kind(system.family) or formula.given or formula.degrees:
            continue
        if any(operand.fixed for operand in operands) or any(None in each.nodes for each in formula.graph.inputs):
            continue
        *inputs, result = systems
        has_degrees = sorted(each.degree for each in inputs) == sorted(degrees) and result.degree == system.degree
        if has_degrees and formula.multiples(formula.outputs[0].name) == ((2,) if len(degrees) == 1 else (1, 1)):
            half = next((each for each in inputs if each.degree < system.degree), None)
            yield Law(_on_affine_values(formula, systems), family, formula.constants, formula.span, formula, half)


def stated_law(family: Family, operands: int) -> Law:
    """Without a line for the double, that is the sum of a point and itself."""
    rule = family.law.get("double", family.law["sum"]) if operands == 1 else family.law["sum"]
    builder = Builder("law")
    points = [builder.point(name, None, family.variables) for name in "PQ"[:operands]]
    emitter = Emitter(builder, dict(zip(rule.operands, (*points[0], *points[-1]), strict=False)))
    builder.output("R", [emitter.quotient(value) for value in rule.result])
    return Law(builder.finish(), family, Constants(family, family.constants), family.span)


def require_rational(law: Law) -> None:
    if len(law.graph.nodes) > MOST_NODES:
        raise MumfordError(f"{law.title} has more operations than a derivation's limit of {MOST_NODES:,}", law.span)
    for node in (law.graph.nodes[index] for index in sorted(ancestors(law.graph, law.graph.results))):
        if node.op not in RATIONAL:
            message = f"a derivation takes only sums, products and quotients, and `{law.title}` has another operation"
            raise MumfordError(f"{message} here: {node.op.value}", node.span or law.span)


def _kind(family: Family) -> object:
    return family.genus, family.variables, bool(family.law)


def _is_affine(system: System) -> bool:
    return system.is_faithful and not system.free


def _on_affine_values(formula: Formula, systems: Sequence[System]) -> Graph:
    """The operand of the higher degree comes first."""
    builder = Builder(formula.name)

    def converted(system: System, values: Iterable[Quotient], nodes: Mapping[str, int]) -> list[int]:
        emitter = Emitter(
            builder, {name: builder.constant(own) for name, own in formula.symbols[system].items()} | {**nodes}
        )
        return [emitter.quotient(value) for value in values]

    *inputs, result = systems
    arguments = {}
    for position, system in sorted(enumerate(inputs), key=lambda pair: -pair[1].degree):
        point = dict(zip(system.affine_names, builder.point("P", None, system.affine_names), strict=True))
        base = Scalings.of_operand(system).base
        arguments[position] = converted(system, (base[name] for name in system.coordinates), point)
    (output,) = builder.inline(formula.graph, [arguments[position] for position in sorted(arguments)])
    point = dict(zip(result.coordinates, output, strict=True))
    builder.output("R", converted(result, Scalings.of_operand(result).affine.values(), point))
    return builder.finish()
