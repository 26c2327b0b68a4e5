"""Arithmetic modulo the order, against Python's integers."""

import ctypes
import json
import random
from functools import cache
from itertools import product

import pytest

import mumford
from mumford import MumfordError
from mumford.compiler.features.scalar_field import ScalarField
from mumford.native import Call
from tests.features.harness import HOST, Built, curve_file, scratch, slow
from tests.features.test_constant_time import run, under_valgrind

NAMES = ScalarField.optional_functions

# Each is a prime, an equation, and further lines of its file.
TINY = {
    "order 3": (1021, "y^2 = x^3 + x + 3", "order = 3\ncofactor = 345"),
    "order p": (11, "y^2 = x^3 + x + 5", "order = 11"),
    "long scalars": (11, "y^2 = x^3 + x + 6", "order = 13\nscalar_bytes = 21"),
}


def source(name):
    return curve_file(*TINY[name]) if name in TINY else name


@cache
def built(name, target=HOST, layout="private"):
    return Built(source(name), target=target, layout=layout, only=NAMES, schedule="plain")


def check(library):
    order, encode, call = library.curve.order, library.curve.encode_scalar, library.native.call
    top = 256**library.curve.scalar_bytes
    scalars = [*library.edge_scalars(), top - 1 - (top - 1) % order, *library.random_scalars(6)]
    assert call("scalar_order") == encode(order)
    for a in scalars:
        inverse = pow(a, -1, order) if a % order else 0
        assert call("scalar_is_reduced", encode(a)) == (a < order)
        assert call("scalar_neg", encode(a)) == encode(-a % order)
        assert call("scalar_inv", encode(a)) == call("scalar_inv_vartime", encode(a)) == encode(inverse)
    for a, b in product(scalars, repeat=2):
        for name, result in (("scalar_add", a + b), ("scalar_sub", a - b), ("scalar_mul", a * b)):
            assert call(name, encode(a), encode(b)) == encode(result % order), (name, a, b)
    rng = random.Random(0)
    for length in (*range(3 * library.curve.scalar_bytes + 2), 1000):
        for data in (rng.randbytes(length), b"\xff" * length):
            assert call("scalar_reduce", data, length) == encode(int.from_bytes(data, "little") % order)


@pytest.mark.parametrize(
    "name", [*TINY, "ed25519", *map(slow, ("p521", "ed448", "jac1271", "g3_p20_5", "fourq", "bls12_381_g2"))]
)
def test_results_and_proofs(name):
    check(built(name))
    if HOST != "c":
        (variant,) = mumford.prove(built(name).directory).variants
        assert sorted(variant.proved) == ["fe_order_add", "fe_order_mul", "fe_order_sub"]


@pytest.mark.slow
@pytest.mark.parametrize(("target", "layout"), [("c", "plain64"), ("c32", "montgomery64")])
def test_other_targets_and_layouts(target, layout):
    check(built("p256", target, layout))


@pytest.mark.slow
def test_two_fields_that_call_subroutines_keep_their_own_reductions():
    library = Built("p384", target="c32", only=("fe_mul", "scalar_mul"), self_test=True, schedule="plain")
    assert library.native.library["p384_self_test"]() == 0


def test_an_output_may_be_an_input_and_nothing_may_be_null():
    library = built("ed25519")
    order, encode, c = library.curve.order, library.curve.encode_scalar, library.native.library
    a, b = library.random_scalars(2)
    buffer = ctypes.create_string_buffer(encode(a) + encode(b), 64)
    c.ed25519_scalar_reduce(buffer, buffer, ctypes.c_size_t(64))
    c.ed25519_scalar_mul(buffer, buffer, buffer)
    c.ed25519_scalar_inv(buffer, buffer)
    assert buffer.raw == encode(pow(a + (b << 256), -2, order)) + encode(b)
    c.ed25519_scalar_reduce(buffer, None, ctypes.c_size_t(0))
    assert buffer.raw == encode(0) + encode(b)


@pytest.mark.skipif(HOST == "c", reason="needs assembly")
def test_the_proof_is_modulo_the_order():
    folder = scratch()
    for path in built("ed25519").directory.glob("ed25519*"):
        (folder / path.name).write_bytes(path.read_bytes())
    path = folder / "ed25519_manifest.json"
    manifest = json.loads(path.read_text())
    assert manifest["other_fields"]["fe_order"]["prime"] == manifest["curve"]["order"]
    manifest["other_fields"]["fe_order"]["prime"] = str(int(manifest["curve"]["order"]) - 2)
    path.write_text(json.dumps(manifest))
    assert len(mumford.prove(folder).failures) == 3


@pytest.mark.parametrize(
    ("equation", "lines", "function", "need"),
    [
        ("y^2 = x^3 + x + 6", "", "scalar_add", "an `order`"),
        ("y^2 = x^3 + x + 6", "order = 13", "point_generator", "a `generator`"),
        ("y^2 = x^3 + x + 1", "order = 2\ncofactor = 7", "scalar_inv", "an odd order"),
    ],
)
def test_what_a_curve_lacks_is_named(equation, lines, function, need):
    with pytest.raises(MumfordError, match=f"`{function}`, which needs {need}"):
        mumford.build(curve_file(11, equation, lines), only=function)


def test_scalars_must_hold_the_order():
    file = curve_file(1021, "y^2 = x^3 + x + 6", "order = 991\nscalar_bytes = 1")
    with pytest.raises(MumfordError, match="scalars that can hold the order") as caught:
        mumford.build(file, only="scalar_mul")
    assert "at least 2" in caught.value.hint


@pytest.mark.parametrize("name", ["ed25519", slow("jac1271"), slow("bls12_381_g2")])
def test_the_generator(name):
    library = Built(name, only=("point_generator",), schedule="plain")
    assert library.native.call("point_generator") == library.group.encode(library.curve.generator)


def test_a_scalar_kernel_can_be_explained():
    assert "1M + 1R" in mumford.explain("ed25519", "fe_order_mul", schedule="plain").text("code")


def secret_calls(library):
    a, b = map(library.curve.encode_scalar, library.random_scalars(2))
    return [
        Call("scalar_reduce", (a + b + b"\x01", 2 * len(a) + 1), secret=["in"]),
        *(Call(name, (a, b), secret=["a", "b"]) for name in ("scalar_add", "scalar_sub", "scalar_mul")),
        *(Call(name, (a,), secret=["a"]) for name in ("scalar_neg", "scalar_inv", "scalar_is_reduced")),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target", "layout", "compiler", "level"),
    [
        ("ed25519", HOST, "private", "gcc", "-O2"),
        ("long scalars", HOST, "private", "clang", "-O2"),
        ("p256", "c", "plain64", "clang", "-Os"),
        ("p256", "c32", "montgomery64", "gcc", "-O3"),
    ],
)
def test_constant_time(name, target, layout, compiler, level):
    library = built(name, target, layout)
    calls, driver = secret_calls(library), under_valgrind(library, target, compiler, level)
    assert run(driver, calls, declassify=False) == library.native.run(calls)
    leaky = Call("scalar_inv_vartime", (library.curve.encode_scalar(5),), secret=["a"])
    with pytest.raises(MumfordError, match="uninitialised value"):
        run(driver, [leaky], declassify=False)
