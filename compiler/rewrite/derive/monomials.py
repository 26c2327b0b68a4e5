"""Monomials in numbered atoms, with exponents of either sign. Each is one integer, with a field of bits for each atom.

So a product is `a + b`, a quotient `a - b` and a power `n * a`, at the speed that a search needs.
"""

from collections.abc import Iterable
from functools import lru_cache, reduce

Atom = int
Monomial = int

ONE: Monomial = 0
MOST_ATOMS = 1024
HIGHEST_POWER = 4000  # several of these can be added before a field overflows

_WIDTH = 16
_FIELD = (1 << _WIDTH) - 1
_SIGN = 1 << (_WIDTH - 1)
_SIGNS = [_SIGN * ((1 << _WIDTH * fields) // _FIELD) for fields in range(MOST_ATOMS + 2)]  # by the number of fields

SIGNS = _SIGNS[-1]  # `not m & SIGNS` says that m is whole: it has no negative exponent
LOW_BITS = SIGNS >> (_WIDTH - 1)  # `not m & LOW_BITS` says that a whole m is a square


class TooLarge(Exception):
    """There are too many atoms, or an exponent is too high."""


def of(atom: Atom) -> Monomial:
    if atom >= MOST_ATOMS:
        raise TooLarge
    return 1 << _WIDTH * atom


def product(powers: Iterable[tuple[Atom, int]]) -> Monomial:
    return sum(exponent * of(atom) for atom, exponent in powers)


@lru_cache(maxsize=1 << 16)
def powers(monomial: Monomial) -> tuple[tuple[Atom, int], ...]:
    """Each atom with its exponent, which is not 0."""
    found = []
    while monomial:
        atom = ((monomial & -monomial).bit_length() - 1) // _WIDTH
        exponent = ((monomial >> _WIDTH * atom) + _SIGN & _FIELD) - _SIGN
        if abs(exponent) > HIGHEST_POWER:
            raise TooLarge
        found.append((atom, exponent))
        monomial -= exponent << _WIDTH * atom
    return tuple(found)


def atoms(monomial: Monomial) -> list[Atom]:
    return [atom for atom, _ in powers(monomial)]


def exponent(monomial: Monomial, atom: Atom) -> int:
    return dict(powers(monomial)).get(atom, 0)


def degree(monomial: Monomial) -> int:
    return sum(exponent for _, exponent in powers(monomial))


def negative_part(monomial: Monomial) -> Monomial:
    """Its negative powers alone: 1/c^2, for a*b/c^2."""
    signs = _SIGNS[monomial.bit_length() // _WIDTH + 1]
    biased = monomial + signs  # no field borrows from the next, and a negative one has its top bit clear
    negative = signs & ~biased
    return (biased & (negative >> (_WIDTH - 1)) * _FIELD) - negative


def least(monomials: Iterable[Monomial]) -> Monomial:
    """With the least exponent of each atom. For whole ones it is their greatest common divisor."""
    return reduce(lambda a, b: a + negative_part(b - a), monomials)


def restricted(monomial: Monomial, kept: frozenset[Atom]) -> Monomial:
    return product(power for power in powers(monomial) if power[0] in kept)
