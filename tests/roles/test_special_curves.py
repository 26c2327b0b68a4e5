"""A formula is right on the curve that it is built for, or it is not used."""

import warnings
from random import Random

import pytest

import mumford
from mumford import MumfordError, MumfordWarning
from mumford.compiler.groups.cantor import IDENTITY, Divisor
from tests.features.harness import HOST, QUICKLY, Built, curve_file, scratch, slow, thorough

AFFINE = """
curve y^2 = x^3 + a*x + b
{assumption}
coordinates Mine(X, Y) {{ x = X; y = Y }}
formula add(P: Mine(x1, y1), Q: Mine(x2, y2)) -> (R: Mine(x3, y3)) computes R = P + Q
{{ Z2 = 1; k = {in_add}; l = k*(y2 - y1)/(k*(x2 - x1)); x3 = l^2 - x1 - x2; y3 = l*(x1 - x3) - y1 }}
formula dbl(P: Mine(x1, y1)) -> (R: Mine(x3, y3)) computes R = 2*P
{{ k = {in_double}; l = k*(3*x1^2 + {a})/(2*k*y1); x3 = l^2 - 2*x1; y3 = l*(x1 - x3) - y1 }}
"""

PROJECTIVE = """
curve y^2 = x^3 + a*x + b
{assumption}
coordinates Mine(X, Y, Z) {{ x = X/Z; y = Y/Z }}
formula add(P: Mine(x1, y1, Z1), Q: Mine(x2, y2, Z2)) -> (R: Mine(X3, Y3, Z3)) computes R = P + Q
{{
    k = {in_add}; u = y2*Z1 - y1*Z2; v = x2*Z1 - x1*Z2; w = u^2*Z1*Z2 - v^3 - 2*v^2*x1*Z2
    X3 = k*v*w; Y3 = k*(u*(v^2*x1*Z2 - w) - v^3*y1*Z2); Z3 = k*v^3*Z1*Z2
}}
formula dbl(P: Mine(x1, y1, Z1)) -> (R: Mine(X3, Y3, Z3)) computes R = 2*P
{{
    k = {in_double}; w = {a}*Z1^2 + 3*x1^2; s = y1*Z1; B = x1*y1*s; h = w^2 - 8*B
    X3 = 2*k*h*s; Y3 = k*(w*(4*B - h) - 8*y1^2*s^2); Z3 = 8*k*s^3
}}
"""

P61 = 2**61 - 1


def law_file(text):
    path = scratch() / "mine.law"
    path.write_text(text)
    return path


def formulas(template, in_double="1", in_add="1", assumption="", a="a"):
    """`in_double` and `in_add` are factors that cancel."""
    return law_file(template.format(in_double=in_double, in_add=in_add, assumption=assumption, a=a))


def build(*sources, **options):
    directory = scratch()
    mumford.build(sources, directory, target=HOST, **options)
    return next(path for path in directory.glob("*.h") if "_" not in path.stem).read_text().replace("\n * ", " ")


@pytest.mark.parametrize("only", [(), ("point_mul",)], ids=["kernel", "role"])
@pytest.mark.parametrize("p", [7, P61])
@pytest.mark.parametrize(("template", "cause"), [(AFFINE, "inverts 0"), (PROJECTIVE, "gives a zero denominator")])
@pytest.mark.parametrize("factor", ["a", "3*{p}"])
def test_a_factor_that_is_zero_on_the_curve_is_refused(factor, template, cause, p, only):
    source = formulas(template, in_double=factor.format(p=p))
    with pytest.raises(MumfordError, match=f"on this curve, `dbl` always {cause}"):
        build(curve_file(p, "y^2 = x^3 + 1"), source, coordinates="Mine", only=only)


def test_a_factor_that_is_zero_only_on_points_is_refused():
    with pytest.raises(MumfordError, match="`dbl` always inverts 0"):
        build(curve_file(P61, "y^2 = x^3 + 7"), formulas(AFFINE, in_double="y1^2 - x1^3 - b"))


def test_a_factor_that_is_zero_only_in_a_role_is_refused():
    with pytest.raises(MumfordError, match=r"`add` always gives a zero denominator on the inputs that scalar"):
        build("secp256k1", formulas(PROJECTIVE, in_add="(Z1 - 1)*(Z2 - 1)"), coordinates="Mine")


def test_below_256_a_kernel_that_is_never_right_gets_a_warning():
    with pytest.warns(MumfordWarning, match="`dbl` divides by zero on every point that was tried"):
        build(curve_file(251, "y^2 = x^3 + 7"), formulas(AFFINE, in_double="y1^2 - x1^3 - b"), only=("dbl",))


