import re
from random import Random

import pytest

from mumford import MumfordError
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.check.checker import check_formula
from mumford.compiler.graph.cost import Cost
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.printer import format_graph
from mumford.compiler.language.loader import SHIPPED, load, load_text
from tests.needs import ROOT, data

P = 2**61 - 1
CURVE = "curve y^2 = x^3 + a*x + b\n"
DOUBLING = "formula f(P: Jacobian(X, Y, Z)) -> (R: Jacobian(A, B, C))"


def last(text):
    return load_text(text).formulas[-1]


def run(text, *inputs):
    return [
        value for (value,) in evaluate(last(text).bind(PrimeField(P)), PrimeField(P), [[value] for value in inputs])
    ]


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("r := a**2 − 3·b", 10),
        ("r ← a² × b", 125),
        ("t = a;; t = t + 1\n\n r = t*t;", 36),
        ("r = a +\n b", 10),
        ("r = a \\ \n + b", 10),
        ("r = aˆ2 + bˆ2", 50),
        ("x\u0304 = a; x = 1; e\u0301 = x\u0304 + x; \u00b5 = \u00e9; r = \u03bc", 6),
        ("r =\n (a\n + b)", 10),
        ("r = a # b\n // r = b\n /* r = 0\n r = 1 */", 5),
        ("t = a /* spans\n lines */ r = t", 5),
        ("a = a*a; a' = a; a′′ = a’ + 1; r = a''", 26),
        ("r = -a^2", P - 25),
        ("r = a/2*4", 10),
        ("r = a^(-1)*a + b^-2*b⁻¹*125 + 1/(a - b)", 2),
        ("unused = a*b; r = a^0 + b^1", 6),
        ("λ = a; x = λ; y = x; u = y; v = u; r = v", 5),
        ("curve = a; formula = curve; return = formula; costs = return; r = costs; return(r)", 5),
        ("a, b = 2*b, a; (r, t) = (a - b, 0)", 5),
    ],
)
def test_what_people_paste(body, value):
    assert run(f"formula f(a, b) -> (r) {{ {body} }}", 5, 5) == [value]


@pytest.mark.filterwarnings("ignore::mumford.MumfordWarning")
def test_keywords_are_contextual_in_headers_too():
    formula = last("curve y^2 = x^3 + by*x + map\nformula costs(given, law) -> (where) costs D { where = by*given }")
    assert (formula.name, formula.constants.names, formula.cost) == ("costs", ("by", "map"), Cost(D=1))


def test_a_body_may_reuse_a_constants_name():
    formula = last(CURVE + "formula f(t) -> (r) { r = a*t; a = t; r = r*a }")
    assert formula.cost == Cost(M=1, D=1)


def test_the_example_over_field_elements():
    pasted = load([data("examples/field.law")]).formula("pasted")
    t = (7**2 - 3 * 11) // 2
    assert evaluate(pasted.bind(PrimeField(P)), PrimeField(P), [[7], [11]]) == [
        ((t * t + pow(11, -1, P)) % P,),
        ((49 - t * t) % P,),
    ]


@pytest.mark.parametrize(
    ("expression", "cost"),
    [
        ("s*t + s*t", Cost(M=2, a=1)),
        ("s*s", Cost(M=1)),
        ("s^4 - s^3", Cost(M=1, S=3, a=1)),
        ("s/t", Cost(M=1, I=1)),
        ("1/t", Cost(I=1)),
        ("t^(-1)", Cost(I=1)),
        ("-s/2 + 12*t", Cost(a=4)),
        ("a*s + t/b", Cost(D=2, a=1)),
        ("4*a^2*b*s", Cost(D=1)),
    ],
)
def test_costs_are_counted_as_written(expression, cost):
    assert last(f"{CURVE}formula f(s, t) -> (r) {{ r = {expression} }}").cost == cost


def test_calls_are_inlined_in_any_order():
    text = """
        formula outer(a) -> (r) { s, d = both(a, twice(a)); r = twice(s*d) + 1 }
        formula both(a, b) -> (s, d) { s = a + b; d = b - a; return d, s }
        formula twice(a) -> (r) { r = 2*a }
    """
    outer = load_text(text).formula("outer")
    assert evaluate(outer.graph, PrimeField(P), [[5]]) == [(151,)]
    assert outer.cost == Cost(M=1, a=5)


