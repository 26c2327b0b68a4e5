"""Verifying each claim of a curve file.

The code that is generated relies on these claims: that `order` times `cofactor` annihilates every point, and that an
endomorphism acts on the subgroup as its eigenvalue. A wrong one would give wrong results, and so is refused here.
"""

from collections.abc import Iterator

from mumford.compiler.algebra.primes import is_prime
from mumford.compiler.groups.cantor import Curve
from mumford.compiler.groups.counting import hasse_weil_interval
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.group import Group, Point
from mumford.compiler.groups.long_form import LongCurve
from mumford.compiler.groups.models import is_cubic, montgomery_form
from mumford.compiler.groups.reader import Reader
from mumford.compiler.groups.surfaces import Surface, find_surface
from mumford.dsl.curvefile import CurveFile, Generator
from mumford.dsl.diagnostics import MumfordError

DOUBTFUL_ORDER_SAMPLES = 64  # where Hasse and Weil leave the order open, a wrong one survives each with chance 1/2
ZCASH_FLAGS = 3  # the top bits that they take from x


def cofactor_of(file: CurveFile) -> int | None:
    """It is known exactly when the order is."""
    if file.order is None:
        if file.cofactor is not None:
            raise file.error("cofactor", "a `cofactor` needs an `order`")
        return None
    return 1 if file.cofactor is None else file.cofactor


def verify_order(file: CurveFile, group: Group[Point], order: int, cofactor: int) -> None:
    low, high = hasse_weil_interval(group)
    if cofactor < 1:
        raise file.error("cofactor", "the cofactor must be positive")
    if order < 2 or (order <= high and not is_prime(order)):
        raise file.error("order", "the order is not prime", "give the prime order of the subgroup, and a `cofactor`")
    if not low <= order * cofactor <= high:
        message = "`order` times `cofactor` is outside the Hasse-Weil interval, so it cannot be the number of points"
        raise file.error("order", message, "is a `cofactor` missing?" if order * cofactor < low else None)

    for sample in order_samples(group, order):
        multiple = group.mul(cofactor, sample)
        if group.mul(order, multiple) != group.identity:
            raise file.error("order", "`order` times `cofactor` is not the number of points: it fails on a random one")
        if multiple != group.identity and settles_count(group, order):
            return


def order_samples(group: Group[Point], order: int) -> Iterator[Point]:
    return group.samples(DOUBTFUL_ORDER_SAMPLES if order.bit_length() < 64 else 8)


def settles_count(group: Group[Point], order: int) -> bool:
    """Whether a point of this order fixes the number of points, as the one multiple in the Hasse-Weil interval."""
    low, high = hasse_weil_interval(group)
    return high // order - (low - 1) // order == 1


def verified_generator(reader: Reader, group: Group[Point], written: Generator) -> Point:
    file = reader.file
    first, second = (reader.elements("generator", values) for values in (written.first, written.second))
    if len(first) != len(second) or not 1 <= len(first) <= group.genus:
        message = f"`u` and `v` must have the same number of coefficients, from 1 to the genus, {group.genus}"
        raise file.error("generator", message, "put the constant term first, and leave out the leading 1 of u")
    if not written.is_point and not isinstance(group, Curve | LongCurve):
        raise file.error("generator", "a generator of this curve has `x` and `y`")
    if written.is_point != group.is_elliptic:  # the point (x, y) is the divisor with u = X - x and v = y
        first = (group.field.reduce(-first[0]),)
    generator = group.from_affine(first + second)
    if generator == group.identity:
        raise file.error("generator", "the generator is the identity")
    if not group.contains(generator):
        raise file.error("generator", "the generator is not on the curve")
    if file.order is not None and group.mul(file.order, generator) != group.identity:
        raise file.error("generator", "the generator's order is not `order`")
    return generator


def verified_surface(reader: Reader, group: Group[Point], kind: str) -> Surface:
    file = reader.file
    if not isinstance(group, Curve) or group.field.degree > 1:
        raise file.error("kummer", "a Kummer surface needs a curve of genus 2 over a prime field")
    theta = None if file.theta is None else reader.elements("kummer.theta", file.theta)
    try:
        return find_surface(group, kind, theta)
    except MumfordError as error:
        raise file.error("kummer", error.message, error.hint) from None


def verify_dh(file: CurveFile, group: Group[Point], scalar_bytes: int) -> None:
    cofactor, element_bytes = cofactor_of(file), group.field.element_bytes
    if not montgomery_form(group) or group.field.degree > 1:
        raise file.error("dh", "the function of RFC 7748 needs a curve B*y^2 = x^3 + A*x^2 + x over a prime field")
    if cofactor is None or cofactor.bit_count() != 1 or cofactor >= group.field.p // 2:
        raise file.error("dh", "the function of RFC 7748 needs an `order`, and a `cofactor` that is a power of two")
    if scalar_bytes != element_bytes:
        raise file.error("dh", f"the function of RFC 7748 needs `scalar_bytes = {element_bytes}`, the size of p")


def verify_encoding(file: CurveFile, group: Group[Point]) -> None:
    field, is_edwards = group.field, isinstance(group, Edwards)
    if file.encoding == "rfc8032":
        if not is_edwards or field.degree > 1:
            message = "the encoding of RFC 8032 needs a curve a*x^2 + y^2 = 1 + d*x^2*y^2 over a prime field"
            raise file.error("encoding", message)
        return
    if not is_cubic(group) or field.degree > 2:
        message = "Zcash's encoding needs a curve B*y^2 = f(x) of genus 1, over F_p or F_p^2"
        hint = 'Zcash writes the points of Jubjub with `encoding = "rfc8032"`' if is_edwards else None
        raise file.error("encoding", message, hint)
    bits = field.p.bit_length()
    if (spare := -bits % 8) < ZCASH_FLAGS:
        message = f"Zcash's encoding needs {ZCASH_FLAGS} spare bits in the top byte of p"
        raise file.error("encoding", f"{message}, and a prime of {bits} bits leaves {spare}")
