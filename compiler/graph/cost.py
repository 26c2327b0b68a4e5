"""Counting a graph's operations as they are written: unused and repeated ones included.

Arithmetic on constants alone is done at build time, and is free. So are a select, `conj` and `frobenius`, which
cost nothing in a prime field. Of the operations that give flags, only `is_square` counts.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import IntEnum
from functools import lru_cache

from mumford.compiler.algebra.chains import addition_chain
from mumford.compiler.graph.nodes import POWERS, Graph, Op


@dataclass(frozen=True)
class Cost:
    M: int = 0  # products
    S: int = 0  # squares
    D: int = 0  # products with a named constant
    I: int = 0  # noqa: E741 (inversions)
    E: int = 0  # exponentiations whose length depends on the field: roots, `is_square`, and powers in p
    a: int = 0  # additions, subtractions, negations, and products with a literal

    def __str__(self) -> str:
        return " + ".join(f"{number}{unit}" for unit, number in asdict(self).items() if number) or "0"


class Known(IntEnum):
    """When a value is known."""

    LITERAL = 0
    AT_BUILD_TIME = 1
    AT_RUN_TIME = 2


def when_known(graph: Graph) -> list[Known]:
    leaves = dict.fromkeys((Op.LITERAL, Op.TRUE, Op.FALSE), Known.LITERAL) | {Op.CONSTANT: Known.AT_BUILD_TIME}
    known: list[Known] = []
    for node in graph.nodes:
        if node.args:
            known.append(max(known[arg] for arg in node.args))
        else:
            known.append(leaves.get(node.op, Known.AT_RUN_TIME))
    return known


@lru_cache(maxsize=64)
def by_chain(exponent: int) -> Cost:
    """What a positive power takes at run time."""
    chain = addition_chain(exponent)
    products = sum(step.factor is not None for step in chain.steps)
    return Cost(M=products, S=chain.operations - products)


def bit_by_bit(exponent: int) -> Cost:
    """What it would take by squaring and multiplying."""
    return Cost(M=exponent.bit_count() - 1, S=exponent.bit_length() - 1)


def count(graph: Graph, power: Callable[[int], Cost] = by_chain) -> Cost:
    known = when_known(graph)
    units = {Op.ADD: "a", Op.SUB: "a", Op.NEG: "a", Op.SQUARE: "S", Op.INVERT: "I"}
    units |= dict.fromkeys((*POWERS, Op.IS_SQUARE), "E")
    product_units = {Known.LITERAL: "a", Known.AT_BUILD_TIME: "D", Known.AT_RUN_TIME: "M"}
    tally: Counter[str] = Counter()
    for node, when in zip(graph.nodes, known, strict=True):
        if when is not Known.AT_RUN_TIME:
            continue
        if node.op is Op.MUL:
            tally[product_units[min(known[arg] for arg in node.args)]] += 1
        elif node.op is Op.POWER and isinstance(node.exponent, int):
            tally.update(asdict(power(abs(node.exponent))) if node.exponent else {}, I=int(node.exponent < 0))
        elif node.op in units:
            tally[units[node.op]] += 1
    return Cost(**tally)
