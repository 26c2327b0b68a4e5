"""From a plan to a network of products and sums, with as few factors of 2 as its scales allow."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

from mumford.compiler.graph.builder import Builder
from mumford.compiler.rewrite.derive import monomials
from mumford.compiler.rewrite.derive.monomials import ONE, Atom, Monomial
from mumford.compiler.rewrite.derive.plans import Plan
from mumford.compiler.rewrite.derive.program import Term
from mumford.compiler.rewrite.derive.twos import twos_left_out
from mumford.compiler.rewrite.network import Network
from mumford.compiler.rewrite.scales import absorb


def network_of(plan: Plan) -> Network:
    """Its results are the frame's outputs, in their order."""
    emitter, cleared, frame = _Emitter(plan), plan.cleared, plan.program.frame
    for atom in plan.program.sums:
        emitter.numerator(atom)
    outputs = zip(frame.outputs, cleared.outputs, strict=True)
    emitter.builder.output("R", [emitter.term(term, wanted, emitter.coefficient(term)) for term, wanted in outputs])
    network = Network(emitter.builder.finish())
    absorb(network, frame.weights)
    return network.tidied()


class _Emitter:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.builder = plan, Builder("derived")
        self.constants: Mapping[Atom, str] = plan.program.frame.constants
        self.nodes = {monomial: self.builder.element(name) for monomial, name in plan.program.frame.inputs.items()}
        self.nodes[ONE] = self.builder.literal(1)
        self.twos = twos_left_out(plan.program)
        self.factors: dict[Atom, Fraction] = {}  # the number that each numerator leaves out

    def numerator(self, atom: Atom) -> None:
        terms, numerator = self.plan.program.sums[atom].terms, self.plan.cleared.numerators[atom]
        coefficients = [self.coefficient(term) for term in terms]
        factor = Fraction(2) ** self.twos[atom] * (-1 if max(coefficients) < 0 else 1)
        factor = self.factors[atom] = coefficients[0] if numerator.is_number else factor
        parts = zip(terms, numerator.wanted, coefficients, strict=True)
        nodes = [self.term(term, wanted, coefficient / factor) for term, wanted, coefficient in parts]
        self.nodes[monomials.of(atom)] = reduce(self.builder.add, nodes)

    def coefficient(self, term: Term) -> Fraction:
        coefficient = term.coefficient
        for atom, exponent in monomials.powers(term.monomial):
            coefficient *= self.factors.get(atom, Fraction(1)) ** exponent
        return coefficient

    def term(self, term: Term, wanted: Monomial, coefficient: Fraction) -> int:
        builder, constant = self.builder, self.nodes[ONE]
        for atom, exponent in monomials.powers(term.monomial):
            if atom in self.constants:
                constant = builder.mul(constant, builder.power(builder.constant(self.constants[atom]), exponent))
        return builder.mul(builder.literal(coefficient), builder.mul(constant, self._product(wanted)))

    def _product(self, monomial: Monomial) -> int:
        if monomial not in self.nodes:
            self.nodes[monomial] = self.builder.mul(*map(self._product, self.plan.chain[monomial]))
        return self.nodes[monomial]
