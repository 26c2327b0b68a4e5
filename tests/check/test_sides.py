"""A select on a computed flag must not hide a wrong branch."""

import pytest

import mumford
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.exceptional import exceptional_inputs
from mumford.compiler.language.loader import SHIPPED, load, load_text
from mumford.dsl.diagnostics import MumfordError
from tests.features.harness import slow

AFFINE = """
formula add(P: Affine(x1, y1), Q: Affine(x2, y2)) -> (R: Affine(x3, y3)) computes R = P + Q {
    same = x1 == x2
    slope = select(same, y2 - y1, 3*x1^2 + a)/select(same, x2 - x1, 2*y1)
    x3 = slope^2 - x1 - x2;  y3 = slope*(x1 - x3) - y1
}
"""


def misprinted(file, old, new):
    text = (SHIPPED / "genus1" / file).read_text().replace('import "', 'import "genus1/')
    assert text.count(old) == 1
    return text.replace(old, new)


def verdict_on(text):
    return check_formula(load_text(text).formulas[-1])


@pytest.mark.parametrize(
    ("file", "old", "new", "side"),
    [
        slow("unified.law", "run2^2, 0)", "run2^2, 1)", "`sum_y == 0`"),
        slow("unified.law", "Z1*run), Q)", "Z1*run), P)", "`Z1 == 0`"),
        ("sswu.law", "CMOV(-s, Z, s == 0)", "CMOV(-s, 1, s == 0)", "`s == 0`"),
        ("sswu.law", "t*u*root", "t*root", None),
        slow("elligator2_edwards.law", "(0, 1, 1, 0)", "(1, 0, 1, 0)", "`W == 0`"),
    ],
)
def test_a_misprint_on_either_side_is_found(file, old, new, side):
    verdict = verdict_on(misprinted(file, old, new))
    assert verdict.counterexample and (verdict.wrong_side and verdict.wrong_side.partition(", on")[0]) == side


@pytest.mark.slow
def test_a_tangent_is_checked_where_random_points_never_meet():
    assert verdict_on(AFFINE).ok
    wrong = AFFINE.replace(" + a", "").replace("x1 == x2", "not x1 != x2")
    assert "wrong where `x1 != x2`, on line 3, is false" in str(verdict_on(wrong))


@pytest.mark.slow
def test_opposite_points_may_fail_where_that_shows_but_not_be_doubled():
    text = """formula add(P: Jacobian(X1, Y1, Z1), Q: Jacobian(X2, Y2, 1)) -> (R: Jacobian(X, Y, Z))
    computes R = P + Q {
        R = select(X2*Z1^2 == X1 and Y2*Z1^3 == Y1, jacobian_madd(P, Q), jacobian_dbl(P))
    }"""
    assert verdict_on(text).ok
    assert not verdict_on(text.replace(" and Y2*Z1^3 == Y1", "")).ok


def test_a_side_that_no_input_takes_is_reported():
    text = """formula same(P: Affine(x, y)) -> (R: Affine(x, y)) computes R = P {
        x = select(y^2 == x^3 + a*x + b + 1, x, 0)
    }"""
    verdict = verdict_on(text)
    assert verdict.ok and verdict.confidence == 0
    assert verdict.gaps[0].endswith("`y^2 == x^3 + a*x + b + 1`, on line 2, is true")


def test_a_claim_cannot_rest_on_a_non_square_that_varies():
    with pytest.raises(MumfordError, match="must be a constant"):
        verdict_on(misprinted("sswu.law", "DDD, Z)", "DDD, t)"))


def test_a_claim_is_tried_on_primes_that_suit_its_exponents():
    text = "formula same(P: Affine(x, y)) -> (R: Affine(x, v)) computes R = P { v = y*(y^((p - 1)/6))^6 }"
    assert verdict_on(text).ok
    assert not verdict_on(text.replace("^6", "^3")).ok


@pytest.mark.slow
def test_the_unified_addition_fails_only_to_double_a_point_of_order_two():
    exceptions = exceptional_inputs(load([]).formula("unified_madd"))
    assert exceptions.runs > 500 and exceptions.failures and not exceptions.without_order_two().failures


@pytest.mark.slow
def test_a_misprint_on_a_rare_side_is_located_and_repaired(tmp_path):
    (tmp_path / "wrong.law").write_text(misprinted("unified.law", "2*Y1", "Y1"))
    (checked,) = mumford.check(tmp_path / "wrong.law", against="unified_madd").formulas
    assert checked.diverges_at == 17
    assert "counterexample: modulo" in checked.message
    assert checked.repairs[0].endswith("X1*U2, 2*Y1)")


@pytest.mark.slow
def test_a_map_that_forgets_its_exceptional_case_is_said_to_fail(tmp_path):
    (tmp_path / "map.law").write_text(misprinted("sswu.law", "CMOV(-s, Z, s == 0)", "(-s)"))
    (checked,) = mumford.check(tmp_path / "map.law").formulas
    assert checked.exceptional[0].startswith("Fails when the inputs meet some further relation")
