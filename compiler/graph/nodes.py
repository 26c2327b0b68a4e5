"""The graph that every formula becomes: field operations in single assignment, with calls inlined."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from typing import Protocol

from mumford.compiler.algebra.field import Element
from mumford.dsl.diagnostics import Span
from mumford.dsl.polynomial import Quotient


class Op(Enum):
    INPUT = "input"  # a field element that a parameter holds
    FLAG = "flag"  # a secret bit that a parameter holds
    LITERAL = "literal"  # `value`, which is a Fraction unless it is an element outside the prime field
    CONSTANT = "constant"  # the curve constant `symbol`, fixed at build time
    ADD = "add"
    SUB = "sub"
    NEG = "neg"
    MUL = "mul"
    SQUARE = "square"
    INVERT = "invert"  # the inverse of 0 is 0
    SELECT = "select"  # select(flag, a, b) is a if the flag is 0, and b if it is 1
    CONJUGATE = "conjugate"  # over the field below the top one; like the next two, it changes nothing in a prime field
    FROBENIUS = "frobenius"  # the power p^degree
    RESTRICT = "restrict"  # to the subfield of this `degree`: the further coefficients are taken to be 0
    POWER = "power"  # to the `exponent`; a negative power of 0 is 0
    SQRT = "sqrt"  # the even square root, or 0 if there is none
    SQRT_RATIO = "sqrt_ratio"  # of (u, v, z): SQRT of u/v if that is a square, and else of z*u/v
    FINISH_ROOT = "finish_root"  # of (x, a): 1/sqrt(a), of either sign, if a*x^2 has an order that is a power of 2
    IS_ZERO = "is_zero"
    IS_SQUARE = "is_square"  # 0 is a square
    SGN0 = "sgn0"  # whether the first coefficient that is not 0 is odd
    TRUE = "true"
    FALSE = "false"
    NOT = "not"
    AND = "and"
    OR = "or"
    XOR = "xor"


SUPPLIED = (Op.INPUT, Op.FLAG)  # what a caller supplies: two such nodes differ even if they look alike
OF_EXTENSIONS = (Op.CONJUGATE, Op.FROBENIUS, Op.RESTRICT)  # linear over the prime field, which they fix
POWERS = (Op.POWER, Op.SQRT, Op.SQRT_RATIO, Op.FINISH_ROOT)
TESTS = (Op.IS_ZERO, Op.IS_SQUARE, Op.SGN0)  # from an element to a flag
LOGIC = (Op.TRUE, Op.FALSE, Op.NOT, Op.AND, Op.OR, Op.XOR)  # from flags to a flag
FLAGS = (Op.FLAG, *TESTS, *LOGIC)  # all whose value is a flag
BEYOND_ARITHMETIC = (*POWERS, *TESTS, *LOGIC)


@dataclass(frozen=True, slots=True)
class Node:
    op: Op
    args: tuple[int, ...] = ()  # indices of earlier nodes
    value: Fraction | Element | None = None
    symbol: str | None = None
    name: str | None = None  # what the source calls the result; not unique, and not always a C identifier
    span: Span | None = field(default=None, compare=False)
    degree: int = 0
    exponent: int | Quotient = 0  # a Quotient is a function of `p`

    def renumbered(self, moved: Mapping[int, int]) -> "Node":
        args = tuple([moved[arg] for arg in self.args])
        return Node(self.op, args, self.value, self.symbol, self.name, self.span, self.degree, self.exponent)


@dataclass(frozen=True)
class Parameter:
    """One argument of a kernel: a flag, or a pointer to consecutive field elements.

    `nodes` has the node that each element holds. In an input, None marks an element that is not read: a fixed
    coordinate, or a shared one that an earlier point supplies. Every element of an output is written.
    """

    name: str
    nodes: tuple[int | None, ...]
    system: str | None = None  # the struct pointed to, or None for a lone element or a flag

    def renumbered(self, moved: Mapping[int, int]) -> "Parameter":
        """An element whose node has no new number is no longer read."""
        nodes = tuple(None if index is None else moved.get(index) for index in self.nodes)
        return Parameter(self.name, nodes, self.system)


@dataclass(frozen=True)
class Graph:
    """Nodes come after their arguments. In C the outputs come first, then the inputs."""

    name: str
    nodes: tuple[Node, ...]
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]

    @property
    def results(self) -> list[int]:
        """The node of each element of each output."""
        return held_by(self.outputs)

    def is_flag(self, parameter: Parameter) -> bool:
        return any(self.nodes[index].op in FLAGS for index in held_by([parameter]))

    def has(self, *ops: Op) -> bool:
        return any(node.op in ops for node in self.nodes)

    def spans(self) -> list[Span]:
        """The places in the sources that its operations come from."""
        return [node.span for node in self.nodes if node.span]

    def traced_to(self, span: Span) -> "Graph":
        """For a graph that the compiler made from the text there. An inversion keeps its place, since it can fail."""
        nodes = (node if node.op is Op.INVERT else replace(node, span=span) for node in self.nodes)
        return replace(self, nodes=tuple(nodes))


def as_literal(number: Fraction | Element) -> Fraction | Element:
    """A Fraction for any rational. An element of an extension that is outside the prime field stays as it is."""
    return Fraction(number) if isinstance(number, int) else number


def held_by(parameters: Iterable[Parameter]) -> list[int]:
    return [index for parameter in parameters for index in parameter.nodes if index is not None]


class HasArgs(Protocol):
    @property
    def args(self) -> Sequence[int]: ...


def reachable(nodes: Sequence[HasArgs], roots: Iterable[int | None], stop: Container[int] = ()) -> set[int]:
    """The roots and all that they are computed from, without entering `stop`. The nodes may be in any order."""
    found: set[int] = set()
    pending = [root for root in roots if root is not None]
    while pending:
        index = pending.pop()
        if index not in found and index not in stop:
            found.add(index)
            pending += nodes[index].args
    return found


def ancestors(graph: Graph, nodes: Iterable[int | None]) -> set[int]:
    """The nodes themselves, and all that they depend on."""
    return reachable(graph.nodes, nodes)


def use_counts(graph: Graph) -> Counter[int]:
    """For each node that the outputs need, how many output elements and needed nodes read it."""
    uses = Counter(graph.results)
    for index in ancestors(graph, graph.results):
        uses.update(set(graph.nodes[index].args))
    return uses