def test_select_and_swap():
    text = "formula f(bit: flag, a, b) -> (c, d, e) { c, d = swap(bit, a, b); e = select(bit, 1, a*b) }"
    assert run(text, 0, 3, 4) == [3, 4, 1]
    assert run(text, 1, 3, 4) == [4, 3, 12]


def test_a_claim_may_depend_on_a_flag():
    text = """
        formula f(bit: flag, P: Jacobian(X1, Y1, Z1), Q: Jacobian(X2, Y2, Z2)) -> (R: Jacobian(X3, Y3, Z3))
            computes R = select(bit, 3*P, 2*Q + P)
        { R = jacobian_add(jacobian_dbl(select(bit, P, Q)), P) }
    """
    assert check_formula(last(text)).ok
    assert not check_formula(last(text.replace("select(bit, P, Q)", "P"))).ok


def test_points_and_field_values_have_separate_names():
    text = "formula f(X: Jacobian(X, Y, Z)) -> (Y: Jacobian(A, B, C)) computes Y = 2*X { Y = jacobian_dbl(X) }"
    assert check_formula(last(text)).ok


def test_fixed_and_shared_coordinates_are_not_read():
    library = load([])
    assert [node is None for node in library.formula("jacobian_madd").graph.inputs[1].nodes] == [False, False, True]
    assert [node is None for node in library.formula("jacobian_zadd").graph.inputs[1].nodes] == [False, False, True]


def test_a_users_definitions_shadow_shipped_ones():
    library = load_text("formula DBL(a) -> (r) { r = 2*a }\nformula f(a) -> (r) { r = DBL(a) }")
    assert library.formula("DBL").cost == library.formula("f").cost == Cost(a=1)
    assert "DBL" not in [formula.name for formula in library.formulas_over(library.system("ExtendedJacobian"))]


