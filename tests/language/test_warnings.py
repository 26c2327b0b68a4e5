"""Text that has a meaning, but hardly the one intended, keeps that meaning and draws a warning."""

import warnings

import pytest

import mumford
from mumford import MumfordError, MumfordWarning
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.repair import find_repairs
from mumford.compiler.graph.cost import Cost
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.groups.cantor import Curve
from mumford.compiler.language.loader import SHIPPED, load_text
from mumford.dsl.curvefile import read_curve_file
from mumford.dsl.expressions import parse_integer
from tests.needs import tool

pytestmark = pytest.mark.filterwarnings("error::mumford.MumfordWarning")

P = 2**61 - 1
MODIFIED = """
curve y^2 = x^3 + a*x + b
coordinates Mod(X, Y, Z, T) { x = X/Z^2; y = Y/Z^3; T = a*Z^4 }
"""
DOUBLING = """
formula twice(P: Mod(X, Y, 1, constant a)) -> (R: Mod(X3, Y3, Z3, T3)) computes R = 2*P
{
    m = 3*X^2 + a;  YY = Y^2;  s = 4*X*YY;  e = 8*YY^2
    X3 = m^2 - 2*s;  Y3 = m*(s - X3) - e;  Z3 = 2*Y;  T3 = 2*a*e
}
"""


def formula(body):
    return load_text(f"formula f(A, B) -> (r) {{\n{body}\n}}").formula("f")


@pytest.mark.parametrize(
    ("body", "words", "value"),
    [
        ("r = (A + 2) // 4", "nothing is divided", 12),
        ("r = (A + 2)//4", "nothing is divided", 12),
        ("r = (A + 2)  // 4  # a24", "nothing is divided", 12),
        ("r := A // 2;", "nothing is divided", 10),
        ("r = A // 2 + B", "nothing is divided", 10),
        ("r = B*A//B", "nothing is divided", 30),
        ("r = A // B", "nothing is divided", 10),
        ("r = (A + B) // (4*B)", "nothing is divided", 13),
        ("r = (A + B) // 4 * B", "nothing is divided", 13),
        ("r = A*010", "read as decimal", 100),
        ("r = A^1/2", "takes no root", 5),
        ("r = A^(p + 1)/4", "not its exponent", 25),
        ("1. t = A 3. r = t 2. t = B", "step 2 comes after step 3", 10),
    ],
)
def test_a_doubtful_body_keeps_its_meaning(body, words, value):
    with pytest.warns(MumfordWarning, match=words) as caught:
        graph = formula(body).bind(PrimeField(P))
    assert [warning.message.span.line for warning in caught] == [2]
    assert evaluate(graph, PrimeField(P), [[10], [3]]) == [(value,)]


@pytest.mark.parametrize(
    "body",
    [
        "r = A + B // the sum",
        "r = A + B // sum",
        "r = (A + B) // the sum",
        "r = A + A // 2*A",
        "r = A + A // 2 * A",
        "r = A*B // 1M",
        "r = A*B // 4 limbs",
        "r = A*B // (4)",
        "r = A*B // r = A*B",
        "r = A*B  // A*B",
        "r = 1/A // 1/A",
        "r = A; // 4",
        "// 4\nr = A",
        "r = A # 4",
        "r = A*B // step 4",
        "r = A*B // https://example.org/4",
        "r = 121666 // (486662 + 2)/4",
        "t = A // 1\nt = t*B // 2\nr = t // 3",
        "t = A*B // r\nr = t",
        "r = A^11/2 + 007",
    ],
)
def test_an_ordinary_body_draws_no_warning(body):
    with warnings.catch_warnings(record=True, action="always") as caught:
        formula(body)
    assert not caught


def test_a_quotient_in_a_number():
    with pytest.warns(MumfordWarning, match="nothing is divided"):
        assert parse_integer("(p - 1) // h", "order", {"p": 43, "h": 2}) == 42


def test_a_return_that_would_exchange_its_inputs():
    with pytest.warns(MumfordWarning, match="write `a, b = b, a`"):
        graph = load_text("formula f(a, b) -> (a, b) { return b, a }").formula("f").graph
    assert evaluate(graph, PrimeField(P), [[1], [2]]) == [(1,), (2,)]


@pytest.mark.parametrize(
    ("equation", "meant"),
    [("y^2 = x^3 + ax + b", "a*x"), ("y^2 = x^3 + Ax^2 + x", "A*x"), ("y^2 = x^5 + a3x3 + x", "a3*x^3")],
)
def test_a_curve_that_lost_an_operator(equation, meant):
    with pytest.warns(MumfordWarning, match="is read as one constant") as caught:
        load_text(f"curve {equation}")
    assert f"write `{meant}`" in caught[0].message.hint


