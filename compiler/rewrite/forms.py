"""Which form of a formula gets compiled: as written, traded for squares, or with its products restored.

A form is a Formula with another graph, so that later stages need not know of trade-offs.
"""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from mumford.compiler.algebra.field import Field
from mumford.compiler.graph.cost import Cost, count
from mumford.compiler.graph.estimate import Prices
from mumford.compiler.graph.nodes import Parameter
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import Definitions
from mumford.compiler.options import Schedule
from mumford.compiler.rewrite.freedom import Freedom
from mumford.compiler.rewrite.network import Network
from mumford.compiler.rewrite.tradeoff import finished, traded, untraded

MOST_NODES = 2000  # `auto` leaves a larger formula as it is written
WORTH = 0.98  # and also one whose cost it cannot bring below this share


def _as_published(cost: Cost) -> float:
    """How papers rank trade-offs, whatever the prime: a square is 0.8 of a product, and additions only break ties."""
    return cost.M + cost.D + 0.8 * cost.S + 0.001 * cost.a


def _tidied_cost(formula: Formula) -> Cost:
    """With no rewrite but the sharing that every form gets when it is compiled."""
    return count(Network(formula.graph).graph())


@lru_cache(maxsize=256)
def derive(formula: Formula, schedule: Schedule, exact: bool) -> Formula:
    """By rewriting alone. It is the formula itself if no rewrite applies. An `exact` one rescales no point."""
    freedom = Freedom() if exact else Freedom.of(formula)
    rewrite = traded if schedule == "tradeoff" else untraded
    network = rewrite(formula.graph, freedom)
    before, after = _tidied_cost(formula), count(network.graph())
    if (before.M, before.S) == (after.M, after.S):
        return formula
    origin = formula.graph.nodes[0].span or formula.span  # for a derived formula, the affine one that it came from
    graph = finished(network, formula.graph, freedom).traced_to(origin)
    return replace(formula, graph=graph, stated_cost=None, assignments=(), tradeoff_of=None, written=formula)


def stands_in_for(variant: Formula, formula: Formula) -> bool:
    """Whether it says that it is the formula's trade-off, and has the same header and assumptions."""
    is_named = variant.tradeoff_of == formula.name and variant.namespace.find(formula.name) is formula
    return is_named and bool(formula.computes) and _header(variant) == _header(formula)


def _header(formula: Formula) -> object:
    """All that a caller can tell of a formula without its body."""
    operands = [(operand.system, operand.fixed) for operand in (*formula.inputs, *formula.outputs)]
    unread = [[node is None for node in parameter.nodes] for parameter in formula.graph.inputs]
    claims = [formula.multiples(output.name) for output in formula.outputs]
    equations = formula.family and formula.family.equations
    conditions = {condition.value for condition in formula.constants.conditions}
    return operands, unread, claims, equations, conditions


@dataclass(frozen=True)
class FormChooser:
    schedule: Schedule
    field: Field | None = None  # without it, `auto` has no costs to go by and changes nothing
    picks: Mapping[str, Schedule] = dataclasses.field(default_factory=dict)  # what tuning found for `auto`, by formula
    small: bool = False  # whether `auto` takes the form with the fewest operations, and not the fastest

    def public(self, formula: Formula, definitions: Definitions) -> Formula:
        """For a kernel of its own, which under `auto` must return exactly the written values."""
        system = next((operand.system for operand in formula.inputs if operand.system), None)
        relatives = definitions.formulas_over(system) if system and self.schedule == "tradeoff" else ()
        form = self.form(formula, relatives, exact=self.schedule == "auto")
        return form if form is formula else _in_place_of(formula, form)

    def private(self, formulas: Sequence[Formula]) -> list[Formula]:
        """For a scalar multiplication, which takes any representative: one form of each, under a name that tells."""
        forms = []
        for formula in formulas:
            if not any(stands_in_for(formula, other) for other in formulas):
                form = self.form(formula, formulas, exact=False) if formula.computes else formula
                derived = form not in formulas
                suffix = "_traded" if form.cost.M < formula.cost.M else "_products"
                forms.append(replace(form, name=formula.name + suffix) if derived else form)
        return forms

    def form(self, formula: Formula, relatives: Iterable[Formula], exact: bool) -> Formula:
        schedule = self.picks.get(formula.name, "auto") if self.schedule == "auto" else self.schedule
        variants = [] if exact else [other for other in relatives if stands_in_for(other, formula)]
        if schedule == "tradeoff":
            forms = [*variants, derive(formula, schedule, exact)]
            return min(forms, key=lambda form: _as_published(form.cost))
        if schedule == "products":
            return derive(formula, schedule, exact)
        if schedule == "plain" or self.field is None or len(formula.graph.nodes) > MOST_NODES:
            return formula

        cycles = Prices(self.field, self.small).cycles
        forms = [*variants, derive(formula, "products", exact)]
        if cycles.product > 4 * cycles.addition:  # the least for which any trade saves a product
            forms.append(derive(formula, "tradeoff", exact))
        best = min(forms, key=lambda form: cycles.arithmetic(form.cost))
        if best is not formula and cycles.arithmetic(best.cost) < WORTH * cycles.arithmetic(_tidied_cost(formula)):
            return best
        return formula


def _in_place_of(formula: Formula, form: Formula) -> Formula:
    """The form's body, under the formula's name and with its parameters' names."""

    def renamed(parameters: Sequence[Parameter], like: Sequence[Parameter]) -> tuple[Parameter, ...]:
        return tuple(replace(new, name=old.name) for new, old in zip(parameters, like, strict=True))

    inputs = renamed(form.graph.inputs, like=formula.graph.inputs)
    outputs = renamed(form.graph.outputs, like=formula.graph.outputs)
    graph = replace(form.graph, name=formula.graph.name, inputs=inputs, outputs=outputs)
    return replace(formula, graph=graph, constants=form.constants, stated_cost=None, assignments=(), written=formula)
