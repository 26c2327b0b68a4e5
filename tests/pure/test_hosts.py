"""What a host's maintainer checks: the linters, other architectures, branches, the interface and the refusals."""

import platform
import re

import pytest

import mumford
from mumford import MumfordError
from tests.needs import tool
from tests.pure.running import LANGUAGES, run
from tests.pure.test_field import FORMULAS

slow = pytest.mark.slow

# Names that are keywords or already taken in one language, and a comment that gofmt would like to rewrite.
AWKWARD = """
curve y^2 = x^3 + A*x + B

# Points [X:Y:Z] of <T>, see https://example.org/a, in the ''usual'' ```
# - way
#
# +build ignore
coordinates Option(type, func, Self) { x = type/Self; y = func/Self }

# ''Quotes'' and `ticks`, */ and
#   - a list
#   1. and another
formula match(P: Option(fn, c, zero), bits, range, go: flag) -> (R: Option(len, err, status), impl)
    computes R = P
{
    len = fn/zero; err = c/zero; status = 1; impl = select(go, 1/bits, range)
}
formula power(make, uint16, FE_BYTES, foo: flag) -> (r, s: flag) { r = make^(p - 2)*uint16/FE_BYTES; s = foo xor foo }

coordinates mf(X, Y) { x = X; y = Y }
coordinates bool(X, Y) { x = X; y = Y }
formula same(P: mf(X, Y)) -> (R: bool(X, Y)) computes R = P {}
formula unread(a, λ, b: flag) -> (r) { r = 3*a^2 }
"""
BUILDS = {
    "mont": {"prime": 2**192 - 2**64 - 1, "layout": "montgomery64"},
    "word": {"prime": 2**61 - 1},
    "tower": {"prime": 2**127 - 1, "extension": "i^2 + 1", "layout": "plain64"},
    "small": {"prime": 2**127 - 1, "extension": "i^2 + 1", "optimize": "size"},
}


def build_all(language, directory):
    (directory / "mine.law").write_text(AWKWARD + FORMULAS, encoding="utf-8")
    for name, options in BUILDS.items():
        mumford.build(directory / "mine.law", directory / name, name=name, target=language, self_test=True, **options)
    mumford.build("p256", directory / "build", name="build", target=language, only="fe_neg")


RUST_USER = """
const NINE: mont::Fe = mont::fe_sqr(&mont::fe_from_u64(3));

fn main() {
    assert!(mont::self_test() && word::self_test() && tower::self_test() && small::self_test());
    assert_eq!(mont::fe_to_bytes(&NINE)[0], 9);
}
"""


@slow
def test_cargo_finds_nothing_to_say_and_constants_are_computed_while_compiling(tmp_path):
    tool("cargo-clippy")
    build_all("rust", tmp_path)
    dependencies = "".join(f'{name} = {{ path = "{name}" }}\n' for name in (*BUILDS, "build"))
    package = '[package]\nname = "user"\nedition = "2021"\n[[bin]]\nname = "user"\npath = "main.rs"\n[workspace]\n'
    (tmp_path / "Cargo.toml").write_text(f"{package}[dependencies]\n{dependencies}")
    (tmp_path / "main.rs").write_text(RUST_USER.lstrip())
    run("cargo", "clippy", "--offline", "--workspace", "--", "-D", "warnings", cwd=tmp_path)
    run("cargo", "fmt", "--all", "--check", cwd=tmp_path)
    run("cargo", "run", "--offline", cwd=tmp_path)
    run("cargo", "doc", "--offline", "--package=word", cwd=tmp_path, RUSTDOCFLAGS="-Dwarnings")
    assert "forbid(unsafe_code)" in (tmp_path / "mont/mont_crate.rs").read_text()


GO_USER = """package main

import (
	"fmt"
	"testing"

	"example.com/use/mont"
	"example.com/use/small"
	"example.com/use/tower"
	"example.com/use/word"
)

func main() {
	for _, test := range []func() bool{mont.SelfTest, word.SelfTest, tower.SelfTest, small.SelfTest} {
		fmt.Println(test(), testing.AllocsPerRun(2, func() { test() }))
	}
}
"""


