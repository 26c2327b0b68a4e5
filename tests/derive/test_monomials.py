from random import Random

import pytest

from mumford.compiler.rewrite.derive import monomials


def test_packed_exponents_behave_as_lists_do():
    rng = Random(0)
    for _ in range(200):
        a, b = ([rng.choice([0, 0, 1, -1, 2, rng.randint(-4000, 4000)]) for _ in range(9)] for _ in "ab")
        x, y = (monomials.product(enumerate(exponents)) for exponents in (a, b))
        assert [monomials.exponent(x, atom) for atom in range(9)] == a
        assert monomials.least([x, y]) == monomials.product(enumerate(map(min, a, b)))
        assert (not x - monomials.least([x, y]) & monomials.SIGNS) and bool(x & monomials.SIGNS) == (min(a) < 0)


def test_an_exponent_that_might_overflow_is_refused():
    with pytest.raises(monomials.TooLarge):
        monomials.powers(monomials.of(3) * (monomials.HIGHEST_POWER + 1))
