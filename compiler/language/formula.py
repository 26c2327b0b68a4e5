"""Formulas as the rest of the compiler sees them, and the names that a file can use."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from mumford.compiler.algebra.field import Field
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.graph.cost import Cost, count
from mumford.compiler.graph.nodes import TESTS, Graph, Op
from mumford.compiler.groups.family import Family
from mumford.compiler.groups.group import Group, Point
from mumford.compiler.language.constants import Constants, Mismatch, Values
from mumford.compiler.language.meanings import Meaning
from mumford.compiler.language.system import System
from mumford.dsl import syntax
from mumford.dsl.diagnostics import MumfordError, Source, Span, did_you_mean
from mumford.dsl.polynomial import Quotient
from mumford.dsl.syntax import Expr


@dataclass(frozen=True, eq=False)
class Map:
    """(x, y) -> (scale*x + shift, y_scale*y), from a curve to itself or `onto` another."""

    name: str
    span: Span
    scale: Quotient
    shift: Quotient
    y_scale: Quotient
    onto: Family | None
    constants: Constants


@dataclass(frozen=True)
class Operand:
    """An input or an output: a point of `system`, a field element or a flag."""

    name: str
    span: Span
    system: System | None
    coordinates: tuple[str | Fraction, ...]  # a number is fixed, and a name that was used before is shared
    is_flag: bool = False
    constants: Mapping[int, str] = field(default_factory=dict, hash=False)  # by position, the `a` of a `constant a`
    subfield: int | None = None  # the degree of the one in which an input is declared to lie

    @property
    def fixed(self) -> dict[int, Fraction]:
        return {index: value for index, value in enumerate(self.coordinates) if isinstance(value, Fraction)}


@dataclass(frozen=True)
class Term:
    """`coefficient` times an input point, after `maps` in turn. It counts only when the flags are as in `when`."""

    coefficient: int
    point: str
    maps: tuple[Map, ...] = ()
    when: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Degree:
    """The degree that an input point is given when the flags are as in `when`."""

    value: int
    when: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Assigned:
    """A statement gives `name` the value of a node."""

    name: str
    node: int
    span: Span


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    name: str
    span: Span
    doc: str
    authors: str
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    computes: Mapping[str, tuple[Term, ...]]  # for each output point, but those of `on_curve`
    given_elements: tuple[Meaning, ...]  # of the field inputs that stand for constants
    computed_elements: tuple[Meaning, ...]  # of the field outputs that are said to be constants, such as 0
    given: Mapping[str, tuple[Term, ...]]  # for each input point that depends on the others
    degrees: Mapping[str, tuple[Degree, ...]]  # for each input point whose degree is given
    claim: str  # `computes` and `given`, as they are written
    stated_cost: Mapping[str, int] | None  # by unit, without those that are not stated
    tradeoff_of: str | None
    graph: Graph
    assignments: tuple[Assigned, ...]
    constants: Constants
    symbols: Mapping[System | Map, Mapping[str, str]]  # what the constants of each system and map are called here
    size: int  # operations and calls, with those of the formulas called
    depth: int  # of calls
    syntax: syntax.Formula
    namespace: "Namespace"
    written: "Formula | None" = None  # the one in the source, if the compiler has rewritten its graph
    on_curve: tuple[str, ...] = ()  # the outputs that are only said to be some point

    def __repr__(self) -> str:
        return f"<formula {self.name} at {self.span}>"

    @property
    def family(self) -> Family | None:
        return self.constants.family

    @property
    def text(self) -> str:
        """The definition as it is written, from `formula` to the closing brace."""
        span = self.syntax.span
        return span.source.text[span.start : span.end]

    @cached_property
    def cost(self) -> Cost:
        return count(self.graph)

    @property
    def conjugates(self) -> bool:
        """Whether it uses `conj` or `frobenius`, and so means something else in an extension than in a prime field."""
        return any(node.op in (Op.CONJUGATE, Op.FROBENIUS) for node in self.graph.nodes)

    @property
    def needs_extension(self) -> bool:
        """Whether a prime field can hide a mistake in it. A constant in a subfield is just a special case of one."""
        constants = {name for meaning in self.given_elements for name in meaning.names}
        restricted = (self.graph.nodes[node.args[0]] for node in self.graph.nodes if node.op is Op.RESTRICT)
        return self.conjugates or any(node.op is not Op.INPUT or node.name not in constants for node in restricted)

    @property
    def points(self) -> tuple[Operand, ...]:
        """The inputs that are points."""
        return tuple(operand for operand in self.inputs if operand.system)

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(operand.name for operand in self.inputs if operand.is_flag)

    @cached_property
    def has_tests(self) -> bool:
        """Whether it computes flags from values."""
        return self.graph.has(*TESTS)

    @property
    def vanishing(self) -> tuple[str, ...]:
        """The field outputs that are said to be 0."""
        pairs = (pair for each in self.computed_elements for pair in zip(each.names, each.values, strict=True))
        return tuple(name for name, value in pairs if not value.numerator)

    def is_claimed(self, output: Operand) -> bool:
        """Whether `computes` says what this output is."""
        return bool(output.system) or any(output.name in meaning.names for meaning in self.computed_elements)

    def multiples(self, name: str) -> tuple[int, ...] | None:
        """An output or a `given` input as a multiple of each input point, unless it needs a map or a flag."""
        terms = self.computes.get(name, self.given.get(name))
        if terms is None or any(term.maps or term.when for term in terms):
            return None
        return tuple(sum(t.coefficient for t in terms if t.point == point.name) for point in self.points)

    def given_degrees(self, flags: Mapping[str, int]) -> dict[str, int]:
        """For one setting of the flags."""
        cases = ((name, degree) for name, degrees in self.degrees.items() for degree in degrees)
        return {name: degree.value for name, degree in cases if all(flags[flag] == bit for flag, bit in degree.when)}

    def bind(self, field: Field, curve: Group[Point] | None = None, values: Values | None = None) -> Graph:
        """The graph for one curve or one set of constants, with only literals. Raises Mismatch if they do not fit."""
        if self.written is None:
            return self.constants.bind(self.graph, field, curve, values)
        # Rewriting can show that a divisor such as `a - a` is constant. That must not change what is refused.
        self.written.bind(field, curve, values)
        return self.constants.bind(self.graph, field, curve, values, may_invert_zero=True)

    def applies(self, field: Field, curve: Group[Point] | None = None, values: Values | None = None) -> bool:
        try:
            self.bind(field, curve, values)
        except Mismatch:
            return False
        return True


Definition = System | Formula | Map


@dataclass(eq=False)
class Namespace:
    """What one file defines, then what it imports, then the shipped formulas."""

    folder: Path  # against which its imports are resolved
    shipped: Callable[[str], Definition | None]
    shipped_names: Callable[[], Iterable[str]]
    extension: Tower | None = None  # for which it is read, and whose variables are constants in it
    constants: Constants = field(default_factory=Constants)
    authors: str = ""
    own: dict[str, Definition] = field(default_factory=dict)
    imported: dict[str, list[Definition]] = field(default_factory=dict)
    sources: frozenset[Source] = frozenset()  # its own file, and each that was read for its definitions

    def find(self, name: str, span: Span | None = None) -> Definition | None:
        if name in self.own:
            return self.own[name]
        found = self.imported.get(name, [])
        if len(found) > 1:
            raise MumfordError(f"`{name}` is defined both at {found[0].span} and at {found[1].span}", span)
        return found[0] if found else self.shipped(name)

    def unknown(self, what: str, name: str, span: Span | None) -> MumfordError:
        hint = did_you_mean(name, [*self.shipped_names(), *self.imported, *self.own])
        if self.find(name, span):
            hint = f"`{name}` is something else"
        return MumfordError(f"there is no {what} `{name}`", span, hint or "`mumford list` shows the shipped ones")

    def system(self, point: Expr, family: Family | None) -> System:
        """The system of a point such as `Jacobian(X1, Y1, 1)`, which must suit the model."""
        system = self.find(point.name, point.span)
        if not isinstance(system, System):
            raise self.unknown("coordinate system", point.name, point.span)
        if len(point.args) != len(system.coordinates):
            raise MumfordError(f"{system} has {len(system.coordinates)} coordinates, not {len(point.args)}", point.span)
        if family and (family.genus, family.variables) != (system.genus, system.family.variables):
            raise MumfordError(f"`{system.name}` is for curves such as {system.family}, and not {family}", point.span)
        return system