def test_roots_may_be_named_after_x():
    text = "curve y^2 = (x - x1)*(x - x2)*(x - x3)\nformula f(t) -> (r) { r = x2*t }"
    assert load_text(text).formula("f").cost == Cost(D=1)


def test_the_shipped_files_draw_no_warning():
    with warnings.catch_warnings(record=True, action="always") as caught:
        for path in SHIPPED.rglob("*.law"):
            load_text(path.read_text(encoding="utf-8"), folder=path.parent)
        for path in SHIPPED.glob("curves/*.toml"):
            read_curve_file(path)
    assert not caught


def test_the_search_for_a_repair_draws_no_warning():
    with pytest.warns(MumfordWarning):
        wrong = load_text(MODIFIED + DOUBLING.replace("3*X^2", "2*X^2").replace("a*e", "a*e // 4")).formula("twice")
    assert "write `3` for `2`" in [repair.description for repair in find_repairs(wrong)]


def test_a_coordinate_that_hides_a_constant():
    with pytest.warns(MumfordWarning, match="write `constant a`"):
        hidden = load_text(MODIFIED + DOUBLING.replace("constant a", "a")).formula("twice")
    assert (hidden.cost.M, hidden.cost.D) == (3, 0)
    with pytest.warns(MumfordWarning, match="give it another name"):
        load_text(MODIFIED + "formula f(P: Mod(X, Y, b, T)) -> (r) { r = b }")


def test_a_coordinate_fixed_to_a_constant():
    fixed = load_text(MODIFIED + DOUBLING).formula("twice")
    assert (fixed.cost.M, fixed.cost.D) == (2, 1)
    assert check_formula(fixed).ok


@pytest.mark.parametrize(("name", "is_right"), [("a", True), ("b", False)])
def test_the_checker_holds_a_constant_coordinate_to_its_value(name, is_right):
    text = f"""
        formula output(P: Mod(X, Y, 1, T)) -> (R: Mod(X, Y, 1, constant {name})) computes R = P {{ R = P }}
        formula input(P: Mod(X, Y, 1, constant {name})) -> (R: Mod(X, Y, 1, T)) computes R = P {{ R = P }}
    """
    assert [check_formula(each).ok for each in load_text(MODIFIED + text).formulas] == [is_right] * 2


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("(P: Mod(X, Y, Z, constant a)) -> (r)", "the T of `P` varies"),
        ("(P: Mod(X, Y, 1, constant k)) -> (r)", "`k` is not defined"),
        ("(P: Mod(X, Y, 1, 2*constant a)) -> (r)", "a name, a number or one constant"),
        ("(P: Mod(X, Y, 1, T)) -> (R: Mod(X, Y, 1, a)) computes R = P", "write `constant a`"),
    ],
)
def test_a_constant_that_cannot_be_a_coordinate(header, words):
    with pytest.raises(MumfordError, match=words):
        load_text(f"{MODIFIED}formula f{header} {{ r = X }}")


def test_two_points_fixed_to_one_constant_can_be_passed_on():
    header = "(P: Mod(X1, Y1, 1, constant a), Q: Mod(X2, Y2, 1, constant a)) -> (R: Mod(X3, Y3, Z3, T3))"
    text = f"""
        formula first{header} computes R = 2*P {{ R = twice(P) }}
        formula second{header} computes R = 2*Q {{ R = first(Q, Mod(X1, Y1, 1, a)) }}
    """
    assert check_formula(load_text(MODIFIED + DOUBLING + text).formula("second")).ok


@pytest.mark.slow
def test_a_formula_with_a_constant_coordinate_fills_a_role(tmp_path):
    tool("cc")
    formulas = """
        formula dbl(P: Mod(X, Y, Z, T)) -> (R: Mod(X3, Y3, Z3, T3)) computes R = 2*P
        { Jacobian(X3, Y3, Z3) = jacobian_dbl(Jacobian(X, Y, Z)); T3 = a*Z3^4 }
        formula madd(P: Mod(X1, Y1, Z1, T1), Q: Mod(X2, Y2, 1, constant a)) -> (R: Mod(X3, Y3, Z3, T3))
            computes R = P + Q
        { Jacobian(X3, Y3, Z3) = jacobian_madd(Jacobian(X1, Y1, Z1), Jacobian(X2, Y2, 1)); T3 = a*Z3^4 }
    """
    (tmp_path / "mod.law").write_text(MODIFIED + formulas)
    (tmp_path / "toy.toml").write_text(f'name = "toy"\np = {P}\nequation = "y^2 = x^3 + 5*x - 2"')
    toy = mumford.load([str(tmp_path / "toy.toml"), str(tmp_path / "mod.law")], coordinates="Mod", cache=tmp_path)
    law = Curve(PrimeField(P), (P - 2, 5, 0, 1), 1)
    assert (123456789 * toy.point(1, 2)).coordinates == tuple(law.affine(law.mul(123456789, law.from_affine((1, 2)))))
