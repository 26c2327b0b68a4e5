"""a*G + b*point, in each of its three ways. On tiny curves, the sums meet every exceptional input."""

import ctypes
from itertools import product
from random import Random

import pytest

import mumford
from mumford import MumfordError
from mumford.compiler.features.fixed_base import FixedBase
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load
from mumford.compiler.options import Options
from tests.edwards import test_tiny_fields as edwards
from tests.features.harness import QUICKLY, Built, curve_file, shipped
from tests.features.test_tiny_fields import NAMES, TINY, cycle, tiny, with_generator

FUNCTION = "point_mul2_base_vartime"


def check_sums(built, points, of_generator, multiples, add, encode, pairs_each):
    """Every point with every pair of scalars below 8, and with a sample of the others."""
    rng, curve, function = Random(0), built.curve, built.native.library[f"toy_{FUNCTION}"]
    out, top, totals = ctypes.create_string_buffer(len(encode(points[0]))), 256**curve.scalar_bytes, {}
    for point in points:
        of_point, encoded = multiples(point), encode(point)
        others = [(rng.randrange(top), rng.randrange(top)) for _ in range(pairs_each)]
        for a, b in [*product(range(8), repeat=2), (top - 1, top - 1), *others]:
            terms = of_generator[a % len(of_generator)], of_point[b % len(of_point)]
            if terms not in totals:
                totals[terms] = encode(add(*terms))
            if function(out, curve.encode_scalar(a), curve.encode_scalar(b), encoded) or out.raw != totals[terms]:
                pytest.fail(f"{a}*G + {b}*{point} is wrong")


def check_divisors(built):
    group, points = built.group, list(built.group.points())
    generator = built.curve.generator
    if len(points) > 100:
        points = [generator, group.neg(generator), *points[:15], *Random(0).sample(points, 25)]
    check_sums(built, points, cycle(group, generator), lambda p: cycle(group, p), group.add, group.encode, 100)


@pytest.mark.parametrize("name", NAMES)
def test_every_point_of_a_tiny_curve(name):
    assert tiny(name).plan[FUNCTION]["table"] == "odd multiples"
    check_divisors(tiny(name))


def test_every_point_of_a_tiny_edwards_curve():
    (law, points, generator, _), built = edwards.drawn("F_29", 0), edwards.tiny("F_29", 0)
    assert built.plan[FUNCTION]["table"] == "odd multiples"
    check_sums(built, points, law.multiples(generator), law.multiples, law.add, law.encode, 100)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "options", "table"),
    [
        (TINY["prime order"], {"window": 4}, "odd multiples"),
        (TINY["prime order"], {"table_size": 0}, None),
        ((211, "y^2 = x^3 + 2", "order = 199\nscalar_bytes = 2"), {}, "odd multiples"),
    ],
)
def test_each_way_alone_in_a_folder(curve, options, table):
    built = Built(with_generator(*curve), only=(FUNCTION,), **options, **QUICKLY)
    assert built.plan[FUNCTION]["table"] == table
    check_divisors(built)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Montgomery", "odd order, unknown"])
def test_the_comb_on_a_tiny_curve(name, monkeypatch):
    """The estimate never chooses it there, since an inversion counts for so many products."""
    monkeypatch.setattr(FixedBase, "_cost_by_comb", 0)
    built = Built(with_generator(*TINY[name]), only=(FUNCTION,), **QUICKLY)
    assert built.plan[FUNCTION]["table"] == "comb"
    check_divisors(built)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "table"),
    [
        *((name, "odd multiples") for name in ("p256", "secp256k1")),
        *((name, "comb") for name in ("x25519", "jac1271")),
        *((name, "odd multiples") for name in ("bls12_381", "g2_p24_3", "g3_p20_5")),
    ],
)
def test_shipped_curves(name, table):
    """The samples lie outside the subgroup, if there is a cofactor."""
    built = shipped(name)
    group, generator, order = built.group, built.curve.generator, built.curve.order
    assert built.plan[FUNCTION]["table"] == table
    (point,), (a, b), top = group.samples(1), built.random_scalars(2), built.edge_scalars()[-1]
    before = built.fallbacks
    built.expect(group.add(group.mul(a, generator), group.mul(b, point)), FUNCTION, a, b, point)
    assert built.fallbacks == before
    built.expect(group.mul(top, group.add(generator, point)), FUNCTION, top, top, point)
    built.expect(group.mul(a, generator), FUNCTION, a, b, group.identity)
    built.expect(group.mul(2 * a, generator), FUNCTION, a, a, generator)
    built.expect(group.identity, FUNCTION, a, a, group.neg(generator))
    built.expect(point, FUNCTION, order, 1, point)

    scalar, invalid = built.curve.encode_scalar(a), b"\xff" * len(group.encode(point))
    assert built.native.call(FUNCTION, scalar, scalar, invalid) == (-1, bytes(len(invalid)))
    shared = ctypes.create_string_buffer(group.encode(generator), len(invalid))
    assert built.native.library[f"{name}_{FUNCTION}"](shared, scalar, scalar, shared) == 0
    assert shared.raw == group.encode(group.mul(2 * a, generator))


@pytest.mark.parametrize(("size", "only", "width"), [(4096, (), 6), (4096, (FUNCTION,), 8), (64, (FUNCTION,), None)])
def test_the_tables_together_keep_to_their_budget(size, only, width):
    options = Options(table_size=size, only=only, schedule="plain")
    fixed_base = FixedBase(Strategy(load_curve("p256"), options, load([])))
    table = fixed_base.odd_multiples
    assert (table and table.width) == width
    combs = set(fixed_base.combs or ()) if not only else ()
    assert 64 * sum(len(each.entries) for each in (*combs, table) if each) <= size


def test_it_needs_a_generator():
    with pytest.raises(MumfordError, match="needs a `generator`"):
        mumford.build(curve_file(43, "y^2 = x^3 + x + 3"), only=FUNCTION)
