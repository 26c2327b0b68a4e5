"""Right kernels whose proofs are hard to find, and a wrong one for which the search would go on for long."""

import random

import pytest

import mumford
from mumford.verify import budget
from tests.backend.programs import prime_from
from tests.verify.proving import SCALAR, emit
from tests.verify.sweep import WELL_KNOWN, kernels_to_prove

P192 = 2**192 - 2**64 - 1
MASKED_ONES = "formula g(a, b, c, d) -> (x, y) { t = a*b - c*d; x = t^2 + 3*a; y = (t - b)*(x + c) }"

DENSE = 284141345520429429072817828148301102251
LONG_SEARCH = "formula k(f: flag,a,b,c) -> (r,s) { r = a*b - 3*c^2; s = select(f,a-b,(a+c)/2) }"


@pytest.fixture
def work(monkeypatch):
    """The terms of each payment from a budget, for all claims together."""
    payments, spend = [], budget.Budget.spend

    def counted(self, terms):
        payments.append(terms)
        spend(self, terms)

    monkeypatch.setattr(budget.Budget, "spend", counted)
    return payments


@pytest.mark.parametrize("target", SCALAR)
def test_a_mask_on_a_constant_whose_words_are_one(target, tmp_path):
    (tmp_path / "g.law").write_text(MASKED_ONES)
    mumford.build(tmp_path / "g.law", tmp_path, prime=P192, target=target, only="g")
    (variant,) = mumford.prove(tmp_path).variants
    assert variant.failures == () and "g" in variant.proved


@pytest.mark.parametrize(
    ("target", "p", "layout", "value"),
    [
        ("aarch64", 0x1FFFFFFE0000000010000000000001401, "private", "(2*(2^128*b) + 2*((b/2)*a))*12"),
        ("x86-64", 0x17EFFFFEFFFFFFC01, "private", "(3*((b/2)*a) + 3*(a*b))*4 + c"),
        ("aarch64", WELL_KNOWN["bls12-381-order"], "montgomery64", "(((1/2^256)*b)*3)^2"),
    ],
)
def test_a_multiple_of_a_reduced_sum(target, p, layout, value):
    assert emit(target, p, f"formula g(a, b, c) -> (r) {{ r = {value} }}", layout).failure() is None


@pytest.mark.parametrize("bits", [52, 105, 157])
def test_the_square_of_a_limb_that_holds_one_bit(bits):
    formula = "formula g(c, d) -> (r) { t = c*c; r = t*d - t*t }"
    assert emit("avx512", prime_from(5 * 2**bits // 6 | 1, 2), formula, batched=True).failure() is None


def test_a_wrong_kernel_is_refused_within_the_budget(work, monkeypatch):
    monkeypatch.setattr(budget, "TERMS_PER_CLAIM", 20_000)
    kernel = emit("x86-64", DENSE, LONG_SEARCH, "montgomery64")
    assert kernel.failure() is None
    claims = []
    for lost in (line for line in kernel.body if line.code.startswith("sbbq")):
        work.clear()
        claims.append(kernel.failure([line for line in kernel.body if line is not lost]).claim)
        assert sum(work) < 40_000
    assert any(claim.endswith("within the budget of work for one claim") for claim in claims)


@pytest.mark.parametrize(
    "seeds", [range(6), pytest.param(range(6, 120), marks=pytest.mark.thorough)], ids=["few", "many"]
)
def test_the_sweep_needs_at_most_half_of_the_budget(seeds, monkeypatch):
    monkeypatch.setattr(budget, "TERMS_PER_CLAIM", budget.TERMS_PER_CLAIM // 2)
    for seed in seeds:
        for kernel in kernels_to_prove(random.Random(seed)):
            assert kernel.failure() is None, seed
