"""The steps of the search. Each takes a plan and one of its sums to another program with the same results, or to None.

Only a divisor of the affine formula ever enters a denominator, so no move adds an exceptional input.
"""

from collections.abc import Callable
from random import Random

from mumford.compiler.graph.optimise import is_dyadic
from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.grouping import grouped
from mumford.compiler.rewrite.derive.monomials import SIGNS, Atom
from mumford.compiler.rewrite.derive.plans import Plan
from mumford.compiler.rewrite.derive.program import Program, Sum, Term, collected, term_of

Move = Callable[[Plan, Atom, Random], Program | None]

MOST_TERMS = 12
LARGEST_RATIO = 4  # of two coefficients, in a substitution


def group(plan: Plan, atom: Atom, rng: Random) -> Program | None:
    """a*x + a*y + z becomes a*(x + y) + z. A term that is a sum may be multiplied out on the way in."""
    program, wanted = plan.program, plan.cleared.numerators[atom].wanted
    terms = program.sums[atom].terms
    if len(terms) < 3:
        return None
    first, second = rng.sample(range(len(terms)), 2)
    shared = monomials.least([wanted[first], wanted[second]])
    chosen = [terms[first], terms[second]]
    if shared and rng.random() < 0.5:
        chosen = [term for term, monomial in zip(terms, wanted, strict=True) if not monomial - shared & SIGNS]
    if len(chosen) == len(terms):
        return None
    inner = _inner_sums(program, chosen[0])
    if inner and rng.random() < (0.4 if shared else 0.8):
        new = collected([*program.expanded(chosen[0], rng.choice(inner)), *chosen[1:]])
        return grouped(program, atom, chosen, new) if new else None
    return grouped(program, atom, chosen)


def expand(plan: Plan, atom: Atom, rng: Random) -> Program | None:
    """a*(x + y) + z becomes a*x + a*y + z, and then perhaps a*x + (a*y + z)."""
    program = plan.program
    term = rng.choice(program.sums[atom].terms)
    if not (inner := _inner_sums(program, term)):
        return None
    return _replaced(program, atom, term, program.expanded(term, rng.choice(inner)), rng)


def substitute(plan: Plan, atom: Atom, rng: Random) -> Program | None:
    """Where h = x2 - x1, the sum x1 + x2 becomes 2*x1 + h."""
    program = plan.program
    term = rng.choice(program.sums[atom].terms)
    if not (factors := monomials.atoms(term.monomial)):
        return None
    bit, divisors = 1 << rng.choice(factors), program.frame.divisors
    options = [
        (other, part)
        for other, each in program.sums.items()
        if each.mask & bit and other != atom
        for part in each.terms
        if divisors.issuperset(monomials.atoms(monomials.negative_part(term.monomial - part.monomial)))
    ]
    if not options:
        return None
    other, part = rng.choice(options)
    ratio = term.times(part.power(-1))
    if not all(is_dyadic(each, LARGEST_RATIO) for each in (ratio.coefficient, 1 / part.coefficient)):
        return None
    rest = [Term(each.monomial, -each.coefficient) for each in program.sums[other].terms if each is not part]
    return _replaced(program, atom, term, [ratio.times(each) for each in (term_of(other), *rest)], rng)


def rescale(plan: Plan, atom: Atom, rng: Random) -> Program | None:
    """Gives a sum another denominator: its least, one a divisor away, another sum's, or one that suits a product."""
    program, numerators = plan.program, plan.cleared.numerators
    each, divisors = program.sums[atom], program.frame.divisors
    common, kind = numerators[atom].common, rng.randrange(5)
    if kind == 0:
        return None if each.floor is None else program.with_sums({atom: Sum(each.terms)})
    if kind == 1:
        options = [common + sign * monomials.of(divisor) for divisor in monomials.atoms(common) for sign in (1, -1)]
    elif kind == 2:
        options = [numerator.common for numerator in numerators.values()]
    else:  # a term becomes a product that is made anyway, or the numerator becomes one that is made of it
        part = rng.choice(numerators[atom].wanted) if kind == 3 else monomials.of(atom)
        options = [common - (product - part) for product in plan.chain if not product - part & SIGNS]
    if not options:
        return None
    floor = monomials.restricted(rng.choice(options), divisors)
    if floor == monomials.restricted(common, divisors):
        return None
    return program.with_sums({atom: Sum(each.terms, floor)})


MOVES: tuple[Move, ...] = (group, group, expand, expand, substitute, substitute, rescale, rescale)


def _inner_sums(program: Program, term: Term) -> list[Atom]:
    return [atom for atom, exponent in monomials.powers(term.monomial) if exponent > 0 and atom in program.sums]


def _replaced(program: Program, atom: Atom, old: Term, new: list[Term], rng: Random) -> Program | None:
    """Half of the time, one of the new terms then joins one that has a factor in common with it."""
    changed = program.sums[atom].replacing([old], new)
    if not 0 < len(changed.terms) <= MOST_TERMS:
        return None
    program = program.with_sums({atom: changed})
    if len(changed.terms) > 2 and rng.random() < 0.5:
        joining = rng.choice(changed.terms[-len(new) :])
        factors = set(monomials.atoms(joining.monomial))
        others = [term for term in changed.terms if term is not joining]
        related = [term for term in others if not factors.isdisjoint(monomials.atoms(term.monomial))]
        return grouped(program, atom, [joining, rng.choice(related or others)])
    return program
