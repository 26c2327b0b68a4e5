"""Text as papers, standards, Magma, Sage and OpenSSL print it is read rightly, or refused with its cause."""

import pytest

import mumford
from mumford import MumfordError
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.repair import find_repairs
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.language.c_names import local_names
from mumford.compiler.language.loader import load_text
from mumford.dsl.curvefile import parse_curve_file
from mumford.dsl.diagnostics import Source
from mumford.dsl.expressions import parse_integer
from tests.needs import tool

pytestmark = pytest.mark.filterwarnings("error::mumford.MumfordWarning")

P = 2**61 - 1
P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1
SEXTIC = "curve y^2 = x^6 + c*x + 1\n"
SEED = """
name = "bn254"
p = "36*u^4 + 36*u^3 + 24*u^2 + 6*u + 1"
equation = "y^2 = x^3 + 3"
order = "36*u^4 + 36*u^3 + 18*u^2 + 6*u + 1"
[constants]
half = "(p - 1)/2"
u = 4965661367192848881
"""


def run(text, *inputs):
    return [
        value
        for (value,) in evaluate(
            load_text(text).formulas[-1].bind(PrimeField(P)), PrimeField(P), [[value] for value in inputs]
        )
    ]


def curve_file(text):
    return parse_curve_file(Source("in.toml", text))


def with_prime(written):
    return curve_file(f'name = "c"\np = {written}\nequation = "y^2 = x^3 + 7"')


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("1. t0 ← a · b 2. t1 ← a + b 3. r ← t0 − t1", 11),
        ("1. t0 ← a · 2   2. t1 ← t0 + 1\n3. r ← t1²", 225),
        ("1. t0 ← a · b; 2. t1 ← t0 + 1, 3. r ← t1", 22),
        ("1:  t = a^2\n2:  (r, t) = (t + b, 0)", 52),
        ("r <- a - b", 4),
        ("r = a; r += a*b", 28),
        ("r := 100; r -:= a + b;", 90),
        ("r = a; r *= a - b; r /= 2; r **= 2", 196),
        ("r := a; r *:= b; r ^:= 2; r +:= 1", 442),
        ("f[1] = a; f[2] = b; f_1 = 0; r = f[1] - f[ 2 ]", 4),
        ("m[1, 2] := a; r := m[1,2]*b", 21),
        ("r := a*b\n    - a\n    + b;", 17),
        ("r := a\n\n    # twice\n    * 2;", 14),
        ("r = a*(1 << 4)", 112),
        ("return a*b", 21),
        ("if = a; for = b; mod = if - for; r = mod", 4),
    ],
)
def test_bodies(body, value):
    assert run(f"formula f(a, b) -> (r) {{\n{body}\n}}", 7, 3) == [value]


@pytest.mark.parametrize("body", ["return a + b, a - b", "return (a + b, a - b);", "s = a + b; return s, a - b"])
def test_return_gives_values_in_the_order_of_the_header(body):
    assert run(f"formula f(a, b) -> (s, d) {{ {body} }}", 7, 3) == [10, 4]


@pytest.mark.parametrize("returned", ["X, -Y, Z", "(X : -Y : Z)", "Jacobian(X, -Y, Z)"])
def test_return_gives_a_point(returned):
    text = f"formula f(P: Jacobian(X, Y, Z)) -> (R: Jacobian(A, B, C)) computes R = -P {{ return {returned} }}"
    assert check_formula(load_text(text).formula("f")).ok


def test_indexed_names_are_distinct_in_c():
    assert local_names(["f[1]", "f_1", "m[1,2]", "m[1][2]"], "lib") == ("f_1", "f_1_", "m_1_2", "m_1_2_")


@pytest.mark.parametrize(
    ("body", "repair"),
    [
        ("1. y3 ← Y 2. y3 ← 0 + y3 3. x3 ← X", "2. y3 ← 0 - y3 3."),
        ("y3 = 0; y3 += Y; x3 = X", "y3 -= Y"),
        ("return X, -X", "-Y"),
    ],
)
def test_a_misprint_in_pasted_text_is_repaired(body, repair):
    text = f"formula f(P: Jacobian(X, Y, 1)) -> (R: Jacobian(x3, y3, 1)) computes R = -P {{ {body} }}"
    assert any(repair in found.text for found in find_repairs(load_text(text).formula("f")))


def test_a_shift_in_a_prime():
    assert parse_integer("15 * (1 << 27) + 1", "p") == 2013265921


def test_the_prime_may_use_the_constants():
    file = curve_file(SEED)
    assert file.p == 21888242871839275222246405745257275088696311157297823662689037894645226208583
    assert file.constants["half"] == file.p // 2


