"""Families of curves: the equation of a `curve` line, whose constants are symbols, and the rules of its `law` block.

B*y^2 + h(x)*y = f(x) needs no law if h^2 + 4*B*f has odd degree, since Cantor's algorithm adds on it. Values for the
constants pick one group out of a family: see `stated.group_of`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mumford.compiler.algebra.field import Element, Field
from mumford.dsl.diagnostics import Span
from mumford.dsl.expressions import Shape, hyperelliptic_shape
from mumford.dsl.polynomial import Polynomial, Quotient
from mumford.dsl.syntax import text_of

EDWARDS_HINT = 'for an Edwards curve, write `import "genus1/edwards.law"` in place of the `curve` line'


@dataclass(frozen=True)
class Rule:
    """One line of a law: a point, in terms of the names that the line gives to its operands' coordinates."""

    operands: tuple[str, ...]
    result: tuple[Quotient, ...]

    def at(self, operands: Sequence[Element], constants: Mapping[str, Element], field: Field) -> tuple[Element, ...]:
        values = {**constants, **dict(zip(self.operands, operands, strict=True))}
        return tuple(field.value_of(coordinate, values) for coordinate in self.result)


@dataclass(frozen=True, eq=False)
class Family:
    variables: tuple[str, ...]
    equations: tuple[Polynomial, ...]  # each is 0 on the curve
    span: Span
    law: Mapping[str, Rule]  # "sum", "negative", and perhaps "double" and "identity"; empty if none is stated

    def __str__(self) -> str:
        return text_of(self.span)

    @cached_property
    def constants(self) -> tuple[str, ...]:
        return tuple(sorted({name for equation in self.equations for name in equation.names} - set(self.variables)))

    @cached_property
    def shape(self) -> Shape | None:
        """The coefficients of the equation, if Cantor's algorithm is how the family adds."""
        if self.law or len(self.equations) > 1:
            return None
        shape = hyperelliptic_shape(self.equations[0])
        return shape if shape and shape.degree % 2 == 1 and shape.degree >= 3 else None

    @property
    def genus(self) -> int:
        return self.shape.degree // 2 if self.shape else 1

    @property
    def is_elliptic(self) -> bool:
        """Whether a point of the group is one point of the curve. Otherwise it is a divisor, given by u and v."""
        return self.genus == 1

    @property
    def poles(self) -> tuple[int, ...] | None:
        """For each variable, the order of its pole at the identity, if that is the curve's point at infinity."""
        return (2, 3) if self.shape and self.is_elliptic else None
