import re
from random import Random

import pytest

import mumford
from mumford import MumfordError
from mumford.compiler.check.against import first_divergence
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.exceptional import Case, Signal, exceptional_inputs
from mumford.compiler.check.repair import find_repairs
from mumford.compiler.language.loader import SHIPPED, load, load_text
from tests.check.misprints import misprinted
from tests.needs import data, shared

LIBRARY = load([SHIPPED])
GENUS_THREE = "curve y^2 = x^7 + f5*x^5 + f4*x^4 + f3*x^3 + f2*x^2 + f1*x + f0\n"


def edited(name, old, new):
    """A shipped formula with one change."""
    formula = LIBRARY.formula(name)
    assert old in formula.text
    text = formula.span.source.text.replace(formula.text, formula.text.replace(old, new, 1))
    return load_text(text).formula(name)


def test_the_examples_pass():
    assert mumford.check([data("examples/genus2_zwadd.law"), data("examples/jacobian_a3.law")], quick=True).ok


@pytest.mark.parametrize(
    ("file", "outputs", "repair"),
    [
        ("sign", ("Q3", "R3", "S3", "T3"), "+    A = dT*E - F*dS"),
        ("one_output", ("T3",), "+    T3 = eR*H - R3*eQ - T1'"),
        ("missing_assumption", ("X3", "Y3"), "+    assume a = -3"),
    ],
)
def test_the_wrong_examples(file, outputs, repair):
    wrong = mumford.check(data(f"examples/wrong/{file}.law")).formulas[0]
    assert (wrong.ok, wrong.wrong_outputs) == (False, outputs)
    assert [diff.split("\n")[-1] for diff in wrong.repairs] == [repair]
    assert "counterexample: modulo" in wrong.message


def test_a_wrong_cost():
    wrong, right = mumford.check(data("examples/wrong/cost.law"), quick=True).formulas
    assert (wrong.ok, wrong.wrong_outputs, right.ok) == (False, (), True)
    assert "4M, not 3M; 4S, not 5S" in wrong.message


@pytest.mark.parametrize(
    ("stated", "ok"), [("8M + 3S + 7a", True), ("3S + 8M", True), ("8M + 3S + 6a", False), ("8M", False)]
)
def test_an_omitted_unit_is_zero_but_additions_are_optional(stated, ok):
    assert check_formula(edited("jacobian_madd", "8M + 3S", stated)).ok == ok


@pytest.mark.parametrize(
    ("name", "old", "new", "outputs", "suspects"),
    [
        ("jacobian_dbl", "8*YY^2", "4*YY^2", ("Y3",), ["Y3"]),
        ("jacobian_dbl", "2*(Y1*Z1)", "Y1*Z1", ("Z3",), ["Z3"]),
        ("jacobian_dbl", "2*(Y1*Z1)", "0", ("Z3",), ["Z3"]),
        ("chudnovsky_dbl", "ZZ3*Z3", "ZZ3*Z1", ("ZZZ3",), ["ZZZ3"]),
        ("mont_step", "a24*w", "A*w", ("Xd", "Zd"), ["ee", "ff", "w", "Xd", "Zd"]),
        ("Du_add", "g3*phi33", "g2*phi33", ("o3",), ["phi33", "o3"]),
        ("Kum_surface", "4*E^2", "4*E", ("K",), ["XT", "YZ", "L", "K"]),
        ("glv_endo", "xi^4", "xi^3", ("S3",), ["S3"]),
    ],
)
def test_the_wrong_outputs_and_their_statements_are_named(name, old, new, outputs, suspects):
    verdict = check_formula(edited(name, old, new))
    assert verdict.wrong_outputs == outputs
    assert [statement.name for statement in verdict.suspects] == suspects


def test_an_error_that_sparse_curves_hide():
    assert not check_formula(edited("DBLa2a3zero", "a2 = 0, a3 = 0", "a2*a3 = 0")).ok


def test_all_zeros_are_no_point():
    text = "formula f(P: XZ(X, Z)) -> (R: XZ(A, B)) computes R = 2*P { A = 0; B = 0 }"
    assert not check_formula(load_text(text).formulas[0]).ok
    cleared = "curve y^2 = x^3 + b\ncoordinates XZ(X, Z) { x*Z = X }\n"
    assert not check_formula(load_text(cleared + text).formulas[0]).ok
    assert not check_formula(edited("Du_kappa1", "k2 = 1;  k3 = -u;  k4 = u^2", "k2 = 0; k3 = 0; k4 = 0*u^2")).ok


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("curve y^2 = x^3 + a*x + b\nassume a = 0, a = 1", "no curve meets"),
        ("curve y^2 = x^3 + a*x^2", "singular"),
        ("curve x^2 + y^2 = 1 + d*x^2*y^2", "no group law"),
        ("curve y^2 = x^3 + b\nmap phi(x, y) = (2*x, y)", "does not take the curve to itself"),
    ],
)
def test_what_cannot_be_tried_does_not_pass(start, message):
    claim = "phi(P)" if "phi" in start else "P"
    formula = load_text(f"{start}\nformula f(P: Affine(s, t)) -> (R: Affine(s, t)) computes R = {claim} {{}}").formulas[
        0
    ]
    with pytest.raises(MumfordError, match=message):
        check_formula(formula)


def pasted(number):
    text = shared("papers/negre-plantard.txt").read_text()
    return re.search(rf"^Algorithm {number} .*?```(.*?)```", text, re.MULTILINE | re.DOTALL)[1]


def names(letters, index):
    return ", ".join(f"{letter}{index}{power}" for letter in letters for power in "210")


