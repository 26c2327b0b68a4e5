"""`--optimize size`: the same answers and the same promises, from less code."""

import random
import re
from functools import cache
from itertools import product

import pytest

import mumford
from mumford import MumfordError
from mumford.native import Call, Native, Toolchain
from tests.features.harness import HOST, STRICT, Built, curve_file, scratch, slow
from tests.features.test_constant_time import run, under_valgrind
from tests.features.test_tiny_fields import TINY, with_generator

CURVES = {
    **{name: TINY[name] for name in ("prime order", "even order, not monic", "Montgomery", "genus 2", "genus 3")},
    "Edwards": (29, "x^2 + y^2 = 1 + 2*x^2*y^2", "scalar_bytes = 1"),
    "extension": (7, "y^2 = x^3 + i", 'extension = "i^2 + 1"\nscalar_bytes = 1'),
}
QUICK = ("even order, not monic", "genus 2")
NAMES = [name if name in QUICK else slow(name) for name in CURVES]


@cache
def tiny(name):
    source = curve_file(*CURVES[name]) if name in ("Edwards", "extension") else with_generator(*CURVES[name])
    return Built(source, optimize="size", self_test=True, optimised=name.startswith("genus"))


def every_point(built):
    """In genus 1, where not every group can list its points, they are all that some samples generate."""
    if built.curve.genus > 1:
        return list(built.group.points())
    points = {built.group.identity}
    for sample in built.group.samples(8):
        while not (shifted := {built.group.add(point, sample) for point in points}) <= points:
            points |= shifted
    return list(points)


def check_multiples(built, points, functions):
    """With every scalar up to the point's order and a little beyond, unless there are many points, and the largest."""
    group, top = built.group, 256**built.curve.scalar_bytes
    most = 128 if len(points) < 200 else 2
    for point in points:
        multiples = [group.identity]
        while len(multiples) < most and (following := group.add(multiples[-1], point)) != group.identity:
            multiples.append(following)
        for k, function in product(range(len(multiples)), functions):
            built.expect(multiples[k], function, k, point)
        built.expect_multiples(point, [*range(len(multiples), len(multiples) + 3), top - 1], functions)


@pytest.mark.parametrize("name", NAMES)
def test_every_point(name):
    built = tiny(name)
    group, points, rng = built.group, every_point(built), random.Random(0)
    assert len(points) > 20 and built.plan["point_mul"] == "compact"
    check_multiples(built, points, ["point_mul"])
    for p in points:
        for q in (p, group.neg(p), group.identity, *rng.sample(points, 3)):
            built.expect(group.add(p, q), "point_add", p, q)
        if built.curve.order:
            is_member = group.mul(built.curve.order, p) == group.identity
            assert built.native.call("point_in_subgroup", group.encode(p)) == is_member
    assert built.native.library["toy_self_test"]() == 0


@pytest.mark.parametrize("name", [QUICK[0], *map(slow, ["genus 2", "Edwards", "extension"])])
def test_kernels_are_proved_and_valgrind_sees_no_secret(name):
    built = tiny(name)
    (variant,) = mumford.prove(built.directory).variants
    assert variant.proved and variant.failures == ()
    points = every_point(built)[:12]
    inputs = product(map(built.curve.encode_scalar, (0, 1, 77, 255)), map(built.group.encode, points))
    calls = [Call("point_mul", each, secret=["scalar"]) for each in inputs]
    assert run(under_valgrind(built, level="-Os"), calls, declassify=False) == built.native.run(calls)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["endomorphism", "genus 2"])
