"""`point_mul` through a Kummer surface: the ladder, the recovery of the divisor, and the points that stay off both."""

import platform
import random
from functools import cache
from itertools import chain, combinations

import pytest

from mumford.compiler.features.strategy import Strategy
from mumford.compiler.groups.cantor import IDENTITY
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load
from mumford.compiler.options import Options
from mumford.native import Call
from tests.features.harness import HOST, QUICKLY, Built, curve_file, shipped, slow
from tests.features.test_constant_time import driver, run, under_valgrind
from tests.features.test_kummer import TINY

GAUDRY = 'kummer = {{surface = "gaudry", theta = {}}}'
DUQUESNE = 'kummer.surface = "duquesne"'

# 2 is no square modulo 13, so it gives the twists.
TINY_CURVES = [
    (13, TINY["gaudry"][0].format(2), TINY["gaudry"][1]),
    slow(13, TINY["duquesne"][0].format(2), DUQUESNE),
    slow(13, TINY["gaudry"][0].format(1), TINY["gaudry"][1]),
    slow(7, "y^2 = x*(x - 1)*(x - 5)*(x - 6)*(x - 4)", GAUDRY.format([1, 1, 5, 1])),
    slow(11, "3*y^2 = (x - 5)*(x - 8)*(x - 1)*(x - 3)*(x - 4)", GAUDRY.format([2, 7, 7, 4])),
    slow(23, "y^2 = 2*(x - 5)*(x - 8)*(x - 6)*(x - 19)*(x - 16)", GAUDRY.format([12, 5, 7, 9])),
    slow(7, "3*y^2 = x^5 + x^4 + 3*x^2 + x", DUQUESNE),
    (11, "y^2 = x^5 + 3*x^3 + x", DUQUESNE),
]


def is_off_ladder(built, point):
    """The double tells whether one of the point's odd functions is zero."""
    double = built.group.add(point, point)
    if point.degree < 2 or double.degree < 2 or built.group.has_part_of_order_two(double):
        return True
    size, image = built.curve.fe_bytes, built.call("kummer_from_point", point)
    coordinates = [any(image[start : start + size]) for start in range(0, 4 * size, size)]
    return not all(coordinates if built.curve.surface.kind == "gaudry" else coordinates[::2])


@pytest.mark.slow
@pytest.mark.parametrize(("p", "equation", "table"), TINY_CURVES)
def test_every_multiple_of_every_point_over_a_tiny_field(p, equation, table):
    built = Built(curve_file(p, equation, table), only=("point_mul", "kummer_from_point"), **QUICKLY)
    assert built.plan["point_mul"] == "ladder"
    degrees = set()
    for point in built.group.points():
        multiples = [IDENTITY]
        while (following := built.group.add(multiples[-1], point)) != IDENTITY:
            multiples.append(following)
        before = built.fallbacks
        for k in (*range(len(multiples) + 1), *built.random_scalars(4)):
            built.expect(multiples[k % len(multiples)], "point_mul", k, point)
        assert (built.fallbacks > before) == (point != IDENTITY and is_off_ladder(built, point)), point
        if built.fallbacks == before and point != IDENTITY:
            degrees.update(multiple.degree for multiple in multiples)
    assert degrees == {0, 1, 2} or p < 11


def with_a_zero_coordinate(built):
    """Points of order 2 move the divisors of degree 1 to planes of the surface, X = 0 among them."""
    group = built.group
    point = group.sample(random.Random(2), degree=1)
    pairs = combinations((group.point(root, 0) for root in group.field.roots(group.f)), 2)
    moved = (group.add(point, group.add(*pair)) for pair in pairs)
    return next(each for each in moved if bytes(built.curve.fe_bytes) in built.call("kummer_from_point", each))


def dividing_to(built, low, k):
    """A point whose k-th multiple is `low`."""
    return built.group.mul(pow(k, -1, built.curve.group_order), low)


@cache
def hard_cases():
    """Scalars and points on jac1271, first for the ladder and then for the complete law."""
    built, rng = shipped("jac1271"), random.Random(1)
    group, order, generator = built.group, built.curve.order, built.curve.generator
    k = built.random_scalars(1)[0] | 1 << 100 | 1
    low, (general,) = group.sample(rng, degree=1), group.samples(1)
    roots = group.field.roots(group.f)
    torsion = group.add(group.point(roots[0], 0), group.point(roots[1], 0))
    on_ladder = [
        *((scalar, generator) for scalar in (0, 1, order - 1, order, order + 1)),
        *((scalar, general) for scalar in (k, order, 16 * order - 1, 16 * order, 2**256 - 1)),
        (k, dividing_to(built, low, k)),
        (k - 1, dividing_to(built, low, k)),  # the second of the last pair has degree 1
        (k, dividing_to(built, low, k >> 100)),
    ]
    off_ladder = [low, group.point(roots[2], 0), torsion, with_a_zero_coordinate(built)]
    return [*on_ladder, (k, IDENTITY)], [(scalar, point) for point in off_ladder for scalar in (k, k - 1)]


def test_hard_cases_on_jac1271():
    built = shipped("jac1271")
    for falls_back, cases in enumerate(hard_cases()):
        for k, point in cases:
            before = built.fallbacks
            built.expect_multiples(point, [k], ["point_mul", "point_mul_vartime"])
            assert built.fallbacks - before == 2 * falls_back
    assert {built.group.mul(k, point).degree for k, point in hard_cases()[0]} == {0, 1, 2}


def expect_no_leak(built, program, cases):
    encode = built.group.encode
    calls = [Call("point_mul", (built.curve.encode_scalar(k), encode(point)), secret=["scalar"]) for k, point in cases]
    expected = [(0, encode(built.group.mul(k, point))) for k, point in cases]
    assert run(program, calls, declassify=False) == expected


@pytest.mark.slow
def test_hard_cases_on_jac1271_are_constant_time():
    expect_no_leak(shipped("jac1271"), driver("jac1271", HOST), list(chain(*hard_cases())))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "compiler"), [("avx2", "gcc"), ("c", "clang")])
def test_the_recovery_is_constant_time_on_other_targets(target, compiler):
    if target == "avx2" and platform.machine() != "x86_64":
        pytest.skip("needs an x86-64 CPU")
    built = Built("jac1271", target=target, only=("point_mul",), **QUICKLY)
    expect_no_leak(built, under_valgrind(built, target, compiler), hard_cases()[0])


@pytest.mark.slow
def test_duquesnes_recovery_is_constant_time():
    built = shipped("duquesne1")
    group, generator, (k,) = built.group, built.curve.generator, built.random_scalars(1)
    low = group.sample(random.Random(1), degree=1)
    points = (generator, IDENTITY, low, group.point(0, 0), group.add(low, group.point(0, 0)))
    expect_no_leak(built, driver("duquesne1", HOST), [(0, generator), *((k, point) for point in points)])


@pytest.mark.parametrize(
    ("name", "options", "secret", "public"),
    [
        ("jac1271", {}, "ladder", "ladder"),
        ("duquesne1", {}, "ladder", "wnaf_vartime"),
        ("jac1271", {"window": 4}, "window", "wnaf_vartime"),
        ("jac1271", {"coordinates": "New"}, "window", "wnaf_vartime"),
    ],
)
def test_public_scalars_take_the_ladder_only_where_it_is_cheaper(name, options, secret, public):
    strategy = Strategy(load_curve(name), Options(schedule="plain", **options), load([]))
    assert (strategy.secret_method.name, strategy.public_method.name) == (secret, public)
    assert strategy.secret_method.is_constant_time == (secret == "ladder")