def test_algorithms_14_and_16_pass_as_pasted():
    text = f"""{GENUS_THREE}
        formula fourteen(P: Projective3({names("UV", 1)}, Z1), Q: Projective3({names("UV", 2)}, 1))
            -> (R: Projective3({names("UV", 3)}, Z3)) computes R = P + Q costs 116M + 6S + 2D + 109a {{ {pasted(14)} }}
        formula sixteen(P: Affine3({names("uv", 1)}), Q: Affine3({names("uv", 2)}))
            -> (R: Affine3({names("uv", 3)})) computes R = P + Q costs I + 64M + 3S + 111a {{ {pasted(16)} }}
    """
    assert [check_formula(formula).ok for formula in load_text(text).formulas] == [True, True]


def test_against_leads_to_the_four_misprints_of_algorithm_17(tmp_path):
    header = f"formula Doubling33Aff(P: Affine3({names('uv', 1)})) -> (R: Affine3({names('uv', 2)})) computes R = 2*P"
    text = f"{GENUS_THREE}{header} {{ {pasted(17)} }}"
    path = tmp_path / "seventeen.law"
    for name, printed, corrected in [
        ("t6", "t6:=(v11", "t6:=-(v11"),
        ("u22", "u22:=(t1+", "u22:=-(ut3+"),
        ("u21", "u21:=f5-(", "u21:=f5-(ut2+"),
        ("u20", "u20:=f4-(u21+", "u20:=f4-(ut1+"),
    ]:
        path.write_text(text)
        (result,) = mumford.check(path, against="Doubling33Aff", quick=True).formulas
        assert result.diverges_at == text[: text.index(printed)].count("\n") + 1
        assert f"`{name}` is the first value with no counterpart" in result.message
        text = text.replace(printed, corrected)
    path.write_text(text)
    assert mumford.check(path, quick=True).ok


def test_against_forgives_other_names_temporaries_and_orders():
    text = """
        curve y^2 = x^3 + a4*x + a6
        coordinates J(Z, X, Y) { x = X/Z^2; y = Y/Z^3 }
        formula f(P: J(z, x, y)) -> (R: J(c, a, b)) computes R = 2*P {
            c = (y + z)^2; c = c - y^2 - z^2
            m = x^2 + a4*z^4; m = m + 2*x^2
            s = 4*x*y^2
            a = m^2 - s
            b = m*(s - a) - 8*y^4
        }
    """
    divergence = first_divergence(load_text(text).formulas[0], LIBRARY.formula("jacobian_dbl"))
    assert divergence.statement.name == "a"


def repaired_exactly(count, formulas):
    rng, restored = Random(count), []
    while len(restored) < count:
        formula = rng.choice(formulas)
        if wrong := misprinted(formula, rng):
            restored.append([repair.text for repair in find_repairs(wrong)[:1]] == [formula.span.source.text])
    return sum(restored) / count


@pytest.mark.slow
def test_the_first_repair_undoes_most_misprints():
    assert (
        repaired_exactly(30, [formula for formula in LIBRARY.formulas if formula.computes and formula.size < 120])
        >= 0.9
    )


@pytest.mark.thorough
def test_the_first_repair_undoes_most_of_many_misprints():
    assert repaired_exactly(100, [formula for formula in LIBRARY.formulas if formula.computes]) >= 0.9


def test_a_repair_reaches_into_a_helper_that_is_called_four_times():
    right = LIBRARY.formula("Kum_step").span.source.text
    wrong = load_text(right.replace("t' = e2 - e4", "t' = e2 + e4")).formula("Kum_step")
    assert find_repairs(wrong)[0].text == right


@pytest.mark.parametrize(
    ("name", "cases", "signal"),
    [
        ("affine_add", {Case.EQUAL, Case.OPPOSITE}, Signal.INVERSION),
        ("jacobian_add", {Case.IDENTITY, Case.EQUAL}, Signal.DENOMINATOR),
        ("jacobian_dbl", set(), None),
        ("complete_add", {Case.DIFFERENCE_OF_ORDER_TWO}, Signal.DENOMINATOR),
        ("weier_step", set(), None),
        ("weier_dadd", {Case.ZERO_COORDINATE}, Signal.DENOMINATOR),
        ("DBL", {Case.ORDER_TWO, Case.LOW_RESULT}, Signal.DENOMINATOR),
        ("zwADD", {Case.EQUAL, Case.OPPOSITE, Case.COMMON_X, Case.LOW_RESULT}, Signal.DENOMINATOR),
        ("Add31Aff", {Case.COMMON_X}, Signal.INVERSION),
    ],
)
def test_exceptional_inputs(name, cases, signal):
    failures = exceptional_inputs(LIBRARY.formula(name)).failures
    assert {case: failure.signal for case, failure in failures.items()} == dict.fromkeys(cases, signal)


def test_operands_that_cannot_hold_a_point_are_named():
    assert exceptional_inputs(LIBRARY.formula("jacobian_madd")).excluded == {Case.IDENTITY: ("Q",)}
    assert exceptional_inputs(LIBRARY.formula("DBL")).excluded == {Case.IDENTITY: ("P1",), Case.LOW_DEGREE: ("P1",)}


def test_a_unified_addition_has_exceptions_of_its_own():
    """Brier and Joye's slope also doubles, but it divides by y1 + y2, which is 0 for more than opposite points."""
    text = """
        formula f(P: Affine(x1, y1), Q: Affine(x2, y2)) -> (R: Affine(x3, y3)) computes R = P + Q {
            slope = (x1^2 + x1*x2 + x2^2 + a)/(y1 + y2)
            x3 = slope^2 - x1 - x2; y3 = slope*(x1 - x3) - y1
        }
    """
    assert set(exceptional_inputs(load_text(text).formulas[0]).failures) == {Case.OPPOSITE, Case.OTHER}
