"""`given degree(Q) = ...`, and the recoveries of genus 2, which rest on it."""

import random
import re
from contextlib import suppress

import pytest

from mumford import MumfordError
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.exceptional import exceptional_inputs
from mumford.compiler.language.loader import SHIPPED, load, load_text
from tests.check import misprints

NEGATE = """
formula negate(low: flag, none: flag, P: Encoded2(u0, u1, v0, v1)) -> (R: Encoded2(u0, u1, w0, w1))
    given degree(P) = {}
    computes R = -P
{{
    w0 = select(none, select(low, -v0, {}), {});  w1 = select(low, -v1, 0)
}}
"""
EVERY_DEGREE = "select(none, select(low, 2, 1), 0)"


def negation(degree=EVERY_DEGREE, of_point="-v0", of_identity="0"):
    return load_text(NEGATE.format(degree, of_point, of_identity)).formula("negate")


def test_each_degree_is_tried_under_its_flags():
    assert check_formula(negation()).ok
    assert exceptional_inputs(negation()).runs and not exceptional_inputs(negation()).failures
    for wrong, degree in ((negation(of_point="v0"), 1), (negation(of_identity="1"), 0), (negation(degree="2"), 2)):
        assert check_formula(wrong).counterexample.points["P"].degree == degree


@pytest.mark.parametrize(
    ("degree", "message"),
    [
        ("3", "expected a degree from 0 to 2"),
        ("-1", "expected a degree from 0 to 2"),
        ("select(u0, 2, 1)", "expected a degree from 0 to 2"),
        ("select(low, 2)", "expected a degree from 0 to 2"),
        ("2, degree(P) = 1", "expected an input point that has not been described yet"),
        ("2, degree(R) = 1", "expected an input point that has not been described yet"),
    ],
)
def test_a_bad_degree_is_refused(degree, message):
    with pytest.raises(MumfordError, match=message):
        negation(degree)


FILES = ("recovery.law", "gaudry_recovery.law", "duquesne_recovery.law")
FORMULAS = load([SHIPPED / "genus2" / name for name in FILES]).formulas


def is_caught(formula, edits, folder):
    """Whether some formula fails on its results, and not on its cost, once the edits are made."""
    edited = formula.span.source.path.rpartition("/")[2]
    texts = {name: (SHIPPED / "genus2" / name).read_text() for name in FILES}
    for start, end, new in edits:
        texts[edited] = texts[edited][:start] + new + texts[edited][end:]
    for name, text in texts.items():
        (folder / name).write_text(re.sub(r'import "(.*)"', r'import "genus2/\1"; import "recovery.law"', text))
    users = FILES if edited == FILES[0] else [edited]
    return any(check_formula(each).counterexample for name in users for each in load([folder / name]).formulas)


def test_the_recoveries_pass_without_a_misprint(tmp_path):
    assert not is_caught(FORMULAS[0], [], tmp_path)


def misprint_caught(formula, rng, folder):
    """A wrong sign or a wrong name. One that does not even load is drawn again."""
    while True:
        with suppress(MumfordError, IndexError):
            return is_caught(formula, rng.choice([misprints.sign, misprints.name])(formula, rng), folder)


@pytest.mark.slow
@pytest.mark.parametrize("formula", FORMULAS, ids=lambda each: each.name)
def test_a_misprint_in_a_recovery_is_caught(formula, tmp_path):
    rng = random.Random(formula.name)
    assert all(misprint_caught(formula, rng, tmp_path) for _ in range(3))