@pytest.mark.parametrize("p", [13, P61])
def test_each_setting_of_the_flags_is_tested(p):
    source = law_file("""
        curve y^2 = x^3 + a*x + b
        formula negate_if(f: flag, P: Jacobian(X, Y, Z)) -> (R: Jacobian(X3, Y3, Z3)) computes R = select(f, P, -P)
        { k = select(f, 1, -a); X3 = k^2*X; Y3 = k^3*select(f, Y, -Y); Z3 = k*Z }
    """)
    build(curve_file(p, "y^2 = x^3 + x + 1"), source, only=("negate_if",))
    with pytest.raises(MumfordError, match="`negate_if` always gives a zero denominator"):
        build(curve_file(p, "y^2 = x^3 + 7"), source, only=("negate_if",))


def test_kernels_of_one_system_take_the_same_root():
    source = law_file("""
        curve y^2 = x^3 + a*x + b
        constant c where c^2 = b
        coordinates Mine(X, Y) { x = X + c; y = Y }
        formula first(P: Mine(X, Y)) -> (R: Mine(X, N)) computes R = -P { N = -Y }
        formula second(P: Mine(X, Y)) -> (R: Mine(X, N)) computes R = -P constant s where s^2 = c { N = -Y*s^2/c }
    """)
    only = ("first", "second")  # modulo this prime, -3 has a root and 3 has none
    with pytest.raises(MumfordError, match="`first` and `second` take different values for `c`"):
        build(curve_file(P61, "y^2 = x^3 + x + 9"), source, only=only)
    assert "c = -3" in build(curve_file(P61, "y^2 = x^3 + x + 9", "[constants]\nc = -3"), source, only=only)


def test_a_kernel_is_tested_with_the_constants_that_are_set():
    source = formulas(AFFINE, in_double="a + 3")
    assert "Here a = 5." in build(source, prime=P61, set={"a": 5})
    with pytest.raises(MumfordError, match="`dbl` always inverts 0"):
        build(source, prime=P61, set={"a": -3})


def test_a_flawed_formula_yields_its_role_to_a_sound_one():
    source = law_file("""
        curve y^2 = x^3 + a*x + b
        formula cheap(P: Jacobian(X1, Y1, Z1)) -> (R: Jacobian(X3, Y3, Z3)) computes R = 2*P
        { Jacobian(X, Y, Z) = jacobian_dbl(P); X3 = a^2*X; Y3 = a^3*Y; Z3 = a*Z }
    """)
    with pytest.warns(MumfordWarning, match="`cheap` always gives a zero denominator, so it is left out of its role"):
        built = Built(curve_file(P61, "y^2 = x^3 + 7"), source, only=("point_mul",), **QUICKLY)
    assert "cheap" not in built.plan["roles"]["double"]["formulas"]
    built.expect_multiples(built.group.sample(Random(0), 1), built.random_scalars(3), ["point_mul"])


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["plain", "auto", "tradeoff", "products"])
@pytest.mark.parametrize("zero", ["a - a", f"a - a + {P61}"])
def test_rewriting_keeps_the_inverse_of_zero(schedule, zero):
    source = law_file(f"""
        formula k(a, b) -> (r) {{
            z = {zero}; s = (z*a - b*b)^2 + (z*b - b^2)*(b*a - z^2); t = a*(1/(z*z))
            u = (s - t)^2 - s^2; r = (s + u)^2 - s^2 - u^2 + s
        }}
    """)
    with pytest.warns(MumfordWarning, match="`k` always inverts 0"):
        field = mumford.load(source, prime=P61, schedule=schedule, target=HOST, cache=scratch())
    assert int(field.k(2, 3)) == 3**4 - 3**3 * 2


def test_the_header_and_the_build_state_a_change_of_model():
    source = law_file("curve y^2 = x^3 + a*x + b\nformula rhs(x) -> (r) { r = x^3 + a*x + b }")
    with pytest.warns(MumfordWarning, match=r"`rhs` is built for the image under \(x, y\) -> \(x \+ 1, y\)"):
        header = build(curve_file(P61, "y^2 = x^3 + 3*x^2 + x"), source, only=("rhs",))
    assert "the image under (x, y) -> (x + 1, y)" in header
    assert "Here a = -2, b = 1." in header
    assert "the image" not in build(curve_file(P61, "y^2 = x^3 + 3*x + 1"), source, only=("rhs",))


def test_the_header_gives_the_cost_of_the_source_and_the_failures_of_this_curve():
    (written,) = mumford.count(only=["complete_add_a3"])
    header = build("p384", only=("complete_add_a3",))
    assert f"where it costs {written.M}M" in header
    assert "order 2" not in header
    assert "order 2" in build(curve_file(P61, "y^2 = x^3 - 3*x"), only=("complete_add_a3",))


@pytest.mark.parametrize("root", [3, -3])
def test_conversions_take_the_root_that_the_curve_file_gives(root):
    source = law_file("""
        curve y^2 = x^3 + a*x + b
        constant c where c^2 = b
        coordinates Mine(X, Y) { x = X + c; y = Y }
        formula dbl(P: Mine(X1, Y1)) -> (R: Mine(X3, Y3)) computes R = 2*P
        { x1 = X1 + c; l = (3*x1^2 + a)/(2*Y1); x3 = l^2 - 2*x1; X3 = x3 - c; Y3 = l*(x1 - x3) - Y1 }
    """)
    built = Built(curve_file(P61, "y^2 = x^3 + x + 9", f"[constants]\nc = {root}"), source, **QUICKLY)
    point = built.group.sample(Random(0), 1)
    _, entered = built.native.call("point_to_Mine", built.curve.group.encode(point))
    doubled = built.native.call("dbl", entered)
    assert built.native.call("point_from_Mine", doubled) == (0, built.curve.group.encode(built.group.mul(2, point)))


