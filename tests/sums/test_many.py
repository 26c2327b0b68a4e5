"""Sums of many products, by windows and by buckets, with and without lanes."""

import ctypes
import random
from functools import cache

import pytest

from mumford.native import Driver, Toolchain
from tests.batch.variants import LANES, require
from tests.features.harness import HOST, QUICKLY, STRICT, Built, curve_file, scratch, slow
from tests.needs import tool
from tests.package.sample import run
from tests.sums.cases import MSM, check_sums, expect_sum, patterns

# In groups this small, most batches of additions meet equal, opposite and special points.
TINY = {
    "genus 1": (1021, "5*y^2 = 3*x^3 + 2*x^2 + 7*x + 31", "scalar_bytes = 3"),
    "endomorphism": (43, "y^2 = x^3 + 7", "order = 31\nendomorphism = {x = 6}"),
    "long form": (43, "y^2 + x*y + 3*y = x^3 + 2*x^2 + 5", "scalar_bytes = 2"),
    "Edwards": (101, "x^2 + y^2 = 1 + 2*x^2*y^2", "scalar_bytes = 2"),
    "extension": (7, "y^2 = x^3 + i", 'extension = "i^2 + 1"\nscalar_bytes = 2'),
    "genus 2": (7, "2*y^2 = x^5 + 6*x^4 + 3*x^3 + 2*x^2 + 5*x + 4", "scalar_bytes = 2"),
    "genus 3": (11, "8*y^2 = 5*x^7 + x^6 + 5*x^5 + 9*x^4 + 4*x^3 + 8*x^2 + 2*x + 3", "scalar_bytes = 1"),
}


@cache
def tiny(name, target=HOST, **options):
    return Built(curve_file(*TINY[name]), target=target, only=MSM, **QUICKLY, **options)


def some_points(built):
    points = list(built.group.points())
    return points[:30] + random.Random(0).sample(points, min(len(points), 50))


@pytest.mark.parametrize("name", [name if name == "genus 1" else slow(name) for name in TINY])
def test_tiny_curves(name):
    check_sums(tiny(name), some_points(tiny(name)), [300, 1500])


