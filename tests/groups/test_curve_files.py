"""Reading curve files, and refusing those whose claims are false."""

import random

import pytest

from mumford import MumfordError
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.groups.cantor import Curve, Divisor
from mumford.compiler.groups.counting import hasse_weil_interval
from mumford.compiler.groups.definition import load_curve
from tests.groups.curves import random_curve
from tests.needs import data

CUBIC = 'name = "c"\np = 43\nequation = "y^2 = x^3 + 7"\n'
QUINTIC = 'name = "c"\np = 13\nequation = "y^2 = x*(x - 1)*(x - 9)*(x - 8)*(x - 11)"\n'
TWO_SUBGROUPS = CUBIC.replace("+ 7", "+ 3") + "order = 7\n"  # the group is Z/7 x Z/7
CLEAN = """\
# A comment.
name = "c"
p = "2^127 - 1"
equation = "B*y^2 = x^3 + a*x + 7"
generator = {x = 1, y = "p - 1"}

[constants]
a = -3
B = "a + 8"
"""


def on(equation):
    return CUBIC.replace("y^2 = x^3 + 7", equation)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "curve.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_curve(path)

    return read


def test_expressions_and_constants(read):
    curve, p = read(CLEAN), 2**127 - 1
    assert curve.group == Curve(PrimeField(p), (7, p - 3, 0, 1), 5)
    assert curve.generator == Divisor((p - 1,), (p - 1,))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\N{BYTE ORDER MARK}" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace('"', "'"),
        CLEAN.replace("y^2", "y²").replace(" - ", " − ").replace("a*x", "a·x"),
        CLEAN.replace("2^127 - 1", hex(2**127 - 1)),
        CLEAN.replace('"2^127 - 1"', str(2**127 - 1)),
    ],
)
def test_a_file_as_people_save_it(read, saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("plain", "others"),
    [
        ("3*y^2 = x^3 - x", ["x*(x - 1)*(x + 1) = 3*y²", "3y^2 = x(x-1)(x+1)", "3*y^2 + x - x^3 = 0"]),
        ("y^2 + (x + 1)*y = x^3 - x^2 - 3*x + 3", ["y^2+xy+y=x^3-x^2-3x+3", "y^2 + x y = x³ - x² - 3 x + 3 - y"]),
        ("y^2 + (x^2 + x)*y = x^5 + 2*x^4 - 1", ["y^2 + (x^2 + x)y = x^5 + 2x^4 - 1", "y^2+x^2y+xy=x^5+2x^4-1"]),
        ("4*x^2 + y^2 = 1 + 3*x^2*y^2", ["1 + 3x^2y^2 = y^2 + 4x^2", "8*x^2 + 2*y^2 - 6*(x*y)^2 = 2"]),
    ],
)
def test_terms_in_any_arrangement(read, plain, others):
    written = read(on(plain)).written
    assert written.equation == plain
    assert [read(on(other)).written for other in others] == [written] * len(others)


def test_elements_of_an_extension(read):
    curve = read(
        on("y^2 = x^3 + b*x + 3/(9 + i)")
        + 'extension = "i^2 - n"\nconstants = {b = "c^((p - 1)/3)", c = "2 + i", n = -1}'
    )
    i = curve.field.variables["i"]
    assert i * i == -1
    assert curve.group == Curve(curve.field, (3 / (9 + i), (2 + i) ** 14, 0, 1))


def test_the_hint_for_a_real_model_has_as_many_points(read):
    with pytest.raises(MumfordError) as caught:
        read(on("y^2 + (x^2 + 1)y = x^3 + 2x - 3"))
    moved = read(on(caught.value.hint.split('"')[1])).group
    affine = sum((y * y + (x * x + 1) * y - x**3 - 2 * x + 3) % 43 == 0 for x in range(43) for y in range(43))
    assert len(list(moved.points())) == affine + 2


def test_scalar_sizes(read):
    sizes = {"jac1271": 32, "glv128c": 33, "p521": 66, "x448": 56, "bls12_381": 32}
    assert {name: load_curve(name).scalar_bytes for name in sizes} == sizes
    assert load_curve(data("examples/toy2.toml")).scalar_bytes == 23
    # A curve over F_227 can have 258 points, and one over F_223 at most 253.
    assert [read(CUBIC.replace("43", p)).scalar_bytes for p in ("223", "227")] == [1, 2]


@pytest.mark.parametrize(("p", "genus"), [(7, 1), (7, 2), (11, 2), (101, 1)])
def test_the_hasse_weil_interval_holds_the_group_order(p, genus):
    rng = random.Random(p)
    for group in (random_curve(rng, PrimeField(p), genus) for _ in range(5)):
        low, high = hasse_weil_interval(group)
        assert low <= len(list(group.points())) <= high == int((p**0.5 + 1) ** (2 * genus))


