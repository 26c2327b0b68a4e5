"""Ranking the systems with small weights for one curve, by formulas that are derived without a search.

In each, the powers of Z under the coefficients of u rise in equal steps, and those of v in the same steps. That takes
in homogeneous and Jacobian coordinates. Some also have a second denominator W for v, and keep its square.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from mumford.compiler.graph.estimate import Prices
from mumford.compiler.graph.optimise import optimise
from mumford.compiler.groups.family import Family
from mumford.compiler.groups.models import Model
from mumford.compiler.language.loader import load_text
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.derive import text
from mumford.compiler.rewrite.derive.formulas import derive_formula, plan_tasks
from mumford.compiler.rewrite.derive.tasks import DOUBLE, MIXED, Operation

FIRST_OF_U, FIRST_OF_V, STEPS = (1, 2), (1, 2, 3), (0, 1, 2)
FINALISTS = 6  # the systems with the cheapest doublings, whose additions are derived too


@dataclass(frozen=True)
class Weights:
    u: tuple[int, ...]  # from the highest coefficient down. In genus 1, that of x.
    v: tuple[int, ...]
    has_w: bool

    def __str__(self) -> str:
        return ", ".join(map(str, (*self.u, *self.v))) + " and W" * self.has_w

    def system(self, name: str, family: Family) -> System:
        genus = len(self.u)
        letters = "XY" if genus == 1 else "UV"
        names = [[letter + (str(power) if genus > 1 else "") for power in reversed(range(genus))] for letter in letters]
        u = _polynomial(names[0], [_power("Z", weight) for weight in self.u])
        v = _polynomial(names[1], [f"({_power('Z', n)}*W)" if self.has_w else _power("Z", n) for n in self.v])
        lines = [f"x = {u}", f"y = {v}"] if genus == 1 else [f"u = x^{genus} + {u}", f"v = {v}"]
        coordinates = [*names[0], *names[1], "Z", *(["W", "WW"] if self.has_w else [])]
        block = [f"# The weights {self}.", f"coordinates {name}({', '.join(coordinates)}) {{", *lines]
        block += ["WW = W^2", "}"] if self.has_w else ["}"]
        return load_text("\n".join([*text.curve(family), "", *block]), f"<weights {self}>").system(name)


@dataclass(frozen=True)
class Ranked:
    weights: Weights
    double: float  # on the curve, in products
    mixed: float


def ranked_weights(
    family: Family, models: Sequence[Model], prices: Prices, doublings: int, report: Callable[[Weights], None]
) -> list[Ranked]:
    """The best come first, for that many doublings to each addition. Some model must be of the family."""

    def price(weights: Weights, operation: Operation) -> float:
        report(weights)
        (tasks,) = plan_tasks(weights.system("Trial", family), [operation], [])
        formula, field = derive_formula(tasks).formula, prices.field
        curves = (model.curve for model in models if formula.applies(field, model.curve))
        return min(prices.of(optimise(formula.bind(field, curve), field)) for curve in curves)

    doubling = {weights: price(weights, DOUBLE) for weights in _small_weights(family.genus)}
    finalists = sorted(doubling, key=doubling.__getitem__)[:FINALISTS]
    ranked = [Ranked(weights, doubling[weights], price(weights, MIXED)) for weights in finalists]
    return sorted(ranked, key=lambda each: doublings * each.double + each.mixed)


def _small_weights(genus: int) -> Iterator[Weights]:
    for has_w, step, u, v in product((False, True), STEPS if genus > 1 else (0,), FIRST_OF_U, FIRST_OF_V):
        rises = [step * place for place in range(genus)]
        yield Weights(tuple(u + rise for rise in rises), tuple(v + rise for rise in rises), has_w)


def _power(name: str, exponent: int) -> str:
    return name if exponent == 1 else f"{name}^{exponent}"


def _polynomial(numerators: Sequence[str], denominators: Sequence[str]) -> str:
    terms = [f"{above}/{below}" for above, below in zip(numerators, denominators, strict=True)]
    powers = reversed(range(len(terms)))
    return " + ".join(f"{term}*{_power('x', n)}" if n else term for term, n in zip(terms, powers, strict=True))