def test_every_method_and_table_that_is_asked_for(name):
    built = Built(with_generator(*TINY[name]), optimize="size", methods="all", window=3, table_size=512, self_test=True)
    assert built.plan["windows"]["window"] == 3 and built.plan["combs"]
    assert "point_mul_wnaf_vartime" in built.multiplications
    check_multiples(built, every_point(built)[:20], built.multiplications)
    for k in range(256):
        built.expect(built.group.mul(k, built.curve.generator), "point_mul_base", k)
    assert built.native.library["toy_self_test"]() == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "options"),
    [
        ("p256", {"target": None}),
        ("x448", {"target": "c32"}),
        ("ed25519", {"target": "c", "layout": "montgomery64"}),
        ("bls12_381_g2", {"target": "c32", "layout": "plain64"}),
    ],
)
def test_the_known_answers_of_a_whole_library(curve, options):
    built = Built(curve, optimize="size", self_test=True, optimised=True, **options)
    assert built.native.library[f"{curve}_self_test"]() == 0


@pytest.mark.parametrize(
    "p", [2**64 - 2**32 + 1, *map(slow, [2**31 - 1, 2**96 - 17, 2**127 - 1, 2**224 - 2**96 + 1, 5 * 2**248 - 1])]
)
def test_the_field_in_plain_rows(p):
    """Among the words of these primes are 0, 1 and all ones, which any other library does not multiply by."""
    directory, rng = scratch(), random.Random(p)
    mumford.build([], directory, prime=p, name="f", target="c32", optimize="size", only="fe_add,fe_sub,fe_mul")
    library = Native(directory, Toolchain(flags=(*STRICT, "-O0", "-Df_CHECK")))
    over_r = pow(library.interface.storage.r, -1, p)
    words = [0, 1, p // 2, p - 2, p - 1, (2**32 - 1) % p, *(rng.randrange(p) for _ in range(10))]
    for a, b in product(words, repeat=2):
        results = library.run([Call(name, (a, b), raw=True) for name in ("fe_add", "fe_sub", "fe_mul")])
        assert results == [(a + b) % p, (a - b) % p, a * b * over_r % p]


def test_a_formula_over_a_tower():
    law, directory = scratch() / "f.law", scratch()
    law.write_text("formula f(a, b: Fp) -> (r) { r = conj(a)*b + frobenius(frobenius(a))/(a + i) - 3*a^2 }")
    tower = ["i^2 + 1", "v^3 - (i + 2)"]
    mumford.build(law, directory, prime=19, extension=tower, target=HOST, only="f", optimize="size", self_test=True)
    library = Native(directory, Toolchain(flags=(*STRICT, "-O2")))
    assert library.library.f_self_test() == 0
    assert set(library.interface.manifest["targets"][HOST]["kernels"]) == {"fe_prime_sub", "fe_prime_mul"}


def test_variable_time_functions_come_only_by_name():
    def functions(**options):
        source = with_generator(*TINY["prime order"])
        return set(mumford.build(source, optimize="size", target=HOST, **options).manifest["functions"])

    by_default = functions()
    assert {"point_mul", "point_mul_base", "scalar_inv"} <= by_default
    assert not [name for name in by_default if re.search("vartime|scratch", name)]
    assert functions(methods="naf_vartime") == by_default | {"point_mul_naf_vartime"}
    assert functions(only="point_msm_vartime") == {"point_msm_vartime", "point_msm_scratch_bytes"}


def test_explain_shows_the_calls():
    explanation = mumford.explain("x25519", "mf_ladder_step", optimize="size")
    assert "fe_mul(&_t[" in explanation.text("code")
    with pytest.raises(MumfordError, match="no kernel to draw"):
        explanation.svg()


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        (mumford.build, {"batch": True}, "batches trade size for speed"),
        (mumford.build, {"only": "point_mul_batch"}, "batches trade size for speed"),
        (mumford.build, {"tuning": "p256.tune"}, "reads none"),
        (mumford.tune, {}, "does not apply"),
        (mumford.compare, {}, "does not apply"),
    ],
)
def test_what_is_only_for_speed_is_refused(command, options, message):
    with pytest.raises(MumfordError, match=message):
        command("p256", optimize="size", **options)
