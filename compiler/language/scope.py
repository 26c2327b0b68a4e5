"""Expressions that may use only certain names, and lists of names that must be new."""

from collections.abc import Sequence

from mumford.dsl.diagnostics import MumfordError, did_you_mean
from mumford.dsl.expressions import expand
from mumford.dsl.foreign import bare_number
from mumford.dsl.polynomial import Polynomial, Quotient
from mumford.dsl.syntax import Expr, Kind

PRIME_HINT = "the prime has that name only in an exponent, so write it in place, as in `a^((p - 3)/4)`"


def distinct_names(exprs: Sequence[Expr]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for expr in exprs:
        if expr.kind is not Kind.NAME or expr.name in names:
            raise MumfordError("expected a new name here", expr.span)
        names[expr.name] = None
    return tuple(names)


def variable_among(expr: Expr, names: Sequence[str]) -> Polynomial:
    if expr.name not in names:
        fallback = PRIME_HINT if expr.name == "p" else f"if it is a constant, declare it with `constant {expr.name}`"
        hint = did_you_mean(expr.name, names) or fallback
        raise bare_number(expr.span) or MumfordError(f"`{expr.name}` is not defined", expr.span, hint)
    return Polynomial.variable(expr.name)


def expand_over(expr: Expr, names: Sequence[str]) -> Quotient:
    """Multiply out an expression that may use only the given names."""
    return expand(expr, lambda name: variable_among(name, names))
