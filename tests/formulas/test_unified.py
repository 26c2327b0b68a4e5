"""The unified addition, compiled for secp256k1, on the inputs that it exists for."""

import random

import pytest

from tests.features.harness import Built


@pytest.mark.slow
def test_it_adds_equal_opposite_and_degenerate_pairs_and_the_identity():
    built, rng = Built("secp256k1", only=("unified_madd", "point_from_Jacobian")), random.Random(0)
    group, p, q = built.group, built.curve.p, built.curve.generator
    (x, y), cube_root = group.affine(q), pow(2, (p - 1) // 3, p)
    assert cube_root != 1
    degenerate = group.from_affine((cube_root * x % p, p - y))
    for point in (q, group.neg(q), degenerate, group.identity, group.mul(5, q)):
        z = rng.randrange(1, p)
        u, v, w = (*group.affine(point), z) if point != group.identity else (1, 1, 0)
        total = built.native.call("unified_madd", (u * z**2, v * z**3, w), (x, y, 1))
        assert built.native.call("point_from_Jacobian", total) == (0, group.encode(group.add(point, q)))