@slow
def test_go_finds_nothing_to_say_and_allocates_nothing(tmp_path):
    build_all("go", tmp_path)
    (tmp_path / "go.mod").write_text("module example.com/use\n\ngo 1.21\n")
    (tmp_path / "main.go").write_text(GO_USER)
    assert run("gofmt", "-d", ".", cwd=tmp_path) == ""
    run("go", "vet", "./...", cwd=tmp_path)
    assert run("go", "run", ".", cwd=tmp_path, CGO_ENABLED="0") == "true 0\n" * len(BUILDS)
    for system, architecture in (("linux", "amd64"), ("linux", "arm"), ("js", "wasm")):
        packages = (f"./{name}" for name in BUILDS)
        run("go", "build", *packages, cwd=tmp_path, CGO_ENABLED="0", GOOS=system, GOARCH=architecture)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_self_test_notices_a_wrong_kernel(language, tmp_path):
    folder = mumford.build([], prime=2**127 - 1, name="main_", target=language, only="fe_mul", self_test=True)
    (source,) = (folder.files[name] for name in folder.manifest["targets"][language]["files"])
    answers = []
    for text in (source, source.replace("b_ptr.v[1]", "b_ptr.v[0]")):
        if language == "rust":
            (tmp_path / "main.rs").write_text(text + 'fn main() { print!("{}", self_test()) }')
            run("rustc", "--edition=2021", "main.rs", cwd=tmp_path)
        else:
            text = text.replace("package main_", 'package main\nimport "fmt"')
            (tmp_path / "main.go").write_text(text + "func main() { fmt.Print(SelfTest()) }")
            run("go", "build", "main.go", cwd=tmp_path)
        answers.append(run(tmp_path / "main", cwd=tmp_path))
    assert answers == ["true", "false"]


# Branches

KERNELS = {
    "p256": "complete_add_a3,jacobian_dbl_a3,fe_add,fe_sub,fe_neg,fe_mul,fe_sqr",
    "secp256k1": "jacobian_madd,fe_add,fe_sub,fe_neg,fe_mul",
    "jac1271": "DBL,fe_add,fe_sub,fe_neg",
    "ed25519": "fe_add,fe_sub,fe_neg,fe_mul",
    "p521": "jacobian_dbl_a3,fe_sub,fe_neg",
}


def kernels_in(source):
    return re.findall(r"^(?:const fn|func) (\w+)\(\w+_(?:ptr|flag)\b", source, re.MULTILINE)


@pytest.fixture
def on_x86():
    if platform.machine() != "x86_64":
        pytest.skip("needs an x86-64 processor")


@slow
@pytest.mark.usefixtures("on_x86")
@pytest.mark.parametrize("curve", KERNELS)
def test_rust_kernels_have_no_branch(curve, tmp_path):
    source = mumford.build(curve, name="f", target="rust", only=KERNELS[curve]).files["f.rs"]
    kernels = kernels_in(source)
    for kernel in kernels:
        source = source.replace(f"const fn {kernel}(", f"#[no_mangle] pub const fn {kernel}(")
    (tmp_path / "f.rs").write_text(source)
    run("rustc", "--edition=2021", "--crate-type=lib", "-Copt-level=3", "--emit=asm", "f.rs", cwd=tmp_path)
    assembly = (tmp_path / "f.s").read_text()
    assert len(kernels) > 3
    for kernel in kernels:
        code = assembly.partition(f"\n{kernel}:\n")[2].partition(".cfi_endproc")[0]
        assert "\tret" in code and re.findall(r"^\t(j\w+|call\w*)", code, re.MULTILINE) == [], kernel


@slow
@pytest.mark.usefixtures("on_x86")
@pytest.mark.parametrize("curve", ["secp256k1", "p384"])
def test_rust_branches_on_words_only_to_refuse_them(curve, tmp_path):
    source = mumford.build(curve, name="f", target="rust", only="fe_neg", layout="montgomery64").files["f.rs"]
    user = "#[no_mangle] pub fn user(a: &Fe) -> Fe { Fe::from_words(a.to_words()).unwrap() }"
    (tmp_path / "f.rs").write_text(source + user)
    run("rustc", "--edition=2021", "--crate-type=lib", "-Copt-level=3", "--emit=asm", "f.rs", cwd=tmp_path)
    code = (tmp_path / "f.s").read_text().partition("\nuser:\n")[2].partition(".cfi_endproc")[0]
    assert len(re.findall(r"^\tj(?!mp)", code, re.MULTILINE)) == 1