def test_imports(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/curve.law").write_text(CURVE + "assume a = 0\nconstant k = 3*b")
    (tmp_path / "parts/scale.law").write_text('import "curve.law"\nformula scale(t) -> (r) { r = k*t }')
    (tmp_path / "main.law").write_text(
        'import "parts/scale.law"\nimport "parts/curve.law"\nformula f(t) -> (r) { r = scale(t) + k }'
    )
    library = load([tmp_path / "main.law"])
    assert [formula.name for formula in library.formulas] == ["f"]
    assert evaluate(library.formula("f").bind(PrimeField(P), values={"b": 7}), PrimeField(P), [[2]]) == [(63,)]
    assert not library.formula("f").applies(PrimeField(P), values={"a": 1, "b": 7})


def test_limits_on_imports(tmp_path):
    for index in range(102):
        (tmp_path / f"{index}.law").write_text(f'import "{index + 1}.law"' if index < 101 else "")
    load([tmp_path / "1.law"])
    with pytest.raises(MumfordError, match="limit of 100"):
        load([tmp_path / "0.law"])
    (tmp_path / "101.law").write_text('import "100.law"')
    with pytest.raises(MumfordError, match=r"cycle of imports: .*100.law -> .*101.law -> .*100.law"):
        load([tmp_path / "99.law"])


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("formula f(x) -> (r) { r = 2x }", "1:27", "write `2*x`"),
        ("formula f(a, b) -> (r) {\n r = a b }", "2:6", "write `a*b`"),
        ("formula f(a, b) -> (r) { r = a(b + 1) }", "1:30", "write `a*(...)`"),
        ("formula f(a) -> (r) { r = (a + 1)(a - 1) }", "1:33", "put `*` before `(`"),
        ("formula f(a, b) -> (r) { r = a^2 b }", "1:32", "put `*` before `b`"),
        ("formula f(a, b) -> (r) { r = a²b }", "1:31", "put `*` before `b`"),
        ("formula f(a) -> (r) { t = a, r = t }", "1:32", "`;` or a new line"),
        ("formula f(a) -> (r) { r = a, a }", "1:23", "the left side has 1 and the right side 2"),
        ("formula f(c: flag, a) -> (r) { c = 0; r = select(c, a, 1) }", "1:50", "expected a flag"),
        ("formula f(P: Jacobian(Z, Y, Z)) -> (r) { r = Y }", "1:11", "two coordinates called `Z`"),
        ("formula f(a) -> (r) { r = (a + 1; }", "1:27", "never closed"),
        ("formula f(a) -> (r) { r = a + 1) }", "1:32", "closes nothing"),
        ("formula f(a) -> (r) { r = a;\n + 1\n }", "2:4", "never past a `;`"),
        ("formula f(a) -> (r) { r = a", "1:27", "ends too early"),
        ("formula f(delta) -> (r) { r = detla }", "1:31", "did you mean `delta`"),
        ("formula f(a) -> (r) { t = a }", "1:18", "`r` is never assigned"),
        ("formula f(a) -> (r) { r = a/0 }", "1:27", "division by zero"),
        ("formula f(a) -> (r) { r = a^a }", "1:29", "exponent"),
        ("formula f(a) -> (r) { r = a; return(a, r) }", "1:30", "one value for each output"),
        ("formula f(a) -> (r, s) { r = a; s = a; return(r) }", "1:40", "leaves out `s`"),
        ("formula f(a) -> (r) { return(r); r = a }", "1:23", "last statement"),
        ("formula f(a, a) -> (r) { r = a }", "1:14", "twice"),
        ("formula f(c: flag) -> (r) { r = c }", "1:24", "declare it as `r: flag`"),
        ("formula f(a) -> (r) costs 3X { r = a }", "1:28", "units are"),
        ("formula f(a) -> (r) { r = g(a) }\nformula g(a) -> (r) { r = f(a) }", "1:27", "cycle of calls: f -> g -> f"),
        ("formula f(a) -> (r) { r = a }\nformula f(a) -> (r) { r = a }", "2:9", "defined twice"),
        ("formula fe_mul(a) -> (r) { r = a }", "1:9", "reserved"),
        ("formula dh(a) -> (r) { r = a }", "1:9", "reserved"),
        ("formual f(a) -> (r) { r = a }", "1:1", "did you mean `formula`"),
        ("/* never closed", "1:1", "close the comment"),
        ('import "nowhere.law"', "1:8", "no such file"),
        ("coordinates J(X, Z) { x = X/Z }", "1:13", "need a curve"),
        (CURVE + "coordinates J(X, Z) { x = X/W }", "2:29", "`W` is not defined"),
        (CURVE + "coordinates J(X, Z) { u = 2*x + X; v = Z }", "2:23", "monic"),
        (CURVE + "formula f(P: Jacobean(X, Y, Z)) -> (r) { r = X }", "2:14", "did you mean `Jacobian`"),
        (CURVE + "formula f(P: Jacobian(X, Y)) -> (r) { r = X }", "2:14", "3 coordinates, not 2"),
        (CURVE + "formula f(P: Affine2(q, r, s, t)) -> (r) { }", "2:14", "is for curves such as"),
        (DOUBLING + " { R = P }", "1:37", "add a clause such as `computes R = P`"),
        (DOUBLING + " computes R = P*P { R = P }", "1:72", "not an integer combination"),
        (DOUBLING + " computes R = Q { R = P }", "1:72", "`Q` is not an input point"),
        (DOUBLING + " computes R = P { R = P + P }", "1:80", "is a point"),
        (DOUBLING + " computes R = P { R = jacobian_madd(P, P) }", "1:97", "the Z of this point to be 1"),
        (DOUBLING + " computes R = P { R, _ = jacobian_zadd(P, Jacobian(X, Y, X)) }", "1:100", "earlier point"),
        (DOUBLING + " computes R = P { R = projective_dbl(P) }", "1:95", "and not Jacobian"),
        (
            CURVE
            + "coordinates Jacobian(X, Y, Z) { x = X/Z }\n"
            + DOUBLING
            + " computes R = P { R = jacobian_dbl(P) }",
            "3:93",
            "and at in.law:2:13",
        ),
    ],
)
def test_errors_name_the_place_and_the_cause(text, place, words):
    with pytest.raises(MumfordError) as error:
        load_text(text, "in.law")
    assert str(error.value).startswith(f"in.law:{place}: error: ")
    assert words in str(error.value)


