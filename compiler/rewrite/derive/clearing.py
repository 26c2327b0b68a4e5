"""Clearing a program's denominators. It says which whole monomials are wanted, and leaves their products to a chain.

From here on, the atom of a sum stands for its numerator. The sum takes out the least exponent of each atom over its
terms, and what remains of each term is wanted:

    h = X2/Z2^2 - X1/Z1^2    is    H/(Z1^2*Z2^2),  for H = X2*Z1^2 - X1*Z2^2

Each scale of the result is then the least that clears its outputs. A constant multiplies a finished monomial.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.monomials import ONE, Atom, Monomial
from mumford.compiler.rewrite.derive.program import Program, Sum


class Numerator(NamedTuple):
    common: Monomial  # the sum is this times its numerator
    wanted: tuple[Monomial, ...]  # for each term
    with_constants: tuple[tuple[Monomial, Monomial], ...]  # each term that has some: those, and what they multiply

    @property
    def is_number(self) -> bool:
        """Whether nothing is left of the sum, as happens if it has a single term."""
        return self.wanted == (ONE,) and not self.with_constants


@dataclass(frozen=True)
class Cleared:
    program: Program
    numerators: Mapping[Atom, Numerator]
    values: Mapping[Atom, Monomial]  # of each atom of the program, in numerators. That of a constant is 1.
    results: tuple[Monomial, ...]  # the outputs before they are scaled
    outputs: tuple[Monomial, ...]

    def wanted(self) -> dict[Monomial, None]:
        of_sums = [monomial for numerator in self.numerators.values() for monomial in numerator.wanted]
        return dict.fromkeys([*of_sums, *self.outputs])


def clear(program: Program, before: Cleared | None = None) -> Cleared:
    """For an ordered program. Only what differs from `before` is worked out anew."""
    frame = program.frame
    constants = frozenset(frame.constants)
    if before:
        values, old_sums, old_numerators = dict(before.values), before.program.sums, before.numerators
    else:
        values = {atom: ONE if atom in constants else monomials.of(atom) for atom in range(frame.first_sum)}
        old_sums, old_numerators = {}, {}

    numerators, changed = {}, 0
    for atom, each in program.sums.items():
        if each is old_sums.get(atom) and not each.mask & changed:
            numerators[atom] = old_numerators[atom]
            continue
        numerator = numerators[atom] = _numerator(each, values, constants)
        value = numerator.common + (ONE if numerator.is_number else monomials.of(atom))
        if values.get(atom) != value:
            values[atom] = value
            changed |= 1 << atom

    results = tuple(_in_numerators(output.monomial, values) for output in frame.outputs)
    outputs = before.outputs if before and results == before.results else _scaled(results, frame.weights)
    return Cleared(program, numerators, values, results, outputs)


def _in_numerators(monomial: Monomial, values: Mapping[Atom, Monomial]) -> Monomial:
    total = ONE
    for atom, exponent in monomials.powers(monomial):
        total += exponent * values[atom]
    return total


def _numerator(each: Sum, values: Mapping[Atom, Monomial], constants: frozenset[Atom]) -> Numerator:
    terms = [_in_numerators(term.monomial, values) for term in each.terms]
    common = monomials.least(terms if each.floor is None else [*terms, each.floor])
    wanted = tuple([term - common for term in terms])
    if constants.isdisjoint(each.reads):
        return Numerator(common, wanted, ())
    factors = (monomials.restricted(term.monomial, constants) for term in each.terms)
    return Numerator(common, wanted, tuple(pair for pair in zip(factors, wanted, strict=True) if pair[0]))


def _scaled(results: Sequence[Monomial], weights: Sequence[Sequence[int]]) -> tuple[Monomial, ...]:
    """Each scale in turn clears the outputs that no later one multiplies."""
    outputs = list(results)
    for position, row in enumerate(weights):
        exponents: dict[Atom, int] = {}
        for index, weight in enumerate(row):
            if weight and not any(later[index] for later in weights[position + 1 :]):
                for atom, exponent in monomials.powers(monomials.negative_part(outputs[index])):
                    exponents[atom] = max(exponents.get(atom, 0), -(exponent // weight))
        scale = monomials.product(exponents.items())
        outputs = [output + weight * scale for output, weight in zip(outputs, row, strict=True)]
    return tuple(outputs)