@slow
@pytest.mark.parametrize("curve", KERNELS)
def test_go_kernels_branch_only_to_grow_the_stack(curve, tmp_path):
    source = mumford.build(curve, name="f", target="go", only=KERNELS[curve]).files["f_pure.go"]
    (tmp_path / "f.go").write_text(source)
    run("go", "build", "-o", "f.a", "f.go", cwd=tmp_path, GOARCH="amd64")
    listing = run("go", "tool", "objdump", "f.a", cwd=tmp_path)
    functions = dict(re.findall(r"^TEXT \S*?\.(\w+)\(SB\)(.*?)(?=^TEXT|\Z)", listing, re.MULTILINE | re.DOTALL))
    assert len(kernels_in(source)) > 3
    for kernel in kernels_in(source):
        _, _, body = functions[kernel].rpartition("PUSHQ BP")  # the stack is checked before the frame is made
        assert "RET" in body and re.findall(r"\tJ(?!MP)\w+", body) == [], kernel


SECRETS = """
mod f;
extern "C" { fn malloc(size: usize) -> *const u64; }
fn main() {
    // Valgrind takes fresh memory to be undefined, and reports a branch or an address that depends on it.
    let words: [u64; 3] = unsafe { std::hint::black_box(malloc(24)).cast::<[u64; 3]>().read_volatile() };
    let (mut a, mut b) = (f::fe_from_u64(words[0]), f::fe_from_u64(words[1]));
    f::fe_swap(&mut a, &mut b, words[2]);
    std::hint::black_box((f::ratios(&a, &b, &a), f::tests(&a, &b, words[2]), f::fe_select(&a, &b, words[2])));
    std::hint::black_box((f::fe_inv(&a), f::fe_legendre(&a), f::fe_equal(&a, &b), f::fe_to_bytes(&a)));
    if std::env::args().len() > 1 && f::fe_is_zero(&a) == 1 {
        println!("a leak on purpose");
    }
}
"""


@slow
@pytest.mark.parametrize(
    "field",
    [{"prime": 2**224 - 2**96 + 1}, {"prime": 2**31 - 1, "extension": "i^2 + 1"}],
    ids=["P-224", "an extension"],
)
def test_no_branch_or_address_of_the_rust_depends_on_a_secret(field, tmp_path):
    (tmp_path / "mine.law").write_text(FORMULAS)
    mumford.build(tmp_path / "mine.law", tmp_path, name="f", target="rust", **field)
    (tmp_path / "main.rs").write_text(SECRETS)
    run("rustc", "--edition=2021", "-Copt-level=3", "main.rs", cwd=tmp_path)
    run("valgrind", "--quiet", "--error-exitcode=1", "./main", cwd=tmp_path)
    with pytest.raises(AssertionError, match="depends on uninitialised"):
        run("valgrind", "--quiet", "--error-exitcode=1", "./main", "leak", cwd=tmp_path)


# The interface


@pytest.mark.parametrize(("language", "bound", "pure"), [("rust", "f.rs", "f.rs"), ("go", "f_cgo.go", "f_pure.go")])
def test_the_signatures_are_those_of_the_bindings(language, bound, pure, tmp_path):
    def declarations(text):
        public = r"^ {0,4}pub (?:const (?=fn))?(?!fn f_)(.*)|^(?:func|type|const|var) ((?:\(a \*Fe\) )?[A-Z].*)"
        found = ("".join(groups) for groups in re.findall(public, text.partition("// ---- All")[0], re.MULTILINE))
        return sorted(line.replace("f: invalid", "") for line in found)

    (tmp_path / "mine.law").write_text(AWKWARD.partition("formula power")[0] + FORMULAS, encoding="utf-8")
    options = {"prime": 103, "name": "f", "layout": "plain64", "self_test": True}
    ours = declarations(mumford.build(tmp_path / "mine.law", target=language, **options).files[pure])
    theirs = declarations(mumford.build(tmp_path / "mine.law", target="c", bindings=language, **options).files[bound])
    assert ours == theirs and len(ours) > 25


