"""Flags from values, roots, and exponents in p, as the language reads them."""

from itertools import product

import pytest

import mumford
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.check.checker import check_formula
from mumford.compiler.graph.cost import Cost
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Op
from mumford.compiler.language.loader import load_text
from mumford.dsl.diagnostics import MumfordError

P = 7
FIELD = PrimeField(P)
SQUARES = {x * x % P for x in range(P)}


def call(text, *inputs, values=None):
    graph = load_text(text).formula("f").bind(FIELD, values=values)
    return [value for (value,) in evaluate(graph, FIELD, [(value,) for value in inputs])]


@pytest.mark.parametrize(
    ("condition", "meaning"),
    [
        ("a == b + 1", lambda a, b, c: a == (b + 1) % P),
        ("a ≠ b", lambda a, b, c: a != b),
        ("not a == b", lambda a, b, c: a != b),
        ("not(c) and not (a != b)", lambda a, b, c: not c and a == b),
        ("c or is_zero(a) and is_square(b)", lambda a, b, c: c or (a == 0 and b in SQUARES)),
        ("c or sgn0(a) xor sgn0(b) and a != 3", lambda a, b, c: c or a % 2 != (b % 2 and a != 3)),
        ("NOT c AND (a == 1 OR\n b == 1) XOR c", lambda a, b, c: c or 1 in (a, b)),
        ("a\n == 1 or\n b == 1\n and (c)", lambda a, b, c: a == 1 or (b == 1 and c)),
        ("sgn0(a) == sgn0(b)", lambda a, b, c: a % 2 == b % 2),
        ("sgn0(a) != 1", lambda a, b, c: a % 2 == 0),
        ("CMOV(a == 0, b == 0, c)", lambda a, b, c: (b if c else a) == 0),
        ("is_square(3) or c", lambda a, b, c: c),
    ],
)
def test_conditions(condition, meaning):
    graph = load_text(f"formula f(a, b, c: flag) -> (e: flag) {{ return {condition} }}").formula("f").bind(FIELD)
    for a, b, c in product(range(P), range(P), (0, 1)):
        assert evaluate(graph, FIELD, [(a,), (b,), (c,)]) == [(bool(meaning(a, b, c)),)]


def test_roots_inverses_and_powers():
    text = "formula f(a) -> (r, s, t, u) { return sqrt(a), inv0(a), a^((p - 3)/4), a^(1 - p^2) + inv0(0) }"
    assert [call(text, a) for a in range(4)] == [[0, 0, 0, 0], [6, 1, 1, 1], [4, 4, 2, 1], [0, 5, 3, 1]]


def test_flags_pass_through_calls():
    text = """
        formula f(a, b) -> (r) { return outer(a, b) }
        formula outer(a, b) -> (r) { same, total = inner(a != 0, a, b); r = CMOV(total, 0, same) }
        formula inner(c: flag, a, b) -> (e: flag, s) { e = c and a == b; s = a + b }
    """
    assert [call(text, *pair) for pair in [(2, 2), (2, 3)]] == [[0], [5]]


def test_the_new_words_still_name_what_a_file_defines():
    text = """
        formula sqrt(a) -> (r) { r = a + 1 }
        formula not(a) -> (r) { r = 2*a }
        formula CMOV(a) -> (r) { r = a }
        formula f(and, or, p) -> (xor, is_zero) {
            not = and*or
            1. xor = not 2. or = not - p
            sgn0 = not (or) + sqrt(not)
            is_zero = CMOV(sgn0) +
                and
        }
    """
    assert call(text, 2, 3, 1) == [6, (2 * 5 + 7 + 2) % P]
    assert call("formula f(not, and) -> (e: flag) { e = not == 1 and and == 2 }", 1, 2) == [1]


@pytest.mark.parametrize(
    ("body", "cost"),
    [
        ("r = a^255", Cost(M=7, S=7)),
        ("r = a^(2^64)", Cost(S=64)),
        ("r = a^(-256)", Cost(S=8, I=1)),
        ("r = inv0(a)", Cost(I=1)),
        ("r = select(a == 1 or a == 0, sqrt(a), a^p)", Cost(E=2, a=1)),
        ("r = select(is_square(a), a, sqrt(2))", Cost(E=1)),
    ],
)
def test_costs(body, cost):
    assert load_text(f"formula f(a) -> (r) {{ {body} }}").formula("f").cost == cost


def test_a_long_power_is_counted_by_its_chain_and_may_be_stated_bit_by_bit():
    def formula(clause):
        return load_text(f"formula f(a) -> (r) {clause} {{ r = a^(2^252 - 3) }}").formula("f")

    cost = formula("").cost
    assert cost.M <= 13 and cost.S == 251
    stated = [f"costs {cost}", "costs 250M + 251S", "costs 100M + 251S"]
    assert [check_formula(formula(clause)).ok for clause in stated] == [True, True, False]


