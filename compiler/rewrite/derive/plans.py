"""A program with its denominators cleared and its products chained: all that decides a formula's cost."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from mumford.compiler.rewrite.derive.chains import Chain, Chains
from mumford.compiler.rewrite.derive.clearing import Cleared, clear
from mumford.compiler.rewrite.derive.monomials import Monomial
from mumford.compiler.rewrite.derive.program import Program

# In products. A high price for additions also keeps the search among compact programs, where it saves more products.
SQUARE = 0.97
BY_CONSTANT = 0.7
ADDITION = 0.3


@dataclass(frozen=True)
class Plan:
    cleared: Cleared
    wanted: Mapping[Monomial, None]
    chain: Chain
    cost: float

    @property
    def program(self) -> Program:
        return self.cleared.program

    @staticmethod
    def of(
        program: Program, chains: Chains, before: "Plan | None" = None, forgotten: Collection[Monomial] = ()
    ) -> "Plan":
        """It keeps what it can of the plan `before`, but for the products that read a `forgotten` monomial."""
        cleared = clear(program.ordered(), before.cleared if before else None)
        wanted = cleared.wanted()
        if before:  # what was worth reading while it was wanted anyway may not be worth making
            forgotten = {*forgotten, *(before.wanted.keys() - wanted.keys() - chains.free)}
        chain = chains.find(wanted, before.chain if before else {}, forgotten)
        squares = sum([left == right for left, right in chain.values()])
        by_constants = {pair for each in cleared.numerators.values() for pair in each.with_constants if pair[1]}
        additions = sum([each.additions for each in cleared.program.sums.values()])
        cost = len(chain) - (1 - SQUARE) * squares + BY_CONSTANT * len(by_constants) + ADDITION * additions
        return Plan(cleared, wanted, chain, cost)