WORDS = {
    "rust": """
fn main() {
    let p = [u64::MAX, u64::MAX >> 1];
    let two = f::Fe::from_words([2, 0, 0, 0]).unwrap();
    let refused = [[p[0], p[1], 0, 0], [0, 0, p[0], p[1]], [0, 0, 0, 1 << 63]].map(|x| f::Fe::from_words(x).is_err());
    let largest = f::Fe::from_words([p[0] - 1, p[1], p[0] - 1, p[1]]).is_ok();
    print!("{:?} {}", f::fe_sqr(&two).to_words(), largest && refused == [true; 3]);
}""",
    "go": """package main
import ("fmt"; "strings"; "example.com/use/f")
func main() {
    const low, high = 1<<64 - 1, 1<<63 - 1
    var two, other f.Fe
    right := two.SetWords(&[4]uint64{2}) == nil && other.SetWords(&[4]uint64{low - 1, high, low - 1, high}) == nil
    for _, words := range [][4]uint64{{low, high}, {0, 0, low, high}, {0, 0, 0, high + 1}} {
        right = right && two.SetWords(&words) == f.ErrInvalid
    }
    square := f.FeSqr(&two)
    fmt.Print(strings.ReplaceAll(fmt.Sprint(square.Words()), " ", ", "), " ", right)
}""",
}


@slow
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("is_pure", [True, False], ids=["pure", "bindings"])
def test_elements_convert_from_and_to_words(language, is_pure, tmp_path):
    how = {"target": language} if is_pure else {"target": "c", "bindings": language}
    field = {"prime": 2**127 - 1, "extension": "i^2 + 1", "layout": "plain64"}
    mumford.build([], tmp_path / "f", name="f", only="fe_sqr", **field, **how)
    if language == "rust":
        package = '[package]\nname = "user"\nedition = "2021"\n[[bin]]\nname = "user"\npath = "main.rs"\n'
        (tmp_path / "Cargo.toml").write_text(package + '[dependencies]\nf = { path = "f" }\n')
        (tmp_path / "main.rs").write_text(WORDS[language])
        printed = run("cargo", "run", "--quiet", cwd=tmp_path)
    else:
        (tmp_path / "go.mod").write_text("module example.com/use\n\ngo 1.21\n")
        (tmp_path / "main.go").write_text(WORDS[language])
        assert run("gofmt", "-d", "f", cwd=tmp_path) == ""
        printed = run("go", "run", ".", cwd=tmp_path)
    assert printed == "[4, 0, 0, 0] true"


def test_the_private_layout_shows_no_words():
    assert "from_words" not in mumford.build([], prime=103, name="f", target="rust", only="fe_add").files["f.rs"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("wish", [{"only": "fe_mul,point_mul"}, {"only": "dh"}, {"methods": "all"}, {"window": 3}])
def test_scalar_multiplication_is_left_to_the_bindings(language, wish):
    with pytest.raises(MumfordError, match="holds only the field and formulas") as raised:
        mumford.build("x25519", target=language, **wish)
    assert f"--bindings {language}" in raised.value.hint


@pytest.mark.parametrize("wish", [{"batch": True}, {"bindings": "rust"}, {"single_header": True}])
def test_options_for_c_are_refused(wish):
    with pytest.raises(MumfordError, match="is for a folder of C"):
        mumford.build([], prime=103, target="rust", **wish)


def test_only_build_takes_a_pure_target():
    with pytest.raises(MumfordError, match="only `build` takes the target go"):
        mumford.load([], prime=103, target="go")


def test_the_prover_says_that_it_has_nothing_to_prove(tmp_path):
    mumford.build([], tmp_path, prime=103, name="f", target="rust", only="fe_add")
    with pytest.raises(MumfordError, match="no assembly that can be proved"):
        mumford.prove(tmp_path)


def test_one_folder_can_change_its_language(tmp_path):
    for target in ("c", "rust", "go"):
        folder = mumford.build([], tmp_path, prime=103, name="f", target=target, only="fe_add")
        assert sorted(path.name for path in tmp_path.iterdir()) == sorted(folder.files)
