"""The small edits that could undo a misprint.

A body is lowered again with a node of its own for every subexpression. An edit is then both a change to the text and
the replacement of one node, so that trying it costs only the nodes downstream.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import IntEnum
from fractions import Fraction

from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.nodes import Node, Op
from mumford.compiler.language.body import BodyReader, Result
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.header import visible_constants
from mumford.dsl import syntax
from mumford.dsl.diagnostics import Span
from mumford.dsl.expressions import exponent_in_p
from mumford.dsl.syntax import Expr, Kind

DEEPEST_CALLS = 10
NUMBERS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 18, 24, 27, 32, 64)
FACTORS = (2, 3, 4, 8)


class Slip(IntEnum):
    """A kind of misprint, the likeliest first."""

    OPERATOR = 0
    NAME = 1
    NUMBER = 2
    SIGN = 3
    FACTOR = 4
    POWER = 5
    SWAP = 6
    EXTRA_TERM = 7
    MISSING_TERM = 8
    ASSUMPTION = 9


@dataclass(frozen=True)
class Edit:
    slip: Slip
    changes: tuple[tuple[Span, str], ...]
    node: Node | None = None  # the edited subexpression, if one is, in terms of earlier nodes

    def rank(self) -> tuple[Slip, float, int, int]:
        """The likeliest first: a name that looks like the old one, or else the edit that leaves the least text."""
        span, new = self.changes[0]
        old = _text(span)
        distance = -SequenceMatcher(None, old, new).ratio() if self.slip is Slip.NAME else len(new) - len(old)
        return self.slip, distance, len(old), -span.start


@dataclass(frozen=True)
class Site:
    """A subexpression, as lowered once. A helper that is called twice has two sites for each."""

    expr: Expr
    node: int  # a copy of `value` that only this subexpression's parent reads
    value: int
    operands: tuple[int, ...]
    scope: Mapping[str, int]
    statement: syntax.Assignment
    parent: Expr | None


class Tracing(BodyReader):
    """Records sites, in the formula and in the helpers of its file that have no claim to be checked against."""

    def __init__(self, formula: Formula, constants: Collection[str], caller: "Tracing | None" = None) -> None:
        super().__init__(formula.name, visible_constants(formula.syntax, formula.namespace), formula.namespace)
        self.known = constants
        self.sites: list[Site] = caller.sites if caller else []
        self.builder: Builder = caller.builder if caller else self.builder
        numbers: list[int | Fraction] = [0, *NUMBERS, *(Fraction(1, k) for k in FACTORS)]
        self.numbers = {number: self.builder.literal(number) for number in numbers}
        self.named = {name: self.builder.constant(name) for name in self.visible if name in constants}
        self.copied: dict[int, int] = caller.copied if caller else {}

    def assignment(self, statement: syntax.Assignment) -> None:
        self.statement = statement
        self.scope = self.named | self.values
        self.parents = {arg: expr for root in statement.values for expr in syntax.walk(root) for arg in expr.args}
        super().assignment(statement)

    def combine(self, expr: Expr, results: list[Result]) -> Result:
        value = super().combine(expr, results)
        if not isinstance(value, int) or expr.kind is Kind.CALL:
            return value
        node = self.builder.add(value, self.numbers[0])
        self.copied[node] = self.copied.get(value, value)
        operands = tuple(result for result in results if isinstance(result, int))
        self.sites.append(Site(expr, node, value, operands, self.scope, self.statement, self.parents.get(expr)))
        return node

    def literal_of(self, node: int) -> Fraction | None:
        return super().literal_of(self.copied.get(node, node))

    def check_fixed_and_shared(self, callee: Formula, call: Expr, arguments: Sequence[Sequence[int]]) -> None:
        """They were checked when the formula was loaded, and copies would no longer look shared."""

    def inline(
        self, callee: Formula, arguments: list[tuple[int, ...]], symbols: dict[str, str]
    ) -> list[tuple[int, ...]]:
        operands = (*callee.inputs, *callee.outputs)
        if (
            callee.namespace is not self.namespace
            or callee.depth > DEEPEST_CALLS
            or any(operand.system or operand.is_flag for operand in operands)
            or any(name != symbol for name, symbol in symbols.items())
        ):
            return super().inline(callee, arguments, symbols)
        inner = Tracing(callee, self.known, self)
        inner.values = {operand.name: nodes[0] for operand, nodes in zip(callee.inputs, arguments, strict=True)}
        for statement in callee.syntax.body:
            if isinstance(statement, syntax.Assignment):
                inner.assignment(statement)
        return [(inner.values[operand.name],) for operand in callee.outputs]


def _text(span: Span) -> str:
    return span.source.text[span.start : span.end]


def small_edits(site: Site, numbers: Mapping[int | Fraction, int]) -> Iterator[Edit]:
    expr, parent, text = site.expr, site.parent, _text(site.expr.span)

    def edit(slip: Slip, new_text: str, op: Op, *args: int, span: Span = expr.span) -> Edit:
        return Edit(slip, ((span, new_text),), Node(op, args))

    def becomes(slip: Slip, new_text: str, node: int, span: Span = expr.span) -> Edit:
        return edit(slip, new_text, Op.ADD, node, numbers[0], span=span)

    if expr.kind in (Kind.ADD, Kind.SUB):
        left, right = expr.args
        between = Span(expr.span.source, left.span.end, right.span.start)
        sign, op = ("-", Op.SUB) if expr.kind is Kind.ADD else ("+", Op.ADD)
        yield edit(Slip.OPERATOR, re.sub(r"[-+−–‐‑]", sign, _text(between), count=1), op, *site.operands, span=between)
        yield becomes(Slip.EXTRA_TERM, "", site.operands[0], replace(between, end=right.span.end))
    elif expr.kind is Kind.NEG:
        yield becomes(Slip.OPERATOR, _text(expr.args[0].span), site.operands[0])
    elif expr.kind is Kind.NAME:
        yield from (becomes(Slip.NAME, name, node) for name, node in site.scope.items() if name != expr.name)
        if parent is None or parent.kind is not Kind.POWER:
            yield edit(Slip.POWER, f"{text}^2", Op.SQUARE, site.value)
    elif expr.kind is Kind.NUMBER:
        yield from (becomes(Slip.NUMBER, str(n), numbers[n]) for n in NUMBERS[1:] if n != expr.number)
        if parent is None or parent.kind not in (Kind.MUL, Kind.DIV):
            yield becomes(Slip.NUMBER, "1", numbers[1])
    elif expr.kind is Kind.POWER and isinstance(power := exponent_in_p(expr), int):
        base = expr.args[0].span
        suffix = Span(base.source, base.end, expr.args[1].span.end)
        yield becomes(Slip.POWER, "", site.operands[0], suffix)
        yield edit(Slip.POWER, f"^{power + 1}", Op.MUL, site.value, site.operands[0], span=suffix)
        if power > 2:
            yield edit(Slip.POWER, "^2", Op.SQUARE, site.operands[0], span=suffix)
    elif expr.kind in (Kind.MUL, Kind.DIV):
        left, right = expr.args
        if expr.kind is Kind.MUL and left.kind is Kind.NUMBER:
            yield becomes(Slip.FACTOR, "", site.operands[1], replace(left.span, end=right.span.start))
        if right.kind is Kind.NUMBER:
            yield becomes(Slip.FACTOR, "", site.operands[0], replace(right.span, start=left.span.end))

    # A sign or a factor goes on a whole term, and a square on a whole bracket.
    is_sum = expr.kind in (Kind.ADD, Kind.SUB)
    bracketed = not expr.args or expr.span.start < expr.args[0].span.start
    if is_sum and bracketed and (parent is None or parent.kind is not Kind.POWER):
        yield edit(Slip.POWER, f"{text}^2", Op.SQUARE, site.value)
    if (
        parent is None
        or parent.kind in (Kind.CALL, Kind.POWER)
        or (parent.kind in (Kind.ADD, Kind.SUB) and (bracketed or not is_sum))
    ):
        term = f"({text})" if is_sum and not bracketed else text
        whole = "({})" if parent and parent.kind is Kind.POWER else "{}"
        if parent is None or parent.kind is Kind.CALL or expr is parent.args[0]:
            yield edit(Slip.SIGN, whole.format(f"-{term}"), Op.NEG, site.value)
        for k in FACTORS:
            yield edit(Slip.FACTOR, whole.format(f"{k}*{term}"), Op.MUL, site.value, numbers[k])
            yield edit(Slip.FACTOR, whole.format(f"{term}/{k}"), Op.MUL, site.value, numbers[Fraction(1, k)])


def added_terms(site: Site, _numbers: Mapping[int | Fraction, int]) -> Iterator[Edit]:
    end = replace(site.expr.span, start=site.expr.span.end)
    for name, node in site.scope.items():
        for sign, op in (("+", Op.ADD), ("-", Op.SUB)):
            yield Edit(Slip.MISSING_TERM, ((end, f" {sign} {name}"),), Node(op, (site.value, node)))
