"""Cuts a graph into calls of the field's own functions, for a library that is to be small.

Needs a graph without CONSTANT. Afterwards no step is a kernel: each is an Operation, and the only arithmetic is ADD,
SUB and MUL, so one copy of each serves every formula. A temporary is used again once its value is dead.

An output is written only when no later step reads an input, so the two may alias in any way. A result that is ready
earlier waits in a temporary.

                                     t0 = x*x
    r = 3*x^2 - y    becomes         t1 = t0 + t0
                                     t0 = t1 + t0
                                     r = t0 - y
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from mumford.compiler.algebra.field import Field
from mumford.compiler.graph.cut import Cut, Flag, Known, Member, Operation, Place
from mumford.compiler.graph.elementary import elementary
from mumford.compiler.graph.nodes import FLAGS, SUPPLIED, Graph, Op, Parameter

ORDERING_EFFORT = 2000  # the nodes of all the orders that are tried for one graph, together
MOST_ORDERS = 24


def cut_into_calls(graph: Graph, field: Field) -> Cut:
    """With the fewest temporaries that a few orders give, and then the fewest steps."""
    graph = elementary(graph, field)
    cuts = (_Placer(graph, field, order).cut() for order in _orders(graph))
    return min(cuts, key=lambda cut: (cut.temporaries, len(cut.steps)))


def _orders(graph: Graph) -> Iterator[list[int]]:
    """The nodes that take a step: as they are written, and then in other orders that keep few values alive."""
    written = [index for index, node in enumerate(graph.nodes) if node.op not in (*SUPPLIED, Op.LITERAL)]
    yield written
    yield _thrifty_order(graph, written)
    rng = Random(0)
    for _ in range(min(MOST_ORDERS, ORDERING_EFFORT // (1 + len(written)))):
        yield _thrifty_order(graph, rng.sample(written, len(written)))


def _thrifty_order(graph: Graph, preferred: Sequence[int]) -> list[int]:
    """Takes next the node that is the last reader of most temporaries, and among equals the one that is preferred."""
    rank = {index: position for position, index in enumerate(preferred)}
    operands = {index: {arg for arg in graph.nodes[index].args if arg in rank} for index in preferred}
    readers: dict[int, set[int]] = {index: set() for index in preferred}
    for index in preferred:
        for arg in operands[index]:
            readers[arg].add(index)
    missing = {index: len(operands[index]) for index in preferred}
    ready = {index for index in preferred if not missing[index]}

    order = []
    while ready:
        best = min(ready, key=lambda index: (-sum(len(readers[arg]) == 1 for arg in operands[index]), rank[index]))
        order.append(best)
        ready.remove(best)
        for arg in operands[best]:
            readers[arg].remove(best)
        for reader in readers[best]:
            missing[reader] -= 1
            if not missing[reader]:
                ready.add(reader)
    return order


class _Placer:
    """Lists the steps in one order, and gives each value a place."""

    def __init__(self, graph: Graph, field: Field, order: Sequence[int]) -> None:
        self.graph = graph
        self.order = order
        self.steps: list[Operation] = []
        self.places: dict[int, Place] = {
            index: Known(field.of(node.value)) for index, node in enumerate(graph.nodes) if node.op is Op.LITERAL
        }
        self.places.update(_elements(graph, graph.inputs))
        self.results = list(_elements(graph, graph.outputs))
        self.reads = Counter(arg for index in order for arg in graph.nodes[index].args)  # those still to come
        self.reads.update(graph.results)
        self.busy: set[int] = set()  # the temporaries that hold a live value
        self.temporaries = 0
        self.flags = 0

    def cut(self) -> Cut:
        self._load_flags()
        nodes = self.graph.nodes
        reads_input = [any(nodes[arg].op is Op.INPUT for arg in nodes[index].args) for index in self.order]
        last_read = max((position for position, reads in enumerate(reads_input) if reads), default=0)
        for position, index in enumerate(self.order):
            self._compute(index, may_write_output=position >= last_read)
        self._write_outputs()
        return Cut(tuple(self.steps), self.temporaries, self.flags)

    def _load_flags(self) -> None:
        for parameter in filter(self.graph.is_flag, self.graph.inputs):
            (index,) = parameter.nodes
            if index is not None and self.reads[index]:
                self.places[index] = self._new_flag()
                self.steps.append(Operation(Op.FLAG, self.places[index], (parameter.name,)))

    def _compute(self, index: int, may_write_output: bool) -> None:
        node = self.graph.nodes[index]
        arguments = tuple(self.places[arg] for arg in node.args)
        for arg in node.args:
            self.reads[arg] -= 1
            if not self.reads[arg] and isinstance(place := self.places[arg], int):
                self.busy.remove(place)

        output = next((place for result, place in self.results if result == index), None)
        if node.op in FLAGS:
            self.places[index] = self._new_flag()
        elif output is not None and may_write_output:
            self.places[index] = output
        else:
            self.places[index] = self._new_temporary()
        assert isinstance(node.exponent, int)
        self.steps.append(Operation(node.op, self.places[index], arguments, node.exponent, node.degree))

    def _write_outputs(self) -> None:
        """A copy subtracts 0, which takes no further function."""
        for index, output in self.results:
            if self.places[index] != output:
                self.steps.append(Operation(Op.SUB, output, (self.places[index], Known(0))))
        for parameter in filter(self.graph.is_flag, self.graph.outputs):
            (flag,) = parameter.nodes
            assert flag is not None
            self.steps.append(Operation(Op.FLAG, parameter.name, (self.places[flag],)))

    def _new_temporary(self) -> int:
        slot = next(slot for slot in count() if slot not in self.busy)
        self.busy.add(slot)
        self.temporaries = max(self.temporaries, slot + 1)
        return slot

    def _new_flag(self) -> Flag:
        self.flags += 1
        return Flag(self.flags - 1)


def _elements(graph: Graph, parameters: Sequence[Parameter]) -> Iterator[tuple[int, Place]]:
    """The node and the place of each element that the parameters hold."""
    for parameter in parameters:
        for position, index in enumerate(parameter.nodes):
            if index is not None and not graph.is_flag(parameter):
                yield index, Member(parameter.name, position)
