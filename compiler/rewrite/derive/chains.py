"""One chain of products for all the wanted monomials: an addition chain on their vectors of exponents.

A monomial that is the product of two others costs one operation. While some are not, the chain takes in a helper:
the monomial that settles most of them, and among those the one that is quickest to make.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from random import Random

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.monomials import LOW_BITS, ONE, SIGNS, Monomial
from mumford.compiler.rewrite.derive.program import Frame

Chain = Mapping[Monomial, tuple[Monomial, Monomial]]  # the two factors of each product
SHORTLIST = 12  # the helpers that are looked at closely


class Unreachable(Exception):
    """A monomial needs a scale that no input holds, as Z where there are only ZZ and ZZZ."""


class Chains:
    """Finds chains for one frame."""

    def __init__(self, frame: Frame, rng: Random) -> None:
        self.rng = rng
        self.hidden = [
            atom
            for atom in range(frame.first_sum)
            if monomials.of(atom) not in frame.inputs and atom not in frame.constants
        ]
        self.cached = [monomial for monomial in frame.inputs if monomials.degree(monomial) > 1]
        self.free = {ONE, *frame.inputs, *map(monomials.of, range(frame.first_sum, monomials.MOST_ATOMS))}

    def find(self, wanted: Collection[Monomial], old: Chain, forgotten: Collection[Monomial] = ()) -> Chain:
        """It keeps the products of an old chain that are still of use, unless a factor is among the `forgotten`."""
        chain, unsettled = self._needed(wanted, old, forgotten)
        if not unsettled:
            return chain
        fresh = [monomial for monomial in unsettled if monomial not in old]
        helped = self._alone_with_a_helper(chain, wanted)
        fresh += self._settle(chain, unsettled, helped)
        return self._needed(wanted, chain)[0] if self._shorten(chain, helped, fresh) else chain

    def _needed(
        self, wanted: Iterable[Monomial], old: Chain, forgotten: Collection[Monomial] = ()
    ) -> tuple[dict[Monomial, tuple[Monomial, Monomial]], list[Monomial]]:
        """Also returns the monomials that have no factors yet. They are in the chain, so that others can use them."""
        chain, unsettled, free = {}, [], self.free
        pending = list(wanted)
        for monomial in pending:
            if monomial not in free and monomial not in chain:
                factors = old.get(monomial)
                if factors is None or factors[0] in forgotten or factors[1] in forgotten:
                    chain[monomial] = monomial, ONE
                    unsettled.append(monomial)
                else:
                    chain[monomial] = factors
                    pending += factors
        return chain, unsettled

    def _alone_with_a_helper(self, chain: Chain, wanted: Collection[Monomial]) -> dict[Monomial, Monomial]:
        """Each product that is the only reader of a helper, with that helper."""
        readers: dict[Monomial, Monomial] = {}  # ONE stands for several
        for monomial, factors in chain.items():
            for factor in factors:
                if factor in chain and factor not in wanted:
                    readers[factor] = monomial if readers.get(factor, monomial) == monomial else ONE
        return {reader: helper for helper, reader in readers.items() if reader and reader != helper}

    def _settle(
        self, chain: dict[Monomial, tuple[Monomial, Monomial]], unsettled: list[Monomial], helped: Collection[Monomial]
    ) -> list[Monomial]:
        """Gives factors to the unsettled monomials. Returns the helpers that this takes."""
        cofactors = {monomial: self._cofactors(monomial, chain) for monomial in unsettled}
        helpers: list[Monomial] = []
        while True:
            for monomial, options in list(cofactors.items()):
                if ready := [each for each in options if each in chain or each in self.free]:
                    factor = monomial >> 1 if 2 * ready[0] == monomial else self.rng.choice(ready)
                    chain[monomial] = monomial - factor, factor
                    del cofactors[monomial]
            if not cofactors:
                return helpers
            helper = self._best_helper(cofactors, chain, helped)
            for monomial, options in cofactors.items():
                if not monomial - helper & SIGNS and self._can_make(monomial - helper):
                    options.append(monomial - helper)
            cofactors[helper] = self._cofactors(helper, chain)
            chain[helper] = helper, ONE
            helpers.append(helper)

    def _cofactors(self, monomial: Monomial, chain: Chain) -> list[Monomial]:
        """Each would settle the monomial, if it were at hand. A square root comes first."""
        factors = [
            *chain,
            *self.cached,
            *(each for each in map(monomials.of, monomials.atoms(monomial)) if each in self.free),
        ]
        found = [] if monomial & LOW_BITS else [monomial >> 1]
        found += [monomial - factor for factor in factors if factor < monomial and not monomial - factor & SIGNS]
        return list(filter(self._can_make, found)) if self.hidden else found

    def _can_make(self, monomial: Monomial) -> bool:
        return all(monomials.exponent(monomial, atom) != 1 for atom in self.hidden)

    def _best_helper(
        self, cofactors: Mapping[Monomial, list[Monomial]], chain: Chain, helped: Collection[Monomial]
    ) -> Monomial:
        if not all(cofactors.values()):
            raise Unreachable
        votes = Counter(option for options in cofactors.values() for option in dict.fromkeys(options))
        smallest = min(cofactors, key=length)
        candidates = [option for option, count in votes.items() if count > 1]
        candidates.sort(key=lambda option: length(option) - 2 * votes[option])
        candidates[SHORTLIST:] = sorted(cofactors[smallest], key=length)[:SHORTLIST]
        free = self.free

        def merit(helper: Monomial) -> float:
            monomial = next(each for each, options in cofactors.items() if helper in options)
            rests = [helper - monomial + option for option in cofactors[monomial]]  # after each factor at hand
            if not helper & LOW_BITS:
                rests.append(helper >> 1)
            steps = 1 if any(rest in chain or rest in free for rest in rests) else 2 + length(helper) / 8
            relieved = sum(each - helper in chain or each - helper in free for each in helped)
            return votes[helper] + relieved - 1.25 * steps + 0.1 * (not helper & LOW_BITS) + 0.3 * self.rng.random()

        return max(dict.fromkeys(candidates), key=merit)

    def _shorten(
        self,
        chain: dict[Monomial, tuple[Monomial, Monomial]],
        helped: Mapping[Monomial, Monomial],
        fresh: Iterable[Monomial],
    ) -> bool:
        """Lets products do without their helpers, where a fresh monomial serves. Says whether any does."""
        is_shorter = False
        for factor in fresh:
            for monomial, helper in helped.items():
                rest = monomial - factor
                if (rest in chain or rest in self.free) and rest not in (ONE, helper):
                    chain[monomial] = factor, rest
                    is_shorter = True
        return is_shorter


@lru_cache(maxsize=1 << 16)
def length(monomial: Monomial) -> int:
    """The operations that squaring and multiplying would take."""
    exponents = [exponent for _, exponent in monomials.powers(monomial)]
    return max(exponents).bit_length() + sum(exponent.bit_count() for exponent in exponents) - 2
