"""The variables of an extension, its automorphisms and its subfields, as formulas and commands name them."""

import re
import shlex

import pytest
from click.testing import CliRunner

import mumford
from mumford.cli import main
from mumford.compiler.algebra.extension import parse_element, parse_extension
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.language.loader import load_text

TOWER = ["i^2 + 1", "v^3 - (2 + i)"]
FIELD = parse_extension(7, TOWER, "e")

DOUBLING = """
curve y^2 = x^3 + a*x + b
formula double(P: Affine(x, y)) -> (R: Affine(x3, y3)) computes R = 2*P {
    slope = (3*x^2 + a)*conj(y)/(2*y*conj(y))
    x3 = slope^2 - 2*i*conj(i)*x
    y3 = slope*(x - x3) - y
}
"""


def result(text, *inputs, field=FIELD):
    graph = load_text(text, field=field).formula("f").bind(field)
    return evaluate(graph, field, [[parse_element(item, "input", field)] for item in inputs])[0][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("formula f(a) -> (r) { r = a*i + v^3 }", "2 + 4*i"),
        ("constant k = 1 + v\nformula f(a) -> (r) { r = a*k }", "3 + 3*v"),
        ("constant i\nformula f(a) -> (r) { r = a*i }", "3*i"),
        ("formula f(v) -> (r) { i = v + 1; r = i*v }", "12"),
        ("constant i = 5\nformula f(a) -> (r) { r = a*i + v^3 }", "17 + i"),
        ("formula f(a) -> (r) constant v = 2 { r = a*v + i }", "6 + i"),
        ("formula g(a) -> (r) { r = a*i }\nformula f(a) -> (r) constant i = 2 { r = g(a)*i }", "6*i"),
        ("formula conj(a) -> (r) { r = a + 1 }\nformula f(a) -> (r) { r = conj(a) }", "4"),
    ],
)
def test_variables_are_constants_that_yield_to_the_users_names(text, expected):
    assert result(text, "3") == parse_element(expected, "expected", FIELD)


def test_a_subfield_input_ignores_its_other_coefficients_also_in_a_call():
    text = "formula g(a: Fp2) -> (r) { r = a }\nformula f(a) -> (r) { r = g(a) }"
    with pytest.warns(mumford.MumfordWarning):
        assert result(text, "1 + 2*i + 3*v") == parse_element("1 + 2*i", "expected", FIELD)


def test_the_same_text_compiles_over_a_prime_field():
    assert result("formula f(a: Fp2) -> (r) { r = conj(a)*frobenius(a) }", "3", field=PrimeField(7)) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("formula f(a: Fp3) -> (r) { r = a }", "the extension has no level of degree 3"),
        ("formula f(a) -> (r: Fp) { r = a }", "only an input can be declared to lie in a subfield"),
        ("formula f(a) -> (r) { r = conj(a, a) }", "conj(a) takes 1 argument, not 2"),
        ("formula f(a) -> (r) { r = a*w }", "`w` is not defined"),
        ("formula f(a) -> (r) { r = a/(i^2 + 1) }", "divides by a constant that is 0"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(mumford.MumfordError, match=re.escape(message)):
        result(text, "1")


def test_a_formula_that_conjugates_is_checked_in_the_extension(tmp_path):
    path = tmp_path / "double.law"
    path.write_text(DOUBLING)
    assert mumford.check(path, quick=True, extension="i^2 + 1").ok
    path.write_text(DOUBLING.replace("i*conj(i)*x", "conj(x)"))
    (checked,) = mumford.check(path, quick=True, prime=7, extension="i^2 + 1").formulas
    assert checked.wrong_outputs == ("x3", "y3")
    (checked,) = mumford.check(path, quick=True).formulas
    assert checked.ok and checked.confidence == 0 and "--extension" in checked.gaps[0]


def test_the_command_in_a_folder_keeps_the_order_of_a_tower(tmp_path):
    (tmp_path / "f.law").write_text("constant k\nformula f(a) -> (r) { r = k*a }")
    tower = ["z^2 + 1", "a^3 - (2 + z)"]
    folder = mumford.build(tmp_path / "f.law", prime=7, extension=tower, set={"k": "1 + z"}, target="c", only="f")
    assert shlex.split(folder.manifest["command"])[5:9] == ["--extension", tower[0], "--extension", tower[1]]
    assert "Here k = (1 + z)." in folder.files["f.h"]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_with_a_prime_takes_an_extension(name):
    options = {option.name for option in main.get_command(None, name).params}
    assert "prime" not in options or "extension" in options


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "--prime", "13", "--extension", "i^2 + 1", "-o", "unwritten"], "it has the root i = 5"),
        (["count", "--curve", "p256", "--extension", "i^2 + 1"], "does not give the field of the curve p256"),
        (["check", "--extension", "t^13 - 2"], "degree 13, and the limit is 12"),
        (["check", "--prime", "7", "--extension", "t^2 - 4"], "is reducible"),
        (["check", "--extension", "t^4 + 1"], "reducible modulo each of the 300 primes"),
        (["check", "--extension", "i^2 + 1 = 0"], "write one expression here"),
    ],
)
def test_commands_refuse_a_bad_extension(arguments, message):
    outcome = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert outcome.exit_code == 1 and message in outcome.stderr


