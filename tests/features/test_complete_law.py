"""The complete law against Cantor's algorithm on every pair, and the promises of the functions that rest on it."""

import ctypes
import random
from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement, product

import pytest
from click.testing import CliRunner

import mumford
from mumford.building.assemble import assemble, choose_targets
from mumford.commands.build import command
from mumford.comparing.compare import _operations
from mumford.compiler.features.header import OUT, point_argument
from mumford.compiler.features.methods import METHODS
from mumford.compiler.features.parts import Argument, Component, Forward, Function
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.groups.cantor import IDENTITY
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load
from mumford.compiler.options import Options
from mumford.compiler.pipeline import design_library
from mumford.compiler.sources import read_inputs
from mumford.compiler.tuning_file import Tuning
from mumford.native import Native, Toolchain
from mumford.targets.package.ctext import Code
from mumford.targets.package.link import link
from mumford.tuner.decisions import _tuned_methods
from tests.features.harness import (
    HOST,
    QUICKLY,
    STRICT,
    Built,
    curve_file,
    generator_line,
    scratch,
    shipped,
    slow,
    thorough,
)
from tests.needs import data

# Each is p, the equation, and the number of points of order 1 or 2.
TINY = {
    "genus 1": (11, "3*y^2 = 2*x^3 + x^2 + 8*x", 4),
    "genus 2, odd order": (7, "y^2 = x^5 + x + 4", 1),
    "genus 2, five roots": (7, "3*y^2 = 2*x*(x - 1)*(x - 2)*(x - 3)*(x - 5)", 16),
    "genus 2, no root": (7, "y^2 = (x^2 + 1)*(x^3 + 2)", 2),
    "genus 2, larger": (13, "2*y^2 = 5*(x - 1)*(x^2 + 2)*(x^2 + x + 2)", 4),
    "genus 3, odd order": (11, "y^2 = 9*x^7 + 10*x^6 + 2*x^5 + 6*x^4 + 2*x + 10", 1),
    "genus 3, even order": (11, "y^2 = 7*x^7 + 9*x^6 + 8*x^5 + 10*x^4 + 4*x^3 + 8*x^2 + 2*x + 2", 16),
}

ADD = """\
static int mf_add_weighted(uint8_t *out, const uint8_t *a, const uint8_t *b, const uint8_t *weights)
{
    mf_point p;
    mf_any operands[2];
    fe z;
    for (size_t i = 0; i < 2; i++) {
        if (mf_point_decode_vartime(&p, i ? b : a) != 0 || fe_from_bytes(&z, weights + i) != 0)
            return -1;
        mf_any_from_point(&operands[i], &p);
        mf_reweigh(operands[i].c, operands[i].c, &z);
    }
    mf_complete_add(&operands[0], &operands[0], &operands[1]);
    mf_point_from_any(&p, &operands[0]);
    mf_point_encode(out, &p);
    return (int)fe_is_zero(&operands[0].c[MF_AT_Z]);
}
"""


@cache
def tiny(name):
    """The group, and a library with `point_mul` and with `add`, which takes the z of each operand too."""
    p, equation, _ = TINY[name]
    source, directory = curve_file(p, equation, "scalar_bytes = 2"), scratch()
    options = Options(target=HOST, only=("point_mul",), **QUICKLY)
    arguments = (OUT, point_argument("a"), point_argument("b"), Argument("weights", "bytes", length="2"))
    added = Component("Added", [Code(ADD), Function("add", arguments, "", "int", Forward("mf_add_weighted"))])
    design = design_library([source], options)
    linked = link(replace(design, components=[*design.components, added], only=("point_mul", "add")))
    assemble(linked, options, "", choose_targets(options)).write(directory)
    return load_curve(source).group, Native(directory, Toolchain(flags=(*STRICT, "-O1", "-Dtoy_CHECK"))).library


def check_sums(name, pairs):
    """In both orders, and with a random z for each operand."""
    (group, library), (p, _, torsion), rng = tiny(name), TINY[name], random.Random(0)
    encoded = {point: group.encode(point) for point in group.points()}
    assert sum(group.neg(point) == point for point in encoded) == torsion
    out = ctypes.create_string_buffer(len(encoded[IDENTITY]))
    for a, b in pairs(list(encoded)):
        total = encoded[group.add(a, b)]
        for first, second in ((a, b), (b, a)):
            weights = bytes([rng.randrange(1, p), rng.randrange(1, p)])
            if library.toy_add(out, encoded[first], encoded[second], weights) != 0 or out.raw != total:
                pytest.fail(f"wrong for {first} + {second}")


MARKS = {"genus 3, even order": slow, "genus 3, odd order": thorough}


@pytest.mark.parametrize("name", [MARKS.get(name, str)(name) for name in TINY])
def test_every_pair(name):
    check_sums(name, lambda points: combinations_with_replacement(points, 2))


@pytest.mark.slow
def test_some_pairs_in_genus_3():
    check_sums("genus 3, even order", lambda points: product(points[:4] + points[4::100], points))


@pytest.mark.parametrize("name", [slow(name) if "genus 3" in name else name for name in TINY])
def test_point_mul_on_every_point(name):
    (group, library), rng = tiny(name), random.Random(0)
    points = list(group.points())
    out = ctypes.create_string_buffer(len(group.encode(IDENTITY)))
    for point in points:
        for k in (0, 1, 2, len(points), 0xFFFF, *(rng.getrandbits(16) for _ in range(3))):
            assert library.toy_point_mul(out, k.to_bytes(2, "little"), group.encode(point)) == 0
            assert out.raw == group.encode(group.mul(k, point)), (k, point)


