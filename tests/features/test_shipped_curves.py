"""Every method of every shipped curve, against the reference law."""

import json

import pytest

from mumford.compiler.groups.cantor import IDENTITY, Divisor
from mumford.compiler.groups.definition import load_curve, shipped_curves
from tests.edwards.published import PUBLISHED as EDWARDS
from tests.features.harness import QUICKLY, SPLITTING, Built, divisor, published, shipped, slow, thorough
from tests.features.published import PUBLISHED, check_constant_time, check_results, textbook
from tests.needs import data

QUICK = ("jac1271", "glv128c", "p256", "secp256k1", "x25519")
TESTED_ELSEWHERE = (*PUBLISHED, *EDWARDS)  # `make verify` has every method of these
CURVES = [name for name in shipped_curves() if name not in TESTED_ELSEWHERE]


def is_alike(name):
    """The papers' curves differ in little but their primes, so a sparse and a dense one of each genus stand for all."""
    kept = ("g2_p122_3", "g2_p94_3_dense", "g3_p94_2283", "g3_p73_813_dense", "duquesne1")
    return name.startswith(("g2_", "g3_", "duquesne")) and name not in kept


@pytest.mark.parametrize(
    "name", [name if name in QUICK else (thorough if is_alike(name) else slow)(name) for name in CURVES]
)
def test_every_method(name):
    built = shipped(name)
    curve, group = built.curve, built.group
    p, q = group.samples(2)
    a, b = built.random_scalars(2)
    scalars = [a, b, *(built.edge_scalars() if name in QUICK else [0, built.edge_scalars()[-1]])]
    built.expect_multiples(p, scalars)
    built.expect_base_multiples(scalars)
    built.expect(group.add(group.mul(a, p), group.mul(b, q)), "point_mul2_vartime", a, p, b, q)
    if curve.splitting:
        built.expect_multiples(group.mul(curve.cofactor, p), scalars + built.random_scalars(8), SPLITTING)
    assert built.native.library[f"{name}_self_test"]() == 0
    assert ("NOT FIT FOR CRYPTOGRAPHY" in (built.directory / f"{name}.h").read_text()) == curve.insecure


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_curve_files_have_the_published_numbers(name):
    curve, entry = load_curve(name), PUBLISHED[name]
    law, generator, k, multiple = textbook(name)
    assert (curve.order, curve.cofactor, curve.scalar_bytes) == (int(entry["order"]), int(entry["cofactor"]), 32)
    assert curve.group.encode(curve.generator) == law.encode(generator)
    assert curve.group.encode(curve.group.mul(k, curve.generator)) == law.encode(multiple)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pallas", "bn254_g2"])
def test_the_published_multiples_in_constant_time(name):
    built = Built(name, only=("point_mul", "point_mul_base"), **QUICKLY)
    check_results(built)
    check_constant_time(built)


@pytest.mark.parametrize("name", ["p256", "secp256k1"])
def test_scalars_around_the_order_take_no_branch(name):
    built = shipped(name)
    curve, group = built.curve, built.group
    centres = [0, curve.order, curve.order // 2]
    if curve.splitting:
        centres += [curve.splitting.eigenvalues[1] * m % curve.order for m in (1, -1, 2, -2, 31, -31, 62)]
    before = built.fallbacks
    for centre in centres:
        start = max(0, centre - 70)
        multiple = group.mul(start, curve.generator)
        for k in range(start, centre + 70):
            built.expect(multiple, "point_mul", k, curve.generator)
            built.expect(multiple, "point_mul_base", k)
            built.expect(multiple, "point_mul_ladder", k, curve.generator)
            multiple = group.add(multiple, curve.generator)
    assert built.fallbacks == before


def test_the_point_of_p256_with_x_zero():
    built = shipped("p256")
    y = min(int(root) for root, _ in built.group.field.polynomials([-built.group.f[0], 0, 1]).roots())
    built.expect_multiples(built.group.point(0, y), built.random_scalars(2))


@pytest.mark.slow
def test_points_of_small_order_on_bls12_381_take_no_branch():
    built = shipped("bls12_381")
    small = [built.group.point(0, 2)]
    for order in (11, 10177):
        multiples = (built.group.mul(built.curve.group_order // order**2, p) for p in built.group.samples(9))
        small.append(next(point for point in multiples if point != IDENTITY))
    before = built.fallbacks
    for point in small:
        built.expect_multiples(point, [*built.edge_scalars(), *built.random_scalars(3)], ["point_mul"])
    assert built.fallbacks == before


def test_glv128c_has_the_published_multiples():
    built = shipped("glv128c")
    for entry in published("GLV128c")["multiples"]:
        built.expect(divisor(entry), "point_mul_glv_vartime", int(entry["k"]), built.curve.generator)
        built.expect(divisor(entry), "point_mul_base", int(entry["k"]))


def test_the_benchmark_curves_are_the_published_ones():
    for entry in json.loads(data("curves/splitting.json").read_text())["curves"]:
        curve = load_curve(entry["name"])
        u, v = (tuple(map(int, entry["generator"][key])) for key in "uv")
        assert (curve.p, curve.group.f) == (int(entry["p"]), tuple(map(int, entry["f"])))
        assert (curve.group_order, curve.generator) == (int(entry["jacobian_order"]), Divisor(u[:-1], v))
        assert curve.insecure
