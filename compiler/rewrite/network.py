"""A graph as products and linear combinations, which is the form in which trades can be seen.

It takes any graph. A sum that is read once is merged into its reader, small factors move out of products, and equal
cells are one. A rewrite replaces cells in place, in any order, and `tidied` restores this form.

    t = (2*a)*b + c                       cell 4 = a*b
    r = t - 3*c           becomes         r = 2*(cell 4) - 2*c
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.nodes import SUPPLIED, Graph, Node, Op, held_by, reachable, use_counts
from mumford.compiler.graph.optimise import is_dyadic, optimise
from mumford.dsl.diagnostics import Span
from mumford.dsl.polynomial import Quotient

LARGEST = 1 << 16  # a larger literal is a constant like any other, and not a coefficient
ONE = 0  # the cell that holds 1

Linear = dict[int, Fraction]  # a coefficient for each cell
Term = tuple[int, Fraction | int]


@dataclass(frozen=True)
class Cell:
    op: Op  # ADD is a linear combination, and a square is a MUL
    args: tuple[int, ...] = ()
    coefficients: tuple[Fraction, ...] = ()
    leaf: Node | None = None  # an input or a constant
    place: int | None = None  # of an input in the graph, which tells it from others of its name
    degree: int = 0  # as in a Node, like the next
    exponent: int | Quotient = 0
    name: str | None = field(default=None, compare=False)
    span: Span | None = field(default=None, compare=False)  # of an inversion, in case its operand is 0 mod p

    @property
    def terms(self) -> Linear:
        return dict(zip(self.args, self.coefficients, strict=True)) if self.op is Op.ADD else {}

    @property
    def is_square(self) -> bool:
        return self.op is Op.MUL and self.args[0] == self.args[1]


def collected(terms: Iterable[Term]) -> Linear:
    total: Linear = {}
    for index, coefficient in terms:
        total[index] = total.get(index, Fraction(0)) + coefficient
    return {index: coefficient for index, coefficient in total.items() if coefficient}


def _negated(value: Linear) -> list[Term]:
    return [(index, -coefficient) for index, coefficient in value.items()]


def _as_number(value: Linear) -> Fraction | None:
    return value.get(ONE, Fraction(0)) if value.keys() <= {ONE} else None


def _is_small(value: Fraction) -> bool:
    return is_dyadic(value, LARGEST)


class Network:
    def __init__(self, graph: Graph) -> None:
        self.source = graph = optimise(graph, None, share_sums=False)
        self.cells = [Cell(Op.LITERAL, leaf=Node(Op.LITERAL, value=Fraction(1)))]
        self._indices: dict[Cell, int] = {}
        self.changed = False  # since it was tidied

        uses = use_counts(graph)
        values: dict[int, Linear] = {}
        for index in sorted(uses):
            node = graph.nodes[index]
            value = self._read(index, [values[arg] for arg in node.args])
            if uses[index] > 1 and _as_number(value) is None:
                value = {self.sum(value.items(), node.name): Fraction(1)}
            values[index] = value
        self.results = [self.sum(values[index].items(), graph.nodes[index].name) for index in graph.results]

    def _read(self, index: int, args: list[Linear]) -> Linear:
        node = self.source.nodes[index]
        match node.op:
            case Op.LITERAL if node.value is not None and _is_small(node.value):
                return collected([(ONE, node.value)])
            case Op.ADD:
                return collected([*args[0].items(), *args[1].items()])
            case Op.SUB:
                return collected([*args[0].items(), *_negated(args[1])])
            case Op.NEG:
                return collected(_negated(args[0]))
            case Op.MUL | Op.SQUARE:
                return self._multiply(args[0], args[-1], node.name)
            case Op.INPUT | Op.FLAG:
                cell = self.input(index)
            case Op.LITERAL | Op.CONSTANT:
                cell = self._share(Cell(node.op, leaf=node))
            case _:
                operands = tuple(self.sum(arg.items()) for arg in args)
                cell = self._share(
                    Cell(node.op, operands, degree=node.degree, exponent=node.exponent, name=node.name, span=node.span)
                )
        return {cell: Fraction(1)}

    def _multiply(self, left: Linear, right: Linear, name: str | None) -> Linear:
        for number, other in ((_as_number(left), right), (_as_number(right), left)):
            if number is not None and all(_is_small(number * c) for c in other.values()):
                return collected((arg, number * c) for arg, c in other.items())
        x, x_coefficient = self._as_one_term(left)
        y, y_coefficient = self._as_one_term(right)
        coefficient = x_coefficient * y_coefficient
        return {self.product(x, y, name if coefficient == 1 else None): coefficient}

    def _as_one_term(self, value: Linear) -> tuple[int, Fraction]:
        """With a coefficient so small that the product of two is small too."""
        if len(value) == 1 and ONE not in value:
            ((index, coefficient),) = value.items()
            if _is_small(coefficient**2):
                return index, coefficient
        return self.sum(value.items()), Fraction(1)

    def _share(self, cell: Cell) -> int:
        """Two sums can turn out equal only once they are merged, and so can the products of them."""
        index = self._indices.setdefault(cell, len(self.cells))
        if index == len(self.cells):
            self.cells.append(cell)
        return index

    def sum(self, terms: Iterable[Term], name: str | None = None) -> int:
        ordered = sorted(collected(terms).items())
        if len(ordered) == 1 and ordered[0][1] == 1:
            return ordered[0][0]
        return self._share(Cell(Op.ADD, tuple(arg for arg, _ in ordered), tuple(c for _, c in ordered), name=name))

    def product(self, x: int, y: int, name: str | None = None) -> int:
        return self._share(Cell(Op.MUL, (min(x, y), max(x, y)), name=name))

    def find_product(self, x: int, y: int) -> int | None:
        return self._indices.get(Cell(Op.MUL, (min(x, y), max(x, y))))

    def redefine(self, index: int, terms: Iterable[Term]) -> None:
        """Makes a cell this combination, which must be equal to it and must not depend on it."""
        self._indices.pop(self.cells[index], None)
        self.changed = True
        total = collected(terms)
        self.cells[index] = Cell(Op.ADD, tuple(total), tuple(total.values()), name=self.cells[index].name)

    def tidied(self) -> "Network":
        return Network(self.graph()) if self.changed else self

    def live(self) -> list[int]:
        """The cells that the outputs need, each after its arguments, and otherwise in the order of the source."""
        order: dict[int, None] = {}
        pending = sorted(reachable(self.cells, self.results), reverse=True)
        while pending:
            missing = [arg for arg in self.cells[pending[-1]].args if arg not in order]
            if missing:
                pending += reversed(missing)
            else:
                order[pending.pop()] = None
        return list(order)

    def depends(self, indices: Iterable[int], on: int) -> bool:
        return on in reachable(self.cells, indices)

    def readers(self) -> dict[int, list[int | None]]:
        """For each live cell, those that read it. None stands for an output."""
        readers: dict[int, list[int | None]] = {index: [] for index in self.live()}
        for index in readers:
            for arg in dict.fromkeys(self.cells[index].args):
                readers[arg].append(index)
        for index in self.results:
            readers[index].append(None)
        return readers

    def constants(self) -> set[int]:
        """The live cells that are known at build time."""
        known: set[int] = set()
        for index in self.live():
            cell = self.cells[index]
            if cell.op not in SUPPLIED and known.issuperset(cell.args):
                known.add(index)
        return known

    def input(self, place: int) -> int:
        """The cell for one of the source's input nodes."""
        node = self.source.nodes[place]
        return self._share(Cell(node.op, leaf=node, place=place))

    def graph(self) -> Graph:
        builder = Builder(self.source.name)
        inputs = {
            place: builder.append(self.source.nodes[place]) for place in dict.fromkeys(held_by(self.source.inputs))
        }
        builder.inputs = [parameter.renumbered(inputs) for parameter in self.source.inputs]

        nodes = {self.input(place): node for place, node in inputs.items()}  # the node for each cell
        for index in self.live():
            if index not in nodes:
                cell = self.cells[index]
                node = _write(builder, cell, [nodes[arg] for arg in cell.args])
                nodes[index] = builder.label(node, cell.name) if cell.name else node

        results = (nodes[index] for index in self.results)
        for output in self.source.outputs:
            builder.output(output.name, [next(results) for _ in output.nodes], output.system)
        return builder.finish()


