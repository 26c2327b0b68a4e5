"""What a graph means: its values modulo p, on Python integers."""

from collections.abc import Iterable, Mapping, Sequence

from mumford.compiler.graph.nodes import Graph, Node, Op
from mumford.dsl.polynomial import residue

Arguments = Sequence[Sequence[int]]  # the elements of each input; those that are not read are ignored


def evaluate(
    graph: Graph, p: int, arguments: Arguments, constants: Mapping[str, int] | None = None
) -> list[tuple[int, ...]]:
    """The elements of each output, from 0 to p - 1."""
    return outputs_of(graph, trace(graph, p, arguments, constants))


def trace(graph: Graph, p: int, arguments: Arguments, constants: Mapping[str, int] | None = None) -> list[int]:
    """The value of every node."""
    values = [0] * len(graph.nodes)
    for parameter, elements in zip(graph.inputs, arguments, strict=True):
        for index, element in zip(parameter.nodes, elements, strict=True):
            if index is not None:
                values[index] = element % p
    recompute(enumerate(graph.nodes), values, p, constants or {})
    return values


def outputs_of(graph: Graph, values: Sequence[int]) -> list[tuple[int, ...]]:
    return [tuple(values[index] for index in output.nodes if index is not None) for output in graph.outputs]


def recompute(nodes: Iterable[tuple[int, Node]], values: list[int], p: int, constants: Mapping[str, int]) -> None:
    """Set the values of the given nodes, in order, from those of their arguments."""
    mul, sub, add, square = Op.MUL, Op.SUB, Op.ADD, Op.SQUARE  # the search for repairs lives in this loop
    for index, node in nodes:
        op, args = node.op, node.args
        if op is mul:
            values[index] = values[args[0]] * values[args[1]] % p
        elif op is sub:
            values[index] = (values[args[0]] - values[args[1]]) % p
        elif op is add:
            values[index] = (values[args[0]] + values[args[1]]) % p
        elif op is square:
            values[index] = values[args[0]] ** 2 % p
        elif node.value is not None:
            values[index] = residue(node.value, p, node.span)
        elif node.symbol is not None:
            values[index] = constants[node.symbol] % p
        elif op is Op.NEG:
            values[index] = -values[args[0]] % p
        elif op is Op.INVERT:
            values[index] = pow(values[args[0]], -1, p) if values[args[0]] else 0
        elif op is Op.SELECT:
            values[index] = values[args[2] if values[args[0]] else args[1]]
