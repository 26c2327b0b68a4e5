"""Derives formulas for a coordinate system. The steps, each in the module of its name:

1. `laws` finds the affine formulas, `scalings` reads the system, and `tasks` pairs them with an operation.
2. `reading` turns a task into a `program` of sums, in one way for each setting of the switches.
3. `clearing` takes the denominators out of those, and `chains` finds products for what remains. That is a plan.
4. `search` keeps the cheapest plan, and improves it by `moves` if there is effort to spend.
5. `emitting` makes it a network, and `body` and `text` write that down. It is then read like any other formula.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from mumford.compiler.check.checker import require_correct
from mumford.compiler.groups.family import EDWARDS_HINT, Family
from mumford.compiler.language.formula import Formula, Namespace
from mumford.compiler.language.loader import load
from mumford.compiler.language.module import define
from mumford.compiler.language.system import System
from mumford.compiler.rewrite import forms
from mumford.compiler.rewrite.derive import text
from mumford.compiler.rewrite.derive.emitting import network_of
from mumford.compiler.rewrite.derive.laws import Law, laws_among, require_rational, stated_law
from mumford.compiler.rewrite.derive.monomials import HIGHEST_POWER, MOST_ATOMS, TooLarge
from mumford.compiler.rewrite.derive.scalings import Scalings
from mumford.compiler.rewrite.derive.search import best_candidate
from mumford.compiler.rewrite.derive.tasks import Operation, Task
from mumford.compiler.rewrite.network import Network
from mumford.dsl.diagnostics import MumfordError, Source
from mumford.dsl.parser import parse_file

SHIPPED_LAWS = {1: ["genus1/affine.law"], 2: ["genus2/affine.law", "genus2/splitting.law"], 3: ["genus3/affine.law"]}


@dataclass(frozen=True)
class Derivation:
    task: Task
    network: Network

    @cached_property
    def formula(self) -> Formula:
        """Over the very systems of the task."""
        task, system = self.task, self.task.scalings.system
        systems = {point.scalings.system.name: point.scalings.system for point in task.inputs}
        lines = [*text.preamble(task.family, system), "", *text.formula(task, self.network), ""]
        namespace = Namespace(Path(), systems.get, systems.keys)
        source = Source(f"<derived for {system.name}>", "\n".join(lines))
        define(namespace, parse_file(source), [], reserved=True, systems={})
        (formula,) = namespace.own.values()
        assert isinstance(formula, Formula)
        return replace(formula, graph=formula.graph.traced_to(task.law.span))

    def traded(self) -> "Derivation":
        """In its trade-off form."""
        return replace(self, network=Network(forms.derive(self.formula, "tradeoff", exact=False).graph))


def plan_tasks(
    system: System,
    operations: Sequence[Operation],
    formulas: Sequence[Formula],
    suits: Callable[[Family], bool] = lambda _: True,
) -> list[list[Task]]:
    """For each operation, a task for each affine formula to try: those among `formulas`, or else the shipped ones.

    All are for one family of curves. That is the system's own if they hold on all of it, and if it `suits` the caller.
    """
    scalings = Scalings.of(system)
    laws = [_laws_for(operation, system, formulas) for operation in operations]
    others = [] if system.constants.names else [law.family for each in laws for law in each]
    families = [system.family, *others]
    for family in sorted(families, key=lambda family: not suits(family)):
        holding = [[law for law in each if law.constants_on(family) is not None] for each in laws]
        if all(holding):
            pairs = zip(operations, holding, strict=True)
            return [[Task.of(operation, law, family, scalings) for law in each] for operation, each in pairs]
    law = next(law for each in laws for law in each if law.constants_on(system.family) is None)
    message = f"`{system.name}` is for the curves {system.family}, and `{law.title}` holds on {law.family}"
    raise MumfordError(message, system.span, "give affine formulas for the system's curves, with the same `curve` line")


def derive_formula(tasks: Sequence[Task], effort: int = 0, seed: int = 0) -> Derivation:
    """The cheapest that is found from any of the tasks. It is not checked yet."""
    law, system = tasks[0].law, tasks[0].scalings.system
    try:
        best = best_candidate(tasks, effort, seed)
    except TooLarge:
        limits = f"{MOST_ATOMS:,} sums and exponents of {HIGHEST_POWER:,}"
        raise MumfordError(
            f"deriving `{system.name}` from {law.title} passes the limits of {limits}", law.span
        ) from None
    except ZeroDivisionError:
        hint = None if law.formula else "state the double too, in a line `2*(x1, y1) = ...`"
        message = f"{law.title} divides by 0 in every {tasks[0].operation.title}"
        raise MumfordError(message, law.span, hint) from None
    return Derivation(best.task, network_of(best.plan))


def _laws_for(operation: Operation, system: System, formulas: Sequence[Formula]) -> list[Law]:
    family, degrees = system.family, operation.degrees(system)
    if 0 in degrees:
        raise MumfordError(f"there are no halves in genus 1, for which `{system.name}` is", system.span)
    laws = list(laws_among(formulas, system, degrees))
    if not laws and family.law:
        laws = [stated_law(family, len(degrees))]
    for law in laws:
        require_rational(law)
        if law.formula:
            require_correct(law.formula)
    for file in SHIPPED_LAWS.get(system.genus, ()) if family.shape else ():
        laws = laws or list(laws_among(load([]).shipped(file), system, degrees))
    if not laws:
        message = f"there is no affine formula from which to derive the {operation.title} in `{system.name}`"
        hint = "write one with a `computes` clause, in a system that has no denominators"
        if not family.shape:
            hint = f"state the curve's law in a `law` block; {EDWARDS_HINT}"
        raise MumfordError(message, system.span, hint)
    return laws
