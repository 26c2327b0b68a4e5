"""Random Edwards curves, on fields so small that every point is tried."""

import ctypes
import re
from functools import cache
from itertools import product
from random import Random

import pytest

import mumford
from mumford import MumfordError, MumfordWarning
from tests.batch.variants import Batched, expect
from tests.edwards.reference import IDENTITY, ZERO, Reference
from tests.features.assurance import check_proved_and_silent
from tests.features.harness import HOST, QUICKLY, Built, curve_file, scratch, slow

# A prime, and the square of i. Modulo 23, -1 is no square, so the curve has no model with a = -1.
FIELDS = {"F_29": (29, None), "F_23": (23, None), "F_49": (7, 3)}
NAMES = ["F_29", slow("F_49")]  # `make fuzz` draws curves over each


def written(element, law):
    return f"({element[0]} + {element[1]}*i)" if law.i_squared else str(element[0])


@cache
def drawn(field, seed=0):
    """A complete law, all its points, and a file whose generator has the largest order."""
    rng, (p, i_squared) = Random(f"{field} {seed}"), FIELDS[field]
    law = Reference(p, ZERO, ZERO, i_squared)
    squares = {law.times(element, element) for element in law.elements()}
    a, d = rng.choice(sorted(squares - {ZERO})), rng.choice(sorted(set(law.elements()) - squares))
    law = Reference(p, a, d, i_squared)
    points = law.points()
    x, y = generator = max(points, key=lambda point: len(law.multiples(point)))
    lines = [f'extension = "i^2 - {i_squared}"'] if i_squared else []
    lines += ["scalar_bytes = 1", f'generator = {{x = "{written(x, law)}", y = "{written(y, law)}"}}']
    equation = f"{written(a, law)}*x^2 + y^2 = 1 + {written(d, law)}*x^2*y^2"
    return law, points, generator, curve_file(p, equation, "\n".join(lines))


@cache
def tiny(field, seed):
    return Built(drawn(field, seed)[-1], methods=("all",), self_test=True, **QUICKLY)


def check_multiplications(built, law, points, generator):
    out = ctypes.create_string_buffer(len(law.encode(IDENTITY)))
    for point in points:
        multiples = list(map(law.encode, law.multiples(point)))
        for name in built.multiplications:
            function = built.native.library[f"toy_{name}"]
            for k in (*range(len(multiples) + 2), 127, 128, 254, 255):
                status = function(out, bytes([k]), law.encode(point))
                assert (status, out.raw) == (0, multiples[k % len(multiples)]), (name, k, point)
    multiples = law.multiples(generator)
    for k, name in product(range(256), ("point_mul_base", "point_mul_base_vartime")):
        assert built.call(name, k) == law.encode(multiples[k % len(multiples)])


def check_sums(built, law, points):
    rng = Random(0)
    for p, q in product(points, repeat=2):
        assert built.call("point_add", law.encode(p), law.encode(q)) == law.encode(law.add(p, q))
    for p, q in zip(points * 4, rng.choices(points, k=4 * len(points)), strict=True):
        a, b = rng.randrange(256), rng.randrange(256)
        total = law.add(law.mul(a, p), law.mul(b, q))
        assert built.call("point_mul2_vartime", a, law.encode(p), b, law.encode(q)) == law.encode(total)


@pytest.mark.parametrize("field", NAMES)
def test_every_method_on_every_point(field, seed=0):
    (law, points, generator, _), built = drawn(field, seed), tiny(field, seed)
    check_multiplications(built, law, points, generator)
    check_sums(built, law, points)
    assert {"window", "always", "signed", "complete", "ladder", "wnaf_vartime"} <= set(built.plan["methods"])
    assert built.native.library["toy_self_test"]() == 0


@pytest.mark.parametrize("field", NAMES)
def test_every_encoding(field, seed=0):
    (law, points, _, _), built = drawn(field, seed), tiny(field, seed)
    negatives = {law.encode(point): law.encode(law.neg(point)) for point in points}
    zeros = law.encode(IDENTITY)
    negatives[bytes([1, *[0] * law.degree, 1, *[0] * (law.degree - 1)])] = zeros
    out = ctypes.create_string_buffer(len(zeros))
    for encoded in map(bytes, product(range(3), *[range(law.p + 1)] * (len(zeros) - 1))):
        status = built.native.library["toy_point_neg"](out, encoded)
        assert (status, out.raw) == ((0, negatives[encoded]) if encoded in negatives else (-1, zeros))


@pytest.mark.slow
@pytest.mark.parametrize("field", ["F_29", "F_49"])
def test_it_is_proved_and_valgrind_is_silent(field, seed=0):
    law, points, _, _ = drawn(field, seed)
    check_proved_and_silent(tiny(field, seed), law, points)


