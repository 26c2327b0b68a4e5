"""Building graphs node by node, and inlining one in another. Nothing is folded or shared: see optimise.py."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from mumford.compiler.algebra.field import Element
from mumford.compiler.graph.nodes import SUPPLIED, Graph, Node, Op, Parameter, as_literal, held_by
from mumford.dsl.diagnostics import Span
from mumford.dsl.polynomial import Quotient

LEAST_LOOPED_POWER = 256  # a lower one is written out, as products and squares


class Builder:
    """Each operation takes and returns indices into `nodes`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.nodes: list[Node] = []
        self.inputs: list[Parameter] = []
        self.outputs: list[Parameter] = []
        self.span: Span | None = None  # given to each new node

    def append(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def flag(self, name: str) -> int:
        index = self.append(Node(Op.FLAG, name=name, span=self.span))
        self.inputs.append(Parameter(name, (index,)))
        return index

    def element(self, name: str) -> int:
        return self.point(name, None, [name])[0]

    def point(self, name: str, system: str | None, coordinates: Sequence[str]) -> tuple[int, ...]:
        """An input of which every element is read."""
        indices = tuple(self.append(Node(Op.INPUT, name=coordinate, span=self.span)) for coordinate in coordinates)
        self.inputs.append(Parameter(name, indices, system))
        return indices

    def output(self, name: str, indices: Sequence[int], system: str | None = None) -> None:
        self.outputs.append(Parameter(name, tuple(indices), system))

    def finish(self) -> Graph:
        return Graph(self.name, tuple(self.nodes), tuple(self.inputs), tuple(self.outputs))

    def label(self, index: int, name: str) -> int:
        """Name a node, unless it has a name already."""
        node = self.nodes[index]
        if node.name is None:
            self.nodes[index] = Node(
                node.op, node.args, node.value, node.symbol, name, node.span, node.degree, node.exponent
            )
        return index

    def literal(self, value: Fraction | Element) -> int:
        return self.append(Node(Op.LITERAL, value=as_literal(value), span=self.span))

    def constant(self, symbol: str) -> int:
        return self.append(Node(Op.CONSTANT, symbol=symbol, name=symbol, span=self.span))

    def operation(self, op: Op, *args: int) -> int:
        return self.append(Node(op, args, span=self.span))

    def add(self, a: int, b: int) -> int:
        return self.operation(Op.ADD, a, b)

    def sub(self, a: int, b: int) -> int:
        return self.operation(Op.SUB, a, b)

    def neg(self, a: int) -> int:
        return self.operation(Op.NEG, a)

    def mul(self, a: int, b: int) -> int:
        return self.operation(Op.MUL, a, b)

    def square(self, a: int) -> int:
        return self.operation(Op.SQUARE, a)

    def invert(self, a: int) -> int:
        return self.operation(Op.INVERT, a)

    def conjugate(self, a: int) -> int:
        return self.operation(Op.CONJUGATE, a)

    def frobenius(self, a: int, times: int = 1) -> int:
        return self.append(Node(Op.FROBENIUS, (a,), span=self.span, degree=times))

    def restrict(self, a: int, degree: int) -> int:
        return self.append(Node(Op.RESTRICT, (a,), span=self.span, degree=degree))

    def select(self, flag: int, if_clear: int, if_set: int) -> int:
        return self.operation(Op.SELECT, flag, if_clear, if_set)

    def swap(self, flag: int, a: int, b: int) -> tuple[int, int]:
        return self.select(flag, a, b), self.select(flag, b, a)

    def power(self, base: int, exponent: int) -> int:
        """By squaring and multiplying, from the top bit down."""
        if exponent == 0:
            return self.literal(1)
        if exponent < 0:
            base = self.invert(base)
        result = base
        for bit in f"{abs(exponent):b}"[1:]:
            result = self.square(result)
            if bit == "1":
                result = self.mul(result, base)
        return result

    def looped_power(self, base: int, exponent: int | Quotient) -> int:
        """As one node, for an addition chain to compute."""
        return self.append(Node(Op.POWER, (base,), span=self.span, exponent=exponent))

    def inline(
        self, graph: Graph, arguments: Sequence[Sequence[int | None]], symbols: Mapping[str, str] | None = None
    ) -> list[tuple[int, ...]]:
        """Copy a graph, given the elements of each input. Returns those of each output.

        An element that the graph does not read is ignored. `symbols` renames its constants.
        """
        copies: dict[int, int] = {}
        for parameter, elements in zip(graph.inputs, arguments, strict=True):
            for index, element in zip(parameter.nodes, elements, strict=True):
                if index is not None and element is not None:
                    copies[index] = element
        for index, node in enumerate(graph.nodes):
            if symbols and node.symbol is not None and node.symbol in symbols:
                copies[index] = self.append(replace(node, symbol=symbols[node.symbol]))
            elif node.op not in SUPPLIED:
                copies[index] = self.append(node.renumbered(copies))
                if node.name:  # an optimiser may have answered with an equal node that has no name
                    self.label(copies[index], node.name)
        return [tuple(copies[index] for index in held_by([output])) for output in graph.outputs]
