"""Searching for one small edit that makes a wrong formula right.

Every edit is tried on one failing input. One that survives is then made to the text, which is loaded and checked from
scratch: whatever is reported is right as it is printed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import unified_diff
from fractions import Fraction
from itertools import combinations, product
from random import Random

from mumford.compiler.algebra.equations import Condition
from mumford.compiler.algebra.field import Element
from mumford.compiler.check.checker import check_formula, curves_to_try, trials
from mumford.compiler.check.edits import Edit, Site, Slip, Tracing, added_terms, small_edits
from mumford.compiler.check.sides import try_rare_sides
from mumford.compiler.check.trial import Trial
from mumford.compiler.graph.evaluate import recompute, trace
from mumford.compiler.graph.nodes import Node, Op
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.header import visible_constants
from mumford.compiler.language.loader import load_text
from mumford.dsl import syntax
from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.polynomial import Polynomial, Quotient
from mumford.dsl.syntax import Kind

SIEVE_BITS = 60
TINY_SIEVES = 4  # failures on tiny curves, on any one of which many edits would be right by chance
LARGEST_FORMULA = 2000  # operations
WORK = 20_000_000  # nodes to evaluate in one search
SHOWN = 4
ASSUMED_VALUES = (0, 1, -1, -3)


@dataclass(frozen=True)
class Repair:
    description: str
    span: Span
    text: str  # the whole file, repaired

    def diff(self) -> str:
        path, before = self.span.source.path, self.span.source.text
        return "\n".join(unified_diff(before.split("\n"), self.text.split("\n"), path, path, n=0, lineterm=""))


def find_repairs(formula: Formula) -> list[Repair]:
    """The likeliest single edits after which the formula computes what it says."""
    if formula.size > LARGEST_FORMULA or formula.needs_extension:  # the search computes in a prime field
        return []
    searches = [_Search(formula, trial) for trial in _failures(formula)]
    if not searches:
        return []
    edits = _likeliest(_common([search.surviving(missing_terms=False) for search in searches]))
    edits += searches[0].swaps()
    if not edits:
        edits = _likeliest(_common([search.surviving(missing_terms=True) for search in searches]))
        edits += _assumptions(formula)

    confirmed = []
    for edit in sorted(edits, key=Edit.rank)[: 3 * SHOWN]:
        repair = _made(edit)
        with suppress(MumfordError):
            path, folder = formula.span.source.path, formula.namespace.folder
            repaired = load_text(repair.text, path, reserved=True, folder=folder, field=formula.namespace.extension)
            verdict = check_formula(repaired.formula(formula.name))
            if verdict.counterexample is None:
                confirmed.append((verdict.ok, repair))
    best = max((ok for ok, _ in confirmed), default=False)  # one that also meets the stated cost beats all others
    return [repair for ok, repair in confirmed if ok == best][:SHOWN]


def _failures(formula: Formula) -> Sequence[Trial]:
    passed = []
    for trial in trials(formula, Random(formula.text), SIEVE_BITS, curves_to_try(formula, 2)):
        if trial.wrong:
            return [trial]
        passed.append(trial)
    failures = try_rare_sides(formula, passed).failures
    return failures[:: max(1, len(failures) // TINY_SIEVES)][:TINY_SIEVES]


_ByStatement = dict[syntax.Assignment, list[Edit]]


def _common(found: Sequence[_ByStatement]) -> _ByStatement:
    first, *others = found
    changes = [{edit.changes for edits in other.values() for edit in edits} for other in others]
    return {key: [edit for edit in edits if all(edit.changes in c for c in changes)] for key, edits in first.items()}


def _likeliest(statements: _ByStatement) -> list[Edit]:
    """Of the edits that give one statement the same value, only those of the likeliest kind."""
    edits = []
    for found in statements.values():
        likeliest = min((edit.slip for edit in found), default=None)
        edits += [edit for edit in found if edit.slip == likeliest]
    return edits


class _Search:
    def __init__(self, formula: Formula, trial: Trial) -> None:
        self.formula, self.trial, self.field = formula, trial, trial.situation.field
        self.constants = dict(trial.situation.constants)
        with suppress(MumfordError):  # the misprint may have replaced the only use of a derived constant
            visible = visible_constants(formula.syntax, formula.namespace)
            self.constants = visible.solve(self.field, None, self.constants) | self.constants

        self.tracing = Tracing(formula, self.constants)
        self.tracing.run(formula.inputs, formula.outputs, formula.syntax.body)
        self.graph = self.tracing.builder.finish()
        self.values = trace(self.graph, self.field, trial.arguments, self.constants)
        self.outputs = [[node for node in output.nodes if node is not None] for output in self.graph.outputs]
        self.work = 0

        tests = [
            (index, part)
            for index, operand in enumerate(formula.outputs)
            if formula.is_claimed(operand)
            for part in (trial.targets[operand.name].parts if operand.system else [0])
        ]
        self.passing = [test for test in tests if self._meets([test], self.values, self.outputs)]
        self.tests = [test for test in tests if test not in self.passing] + self.passing

    def _meets(
        self, tests: Sequence[tuple[int, int]], values: Sequence[Element], outputs: Sequence[Sequence[int]]
    ) -> bool:
        for index, part in tests:
            operand, result = self.formula.outputs[index], [values[node] for node in outputs[index]]
            if operand.system:
                if not self.trial.targets[operand.name].meets(part, result):
                    return False
            elif operand.name in self.trial.situation.wrong_elements([[values[n] for n in nodes] for nodes in outputs]):
                return False
        return True

    def _judged_with(self, index: int) -> list[int]:
        """The nodes of an output, and of the other members of its ratio."""
        operand, meanings = self.formula.outputs[index], self.formula.computed_elements
        others = {name for meaning in meanings if operand.name in meaning.names for name in meaning.names}
        judged = (i for i, output in enumerate(self.formula.outputs) if i == index or output.name in others)
        return [node for i in judged for node in self.outputs[i]]

    def surviving(self, missing_terms: bool) -> _ByStatement:
        instances = defaultdict(list)
        for site in self.tracing.sites:
            instances[site.expr].append(site)
        statements: _ByStatement = defaultdict(list)
        for sites in instances.values():
            if self.work < WORK and (sites[0].parent is None or not missing_terms):
                statements[sites[0].statement].extend(self._try(sites, missing_terms))
        return statements

    def _try(self, sites: Sequence[Site], missing_terms: bool) -> Iterator[Edit]:
        changed, cone = {site.node for site in sites}, []
        for index in range(sites[0].node, len(self.graph.nodes)):
            node = self.graph.nodes[index]
            if index in changed or not changed.isdisjoint(node.args):
                changed.add(index)
                cone.append((index, node))
        places = [next(i for i, (index, _) in enumerate(cone) if index == site.node) for site in sites]
        values = list(self.values)

        def run(nodes: Sequence[Node]) -> list[Element]:
            for place, site, node in zip(places, sites, nodes, strict=True):
                cone[place] = site.node, node
            recompute(cone, values, self.field, self.constants)
            self.work += len(cone)
            return values

        # If any other value here spoils what is right already, then only a name for its negative can help.
        run([Node(Op.LITERAL, value=Fraction(self.field.p // 3))] * len(sites))
        if all(values[node] == self.values[node] for node in self._judged_with(self.tests[0][0])):
            return
        only_signs = not self._meets(self.passing, values, self.outputs)
        negative = self.field.reduce(-self.values[sites[0].node])

        propose = added_terms if missing_terms else small_edits
        for edits in zip(*(propose(site, self.tracing.numbers) for site in sites), strict=True):
            nodes = [edit.node for edit in edits if edit.node]
            if only_signs and edits[0].slip is Slip.NAME and self.values[nodes[0].args[0]] != negative:
                continue
            if self._meets(self.tests, run(nodes), self.outputs):
                yield edits[0]

    def swaps(self) -> Iterator[Edit]:
        """Two names in the header's outputs, exchanged."""
        places = [
            (index, position, arg)
            for index, parameter in enumerate(self.formula.syntax.outputs)
            for position, arg in enumerate(parameter.type.args if parameter.type else ())
            if arg.kind is Kind.NAME
        ]
        for (i, m, first), (j, n, second) in combinations(places, 2):
            outputs = [list(output) for output in self.outputs]
            outputs[i][m], outputs[j][n] = outputs[j][n], outputs[i][m]
            if self._meets(self.tests, self.values, outputs):
                yield Edit(Slip.SWAP, ((first.span, second.name), (second.span, first.name)))


def _assumptions(formula: Formula) -> Iterator[Edit]:
    """A special value of one curve constant, for which the formula is right as it stands."""
    claims = [clause for clause in formula.syntax.clauses if isinstance(clause, syntax.Computes)]
    last = claims[-1].equations[-1].span
    for name, value in product(formula.family.constants[:16] if formula.family else (), ASSUMED_VALUES):
        condition = Condition(Quotient(Polynomial.variable(name) - Polynomial.number(value)), last, (name,))
        constants = replace(formula.constants, conditions=(*formula.constants.conditions, condition))
        with suppress(MumfordError):
            if not any(t.wrong for t in trials(replace(formula, constants=constants), Random(0), SIEVE_BITS, 1)):
                change = replace(last, start=last.end), f"\n    assume {name} = {value}"
                yield Edit(Slip.ASSUMPTION, (change,))


def _made(edit: Edit) -> Repair:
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