def test_a_search_finds_the_first_value_unless_one_is_given():
    text = "constant Z = non_square()\nformula f(a) -> (r) { r = Z*a }"
    assert (call(text, 1), call(text, 1, values={"Z": 3})) == ([P - 1], [3])
    with pytest.raises(MumfordError, match="`Z` cannot be 2: it is a square"):
        call(text, 1, values={"Z": 2})


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("formula f(a) -> (r) { r = a^((p - 1)/4) }", 27, "no integer for p = 7"),
        ("formula f(a) -> (r) { r = a^(1/(p - 7)) }", 27, "divides by zero for p = 7"),
        ("formula f(a) -> (r) { r = a^q }", 29, "or as an expression in `p`"),
        ("formula f(a, p) -> (r) { r = a^p }", 32, "here `p` is not one"),
        ("formula f(a) -> (r) { r = 1 + (a == 1) }", 31, "is a flag, where a field element is needed"),
        ("formula f(a) -> (r: flag) { r = a }", 18, "is a flag, and is given an element"),
        ("formula f(a) -> (r: flag) { s = a == 1 }", 18, "never assigned"),
        ("formula f(a) -> (r: flag) { r = a and a }", 33, "expected a flag"),
        ("formula f(a) -> (r: flag) { r = sgn0(a) == 2 }", 44, "expected a flag"),
        ("formula f(a) -> (r: flag) { r = a == a == a }", 40, "two at a time"),
        ("formula f(a) -> (r: flag) { r = a == 0 && a == 1 }", 40, "joined by `and`"),
        ("formula f(a) -> (r) { r = CMOV(a == 0, a, a) }", 43, "expected a flag"),
        ("formula f(a) -> (r) { r = CMOV(a, a) }", 27, "CMOV(a, b, flag) takes 3 arguments"),
        ("formula f(a) -> (r) { _, r = sqrt_ratio(a, 1, 2) }", 30, "a constant that is no square"),
        ("formula f(a) -> (r) { _, r = sqrt_ratio(a, 1, a) }", 30, "a constant that is no square"),
        ("formula f(a) -> (r) { r = select(a = 0, a, 1) }", 33, "write `==` to compare"),
        ("curve y^2 == x^3 + 1", 11, "has one `=`"),
        ("constant k = (1 == 2)", 14, "only a formula's body can use"),
        ("constant Z = find_z_sswu(1)", 14, "expected find_z_sswu(a, b)"),
        ("constant Z = non_square(); constant c = 1/Z", 37, "only a body can use it"),
        ("formula f(u) -> (R: XZ(X, Z)) computes R = some_point { X = u; Z = 1 }", 40, "determine the point"),
    ],
)
def test_errors_name_the_place_and_the_cause(text, column, words):
    with pytest.raises(MumfordError) as error:
        load_text(text, "in.law").formula("f").bind(FIELD)
    assert str(error.value).startswith(f"in.law:1:{column}: error: ") and words in str(error.value)


def test_a_high_power_of_a_constant_is_plain_arithmetic():
    text = "constant c = 14\nformula f(a) -> (r) { r = a*c^(%d) }"
    assert not load_text(text % 256).formula("f").graph.has(Op.POWER)  # so the formula can fill a role
    with pytest.raises(MumfordError, match="divides by a constant that is 0"):
        call(text % -300, 1)


def test_a_constant_keeps_its_name_beside_an_input_flag():
    assert call("constant k = 3\nformula f(a, b, k: flag) -> (r) { r = k*select(k, a, b) }", 1, 2, 1) == [6]


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("constant c = sqrt(2)", "in a formula's body"),
        ("constant c = (p - 3)/4", "only in an exponent"),
        ("formula f(a) -> (r) { c = (p - 3)/4; r = a }", "only in an exponent"),
        ("formula f(a) -> (e: flag) { e = not -a == 1 }", r"write `not\(...\)`"),
    ],
)
def test_hints_for_lines_as_a_standard_writes_them(text, hint):
    with pytest.raises(MumfordError, match=hint):
        load_text(text)


def test_a_formula_of_flags_alone_has_no_kernel_to_explain(tmp_path):
    (tmp_path / "g.law").write_text("formula g(k: flag) -> (e: flag) { e = not k }")
    explanation = mumford.explain(tmp_path / "g.law", prime=101)
    assert "not" in explanation.text("graph")
    for show in (explanation.text, explanation.svg):
        with pytest.raises(MumfordError, match="has no kernel"):
            show()
