"""Flags, roots and powers in built folders, against schoolbook arithmetic."""

import os
import random
from functools import cache
from itertools import islice
from pathlib import Path

import pytest

import mumford
from mumford.native import Call, Driver, Native, Toolchain
from tests.algebra.schoolbook import Schoolbook
from tests.batch.variants import require
from tests.features.harness import HOST, QUICKLY, STRICT, scratch, slow
from tests.needs import tool
from tests.package.sample import run

LAW = Path(__file__).with_name("flags.law")
ALIASES = {"tests": {}, "roots": {"r": "b", "s": "a"}, "powers": {"r": "b", "s": "a"}, "steps": {"r": "a"}}

MERSENNE = Schoolbook(2**61 - 1)
FIELDS = {
    "3 mod 4": MERSENNE,
    "5 mod 8": Schoolbook(2**255 - 19),
    "1 mod 2^32": Schoolbook(2**64 - 2**32 + 1),
    "quadratic": Schoolbook(1019, Schoolbook(1019), ((1,), (0,))),
    "quadratic, 1 mod 2^14": Schoolbook(8191, Schoolbook(8191), ((1,), (0,))),
    "cubic": Schoolbook.random(7, (3,), random.Random(0)),
}


class Oracle:
    def __init__(self, field):
        self.f, self.zero, self.one = field, field.embedded(()), field.embedded((1,))
        first = field.embedded((0,) * (field.below.degree if field.below else 0) + (1,))
        candidates = (field.add(first, field.embedded((step,))) for step in range(field.p))
        self.z = next(z for c in candidates for z in (c, field.neg(c)) if not self.is_square(z))

    def is_square(self, a):
        return self.f.power(a, self.f.size // 2) in (self.zero, self.one)

    def inv0(self, a):
        return self.f.power(a, self.f.size - 2)

    @staticmethod
    def sgn0(a):
        return next(filter(None, a), 0) % 2

    def is_root(self, root, a):
        return not self.sgn0(root) and self.f.mul(root, root) == (a if self.is_square(a) else self.zero)

    def agrees(self, function, a, b, c, results):
        f = self.f
        if function == "tests":
            mixed = (not c or a == self.zero) != bool(self.sgn0(b) and a != self.one)
            return results == (a == b, self.is_square(a), self.sgn0(b), mixed, c)
        if function == "powers":
            s = f.add(f.power(b, f.p // 2), f.power(self.inv0(a), 1000))
            return results == (f.mul(f.power(a, 2**252 - 3), b), s)
        if function == "steps":
            total = self.zero
            for number, (tested, other) in enumerate([(a, b)] * 4 + [(b, a)] * 4):
                total = f.add(total, f.embedded((number + 1,)) if tested == f.embedded((number % 4,)) else other)
            return results == (total,)
        (r, found, s), ratio = results, f.mul(a, self.inv0(b))
        r_is_right = r == self.inv0(b) if self.sgn0(self.inv0(f.add(a, b))) else self.is_root(r, a)
        s_is_right = self.is_root(s, ratio if self.is_square(ratio) else f.mul(self.z, ratio))
        return r_is_right and s_is_right and found == (self.is_square(ratio) and (b != self.zero or a == self.zero))


@cache
def folder(field, target, **options):
    require(target)
    directory, field = scratch(), FIELDS[field]
    options = {"prime": field.p, "extension": field.polynomials, "self_test": True, **options}
    mumford.build(LAW, directory, name="f", target=target, **options)
    return directory


def assert_agrees(library, field, secret=False, batches=True):
    """In single calls and in batches, with outputs that overwrite inputs."""
    field, rng = FIELDS[field], random.Random(0)
    oracle, small = Oracle(field), [field.embedded((number,)) for number in range(4)]
    cases = [(a, b, rng.randrange(2)) for a in small[:2] for b in small[:2]]
    cases += [(*rng.choices([*small, *(field.sample(rng) for _ in range(12))], k=2), c % 2) for c in range(15)]
    inputs = [[a if field.below else a[0], b if field.below else b[0], c + 2**63] for a, b, c in cases]

    calls = []
    for function, alias in ALIASES.items():
        names = [argument.name for argument in library.interface.arguments[function] if not argument.output]
        passed, hidden = [each[: len(names)] for each in inputs], names if secret else []
        calls += [Call(function, each, alias=alias, secret=hidden) for each in passed]
        arrays = [list(array) for array in zip(*passed, strict=True)]
        calls += [Call(f"{function}_batch", arrays, alias=alias or {"same": "c"}, secret=hidden)] * batches

    answers = iter(library.run(calls))
    for function in ALIASES:
        outputs = [argument for argument in library.interface.arguments[function] if argument.output]
        tuples = ((answer,) if len(outputs) == 1 else answer for answer in answers)
        singles = list(islice(tuples, len(cases)))
        assert not batches or list(zip(*next(tuples), strict=True)) == singles
        for case, values in zip(cases, singles, strict=True):
            pairs = zip(outputs, values, strict=True)
            results = tuple((x,) if output.is_element and not field.below else x for output, x in pairs)
            assert oracle.agrees(function, *case, results), (function, case)


@pytest.mark.parametrize(
    ("field", "target"),
    [
        ("3 mod 4", HOST),
        slow("5 mod 8", "avx512"),
        slow("1 mod 2^32", "c32"),
        slow("quadratic", "c-lanes"),
        slow("quadratic, 1 mod 2^14", HOST),
        slow("cubic", HOST),
    ],
)
def test_single_calls_batches_and_the_self_test(field, target):
    library = Native(folder(field, target, batch=True, **QUICKLY), Toolchain(flags=(*STRICT, "-O0", "-Df_CHECK")))
    assert_agrees(library, field)
    assert library.library.f_self_test() == 0


@pytest.mark.parametrize("field", ["1 mod 2^32", *map(slow, ["quadratic", "cubic"])])
def test_optimized_for_size(field):
    library = Native(folder(field, "c32", optimize="size"), Toolchain(flags=(*STRICT, "-O0", "-Df_CHECK")))
    assert_agrees(library, field, batches=False)
    assert library.library.f_self_test() == 0


def test_every_kernel_is_proved():
    directory = folder("3 mod 4", HOST, batch=True, **QUICKLY)
    (variant,) = mumford.prove(directory).variants
    (report,) = Native(directory, Toolchain(flags=("-O0",))).interface.manifest["targets"].values()
    assert variant.failures == () and len(variant.proved) == len(report["kernels"])


@pytest.mark.slow
def test_valgrind_sees_no_secret_branch_or_address():
    runner = (tool("valgrind"), "--quiet", "--error-exitcode=1", "--exit-on-first-error=yes")
    directory = folder("1 mod 2^32", "c-lanes", batch=True, **QUICKLY)
    assert_agrees(Driver(directory, Toolchain(tool("gcc"), ("-O2",), runner)), "1 mod 2^32", secret=True)


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["tradeoff", "products"])
def test_a_rewritten_form_keeps_its_flags_and_exponents(schedule, tmp_path):
    (tmp_path / "f.law").write_text(
        "formula f(a, b) -> (r, e: flag) { s = 2*a*b; t = (a + b)^2 - a^2 - b^2 + a*a\n"
        "e = sgn0(2*s); r = select(e, s^((p - 3)/4), t^(2^70)) + a^2 + b^2 }"
    )
    p = MERSENNE.p
    library = mumford.load(tmp_path / "f.law", prime=p, schedule=schedule, target=HOST, only="f", cache=tmp_path)
    for a, b in [(3, 5), (p - 3, 5)]:
        odd = 4 * a * b % p % 2
        power = pow(2 * a * b + a * a, 2**70, p) if odd else pow(2 * a * b, p // 4, p)
        assert library.f(a, b) == ((power + a * a + b * b) % p, odd)


RUST = """fn main() {
    let (one, two) = (f::fe_from_u64(1), f::fe_from_u64(2));
    let (same, _, odd, _, copy) = f::tests(&two, &one, 1);
    let (mut r, mut s, mut found) = ([one; 2], [one; 2], [7; 2]);
    f::roots_batch(&mut r, &mut found, &mut s, &[one, one], &[one, f::fe_neg(&one)]);
    println!("{same} {odd} {copy} {} {}", found[0], found[1]);
}
"""
GO = """package main

import ("fmt"; "example.com/use/f")

func main() {
	one, two := f.FeFromU64(1), f.FeFromU64(2)
	same, _, odd, _, copied := f.Tests(&two, &one, 1)
	_, found, _ := f.RootsBatch([]f.Fe{one, one}, []f.Fe{one, f.FeNeg(&one)})
	fmt.Println(same, odd, copied, found[0], found[1])
}
"""


@pytest.mark.slow
def test_rust_and_go_return_flags(tmp_path):
    options = {"only": "tests,roots,fe_from_u64,fe_neg", "batch": True, "bindings": "go,rust", **QUICKLY}
    mumford.build(LAW, tmp_path / "f", prime=MERSENNE.p, name="f", target="c", **options)
    (tmp_path / "go.mod").write_text("module example.com/use\n\ngo 1.20\n")
    (tmp_path / "main.go").write_text(GO)
    assert run("go", "run", ".", cwd=tmp_path, env=os.environ) == "0 1 1 1 0\n"
    (tmp_path / "f" / "examples").mkdir()
    (tmp_path / "f" / "examples" / "use.rs").write_text(RUST)
    assert run("cargo", "run", "--quiet", "--example", "use", cwd=tmp_path / "f") == "0 1 1 1 0\n"