def test_the_caret_is_under_the_fault():
    with pytest.raises(MumfordError) as error:
        load_text("formula f(a) -> (r) {\n\tr = a + oops\n}")
    _, line, carets, _ = str(error.value).split("\n")
    assert line[carets.index("^") :] == "oops"
    assert carets.strip() == "^^^^"


def test_a_long_flat_sum_is_not_nesting():
    assert run(f"formula f(a) -> (r) {{ r = {' + '.join(['a'] * 20_001)} }}", 1) == [20_001]
    assert run(f"formula f(a) -> (r) {{ r = {'(' * 200}a{' + a)' * 200} }}", 1) == [201]


def calls(depth, body):
    chain = (f"formula f{n + 1}(a) -> (r) {{ r = {body.replace('f', f'f{n}')} }}" for n in range(depth))
    return "\n".join(["formula f0(a) -> (r) { r = a*a }", *chain])


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: f"formula f(a) -> (r) {{ r = {'(' * 201}a{')' * 201} }}", "limit of 200"),
        (lambda: calls(201, "f(a)"), "limit of 200"),
        (lambda: calls(60, "f(f(a))"), "limit of 20,000"),
        (lambda: f"formula f(a) -> (r) {{ r = {'a^(2^4000)*' * 5}a }}", "limit of 20,000"),
        (lambda: "formula f(a) -> (r) { r = a*3^9999 }", "limit of 4,096"),
        (lambda: "1 " * 200_001, "limit of 200,000"),
        (lambda: "curve y^2 = x^65 + 1", "limit of 64"),
        (lambda: "curve y^2 = (x + a + b + c + d + e)^60", "limit of 2,000"),
        (lambda: " " * 2**20 + "\n", "limit of 1 MB"),
    ],
)
def test_limits(make, limit, tmp_path):
    (tmp_path / "big.law").write_text(make())
    with pytest.raises(MumfordError, match=limit):
        load([tmp_path / "big.law"])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("    ", "\t"),
        lambda text: text.rstrip(),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("\n", " \u200b\n").replace(" - ", "\u2009–\u2009").replace('"', "”"),
    ],
)
def test_a_file_saved_by_another_editor(save, tmp_path):
    def summary(path):
        return [(format_graph(f.graph), f.doc, f.authors, f.claim, f.span.line) for f in load([path]).formulas]

    clean = SHIPPED / "genus1/affine.law"
    (tmp_path / "saved.law").write_bytes(save(clean.read_text()).encode())
    assert summary(tmp_path / "saved.law") == summary(clean)


def test_other_encodings_are_refused_by_name(tmp_path):
    (tmp_path / "wide.law").write_text("formula f(a) -> (r) { r = a }", encoding="utf-16")
    with pytest.raises(MumfordError, match="not UTF-8"):
        load([tmp_path / "wide.law"])


@pytest.mark.filterwarnings("ignore::mumford.MumfordWarning")
def test_mangled_files_give_errors_and_no_tracebacks():
    rng = Random(0)
    files = ["genus1/affine.law", "genus1/montgomery_form.law", "genus2/glv.law"]
    texts = [re.findall(r"\w+|\s+|.", re.sub("#.*", "", (SHIPPED / file).read_text())) for file in files]
    outcomes = set()
    for _ in range(400):
        tokens = list(rng.choice(texts))
        place = rng.choice([index for index, token in enumerate(tokens) if token.strip()])
        tokens[place] = rng.choice([rng.choice(tokens), rng.choice("01xyuv+-*/^,:=(){}")])
        try:
            outcomes.update(check_formula(formula).ok for formula in load_text("".join(tokens)).formulas)
        except MumfordError as error:
            outcomes.add(type(error.span).__name__)
    assert outcomes == {True, False, "Span"}


def test_the_manuals_examples_are_right():
    examples = re.findall(r"```law\n(.*?)```", (ROOT / "docs/language.md").read_text(), re.DOTALL)
    formulas = [formula for example in examples for formula in load_text(example).formulas]
    assert len(formulas) >= len(examples) > 5
    assert [str(verdict) for verdict in map(check_formula, formulas) if not verdict.ok] == []
