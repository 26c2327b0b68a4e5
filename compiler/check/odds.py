"""How likely a wrong formula is to pass one trial.

What a wrong formula gets wrong is a nonzero polynomial with integer coefficients, on a branch that some equations cut
out. A trial misses it if the prime divides its coefficients, or the draw is one of its zeros. Both happen with a chance
of at most its weight over p, where a weight bounds the degree and also the bits of the coefficients. On the branch, by
Bézout's theorem, that grows by the product of the equations' weights. It grows by as much again because only the draws
for which those equations have roots are kept.
"""

from collections.abc import Iterator
from fractions import Fraction

from mumford.compiler.graph.nodes import Graph, Op
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.system import System
from mumford.dsl.polynomial import Polynomial, Quotient

LAW_BITS = 8  # for each unit of genus: an allowance for the weight of the reference's sum
SLACK_BITS = 8  # for the density of primes, and the draws that are discarded as special


def error_bits(formula: Formula) -> int:
    """A wrong formula passes a trial modulo p with probability below 2^error_bits / p."""
    assert formula.family is not None
    weights = [_graph_weight(formula.graph), *_claim_weights(formula)]
    equations = [_weight(condition.value) for condition in formula.constants.conditions]
    for operand in (*formula.inputs, *formula.outputs):
        if operand.system:
            weights.append(_system_weight(operand.system) + sum(map(_bits, operand.fixed.values())))
    for _ in formula.points:
        equations += [_weight(Quotient(equation)) for equation in formula.family.equations]
    weights += (sum(map(_weight, rule.result)) for rule in formula.family.law.values())
    bits = sum(weight.bit_length() for weight in (*weights, *equations, *equations))
    return bits + LAW_BITS * formula.family.genus + SLACK_BITS


def _claim_weights(formula: Formula) -> Iterator[int]:
    """Multiplication by n has degree n^2."""
    for terms in (*formula.computes.values(), *formula.given.values()):
        maps = [part for term in terms for step in term.maps for part in (step.scale, step.shift, step.y_scale)]
        yield sum(term.coefficient**2 for term in terms) * (1 + sum(map(_weight, maps)))
    for meaning in (*formula.given_elements, *formula.computed_elements):
        yield meaning.is_ratio + sum(map(_weight, meaning.values))


def _system_weight(system: System) -> int:
    images = (_graph_weight(image.graph) * _system_weight(image.source) for image in system.images)
    return sum(images) + sum(_weight(relation.value) for relation in system.relations)


def _bits(number: Fraction) -> int:
    """0 for 1 and -1, which make no coefficient larger."""
    return (abs(number.numerator * number.denominator) - 1).bit_length()


def _weight(value: Quotient) -> int:
    def of(polynomial: Polynomial) -> int:
        terms = (_bits(number) + sum(abs(power) for _, power in monomial) for monomial, number in polynomial.terms)
        return max(terms, default=0) + _bits(Fraction(len(polynomial.terms)))

    return of(value.numerator) + of(value.denominator)


def _graph_weight(graph: Graph) -> int:
    """Of all the outputs together. Each value has one weight for its numerator, and one for its denominator."""
    weights: list[tuple[int, int]] = []
    for node in graph.nodes:
        args = [weights[arg] for arg in node.args]
        if node.op is Op.INVERT:
            weights.append(args[0][::-1])
        elif node.op is Op.POWER and isinstance(node.exponent, int):
            above, below = args[0] if node.exponent > 0 else args[0][::-1]
            weights.append((above * abs(node.exponent), below * abs(node.exponent)))
        elif node.op in (Op.MUL, Op.SQUARE):
            weights.append((args[0][0] + args[-1][0], args[0][1] + args[-1][1]))
        elif node.op in (Op.ADD, Op.SUB, Op.SELECT):
            (above, below), (other_above, other_below) = args[-2:]
            weights.append((max(above + other_below, other_above + below) + 1, below + other_below))
        elif args:
            weights.append(args[0])
        else:
            weights.append((1 if node.value is None else _bits(node.value), 0))
    return sum(sum(weights[node]) for output in graph.outputs for node in output.nodes if node is not None)
