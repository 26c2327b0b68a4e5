"""Places the reductions: gives each step the level that makes the whole kernel cheapest.

Laziness does not always pay. A value left large saves its own reduction and makes those of its readers dearer, so
this is a search: simulated annealing from the eager placement, priced by the representation itself. Every
placement that it visits is correct. Lowering computes the exact bounds afresh, so rough ones are enough here.
"""

import heapq
import math
import random
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from mumford.compiler.field.representation import Double, Element, Level, Representation
from mumford.compiler.steps.lower import lower_step
from mumford.compiler.steps.program import Kind, Steps

REACH = 48  # a change that alters the bounds of more steps than this is not followed, which keeps the search linear
SWEEPS = 12
HEAT = 1.0  # at the start, in units of cost


@dataclass(frozen=True)
class Placement:
    levels: tuple[Level, ...]
    costs: tuple[float, ...]
    sizes: tuple[int, ...]  # in words


@dataclass(frozen=True, slots=True)
class Priced:
    cost: float
    value: Element
    shape: int  # equal for values of the same type and roughly the same bounds
    size: int


class Search:
    def __init__(self, program: Steps, field: Representation) -> None:
        self.program = program
        self.field = field
        self.users = program.users()
        self.levels = [Level.TIGHT] * len(program.steps)
        self.shapes: dict[Hashable, int] = {}
        self.prices: dict[Hashable, Priced] = {}
        self.priced: list[Priced] = []
        for index in range(len(program.steps)):
            self.priced.append(self.price(index))

    def price(self, index: int) -> Priced:
        step, level, field = self.program.steps[index], self.levels[index], self.field
        squared = len(set(step.args)) < len(step.args)
        key = (step.kind, step.coefficients, squared, level, *[self.priced[arg].shape for arg in step.args])
        if key not in self.prices:
            # Equal prices are one object, and must not pass for a square.
            values = {arg: type(x := self.priced[arg].value)(x.parts) for arg in step.args}
            cost, value = field.b.price(lambda: lower_step(field, step, values, level))
            shape = self.shapes.setdefault((isinstance(value, Double), field.shape(value)), len(self.shapes))
            size = sum(len(part.words) for part in value.parts)
            self.prices[key] = Priced(cost + field.b.machine.costs.spill * size, value, shape, size)
        return self.prices[key]

    def allowed(self) -> dict[int, list[Level]]:
        """The levels that each step may take, if it has a choice."""
        steps, results = self.program.steps, set(self.program.results())
        return {
            index: list(Level) if all(steps[user].kind is Kind.SUM for user in users) else [Level.LOOSE, Level.TIGHT]
            for index, users in enumerate(self.users)
            if steps[index].args and index not in results
        }

    def attempt(self, change: Mapping[int, Level], tolerance: float) -> float:
        """Makes a change unless it costs more than the tolerance. Returns what it cost."""
        old_levels = {index: self.levels[index] for index in change}
        old_prices: dict[int, Priced] = {}
        for index, level in change.items():
            self.levels[index] = level
        queue, delta = sorted(change), 0.0
        while queue and len(old_prices) < REACH:
            index = heapq.heappop(queue)
            if index not in old_prices:
                old = old_prices[index] = self.priced[index]
                new = self.priced[index] = self.price(index)
                delta += new.cost - old.cost
                if new.shape != old.shape:
                    for user in self.users[index][: REACH + 1]:
                        heapq.heappush(queue, user)
        if not queue and delta <= tolerance:
            return delta
        for index, level in old_levels.items():
            self.levels[index] = level
        for index, old in old_prices.items():
            self.priced[index] = old
        return 0.0

    def anneal(self, seed: int) -> None:
        steps, allowed, rng = self.program.steps, self.allowed(), random.Random(seed)
        for sweep in range(SWEEPS):
            heat = HEAT * max(0.0, 1 - sweep / (SWEEPS - 3))
            for index, step in enumerate(steps):
                changes = [{index: level} for level in allowed.get(index, ()) if level != self.levels[index]]
                # One unreduced term gains little. The gain comes when all the terms of a sum share a reduction.
                if step.kind is Kind.SUM:
                    changes.append({arg: allowed[arg][0] for arg in step.args if arg in allowed})
                # Often only one factor of a product can afford to be loose, so they trade places.
                if step.kind is Kind.PRODUCT and all(arg in allowed for arg in step.args):
                    changes.append(
                        {arg: self.levels[other] for arg, other in zip(step.args, step.args[::-1], strict=True)}
                    )
                for change in changes:
                    self.attempt(change, -heat * math.log(1 - rng.random()) - 1e-6)

    def placement(self) -> Placement:
        return Placement(tuple(self.levels), tuple(x.cost for x in self.priced), tuple(x.size for x in self.priced))


def place_reductions(program: Steps, field: Representation, lazy: bool, seed: int = 0) -> Placement:
    """Afterwards every factor is at least LOOSE and every output TIGHT. Unless `lazy`, everything is TIGHT."""
    search = Search(program, field)
    if lazy:
        search.anneal(seed)
    return search.placement()
