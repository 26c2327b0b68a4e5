"""Libraries over extensions, against schoolbook arithmetic, with every bound asserted."""

import os
from pathlib import Path
from random import Random

import pytest

import mumford
from mumford.native import Call, Driver, Native, Toolchain
from tests.algebra.schoolbook import BLS12_381, PAIRING_TOWER, Schoolbook
from tests.backend.running import PLATFORMS
from tests.batch.variants import require
from tests.needs import tool
from tests.package.sample import STRICT, run
from tests.package.test_field_runtime import secret_calls

LAW = Path(__file__).with_name("extension.law")
CHECKED = (*STRICT, "-O0", "-Df_CHECK")
slow = pytest.mark.slow


def build(oracle, directory, sources=LAW, **options):
    return mumford.build(sources, directory, prime=oracle.p, extension=oracle.polynomials, name="f", **options)


def gaussian(p):
    return Schoolbook(p, Schoolbook(p), ((1,), (0,)))


def results(library, function, *columns):
    return library.run([Call(function, inputs) for inputs in zip(*columns, strict=True)])


def assert_arithmetic_agrees(library, oracle, values):
    zero, one, others = oracle.embedded(()), oracle.embedded((1,)), values[1:] + values[:1]
    for name in ("add", "sub", "mul"):
        assert results(library, f"fe_{name}", values, others) == list(map(getattr(oracle, name), values, others))
    assert results(library, "fe_neg", values) == list(map(oracle.neg, values))
    assert results(library, "fe_sqr", values) == list(map(oracle.mul, values, values))
    for name in ("fe_inv", "fe_inv_vartime"):
        products = map(oracle.mul, values, results(library, name, values))
        assert list(products) == [zero if a == zero else one for a in values]
        assert library.call(name, zero) == zero
    assert results(library, "fe_is_zero", values) == [a == zero for a in values]
    assert results(library, "fe_equal", values, others) == [a == b for a, b in zip(values, others, strict=True)]
    assert results(library, "fe_to_bytes", values) == list(map(oracle.encode, values))
    assert results(library, "fe_from_bytes", list(map(oracle.encode, values))) == [(0, a) for a in values]
    for place in range(oracle.degree):
        assert library.call("fe_from_bytes", oracle.encode((*one[:place], oracle.p, *one[place + 1 :]))) == (-1, zero)
    assert library.call("fe_from_u64", 2**64 - 1) == oracle.embedded((2**64 - 1,))
    assert library.call("fe_swap", values[0], others[0], 1) == (others[0], values[0])
    assert library.call("fe_mul", values[0], others[0], alias={"r": "b"}) == oracle.mul(values[0], others[0])


