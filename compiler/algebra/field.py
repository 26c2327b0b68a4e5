"""Finite fields, as the language, the checker and the reference compute in them.

An element supports `+`, `-`, `*` and `==`, also with integers, and the result goes through `reduce`. Everything else
is a method of its field. An element may be true though it is zero, so write `x == 0` and never `not x`. It may also
equal an integer and have another hash, so reduce whatever goes into a set or a key.

    >>> field = PrimeField(13)
    >>> field.reduce(5 * field.invert(2) + 7)
    3
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from random import Random
from typing import Any, cast

from flint import fmpz_mod_poly_ctx, fq_default_ctx, fq_default_poly_ctx

from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.polynomial import ONE, Polynomial, Quotient

Element = Any  # an int from 0 to p - 1 in a prime field, and one of flint's numbers in an extension
UnivariatePolynomial = Any  # one of flint's


@dataclass(frozen=True)
class Field(ABC):
    p: int  # the characteristic

    @property
    @abstractmethod
    def degree(self) -> int:
        """Over the prime field."""

    @cached_property
    @abstractmethod
    def reduce(self) -> Callable[[Element], Element]:
        """From an integer or the result of arithmetic to the element. It is fetched once, for use in inner loops."""

    @abstractmethod
    def power(self, base: Element, exponent: int) -> Element:
        """Raises ZeroDivisionError for a negative power of 0."""

    @abstractmethod
    def coefficients(self, element: Element) -> tuple[int, ...]:
        """Over the prime field, constant term first. It also takes a coefficient of one of `polynomials`."""

    @abstractmethod
    def from_coefficients(self, coefficients: Sequence[int]) -> Element: ...

    @cached_property
    @abstractmethod
    def polynomials(self) -> Callable[[list[Element]], UnivariatePolynomial]:
        """From coefficients, constant term first, to a polynomial in one variable."""

    @property
    def variables(self) -> Mapping[str, Element]:
        """The elements that a user's polynomials adjoined, by name, the lowest level first."""
        return {}

    @property
    def size(self) -> int:
        return int(self.p**self.degree)

    @property
    def element_bytes(self) -> int:
        return self.degree * self._coefficient_bytes

    @property
    def _coefficient_bytes(self) -> int:
        return -(-self.p.bit_length() // 8)

    def encode(self, element: Element) -> bytes:
        return b"".join(c.to_bytes(self._coefficient_bytes, "little") for c in self.coefficients(element))

    def invert(self, element: Element) -> Element:
        """Raises ZeroDivisionError for 0."""
        return self.power(element, -1)

    def of(self, number: Fraction | Element, span: Span | None = None) -> Element:
        """The element for a number that the user wrote at `span`."""
        if not isinstance(number, Fraction):
            return self.reduce(number)
        if number.denominator % self.p == 0:
            raise MumfordError(f"the constant divisor {number.denominator} is 0 modulo p = {self.p}", span)
        return self.reduce(number.numerator * pow(number.denominator, -1, self.p))

    def literal(self, element: Element) -> Element:
        """What a graph holds for an element: a Fraction of least magnitude if it is in the prime field, or itself."""
        number = self._as_integer(element)
        return element if number is None else Fraction(centred(number, self.p))

    def show(self, element: Element) -> str:
        """For a message."""
        number = self._as_integer(element)
        return f"({element})" if number is None else str(readable(number, self.p))

    def show_polynomial(self, terms: Sequence[Element], variable: str, highest_first: bool = False) -> str:
        """From its coefficients, constant term first."""
        shown = []
        for power, term in enumerate(terms):
            monomial = variable if power == 1 else f"{variable}^{power}"
            if term != 0:
                factor = self.show(term)
                shown.append(show_product(factor, monomial) if power else factor)
        return " + ".join(reversed(shown) if highest_first else shown).replace("+ -", "- ") or "0"

    def _as_integer(self, element: Element) -> int | None:
        """None outside the prime field."""
        constant, *higher = self.coefficients(self.reduce(element))
        return None if any(higher) else constant

    def frobenius(self, element: Element, times: int = 1) -> Element:
        """Its power p^times."""
        return self.power(element, self.p ** (times % self.degree))

    def conjugate(self, element: Element) -> Element:
        """The image under the automorphism that fixes the field below, and raises to the size of that field."""
        return self.frobenius(element)

    @property
    def subfield_degrees(self) -> list[int]:
        """Of the subfields whose elements are this one's first coefficients: the levels of a tower."""
        return sorted({1, self.degree})

    def is_odd(self, element: Element) -> bool:
        """Whether its first coefficient that is not 0 is odd. Of an element and its negative, just one is."""
        return next(filter(None, self.coefficients(self.reduce(element))), 0) % 2 == 1

    def is_square(self, element: Element) -> bool:
        """0 is one."""
        return bool(self.power(self.reduce(element), self.size // 2) != self.reduce(-1))

    def even_root(self, element: Element) -> Element:
        """The square root that is not odd, or 0 if there is none."""
        roots = self.nth_roots(self.reduce(element), 2)
        return next((root for root in roots if not self.is_odd(root)), self.reduce(0))

    def restrict(self, element: Element, degree: int) -> Element:
        """With all but its first `degree` coefficients taken to be 0."""
        return self.from_coefficients(self.coefficients(self.reduce(element))[:degree])

    def divide(self, dividend: Element, divisor: Element) -> Element:
        """Raises ZeroDivisionError if the divisor is 0."""
        return self.reduce(dividend * self.invert(divisor))

    def value_of(self, function: Polynomial | Quotient, values: Mapping[str, Element]) -> Element:
        """At these values of its variables. Raises ZeroDivisionError if it divides by 0 there."""
        if isinstance(function, Quotient):
            numerator = self.value_of(function.numerator, values)
            if function.denominator is ONE:
                return numerator
            return self.divide(numerator, self.value_of(function.denominator, values))
        total = 0
        for monomial, coefficient in function.terms:
            term = coefficient.numerator
            if coefficient.denominator != 1:
                term *= self.invert(self.reduce(coefficient.denominator))
            for name, exponent in monomial:
                term *= values[name] if exponent == 1 else self.power(values[name], exponent)
            total += term
        return self.reduce(total)

    def coefficient(self, polynomial: UnivariatePolynomial, power: int) -> Element:
        return self.from_coefficients(self.coefficients(polynomial[power]))

    def roots(self, coefficients: Sequence[Element]) -> list[Element]:
        """Of a polynomial that is not 0, each once, and always in the same order: the least first."""
        found = (self.coefficients(root) for root, _ in self.polynomials(list(coefficients)).roots())
        return [self.from_coefficients(root) for root in sorted(found)]

    def nth_roots(self, element: Element, n: int) -> list[Element]:
        return self.roots([-element, *[0] * (n - 1), 1])

    @abstractmethod
    def image_in(self, larger: "Field", element: Element) -> Element:
        """Under one embedding, always the same, into a field whose degree is a multiple of this one's."""

    def random(self, rng: Random) -> Element:
        return self._numbered(rng.randrange(self.size))

    def random_nonzero(self, rng: Random) -> Element:
        return self._numbered(rng.randrange(1, self.size))

    def elements(self) -> Iterator[Element]:
        return map(self.from_coefficients, product(range(self.p), repeat=self.degree))

    def _numbered(self, number: int) -> Element:
        """The element whose coefficients are the digits of a number in base p."""
        return self.from_coefficients([number // self.p**place % self.p for place in range(self.degree)])


@dataclass(frozen=True)
class PrimeField(Field):
    @property
    def degree(self) -> int:
        return 1

    @cached_property
    def reduce(self) -> Callable[[int], int]:
        return self.p.__rmod__

    def power(self, base: int, exponent: int) -> int:
        try:
            return pow(base, exponent, self.p)
        except ValueError:
            raise ZeroDivisionError from None

    def coefficients(self, element: Element) -> tuple[int, ...]:
        return (int(element),)

    def from_coefficients(self, coefficients: Sequence[int]) -> int:
        return coefficients[0]

    def image_in(self, larger: Field, element: Element) -> Element:
        return larger.reduce(element)

    @cached_property
    def polynomials(self) -> Callable[[list[Element]], UnivariatePolynomial]:
        return fmpz_mod_poly_ctx(self.p)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """For pickle, which cannot save flint's objects."""
        return PrimeField, (self.p,)


# These are never freed. python-flint 0.9 crashes if the garbage collector clears a ring before one of its polynomials.
_POLYNOMIAL_RINGS: list[object] = []


@dataclass(frozen=True)
class ExtensionField(Field):
    """The field of p^n elements, under a polynomial of flint's choice."""

    n: int

    @property
    def degree(self) -> int:
        return self.n

    @cached_property
    def _context(self) -> Any:
        return fq_default_ctx(self.p, self.n, check_prime=False)

    @cached_property
    def reduce(self) -> Callable[[Element], Element]:
        add_to_zero: Callable[[Element], Element] = self._context.zero().__add__
        return add_to_zero

    def power(self, base: Element, exponent: int) -> Element:
        return self.reduce(base) ** exponent

    def coefficients(self, element: Element) -> tuple[int, ...]:
        return tuple(map(int, self.reduce(element).to_list()))

    def from_coefficients(self, coefficients: Sequence[int]) -> Element:
        return self._context(list(coefficients))

    @cached_property
    def modulus(self) -> tuple[int, ...]:
        """The polynomial of flint's generator, constant term first."""
        return tuple(map(int, self._context.modulus().coeffs()))

    def image_in(self, larger: Field, element: Element) -> Element:
        in_generator = [int(c) for c in self.reduce(element).to_list()]
        return larger.polynomials(in_generator)(_root_in(larger, self.modulus))

    @cached_property
    def polynomials(self) -> Callable[[list[Element]], UnivariatePolynomial]:
        ring = fq_default_poly_ctx(self._context)
        _POLYNOMIAL_RINGS.append(ring)
        return cast(Callable[[list[Element]], UnivariatePolynomial], ring)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return ExtensionField, (self.p, self.n)


@lru_cache(maxsize=16)
def _root_in(field: Field, polynomial: tuple[int, ...]) -> Element:
    return field.roots(polynomial)[0]


def centred(value: int, p: int) -> int:
    """The residue of least magnitude."""
    return (value + p // 2) % p - p // 2


def show_product(factor: str, monomial: str) -> str:
    """Without a factor of 1."""
    return {"1": monomial, "-1": f"-{monomial}"}.get(factor, f"{factor}*{monomial}")


def readable(value: int, p: int) -> int:
    """A residue as people write it: negative only if that makes it small."""
    return value - p if p - value < min(value, 1 << 32) else value