@pytest.mark.slow
@pytest.mark.parametrize("target", LANES)
@pytest.mark.parametrize("name", ["genus 1", "Edwards", "extension", "genus 2"])
def test_tiny_curves_on_lanes(name, target):
    require(target)
    built = tiny(name, target, batch=True)
    assert any("lanes_mf_pair" in kernel for kernel in built.manifest["targets"][target]["kernels"])
    check_sums(built, some_points(built), [700])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bn254", {}),
        ("ed25519", {"coordinates": "ProjectiveEdwards"}),
        ("jac1271", {}),
        (curve_file("3*2^66 + 1", "y^2 = x^3 + x + 5"), {"target": "c-lanes", "batch": True}),
        ("bls12_381", {"target": "avx512", "batch": True}),
    ],
    ids=["endomorphism", "own coordinates", "genus 2", "Montgomery's form on lanes", "avx512"],
)
def test_large_curves(name, options):
    require(options.get("target"))
    built = Built(name, only=MSM, optimised=True, **QUICKLY, **options)
    check_sums(built, list(built.group.samples(3)), [])
    rng = random.Random(0)
    expect_sum(built, *next(patterns(built, list(built.group.samples(40)), 1000, rng)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::mumford.MumfordWarning")
def test_coordinates_that_cannot_hold_every_point(tmp_path):
    law = tmp_path / "slope.law"
    law.write_text("curve y^2 = x^3 + a*x + b\ncoordinates Slope(X, L, Z) { x = X/Z; y = L*X/Z^2 }\n")
    source = curve_file(101, "y^2 = x^3 + x + 4", "scalar_bytes = 2")
    built = Built(source, law, coordinates="Slope", only=MSM, **QUICKLY)
    points = list(built.group.points())
    check_sums(built, points, [300])
    for point in points:  # two of which have x = 0
        expect_sum(built, [2, *[0] * 299], [point] * 300)


@pytest.mark.slow
@pytest.mark.parametrize("only", ["point_msm_scratch_bytes", "scalar_is_reduced", ()])
def test_it_compiles_cleanly_alone_and_as_cpp(only):
    source = curve_file(*TINY["endomorphism"])
    built = Built(source, target="c", only=only, self_test=True, **QUICKLY)
    run(tool("gcc"), *STRICT, "-c", *built.directory.glob("*.c"), cwd=scratch())
    header = Built(source, target="c", only=only, single_header=True, **QUICKLY).directory / "toy.h"
    run(tool("g++"), "-x", "c++", "-Dtoy_IMPLEMENTATION", "-fsyntax-only", header)


def test_every_width_of_digit():
    built, rng = tiny("genus 1"), random.Random(1)
    points, sizes = some_points(built), [2**power for power in range(5, 14)]
    assert len({built.native.call("point_msm_scratch_bytes", n) for n in sizes}) >= 3
    for n in sizes:
        expect_sum(built, *next(patterns(built, points, n, rng)))


def test_scratch_for_some_is_enough_for_fewer():
    sizes = [tiny("genus 1").native.call("point_msm_scratch_bytes", n) for n in [*range(300), 2**20, 2**40, 2**64 - 1]]
    assert sizes == sorted(sizes)


@pytest.mark.parametrize("n", [3, 300])
def test_one_bad_point_spoils_the_sum(n):
    built = tiny("genus 1")
    scalars, good = [built.curve.encode_scalar(0)] * n, built.group.encode(some_points(built)[5])
    for place in (0, n // 2, n - 1):
        points = [good[:-1] + b"\xff" if i == place else good for i in range(n)]
        assert built.native.call(MSM, scalars, points) == (-1, bytes(len(good)))


def test_an_empty_sum_reads_no_pointer():
    out = ctypes.create_string_buffer(b"\xff" * 5, 5)
    assert tiny("genus 1").native.library[f"toy_{MSM}"](out, None, None, ctypes.c_size_t(0), None) == 0
    assert out.raw == bytes(5)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["genus 1", "Edwards"])
def test_it_stays_within_its_scratch(name):
    """The driver allocates exactly the bytes that are asked for."""
    built, rng = tiny(name, "c"), random.Random(2)
    driver = Driver(
        built.directory, Toolchain(flags=(*STRICT, "-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover"))
    )
    few = built.plan["msm"]["most_interleaved"]
    for n in (1, few, few + 1, 2000):
        expect_sum(built, *next(patterns(built, some_points(built), n, rng)), driver, alias={"out": "points"})


@pytest.fixture(scope="module")
def bound():
    return Built(curve_file(*TINY["genus 1"]), target="c", only=MSM, bindings="go,rust", self_test=True, **QUICKLY)


def bound_case(built):
    """Bytes, as both languages list them: a scalar, a point, and the sum of 200 such products."""
    point = some_points(built)[5]
    values = built.curve.encode_scalar(77), built.group.encode(point), built.group.encode(built.group.mul(15400, point))
    return [", ".join(map(str, value)) for value in values]


@pytest.mark.slow
def test_from_rust(bound, tmp_path):
    scalar, point, total = bound_case(bound)
    (bound.directory / "examples").mkdir()
    (bound.directory / "examples/sum.rs").write_text(f"""
        fn main() {{
            assert!(toy::self_test());
            let (scalars, points) = ([[{scalar}]; 200], [[{point}]; 200]);
            let mut scratch = vec![0; toy::point_msm_scratch_bytes(200) + 1];
            assert_eq!(toy::point_msm_vartime(&scalars, &points, &mut scratch[1..]), Ok([{total}]));
            assert!(std::panic::catch_unwind(|| toy::point_msm_vartime(&scalars, &points, &mut [0; 64])).is_err());
        }}""")
    run("cargo", "run", "--example", "sum", "--target-dir", tmp_path, cwd=bound.directory)


@pytest.mark.slow
def test_from_go(bound):
    scalar, point, total = bound_case(bound)
    (bound.directory / "go.mod").write_text("module toy\n\ngo 1.21\n")
    (bound.directory / "sum_test.go").write_text(f"""package toy
        import "testing"
        func TestSum(t *testing.T) {{
            scalars, points := make([][ScalarBytes]byte, 200), make([][PointBytes]byte, 200)
            for i := range points {{
                scalars[i], points[i] = [ScalarBytes]byte{{{scalar}}}, [PointBytes]byte{{{point}}}
            }}
            if sum, err := PointMsmVartime(scalars, points); err != nil || sum != [PointBytes]byte{{{total}}} {{
                t.Fatal(sum, err)
            }}
            if sum, err := PointMsmVartime(nil, nil); err != nil || sum[0] != 0 {{
                t.Fatal(sum, err)
            }}
        }}""")
    run("go", "test", cwd=bound.directory)
