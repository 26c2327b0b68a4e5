import csv
import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

import mumford
from mumford.cli import main
from mumford.timing import workloads
from tests.needs import tool
from tests.tools.test_latex import cells

TOY = 'name = "toy"\np = "2^31 - 1"\nequation = "y^2 = x^3 + 5*x + 7"\n'


def run(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def toy(tmp_path):
    tool("cc")
    (tmp_path / "toy.toml").write_text(TOY)
    return tmp_path / "toy.toml"


def test_a_formula_file_in_every_format(toy):
    law, page, sheet = (toy.with_suffix(suffix) for suffix in (".law", ".html", ".csv"))
    law.write_text("formula f(a, b) -> (r, s, t) { r = a^2; s = b^2; t = 2*a*b }\nformula g(a) -> (r) { r = a^2/a }")
    options = ["--prime", "2^61 - 1", "--reduce", "lazy", "--schedule", "plain,tradeoff", "--seconds", 0.02]
    records = json.loads(run(law, *options, "--json", "--html", page, "--csv", sheet).stdout)

    counts = [(r["operation"], r["schedule"], r["M"], r["S"]) for r in records]
    assert counts == [("f", "plain", 1, 2), ("f", "tradeoff", 0, 3), ("g", "plain", 1, 1), ("g", "tradeoff", 1, 1)]
    assert records[0].keys() >= {"curve", "coordinates", "reduce", "target", "cycles", "spread"}
    assert sum(record["fastest"] for record in records) == 2
    assert [float(row["cycles"]) for row in csv.DictReader(sheet.open())] == [record["cycles"] for record in records]
    assert page.read_text().count("<svg") == 2
    assert "src=" not in page.read_text()

    heading, *rows = cells(run(law, *options, "--latex").stdout)
    assert heading[:4] == ["Operation", "Schedule", r"\textbf{M}", r"\textbf{S}"] and r"\textbf{D}" not in heading
    assert [row[:4] for row in rows[:2]] == [
        [r"\texttt{f}", r"\texttt{plain}", "1", "2"],
        ["", r"\texttt{tradeoff}", "0", "3"],
    ]
    assert sum(row[heading.index("Cycles")].startswith(r"\textbf") for row in rows) == 2


def test_a_curve_by_coordinates_and_method(toy):
    options = {"schedule": "tradeoff", "reduce": ["lazy"], "only": "point_mul_naf_vartime", "seconds": 0.02}
    comparison = mumford.compare(toy, coordinates=["Jacobian", "Modified"], **options)
    counts = {(row.operation, row.coordinates): (row.counts.get("M"), row.counts.get("S")) for row in comparison.rows}
    assert counts["double", "Jacobian"] == (1, 8)
    assert counts["double", "Modified"] == (3, 5)
    assert ("point_mul_naf_vartime", "Modified") in counts

    first = comparison.rows[0]
    twin = replace(first, timing=replace(first.timing, cycles=first.timing.cycles * 1.001, noisy=True))
    close = replace(comparison, name="<b>", rows=[first, twin])
    assert "within noise, noisy" in str(close)
    assert "too busy" in close.html()
    assert "<b>" not in close.html()
    assert r"\textless{}b" in close.latex() and r"\rlap{$^{\dagger*}$}" in close.latex()


def test_alternatives_that_disagree_with_the_reference_fail(toy, monkeypatch):
    monkeypatch.setattr(workloads.Workload, "products", property(lambda self: self.points))
    result = run(toy, "--schedule", "plain", "--reduce", "lazy", "--only", "point_mul_binary_vartime")
    assert (result.exit_code, "gives a wrong result" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--schedule", "plain,fast"], 2, "'fast' is not one of"),
        (["--json", "--latex"], 2, "give only one"),
        (["--seconds", "0"], 2, "--seconds"),
        (["--seconds", "inf"], 1, "positive number of seconds"),
        (["--coordinates", "Jacobean"], 1, "did you mean `Jacobian`"),
        (["--html", "no/such/page.html"], 1, "there is no folder"),
        (["--target", "x86-64,aarch64"], 1, "cannot run"),
    ],
)
def test_mistakes_are_named(toy, arguments, status, message):
    result = run(toy, *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True)


AFFINE = """
curve y^2 = x^3 + a*x + b
coordinates Mine(X, Y, Z) { x = X/Z; y = Y/Z }
formula add(P: Mine(X1, Y1, Z1), Q: Mine(X2, Y2, Z2)) -> (R: Mine(X3, Y3, Z3)) computes R = P + Q {
    s = (Y2*Z1 - Y1*Z2)/(X2*Z1 - X1*Z2)
    X3 = s^2*Z1*Z2 - X1*Z2 - X2*Z1
    Y3 = s*(X1*Z2 - X3) - Y1*Z2
    Z3 = Z1*Z2
}
formula dbl(P: Mine(X1, Y1, Z1)) -> (R: Mine(X3, Y3, Z3)) computes R = 2*P {
    s = (3*X1^2 + a*Z1^2)/(2*Y1*Z1)
    X3 = s^2*Z1 - 2*X1
    Y3 = s*(X1 - X3) - Y1
    Z3 = Z1
}
"""


@pytest.mark.filterwarnings("ignore::mumford.MumfordWarning")
def test_each_operation_has_one_row_even_if_it_inverts_or_shares_a_formulas_name(toy):
    toy.with_suffix(".law").write_text(AFFINE)
    options = {"schedule": "plain", "reduce": "lazy", "coordinates": "Mine,Jacobian", "seconds": 0.02}
    records = mumford.compare([toy, toy.with_suffix(".law")], **options).records()
    inversions = {(record["operation"], record["coordinates"]): record["I"] for record in records}
    assert len(inversions) == len(records)
    assert inversions["add", "Mine"] == inversions["mf_add", "Mine"] == inversions["double", "Mine"] == 1
    assert inversions["mf_add", "Jacobian"] is inversions["double", "Jacobian"] is None


def test_shared_inversions_are_counted_as_count_does(tmp_path):
    path = tmp_path / "two.law"
    path.write_text("formula two(a, b) -> (r) { r = a/b + 1/(a + 1) }")
    options = {"prime": 103, "schedule": "plain", "reduce": "lazy"}
    (record,), (counted,) = mumford.compare(path, seconds=0.02, **options).records(), mumford.count(path, **options)
    assert (record["M"], record["I"]) == (counted.M, counted.I) == (4, 1)
