import shutil
from random import Random

import pytest

import mumford
from mumford.compiler.check.checker import check_formula
from mumford.compiler.check.exceptional import exceptional_inputs
from mumford.compiler.language.loader import load
from mumford.native import Native
from tests.check.misprints import misprinted
from tests.needs import shared, tool

SAMPLE = [
    "2dik/standard/doubling/dbl-2007-bl",
    "3dik/standard/tripling/tpl-2006-dik",
    "edwards/inverted/addition/add-2007-bl",
    "edwards/yzsquared/ladder/ladd-2006-g",
    "hessian/extended/addition/add-20080225-hwcd",
    "jintersect/extended/doubling/dbl-1986-cc",
    "jquartic/2xxyzzr/addition/add-2007-d",
    "montgom/xz/diffadd/mdadd-1987-m",
    "shortw/jacobian/addition/zadd-2007-m",
    "shortw/xyzz/addition/mmadd-2008-s",
    "twisted/extended-1/addition/madd-2008-hwcd-3",
    "twistedhessian/projective/doubling/dbl-2009-bkl",
]


def imported(relative, out):
    result = mumford.import_efd(shared(f"efd/{relative}"), out)
    assert result.errors == ()
    return result.written


@pytest.mark.parametrize("relative", SAMPLE)
def test_a_formula_passes_and_its_misprints_do_not(relative, tmp_path):
    (formula,) = load(imported(relative, tmp_path)).formulas
    assert check_formula(formula).ok
    rng = Random(0)
    assert any(misprinted(formula, rng) for _ in range(8))


@pytest.mark.thorough
def test_the_whole_database_imports_passes_and_compiles(tmp_path):
    assert len(imported("", tmp_path)) == 454
    report = mumford.check(tmp_path, quick=True)
    assert (len(report.formulas), report.ok) == (454, True)
    assert len(mumford.count(tmp_path, prime=2**61 - 31, schedule="plain")) == 454


def test_an_edwards_formula_builds_and_adds(tmp_path):
    tool("cc")
    p, d = 2**127 - 1, 8
    (file,) = imported("edwards/projective/addition/add-2007-bl", tmp_path)
    mumford.build(file, tmp_path / "out", prime=p, set={"c": 1, "d": d}, target="c", name="ed")

    (x1, y1), (x2, y2) = (2, 3), (5, 7)  # the formula is the affine law as an identity, on the curve or off it
    x, y, z = Native(tmp_path / "out").call("add_2007_bl", (x1, y1, 1), (x2, y2, 1))
    assert x * (1 + d * x1 * x2 * y1 * y2) % p == z * (x1 * y2 + y1 * x2) % p
    assert y * (1 - d * x1 * x2 * y1 * y2) % p == z * (y1 * y2 - x1 * x2) % p


def test_a_dedicated_edwards_addition_cannot_double(tmp_path):
    (formula,) = load(imported("twisted/extended/addition/add-2008-hwcd-2", tmp_path)).formulas
    assert "are equal" in exceptional_inputs(formula).sentences()[0]


def test_it_is_said_that_a_stated_law_leaves_inputs_untried(tmp_path):
    (formula,) = load(imported("edwards/projective/addition/add-2007-bl", tmp_path)).formulas
    assert exceptional_inputs(formula).sentences() == [
        "Fails on no input that was tried.",
        "Not tried where the stated affine law divides by 0.",
    ]


@pytest.fixture
def database(tmp_path):
    shutil.copytree(shared("efd/montgom"), tmp_path / "montgom")
    return tmp_path / "montgom"


def test_one_bad_file_does_not_stop_the_rest(database, tmp_path):
    total = len(list(database.glob("*/*/*")))
    (database / "xz/doubling/a-undefined").write_text("compute X3 = X1 W\ncompute Z3 = Z1\n")
    (database / "xz/doubling/b-stray").write_text('compute X3 = X1 } import "x"\n')
    (database / "xz/doubling/c-binary").write_bytes(b"\xff\xfe\x00")
    (database / "xz/doubling/d-empty").write_text("")
    result = mumford.import_efd(database, tmp_path / "out")
    assert len(result.written) == total
    causes = ["`W` is not defined", "no meaning", "not UTF-8", "no `compute` line"]
    assert [cause in str(error) for cause, error in zip(causes, result.errors, strict=True)] == [True] * 4


def test_the_dialect_of_pyecsca_saved_on_windows(database, tmp_path):
    shutil.rmtree(database / "xz/ladder")
    variables = database / "xz/variables"
    variables.write_text(
        variables.read_text().replace("satisfying x = X/Z", "satisfying ZZ = Z^2\nsatisfying x = X*Z/ZZ")
    )
    (database / "xz/negation").mkdir()
    (database / "xz/negation/neg").write_text("compute X3 = X1\ncompute Z3 = Z1\n")
    (database / "xz/negation/neg.op3").write_text("X3 = wrong\n")
    for file in [database / "coordinates", database / "xz/variables", *database.glob("xz/diffadd/*")]:
        lines = file.read_text().splitlines()
        lines = [line.replace("=", "==") if line.startswith("satisfying") else line for line in lines]
        lines += ["unified"] if file.parent.name == "diffadd" else ["homogweight X = 1", "neutral Z = 0"]
        file.write_bytes(("\ufeff" + "\r\n".join(lines).replace("X5", "X4").replace("Z5", "Z4")).encode())
    result = mumford.import_efd(database, tmp_path / "out")
    assert result.errors == ()
    assert tmp_path / "out/montgom/xz/neg.law" in result.written
    assert mumford.check(tmp_path / "out", quick=True).ok
