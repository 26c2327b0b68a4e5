"""Project Wycheproof's key exchange vectors, natively and under the sanitizers, and the encodings of SEC 1."""

import json
from functools import cache

import pytest

from mumford.compiler.groups.cantor import IDENTITY
from mumford.native import Call, Driver, Toolchain
from tests.features.harness import Built, curve_file, shipped, slow
from tests.needs import shared, tool

SANITIZERS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
ECDH = {"p256": "ecdh_secp256r1_ecpoint", "p384": "ecdh_secp384r1_ecpoint", "secp256k1": "ecdh_secp256k1"}
UNCOMPRESSED_SECP256K1 = bytes.fromhex("3056301006072a8648ce3d020106052b8104000a034200")


@cache
def build(name):
    needed = {"p384": ("point_from_sec1", "point_mul"), "x448": ("dh",)}
    return Built(name, only=needed[name], optimised=True) if name in needed else shipped(name)


def sanitized(built):
    return Driver(built.directory, Toolchain(tool("gcc"), SANITIZERS))


@pytest.fixture(params=["native", slow("sanitized")])
def load(request):
    return sanitized if request.param == "sanitized" else lambda built: built.native


def cases(name):
    groups = json.loads(shared(f"wycheproof/{name}_test.json").read_text())["testGroups"]
    tests = [test for group in groups for test in group["tests"]]
    return [test | {key: bytes.fromhex(test[key]) for key in ("public", "private", "shared")} for test in tests]


@pytest.mark.parametrize("name", ["x25519", "x448"])
def test_rfc_7748(name, load):
    built = build(name)
    tests = [test for test in cases(name) if len(test["public"]) == built.curve.fe_bytes]  # the C type has that size
    assert len(tests) > 490
    results = load(built).run([Call("dh", (test["private"], test["public"])) for test in tests])
    assert results == [(0 if any(test["shared"]) else -1, test["shared"]) for test in tests]


@pytest.mark.parametrize("name", ["p256", slow("p384"), "secp256k1"])
def test_ecdh(name, load):
    built, tests = build(name), cases(ECDH[name])
    library, size = load(built), built.curve.fe_bytes
    if name == "secp256k1":
        plain = [test for test in tests if test["public"][:-65] == UNCOMPRESSED_SECP256K1]
        tests = [test | {"public": test["public"][-65:]} for test in plain]
    assert len(tests) > 350

    points = library.run([Call("point_from_sec1", (test["public"], len(test["public"]))) for test in tests])
    for test, (status, _) in zip(tests, points, strict=True):
        assert status in {"valid": [0], "invalid": [-1], "acceptable": [0, -1]}[test["result"]], test
    assert not any(any(point) for status, point in points if status)
    valid = [(test, point) for test, (status, point) in zip(tests, points, strict=True) if status == 0]
    scalars = (built.curve.encode_scalar(int.from_bytes(test["private"], "big")) for test, _ in valid)
    results = library.run([Call("point_mul", (k, point)) for k, (_, point) in zip(scalars, valid, strict=True)])
    assert [(status, out[1 : 1 + size][::-1]) for status, out in results] == [(0, test["shared"]) for test, _ in valid]


def test_sec1_over_a_tiny_field():
    functions = ("point_to_sec1", "point_to_sec1_compressed", "point_from_sec1")
    built = Built(curve_file(43, "y^2 = x^3 + x + 2"), only=functions)
    encodings = {b"\0": IDENTITY}
    for point in list(built.group.points())[1:]:
        x, y = built.curve.group.coordinates(point)
        assert built.call("point_to_sec1", point) == bytes([4, x, y])
        assert built.call("point_to_sec1_compressed", point) == bytes([2 + y % 2, x])
        encodings |= {bytes([4, x, y]): point, bytes([2 + y % 2, x]): point}
    assert built.call("point_to_sec1", IDENTITY) == bytes(3)
    assert built.native.call("point_to_sec1", b"\1\0\0") == (-1, bytes(3))

    tails = [(), *((x,) for x in range(90)), *((x, y) for x in range(45) for y in range(45)), (1, 2, 0)]
    for data in (b"", *(bytes([tag, *tail]) for tag in (0, 1, 2, 3, 4, 6) for tail in tails)):
        expected = (0, built.curve.group.encode(encodings[data])) if data in encodings else (-1, bytes(3))
        assert built.native.call("point_from_sec1", data, len(data)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jac1271", "secp256k1", "g3_p20_5"])
def test_every_function_is_clean_under_the_sanitizers(name):
    built = shipped(name)
    curve, group = built.curve, built.group
    points = [curve.group.encode(point) for point in (IDENTITY, curve.generator, *group.samples(2))]
    points += [b"\xff" * len(points[0]), bytes([curve.genus]) + b"\xff" * (len(points[0]) - 1), b"\1" + points[1][1:]]
    scalars = [curve.encode_scalar(k) for k in (0, 1, curve.order, built.edge_scalars()[-1], *built.random_scalars(1))]

    calls = [Call(name, (k, point)) for name in built.multiplications for k in scalars for point in points]
    calls += [Call(name, (k,)) for name in ("point_mul_base", "point_mul_base_vartime") for k in scalars]
    calls += [Call(name, (point,)) for name in ("point_neg", "point_in_subgroup") for point in points]
    calls += [Call("point_add", (a, b)) for a in points for b in points]
    calls += [Call("point_mul2_vartime", (scalars[-1], a, scalars[-2], b)) for a in points for b in points]
    calls += [Call("point_mul2_base_vartime", (k, scalars[-2], point)) for k in scalars for point in points]
    if curve.surface:
        calls += [Call("kummer_from_point", (point,)) for point in points]
        calls += [Call("kummer_mul", (k, built.call("kummer_from_point", points[1]))) for k in scalars]
    assert sanitized(built).run(calls) == built.native.run(calls)