def assert_powers_agree(library, oracle, values):
    zero, one, units = oracle.embedded(()), oracle.embedded((1,)), oracle.size - 1
    assert results(library, "fe_conj", values) == list(map(oracle.conj, values))
    assert results(library, "fe_frobenius", values) == list(map(oracle.frobenius, values))
    symbols = [{zero: 0, one: 1}.get(oracle.power(a, units // 2), -1) for a in values]
    assert results(library, "fe_legendre", values) == results(library, "fe_legendre_vartime", values) == symbols
    for a, symbol, (status, root) in zip(values, symbols, results(library, "fe_sqrt", values), strict=True):
        assert (status, oracle.mul(root, root)) == ((-1, zero) if symbol < 0 else (0, a))
        assert next(filter(None, root), 0) % 2 == 0
    for a, (status, root) in zip(values, results(library, "fe_cbrt", values), strict=True):
        is_cube = units % 3 or oracle.power(a, units // 3) in (zero, one)
        assert (status, oracle.power(root, 3)) == ((0, a) if is_cube else (-1, zero))


def assert_formulas_agree(call, oracle, values):
    """`call` takes a function's name and a column for each input."""
    mul, add = oracle.mul, oracle.add
    a, b, c, d = (values[shift:] + values[:shift] for shift in range(4))
    assert call("det", a, b, c, d) == list(map(oracle.sub, map(mul, a, b), map(mul, c, d)))
    bits, i = [index % 2 for index in range(len(a))], oracle.embedded((0, 1))
    for x, y, bit, (r, s) in zip(a, b, bits, call("mixed", a, b, bits), strict=True):
        assert r == add(mul(oracle.conj(x), oracle.embedded(y[:1])), mul(oracle.embedded((1, 1)), mul(x, x)))
        quotient = oracle.sub(s, oracle.embedded((pow(y[0], oracle.p - 2, oracle.p),)))
        if any(add(x, i)):
            assert mul(quotient, add(x, i)) == (oracle.frobenius(x) if bit else x)
        else:
            assert not any(quotient)


def samples(oracle, count):
    """With the extremes, and with squares and cubes."""
    rng = Random(oracle.p)
    values = [oracle.embedded(()), (oracle.p - 1,) * oracle.degree, *(oracle.sample(rng) for _ in range(count))]
    return [*values, oracle.power(values[-1], 6), oracle.embedded((-1,)), oracle.embedded((0, -1))]


@pytest.mark.parametrize(
    ("p", "steps"),
    [(7, (2,)), pytest.param(7, (3,), marks=slow)],
    ids=str,
)
def test_every_element_of_a_tiny_field(p, steps, tmp_path):
    oracle = Schoolbook.random(p, steps, Random(p))
    build(oracle, tmp_path, target="c", self_test=True)
    library = Native(tmp_path, Toolchain(flags=CHECKED))
    assert_arithmetic_agrees(library, oracle, oracle.elements())
    assert_powers_agree(library, oracle, oracle.elements())
    assert_formulas_agree(lambda *call: results(library, *call), oracle, oracle.elements())
    assert library.library.f_self_test() == 0


@slow
@pytest.mark.parametrize(
    ("platform", "p", "steps", "layout"),
    [
        ("x86-64", 2**128 - 159, (2,), "montgomery64"),
        ("x86-64-base", 2**64 - 2**32 + 1, (2,), "plain64"),
        ("aarch64", 2**64 - 59, (2,), "private"),
        ("c", 11, (2, 3), "private"),
        ("c32", 2**31 - 1, (3,), "private"),
        ("llvm-x86-64", 2**130 - 5, (2,), "private"),
    ],
)
def test_random_towers_on_every_scalar_target(platform, p, steps, layout, tmp_path):
    oracle, platform = Schoolbook.random(p, steps, Random(p), largest=3), PLATFORMS[platform]
    (compiler, *flags), runner = platform.commands()
    build(oracle, tmp_path, target=platform.target, triple=platform.triple, layout=layout)
    library = Driver(tmp_path, Toolchain(compiler, (*flags, "-O0", "-Df_CHECK"), runner))
    assert_arithmetic_agrees(library, oracle, samples(oracle, 10))
    assert_powers_agree(library, oracle, samples(oracle, 2))
    assert_formulas_agree(lambda *call: results(library, *call), oracle, samples(oracle, 3))


@slow
@pytest.mark.parametrize(("target", "p"), [("c-lanes", 2**61 - 1), ("avx512", 2**128 - 173)])
def test_batches_on_lanes(target, p, tmp_path):
    require(target)
    oracle = gaussian(p)
    folder = build(oracle, tmp_path, target=target, only="det_batch,mixed_batch")
    assert "mf_lanes_det" in folder.manifest["targets"][target]["kernels"]
    library = Native(tmp_path, Toolchain(flags=CHECKED))

    def call(name, *columns):
        outputs = library.call(f"{name}_batch", *columns)
        return list(zip(*outputs, strict=True)) if isinstance(outputs, tuple) else outputs

    assert_formulas_agree(call, oracle, samples(oracle, 14))


@slow
@pytest.mark.parametrize(("cc", "steps"), [("gcc", (2,)), ("clang", (3,))], ids=str)
def test_no_branch_or_address_depends_on_a_secret(cc, steps, tmp_path):
    build(Schoolbook.random(2**31 - 1, steps, Random(0), largest=3), tmp_path, target="c")
    valgrind = (tool("valgrind"), "--quiet", "--error-exitcode=9")
    library = Driver(tmp_path, Toolchain(tool(cc), ("-gdwarf-4",), valgrind))
    calls = list(secret_calls(library.interface))
    library.run([call for call in calls if not call.function.endswith("_vartime")])
    with pytest.raises(mumford.MumfordError, match="depends on uninitialised value"):
        library.run([call for call in calls if call.function == "fe_inv_vartime"])


@slow
def test_go_and_rust_hold_an_element_of_many_words(tmp_path):
    options = {"prime": BLS12_381, "extension": PAIRING_TOWER[:2], "name": "f", "target": "c", "only": "fe_neg"}
    mumford.build([], tmp_path, bindings="go,rust", **options)
    (tmp_path / "go.mod").write_text("module example.com/f\n\ngo 1.20\n")
    run(tool("go"), "vet", ".", cwd=tmp_path, env=os.environ | {"CGO_CFLAGS": "-O0"})
    run(tool("rustc"), "--edition=2021", "--crate-type=lib", "--emit=metadata", "f.rs", cwd=tmp_path)
    assert "v: [u64; 36]" in (tmp_path / "f.rs").read_text()


def test_python_takes_coefficients_or_an_integer(tmp_path):
    library = mumford.load([], prime=7, extension="i^2 + 1", target="c", only="fe_mul", cache=tmp_path)
    assert library.fe_mul((2, 1), 3) == (6, 3)
    with pytest.raises(ValueError, match="has 2 coefficients, and not 3"):
        library.fe_mul((1, 2, 3), 1)


CONJUGATING = """
curve y^2 = x^3 + b
coordinates Mine(X, Y, Z) { x = X/Z; y = Y/Z }
formula double(P: Mine(X1, Y1, Z1)) -> (R: Mine(X3, Y3, Z3)) computes R = 2*P {
    w = 3*X1^2; s = Y1*Z1; B = X1*Y1*s; h = w^2 - 8*B; k = conj(Z1)*i
    X3 = 2*h*s*k; Y3 = (w*(4*B - h) - 8*Y1^2*s^2)*k; Z3 = 8*s^3*k
}
formula add(P: Mine(X1, Y1, Z1), Q: Mine(X2, Y2, 1)) -> (R: Mine(X3, Y3, Z3)) computes R = P + Q {
    u = Y2*Z1 - Y1; v = X2*Z1 - X1; A = u^2*Z1 - v^3 - 2*v^2*X1
    X3 = v*A; Y3 = u*(v^2*X1 - A) - v^3*Y1; Z3 = v^3*Z1
}
"""


@slow
def test_a_formula_that_conjugates_can_fill_a_role(tmp_path):
    (tmp_path / "mine.law").write_text(CONJUGATING)
    (tmp_path / "c.toml").write_text('name = "f"\np = 1019\nextension = "i^2 + 1"\nequation = "y^2 = x^3 + 3 + 5*i"')
    sources, only = [tmp_path / "c.toml", tmp_path / "mine.law"], "point_mul_vartime"
    mumford.build(sources, tmp_path / "f", coordinates="Mine", target="c", only=only, self_test=True)
    assert Native(tmp_path / "f", Toolchain(flags=CHECKED)).library.f_self_test() == 0