SCALE = "formula scale(a, k: Fp) -> (r) { r = a*k }\n"


def test_a_call_that_cuts_a_whole_element_short_warns():
    with pytest.warns(mumford.MumfordWarning, match="`scale` reads only the part"):
        load_text(SCALE + "formula f(a, k: Fp) -> (r) { r = scale(k, a + 1) }", field=FIELD)
    load_text(SCALE + "formula f(a, k: Fp) -> (r) { r = scale(a, k^2 + 1) + scale(k, a*conj(a)) }", field=FIELD)


@pytest.mark.filterwarnings("ignore:.*reads only the part")
@pytest.mark.parametrize(
    ("value", "prime", "extension", "is_right"),
    [
        ("scale(a, a) - a*a", None, "i^2 + 1", False),
        ("scale(a, a) - a*a", 103, "i^2 + 1", False),
        ("a*(i^2 - 1/2)", None, "i^2 - 1/2", True),
        ("a*(i^2 - 1/2)", 2**255 - 19, "i^2 - 1/2", True),
        ("a*(i^2 - 2)", 2**255 - 19, "i^2 - 1/2", False),
        (f"a*(frobenius(i) - {pow(2, (2**255 - 20) // 3, 2**255 - 19)}*i)", 2**255 - 19, "i^3 - 2", True),
    ],
)
def test_a_claim_is_judged_in_its_own_extension(value, prime, extension, is_right, tmp_path):
    path = tmp_path / "claim.law"
    path.write_text(f"curve y^2 = x^3 + b\n{SCALE}formula f(a) -> (r) computes r = 0 {{ r = {value} }}")
    assert mumford.check(path, prime=prime, extension=extension).formulas[-1].ok == is_right


def test_a_constant_at_run_time_may_lie_in_a_subfield(tmp_path):
    path = tmp_path / "double.law"
    path.write_text(
        "curve B*y^2 = x^3 + A*x^2 + x\n"
        "formula double(P: XZ(X, Z), k: Fp) -> (R: XZ(X2, Z2)) given k = (A + 2)/4 computes R = 2*P {\n"
        "    s = (X + Z)^2;  d = (X - Z)^2;  X2 = s*d;  Z2 = (s - d)*(d + k*(s - d)) }"
    )
    assert mumford.check(path, quick=True, extension="i^2 + 1").ok
    with pytest.warns(mumford.MumfordWarning, match="no inputs on which it could be tested"):
        folder = mumford.build(path, prime=2**61 - 1, extension="i^2 + 1", target="c", only="double")
    assert "double" in folder.manifest["functions"]


def test_set_takes_no_tuple(tmp_path):
    (tmp_path / "f.law").write_text("constant k\nformula f(a) -> (r) { r = k*a }")
    with pytest.raises(mumford.MumfordError, match="--set k must be an integer, or an expression"):
        mumford.build(tmp_path / "f.law", prime=7, extension="i^2 + 1", set={"k": (1, 2)})
