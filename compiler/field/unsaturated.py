"""Primes 2^k - c in limbs with spare bits, so that sums and columns of products need no carry chain.

Limb i stands at bit ceil(k*i/n), as in Bernstein's Curve25519 and in Negre and Plantard's code. It pays where
carries are dear: in portable C, and on 32-bit words. Elements are stored saturated like any others, so a kernel
unpacks its inputs and packs its outputs.
"""

from collections.abc import Sequence
from functools import cache, partial, reduce

from mumford.compiler.field.mersenne import PseudoMersenne
from mumford.compiler.field.representation import Double, Level, Representation, Single
from mumford.compiler.field.storage import Storage
from mumford.compiler.limb import numbers, products
from mumford.compiler.limb.builder import Builder
from mumford.compiler.limb.program import ZERO, Number

Limbs = tuple[Number, ...]


def limb_count(p: int, word: int) -> int | None:
    """The fewest limbs whose columns of products fit two words with room for a few sums, if p has that shape."""
    k = p.bit_length()
    c = (1 << k) - p
    for count in range(2, 2 * k // word + 2):
        width = -(-k // count)
        if c.bit_length() < width // 2 and 2 * (width + 2) + (c * count).bit_length() <= 2 * word:
            return count if k > word else None
    return None


class Unsaturated(Representation):
    name = "unsaturated"

    def __init__(self, b: Builder, storage: Storage, count: int) -> None:
        super().__init__(b, storage)
        self.packed = PseudoMersenne(b, storage)
        self.count = count
        self.k, self.c = self.packed.k, self.packed.c
        self.starts = [-(-self.k * i // count) for i in range(2 * count)]
        self.widths = [self.starts[i + 1] - self.starts[i] for i in range(count)]
        self.largest_coefficient = 1 << b.w - 4

    @property
    def weights(self) -> tuple[int, ...]:
        return tuple(self.starts[: self.count])

    def unpack(self, x: Number) -> Single:
        b = self.b

        def limb(i: int) -> Number:
            if i == self.count - 1:
                return numbers.shift_right(b, x, self.starts[i])
            window = numbers.truncate(b, x, b.w * (self.starts[i + 1] // b.w + 1))
            return numbers.truncate(b, numbers.shift_right(b, window, self.starts[i]), self.widths[i])

        return Single(tuple(map(limb, range(self.count))))

    def pack(self, x: Single, bound: int) -> Number:
        b = self.b
        shifted = (numbers.shift_left(b, limb, start) for limb, start in zip(x.parts, self.starts, strict=False))
        return self.packed.reduce(reduce(partial(numbers.add, b), shifted), bound)

    def multiply(self, x: Single, y: Single) -> Double:
        b, n = self.b, self.count

        @cache
        def scaled(j: int, factor: int) -> Number:
            return products.multiply_add(b, ZERO, y.parts[j], factor)

        def column(index: int) -> Number:
            """The products that land on one limb. A factor goes into an operand if it fits, and else on their sum."""
            sums: dict[int, Number] = {}
            for i in range(n):
                j = (index - i) % n
                if x is y and j < i:
                    continue
                factor = (self.c if i + j >= n else 1) << self.starts[i] + self.starts[j] - self.starts[i + j]
                factor *= 2 if x is y and i != j else 1
                inner, outer = (factor, 1) if y.parts[j].hi * factor <= b.ones else (1, factor)
                product = products.word_product(b, x.parts[i], scaled(j, inner))
                sums[outer] = numbers.add(b, sums.get(outer, ZERO), product)
            total = ZERO
            for factor, partial_sum in sums.items():
                total = products.multiply_add(b, total, partial_sum, factor)
            return total

        return Double(tuple(map(column, range(n))))

    def widen(self, x: Single) -> Double:
        return Double(x.parts)

    def shrink(self, x: Double) -> Single:
        return Single(x.parts)

    def sum_doubles(self, terms: Sequence[tuple[int, Double]]) -> Double:
        return Double(self._sum([(c, x.parts) for c, x in terms]))

    def sum_singles(self, terms: Sequence[tuple[int, Single]], level: Level) -> Single:
        limbs = self._sum([(c, x.parts) for c, x in terms])
        if level >= Level.LOOSE:
            limbs = self._carry(limbs, [self.b.ones if level is Level.LOOSE else 2 << width for width in self.widths])
        return Single(limbs)

    def halve(self, x: Single) -> Single:
        return self.unpack(self.packed.halve(Single((self.pack(x, self.storage.bound),))).parts[0])

    def _sum(self, terms: Sequence[tuple[int, Limbs]]) -> Limbs:
        b = self.b
        sides = {True: [ZERO] * self.count, False: [ZERO] * self.count}
        for c, limbs in terms:
            pairs = zip(sides[c > 0], limbs, strict=True)
            sides[c > 0] = [products.multiply_add(b, total, limb, abs(c)) for total, limb in pairs]
        # The limbs of p are runs of ones, less c - 1 in the lowest. Some multiple covers what is subtracted.
        p_limbs = [(1 << width) - (1 if i else self.c) for i, width in enumerate(self.widths)]
        multiple = max(-(-minus.hi // limb) for minus, limb in zip(sides[False], p_limbs, strict=True))
        return tuple(
            numbers.add(b, plus, numbers.subtract(b, b.constant(multiple * limb), minus))
            for plus, minus, limb in zip(sides[True], sides[False], p_limbs, strict=True)
        )

    def _carry(self, parts: Limbs, goals: Sequence[int]) -> Limbs:
        """Goes round the limbs, carrying out of those that exceed their goal, until none does."""
        limbs = list(parts)
        while any(limb.hi > goal for limb, goal in zip(limbs, goals, strict=True)):
            for i, goal in enumerate(goals):
                if limbs[i].hi > goal:
                    limbs[i], carry = numbers.split(self.b, limbs[i], self.widths[i])
                    above = (i + 1) % self.count
                    limbs[above] = products.multiply_add(self.b, limbs[above], carry, 1 if above else self.c)
        return tuple(limbs)
