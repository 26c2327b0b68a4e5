import json
import re

import pytest

from bench.avanzi import TABLE_2, our_counts
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.check.checker import check_formula
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.groups.cantor import Curve
from mumford.compiler.language.loader import SHIPPED, load
from tests.needs import ROOT, data

LIBRARY = load([SHIPPED])


def test_every_formula_is_right_and_costs_what_it_says():
    verdicts = [check_formula(formula) for formula in LIBRARY.formulas]
    assert [str(verdict) for verdict in verdicts if not verdict.ok] == []
    assert min(verdict.confidence for verdict in verdicts if verdict.formula.claim and not verdict.gaps) >= 256
    unbounded = {verdict.formula.name: len(verdict.gaps) for verdict in verdicts if verdict.gaps}
    assert unbounded == dict.fromkeys(["elligator2", "elligator2_edwards", "sswu", "unified_madd"], 1)


def test_every_formula_is_described_and_can_be_found_by_name():
    manual = (ROOT / "docs/formulas.md").read_text()
    for formula in (formula for genus in "123" for formula in LIBRARY.shipped(f"genus{genus}")):
        assert formula.doc and formula.authors and formula.stated_cost, formula
        assert load([]).formula(formula.name) is formula
        assert not formula.claim or f"`{re.sub('_t$|_a[03](_t)?$', '', formula.name)}`" in manual, formula


def units(text):
    found = {unit: int(number or 1) for number, unit in re.findall(r"(\d*)([MSDI])\b", text)}
    return [found.get(unit, 0) for unit in "MSDI"]


def test_costs_are_those_of_the_corrected_papers():
    costs = json.loads(data("costs.json").read_text())["costs"]
    assert len(costs) == 43
    for name, cost in costs:
        ours = LIBRARY.formula(name).cost
        assert units(cost) == [ours.M, ours.S, ours.D, ours.I], name


def test_gaudrys_formulas_give_the_multiples_on_kum1271():
    table = json.loads(data("curves/genus2.json").read_text())
    jacobian, surface = table["Jac1271"], table["Kum1271"]
    p = int(surface["p"])
    values = dict(zip("abcd", map(int, surface["theta"]), strict=True)) | {"m": 1254, "n": 27489}
    values |= {"mu": int(jacobian["mu"]), "w": int(jacobian["u"])}
    step, setup, to_surface = (
        LIBRARY.formula(name).bind(PrimeField(p), values=values) for name in ("Kum_step", "Kum_setup", "Kum_map")
    )
    assert {114, -57, -66, -418, -833, 2499, 1617, 561} <= {node.value for node in step.nodes}

    def normal(point):
        return [str(value * pow(point[0], -1, p) % p) for value in point]

    (base,) = evaluate(to_surface, PrimeField(p), [[int(jacobian["generator"][name]) for name in "qrst"]])
    assert normal(base) == surface["generator"]
    (ratios,) = evaluate(setup, PrimeField(p), [base])
    for multiple in surface["multiples"][:4]:
        pair = [tuple(values[name] for name in "abcd"), base]
        for bit in f"{int(multiple['k']):b}":
            order = 1 if bit == "0" else -1
            pair = evaluate(step, PrimeField(p), [*pair[::order], ratios])[::order]
        assert normal(pair[0]) == multiple["point"]


def test_only_some_curves_have_a_montgomery_form():
    change = LIBRARY.formula("to_montgomery_form")
    for b in range(1, 13):
        roots = [x for x in range(13) if (x**3 + x + b) % 13 == 0]
        has_one = any(pow(3 * x * x + 1, 6, 13) == 1 for x in roots)
        assert change.applies(PrimeField(13), Curve(PrimeField(13), (b, 1, 0, 1))) == has_one


@pytest.mark.parametrize("row", TABLE_2, ids=lambda row: row.formula)
def test_reductions_are_at_most_avanzis(row):
    ours = our_counts(row)
    assert row.reductions >= ours.R
