"""The exact values of expressions: numbers, and equations as polynomials. All stay within the limits."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from mumford.dsl.diagnostics import MumfordError, Source, did_you_mean
from mumford.dsl.foreign import bare_number
from mumford.dsl.parser import parse_lone_expression
from mumford.dsl.polynomial import ONE, ZERO, Polynomial, Quotient, bits, check_bits
from mumford.dsl.syntax import CONDITIONS, Equation, Expr, Kind, arithmetic_operands, fold, text_of, walk

Numbers = Mapping[str, Fraction | int]


def parse_rational(text: str, label: str, constants: Numbers | None = None) -> Fraction:
    """The value of an expression such as "-3/4". Errors call the text by `label`."""
    return rational(parse_lone_expression(Source(label, text)), constants)


def parse_integer(text: str, label: str, constants: Numbers | None = None) -> int:
    """The value of an expression such as "2^127 - 1"."""
    return integer(parse_lone_expression(Source(label, text)), constants)


def uses_only(root: Expr, names: Collection[str]) -> bool:
    return all(expr.name in names for expr in walk(root) if expr.kind is Kind.NAME)


def rational(root: Expr, constants: Numbers | None = None) -> Fraction:
    def combine(expr: Expr, values: list[Fraction]) -> Fraction:
        return Fraction(_known(expr, constants)) if expr.kind is Kind.NAME else calculate(expr, values)

    return fold(root, combine, lambda expr: expr.args)


def integer(root: Expr, constants: Numbers | None = None) -> int:
    value = rational(root, constants)
    if value.denominator != 1:
        raise MumfordError("this must be an integer", root.span)
    return value.numerator


def exponent(power: Expr) -> int:
    """The integer to which a POWER raises its base."""
    try:
        return integer(power.args[1])
    except UnknownName as error:
        raise MumfordError("an exponent must be an integer, written out", error.span) from None


def exponent_in_p(power: Expr) -> int | Quotient:
    """The same in a formula's body, where it may also be a function of the prime."""
    names = [expr for expr in walk(power.args[1]) if expr.kind is Kind.NAME]
    if other := next((expr for expr in names if expr.name != "p"), None):
        message = "an exponent must be an integer, written out or as an expression in `p`"
        raise bare_number(other.span) or MumfordError(message, other.span)
    return expand(power.args[1], lambda _: Polynomial.variable("p")) if names else exponent(power)


def calculate(expr: Expr, values: list[Fraction]) -> Fraction:
    """One operation on rational numbers."""
    match expr.kind:
        case Kind.NUMBER:
            return Fraction(expr.number)
        case Kind.NEG:
            return -values[0]
        case Kind.ADD:
            result = values[0] + values[1]
        case Kind.SUB:
            result = values[0] - values[1]
        case Kind.MUL:
            result = values[0] * values[1]
        case Kind.DIV:
            result = values[0] * _power(values[1], Fraction(-1), expr)
        case Kind.POWER:
            result = _power(values[0], values[1], expr)
        case _:
            raise not_a_value(expr)
    check_bits(bits(result), expr.span)
    return result


def _power(base: Fraction, power: Fraction, expr: Expr) -> Fraction:
    if power.denominator != 1:
        raise MumfordError("an exponent must be an integer", expr.args[1].span)
    if base == 0 and power < 0:
        raise MumfordError("division by zero", expr.span)
    check_bits((bits(base) - 1) * abs(power.numerator), expr.span)
    return base**power.numerator


def expand(root: Expr, meaning: Callable[[Expr], Polynomial]) -> Quotient:
    """Multiply an expression out, given what each name means."""

    def combine(expr: Expr, values: list[Quotient]) -> Quotient:
        try:
            match expr.kind:
                case Kind.NUMBER:
                    return Quotient(Polynomial.number(expr.number))
                case Kind.NAME:
                    return Quotient(meaning(expr))
                case Kind.NEG:
                    return -values[0]
                case Kind.ADD | Kind.SUB:
                    terms = zip(_summands(expr), values, strict=True)
                    return Quotient.sum(-value if is_subtracted else value for (_, is_subtracted), value in terms)
                case Kind.MUL:
                    return values[0] * values[1]
                case Kind.DIV:
                    return values[0] * values[1] ** -1
                case Kind.POWER:
                    return values[0] ** exponent(expr)
                case _:
                    raise not_a_value(expr)
        except MumfordError as error:
            raise MumfordError(error.message, error.span or expr.span, error.hint) from None

    def operands(expr: Expr) -> tuple[Expr, ...]:
        is_sum = expr.kind in (Kind.ADD, Kind.SUB)
        return tuple(term for term, _ in _summands(expr)) if is_sum else arithmetic_operands(expr)

    return fold(root, combine, operands)


