"""Finding the first statement at which a wrong formula parts from a right one.

Both run on the same inputs modulo a large prime, so equal values are equal expressions, whatever their names and order.
"""

from dataclasses import dataclass, replace
from random import Random

from mumford.compiler.algebra.field import Element
from mumford.compiler.check.checker import PRIME_BITS, curves_to_try, trials
from mumford.compiler.check.trial import Situation, Trial
from mumford.compiler.graph.evaluate import trace
from mumford.compiler.graph.nodes import Op, ancestors
from mumford.compiler.groups.group import Undefined
from mumford.compiler.language.formula import Assigned, Formula
from mumford.dsl.diagnostics import MumfordError


@dataclass(frozen=True)
class Divergence:
    statement: Assigned
    counterpart: Assigned | None  # the right formula's statement that is nearest in meaning, or else in name
    is_negated: bool  # the two values are each other's negatives


def first_divergence(formula: Formula, reference: Formula) -> Divergence | None:
    """The first statement with a value that `reference`, which is right, lacks, and that leads to none which it has."""
    constants, symbols = formula.constants.merge(reference.constants, formula.span)
    runs = list(
        trials(replace(formula, constants=constants), Random(formula.text), PRIME_BITS[0], curves_to_try(formula, 1))
    )
    trial = next((run for run in runs if run.wrong), runs[0])
    if formula.has_tests and not trial.wrong:
        formula, reference = _with_both_sides(formula), _with_both_sides(reference)
        trial = replace(trial, situation=replace(trial.situation, formula=formula))
    ours, field = trial.values, trial.situation.field
    theirs = _run_reference(reference, {name: trial.situation.constants[s] for name, s in symbols.items()}, trial)

    named = {theirs[assigned.node]: assigned for assigned in reversed(reference.assignments)}
    # A statement may hold what the reference leaves unnamed, but not when that is a named value before its sign.
    known = {value for value in theirs if value in named or field.reduce(-value) not in named}
    graph = formula.graph
    vindicated = ancestors(graph, {a.node for a in formula.assignments if ours[a.node] in known and ours[a.node] != 0})
    live = ancestors(graph, {node for output in graph.outputs for node in output.nodes})

    for position, statement in enumerate(formula.assignments):
        if statement.node in live and statement.node not in vindicated and graph.nodes[statement.node].args:
            if negated := named.get(field.reduce(-ours[statement.node])):
                return Divergence(statement, negated, is_negated=True)
            earlier = sum(assigned.name == statement.name for assigned in formula.assignments[:position])
            namesakes = [assigned for assigned in reference.assignments if assigned.name == statement.name]
            return Divergence(statement, namesakes[min(earlier, len(namesakes) - 1)] if namesakes else None, False)
    return None


def _with_both_sides(formula: Formula) -> Formula:
    """Each select gives the sum of its choices, so that a side which random inputs never take shows in the values."""
    nodes = (replace(n, op=Op.ADD, args=n.args[1:]) if n.op is Op.SELECT else n for n in formula.graph.nodes)
    return replace(formula, graph=replace(formula.graph, nodes=tuple(nodes)))


def _run_reference(reference: Formula, constants: dict[str, Element], trial: Trial) -> list[Element]:
    """The reference's values on the trial's points, with the same denominators wherever the headers allow."""
    formula = trial.situation.formula
    unlike = MumfordError(f"`{formula.name}` and `{reference.name}` take different inputs", formula.span)
    if len(formula.inputs) != len(reference.inputs):
        raise unlike
    situation = Situation(reference, constants, trial.situation.group)
    named: dict[str, Element] = {}
    arguments = []
    for ours, theirs, values in zip(formula.inputs, reference.inputs, trial.arguments, strict=True):
        if ours.system and theirs.system:
            mine = dict(zip(ours.system.coordinates, values, strict=True))
            free = dict(zip(theirs.system.free, (mine[name] for name in ours.system.free), strict=False))
            pairs = zip(theirs.coordinates, theirs.system.coordinates, strict=True)
            wanted = {name: free[declared] for name, declared in pairs if isinstance(name, str) and declared in free}
            try:
                values = situation.represent(theirs, trial.points[ours.name], wanted | named, Random(0))
            except Undefined:
                raise unlike from None
        elif ours.system or theirs.system:
            raise unlike
        named.update(
            (name, value) for name, value in zip(theirs.coordinates, values, strict=True) if isinstance(name, str)
        )
        arguments.append(values)
    return trace(reference.graph, situation.field, arguments, constants)
