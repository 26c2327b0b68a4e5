"""Builds derive the roles for which no formula is written."""

import pytest

import mumford
from mumford import MumfordError, MumfordWarning
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load_text
from mumford.compiler.options import Options
from tests.features.harness import QUICKLY, Built, curve_file, slow
from tests.roles.test_own_coordinates import GENUS_2, GENUS_3, OWN_GENUS_2, XYZZ, check, law_file

SYSTEMS = """
curve y^2 = x^3 + a*x + b
coordinates Cached(X, Y, Z, ZZ) { x = X/Z^2; y = Y/Z^3; ZZ = Z^2 }
coordinates Uneven(X, Y, Z) { x = X/Z; y = Y/Z^2 }
coordinates Apart(X, Y, Z, W) { x = X/Z; y = Y/W }
coordinates Stuck(X, Y, Z) { x = X; y = Y/Z }
"""
IN_GENUS_2 = "curve y^2 = x^5 + c*x\ncoordinates Mine(Q, R, S, T, Z) { u = x^2 + Q/Z*x + R/Z^2; v = S/Z^2*x + T/Z^3 }"
IN_GENUS_3 = """
curve y^2 = x^7 + c*x
coordinates Mine(A, B, C, D, E, F, Z, W) {
    u = x^3 + A/Z^2*x^2 + B/Z^4*x + C/Z^6
    v = D/(Z^3*W)*x^2 + E/(Z^5*W)*x + F/(Z^7*W)
}
"""
EDWARDS = 'import "genus1/edwards.law"\ncoordinates Mine(X, Y, Z, T) { x = X/Z; y = Y/Z; x*y = T/Z }'


def roles(curve, text, system, **options):
    return Strategy(load_curve(curve), Options(coordinates=system, schedule="plain", **options), load_text(text)).roles


@pytest.mark.parametrize(
    ("curve", "text", "system"),
    [
        slow((43, "2*y^2 = x^3 + 3*x^2 + x"), SYSTEMS, "Uneven"),
        slow(GENUS_2, IN_GENUS_2, "Mine"),
        slow(GENUS_3, IN_GENUS_3, "Mine"),
    ],
    ids=["genus 1", "genus 2", "genus 3"],
)
@pytest.mark.filterwarnings("ignore:.*leak the scalar:mumford.MumfordWarning")
def test_a_library_from_the_block_alone(curve, text, system):
    with pytest.warns(MumfordWarning, match=f"note: derived formulas in `{system}` coordinates for `double`, `add`"):
        built = Built(curve_file(*curve), law_file(text), coordinates=system, methods=("all",), **QUICKLY)
    assert built.plan["roles"]["double"]["formulas"] == [f"{system}_dbl"]
    assert ("split" in built.plan["methods"]) == (system == "Mine")
    check(built, 15)


def test_derived_formulas_keep_the_promises_of_written_ones():
    with pytest.warns(MumfordWarning):
        assert roles("p256", SYSTEMS, "Cached").covered
    with pytest.warns(MumfordWarning):
        assert roles("ed25519", EDWARDS, "Mine").never_fails


def test_a_written_formula_keeps_its_role():
    slow_doubling = XYZZ[: XYZZ.index("formula plus")].replace("V = U^2;", "V = U*(U + X) - U*X;")
    with pytest.warns(MumfordWarning, match="for `add`"):
        found = roles("p256", slow_doubling, "XYZZ")
    assert [way.formulas[0].name for way in (found.double, found.add)] == ["twice", "XYZZ_madd"]


@pytest.mark.slow
def test_the_addition_of_a_half_is_derived_when_splitting_is_named():
    assert roles("jac1271", OWN_GENUS_2, "Mine", methods=("all",)).add_half is None
    with pytest.warns(MumfordWarning, match="for `add_half`"):
        assert roles("jac1271", OWN_GENUS_2, "Mine", methods=("split",)).add_half


@pytest.mark.slow
def test_a_derived_co_z_addition_merges_doubling_and_addition():
    text = mumford.derive(law_file(SYSTEMS), coordinates="Cached", operations="double,co-z,update", effort=1).text
    assert [formula.name for formula in roles("p256", text, "Cached").double_add.formulas] == [
        "Cached_madd_update",
        "Cached_zadd",
    ]


def test_a_role_that_cannot_be_derived_is_named():
    with pytest.raises(MumfordError, match=r"needs a doubling.* cannot be derived: .* a denominator of X"):
        roles("p256", SYSTEMS, "Stuck")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::mumford.MumfordWarning")
def test_compare_ranks_three_blocks():
    options = {"coordinates": "Cached,Uneven,Apart", "schedule": "plain", "reduce": "eager", "seconds": 0.02}
    records = mumford.compare([curve_file(2**61 - 1, "y^2 = x^3 + 2*x + 5"), law_file(SYSTEMS)], **options).records()
    timed = {record["coordinates"] for record in records if record["operation"] == "point_mul_vartime"}
    assert timed == {"Cached", "Uneven", "Apart"}
