"""Scalar multiplication in other coordinates than the default: shipped ones, and a user's own."""

from contextlib import nullcontext

import pytest

import mumford
from mumford import MumfordError, MumfordWarning
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.groups.cantor import IDENTITY
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load
from mumford.compiler.options import Options
from tests.features.harness import QUICKLY, Built, curve_file, scratch, slow
from tests.needs import data

GENUS_1 = (43, "y^2 = x^3 - 3*x + 6")
GENUS_2 = (101, "y^2 = x^5 + 3*x^3 + 7*x^2 + 11*x + 13")
GENUS_3 = (211, "y^2 = x^7 + 2*x^5 + 5*x^4 + 3*x^3 + 7*x^2 + 11*x + 13")

# Extended Jacobian coordinates in another order, without the cached square, and with a factor in one relation.
OWN_GENUS_2 = """
curve y^2 = x^5 + a3*x^3 + a2*x^2 + a1*x + a0
coordinates Mine(W, Z, A, B, C, D) {
    u = x^2 + A/Z^2*x + B/Z^4
    v = C/(Z^3*W)*x + D/(2*Z^5*W)
}
formula twice(P: Mine(W, Z, A, B, C, D)) -> (R: Mine(W3, Z3, A3, B3, C3, D3))
    computes R = 2*P
{
    ExtendedJacobian(A3, B3, C3, T, Z3, W3, WW) = DBL(ExtendedJacobian(A, B, C, D/2, Z, W, W^2))
    D3 = 2*T
}
formula plus(Q: Affine2(q, r, s, t), P: Mine(W, Z, A, B, C, D)) -> (R: Mine(W3, Z3, A3, B3, C3, D3))
    computes R = Q + P
{
    ExtendedJacobian(A3, B3, C3, T, Z3, W3, WW) = mADD(
        ExtendedJacobian(A, B, C, D/2, Z, W, W^2), ExtendedJacobian(q, r, s, t, 1, 1, 1))
    D3 = 2*T
}
"""

XYZZ = """
curve y^2 = x^3 + a*x + b
coordinates XYZZ(X, Y, ZZ, ZZZ) { x = X/ZZ;  y = Y/ZZZ;  ZZ^3 = ZZZ^2 }
formula twice(P: XYZZ(X, Y, ZZ, ZZZ)) -> (R: XYZZ(X3, Y3, ZZ3, ZZZ3))
    computes R = 2*P
{
    U = 2*Y;  V = U^2;  W = U*V;  S = X*V;  M = 3*X^2 + a*ZZ^2
    X3 = M^2 - 2*S;  Y3 = M*(S - X3) - W*Y;  ZZ3 = V*ZZ;  ZZZ3 = W*ZZZ
}
formula plus(P: XYZZ(X, Y, ZZ, ZZZ), Q: XYZZ(X2, Y2, 1, 1)) -> (R: XYZZ(X3, Y3, ZZ3, ZZZ3))
    computes R = P + Q
{
    H = X2*ZZ - X;  r = Y2*ZZZ - Y;  HH = H^2;  HHH = H*HH;  V = X*HH
    X3 = r^2 - HHH - 2*V;  Y3 = r*(V - X3) - Y*HHH;  ZZ3 = ZZ*HH;  ZZZ3 = ZZZ*HHH
}
"""

WRAPPED = """
curve y^2 = x^3 + a*x + b
coordinates Mine(X, Y, Z) {{ x = X/Z^{0};  y = Y/Z^{1} }}
formula twice(P: Mine(X, Y, Z)) -> (R: Mine(X3, Y3, Z3))
    computes R = 2*P
{{ {2} }}
formula plus(P: Mine(X, Y, Z), Q: Mine(X2, Y2, 1)) -> (R: Mine(X3, Y3, Z3))
    computes R = P + Q
{{ {3} }}
"""
JACOBIAN_DBL = "Jacobian(X3, Y3, Z3) = jacobian_dbl(Jacobian(X, Y, Z))"
JACOBIAN_ADD = "Jacobian(X3, Y3, Z3) = jacobian_madd(Jacobian(X, Y, Z), Jacobian(X2, Y2, 1))"
# This addition also fails when its second operand has x = 5.
FRAGILE = WRAPPED.format(2, 3, JACOBIAN_DBL, JACOBIAN_ADD + "; k = X2 - 5; X3 = X3*k^2; Y3 = Y3*k^3; Z3 = Z3*k")
COMPLETE = WRAPPED.format(
    1,
    1,
    "Projective(X3, Y3, Z3) = complete_dbl(Projective(X, Y, Z))",
    "Projective(X3, Y3, Z3) = complete_madd(Projective(X, Y, Z), Projective(X2, Y2, 1))",
)

