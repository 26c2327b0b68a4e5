"""From a task to a program. Each setting of the switches gives another program for the same result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.arithmetic import Arithmetic, number
from mumford.compiler.rewrite.derive.grading import Splitting, Ungraded, affine_weights, constant_weights, run
from mumford.compiler.rewrite.derive.monomials import ONE, Atom
from mumford.compiler.rewrite.derive.operands import Operands, with_cached_products
from mumford.compiler.rewrite.derive.program import Frame, Program, Sum, Term
from mumford.compiler.rewrite.derive.tasks import Task
from mumford.compiler.rewrite.network import Network


@dataclass(frozen=True)
class Switches:
    cached: bool = False  # use what coordinates such as WW and T hold
    cached_outputs: bool = False  # even for an output, as in T3 = 16*Y1^4*T1 where T = a*Z^4
    isomorphic: bool = False  # compute on the curve on which u has no denominator, so that Z meets only constants
    common: bool = False  # first bring both operands over one denominator
    swapped: bool = False  # the operands of an addition change places
    splitting: Splitting = "none"


def all_switches(task: Task) -> Iterator[Switches]:
    """Those that can make a difference."""
    scalings, second, is_graded = task.scalings, task.operation.second, task.law.family.shape is not None
    caching = [(True, False)]
    if scalings.products:
        caching += [(True, True), (False, False)]
    elif not scalings.holds_its_scales:
        caching += [(False, False)]
    ways: list[tuple[bool, Splitting]] = [(False, "none"), (True, "none")] if is_graded else [(False, "none")]
    if is_graded and scalings.system.genus > 1:
        ways += [(False, "all"), (True, "late"), (True, "all")]
    commons = [False, True] if second in ("any", "affine", "half") else [False]
    swaps = [False, True] if second in ("affine", "co-z") else [False]
    for (cached, cached_outputs), (isomorphic, splitting), common, swapped in product(caching, ways, commons, swaps):
        yield Switches(cached, cached_outputs, isomorphic, common, swapped, splitting)


def read(task: Task, network: Network, switches: Switches) -> Program:
    """`network` is the law's. Raises Ungraded if the switches need weights that it does not respect."""
    arithmetic = Arithmetic()
    operands = Operands(task, arithmetic, switches.cached)
    results = [_affine_result(task, network, switches, operands, arithmetic), operands.affine[0]]
    scalings = task.scalings
    outputs = []
    for affine in results[: len(task.outputs)]:
        names = operands.constants | dict(zip(scalings.affine, affine, strict=True))
        outputs += [arithmetic.quotient(scalings.base[name], names) for name in scalings.system.coordinates]

    constants = {monomials.atoms(term.monomial)[0]: name for name, term in operands.constants.items()}
    terms = [*outputs, *(term for each in arithmetic.sums.values() for term in each.terms)]
    divisors = frozenset(atom for term in terms for atom in _denominator(term) if atom not in constants)
    if switches.cached_outputs:
        outputs = [with_cached_products(term, operands.products, divisors) for term in outputs]
    weights = [[*row] * len(task.outputs) for row in scalings.weights]
    frame = Frame(operands.first_sum, constants, operands.inputs, divisors, tuple(outputs), weights)
    sums = {
        atom: Sum((with_cached_products(term, operands.products, divisors) for term in each.terms), each.floor)
        for atom, each in arithmetic.sums.items()
    }
    return Program(frame, sums).ordered()


def _affine_result(
    task: Task, network: Network, switches: Switches, operands: Operands, arithmetic: Arithmetic
) -> list[Term]:
    law, points = task.law, operands.affine[:: -1 if switches.swapped else 1]
    in_ours = law.constants_on(task.family) or {}
    constants = {name: arithmetic.polynomial(value, operands.constants) for name, value in in_ours.items()}
    weights = [affine_weights(law.family, len(point)) for point in points]
    is_graded = switches.isomorphic or switches.splitting != "none"
    weight_of = constant_weights(law.family) if is_graded else {}

    def result(scale: Term, common: bool, splitting: Splitting) -> list[Term]:
        moved = [_scaled(point, scale, each) for point, each in zip(points, weights, strict=True)]
        if common:
            moved = _over_common_denominators(moved, arithmetic)
        arguments = [pair for each, point in zip(weights, moved, strict=True) for pair in zip(each, point, strict=True)]
        weighed = {name: (weight_of.get(name, 0), term) for name, term in constants.items()}
        weighed = {name: (weight, term.times(scale.power(weight))) for name, (weight, term) in weighed.items()}
        return _scaled(run(network, arithmetic, arguments, weighed, splitting), scale.power(-1), weights[0])

    scale = _clearing_scale(points, weights) if switches.isomorphic else number(1)
    found = result(scale, switches.common, switches.splitting)
    if not all(term.coefficient for term in found):  # a graph folds 1/0 to 0
        raise ZeroDivisionError
    # A formula with a = -3 built in, for one, is wrong on the isomorphic curve.
    if is_graded and [*map(arithmetic.value, found)] != [*map(arithmetic.value, result(number(1), False, "none"))]:
        raise Ungraded
    return found


def _scaled(point: Sequence[Term], scale: Term, weights: Sequence[int]) -> list[Term]:
    if scale.monomial == ONE:
        return list(point)
    return [term.times(scale.power(weight)) for term, weight in zip(point, weights, strict=True)]


def _denominator(term: Term) -> list[Atom]:
    return monomials.atoms(monomials.negative_part(term.monomial))


def _clearing_scale(points: Sequence[Sequence[Term]], weights: Sequence[Sequence[int]]) -> Term:
    """The least that clears the denominators of u, which is the first half of each point."""
    exponents: dict[Atom, int] = {}
    for point, each in zip(points, weights, strict=True):
        for term, weight in zip(point[: len(point) // 2], each, strict=False):
            for atom, exponent in monomials.powers(term.monomial):
                exponents[atom] = max(exponents.get(atom, 0), -(exponent // weight))
    return number(1)._replace(monomial=monomials.product(exponents.items()))


def _over_common_denominators(points: Sequence[Sequence[Term]], arithmetic: Arithmetic) -> list[list[Term]]:
    """Each value shares a denominator with the one in its place in the other point."""
    found = []
    for point in points:
        peers = [other for other in points if len(other) == len(point)]
        floors = [monomials.least([ONE, *(term.monomial for term in column)]) for column in zip(*peers, strict=True)]
        found.append(
            [
                arithmetic.held(term, floor) if monomials.degree(term.monomial - floor) > 1 else term
                for term, floor in zip(point, floors, strict=True)
            ]
        )
    return found
