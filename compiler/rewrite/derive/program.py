"""An affine formula as sums of monomials, which is the form that a derivation works on.

An atom is an input coordinate, a constant or a sum. Products and inversions only change exponents, so they are not
steps of a program, and a shared inversion such as 1/(r*s) comes apart by itself. The chord of two Jacobian points is

    h = X2/Z2^2 - X1/Z1^2;  r = Y2/Z2^3 - Y1/Z1^3;  x3 = r^2/h^2 - X1/Z1^2 - X2/Z2^2
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.monomials import Atom, Monomial


class Term(NamedTuple):
    monomial: Monomial
    coefficient: Fraction

    def times(self, other: "Term") -> "Term":
        return Term(self.monomial + other.monomial, self.coefficient * other.coefficient)

    def power(self, exponent: int) -> "Term":
        return Term(self.monomial * exponent, self.coefficient**exponent)


def term_of(atom: Atom) -> Term:
    return Term(monomials.of(atom), Fraction(1))


def collected(terms: Iterable[Term]) -> tuple[Term, ...]:
    total: dict[Monomial, Fraction] = {}
    for monomial, coefficient in terms:
        total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return tuple(Term(monomial, coefficient) for monomial, coefficient in total.items() if coefficient)


class Sum:
    """A `floor` gives it a larger denominator than it needs: it is brought over one as if that were a term too."""

    __slots__ = ("additions", "floor", "mask", "reads", "terms")

    def __init__(self, terms: Iterable[Term], floor: Monomial | None = None) -> None:
        self.terms, self.floor = collected(terms), floor
        read = [floor or monomials.ONE, *(term.monomial for term in self.terms)]
        self.reads = tuple(dict.fromkeys(atom for monomial in read for atom in monomials.atoms(monomial)))
        self.mask = sum(1 << atom for atom in self.reads)
        sizes = {(abs(term.coefficient.numerator), term.coefficient.denominator) for term in self.terms}
        self.additions = len(self.terms) + len(sizes) - 2  # terms of one size are added first, and scaled once

    def replacing(self, old: Sequence[Term], new: Iterable[Term]) -> "Sum":
        gone = [term.monomial for term in old]
        return Sum([*(term for term in self.terms if term.monomial not in gone), *new], self.floor)


@dataclass(frozen=True)
class Frame:
    """What no rewrite of a program changes. The atoms that are not sums come first."""

    first_sum: Atom
    constants: Mapping[Atom, str]
    inputs: Mapping[Monomial, str]  # the coordinate that holds each, such as WW1 for the square of W1
    divisors: frozenset[Atom]  # what the affine formula divides by. No other atom may get into a denominator.
    outputs: tuple[Term, ...]  # the coordinates of the results, in the representative whose scales are 1
    weights: Sequence[Sequence[int]]  # for each scale, the power of it that multiplies each output


class Circular(Exception):
    """A sum depends on itself, or on one that is gone."""


@dataclass(frozen=True)
class Program:
    frame: Frame
    sums: Mapping[Atom, Sum]

    def with_sums(self, changed: Mapping[Atom, Sum]) -> "Program":
        return Program(self.frame, {**self.sums, **changed})

    def ordered(self) -> "Program":
        """With the sums that the outputs need, each after those that it reads."""
        sums, first_sum = self.sums, self.frame.first_sum
        done: dict[Atom, Sum] = {}
        entered = set()
        pending = [atom for output in reversed(self.frame.outputs) for atom in monomials.atoms(output.monomial)]
        while pending:
            atom = pending.pop()
            if atom < 0:  # all that the sum ~atom reads is done
                done[~atom] = sums[~atom]
            elif atom >= first_sum and atom not in done:
                if atom in entered or atom not in sums:
                    raise Circular
                entered.add(atom)
                pending.append(~atom)
                pending += sums[atom].reads
        return Program(self.frame, done)

    def new_atom(self) -> Atom:
        taken = self.frame.divisors
        return next(atom for atom in count(self.frame.first_sum) if atom not in self.sums and atom not in taken)

    def uses(self) -> Counter[Atom]:
        """How many terms and outputs each atom is in."""
        terms = [*self.frame.outputs, *(term for each in self.sums.values() for term in each.terms)]
        return Counter(atom for term in terms for atom in monomials.atoms(term.monomial))

    def expanded(self, term: Term, atom: Atom) -> list[Term]:
        """The term, with one of its factors multiplied out."""
        rest = Term(term.monomial - monomials.of(atom), term.coefficient)
        return [rest.times(inner) for inner in self.sums[atom].terms]
