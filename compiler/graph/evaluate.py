"""What a graph means: its values in a field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.graph.nodes import BEYOND_ARITHMETIC, FLAGS, OF_EXTENSIONS, Graph, Node, Op, held_by
from mumford.dsl.diagnostics import MumfordError
from mumford.dsl.polynomial import Polynomial

Arguments = Sequence[Sequence[Element]]  # the elements of each input; those that are not read are ignored
Constants = Mapping[str, Element]


def evaluate(
    graph: Graph, field: Field, arguments: Arguments, constants: Constants | None = None
) -> list[tuple[Element, ...]]:
    """The elements of each output. A flag is the integer 0 or 1."""
    return outputs_of(graph, trace(graph, field, arguments, constants))


def trace(graph: Graph, field: Field, arguments: Arguments, constants: Constants | None = None) -> list[Element]:
    """The value of every node."""
    values = [field.reduce(0)] * len(graph.nodes)
    for parameter, elements in zip(graph.inputs, arguments, strict=True):
        for index, element in zip(parameter.nodes, elements, strict=True):
            if index is not None:
                values[index] = field.reduce(element)
    recompute(enumerate(graph.nodes), values, field, constants or {})
    return values


def outputs_of(graph: Graph, values: Sequence[Element]) -> list[tuple[Element, ...]]:
    def result(index: int) -> Element:
        return int(values[index] != 0) if graph.nodes[index].op in FLAGS else values[index]

    return [tuple(map(result, held_by([output]))) for output in graph.outputs]


def recompute(nodes: Iterable[tuple[int, Node]], values: list[Element], field: Field, constants: Constants) -> None:
    """Set the values of the given nodes, in order, from those of their arguments."""
    reduce = field.reduce
    mul, sub, add, square = Op.MUL, Op.SUB, Op.ADD, Op.SQUARE  # the search for repairs lives in this loop
    for index, node in nodes:
        op, args = node.op, node.args
        if op is mul:
            values[index] = reduce(values[args[0]] * values[args[1]])
        elif op is sub:
            values[index] = reduce(values[args[0]] - values[args[1]])
        elif op is add:
            values[index] = reduce(values[args[0]] + values[args[1]])
        elif op is square:
            values[index] = reduce(values[args[0]] * values[args[0]])
        elif node.value is not None:
            values[index] = field.of(node.value, node.span)
        elif node.symbol is not None:
            values[index] = reduce(constants[node.symbol])
        elif op is Op.NEG:
            values[index] = reduce(-values[args[0]])
        elif op is Op.INVERT:
            values[index] = values[args[0]] if values[args[0]] == 0 else field.invert(values[args[0]])
        elif op is Op.SELECT:
            values[index] = values[args[1] if values[args[0]] == 0 else args[2]]
        elif op in OF_EXTENSIONS:
            values[index] = extension_image(node, values[args[0]], field)
        elif op in BEYOND_ARITHMETIC:
            values[index] = reduce(_beyond_arithmetic(node, [values[arg] for arg in args], field))


def _beyond_arithmetic(node: Node, args: Sequence[Element], field: Field) -> Element:
    match node.op:
        case Op.POWER:
            exponent = exponent_of(node, field.p)
            return 0 if args[0] == 0 and exponent else field.power(args[0], exponent % (field.size - 1))
        case Op.SQRT:
            return field.even_root(args[0])
        case Op.SQRT_RATIO:
            u, v, z = args
            ratio = 0 if v == 0 else field.divide(u, v)
            return field.even_root(ratio if field.is_square(ratio) else z * ratio)
        case Op.FINISH_ROOT:
            return field.power(field.even_root(args[1]), field.size - 2)
        case Op.IS_ZERO | Op.NOT:
            return int(args[0] == 0)
        case Op.IS_SQUARE:
            return int(field.is_square(args[0]))
        case Op.SGN0:
            return int(field.is_odd(args[0]))
        case Op.AND:
            return int(args[0] != 0 and args[1] != 0)
        case Op.OR:
            return int(args[0] != 0 or args[1] != 0)
        case Op.XOR:
            return int(args[0] != args[1])
    return int(node.op is Op.TRUE)


class NoInteger(MumfordError):
    """An exponent in p does not suit this prime."""


def exponent_of(node: Node, p: int) -> int:
    """That of a POWER, in characteristic p."""
    if isinstance(node.exponent, int):
        return node.exponent

    def at_p(polynomial: Polynomial) -> Fraction:
        terms = (factor * Fraction(p) ** dict(monomial).get("p", 0) for monomial, factor in polynomial.terms)
        return sum(terms, Fraction(0))

    dividend, divisor = at_p(node.exponent.numerator), at_p(node.exponent.denominator)
    if divisor == 0:
        raise NoInteger(f"this exponent divides by zero for p = {p}", node.span)
    exponent = dividend / divisor
    if exponent.denominator != 1:
        hint = f"`/` does not round, and here it leaves {exponent % 1}"
        raise NoInteger(f"this exponent is no integer for p = {p}", node.span, hint)
    return exponent.numerator


def extension_image(node: Node, element: Element, field: Field) -> Element:
    """Under an operation of OF_EXTENSIONS."""
    if node.op is Op.CONJUGATE:
        return field.conjugate(element)
    return field.frobenius(element, node.degree) if node.op is Op.FROBENIUS else field.restrict(element, node.degree)


def interpret(
    graph: Graph,
    arguments: Sequence[Sequence[Any]],
    literal: Callable[[Element], Any],
    operate: Callable[[Op, Any, Any], Any],
) -> list[list[Any]]:
    """Runs a finished sketch in another ring. An operation with one operand gets it twice."""
    values: dict[int | None, Any] = {}
    for parameter, elements in zip(graph.inputs, arguments, strict=True):
        values.update(zip(parameter.nodes, elements, strict=True))
    for index, node in enumerate(graph.nodes):
        if node.value is not None:
            values[index] = literal(node.value.numerator if isinstance(node.value, Fraction) else node.value)
        elif node.op in OF_EXTENSIONS:
            message = "the coordinates of a scalar multiplication cannot be defined with `conj` or `frobenius`"
            raise MumfordError(message, node.span)
        elif node.op in BEYOND_ARITHMETIC:
            message = "the coordinates of a scalar multiplication cannot be defined with so high a power"
            raise MumfordError(message, node.span)
        elif node.args:
            values[index] = operate(node.op, values[node.args[0]], values[node.args[-1]])
    return [[values[index] for index in output.nodes] for output in graph.outputs]
