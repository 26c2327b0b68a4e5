"""Roots where a high power of 2 or 3 divides the number of units, so that they take a discrete logarithm."""

import random

import pytest

import mumford
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.algebra.roots import Logarithm, Root
from mumford.compiler.features import powers
from mumford.native import Call, Driver, Native, Toolchain
from tests.features.harness import HOST, QUICKLY, STRICT, slow
from tests.needs import tool

STARK = 2**251 + 17 * 2**192 + 1
GOLDILOCKS = 2**64 - 2**32 + 1
PALLAS = 2**254 + 45560315531419706090280762371685220353
CHECKED = Toolchain(flags=(*STRICT, "-O0", "-Df_CHECK"))


def build(directory, p, **options):
    mumford.build([], directory, prime=p, name="f", target=HOST, only="fe_sqrt,fe_cbrt", **QUICKLY, **options)
    return directory


# 2^8, 2^9*3^2 and 2*3^6 divide these p - 1, so the widths leave the lowest digit whole, short, or alone.
@pytest.mark.parametrize(
    ("p", "width"), [(257, 1), (257, 3), (1459, 2), slow(17, 3), slow(257, 2), slow(1459, 1), slow(23041, 3)]
)
def test_every_element_of_a_tiny_field(p, width, tmp_path, monkeypatch):
    monkeypatch.setattr(powers, "cheapest_logarithm", lambda root: Logarithm(root, min(width, root.depth - 1)))
    library = Native(build(tmp_path, p), CHECKED)
    even_roots, cubes = {x * x % p: x for x in range(0, p, 2)}, {x**3 % p for x in range(p)}
    for a in range(p):
        assert library.call("fe_sqrt", a) == ((0, even_roots[a]) if a in even_roots else (-1, 0))
        status, root = library.call("fe_cbrt", a)
        assert (status, root**3 % p) == ((0, a) if a in cubes else (-1, 0))


@pytest.mark.parametrize("p", [STARK, slow(PALLAS), slow(65537), slow(3 * 2**534 + 1)], ids=lambda p: p.bit_length())
def test_errors_of_every_order(p, tmp_path):
    """A random square has an error of nearly the largest order, whose digits are seldom 0."""
    library, rng = Native(build(tmp_path, p), CHECKED), random.Random(p)
    non_square = next(x for x in range(2, p) if pow(x, p // 2, p) != 1)
    depth = ((p - 1) & (1 - p)).bit_length() - 1
    for squarings in range(0, depth + 1, 1 + depth // 64):
        for base in (rng.randrange(1, p), non_square, pow(non_square, -1, p)):
            x = pow(base, 2**squarings, p)
            assert library.call("fe_sqrt", x * x % p, alias={"r": "a"}) == (0, p - x if x % 2 else x)
            assert library.call("fe_sqrt", x * x * non_square % p) == (-1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["t^2 - 7", "t^3 - 2"])
def test_extensions_of_a_field_with_tables(extension, tmp_path):
    """The quadratic one takes roots in its prime field, and the cubic one has tables of its own."""
    mumford.build([], tmp_path, prime=GOLDILOCKS, extension=extension, name="f", target=HOST, self_test=True)
    library, rng = Native(tmp_path, CHECKED), random.Random(0)
    assert library.library["f_self_test"]() == 0
    size = library.interface.size(library.interface.arguments["fe_to_bytes"][0])
    for _ in range(50):
        _, x = library.call("fe_from_bytes", b"".join(rng.randbytes(7) + b"\0" for _ in range(size // 8)))
        status, root = library.call("fe_sqrt", library.call("fe_sqr", x))
        assert status == 0 and root in (x, library.call("fe_neg", x))
        assert (library.call("fe_sqrt", x)[0] == 0) == (library.call("fe_legendre", x) == 1)


@pytest.mark.parametrize("p", [STARK, 2**224 - 2**96 + 1, PALLAS, GOLDILOCKS])
def test_tables_stay_modest(p):
    logarithm = powers.cheapest_logarithm(Root(PrimeField(p), 2))
    assert logarithm.width > 1
    assert len(logarithm.factors) * 8 * -(-p.bit_length() // 64) <= 16 * 1024


@pytest.mark.slow
@pytest.mark.parametrize(("cc", "flags"), [("gcc", "-O2"), ("clang", "-O3"), ("clang", "-Os")])
def test_no_branch_or_address_depends_on_the_digits(cc, flags, tmp_path):
    p = 2**96 * 3**20 * 56 + 1
    valgrind = (tool("valgrind"), "--quiet", "--error-exitcode=9")
    library = Driver(build(tmp_path, p), Toolchain(tool(cc), (flags, "-gdwarf-4"), valgrind))
    square, cube = library.run([Call(function, [10**6], secret=["a"]) for function in ("fe_sqrt", "fe_cbrt")])
    assert square == (0, 1000) and pow(cube[1], 3, p) == 10**6