def _summands(expr: Expr) -> list[tuple[Expr, bool]]:
    """The terms of a flat sum, and whether each is subtracted. Adding them two at a time would be quadratic."""
    terms = []
    while expr.kind in (Kind.ADD, Kind.SUB):
        terms.append((expr.args[1], expr.kind is Kind.SUB))
        expr = expr.args[0]
    return [(expr, False), *reversed(terms)]


def difference(equation: Equation, meaning: Callable[[Expr], Polynomial]) -> Quotient:
    """The left side minus the right, multiplied out."""
    return expand(Expr(Kind.SUB, equation.span, (equation.left, equation.right)), meaning)


def curve_polynomial(equation: Equation, meaning: Callable[[Expr], Polynomial]) -> Polynomial:
    """The side with y, minus the other."""
    sides = difference(equation, meaning)
    if sides.denominator != ONE:
        raise MumfordError("a curve's equation cannot divide by a sum", equation.span, "multiply both sides by it")
    return sides.numerator if "y" in expand(equation.left, meaning).names else -sides.numerator


@dataclass(frozen=True)
class Shape:
    """The coefficients of B*y^2 + h(x)*y = f(x), constant terms first. Without a term in y, h is empty."""

    B: Polynomial
    h: tuple[Polynomial, ...]
    f: tuple[Polynomial, ...]

    @property
    def degree(self) -> int:
        """That of h^2 + 4*B*f, unless its leading terms cancel."""
        return max(len(self.f) - 1, 2 * (len(self.h) - 1))


def hyperelliptic_shape(polynomial: Polynomial) -> Shape | None:
    """If the polynomial is B*y^2 + h(x)*y - f(x)."""
    in_y = polynomial.powers_of("y")
    if set(in_y) - {1} != {0, 2} or "x" in in_y[2].names:
        return None
    h, f = in_y.get(1, ZERO).powers_of("x"), (-in_y[0]).powers_of("x")
    if min(h | f) < 0:
        return None
    return Shape(in_y[2], _dense(h), _dense(f))


def _dense(by_power: Mapping[int, Polynomial]) -> tuple[Polynomial, ...]:
    return tuple(by_power.get(power, ZERO) for power in range(max(by_power, default=-1) + 1))


def not_a_value(expr: Expr) -> MumfordError:
    if expr.kind is Kind.CONSTANT:
        return MumfordError("`constant` marks a coordinate of a point in a header, and nothing else", expr.span)
    if expr.kind in CONDITIONS:
        return MumfordError(f"`{expr.kind.value}` gives a flag, which only a formula's body can use", expr.span)
    if expr.kind is Kind.CALL:
        hint = f"for a product, write `{expr.name}*(...)`"
        if expr.name in ("conj", "frobenius"):
            hint = "it works only in a formula's body, and in the maps of a curve file"
        elif expr.name in ("sqrt", "inv0"):
            hint = "compute it in a formula's body, where arithmetic on constants is free"
        return MumfordError(f"`{expr.name}` cannot be called here", expr.span, hint)
    return MumfordError(f"`{text_of(expr.span)}` is several values, where one is needed", expr.span)


class UnknownName(MumfordError):
    pass


def unknown_name(expr: Expr, known: Iterable[str]) -> MumfordError:
    hint = did_you_mean(expr.name, known)
    return bare_number(expr.span) or UnknownName(f"`{expr.name}` has no value", expr.span, hint)


def _known(expr: Expr, constants: Numbers | None) -> Fraction | int:
    if constants is None or expr.name not in constants:
        raise unknown_name(expr, constants or ())
    return constants[expr.name]
