"""Writes a graph with the few operations that a small library has functions for.

Needs a graph without CONSTANT. Afterwards it is settled, and has no SQUARE and no NEG. A small multiple is a few
additions, and a sign goes into the sum that reads it, if there is one. No result is an input itself.

    r = y + (-3)*x^2    becomes    s = x*x,  r = y - ((s + s) + s)
"""

from dataclasses import replace

from mumford.compiler.algebra.field import Field
from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.nodes import Graph, Node, Op
from mumford.compiler.graph.optimise import Optimiser, optimise, prune, replayed
from mumford.compiler.graph.settle import settle

MOST_ADDITIONS = 4  # for one multiple. More calls would take more room than a constant and its product.


def elementary(graph: Graph, field: Field) -> Graph:
    graph = optimise(settle(graph, field), field)
    return _spelt_out(replayed(graph, _Adder(graph.name, field)))


def _spelt_out(graph: Graph) -> Graph:
    """What an optimiser would undo: x^2 as x*x, -x as 0 - x, and an input x that is a result as x - 0."""
    builder = Builder(graph.name)
    zero = builder.literal(0)
    moved: dict[int, int] = {}
    for index, node in enumerate(graph.nodes):
        node = node.renumbered(moved)
        if node.op is Op.SQUARE:
            node = replace(node, op=Op.MUL, args=node.args * 2)
        elif node.op is Op.NEG:
            node = replace(node, op=Op.SUB, args=(zero, *node.args))
        moved[index] = builder.append(node)
    builder.inputs = [parameter.renumbered(moved) for parameter in graph.inputs]
    for index in dict.fromkeys(graph.results):
        if graph.nodes[index].op is Op.INPUT:
            moved[index] = builder.sub(moved[index], zero)
    builder.outputs = [parameter.renumbered(moved) for parameter in graph.outputs]
    return prune(builder.finish())


class _Adder(Optimiser):
    """An optimiser that also turns small multiples into additions, and negations into subtractions."""

    def append(self, node: Node) -> int:
        if (result := self._without_signs(node)) is not None:
            return result
        if node.op is Op.MUL:
            for literal, other in (node.args, node.args[::-1]):
                factor = self.numbers.get(literal)
                if isinstance(factor, int) and factor and _additions(abs(factor)) <= MOST_ADDITIONS:
                    multiple = self._multiple(other, abs(factor))
                    return multiple if factor > 0 else self.neg(multiple)
        return super().append(node)

    def _without_signs(self, node: Node) -> int | None:
        """The same value, if the negation of an operand cancels, or can move to the result for a later sum to take."""
        signs = [self.nodes[arg].op is Op.NEG for arg in node.args]
        bare = [self.nodes[arg].args[0] if sign else arg for arg, sign in zip(node.args, signs, strict=True)]
        match node.op, signs:
            case Op.NEG, [True]:
                return bare[0]
            case (Op.SQUARE, [True]) | (Op.MUL, [True, True]):
                return self.operation(node.op, *bare)
            case Op.MUL, [True, False] | [False, True]:
                return self.neg(self.mul(*bare))
            case Op.ADD, [False, True]:
                return self.sub(*bare)
            case (Op.ADD, [True, False]) | (Op.SUB, [True, True]):
                return self.sub(*reversed(bare))
            case Op.SUB, [False, True]:
                return self.add(*bare)
        return None

    def _multiple(self, a: int, factor: int) -> int:
        """By doubling and adding, from the top bit down."""
        total = a
        for bit in f"{factor:b}"[1:]:
            total = self.add(total, total)
            if bit == "1":
                total = self.add(total, a)
        return total


def _additions(factor: int) -> int:
    return factor.bit_length() + factor.bit_count() - 2