def take_no_branch(built, point, order, functions):
    """The scalars around 0 and around the order, as far as the widest window reaches."""
    before, group = built.fallbacks, built.group
    for scalars in (range(40), range(order - 40, order + 40)):
        multiple = group.mul(scalars[0], point)
        for k in scalars:
            for function in functions:
                built.expect(multiple, function, k, *([] if function == "point_mul_base" else [point]))
                assert built.fallbacks == before, (function, k)
            multiple = group.add(multiple, point)


def secret_functions(built):
    methods = (METHODS[name] for name in built.plan["methods"])
    return ["point_mul_base", *(method.function_name() for method in methods if not method.variable_time)]


@pytest.mark.parametrize("name", ["jac1271", slow("glv128c"), slow("p256"), slow("g2_p24_3"), slow("g3_p73_715")])
def test_scalars_that_can_be_named_take_no_branch(name):
    built = shipped(name)
    take_no_branch(built, built.curve.generator, built.curve.order, secret_functions(built))


@pytest.mark.parametrize("states_the_order", [True, slow(False)])
def test_nor_with_an_endomorphism_and_a_generator_of_degree_1(states_the_order):
    """Then the comb's results for 1 and -1 are special points. The order is prime, so the window splits scalars."""
    p, equation, order = 4194301, "y^2 = x^5 + 7", 17592793405651
    group = load_curve(curve_file(p, equation)).group
    generator = group.sample(random.Random(0), degree=1)
    lines = generator_line(generator) + f"order = {order}\nendomorphism = {{x = 2941311}}" * states_the_order
    built = Built(curve_file(p, equation, lines), only=("point_mul", "point_mul_base", "point_mul_window"), **QUICKLY)
    assert ("parts of the endomorphism" in (built.directory / "toy.h").read_text()) == states_the_order
    take_no_branch(built, generator, order, ["point_mul_base"])
    for k in (*range(3), *range(order - 2, order + 3)):
        built.expect(group.mul(k, generator), "point_mul", k, generator)
    take_no_branch(built, next(group.samples(1)), order, ["point_mul_window"])


def test_each_fallback_for_a_secret_scalar_is_the_complete_law():
    secret = [method.function_name() for method in METHODS.values() if not method.variable_time]
    # The curve has no surface and no endomorphism, and the library is not a small one.
    lacking = ("point_mul_ladder", "point_mul_glv", "point_mul_compact")
    only = ["point_mul", "point_mul_base", *(name for name in secret if name not in lacking)]
    files = mumford.build("g2_p24_3", only=only, target=HOST, **QUICKLY).files
    assert "mf_mul_complete(" in files["g2_p24_3_runtime.h"]
    assert "mf_fall_back_vartime" not in files["g2_p24_3_runtime.h"]


@pytest.mark.parametrize("flags", [(), ("--window", "4"), slow(("--coordinates", "ExtendedJacobian"))])
def test_only_an_option_makes_point_mul_leaky_and_the_build_says_so(flags):
    directory, source = scratch(), str(data("examples/toy2.toml"))
    quickly = ("--target", HOST, "--reduce", "eager", "--schedule", "plain")
    result = CliRunner().invoke(command, [source, "-o", str(directory), *quickly, *flags])
    header = (directory / "toy2.h").read_text()
    assert ("toy2_point_mul is not constant time" in result.output) == bool(flags)
    assert f"#define toy2_POINT_MUL_CONSTANT_TIME {int(not flags)}" in header
    assert "toy2_point_mul_window(" in header
    assert header.count("A CHOSEN POINT CAN MAKE IT LEAK") == 1 + bool(flags)


def test_a_tuning_file_sets_the_window_and_leaves_point_mul_alone():
    strategy = Strategy(load_curve(data("examples/toy2.toml")), Options(), load([]), Tuning(windows={"window": 3}))
    assert (strategy.secret_method.name, strategy.every_method["window"].width) == ("complete", 3)


def test_tune_races_the_window_and_compare_times_it():
    inputs = read_inputs([data("examples/toy2.toml")], Options())
    raced = {method.name: function for method, function in _tuned_methods(Strategy(inputs.curve, Options(), load([])))}
    assert raced["window"] == "point_mul_window"
    assert "point_mul_window" in _operations(inputs, Options(), on_lanes=False)
    assert _operations(inputs, Options(only=("point_mul",)), on_lanes=False) == ("point_mul",)


FAILS_AT_X_ZERO = """
curve y^2 = x^3 + a*x + b
formula jacobian_dbl(P: Jacobian(X, Y, Z)) -> (R: Jacobian(X3, Y3, Z3))
    computes R = 2*P
{
    M = 3*X^2 + a*Z^4;  S = 4*X*Y^2;  T = M^2 - 2*S
    X3 = T*X^2;  Y3 = (M*(S - T) - 8*Y^4)*X^3;  Z3 = 2*Y*Z*X
}
"""


def test_in_genus_1_a_formula_that_masks_cannot_cover_leaves_point_mul_constant_time():
    law = scratch() / "own.law"
    law.write_text(FAILS_AT_X_ZERO)
    with pytest.warns(mumford.MumfordWarning, match="fail on more inputs than equal x"):
        built = Built(curve_file(43, "y^2 = x^3 + 2*x + 4"), law, only=("point_mul",), **QUICKLY)
    assert (built.plan["point_mul"], built.manifest["macros"]["POINT_MUL_CONSTANT_TIME"]) == ("complete", 1)
    for point in built.group.points():
        built.expect_multiples(point, range(0, 256, 17), ["point_mul"])
