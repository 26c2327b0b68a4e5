"""Regrouping sums, so that terms whose denominators are alike are added before they are multiplied.

a/Z + b/Z + c    is    (A + B + C*Z)/Z,    but    a + b + c/Z    is better as    ((A + B)*Z + C)/Z
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.clearing import clear
from mumford.compiler.rewrite.derive.monomials import Atom, Monomial
from mumford.compiler.rewrite.derive.program import Program, Sum, Term


def grouped(program: Program, atom: Atom, old: Sequence[Term], new: Sequence[Term] | None = None) -> Program:
    """With a sum of their own for some terms of a sum. They may be written `new` there."""
    terms = old if new is None else new
    factor = Term(monomials.least(term.monomial for term in terms), min(abs(term.coefficient) for term in terms))
    if any(term.coefficient % factor.coefficient for term in terms):
        factor = factor._replace(coefficient=Fraction(1))
    inner, inverse = program.new_atom(), factor.power(-1)
    outer = program.sums[atom].replacing(old, [Term(factor.monomial + monomials.of(inner), factor.coefficient)])
    return program.with_sums({inner: Sum(term.times(inverse) for term in terms), atom: outer})


def flattened(program: Program) -> Program:
    """Without the sums that are just a term of one other."""
    uses = program.uses()
    single = {monomials.of(atom): atom for atom, each in program.sums.items() if uses[atom] == 1 and each.floor is None}
    for atom in list(program.sums):
        inner = [term for term in program.sums[atom].terms if term.monomial in single]
        terms = [each for term in inner for each in program.expanded(term, single[term.monomial])]
        program = program.with_sums({atom: program.sums[atom].replacing(inner, terms)})
    return program.ordered()


def regrouped(program: Program) -> Program:
    """Each sum first adds the terms that share the most powers of divisors."""
    cleared = clear(program)
    for atom, numerator in cleared.numerators.items():
        factors = [monomials.restricted(wanted, program.frame.divisors) for wanted in numerator.wanted]
        groups: dict[Monomial, list[Term]] = {}
        for factor, term in zip(factors, program.sums[atom].terms, strict=True):
            groups.setdefault(factor, []).append(term)
        while len(groups) > 1:
            for factor, terms in groups.items():
                if factor and len(terms) > 1:
                    program = grouped(program, atom, terms)
                    groups[factor] = [program.sums[atom].terms[-1]]
            nearest = max(combinations(groups, 2), key=lambda pair: monomials.degree(monomials.least(pair)))
            terms = [term for factor in nearest for term in groups.pop(factor)]
            groups.setdefault(monomials.least(nearest), []).extend(terms)
    return program.ordered()
