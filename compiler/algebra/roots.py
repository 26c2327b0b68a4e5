"""Square and cube roots, as `fe_correct_root` in runtime/field/power.h takes them: its exponent, digits and tables.

The field has degree^depth * t units, with t prime to the degree. If degree*k = 1 mod t and a has a root, then
(a^k)^degree is a times an error whose order divides degree^(depth - 1). So a^k is a root if the depth is at most 1.
Otherwise a power g^e mends it, where g has order degree^depth, and finding e is a discrete logarithm.
"""

import random
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from mumford.compiler.algebra.field import Element, Field


@dataclass(frozen=True)
class Root:
    field: Field
    degree: int  # 2 or 3

    @cached_property
    def depth(self) -> int:
        return next(depth for depth in count() if (self.field.size - 1) % self.degree ** (depth + 1))

    @property
    def cofactor(self) -> int:
        return (self.field.size - 1) // int(self.degree**self.depth)

    @property
    def exponent(self) -> int:
        """k, which is at least 2, since an addition chain needs k - 1 to be positive."""
        k = pow(self.degree, -1, self.cofactor)
        while k < 2:
            k += self.cofactor
        return k

    @cached_property
    def generator(self) -> Element:
        """g. Needs a depth above 0."""
        field = self.field
        rng = random.Random(0)  # in an extension, every small integer may be a residue
        candidates = count(2) if field.degree == 1 else (field.random_nonzero(rng) for _ in count())
        non_residue = next(x for x in candidates if field.power(x, (field.size - 1) // self.degree) != 1)
        return field.power(non_residue, self.cofactor)


@dataclass(frozen=True)
class Logarithm:
    """e has depth - 1 places in base `degree`, and a digit is `width` of them. Zeros below e fill the lowest digit."""

    root: Root
    width: int

    @property
    def digits(self) -> int:
        return -(-(self.root.depth - 1) // self.width)

    @property
    def entries(self) -> int:
        """Of a row of a table, which has one for each value of a digit but 0."""
        return int(self.root.degree**self.width) - 1

    @property
    def levels(self) -> int:
        """How many ranges of digits are open at once, at most, when each is halved in turn."""
        return (self.digits - 1).bit_length() + 1

    @cached_property
    def factors(self) -> list[Element]:
        """A row for each digit, the lowest first, with what each of its values contributes to g^e."""
        field, degree = self.root.field, self.root.degree
        padding = degree ** (self.digits * self.width - (self.root.depth - 1))
        values = range(1, self.entries + 1)
        table = [field.power(self.root.generator, value // padding) for value in values]
        unit = field.power(self.root.generator, degree**self.width // padding)
        for _ in range(1, self.digits):
            table += (field.power(unit, value) for value in values)
            unit = field.power(unit, degree**self.width)
        return table

    @property
    def errors(self) -> list[Element]:
        """The error that each value of the top digit mends."""
        return [self.root.field.power(factor, -self.root.degree) for factor in self.factors[-self.entries :]]
