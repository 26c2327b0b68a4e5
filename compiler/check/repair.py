"""Searching for one small edit that makes a wrong formula right.

The body is lowered again with a node of its own for every subexpression, so that an edit is the replacement of one
node, and trying it costs only the nodes downstream. An edit that survives on one failing input is then made to the
text, which is loaded and checked from scratch: whatever is reported is right as it is printed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher, unified_diff
from enum import IntEnum
from fractions import Fraction
from itertools import combinations, product
from random import Random

from mumford.compiler.check.checker import check_formula, trials
from mumford.compiler.check.trial import Trial
from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.evaluate import recompute, trace
from mumford.compiler.graph.nodes import Node, Op
from mumford.compiler.laws.formula import Formula
from mumford.compiler.laws.header import visible_constants
from mumford.compiler.laws.library import load_text
from mumford.compiler.laws.lower import Lowering, Result
from mumford.compiler.laws.solve import Condition
from mumford.dsl import syntax
from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.expressions import exponent
from mumford.dsl.polynomial import Polynomial, Quotient
from mumford.dsl.syntax import Expr, Kind

SIEVE_BITS = 60
LARGEST_FORMULA = 2000  # operations
DEEPEST_CALLS = 10
WORK = 20_000_000  # nodes to evaluate in one search
SHOWN = 4
NUMBERS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 18, 24, 27, 32, 64)
FACTORS = (2, 3, 4, 8)
ASSUMED_VALUES = (0, 1, -1, -3)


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
class Repair:
    description: str
    span: Span
    text: str  # the whole file, repaired

    def diff(self) -> str:
        path, before = self.span.source.path, self.span.source.text
        return "\n".join(unified_diff(before.split("\n"), self.text.split("\n"), path, path, n=0, lineterm=""))


@dataclass(frozen=True)
class _Edit:
    slip: Slip
    changes: tuple[tuple[Span, str], ...]
    node: Node = Node(Op.INPUT)  # the edited subexpression, if one is, in terms of earlier nodes


@dataclass(frozen=True)
class _Site:
    """A subexpression, as lowered once. A helper that is called twice has two sites for each."""

    expr: Expr
    node: int  # a copy of `value` that only this subexpression's parent reads
    value: int
    operands: tuple[int, ...]
    scope: Mapping[str, int]
    statement: syntax.Assignment
    parent: Expr | None


class _Tracing(Lowering):
    """Records sites, in the formula and in the helpers of its file that have no claim to be checked against."""

    def __init__(self, formula: Formula, constants: Mapping[str, int], caller: "_Tracing | None" = None) -> None:
        super().__init__(formula.name, visible_constants(formula.syntax, formula.namespace), formula.namespace)
        self.known = constants
        self.sites: list[_Site] = caller.sites if caller else []
        self.builder: Builder = caller.builder if caller else self.builder
        self.numbers = {n: self.builder.literal(n) for n in (0, *NUMBERS, *(Fraction(1, k) for k in FACTORS))}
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
        self.sites.append(_Site(expr, node, value, operands, self.scope, self.statement, self.parents.get(expr)))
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
        inner = _Tracing(callee, self.known, self)
        inner.values = {operand.name: nodes[0] for operand, nodes in zip(callee.inputs, arguments, strict=True)}
        for statement in callee.syntax.body:
            if isinstance(statement, syntax.Assignment):
                inner.assignment(statement)
        return [(inner.values[operand.name],) for operand in callee.outputs]


def find_repairs(formula: Formula) -> list[Repair]:
    """The likeliest single edits after which the formula computes what it says."""
    if formula.size > LARGEST_FORMULA:
        return []
    trial = next((trial for trial in trials(formula, Random(formula.text), SIEVE_BITS, 2) if trial.wrong), None)
    if trial is None:
        return []
    search = _Search(formula, trial)
    edits = [*search.surviving(missing_terms=False), *search.swaps()]
    edits = edits or [*search.surviving(missing_terms=True), *_assumptions(formula)]

    confirmed = []
    for edit in sorted(edits, key=_likelihood)[: 3 * SHOWN]:
        repair = _made(edit)
        with suppress(MumfordError):
            path, folder = formula.span.source.path, formula.namespace.folder
            verdict = check_formula(load_text(repair.text, path, reserved=True, folder=folder).formula(formula.name))
            if verdict.counterexample is None:
                confirmed.append((verdict.ok, repair))
    best = max((ok for ok, _ in confirmed), default=False)  # one that also meets the stated cost beats all others
    return [repair for ok, repair in confirmed if ok == best][:SHOWN]


class _Search:
    def __init__(self, formula: Formula, trial: Trial) -> None:
        self.formula, self.trial, self.p = formula, trial, trial.setting.p
        self.constants = dict(trial.setting.constants)
        with suppress(MumfordError):  # the misprint may have replaced the only use of a derived constant
            visible = visible_constants(formula.syntax, formula.namespace)
            self.constants = visible.solve(self.p, None, self.constants) | self.constants

        self.tracing = _Tracing(formula, self.constants)
        self.tracing.run(formula.inputs, formula.outputs, formula.syntax.body)
        self.graph = self.tracing.builder.finish()
        self.values = trace(self.graph, self.p, trial.arguments, self.constants)
        self.outputs = [[node for node in output.nodes if node is not None] for output in self.graph.outputs]
        self.work = 0

        tests = [
            (index, part)
            for index, operand in enumerate(formula.outputs)
            if operand.system or operand.name in formula.vanishing
            for part in (trial.targets[operand.name].parts if operand.system else [0])
        ]
        self.passing = [test for test in tests if self._meets([test], self.values)]
        self.tests = [test for test in tests if test not in self.passing] + self.passing

    def _meets(self, tests: Sequence[tuple[int, int]], values: Sequence[int] | Mapping[int, int]) -> bool:
        for index, part in tests:
            operand, result = self.formula.outputs[index], [values[node] for node in self.outputs[index]]
            if not (self.trial.targets[operand.name].meets(part, result) if operand.system else result == [0]):
                return False
        return True

    def surviving(self, missing_terms: bool) -> list[_Edit]:
        """Of the edits that give one statement the same value, only those of the likeliest kind."""
        instances = defaultdict(list)
        for site in self.tracing.sites:
            instances[site.expr].append(site)
        statements = defaultdict(list)
        for sites in instances.values():
            if self.work < WORK and (sites[0].parent is None or not missing_terms):
                statements[sites[0].statement].extend(self._try(sites, missing_terms))

        edits = []
        for found in statements.values():
            likeliest = min((edit.slip for edit in found), default=None)
            edits += [edit for edit in found if edit.slip == likeliest]
        return edits

    def _try(self, sites: Sequence[_Site], missing_terms: bool) -> Iterator[_Edit]:
        changed, cone = {site.node for site in sites}, []
        for index in range(sites[0].node, len(self.graph.nodes)):
            node = self.graph.nodes[index]
            if index in changed or not changed.isdisjoint(node.args):
                changed.add(index)
                cone.append((index, node))
        places = [next(i for i, (index, _) in enumerate(cone) if index == site.node) for site in sites]
        values = list(self.values)

        def run(nodes: Sequence[Node]) -> list[int]:
            for place, site, node in zip(places, sites, nodes, strict=True):
                cone[place] = site.node, node
            recompute(cone, values, self.p, self.constants)
            self.work += len(cone)
            return values

        # If any other value here spoils what is right already, then at most its sign can be at fault.
        run([Node(Op.LITERAL, value=Fraction(self.p // 3))] * len(sites))
        if all(values[node] == self.values[node] for node in self.outputs[self.tests[0][0]]):
            return
        only_signs = not self._meets(self.passing, values)

        propose = _missing_terms if missing_terms else _edits
        for edits in zip(*(propose(site, self.tracing.numbers) for site in sites), strict=True):
            if only_signs and edits[0].slip is not Slip.SIGN and edits[0].slip is not Slip.NAME:
                continue
            if only_signs and edits[0].slip is Slip.NAME:
                ours, theirs = self.values[sites[0].node], self.values[edits[0].node.args[0]]
                if (ours + theirs) % self.p:
                    continue
            if self._meets(self.tests, run([edit.node for edit in edits])):
                yield edits[0]

    def swaps(self) -> Iterator[_Edit]:
        """Two names in the header's outputs, exchanged."""
        spans, nodes = defaultdict(list), {}
        for parameter, output in zip(self.formula.syntax.outputs, self.outputs, strict=True):
            for arg, node in zip(parameter.type.args if parameter.type else (), output, strict=False):
                if arg.kind is Kind.NAME:
                    spans[arg.name].append(arg.span)
                    nodes[arg.name] = node
        for first, second in combinations(spans, 2):
            values = list(self.values)
            values[nodes[first]], values[nodes[second]] = values[nodes[second]], values[nodes[first]]
            if self._meets(self.tests, values):
                changes = [(span, second) for span in spans[first]] + [(span, first) for span in spans[second]]
                yield _Edit(Slip.SWAP, tuple(changes))