def test_the_folder_has_no_fallback_and_no_inversion_for_a_table():
    built = tiny("F_29", 0)
    runtime = "".join(path.read_text() for path in built.directory.glob("*runtime*"))
    assert built.plan["never_fails"] and built.plan["constant_time"]
    assert built.plan["model"].startswith("-x^2") and not built.curve.group.equation.startswith("-x^2")
    assert not re.search("ON_FALLBACK|mf_reveal|mf_mismatch|mf_mul_small_order|mf_to_entry", runtime)
    assert "CHOSEN POINT" not in (built.directory / "toy.h").read_text()


@pytest.mark.slow
def test_batches(field="F_49", seed=0):
    law, points, _, path = drawn(field, seed)
    cases = [(bytes([k]), law.encode(p), 0, law.encode(law.mul(k, p))) for p in points for k in (0, 1, 2, 77, 255)]
    zeros = law.encode(IDENTITY)
    cases.insert(3, (b"\5", b"\1" + zeros[1:], -1, zeros))
    built = Batched(path, "c-lanes", "point_mul")
    expect(built.native, "point_mul_batch", cases)
    assert "mf_add_lean_lanes" in "".join(path.read_text() for path in built.directory.glob("*runtime*"))


# A mixed addition alone, so that a table has to be affine.
MIXED = """
import "genus1/edwards.law"
coordinates Own(X, Y, Z) { x = X/Z; y = Y/Z }
formula twice(P: Own(X1, Y1, Z1)) -> (R: Own(X3, Y3, Z3)) computes R = 2*P {
    ProjectiveEdwards(X3, Y3, Z3) = edwards_dbl(ProjectiveEdwards(X1, Y1, Z1))
}
formula plus(P: Own(X1, Y1, Z1), Q: Own(X2, Y2, 1)) -> (R: Own(X3, Y3, Z3)) computes R = P + Q {
    ProjectiveEdwards(X3, Y3, Z3) = edwards_add(ProjectiveEdwards(X1, Y1, Z1), ProjectiveEdwards(X2, Y2, 1))
}
"""

# Hisil, Wong, Carter and Dawson's addition without d, which fails on equal points.
DEDICATED = (
    MIXED[: MIXED.rindex("{")]
    + """{
    under_x = Y1*Y2 + a*X1*X2;  under_y = X1*Y2 - Y1*X2;  cross = X2*Y2*Z1^2
    X3 = (X1*Y1 + cross)*under_y;  Y3 = (X1*Y1 - cross)*under_x;  Z3 = Z1*under_x*under_y
}
"""
)


def law_file(text):
    path = scratch() / "own.law"
    path.write_text(text)
    return path


@pytest.mark.slow
def test_own_coordinates_with_a_mixed_addition():
    law, points, generator, path = drawn("F_23")
    built = Built(path, law_file(MIXED), coordinates="Own", **QUICKLY)
    assert built.plan["never_fails"] and built.plan["roles"].keys() == {"double", "add", "comb_add"}
    check_multiplications(built, law, points, generator)
    for point in points:  # the identity too has coordinates
        twice = built.native.call("twice", built.call("point_to_Own", law.encode(point)))
        assert built.native.call("point_from_Own", twice) == (0, law.encode(law.add(point, point)))


@pytest.mark.slow
def test_own_formulas_that_can_fail_get_a_fallback():
    law, points, generator, path = drawn("F_23")
    with pytest.warns(MumfordWarning, match="may fail on some inputs|can make scalar multiplication leak"):
        built = Built(path, law_file(DEDICATED), coordinates="Own", methods=("all",), **QUICKLY)
    assert not built.plan["never_fails"] and not built.plan["constant_time"]
    check_multiplications(built, law, points, generator)
    check_sums(built, law, points)
    assert built.fallbacks > 0


def test_coordinates_for_another_kind_of_curve_are_refused():
    with pytest.raises(MumfordError, match=r"`Jacobian` is for curves such as y\^2.*of another kind"):
        mumford.build(drawn("F_29", 0)[-1], scratch(), coordinates="Jacobian")


@pytest.mark.slow
def test_a_loaded_library_takes_the_affine_identity():
    law, _, ((x, _), (y, _)), path = drawn("F_29")
    library = mumford.load(path, cache=scratch(), target=HOST, only=("point_add", "point_mul"), **QUICKLY)
    assert library.point(0, 1) == library.identity
    assert bytes(5 * library.point(x, y)) == law.encode(law.mul(5, ((x, 0), (y, 0))))
