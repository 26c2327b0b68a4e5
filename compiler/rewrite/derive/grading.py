"""The weights of a hyperelliptic curve, and running a formula on values that are split by weight.

If x weighs 2 and y weighs 2g + 1, then multiplying each value and constant by s^weight leads to an isomorphic curve,
on which the same formulas hold. Karatsuba's trick adds values of different weights, so splitting undoes it.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Literal

from mumford.compiler.graph.nodes import Op, held_by
from mumford.compiler.groups.family import Family
from mumford.compiler.rewrite.derive.arithmetic import ZERO, Arithmetic, number
from mumford.compiler.rewrite.derive.program import Term
from mumford.compiler.rewrite.network import Cell, Network

Splitting = Literal["none", "late", "all"]  # `late` splits only what follows an inversion
Parts = dict[int, Term]  # of a value, by weight


class Ungraded(Exception):
    """The formula does not respect the weights, or a constant has none."""


def affine_weights(family: Family, values: int) -> list[int]:
    """For a point with that many affine values, in encoding order. Another kind of curve has no weights."""
    if family.shape is None:
        return [0] * values
    powers = range(values // 2)
    return [*(values - 2 * power for power in powers), *(2 * family.genus + 1 - 2 * power for power in powers)]


def constant_weights(family: Family) -> dict[str, int]:
    """For those that are a whole coefficient of the equation."""
    shape, y = family.shape, 2 * family.genus + 1
    if shape is None:
        raise Ungraded
    weighed = [(shape.B, 0), *((c, y - 2 * i) for i, c in enumerate(shape.h))]
    weighed += [(c, 2 * y - 2 * i) for i, c in enumerate(shape.f)]
    return {coefficient.names[0]: weight for coefficient, weight in weighed if len(coefficient.names) == 1}


def run(
    network: Network,
    arithmetic: Arithmetic,
    arguments: Sequence[tuple[int, Term]],
    constants: Mapping[str, tuple[int, Term]],
    splitting: Splitting,
) -> list[Term]:
    """The outputs, given each input element and each constant with its weight. Raises ZeroDivisionError on 1/0."""
    inputs = dict(zip(held_by(network.source.inputs), arguments, strict=True))
    split: dict[int, Parts] = {}
    whole: dict[int, Parts] = {}  # as one part, for the cells that are not split

    for index in network.live():
        cell = network.cells[index]
        if cell.leaf and cell.leaf.value is not None:
            weight, term = 0, number(Fraction(cell.leaf.value))
        elif cell.leaf:
            weight, term = inputs[cell.place] if cell.place is not None else constants[str(cell.leaf.symbol)]
        if cell.leaf:
            split[index], whole[index] = {weight: term}, {0: term}
            continue
        is_early = cell.op is not Op.INVERT and all(arg in whole for arg in cell.args)
        if splitting == "none" or (splitting == "late" and is_early):
            whole[index] = _parts(cell, whole, arithmetic)
        if splitting != "none":
            split[index] = _parts(cell, split, arithmetic)
            if index in whole and len(split[index]) == 1:
                split[index] = dict.fromkeys(split[index], whole[index][0])
    values = whole if splitting == "none" else split
    return [arithmetic.sum(values[index].values()) for index in network.results]


def _parts(cell: Cell, values: Mapping[int, Parts], arithmetic: Arithmetic) -> Parts:
    args = [values[arg] for arg in cell.args]
    if cell.op is Op.INVERT:
        if len(args[0]) > 1:
            raise Ungraded
        return {-weight: term.power(-1) for weight, term in (args[0] or {0: ZERO}).items()}
    if cell.op is Op.MUL:
        terms = [(v + w, a.times(b)) for v, a in args[0].items() for w, b in args[1].items()]
    else:
        scaled = zip(args, cell.coefficients, strict=True)
        terms = [(w, term.times(number(coefficient))) for parts, coefficient in scaled for w, term in parts.items()]
    parts = {weight: arithmetic.sum(term for w, term in terms if w == weight) for weight in dict(terms)}
    return {weight: term for weight, term in parts.items() if term.coefficient}
