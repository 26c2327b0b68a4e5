"""Which batches a library gets, and how they look from Python, Rust and Go."""

import json
import re

import pytest

import mumford
from tests.features.harness import HOST, QUICKLY
from tests.package.sample import STRICT, run

DET = "formula det(a, b, c, n) -> (r) { r = a*n - b*c }\n"


def functions(sources, **options):
    folder = mumford.build(sources, name="f", target="c", **QUICKLY, **options)
    return json.loads(folder.files["f_manifest.json"])["functions"], folder.files["f.h"]


@pytest.fixture
def law(tmp_path):
    (tmp_path / "det.law").write_text(DET)
    return tmp_path / "det.law"


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({}, set()),
        ({"batch": True}, {"det_batch"}),
        ({"batch": True, "only": "det,fe_add"}, {"det_batch"}),
        ({"batch": True, "only": "fe_add"}, set()),
        ({"only": "det,jacobian_madd_batch"}, {"jacobian_madd_batch"}),
    ],
)
def test_the_option_or_a_name_asks_for_a_batch(law, options, wanted):
    offered, _ = functions(law, prime=101, **options)
    assert {name for name in offered if name.endswith("_batch")} == wanted
    assert "jacobian_madd" not in offered


def test_the_prototypes(law):
    _, header = functions(["x25519", law], only="point_mul_batch,dh_batch,det_batch")
    assert "#define f_POINT_MUL_CONSTANT_TIME 1" in header
    assert {" ".join(prototype.split()) for prototype in re.findall(r"f_API (\w+ f_\w+_batch[^;]*);", header)} == {
        "int f_point_mul_batch(uint8_t *out, const uint8_t *scalars, const uint8_t *points, size_t n, int *results)",
        "int f_dh_batch(uint8_t *out, const uint8_t *scalars, const uint8_t *u, size_t n, int *results)",
        "void f_det_batch(f_fe *r, const f_fe *a, const f_fe *b, const f_fe *c, const f_fe *n, size_t n_)",
    }


def test_a_batch_yields_to_a_formula_of_its_name(law):
    law.write_text(DET + "formula det_batch(a) -> (r) { r = a^2 }\nformula dh_batch(a) -> (r) { r = a^3 }\n")
    offered, _ = functions(["x25519", law], only="det,det_batch,dh,dh_batch", batch=True, self_test=True)
    counts = {name: len(function["arguments"]) for name, function in offered.items() if "batch" in name}
    assert counts == {"det_batch": 2, "det_batch_batch": 3, "dh_batch": 2, "dh_batch_batch": 3}


def test_a_formula_named_like_a_batch_needs_nothing_of_the_curve(law):
    law.write_text("formula dh_batch(a) -> (r) { r = a^3 }")
    assert len(functions(["p256", law], only="dh_batch")[0]["dh_batch"]["arguments"]) == 2


def test_a_batch_that_the_curve_lacks_says_why():
    with pytest.raises(mumford.MumfordError, match="`dh_batch`, which needs `dh = "):
        mumford.build("p256", only="dh_batch")


def test_from_python(law, tmp_path):
    library = mumford.load(law, prime=101, batch=True, target=HOST, cache=tmp_path)
    assert library.det_batch([1, 5], [2, 6], [3, 7], [4, 9]) == [99, 3]
    assert library.det_batch([1], [2], [3], [4], 1) == [99]
    with pytest.raises(ValueError, match="needs a list of 2 for b, and got 1"):
        library.det_batch([1, 5], [2], [3, 7], [4, 9])
    with pytest.raises(ValueError, match="needs a list of 2 for a, and got 1"):
        library.det_batch([1], [2], [3], [4], 2)
    with pytest.raises(TypeError, match="det_batch needs a list for a, and got int"):
        library.det_batch(1, 2, 3, 4)


RUST = """
use f::*;

fn main() {
    let (scalars, mut u) = ([[7; 32]; 10], [[9; 32]; 10]);
    u[4] = [0; 32];
    let (mut out, mut results) = ([[1; 32]; 10], [1; 10]);
    assert_eq!(dh_batch(&mut out, &scalars, &u, Some(&mut results)), Err(Error));
    assert_eq!((out[9], out[4], results[9], results[4]), (dh(&scalars[9], &u[9]).unwrap(), [0; 32], 0, -1));
    assert_eq!(dh_batch(&mut out[..4], &scalars[..4], &u[..4], None), Ok(()));
    assert!(std::panic::catch_unwind(|| dh_batch(&mut [[0; 32]], &scalars, &u, None)).is_err());
    assert!(std::panic::catch_unwind(|| dh_batch(&mut [[0; 32]; 10], &scalars, &u, Some(&mut [0]))).is_err());

    let (x, y, mut r) = ([fe_from_bytes(&u[0]).unwrap(); 2], [Fe::default(); 2], [Fe::default(); 2]);
    choose_batch(&mut r, &[0, 1], &x, &y);
    println!("{} {}", fe_to_bytes(&r[0])[0], fe_to_bytes(&r[1])[0]);
}
"""

GO = """package main

import (
	"fmt"

	"example.com/use/f"
)

func main() {
	scalars, u := [][32]byte{{7}, {7}, {7}}, [][32]byte{{9}, {0}, {9}}
	out, results, err := f.DhBatch(scalars, u)
	single, _ := f.Dh(&scalars[2], &u[2])
	_, _, none := f.DhBatch(nil, nil)
	x, _ := f.FeFromBytes(&u[0])
	r := f.ChooseBatch([]uint64{0, 1}, []f.Fe{x, x}, make([]f.Fe, 2))
	fmt.Println(out[2] == single, results, err == f.ErrInvalid, none, f.FeToBytes(&r[0])[0], f.FeToBytes(&r[1])[0])
	defer func() { fmt.Println(recover()) }()
	f.DhBatch(scalars, u[:2])
}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Holds the folder `f`, which has every variant."""
    root = tmp_path_factory.mktemp("project")
    (root / "choose.law").write_text("formula choose(bit: flag, make, b) -> (r) { r = select(bit, make, b) }")
    options = {"only": "dh,choose", "batch": True, "self_test": True, "bindings": "go,rust"}
    mumford.build(["x25519", root / "choose.law"], root / "f", name="f", **options)
    return root


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_default_folder_builds_cleanly_and_passes_its_self_test(project, compiler):
    run(compiler, "-O2", *STRICT, "-Df_SELF_TEST_MAIN", *project.glob("f/*.[cS]"), "-o", project / "self_test")
    assert "passed" in run(project / "self_test")


@pytest.mark.slow
def test_from_rust(project):
    (project / "src").mkdir()
    (project / "src/main.rs").write_text(RUST)
    manifest = '[package]\nname = "user"\nedition = "2021"\nversion = "0.1.0"\n[dependencies]\nf = { path = "f" }\n'
    (project / "Cargo.toml").write_text(manifest)
    assert run("cargo", "run", cwd=project) == "9 0\n"


@pytest.mark.slow
def test_from_go(project):
    (project / "go.mod").write_text("module example.com/use\n\ngo 1.20\n")
    (project / "main.go").write_text(GO)
    printed = run("go", "run", ".", cwd=project)
    assert printed == "true [0 -1 0] true <nil> 9 0\nf: the slices must be equally long\n"
