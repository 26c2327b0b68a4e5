"""The maps to a curve, against the vectors of RFC 9380 and against its definitions, written out on integers."""

import json
from functools import cache
from itertools import product

import pytest

import mumford
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.graph.cut import Inversion, Operation, cut
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Op
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.constants import Mismatch
from mumford.compiler.language.loader import load
from mumford.compiler.roles.binding import instances_on
from mumford.dsl.diagnostics import MumfordError
from mumford.native import Call
from tests.features.harness import QUICKLY, Built, curve_file, slow
from tests.features.test_constant_time import run, under_valgrind
from tests.needs import shared


class Definitions:
    """Sections 6.6.2 and 6.7.1, and appendices D.1 and H."""

    def __init__(self, p):
        self.p = p

    def inv0(self, a):
        return pow(a, self.p - 2, self.p)

    def is_square(self, a):
        return pow(a, self.p // 2, self.p) < 2

    def sqrt(self, a, sign):
        p = self.p
        if p < 1000:
            root = next(x for x in range(p) if (x * x - a) % p == 0)
        elif p % 4 == 3:
            root = pow(a, (p + 1) // 4, p)
        else:
            root = pow(a, (p + 3) // 8, p)
            root = root if (root * root - a) % p == 0 else root * pow(2, p // 4, p) % p
        return root if root % 2 == sign else -root % p

    def non_squares(self):
        return (z % self.p for n in range(1, self.p) for z in (n, -n) if not self.is_square(z))

    def z_for_sswu(self, a, b):
        def g(x):
            return (x**3 + a * x + b) % self.p

        excluded = {self.p - 1, *map(g, range(self.p))}
        return next(
            (z for z in self.non_squares() if z not in excluded and self.is_square(g(b * self.inv0(z * a)))), None
        )

    def sswu(self, u, a, b, z):
        inverse = self.inv0(z * z * u**4 + z * u * u)
        x1 = -b * self.inv0(a) * (1 + inverse) if inverse else b * self.inv0(z * a)
        x = x1 if self.is_square(x1**3 + a * x1 + b) else z * u * u * x1
        return x % self.p, self.sqrt(x**3 + a * x + b, u % 2)

    def elligator2(self, u, j, k):
        z, c = next(self.non_squares()), j * self.inv0(k)

        def g(x):
            return x**3 + c * x * x + x * self.inv0(k * k)

        x1 = -c * self.inv0(1 + z * u * u) % self.p or -c
        x, sign = (x1, 1) if self.is_square(g(x1)) else (-x1 - c, 0)
        return x * k % self.p, self.sqrt(g(x), sign) * k % self.p

    def elligator2_edwards(self, u, a, d):
        j, k = 2 * (a + d) * self.inv0(a - d), 4 * self.inv0(a - d)
        scale, k = (self.sqrt(k, 0), 1) if self.is_square(k) else (1, k)
        s, t = self.elligator2(u, j, k)
        if t == 0 or s == self.p - 1:
            return 0, 1
        return scale * s * self.inv0(t) % self.p, (s - 1) * self.inv0(s + 1) % self.p


def affine(point, p):
    x, y, z = point[:3]
    assert len(point) == 3 or (x * y - z * point[3]) % p == 0
    return x * pow(z, -1, p) % p, y * pow(z, -1, p) % p


@pytest.mark.parametrize("p", [11, 13, slow(17), slow(19)])
@pytest.mark.parametrize(("name", "constants"), [("sswu", "ab"), ("elligator2", "AB"), ("elligator2_edwards", "ad")])
def test_every_input_on_many_tiny_curves(name, constants, p):
    field, rfc, formula, curves = PrimeField(p), Definitions(p), load([]).formula(name), 0
    for first, second in product(range(1, p), range(1, p, 3)):
        more = [rfc.z_for_sswu(first, second)] if name == "sswu" else []
        values = dict(zip(constants, (first, second), strict=True))
        if more == [None] or (name == "elligator2_edwards" and first in (second, p - second)):
            with pytest.raises(Mismatch):
                formula.bind(field, values=values)
            continue
        graph, curves = formula.bind(field, values=values), curves + 1
        for u in range(p):
            assert affine(*evaluate(graph, field, [(u,)]), p) == getattr(rfc, name)(u, first, second, *more), values
    assert curves >= p


SUITES = {
    "p256": ("p256_sswu", "sswu", "Projective"),
    "p384": ("p384_sswu", "sswu", "Projective"),
    "ed25519": ("ed25519_elligator2", "elligator2_edwards", "ExtendedEdwards"),
}


def suite(curve):
    """Its Z, and each u with its point."""
    data = json.loads(shared(f"rfc9380/{SUITES[curve][0]}.json").read_text())
    pairs = (pair for each in data["vectors"] for pair in zip(each["u"], (each["Q0"], each["Q1"]), strict=True))
    return int(data["Z"], 16), {int(u, 16): (int(point["x"], 16), int(point["y"], 16)) for u, point in pairs}


@cache
def instance(curve, name):
    return instances_on(load_curve(curve), [load([]).formula(name)])[0]


@pytest.mark.parametrize("curve", SUITES)
def test_the_formulas_give_the_vectors_with_one_power(curve):
    (z, vectors), bound = suite(curve), instance(curve, SUITES[curve][1])
    assert bound.constants["Z"] == z and len(vectors) == 10
    assert {u: affine(*evaluate(bound.graph, bound.field, [(u,)]), bound.field.p) for u in vectors} == vectors
    steps = cut(bound.graph, bound.field).steps
    long = [step.op for step in steps if isinstance(step, Operation) and step.op in (Op.POWER, Op.SQRT, Op.IS_SQUARE)]
    assert long == [Op.POWER] and not any(isinstance(step, Inversion) for step in steps)


@pytest.mark.slow
@pytest.mark.parametrize("curve", SUITES)
def test_the_code_gives_them_too_and_valgrind_is_silent(curve):
    (z, vectors), (_, name, system) = suite(curve), SUITES[curve]
    built = Built(curve, only=(name, f"point_from_{system}"), **QUICKLY)
    p, constants = built.curve.p, instance(curve, name).constants
    rfc = Definitions(p)
    exceptional = [0, 1, p - 1, *([rfc.sqrt(-rfc.inv0(z), 0)] if rfc.is_square(-z) else [])]
    arguments = (constants["a"], constants["b"], z) if name == "sswu" else (constants["a"], constants["d"])
    vectors |= {u: getattr(rfc, name)(u, *arguments) for u in exceptional}

    driver = under_valgrind(built)
    points = run(driver, [Call(name, [u], secret=["u"]) for u in vectors], declassify=False)
    assert [affine(point, p) for point in points] == list(vectors.values())
    encodings = [(0, built.group.encode(built.group.from_affine(point))) for point in vectors.values()]
    assert driver.run([Call(f"point_from_{system}", [point]) for point in points]) == encodings


def test_curve25519_is_the_montgomery_form_that_edwards25519_uses():
    bound, p = instance("x25519", "elligator2"), 2**255 - 19
    for u, (_, y) in suite("ed25519")[1].items():
        point = affine(*evaluate(bound.graph, bound.field, [(u,)]), p)
        assert point == Definitions(p).elligator2(u, 486662, 1) and (point[0] * (1 - y) - (1 + y)) % p == 0


def test_an_extension_has_its_own_z():
    """The curve that is isogenous to the G2 of BLS12-381, from section 8.8.2."""
    source = curve_file(load_curve("bls12_381").p, "y^2 = x^3 + 240*i*x + 1012*(1 + i)", 'extension = "i^2 + 1"')
    bound = instance(str(source), "sswu")
    field, i = bound.field, bound.field.variables["i"]
    assert bound.constants["Z"] == -(2 + i)
    for u in (0, i, 2 * i, 3 + i, 4):
        ((x, y, z),) = evaluate(bound.graph, field, [(u,)])
        assert y * y * z == x**3 + 240 * i * x * z * z + 1012 * (1 + i) * z**3
        assert field.is_odd(y / z) == field.is_odd(u)


def test_a_curve_file_can_give_z():
    equation = "y^2 = x^3 + x + 5"
    good = [
        z for z in range(2, 103) if load([]).formula("sswu").applies(PrimeField(103), values={"a": 1, "b": 5, "Z": z})
    ]
    assert good[len(good) // 2] != Definitions(103).z_for_sswu(1, 5)
    assert (
        instance(str(curve_file(103, equation, f'[constants]\nZ = "{good[len(good) // 2]}"')), "sswu").constants["Z"]
        == good[len(good) // 2]
    )
    with pytest.raises(MumfordError, match="`Z` cannot be 4: it is a square"):
        mumford.build(curve_file(103, equation, '[constants]\nZ = "4"'), only="sswu")


@pytest.mark.parametrize(
    ("curve", "name", "words"),
    [
        ("secp256k1", "sswu", "does not admit the simplified SWU map, since its a is 0"),
        ("y^2 = x^3 + x", "sswu", "since its b is 0"),
        ("y^2 = x^3 + x", "elligator2", "does not admit Elligator 2, since its A is 0"),
        ("p256", "elligator2", "the curve does not have this form"),
    ],
)
def test_a_curve_that_admits_no_map_is_refused(curve, name, words):
    with pytest.raises(MumfordError, match=words):
        mumford.build(curve_file(103, curve) if "=" in curve else curve, only=name)
