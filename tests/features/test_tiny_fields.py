"""Groups small enough to enumerate, where exceptional inputs are the rule, and fields where they are merely common."""

import ctypes
import random
from functools import cache

import pytest

from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.groups.cantor import IDENTITY, Curve
from mumford.compiler.groups.definition import load_curve
from tests.features.harness import QUICKLY, Built, curve_file, equation_of, generator_line, slow

# Each is p, the equation, and more lines of the file. Together they take every branch of the plan.
TINY = {
    "prime order": (43, "y^2 = x^3 + x + 3", "order = 47\nscalar_bytes = 2"),
    "endomorphism": (43, "y^2 = x^3 + 7", "order = 31\nendomorphism = {x = 6}"),
    "odd order, unknown": (43, "y^2 = x^3 + 2*x + 5", "scalar_bytes = 2"),
    "even order, not monic": (43, "5*y^2 = 3*x^3 + 2*x^2 + 7*x + 31", ""),
    "Montgomery": (29, "2*y^2 = x^3 + 3*x^2 + x", "order = 7\ncofactor = 4"),
    "genus 2": (7, "2*y^2 = x^5 + 6*x^4 + 3*x^3 + 2*x^2 + 5*x + 4", "scalar_bytes = 2"),
    "genus 2, no affine point": (7, "y^2 = x^5 + x^3 + 5*x^2 + 5*x + 5", ""),
    "genus 2, endomorphism": (11, "y^2 = x^5 + 7", "order = 41\nendomorphism = {x = 3}"),
    "genus 3": (11, "8*y^2 = 5*x^7 + x^6 + 5*x^5 + 9*x^4 + 4*x^3 + 8*x^2 + 2*x + 3", "scalar_bytes = 1"),
}
SLOW = ("genus 2, no affine point", "genus 2, endomorphism", "genus 3")
NAMES = [slow(name) if name in SLOW else name for name in TINY]


def with_generator(p, equation, extra):
    curve = load_curve(curve_file(p, equation, extra))
    multiples = (curve.group.mul(curve.cofactor or 1, divisor) for divisor in curve.group.samples(20))
    return curve_file(p, equation, generator_line(max(multiples, key=lambda d: d.degree)) + extra)


@cache
def tiny(name):
    return Built(with_generator(*TINY[name]), methods=("all",), optimised=name in ("genus 2", "genus 3"), **QUICKLY)


def cycle(group, point):
    multiples = [IDENTITY]
    while (following := group.add(multiples[-1], point)) != IDENTITY:
        multiples.append(following)
    return multiples


def check_every_scalar(built, points):
    curve = built.curve
    scalars = [(k, curve.encode_scalar(k)) for k in [*range(256), *built.random_scalars(16)]]
    plan = built.plan
    distinct = [name for name in built.multiplications if name not in ("point_mul", "point_mul_vartime")]
    assert {f"point_mul_{plan['point_mul']}", f"point_mul_{plan['point_mul_vartime']}"} <= set(distinct)
    out = ctypes.create_string_buffer(len(curve.group.encode(IDENTITY)))
    for point in points:
        multiples = [curve.group.encode(multiple) for multiple in cycle(built.group, point)]
        encoded = curve.group.encode(point)
        for name in distinct:
            function = built.native.library[f"toy_{name}"]
            for k, scalar in scalars:
                if function(out, scalar, encoded) != 0 or out.raw != multiples[k % len(multiples)]:
                    pytest.fail(f"{name} is wrong for {k} times {point}")


@pytest.mark.parametrize("name", NAMES)
def test_every_method_on_every_point_and_scalar(name):
    check_every_scalar(tiny(name), tiny(name).group.points())


@pytest.mark.parametrize("name", NAMES)
def test_fixed_base(name):
    built = tiny(name)
    built.expect_base_multiples([*range(256), *built.random_scalars(50)])


@pytest.mark.parametrize("name", NAMES)
def test_functions_of_two_points(name):
    built, rng = tiny(name), random.Random(1)
    group, points = built.group, list(built.group.points())
    for a in points if len(points) < 100 else points[:15] + rng.sample(points, 10):
        built.expect(group.neg(a), "point_neg", a)
        for b in points if len(points) < 100 else [a, group.neg(a), *points[:15], *rng.sample(points, 30)]:
            built.expect(group.add(a, b), "point_add", a, b)
        for b in (a, group.neg(a), *rng.sample(points, 4)):
            m, n = rng.choice([(0, 0), (0, 5), (1, 1), *[built.random_scalars(2, rng.random())] * 5])
            built.expect(group.add(group.mul(m, a), group.mul(n, b)), "point_mul2_vartime", m, a, n, b)


@pytest.mark.parametrize("name", ["prime order", "Montgomery"])
def test_subgroup_membership(name):
    built = tiny(name)
    for point in built.group.points():
        inside = built.group.mul(built.curve.order, point) == IDENTITY
        assert built.native.call("point_in_subgroup", built.curve.group.encode(point)) == inside
    assert built.native.call("point_in_subgroup", b"\1\0\1") == 0


@pytest.mark.parametrize("name", ["even order, not monic", "genus 2"])
def test_exactly_the_points_are_accepted(name):
    built = tiny(name)
    curve, size = built.curve, 2 * built.curve.genus
    valid = {curve.group.encode(point) for point in built.group.points()}
    base = curve.p + 1
    for degree in (0, 1, 2, 3, 255):
        for number in range(base**size):
            encoded = bytes([degree, *(number // base**i % base for i in range(size))])
            status, out = built.native.call("point_neg", encoded)
            assert status == 0 if encoded in valid else (status, out) == (-1, bytes(1 + size))


@pytest.mark.parametrize("name", ["prime order", "endomorphism", "odd order, unknown", "even order, not monic"])
def test_genus_1_never_falls_back_for_a_secret_scalar(name):
    built = tiny(name)
    assert built.manifest["macros"]["POINT_MUL_CONSTANT_TIME"] == 1
    before = built.fallbacks
    for k in map(built.curve.encode_scalar, range(0, 256, 3)):
        built.call("point_mul_base", k)
        for point in built.group.points():
            built.call("point_mul", k, point)
    assert built.fallbacks == before


@pytest.mark.slow
@pytest.mark.parametrize("genus", [1, 2, 3])
def test_near_a_thousand_most_runs_avoid_the_fallback(genus):
    rng, p = random.Random(genus), (997, 1009, 1013)[genus - 1]
    draws = (
        Curve(PrimeField(p), tuple(rng.randrange(1, p) for _ in range(2 * genus + 2)), rng.randrange(1, p))
        for _ in range(9)
    )
    group = next(curve for curve in draws if curve.is_smooth())
    built = Built(with_generator(p, equation_of(group), ""), methods=("all",), **QUICKLY)
    assert built.plan["combs"]

    cases = [
        (k, point, group.mul(k, point)) for k, point in zip(built.random_scalars(150), group.samples(150), strict=True)
    ]
    for function in built.multiplications:
        before = built.fallbacks
        for k, point, result in cases:
            built.expect(result, function, k, point)
        assert built.fallbacks - before < 0.4 * len(cases), function
    assert built.fallbacks > 0
    before = built.fallbacks
    built.expect_base_multiples(built.random_scalars(100))
    assert built.fallbacks - before < 0.4 * 200
