"""The table of functions in docs/c-interface.md, against what the libraries offer."""

import re
from pathlib import Path

import pytest

from mumford.compiler.features.parts import Function
from mumford.compiler.options import Options
from mumford.compiler.pipeline import design_library

ROOT = Path(__file__).parents[2]
CURVES = sorted(path.stem for path in (ROOT / "formulas").rglob("*.toml"))
EVERY_KIND = ("secp256k1", "x25519", "jac1271", "ed25519", "bls12_381_g2")  # together they have every function


def documented():
    """The calls in the table's first column, such as `fe_neg(r, a)`."""
    section = (ROOT / "docs/c-interface.md").read_text().partition("## All functions")[2].partition("\n## ")[0]
    first_cells = re.findall(r"^\| (.*?) \|", section, re.MULTILINE)
    return set(re.findall(r"`(\w+\([\w, ]*\))`", " ".join(first_cells)))


def offered(curve, optimize="speed"):
    parts = design_library([curve], Options.of(methods="all", batch=optimize == "speed", optimize=optimize)).parts
    functions = [part for part in parts if isinstance(part, Function)]
    return {f"{item.name}({', '.join(argument.name for argument in item.arguments)})" for item in functions}


@pytest.mark.slow
@pytest.mark.parametrize("curve", CURVES)
def test_every_function_of_a_shipped_curve_is_in_the_table(curve):
    assert offered(curve) <= documented()


def test_the_table_has_the_functions_that_exist_and_no_others():
    assert documented() == {"variant()", "self_test()"}.union(*map(offered, EVERY_KIND), offered("p256", "size"))
