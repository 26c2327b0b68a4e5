"""Zcash's encoding, against every byte string of tiny curves, and against blst."""

import ctypes
import random
from itertools import product

import pytest

from bench import peers
from tests.features.harness import QUICKLY, Built, curve_file, slow
from tests.needs import missing

FUNCTIONS = ("point_to_zcash", "point_from_zcash")
BLST_SUCCESS, BLST_POINT_NOT_IN_GROUP = 0, 3


def decoded(built, data):
    """The point, or None if it is refused."""
    status, point = built.native.call("point_from_zcash", data)
    assert status == 0 or not any(point)
    return None if status else point


def tiny_points(p, degree, B, f):
    """Our encoding of each point of B*y^2 = f(x), by Zcash's. An element is (c0, c1), and i^2 = -1."""
    points = {b"\xc0" + bytes(degree - 1): bytes(1 + 2 * degree)}
    elements = [complex(*each) for each in product(range(p), repeat=degree)]

    def coefficients(z):
        return [int(z.real) % p, int(z.imag) % p][:degree]

    for x, y in product(elements, repeat=2):
        if not any(coefficients(B * y * y - sum(c * x**power for power, c in enumerate(f)))):
            top, *rest = coefficients(x)[::-1]
            is_larger = coefficients(y)[::-1] > coefficients(-y)[::-1]
            points[bytes([0x80 + 0x20 * is_larger + top, *rest])] = bytes([1, *coefficients(x), *coefficients(y)])
    return points


# Each has a point with y = 0, and one with x = 0.
@pytest.mark.parametrize(
    ("p", "degree", "B", "f"), [(31, 1, 1, [1, 0, 0, 1]), (17, 1, 3, [0, 1, 5, 1]), slow(11, 2, 1, [1, 0, 0, 1])]
)
def test_every_byte_string_of_a_tiny_curve(p, degree, B, f):
    equation = f"{B}*y^2 = " + " + ".join(f"{c}*x^{power}" for power, c in enumerate(f))
    source = curve_file(p, equation, 'encoding = "zcash"\n' + 'extension = "i^2 + 1"' * (degree == 2))
    built, points = Built(source, only=FUNCTIONS, self_test=True, **QUICKLY), tiny_points(p, degree, B, f)
    assert built.native.library[f"{built.curve.name}_self_test"]() == 0
    for data in map(bytes, product(range(256), repeat=degree)):
        assert decoded(built, data) == points.get(data)
    for data, point in points.items():
        assert built.native.call("point_to_zcash", point, alias={"out": "point"}) == (0, data)
    assert built.native.call("point_to_zcash", b"\1" * (1 + 2 * degree)) == (-1, bytes(degree))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "prefix"), [("bls12_381", "blst_p1"), ("bls12_381_g2", "blst_p2")])
def test_blst_agrees(name, prefix):
    """It leaves the subgroup to another function too, but for the two points of G1's curve with x = 0."""
    blst = peers.load(peers.BLST) or missing("needs blst, which cargo fetches")
    built, rng = Built(name, only=FUNCTIONS, **QUICKLY), random.Random(1)
    p, size = built.curve.p, built.curve.fe_bytes
    affine, out = ctypes.create_string_buffer(2 * size), ctypes.create_string_buffer(2 * size)

    edges = product([0, 1, 2, p - 1, p, p + 1, 2**381 - 1], repeat=size // 48)
    xs = [*edges, *([rng.randrange(p) for _ in range(size // 48)] for _ in range(30))]
    accepted = 0
    for x, flags in product(xs, range(0, 256, 32)):
        top, *rest = b"".join(c.to_bytes(48, "big") for c in x)
        data = bytes([flags | top, *rest])
        point, status = decoded(built, data), getattr(blst, f"{prefix}_uncompress")(affine, data)
        if status == BLST_POINT_NOT_IN_GROUP:
            assert not any(x) and point
            continue
        assert (point is not None) == (status == BLST_SUCCESS)
        if point and any(point):
            getattr(blst, f"{prefix}_affine_serialize")(out, affine)
            assert point == b"\1" + out.raw[:size][::-1] + out.raw[size:][::-1]
        if point:
            assert built.call("point_to_zcash", point) == data
            accepted += 1
    assert accepted > 20
