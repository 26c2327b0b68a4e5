"""Cuts a graph into kernels, and the calls of the runtime that join them.

Needs a graph without CONSTANT. Afterwards a kernel holds only ring operations and selects. Inversions, powers, roots,
tests and the logic of flags lie between kernels.

Those that do not depend on each other form one round, in which all inversions share one real inversion. Each round is
a leaf that computes the operands, and then the calls. Values pass between leaves in one array of temporaries, and
flags in another. Outputs are written last, so they may alias the inputs whenever a leaf's may.

                                                leaf        t0 = x + y, t1 = z, t2 = x - y
    r = select(x == y, x/(x + y), 1/z)  becomes inversion   t3 = 1/t0, t4 = 1/t1
                                                operation   f0 = is_zero(t2)
                                                leaf        r = select(f0, x*t3, t4)
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.graph.evaluate import exponent_of
from mumford.compiler.graph.nodes import (
    BEYOND_ARITHMETIC,
    FLAGS,
    LOGIC,
    POWERS,
    TESTS,
    Graph,
    Node,
    Op,
    Parameter,
    held_by,
    reachable,
)
from mumford.compiler.graph.optimise import fold_literals
from mumford.compiler.graph.settle import settle

EXTERNAL = (Op.INVERT, *POWERS, *TESTS)  # what takes an element from one kernel, for the sake of a later one


@dataclass(frozen=True)
class Flag:
    """A place in the array of flags."""

    index: int


@dataclass(frozen=True)
class Member:
    """One element of a parameter. Only calls.py gives this place, and the next."""

    parameter: str
    position: int


@dataclass(frozen=True)
class Known:
    """A constant, which is only read."""

    value: Element


# A string names one of the whole graph's parameters, and an integer is an index into the temporaries.
Place = str | int | Flag | Member | Known


@dataclass(frozen=True)
class Call:
    leaf: Graph
    arguments: tuple[Place, ...]


@dataclass(frozen=True)
class Operation:
    """A power, a root, a test or a step of logic. With Op.FLAG, it copies a flag from an input or to an output.

    From calls.py, it may also be an ADD, SUB, MUL, INVERT or SELECT, or one of OF_EXTENSIONS. The result may be in the
    place of an argument.
    """

    op: Op
    result: Place
    arguments: tuple[Place, ...]
    exponent: int = 0
    degree: int = 0


@dataclass(frozen=True)
class Inversion:
    """Inverts `count` temporaries from `source` on, into those from `result` on."""

    result: int
    source: int
    count: int

    @property
    def products(self) -> int:
        """Those by which they share one inversion."""
        return 3 * (self.count - 1)


Step = Call | Inversion | Operation


@dataclass(frozen=True)
class Cut:
    steps: tuple[Step, ...]
    temporaries: int
    flags: int = 0
    in_coefficients: bool = False  # the steps and places are of the prime field, and the parameters of an extension


@dataclass(frozen=True)
class _Piece:
    """The part of the graph that one leaf is for."""

    goals: list[int]  # the operands of the round that follows, or else the graph's results
    body: set[int]  # what it computes
    reads: list[int]  # what it takes from the temporaries and the flags


def needs_runtime(graph: Graph) -> bool:
    """Whether it is more than one kernel could be."""
    return graph.has(Op.INVERT, *BEYOND_ARITHMETIC) or any(map(graph.is_flag, graph.outputs))


def cut(graph: Graph, field: Field) -> Cut:
    if needs_runtime(graph):
        # Folded, so that constants are inverted now, and x/z and y/z share an inversion.
        graph = fold_literals(settle(graph, field), field)
    if not needs_runtime(graph):
        names = tuple(parameter.name for parameter in (*graph.outputs, *graph.inputs))
        return Cut((Call(graph, names),), 0)

    waits = _rounds_before(graph)
    rounds = _rounds(graph, waits)
    *pieces, last = _pieces(graph, rounds, waits)
    crossing = {index for piece in (*pieces, last) for index in piece.reads}
    logic = [index for index, node in enumerate(graph.nodes) if node.op in LOGIC]

    joiner = _Joiner(graph, field)
    joiner.load_flags({*graph.results, *(arg for index in logic for arg in graph.nodes[index].args)})
    joiner.operate([index for index in logic if waits[index] == 0])
    for number, (piece, externals) in enumerate(zip(pieces, rounds, strict=True), 1):
        # The operands come first, so that those of the inversions lie side by side.
        source = joiner.call(piece, piece.goals + sorted((piece.body & crossing) - set(piece.goals)))
        inversions = [index for index in externals if graph.nodes[index].op is Op.INVERT]
        joiner.invert(source, inversions)
        joiner.operate(externals[len(inversions) :] + [index for index in logic if waits[index] == number])
    return joiner.finish(last)


class _Joiner:
    """Lists the steps, and gives a place to each value that passes between them."""

    def __init__(self, graph: Graph, field: Field) -> None:
        self.graph = graph
        self.field = field
        self.steps: list[Step] = []
        self.slots: dict[int, int] = {}  # the temporary that holds each node
        self.temporaries = 0
        self.flags: dict[int, Flag] = {}

    def load_flags(self, wanted: Container[int]) -> None:
        for parameter in filter(self.graph.is_flag, self.graph.inputs):
            (index,) = held_by([parameter])
            if index in wanted:
                self.steps.append(Operation(Op.FLAG, self._new_flag(index), (parameter.name,)))

    def call(self, piece: _Piece, written: Sequence[int]) -> int:
        """Returns the first temporary that it writes."""
        if written:
            self._call(piece, [Parameter("mf_out", tuple(written))], [self.temporaries])
        return self._new_slots(written)

    def invert(self, source: int, inversions: Sequence[int]) -> None:
        if inversions:
            self.steps.append(Inversion(self._new_slots(inversions), source, len(inversions)))

    def operate(self, indices: Sequence[int]) -> None:
        for index in indices:
            node = self.graph.nodes[index]
            arguments = tuple(self.flags[arg] if node.op in LOGIC else self.slots[arg] for arg in node.args)
            result = self._new_flag(index) if node.op in FLAGS else self._new_slots([index])
            self.steps.append(Operation(node.op, result, arguments, exponent_of(node, self.field.p)))

    def finish(self, last: _Piece) -> Cut:
        if elements := _element_outputs(self.graph):
            self._call(last, elements, [parameter.name for parameter in elements])
        for parameter in filter(self.graph.is_flag, self.graph.outputs):
            self.steps.append(Operation(Op.FLAG, parameter.name, (self.flags[held_by([parameter])[0]],)))
        return Cut(tuple(self.steps), self.temporaries, len(self.flags))

    def _call(self, piece: _Piece, outputs: Sequence[Parameter], places: Sequence[Place]) -> None:
        """Makes the piece a graph of its own."""
        graph, body = self.graph, sorted(piece.body)
        moved = {old: new for new, old in enumerate([*piece.reads, *body])}
        read = (graph.nodes[index] for index in piece.reads)
        nodes = [Node(Op.FLAG if node.op in FLAGS else Op.INPUT, name=node.name, span=node.span) for node in read]
        nodes += [graph.nodes[index].renumbered(moved) for index in body]

        inputs = [parameter.renumbered(moved) for parameter in graph.inputs if piece.body.intersection(parameter.nodes)]
        arguments = [*places, *(parameter.name for parameter in inputs)]
        if node_in_slot := {self.slots[index]: moved[index] for index in piece.reads if index in self.slots}:
            first, last = min(node_in_slot), max(node_in_slot)
            inputs.append(Parameter("mf_in", tuple(node_in_slot.get(slot) for slot in range(first, last + 1))))
            arguments.append(first)
        for index in (index for index in piece.reads if index in self.flags):
            inputs.append(Parameter(f"mf_flag{self.flags[index].index}", (moved[index],)))
            arguments.append(self.flags[index])

        name = f"mf_part{1 + sum(isinstance(step, Call) for step in self.steps)}_{graph.name}"
        written = tuple(parameter.renumbered(moved) for parameter in outputs)
        self.steps.append(Call(Graph(name, tuple(nodes), tuple(inputs), written), tuple(arguments)))

    def _new_slots(self, indices: Sequence[int]) -> int:
        first = self.temporaries
        self.slots.update({index: slot for slot, index in enumerate(indices, first)})
        self.temporaries += len(indices)
        return first

    def _new_flag(self, index: int) -> Flag:
        return self.flags.setdefault(index, Flag(len(self.flags)))


def _element_outputs(graph: Graph) -> list[Parameter]:
    return [parameter for parameter in graph.outputs if not graph.is_flag(parameter)]


def _rounds_before(graph: Graph) -> list[int]:
    """For each node, how many rounds must be over before its value exists."""
    waits: list[int] = []
    for node in graph.nodes:
        for_arguments = max((waits[arg] for arg in node.args), default=0)
        waits.append(for_arguments + (node.op in EXTERNAL))
    return waits


def _rounds(graph: Graph, waits: Sequence[int]) -> list[list[int]]:
    """The external nodes, each in the earliest round that it can be in. Inversions come first."""
    rounds: list[list[int]] = [[] for _ in range(max(waits, default=0))]
    externals = (index for index, node in enumerate(graph.nodes) if node.op in EXTERNAL)
    for index in sorted(externals, key=lambda index: graph.nodes[index].op is not Op.INVERT):
        rounds[waits[index] - 1].append(index)
    return rounds


def _pieces(graph: Graph, rounds: Sequence[Sequence[int]], waits: Sequence[int]) -> list[_Piece]:
    """One before each round, and one at the end.

    A node belongs to the first that needs it, but inputs and literals are in any. A sum goes with a product that it
    uses, if it can. Otherwise the product would be reduced only to cross over.
    """
    nodes = graph.nodes
    sums_using = defaultdict(list)
    for index, node in enumerate(nodes):
        for arg in node.args:
            if node.op in (Op.ADD, Op.SUB) and nodes[arg].op in (Op.MUL, Op.SQUARE):
                sums_using[arg].append(index)

    def operands(externals: Sequence[int]) -> list[int]:
        """Without those that the runtime can take where it has left them."""
        pairs = ((nodes[index].op, arg) for index in externals for arg in nodes[index].args)
        return list(dict.fromkeys(arg for op, arg in pairs if op is Op.INVERT or nodes[arg].op not in EXTERNAL))

    elsewhere = {index for index, node in enumerate(nodes) if node.op in (*EXTERNAL, *LOGIC)}
    pieces = []
    for rounds_over, goals in enumerate([*map(operands, rounds), held_by(_element_outputs(graph))]):
        body = reachable(nodes, goals, stop=elsewhere)
        ready_sums = [total for index in body for total in sums_using[index] if waits[total] <= rounds_over]
        body |= reachable(nodes, ready_sums, stop=elsewhere)
        elsewhere.update(index for index in body if nodes[index].args)
        wanted = {*goals, *(arg for index in body for arg in nodes[index].args)}
        pieces.append(_Piece(goals, body, reads=sorted(wanted - body)))
    return pieces
