"""The power of two that each sum leaves out of its numerator, chosen so that few coefficients remain.

A stray factor in a divisor is raised to high powers downstream. So when one sum's choice changes here, all later sums
choose again, which `rewrite/scales.py` does not try. That pass runs afterwards, and deals with the outputs.
"""

from collections.abc import Mapping
from fractions import Fraction

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.monomials import Atom
from mumford.compiler.rewrite.derive.program import Program
from mumford.compiler.rewrite.scales import EACH_DOUBLING, HALVING


def twos_left_out(program: Program) -> dict[Atom, int]:
    terms = {
        atom: [(_twos(term.coefficient), monomials.powers(term.monomial)) for term in each.terms]
        for atom, each in program.sums.items()
    }

    def priced(offsets: Mapping[Atom, int]) -> tuple[float, dict[Atom, int]]:
        """Each sum takes out the power that most of its terms have, plus its offset."""
        cost, chosen = 0.0, dict[Atom, int]()
        for atom, parts in terms.items():
            twos = [own + sum(n * chosen.get(factor, 0) for factor, n in factors) for own, factors in parts]
            chosen[atom] = max(sorted(twos), key=twos.count) + offsets.get(atom, 0)
            lowest = min(chosen[atom], *twos)
            multipliers = sorted({each - lowest for each in twos} - {0})
            cost += HALVING * (chosen[atom] - lowest) + len(multipliers) + EACH_DOUBLING * sum(multipliers)
        return cost, chosen

    offsets: dict[Atom, int] = {}
    cost, chosen = priced(offsets)
    is_improving = True
    while is_improving:
        is_improving = False
        for atom in terms:
            for step in (-1, 1):
                moved = offsets | {atom: offsets.get(atom, 0) + step}
                if (trial := priced(moved))[0] < cost:
                    (cost, chosen), offsets, is_improving = trial, moved, True
    return chosen


def _twos(value: Fraction) -> int:
    return (value.numerator & -value.numerator).bit_length() - (value.denominator & -value.denominator).bit_length()