def test_samples_reach_the_whole_group_of_a_curve_without_points():
    group = Curve(PrimeField(7), (5, 5, 5, 1, 0, 1))
    assert set(group.samples(300)) == set(group.points())


def test_an_eigenvalue_is_derived_if_left_out(read):
    curve = read(CUBIC + "order = 31\nendomorphism = {x = 6}")
    for point in curve.group.points():
        assert curve.group.mul(curve.endomorphisms[0].eigenvalue, point) == curve.group.substitute(point, 6, 0, 1)


@pytest.mark.parametrize(("name", "cause"), [("composite", "divisible by 11"), ("singular", "singular.*x = 0")])
def test_the_wrong_examples(name, cause):
    with pytest.raises(MumfordError, match=cause):
        load_curve(data(f"examples/wrong/{name}.toml"))


REFUSED = [
    ("", "has no `name`"),
    (b"name = '\xff'", "not UTF-8"),
    (CUBIC.replace("43", "2^127 - 1"), r"curve.toml:2:6: error: this is not valid TOML"),
    (CUBIC + "x = [", "not valid TOML"),
    (CUBIC + "p = 47", "not valid TOML"),
    (CUBIC + "oder = 31", r"(?s):4:1: error: unknown key `oder`.*`order`"),
    (CUBIC + "[generator]\nx = 2\nz = 1", r":6:1: error: unknown key `generator.z`"),
    (CUBIC + "[constants]\na = 1\norder = 31", r"`order` is inside \[constants\]"),
    (CUBIC + "[constants]\nx = 1", "cannot be called `x`"),
    (CUBIC + "order = 31.0", "must be an integer"),
    (CUBIC + "order = true", "must be an integer"),
    (CUBIC + 'order = "31/2"', "must be an integer"),
    (CUBIC + "generator = 5", "must be a table"),
    (CUBIC.replace('"c"', "5"), "`name` must be a string"),
    (CUBIC.replace("43", "9" * 5000), "4,096 bits"),
    (CUBIC.replace("43", "0x" + "f" * 2000), "4,096 bits"),
    (CUBIC.replace("43", '"2^2^2^2^2^2"'), "4,096"),
    (CUBIC.replace("43", '"2^1279 - 1"'), "1,024 bits"),
    (CUBIC + "a = " + "[" * 5000, "too deeply"),
    (CUBIC.replace("43", "5"), "smallest prime"),
    (CUBIC.replace("43", "7").replace("x^3 + 7", "x^7 + x + 1"), "genus 3 needs p > 7"),
    (CUBIC.replace("x^3", "x^6"), "(?s)degree 3, 5 or 7.*real model"),
    (CUBIC.replace("x^3", "43*x^3 + x"), "modulo p it has degree 1"),
    (CUBIC.replace("y^2", "43*y^2"), r"y\^2 is 0"),
    (CUBIC.replace("+ 7", "+ 1/43"), "divides by a multiple of p"),
    (CUBIC.replace("+ 7", "+ b"), "`b` has no value"),
    (on("x^2 + y^2 = 1 + 4*x^2*y^2"), "(?s)not complete.*d is a square.*Montgomery form"),
    (on("x^2 + y^2 = 1 + 0*x^2*y^2"), "singular.*d = 0"),
    (on("x^2 + y^2 = 4*(1 + 3*x^2*y^2)"), r"\(0, 1\) is not on this one"),
    (on("x^2 + y^2 = 1 + 3*x^2*y^2") + "generator = {x = 0, y = 1}", "is the identity"),
    (on("x^2 + y^2 = 1 + 3*x^2*y^2") + "generator = {u = [1], v = [0]}", "has `x` and `y`"),
    (on("x^3 + y^3 + 1 = 6*x*y"), "Hessian"),
    (on("y^2 = x^3 + 1/x"), "this model"),
    (on("y^2 = x^3 + 1/(x + 1)"), "cannot divide by a sum"),
    (on("y^2 = x^(10^9)"), "limit of 64"),
    (on("y^2 = (x + 1)^65"), "limit of 64"),
    (on("y^2 = x^40*x^40"), "limit of 64"),
    (on("y^2 = x^3 + 1/2x"), "an operator is missing"),
    (on("x^2 + y^2 = 1 + 3xy^2"), "two readings"),
    (on("y^2 + x*y = x^3"), r"singular: h\(x\)\^2 \+ 4\*f\(x\) is not square-free.*x = 0"),
    (on("y^2 + (x^3 + x + 1)y = x^5 + x^4"), "(?s)has degree 6.*two points at infinity"),
    (on("y^2 + y = x^3 + 486662*x^2 + x") + 'dh = "rfc7748"', r"needs a curve B\*y\^2"),
    (CUBIC + 'extension = "i^2 - 4"', "reducible"),
    (CUBIC + 'extension = "x^2 + 1"', "cannot be called `x`"),
    (CUBIC + "extension = 2", "must be a polynomial"),
    (CUBIC + 'extension = ["i^2 + 1", "v^7 - i"]', "limit is 12"),
    (on("y^2 = x^3 + j") + 'extension = "i^2 + 1"', "`j` has no value"),
    (CUBIC + 'extension = "i^2 + 1"\nconstants = {b = "1 + j"}', "`j` has no value"),
    (CUBIC + 'extension = "i^2 + 1"\norder = "31*i"', "`i` has no value"),
    (CUBIC + 'extension = "i^2 + 1"\ngenerator = {x = [1, 2], y = [3, 4]}', r"3 \+ 4\*i"),
    (on("y^2 = x^3 + 1/(i^2 + 1)") + 'extension = "i^2 + 1"', "0 in the field"),
    (on("y^2 = x*(x - i)^2") + 'extension = "i^2 + 1"', "singular.*x = i"),
    (CUBIC + "order = 33", "not prime"),
    (CUBIC + "order = 37", "not the number of points"),
    (CUBIC + "order = 3", "(?s)Hasse-Weil.*`cofactor` missing"),
    (CUBIC + "order = 31\ncofactor = 0", "must be positive"),
    (CUBIC + "cofactor = 2", "needs an `order`"),
    (CUBIC + "generator = {x = 1, y = 1}", "not on the curve"),
    (CUBIC + "generator = {x = 1}", "either `x` and `y`"),
    (QUINTIC + "generator = {u = [0, 12, 1], v = [0, 0]}", "leading 1"),
    (CUBIC.replace("+ 7", "+ 1") + "order = 3\ncofactor = 12\ngenerator = {x = -1, y = 0}", "order is not `order`"),
    (CUBIC + "scalar_bytes = 0", "from 1 to 512"),
    (CUBIC + "endomorphism = {x = 6}", "needs the curve's `order`"),
    (CUBIC + "order = 31\nendomorphism = {x = 5}", "does not map the curve to itself"),
    (CUBIC + "order = 31\nendomorphism = {x = 1, y = -1}", "gains nothing"),
    (CUBIC + "order = 31\nendomorphism = {x = 6, eigenvalue = 3}", r"(?s):5:24: .*its eigenvalue is \d+"),
    (CUBIC + "order = 31\nendomorphism = {eigenvalue = 5}", "`endomorphism.x` is missing"),
    (TWO_SUBGROUPS + "cofactor = 6\ngenerator = {x = 41, y = 9}\nendomorphism = {x = 6}", "cofactor is wrong"),
    (CUBIC + 'kummer = {surface = "duquesne"}', "genus 2"),
    (QUINTIC + 'kummer = {surface = "flynn"}', '"gaudry" or "duquesne"'),
    (QUINTIC + 'kummer = {surface = "gaudry"}', "needs `theta`"),
    (QUINTIC + 'kummer = {surface = "gaudry", theta = [1, 1, 1, 1]}', "degenerate"),
    (QUINTIC + 'kummer = {surface = "gaudry", theta = [1, 1, 1, 5]}', "do not belong"),
    ('name = "c"\np = 11\nequation = "y^2 = x^5 + 7"\nkummer.surface = "duquesne"', "no change of variable"),
    (CUBIC + 'dh = "rfc7748"', r"needs a curve B\*y\^2"),
    (CUBIC + 'encoding = "sec1"', '"rfc8032" or "zcash"'),
    (CUBIC + 'encoding = "rfc8032"', r"(?s):4:1: .*needs a curve a\*x\^2"),
    (CUBIC + 'encoding = "zcash"', "(?s):4:1: .*a prime of 6 bits leaves 2"),
    (QUINTIC + 'encoding = "zcash"', "of genus 1"),
    (on("x^2 + y^2 = 1 + 3*x^2*y^2") + 'encoding = "zcash"', "Jubjub"),
    (CUBIC + '[constants]\nb = 1\nencoding = "zcash"', "move it above"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_refused(read, content, cause):
    with pytest.raises(MumfordError, match=cause) as caught:
        read(content)
    assert "curve.toml" in str(caught.value)


def test_an_unknown_name():
    with pytest.raises(MumfordError, match="jac1271"):
        load_curve("jac127")
