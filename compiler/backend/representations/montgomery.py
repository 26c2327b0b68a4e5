"""Any odd prime, by Montgomery's reduction: x becomes (x + q*p) / R for the q below R that makes it exact.

Only the low half of x decides q, so it is reduced alone and the high half added afterwards. A sum of products of
any size is therefore a legal input, which is what makes Avanzi's lazy reduction safe when p fills its top word.
"""

from mumford.compiler.backend.limbs import numbers, products
from mumford.compiler.backend.limbs.builder import LimbBuilder
from mumford.compiler.backend.limbs.program import Number
from mumford.compiler.backend.representations.representation import Double, Single
from mumford.compiler.backend.representations.saturated import Saturated
from mumford.compiler.backend.representations.storage import Storage


class Montgomery(Saturated):
    name = "montgomery"

    def __init__(self, b: LimbBuilder, storage: Storage) -> None:
        super().__init__(b, storage)
        self.rounds = 64 * storage.words // b.w
        self.r = 1 << b.w * self.rounds

    def widen(self, x: Single) -> Double:
        return Double((numbers.shift_words(self.b, x.parts[0], self.rounds),))

    def shrink(self, x: Double) -> Single:
        b = self.b
        low, high = numbers.split(b, x.parts[0], b.w * self.rounds)
        if not low.hi:
            return Single((high,))
        reduced = b.subroutine("redc", self._divide_by_r, low, modulus=self.p)
        return Single((numbers.add(b, reduced, high),))

    def _divide_by_r(self, x: Number) -> Number:
        for _ in range(self.rounds):
            x = self.divide_by_word(x)
        return x

    def divide_by_word(self, x: Number) -> Number:
        b = self.b
        q = b.multiply_low(b.limb(x, 0)[0], pow(-self.p, -1, 1 << b.w))
        return numbers.shift_right(b, products.multiply_add(b, x, Number((q,), b.ones), self.p), b.w)


class MontgomeryFriendly(Montgomery):
    """p = -1 mod 2^w. Then q is the low word itself, and adding q*(p + 1) - q cancels it without a product."""

    name = "montgomery-friendly"

    def divide_by_word(self, x: Number) -> Number:
        q, rest = numbers.split(self.b, x, self.b.w)
        return products.multiply_add(self.b, rest, q, self.p + 1 >> self.b.w)