# No point with x = 0 has these coordinates, though no denominator shows it.
SLOPE = """
curve y^2 = x^3 + a*x + b
coordinates Slope(X, L, Z) { x = X/Z;  y = L*X/Z^2 }
formula twice(P: Slope(X, L, Z)) -> (R: Slope(X3, L3, Z3))
    computes R = 2*P
{
    Jacobian(U, V, W) = jacobian_dbl(Jacobian(X*Z, L*X*Z, Z))
    X3 = U^2;  L3 = V*W;  Z3 = U*W^2
}
formula plus(P: Slope(X, L, Z), Q: Affine(X2, Y2)) -> (R: Slope(X3, L3, Z3))
    computes R = P + Q
{
    Jacobian(U, V, W) = jacobian_madd(Jacobian(X*Z, L*X*Z, Z), Jacobian(X2, Y2, 1))
    X3 = U^2;  L3 = V*W;  Z3 = U*W^2
}
coordinates Inverted(X, Y, Z) { x = Z/X;  y = Z/Y }
formula minus(P: Inverted(X, Y, Z)) -> (R: Inverted(X3, Y3, Z3))
    computes R = -P
{ X3 = X;  Y3 = -Y;  Z3 = Z }
"""


def law_file(text):
    path = scratch() / "own.law"
    path.write_text(text)
    return path


def check(built, count):
    for point in built.group.samples(count):
        built.expect_multiples(point, [0, 1, 2, 3, *built.random_scalars(6, str(point))])


def test_p256_from_two_formulas():
    built = Built("p256", data("examples/jacobian_a3.law"), coordinates="MyJacobian")
    assert {role: way["formulas"] for role, way in built.plan["roles"].items()} == {
        "double": ["dbl"],
        "add": ["madd"],
    }
    assert built.manifest["macros"]["POINT_MUL_CONSTANT_TIME"] == 1
    built.expect_multiples(built.curve.generator, [*built.edge_scalars(), *built.random_scalars(2)])
    built.expect_base_multiples(built.random_scalars(2))

    call, encode, point = built.native.call, built.curve.group.encode, built.curve.generator
    status, held = call("point_to_MyJacobian", encode(point))
    assert (status, held) == (0, (*built.curve.group.coordinates(point), 1))
    assert call("point_from_MyJacobian", call("madd", call("dbl", held), held)) == (
        0,
        encode(built.group.mul(3, point)),
    )
    assert call("point_from_MyJacobian", call("point_to_MyJacobian", encode(IDENTITY))[1]) == (0, encode(IDENTITY))
    for no_point in (call("madd", held, held), (1, 1, 1)):
        assert call("point_from_MyJacobian", no_point) == (-1, encode(IDENTITY))


def test_a_new_genus_2_system_on_a_curve_that_needs_a_change_of_variable():
    source = curve_file(101, "3*y^2 = 2*x^5 + x^4 + 3*x^3 + 7*x^2 + 11*x + 13")
    built = Built(source, law_file(OWN_GENUS_2), coordinates="Mine", methods=("all",), **QUICKLY)
    assert "split" not in built.plan["methods"]
    check(built, 20)

    (point,) = built.group.samples(1)
    _, held = built.native.call("point_to_Mine", built.curve.group.encode(point))
    doubled = built.native.call("point_from_Mine", built.native.call("twice", held))
    assert doubled == (0, built.curve.group.encode(built.group.mul(2, point)))
    assert built.native.call("point_to_Mine", built.curve.group.encode(IDENTITY)) == (-1, (0,) * 6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "system", "guarded", "constant_time"),
    [(XYZZ, "XYZZ", False, True), (FRAGILE, "Mine", False, False), (COMPLETE, "Mine", True, True)],
    ids=["XYZZ", "fragile", "complete"],
)
def test_the_promise_of_constant_time_follows_the_formulas(text, system, guarded, constant_time):
    source = curve_file(43, "y^2 = x^3 + 2*x + 5")
    with nullcontext() if constant_time else pytest.warns(MumfordWarning, match="leak the scalar"):
        built = Built(source, law_file(text), coordinates=system, only=("point_mul", "point_mul_vartime"), **QUICKLY)
    assert (built.plan["guarded"], built.manifest["macros"]["POINT_MUL_CONSTANT_TIME"]) == (guarded, constant_time)
    for point in built.group.points():
        built.expect_multiples(point, range(0, 256, 5), ["point_mul"])
    assert (built.fallbacks == 0) == constant_time
    check(built, 45)


