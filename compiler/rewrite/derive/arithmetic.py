"""Arithmetic on terms, in which each sum becomes an atom.

Every atom also has a value at one random point. That shows the sums that are 0, and those that have been made before.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from random import Random

from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.monomials import ONE, Atom, Monomial
from mumford.compiler.rewrite.derive.program import Sum, Term, collected, term_of
from mumford.compiler.rewrite.tradeoff import CHECK_PRIME
from mumford.dsl.polynomial import Polynomial, Quotient

ZERO = Term(ONE, Fraction(0))
FIELD = PrimeField(CHECK_PRIME)
# The multiples of a sum that are recognised, with their values.
MULTIPLES = {each: FIELD.of(each) for twos in range(-2, 3) for each in (Fraction(2) ** twos, -(Fraction(2) ** twos))}


def number(value: Fraction | int) -> Term:
    return Term(ONE, Fraction(value))


class Arithmetic:
    def __init__(self) -> None:
        self.sums: dict[Atom, Sum] = {}
        self._values: list[int] = []
        self._made: dict[int, Term] = {}  # by value
        self._rng = Random(0)

    @property
    def atoms(self) -> int:
        return len(self._values)

    def unknown(self) -> Term:
        self._values.append(self._rng.randrange(1, CHECK_PRIME))
        return term_of(self.atoms - 1)

    def value(self, term: Term) -> int:
        value = term.coefficient.numerator * pow(term.coefficient.denominator, -1, CHECK_PRIME)
        for atom, exponent in monomials.powers(term.monomial):
            value = value * pow(self._values[atom], exponent, CHECK_PRIME) % CHECK_PRIME
        return value % CHECK_PRIME

    def sum(self, terms: Iterable[Term]) -> Term:
        terms = collected(terms)
        if len(terms) == 1:
            return terms[0]
        value = sum(map(self.value, terms)) % CHECK_PRIME
        if value and value not in self._made:
            atom = self._new(Sum(terms), value)
            for multiple, factor in MULTIPLES.items():
                self._made[value * factor % CHECK_PRIME] = Term(atom.monomial, multiple)
        return self._made[value] if value else ZERO

    def held(self, term: Term, floor: Monomial) -> Term:
        """The same value as an atom, whose numerator over that denominator is multiplied out once and for all."""
        return self._new(Sum([term], floor), self.value(term))

    def polynomial(self, polynomial: Polynomial, names: Mapping[str, Term]) -> Term:
        terms = []
        for monomial, coefficient in polynomial.terms:
            terms.append(number(coefficient))
            for name, exponent in monomial:
                terms[-1] = terms[-1].times(names[name].power(exponent))
        return self.sum(terms)

    def quotient(self, value: Quotient, names: Mapping[str, Term]) -> Term:
        return self.polynomial(value.numerator, names).times(self.polynomial(value.denominator, names).power(-1))

    def _new(self, made: Sum, value: int) -> Term:
        self.sums[self.atoms] = made
        self._values.append(value)
        return term_of(self.atoms - 1)
