"""RFC 8032's encoding, against every byte string of tiny curves, the RFC's own key, and libsodium."""

import ctypes
import ctypes.util
import json
import random
from functools import cache

import pytest

from tests.edwards.reference import Reference
from tests.features.harness import QUICKLY, Built, curve_file, slow
from tests.needs import missing, shared

FUNCTIONS = ("point_to_rfc8032", "point_from_rfc8032")


@cache
def shipped(name):
    return Built(name, only=(*FUNCTIONS, "point_in_subgroup"), self_test=True, **QUICKLY)


def decoded(built, data):
    """The point, or None if it is refused."""
    status, point = built.native.call("point_from_rfc8032", data)
    assert status == 0 or not any(point)
    return None if status else point


# 43, 101 and 97 are 3 mod 4, 5 mod 8 and 1 mod 32. 251 fills its byte, as Ed448's prime does.
@pytest.mark.parametrize(("p", "a", "d"), [(43, 1, 3), slow(101, -1, 2), (97, -1, 5), slow(251, 4, 2)])
def test_every_byte_string_of_a_tiny_curve(p, a, d):
    source = curve_file(p, f"{a}*x^2 + y^2 = 1 + {d}*x^2*y^2", 'encoding = "rfc8032"')
    built, law = Built(source, only=FUNCTIONS, **QUICKLY), Reference(p, (a % p, 0), (d, 0))
    size = 1 if p < 128 else 2
    points = {(y[0] + x[0] % 2 * 256**size // 2).to_bytes(size, "little"): law.encode((x, y)) for x, y in law.points()}
    for number in range(256**size):
        data = number.to_bytes(size, "little")
        assert decoded(built, data) == points.get(data)
    for data, point in points.items():
        assert built.native.call("point_to_rfc8032", point, alias={"out": "point"}) == (0, data)
    assert built.call("point_to_rfc8032", b"\1\0\1") == built.call("point_to_rfc8032", bytes(3))
    assert built.native.call("point_to_rfc8032", b"\1\1\1") == (-1, bytes(size))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ed25519", "ed448"])
def test_the_keys_of_wycheproof_are_in_the_subgroup(name):
    built = shipped(name)
    assert built.native.library[f"{built.curve.name}_self_test"]() == 0
    for group in json.loads(shared(f"wycheproof/{name}_test.json").read_text())["testGroups"]:
        key = bytes.fromhex(group["publicKey"]["pk"])
        point = decoded(built, key)
        assert built.native.call("point_in_subgroup", point) == 1
        assert built.call("point_to_rfc8032", point) == key
        if name == "ed448":
            assert not any(decoded(built, key[:-1] + bytes([key[-1] | 1 << bit])) for bit in range(7))


@pytest.mark.slow
def test_libsodium_agrees():
    """It has no plain decoder. Its addition is laxer than the RFC, and its test of validity is stricter."""
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium") or missing("needs libsodium"))
    built, rng, out = shipped("ed25519"), random.Random(1), ctypes.create_string_buffer(32)
    curve, identity = built.curve, (1).to_bytes(32, "little")

    for k in (rng.randrange(1, curve.order) for _ in range(8)):
        assert sodium.crypto_scalarmult_ed25519_base_noclamp(out, k.to_bytes(32, "little")) == 0
        point = curve.group.encode(curve.group.mul(k, curve.generator))
        assert (built.call("point_to_rfc8032", point), decoded(built, out.raw)) == (out.raw, point)

    outcomes = set()
    for y in (*range(20), *range(curve.p - 20, 2**255), *(rng.getrandbits(255) for _ in range(100))):
        for data in (y.to_bytes(32, "little"), (y + 2**255).to_bytes(32, "little")):
            point = decoded(built, data)
            # The addition also reads y >= p, and x = 0 with the sign bit, and then writes them in the right way.
            is_read = sodium.crypto_core_ed25519_add(out, data, identity) == 0
            assert (point is not None) == (is_read and out.raw == data)
            # The test also refuses the identity, and all outside the subgroup.
            is_key = bool(point and any(point)) and built.native.call("point_in_subgroup", point) == 1
            assert sodium.crypto_core_ed25519_is_valid_point(data) == is_key
            outcomes.add(is_read + bool(point) + is_key)
    assert outcomes == {0, 1, 2, 3}