def _text(span: Span) -> str:
    return span.source.text[span.start : span.end]


def _edits(site: _Site, numbers: Mapping[int | Fraction, int]) -> Iterator[_Edit]:
    expr, parent, text = site.expr, site.parent, _text(site.expr.span)

    def edit(slip: Slip, new_text: str, op: Op, *args: int, span: Span = expr.span) -> _Edit:
        return _Edit(slip, ((span, new_text),), Node(op, args))

    def becomes(slip: Slip, new_text: str, node: int, span: Span = expr.span) -> _Edit:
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
    elif expr.kind is Kind.POWER:
        base, power = expr.args[0].span, exponent(expr)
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


def _missing_terms(site: _Site, _numbers: Mapping[int | Fraction, int]) -> Iterator[_Edit]:
    end = replace(site.expr.span, start=site.expr.span.end)
    for name, node in site.scope.items():
        for sign, op in (("+", Op.ADD), ("-", Op.SUB)):
            yield _Edit(Slip.MISSING_TERM, ((end, f" {sign} {name}"),), Node(op, (site.value, node)))


def _assumptions(formula: Formula) -> Iterator[_Edit]:
    """A special value of one curve constant, for which the formula is right as it stands."""
    claims = [clause for clause in formula.syntax.clauses if isinstance(clause, syntax.Computes)]
    last = claims[-1].equations[-1].span
    for name, value in product(formula.model.constants[:16] if formula.model else (), ASSUMED_VALUES):
        condition = Condition(Quotient(Polynomial.variable(name) - Polynomial.number(value)), last, (name,))
        constants = replace(formula.constants, conditions=(*formula.constants.conditions, condition))
        with suppress(MumfordError):
            if not any(t.wrong for t in trials(replace(formula, constants=constants), Random(0), SIEVE_BITS, 1)):
                change = replace(last, start=last.end), f"\n    assume {name} = {value}"
                yield _Edit(Slip.ASSUMPTION, (change,))


def _likelihood(edit: _Edit) -> tuple[Slip, float, int]:
    """Among edits of one kind, the one that changes the text least, and then the first in the file."""
    span, text = edit.changes[0]
    return edit.slip, -SequenceMatcher(None, _text(span), text).ratio(), span.start


def _made(edit: _Edit) -> Repair:
    first, new = edit.changes[0]
    text = first.source.text
    for span, replacement in sorted(edit.changes, key=lambda change: -change[0].start):
        text = text[: span.start] + replacement + text[span.end :]
    old, new = syntax.text_of(first), " ".join(new.split())
    if edit.slip is Slip.SWAP:
        description = f"swap the outputs {old} and {new}"
    else:
        description = f"write `{new}` for `{old}`" if old and new else f"add `{new}`" if new else f"drop `{old}`"
    return Repair(description, first, text)