class _Signed(NamedTuple):
    node: int
    negative: bool


def _write(builder: Builder, cell: Cell, args: list[int]) -> int:
    if cell.leaf:
        return builder.append(cell.leaf)
    if cell.is_square:
        return builder.square(args[0])
    if cell.op is Op.ADD:
        return _write_sum(builder, args, cell.coefficients) if args else builder.literal(0)
    return builder.append(Node(cell.op, tuple(args), span=cell.span, degree=cell.degree, exponent=cell.exponent))


def _write_sum(builder: Builder, args: Sequence[int], coefficients: Sequence[Fraction]) -> int:
    """Terms with one coefficient are added first and scaled once: 3/2*a - 3/2*b + c is (3*(a - b) + 2*c)/2."""
    denominator = lcm(*(coefficient.denominator for coefficient in coefficients))
    by_multiplier: dict[Fraction, list[_Signed]] = {}
    for arg, coefficient in zip(args, coefficients, strict=True):
        by_multiplier.setdefault(abs(coefficient) * denominator, []).append(_Signed(arg, coefficient < 0))
    multiples = []
    for multiplier, terms in by_multiplier.items():
        node, negative = _add_up(builder, terms)
        if multiplier != 1:
            node = builder.mul(builder.literal(multiplier), node)
        multiples.append(_Signed(node, negative))
    total, negative = _add_up(builder, multiples)
    if negative:
        total = builder.neg(total)
    return total if denominator == 1 else builder.mul(total, builder.literal(Fraction(1, denominator)))


def _add_up(builder: Builder, terms: Sequence[_Signed]) -> _Signed:
    """The total is itself negative only if all the terms are."""
    (total, negative), *rest = sorted(terms, key=lambda term: term.negative)
    for term in rest:
        total = builder.add(total, term.node) if term.negative == negative else builder.sub(total, term.node)
    return _Signed(total, negative)