def test_points_that_a_system_cannot_hold():
    source = curve_file(43, "y^2 = x^3 + x + 9", "generator = {x = 0, y = 3}")
    with pytest.warns(MumfordWarning):
        built = Built(source, law_file(SLOPE), coordinates="Slope", methods=("all",), **QUICKLY)
    group, encode, call = built.group, built.curve.group.encode, built.native.call
    built.expect_base_multiples(range(256))
    for point in group.points():
        built.expect_multiples(point, [*range(6), *built.random_scalars(4, str(point))])
        built.expect(group.add(built.curve.generator, point), "point_add", built.curve.generator, point)
        x, y = built.curve.group.coordinates(point)
        for system, holds in (("Slope", x), ("Inverted", x * y)) if point.degree else ():
            status, held = call(f"point_to_{system}", encode(point))
            if holds:
                assert call(f"point_from_{system}", held) == (0, encode(point))
            else:
                assert (status, held) == (-1, (0, 0, 0))


def test_short_scalars_need_no_fallback_in_a_group_of_prime_order():
    """Such a scalar is made odd by taking off the order, so that the last addition can meet equal points."""
    order = load_curve("g2_p24_3").order
    window = next(width for width in range(3, 9) if order >> width & 1)
    built = Built("g2_p24_3", coordinates="Projective2", window=window, only=("point_mul",), **QUICKLY)
    built.expect_multiples(built.curve.generator, range(1, 4 << window))
    assert built.fallbacks == 0


def test_a_formula_for_another_system_hides_no_shipped_one():
    library = load([law_file(XYZZ.replace("twice", "jacobian_dbl_a3"))])
    (formula,) = Strategy(load_curve("p256"), Options(schedule="plain"), library).roles.double.formulas
    assert formula is load([]).formula("jacobian_dbl_a3")


def test_the_complete_formulas_are_not_complete_on_a_curve_of_even_order():
    curve = load_curve(curve_file(43, "y^2 = x^3 + x + 2"))
    assert not Strategy(curve, Options(coordinates="Mine"), load([law_file(COMPLETE)])).roles.covered


@pytest.mark.parametrize(
    ("curve", "system"),
    [
        (GENUS_1, "Affine"),
        slow(GENUS_1, "Projective"),
        slow(GENUS_1, "Chudnovsky"),
        slow(GENUS_1, "Modified"),
        slow(GENUS_2, "Affine2"),
        slow(GENUS_2, "Projective2"),
        slow(GENUS_2, "New"),
        slow(GENUS_2, "Homogeneous"),
        slow(GENUS_3, "Affine3"),
        slow(GENUS_3, "Projective3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_shipped_systems(curve, system):
    built = Built(curve_file(*curve), coordinates=system, methods=("all",), **QUICKLY)
    assert ("split" in built.plan["methods"]) == (system in ("Affine2", "Affine3", "Projective3"))
    check(built, 25)


def test_a_wrong_formula_fills_no_role():
    with pytest.raises(MumfordError, match="Y3"):
        mumford.build(["p256", law_file(XYZZ.replace("- W*Y", "+ W*Y"))], coordinates="XYZZ", only=("point_mul",))


def test_a_failed_assumption_is_an_error():
    with pytest.raises(MumfordError, match="a = -3"):
        mumford.build(["secp256k1", data("examples/jacobian_a3.law")], coordinates="MyJacobian")