@pytest.mark.parametrize(
    "written",
    [
        '"0xFFFFFFFF 00000001 00000000 00000000 00000000 FFFFFFFF FFFFFFFF FFFFFFFF"',
        '"""0x FFFFFFFF 00000001 00000000 00000000\n  00000000 FFFFFFFF FFFFFFFF FFFFFFFF\n"""',
        '"""0x\n 00:ff:ff:ff:ff:00:00:00:01:00:00:00:00:00:00:\n 00:00:00:00:00:00:ff:ff:ff:ff:ff:ff:ff:ff:ff:\n'
        ' ff:ff:ff"""',
    ],
)
def test_hexadecimal_in_groups(written):
    assert with_prime(written).p == P256


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ('"FFFFFFFF 00000001 00000000"', "put `0x` before it"),
        ('"6b17d1f2e12c4247"', "put `0x` before it"),
        ('"00:ff:ff:ff:ff:00:01"', "put `0x` before it"),
        ('"11579208 92103562 48762697"', "close the gaps"),
        ("FFFFFFFF00000001", "straight quotes"),
        ('"0xFFFFFFFF\n00000001"', 'between """ and """'),
        ('"1 << 127 - 1"', "needs brackets"),
        ('"1 + 1 << 127"', "needs brackets"),
        ('"p + 2"', "`p` is defined in terms of itself"),
    ],
)
def test_a_number_is_refused_with_its_cause(written, words):
    with pytest.raises(MumfordError) as error:
        with_prime(written)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if IsZero(a) then r := b; end if;", "`if` cannot be used: a body has no branches"),
        ("if a == 0:\n    r = b", "`if` cannot be used"),
        ("if (a) { r = b }", "`if` cannot be used"),
        ("r = a if b else 0", "`if` cannot be used"),
        ("for i in [1..3] do r := a; end for;", "`for` cannot be used: a body has no loops"),
        ("for i in range(3):\n    r = a", "`for` cannot be used"),
        ("while a do r := b; end while;", "`while` cannot be used"),
        ("r = a*b mod p", "already modulo p"),
        ("r := a div 2;", "written with `/`"),
        ("r := a eq b select a else b;", "`eq` cannot be used: a comparison is written with `==`"),
        ("r := a*c where c is 2;", "in an earlier statement"),
        ("r := F!a;", "Magma's `F!a`"),
        ("r = a \\cdot b", "LaTeX"),
        ("r = \x1b[31ma", "colour code"),
        ("r = f[i]", "an index is a number"),
        ("r = a*0.5", "numbers are integers"),
        ("r = a*0xFFFFFFFF 00000001", "has gaps"),
        ("r += a", "`r` is not defined"),
    ],
)
def test_a_body_is_refused_with_its_cause(body, words):
    with pytest.raises(MumfordError) as error:
        load_text(f"formula f(a, b) -> (r) {{\n{body}\n}}")
    assert words in str(error.value)


def test_a_returned_output_keeps_its_place():
    with pytest.raises(MumfordError, match="`d` is returned in the place of another output"):
        load_text("formula f(a, b) -> (s, d) { d = a - b; return d, a + b }")


@pytest.mark.parametrize("read", [load_text, curve_file])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n", "a PEM file"),
        ('{\n  "name": "toy",\n  "p": 43\n}', "JSON"),
        ("EC-Parameters: (256 bit)\nField Type: prime-field\nPrime:\n    00:ff:ff", "OpenSSL's text"),
        ('```toml\nname = "toy"\n```', "Markdown"),
        ("ASN1 OID: prime256v1\nNIST CURVE: P-256", "OpenSSL's text"),
    ],
)
def test_other_formats_are_named(read, text, words):
    with pytest.raises(MumfordError, match=f"this is {words}"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "coordinates M(q, r, s, t) { u = x^2 + q*x + r; v = s*x + t }",
        "formula f(P: Affine2(q, r, s, t)) -> (z) { z = q }",
    ],
)
def test_mumford_coordinates_need_an_odd_degree(text):
    with pytest.raises(MumfordError, match="need f of odd degree, and this curve has degree 6"):
        load_text(SEXTIC + text)


def test_pasted_names_reach_a_kernel(tmp_path):
    tool("cc")
    (tmp_path / "poly.law").write_text("formula at(f[0], f[1], t) -> (r) { 1. r ← f[1] 2. r *= t 3. r += f[0] }")
    library = mumford.load(str(tmp_path / "poly.law"), prime="15 * (1 << 27) + 1", cache=tmp_path / "cache")
    assert library.at(2, 3, 5) == 17