def test_coordinates_that_cost_inversions_or_constant_time_are_announced():
    source = law_file("""
        curve y^2 = x^3 + a*x + b
        coordinates Inverted(U, V) { x = 1/U; y = V }
        formula add(P: Inverted(u1, y1), Q: Inverted(u2, y2)) -> (R: Inverted(u3, y3)) computes R = P + Q
        { x1 = 1/u1; x2 = 1/u2; l = (y2 - y1)/(x2 - x1); x3 = l^2 - x1 - x2; y3 = l*(x1 - x3) - y1; u3 = 1/x3 }
        formula dbl(P: Inverted(u1, y1)) -> (R: Inverted(u3, y3)) computes R = 2*P
        { x1 = 1/u1; l = (3*x1^2 + a)/(2*y1); x3 = l^2 - 2*x1; y3 = l*(x1 - x3) - y1; u3 = 1/x3 }
    """)
    curve = curve_file(P61, "y^2 = x^3 + x + 9")
    with pytest.warns(MumfordWarning) as caught:
        build(curve, source, coordinates="Inverted", **QUICKLY)
    inversions, timing = (warning.message.message for warning in caught)
    assert "each addition pays an inversion" in inversions and "leak the scalar" in timing
    build(curve, source, coordinates="Inverted", only=("dbl",))  # any warning would fail the test


def chord_and_tangent(first, second, a, p):
    if first is None or second is None:
        return first or second
    (x1, y1), (x2, y2) = first, second
    if x1 == x2 and (y1 + y2) % p == 0:
        return None
    slope = (3 * x1 * x1 + a) * pow(2 * y1, -1, p) if x1 == x2 else (y2 - y1) * pow(x2 - x1, -1, p)
    x3 = (slope * slope - x1 - x2) % p
    return x3, (slope * (x1 - x3) - y1) % p


def multiple(k, point, a, p):
    total = None
    for bit in f"{k:b}":
        total = chord_and_tangent(total, total, a, p)
        total = chord_and_tangent(total, point, a, p) if bit == "1" else total
    return total


def is_refused_or_right(rng):
    """Whether a random build succeeds. If it does, its multiples are right."""
    p = rng.choice([7, 7, 11, 13, 251, 257, 65537, P61])
    a, b = 0, 0
    while (4 * a**3 + 27 * b**2) % p == 0:
        a, b = rng.choice([0, 0, -3, rng.randrange(p)]), rng.choice([0, rng.randrange(p), rng.randrange(p)])
    factors = ["1", "1", "x1", "b + 1", "a", "b", "a + 3", "77", str(p), "y1^2 - x1^3 - b", "x1^7 - x1"]
    assumption, value_of_a = rng.choice(
        [("", "a")] * 4
        + [("a*b = 0", "a"), ("a*b = 0", "0"), ("a = 0", "0"), ("a*(a + 3) = 0", "a"), ("a*(a + 3) = 0", "(-3)")]
    )
    source = formulas(
        rng.choice([AFFINE, PROJECTIVE]),
        in_double=rng.choice(factors),
        in_add=rng.choice(["1", "1", "Z2 - 1", rng.choice(factors)]),
        assumption=assumption and f"assume {assumption}",
        a=value_of_a,
    )
    functions = ("point_mul", "point_mul_vartime")
    only = rng.choice([functions, (*functions, "add", "dbl")])
    curve = curve_file(p, f"y^2 = x^3 + {a % p}*x + {b}")
    try:
        with warnings.catch_warnings(action="ignore", category=MumfordWarning):
            built = Built(curve, source, coordinates="Mine", only=only, schedule=rng.choice(["plain", "auto"]))
    except MumfordError:
        return False

    def divisor(point):
        return Divisor((-point[0] % p,), (point[1],)) if point else IDENTITY

    for start in filter(None, (built.group.sample(rng, 1) for _ in range(6))):
        point = -start.u[0] % p, start.v[0]
        for k in (2, 3, *built.random_scalars(4, rng.random())):
            for function in functions:
                built.expect(divisor(multiple(k, point, a, p)), function, k, divisor(point))
    return True


@pytest.mark.parametrize("seeds", [range(6), slow(range(6, 40)), thorough(range(40, 200))], ids=["few", "more", "many"])
def test_every_build_is_refused_or_right(seeds):
    outcomes = [is_refused_or_right(Random(seed)) for seed in seeds]
    assert min(outcomes.count(True), outcomes.count(False)) >= len(outcomes) // 5
