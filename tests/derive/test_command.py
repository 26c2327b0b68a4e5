"""`mumford derive`: the files that it writes, their counts, and what it refuses."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import mumford
from mumford import MumfordError, MumfordWarning
from mumford.cli import main
from mumford.compiler.language.loader import SHIPPED, load, load_text
from mumford.compiler.rewrite.derive import formulas
from tests.features.harness import slow
from tests.groups.curves import LONG_WEIERSTRASS

SHORT = "curve y^2 = x^3 + A*x + B\n"
WEIGHTS = "x = X/Z^2; y = Y/Z^3"


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text):
        (tmp_path / "mine.law").write_text(text)
        return "mine.law"

    return write


def costs(derived):
    return [formula.cost for formula in load_text(derived.text).formulas]


def products(derived):
    return [cost.M + cost.S for cost in costs(derived)]


@pytest.mark.parametrize(
    ("system", "most"),
    [slow("Jacobian", [9, 11, 16]), slow("ExtendedJacobian", [35, 38, 48])],
)
def test_the_search_comes_near_the_counts_made_by_hand(system, most):
    assert all(ours <= theirs for ours, theirs in zip(products(mumford.derive(coordinates=system)), most, strict=True))


def test_the_shipped_formulas_of_genus_3_beat_the_published_counts():
    ours = [load([]).formula(f"Weighted3_{suffix}").cost for suffix in ("dbl", "madd", "add")]
    assert all(most >= cost.M + cost.S for cost, most in zip(ours, [95, 109, 128], strict=True))


@pytest.mark.slow
def test_the_shipped_doubling_is_what_the_command_writes():
    _, _, formula = mumford.derive(coordinates="Weighted3", operations="double").text.partition("# Doubling")
    assert formula and formula in (SHIPPED / "genus3/weighted_derived.law").read_text()


def test_the_file_stands_alone_and_can_be_read_beside_its_source(source, tmp_path):
    mine = source(f"{SHORT}coordinates Mine(X, Y, Z, ZZ) {{ {WEIGHTS}; ZZ = Z^2 }}")
    result = CliRunner().invoke(main, ["derive", mine, "--coordinates", "Mine", "-o", "out.law"])
    assert (result.exit_code, result.stderr) == (0, "Wrote out.law.\n")
    assert "Mine_madd  8M + 3S" in result.stdout
    text = (tmp_path / "out.law").read_text()
    assert "A*ZZ1^2" in text and "the operands are equal" in text
    both = load([tmp_path / mine, tmp_path / "out.law"])
    assert len(both.formulas_over(both.system("Mine"))) == 3
    (tmp_path / mine).unlink()
    report = mumford.check("out.law", quick=True)
    assert report.ok and [each.computes for each in report.formulas] == ["R = 2*P", "R = P + Q", "R = P + Q"]


@pytest.mark.slow
def test_the_best_small_weights_for_p256_are_jacobians():
    derived = mumford.derive("p256", coordinates="Best", find_weights=True, operations="double")
    assert derived.ranking[0][0] == "2, 3" and len({weights for weights, _, _ in derived.ranking}) == 6
    assert load_text(derived.text).system("Best").means_the_same_as(load([]).system("Jacobian"))


@pytest.mark.slow
def test_trade_off_forms():
    derived = mumford.derive(coordinates="Jacobian", schedule="tradeoff")
    assert [(cost.M, cost.S) for cost in costs(derived)] == [(1, 8), (7, 4), (11, 5)]


@pytest.mark.slow
def test_the_file_depends_on_the_seed_and_not_on_the_process(tmp_path):
    def written(seed, hash_seed):
        options = [
            "--coordinates",
            "Projective",
            "--operations",
            "add",
            "--effort",
            "1",
            "--seed",
            seed,
            "-o",
            "out.law",
        ]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-m", "mumford", "derive", *options], cwd=tmp_path, env=environment, check=True)
        return (tmp_path / "out.law").read_text().partition("\n{")[2]

    assert written("1", "1") == written("1", "2") != written("2", "1")


@pytest.mark.parametrize(
    ("block", "doubling"),
    [
        ("(X, Y, ZZ, ZZZ) { x = X/ZZ; y = Y/ZZZ; ZZ^3 = ZZZ^2 }", 10),
        (f"(X, Y, Z, T) {{ {WEIGHTS}; T = A*Z^4 }}", 8),
        ("(X, Y, Z, T) { x = X/Z; y = Y/Z; x*y = T/Z }", 14),
        ("(X, L, Z) { x = X/Z; y = L*X/Z^2 }", 13),
        ("(A1, X[0], Z') { x = A1/Z'^2; y = X[0]/Z'^3 }", 9),
    ],
)
def test_blocks_that_are_more_than_weights(source, block, doubling):
    derived = mumford.derive(
        source(f"{SHORT}coordinates Mine{block}"), coordinates="Mine", operations="double", effort=1
    )
    assert products(derived)[0] <= doubling


def test_a_law_block_with_a_cached_product():
    derived = mumford.derive(coordinates="ExtendedEdwards", operations="add", effort=0)
    assert products(derived) == [10] and "T1*T2" in derived.text


@pytest.mark.slow
def test_a_law_in_three_variables(source):
    mine = source("""
        curve s^2 + c^2 = 1, a*s^2 + d^2 = 1
        law (s, c, d) {
            (s, c, d) + (S, C, D) = ((C*s*D + d*S*c)/(C^2 + d^2*S^2), (C*c - d*S*s*D)/(C^2 + d^2*S^2),
                                     (d*D - a*s*c*S*C)/(C^2 + d^2*S^2))
            -(s, c, d) = (-s, c, d)
        }
        coordinates Mine(S, C, D, Z) { s = S/Z; c = C/Z; d = D/Z }""")
    mumford.derive(mine, "out.law", coordinates="Mine", operations="double", effort=1)
    assert mumford.check("out.law", quick=True).ok


def test_the_users_affine_formulas_come_first(source):
    mine = source(f"{LONG_WEIERSTRASS}coordinates Mine(X, Y, Z) {{ {WEIGHTS} }}")
    text = mumford.derive(mine, coordinates="Mine", operations="double", effort=1).text
    assert "derived from long_dbl" in text and "a1*" in text


def test_constants_and_assumptions_carry_over(source):
    # With a = -3 built in, the formula is wrong on an isomorphic curve.
    mine = source("""
        curve y^2 = x^3 + a*x + b
        assume a = -3
        constant k = b + 1
        formula twice(P: Affine(x, y)) -> (R: Affine(u, v)) computes R = 2*P {
            s = 3*(x^2 + b - k)/(2*y);  u = s^2 - 2*x;  v = s*(x - u) - y
        }""")
    text = mumford.derive(mine, coordinates="Jacobian", operations="double").text
    assert "assume a = -3" in text and "constant k = b + 1" in text


def test_curves_that_the_affine_formulas_do_not_cover(source):
    montgomery = "curve B*y^2 = x^3 + A*x^2 + x\n"
    with pytest.warns(MumfordWarning, match=r"the file is for y\^2 = x\^3 \+ a\*x \+ b"):
        mumford.derive(
            source(f"{montgomery}coordinates M(X, Y, Z) {{ {WEIGHTS} }}"), coordinates="M", operations="double"
        )
    with pytest.raises(MumfordError, match="`affine_dbl` holds on"):
        mumford.derive(source(f"{montgomery}coordinates M(X, Y, Z, T) {{ {WEIGHTS}; T = A*Z^2 }}"), coordinates="M")


AFFINE = (
    "formula twice(P: Affine(x, y)) -> (R: Affine(u, v)) computes R = 2*P {{ {}; u = s^2 - 2*x; v = s*(x - u) - y }}"
)
JACOBIAN = f"coordinates Mine(X, Y, Z) {{ {WEIGHTS} }}\n"
HESSIAN = """
curve x^3 + y^3 + 1 = 3*d*x*y
law {
    (x1, y1) + (x2, y2) = ((y1^2*x2 - y2^2*x1)/(x2*y2 - x1*y1), (x1^2*y2 - x2^2*y1)/(x2*y2 - x1*y1))
    -(x1, y1) = (y1, x1)
}
coordinates Mine(X, Y, Z) { x = X/Z; y = Y/Z }
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHORT + "coordinates Mine(X, Y, Z) { y = Y/Z;\n x = X/(Z + 1) }", r"mine.law:3:2: .* to be a monomial"),
        (SHORT + "coordinates Mine(X, Y, Z) { y = Y/Z;\n x = X }", r"mine.law:3:2: .* a denominator of X"),
        (SHORT + "coordinates Mine(X, Z) { x = X/Z }", "mine.law:2:13: .* does not determine a point"),
        ("curve y^2 = x^5 + a\ncoordinates Mine(X, Y, Z) { u = x + X/Z; v = Y/Z }", "holds divisors of degree 1"),
        (SHORT + JACOBIAN + AFFINE.format("s = (3*x^2 - A)/(2*y)"), "`twice` does not compute"),
        (SHORT + JACOBIAN + AFFINE.format("s = (3*x^2 + A)/(2*conj(y))"), "only sums, products and quotients"),
        (SHORT + JACOBIAN + AFFINE.format("s = (3*x^2 + A)/(2*y) + 0*sqrt(x)"), "another operation here: sqrt"),
        (HESSIAN, "(?s)divides by 0 in every doubling.*state the double"),
    ],
)
def test_what_cannot_be_derived_is_explained(source, text, message):
    with pytest.raises(MumfordError, match=message):
        mumford.derive(source(text), "out.law", coordinates="Mine")
    assert not os.path.exists("out.law")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"operations": "dubble"}, "did you mean `double`"),
        ({"operations": "half"}, "no halves in genus 1"),
        ({"effort": -1}, "the effort must be"),
        ({"schedule": "auto"}, "there is no schedule"),
        ({"find_weights": True}, "needs a curve"),
        ({"sources": ["p256", "p384"]}, "at most one curve"),
        ({"sources": "jac1271"}, "jac1271 has genus 2"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(MumfordError, match=message):
        mumford.derive(coordinates="Jacobian", **options)


def test_no_source_is_overwritten(source, tmp_path):
    mine = source(SHORT + JACOBIAN)
    (tmp_path / "link.law").symlink_to(mine)
    (tmp_path / "top.law").write_text('import "mine.law"')
    for given, out in ((mine, mine), (mine, "link.law"), ("top.law", mine), (".", mine)):
        with pytest.raises(MumfordError, match="would overwrite the source"):
            mumford.derive(given, out, coordinates="Mine")
    assert (tmp_path / mine).read_text() == SHORT + JACOBIAN


def test_a_wrong_derivation_is_not_written(tmp_path, monkeypatch):
    def swapped(*arguments):
        derivation = formulas.derive_formula(*arguments)
        derivation.network.results.reverse()
        return derivation

    monkeypatch.setattr("mumford.deriving.derive_formula", swapped)
    with pytest.raises(MumfordError, match="failed its check"):
        mumford.derive([], tmp_path / "out.law", coordinates="Jacobian", operations="double")
    assert not (tmp_path / "out.law").exists()


def test_only_a_derived_file_is_replaced(source, tmp_path):
    mine = source(f"{SHORT}coordinates Mine(X, Y, Z) {{ {WEIGHTS} }}")
    (tmp_path / "precious.law").write_text("# Formulas in my own hand\n")
    with pytest.raises(MumfordError, match="no derivation wrote it"):
        mumford.derive(mine, "precious.law", coordinates="Mine", effort=0)
    assert (tmp_path / "precious.law").read_text() == "# Formulas in my own hand\n"

    for operation in ("mixed", "double"):
        derived = mumford.derive(mine, "out.law", coordinates="Mine", effort=0, operations=operation)
    assert (tmp_path / "out.law").read_text() == derived.text


def test_a_formula_that_the_named_curve_cannot_use_is_pointed_out():
    with pytest.warns(MumfordWarning, match="`Jacobian_dbl` does not apply to ed25519"):
        mumford.derive("ed25519", coordinates="Jacobian", effort=0, operations="double")


def test_an_edwards_equation_without_a_law_points_to_the_import(source):
    mine = source("curve a*x^2 + y^2 = 1 + d*x^2*y^2\ncoordinates Mine(X, Y, Z) { x = X/Z; y = Y/Z }")
    for command in (mumford.derive, mumford.build):
        with pytest.raises(MumfordError) as raised:
            command(["ed25519", mine], coordinates="Mine")
        assert 'import "genus1/edwards.law"' in raised.value.hint


def test_a_wrong_law_is_reported_in_its_own_file(source):
    law = "law {\n(x1, y1) + (x2, y2) = (x1*y2 + y1*x2, y1*y2 + x1*x2)\n-(x1, y1) = (-x1, y1)\n}"
    mine = source(f"curve x^2 + y^2 = 1\n{law}\ncoordinates Mine(X, Y, Z) {{ x = X/Z; y = Y/Z }}")
    with pytest.raises(MumfordError, match=r"mine.law:1.*is not on this curve"):
        mumford.derive(mine, coordinates="Mine", effort=0, operations="mixed")


def test_a_system_that_collapses_on_the_curve_says_so(source):
    mine = source(f"{SHORT}coordinates Mine(X, Y, Z) {{ x = A*X/Z^2; y = Y/Z^3 }}")
    with pytest.raises(MumfordError, match="not even a derived one"):
        mumford.build(["secp256k1", mine], coordinates="Mine", target="c")
