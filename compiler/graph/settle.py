"""Settles how to compute what depends on the field: powers, and the root of a ratio.

Needs a graph without CONSTANT, in which the z of each SQRT_RATIO is a literal and no square. Afterwards there is no
SQRT_RATIO, no select on a flag that is known, and each POWER has an integer exponent below the size of the field.

    r = a^(p - 2) + b^((p + 1)/4),  for p = 19,  becomes  r = 1/a + (b^2)^2*b
"""

from dataclasses import replace

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.graph.builder import LEAST_LOOPED_POWER, Builder
from mumford.compiler.graph.evaluate import exponent_of
from mumford.compiler.graph.nodes import Graph, Node, Op

MOST_TWOS = 8  # in the number of units of a quadratic extension. With more, roots through its norm are quicker.


def settle(graph: Graph, field: Field) -> Graph:
    settler = _Settler(graph.name, field)
    moved: dict[int, int] = {}
    for index, node in enumerate(graph.nodes):
        moved[index] = settler.settled(node.renumbered(moved))
    inputs = tuple(parameter.renumbered(moved) for parameter in graph.inputs)
    outputs = tuple(parameter.renumbered(moved) for parameter in graph.outputs)
    return replace(graph, nodes=tuple(settler.nodes), inputs=inputs, outputs=outputs)


class _Settler(Builder):
    def __init__(self, name: str, field: Field) -> None:
        super().__init__(name)
        self.field = field
        self.units = field.size - 1

    def settled(self, node: Node) -> int:
        self.span = node.span
        if node.op is Op.POWER:
            result = self._power(node.args[0], exponent_of(node, self.field.p))
        elif node.op is Op.SQRT_RATIO:
            u, v, z = node.args
            result = self._root_of_ratio(u, v, self.field.of(self.nodes[z].value))
        elif node.op is Op.SELECT and (flag := self.nodes[node.args[0]]).op in (Op.TRUE, Op.FALSE):
            return node.args[2 if flag.op is Op.TRUE else 1]
        else:
            return self.append(node)
        return self.label(result, node.name) if node.name else result

    def _power(self, base: int, exponent: int) -> int:
        if exponent < 0:
            return self._power(self.invert(base), -exponent)
        if exponent > self.units:
            exponent = exponent % self.units or self.units  # never 0, since a power of 0 must stay 0
        if exponent < LEAST_LOOPED_POWER:
            return self.power(base, exponent)
        return self.invert(base) if exponent == self.units - 1 else self.looped_power(base, exponent)

    def _root_of_ratio(self, u: int, v: int, z: Element) -> int:
        """With one power and no inversion, as in appendix F.2.1 of RFC 9380.

        Let there be 2^twos * odd units, and r = (u*v)^((odd - 1)/2). Then (u*r)^2 is u/v times the error (u*v)^odd,
        whose order divides 2^twos. It is less than that if u/v is a square, and the runtime can then cancel the error.
        """
        twos = (self.units & -self.units).bit_length() - 1
        odd = self.units >> twos
        if self.field.degree == 2 and twos > MOST_TWOS:
            ratio = self.mul(u, self.invert(v))
            square = self.select(self.operation(Op.IS_SQUARE, ratio), self._scaled(ratio, z), ratio)
            return self.operation(Op.SQRT, square)

        product = self.mul(u, v)
        r = self._power(product, odd // 2 or self.units)
        symbol = self._power(self.mul(product, self.square(r)), 2 ** (twos - 1))
        is_square = self.operation(Op.IS_ZERO, self.sub(symbol, self.literal(1)))

        def with_z(value: int, exponent: int) -> int:
            """What it would be with z*u in the place of u, if u/v is no square."""
            return self.select(is_square, self._scaled(value, self.field.power(z, exponent)), value)

        if twos == 1:
            root = with_z(self.mul(u, r), odd // 2 + 1)
        else:
            root = self.mul(with_z(u, 1), self.operation(Op.FINISH_ROOT, with_z(r, odd // 2), with_z(product, 1)))
        return self.select(self.operation(Op.SGN0, root), root, self.neg(root))

    def _scaled(self, a: int, factor: Element) -> int:
        return self.mul(a, self.literal(self.field.literal(factor)))
