"""The graph optimiser: it folds what is known at build time, shares equal nodes, and prunes unused ones.

It takes any graph, and keeps the value of every output. The nodes that remain keep their order.

    t = 2*3 - 5                     u = a*b
    r = a*b*t + b*a       becomes   r = u + u
    unused = 1/a

Given a field, it computes there, and each literal becomes the integer of least magnitude. Given none, it computes
in the rationals, and only what holds in every field of odd characteristic: 1/2 folds, but 1/7 stays an inversion,
since modulo 7 it is 0. Either way the inverse of 0 is 0, and a named constant stays a symbol.

Sums are never regrouped. That is for the passes that hold linear forms: rewrite/network.py and steps/simplify.py.
"""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.evaluate import extension_image
from mumford.compiler.graph.nodes import OF_EXTENSIONS, SUPPLIED, Graph, Node, Op, ancestors, as_literal, held_by

MOST_BITS = 64  # of a rational that is folded, since each squaring doubles them

Number = Fraction | Element  # an element only if it lies outside the prime field

_ARITHMETIC: dict[Op, Callable[..., Number]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.NEG: operator.neg,
    Op.MUL: operator.mul,
    Op.SQUARE: lambda a: a * a,
    Op.INVERT: lambda a: 0 if a == 0 else 1 / as_literal(a),
}
_COMMUTATIVE = (Op.ADD, Op.MUL)


class Optimiser(Builder):
    """A builder that adds a node only if no simpler or equal one has its value."""

    def __init__(self, name: str, field: Field | None, share_sums: bool = True) -> None:
        super().__init__(name)
        self.field = field
        self.share_sums = share_sums
        self.numbers: dict[int, Number] = {}  # the value of each literal that can be computed with
        self._shared: dict[Hashable, int] = {}

    def append(self, node: Node) -> int:
        if node.op in SUPPLIED:
            return super().append(node)
        if (number := self._fold(node)) is not None:
            index = self._share(number, Node(Op.LITERAL, value=as_literal(number), name=node.name, span=node.span))
            self.numbers[index] = number
            return index
        if node.op is Op.MUL and node.args[0] == node.args[1]:
            node = replace(node, op=Op.SQUARE, args=node.args[:1])
        if node.op is Op.FROBENIUS and (inner := self.nodes[node.args[0]]).op is Op.FROBENIUS:
            node = replace(node, args=inner.args, degree=node.degree + inner.degree)
        if (simpler := self._apply_identity(node)) is not None:
            return simpler
        if not self.share_sums and self._is_linear(node):
            return super().append(node)
        args = tuple(sorted(node.args)) if node.op in _COMMUTATIVE else node.args
        return self._share((node.op, args, node.value, node.symbol, node.degree, node.exponent), node)

    def finish(self) -> Graph:
        return prune(super().finish())

    def _fold(self, node: Node) -> Number | None:
        """The node's value, if it can be computed now."""
        number: Number
        if node.value is not None:
            number = node.value
        elif all(arg in self.numbers for arg in node.args) and node.op in _ARITHMETIC:
            number = _ARITHMETIC[node.op](*(self.numbers[arg] for arg in node.args))
        elif node.op in OF_EXTENSIONS and node.args[0] in self.numbers:
            number = self.numbers[node.args[0]]
            number = extension_image(node, number, self.field) if self.field else number
        else:
            return None
        if self.field is None:
            return number if is_dyadic(number, 1 << MOST_BITS) else None
        literal = self.field.literal(self.field.of(number, node.span))
        return literal.numerator if isinstance(literal, Fraction) else literal

    def _apply_identity(self, node: Node) -> int | None:
        """What is left of 0*x, 1*x, x + 0, x - 0 or 0 - x, or of a conjugate in a prime field."""
        if node.op in OF_EXTENSIONS and self.field and self.field.degree == 1:
            return node.args[0]
        if len(node.args) != 2:
            return None
        left, right = node.args
        match node.op, self.numbers.get(left), self.numbers.get(right):
            case (Op.MUL, _, 0) | (Op.MUL, 1, _) | (Op.ADD, 0, _):
                return right
            case (Op.MUL, 0, _) | (Op.MUL, _, 1) | (Op.ADD | Op.SUB, _, 0):
                return left
            case Op.SUB, 0, _:
                return self.neg(right)
        return None

    def _is_linear(self, node: Node) -> bool:
        is_multiple = node.op is Op.MUL and any(arg in self.numbers for arg in node.args)
        return is_multiple or node.op in (Op.ADD, Op.SUB, Op.NEG)

    def _share(self, key: Hashable, node: Node) -> int:
        index = self._shared.setdefault(key, len(self.nodes))
        if index == len(self.nodes):
            self.nodes.append(node)
        return index


class LiteralOptimiser(Optimiser):
    """Folds arithmetic on literals and shares identical nodes, and otherwise keeps the operations as they are.

    A tuning file knows a kernel by its operations, so the pass that cuts a graph into kernels may change no more.
    """

    def append(self, node: Node) -> int:
        if node.op in SUPPLIED:
            return Builder.append(self, node)
        assert self.field is not None
        if (number := self._fold(node)) is None:
            return self._share((node.op, node.args, node.degree, node.exponent), node)
        value = node.value
        if value is None:
            value = Fraction(number % self.field.p) if isinstance(number, int) else number
        index = self._share(value, Node(Op.LITERAL, value=value, name=node.name, span=node.span))
        self.numbers[index] = number
        return index


def is_dyadic(number: Number, largest: int) -> bool:
    """Whether it is n/2^k, which means the same modulo every odd prime, with neither part above `largest`."""
    return number.denominator.bit_count() == 1 and max(abs(number.numerator), number.denominator) <= largest


def optimise(graph: Graph, field: Field | None, share_sums: bool = True) -> Graph:
    """A node that stands for several keeps the first name that any of them has.

    A pass that merges each sum into its only reader turns `share_sums` off. Sharing a + b between a + b + c and
    a + b - d would give it two readers, and split both sums. Such a pass shares the merged sums itself.
    """
    return prune(replayed(graph, Optimiser(graph.name, field, share_sums)))  # folding leaves operands unused


def fold_literals(graph: Graph, field: Field) -> Graph:
    return replayed(graph, LiteralOptimiser(graph.name, field))


def replayed(graph: Graph, optimiser: Optimiser) -> Graph:
    moved: dict[int, int] = {}
    for index in _needed(graph):
        node = graph.nodes[index]
        moved[index] = optimiser.append(node.renumbered(moved))
        if node.name:
            optimiser.label(moved[index], node.name)
    return _rebuilt(graph, optimiser.nodes, moved)


def prune(graph: Graph) -> Graph:
    """Without the nodes that no output needs. Inputs stay, so that the parameters are as they were."""
    needed = _needed(graph)
    if len(needed) == len(graph.nodes):
        return graph
    moved = {old: new for new, old in enumerate(needed)}
    return _rebuilt(graph, (graph.nodes[index].renumbered(moved) for index in needed), moved)


def _needed(graph: Graph) -> list[int]:
    return sorted(ancestors(graph, held_by((*graph.inputs, *graph.outputs))))


def _rebuilt(graph: Graph, nodes: Iterable[Node], moved: Mapping[int, int]) -> Graph:
    inputs = tuple(parameter.renumbered(moved) for parameter in graph.inputs)
    outputs = tuple(parameter.renumbered(moved) for parameter in graph.outputs)
    return Graph(graph.name, tuple(nodes), inputs, outputs)
