"""The syntax tree of a formula file.

A sum of 20,000 terms is a tree 20,000 deep, so nothing recurses over expressions: `fold` and `walk` keep their own
stack, and expressions compare by identity.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

from mumford.dsl.diagnostics import Span

T = TypeVar("T")


class Kind(Enum):
    NUMBER = "number"
    NAME = "name"
    CONSTANT = "constant"  # `constant a`, as a coordinate in a header
    ADD = "+"
    SUB = "-"
    MUL = "*"
    DIV = "/"
    POWER = "^"
    NEG = "negation"
    SAME = "=="
    DIFFERENT = "!="
    NOT = "not"
    AND = "and"
    OR = "or"
    XOR = "xor"
    CALL = "call"  # name(args)
    TUPLE = "tuple"  # (a, b)
    RATIO = "ratio"  # (a : b)


CONDITIONS = (Kind.SAME, Kind.DIFFERENT, Kind.NOT, Kind.AND, Kind.OR, Kind.XOR)  # their value is a flag


@dataclass(eq=False, slots=True, repr=False)
class Expr:
    kind: Kind
    span: Span  # with any brackets around it
    args: tuple["Expr", ...] = ()
    name: str = ""
    number: int = 0


def walk(root: Expr) -> Iterator[Expr]:
    """Every subexpression, in reading order and parents first."""
    stack = [root]
    while stack:
        expr = stack.pop()
        yield expr
        stack.extend(reversed(expr.args))


def fold(root: Expr, combine: Callable[[Expr, list[T]], T], operands: Callable[[Expr], tuple[Expr, ...]]) -> T:
    """Call `combine(expr, values of operands(expr))` from the leaves up, left to right."""
    values: list[T] = []
    stack: list[tuple[Expr, int | None]] = [(root, None)]
    while stack:
        expr, arity = stack.pop()
        if arity is None:
            children = operands(expr)
            stack.append((expr, len(children)))
            stack.extend((child, None) for child in reversed(children))
        else:
            first = len(values) - arity
            values[first:] = [combine(expr, values[first:])]
    return values[0]


def arithmetic_operands(expr: Expr) -> tuple[Expr, ...]:
    """The operands that are field values: all but an exponent, which is an integer."""
    return expr.args[:1] if expr.kind is Kind.POWER else expr.args


def text_of(span: Span) -> str:
    """What the span covers, on one line."""
    return one_line(span.source.text[span.start : span.end])


def one_line(text: str) -> str:
    """With single spaces for all that is blank or invisible."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    span: Span


@dataclass(frozen=True)
class Equation:
    left: Expr
    right: Expr
    span: Span


@dataclass(frozen=True)
class Assignment:
    targets: tuple[Expr, ...]
    values: tuple[Expr, ...]
    span: Span


@dataclass(frozen=True)
class Image:
    """`Affine2(q, r, s, t) -> (1 : -q : r : ...)`, in a `coordinates` block."""

    source: Expr
    image: Expr
    span: Span


@dataclass(frozen=True)
class Return:
    values: tuple[Expr, ...]
    span: Span


Statement = Assignment | Image | Return


@dataclass(frozen=True)
class Import:
    path: str
    span: Span


@dataclass(frozen=True)
class Authors:
    text: str


@dataclass(frozen=True)
class CurveLine:
    equations: tuple[Equation, ...]
    span: Span


@dataclass(frozen=True)
class Assume:
    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class Constant:
    """Constants that are free, or that the equations define."""

    names: tuple[Name, ...]
    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class Law:
    variables: tuple[Name, ...]
    body: tuple[Statement, ...]
    span: Span


@dataclass(frozen=True)
class Map:
    name: Name
    variables: tuple[Name, ...]
    image: Expr
    onto: Equation | None


@dataclass(frozen=True)
class Coordinates:
    name: Name
    coordinates: tuple[Name, ...]
    body: tuple[Statement, ...]
    doc: str


@dataclass(frozen=True)
class Parameter:
    """`t`, `bit: flag` or `P: Jacobian(X1, Y1, 1)`."""

    name: Name
    type: Expr | None


@dataclass(frozen=True)
class Computes:
    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class Given:
    equations: tuple[Equation, ...]


@dataclass(frozen=True)
class Costs:
    terms: tuple[tuple[int, Name | None], ...]  # `costs 0` has no unit
    span: Span


@dataclass(frozen=True)
class TradeoffOf:
    name: Name


Clause = Computes | Given | Costs | TradeoffOf | Authors | Assume | Constant


@dataclass(frozen=True)
class Formula:
    name: Name
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    clauses: tuple[Clause, ...]
    body: tuple[Statement, ...]
    doc: str
    span: Span


Declaration = Import | Authors | CurveLine | Assume | Constant | Law | Map | Coordinates | Formula
