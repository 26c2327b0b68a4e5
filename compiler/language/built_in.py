"""The functions and conditions that every body can use. A definition with the same name takes a function's place."""

from collections.abc import Callable
from dataclasses import dataclass

from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.nodes import Op
from mumford.dsl.syntax import Kind


@dataclass(frozen=True)
class FlagNode:
    """The value of an expression that gives a flag."""

    node: int


@dataclass(frozen=True)
class BuiltIn:
    parameters: tuple[str, ...]  # all are field elements
    build: Callable[..., int | FlagNode | tuple[FlagNode, int]]  # from a builder and their nodes


def _test(op: Op) -> BuiltIn:
    return BuiltIn(("a",), lambda builder, a: FlagNode(builder.operation(op, a)))


def _sqrt_ratio(builder: Builder, u: int, v: int, z: int) -> tuple[FlagNode, int]:
    root = builder.operation(Op.SQRT_RATIO, u, v, z)
    gap = builder.sub(builder.mul(builder.square(root), v), u)
    return FlagNode(builder.operation(Op.IS_ZERO, gap)), root


OF_ELEMENTS = {
    "conj": BuiltIn(("a",), Builder.conjugate),
    "frobenius": BuiltIn(("a",), Builder.frobenius),
    "is_zero": _test(Op.IS_ZERO),
    "is_square": _test(Op.IS_SQUARE),
    "sgn0": _test(Op.SGN0),
    "sqrt": BuiltIn(("a",), lambda builder, a: builder.operation(Op.SQRT, a)),
    "sqrt_ratio": BuiltIn(("u", "v", "Z"), _sqrt_ratio),
    "inv0": BuiltIn(("a",), lambda builder, a: builder.looped_power(a, -1)),  # unlike 1/a, it expects to meet 0
}

# These choose between elements, points or flags. Each has its parameters, in its own order.
CHOICES = {"select": ("flag", "a", "b"), "swap": ("flag", "a", "b"), "CMOV": ("a", "b", "flag")}

CONNECTIVES = {Kind.NOT: Op.NOT, Kind.AND: Op.AND, Kind.OR: Op.OR, Kind.XOR: Op.XOR}
