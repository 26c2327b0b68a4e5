"""Inputs that have exposed faults in other people's field arithmetic, fed as values and as raw words."""

import itertools
import re
import subprocess

import pytest

from mumford import targets
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.dsl.diagnostics import MumfordError
from mumford.targets.target import Unit
from tests.backend.programs import NAMED_PRIMES, formula_graph
from tests.backend.running import PLATFORMS, Executable
from tests.needs import tool

FORMULAS = (
    "formula square_and_product(a, b) -> (s, m) { s = a^2; m = a*b }",
    "formula sum_and_difference(a, b) -> (s, d) { s = a + b; d = a - b }",
    "formula lazy_sums(a, b) -> (s, d) { s = a*b + a^2 + b^2; d = (a*b - 3*b^2)/2 }",
)
SELECTS = "formula f(a, b, bit: flag) -> (c, d) { c, d = swap(bit, a*b - a, (a + b)/2); c = 3*c - d^2 }"

# Words filled exactly (shifts by 0 or 64, Montgomery results beyond 2p), and partly reduced elements.
PRIMES = ("2^64-59", "2^127-1", "2^128-7689975", "2^255-19", "secp256k1", "secp256k1-order", "p256", "p256-order")
LOST_CARRY = 0x4AAAC91962056C84FBA7334E1A6BE678022181BAFD3AA878899B2346EE210F45


def notorious(storage):
    p = storage.p
    beyond_p = (1 << p.bit_length()) - p  # p - 1 plus this is a sum between p and 2^k
    values = {LOST_CARRY % p, LOST_CARRY % 2**128 % p, -65537 % p, p - 1, 0, 1, beyond_p % p, p // 2 + 1}
    return sorted(values | {x * storage.r % p for x in values} | {min(p, storage.bound), storage.bound})


@pytest.mark.parametrize("platform", ["x86-64", "x86-64-base", "aarch64", "c", "c32"])
@pytest.mark.slow
def test_notorious_operands(platform, tmp_path):
    suites = [
        (choose_storage(p), [Kernel(formula_graph(text, p), canonical=i == 1) for i, text in enumerate(FORMULAS)])
        for p in map(NAMED_PRIMES.get, PRIMES)
    ]
    executable = Executable(PLATFORMS[platform], suites, tmp_path)
    pairs = (
        (case, list(pair), 0, case % 2)
        for case, (storage, _) in enumerate(executable.cases)
        for pair in itertools.product(notorious(storage), repeat=2)
    )
    executable.check(list(pairs))


@pytest.mark.parametrize("platform", ["c", "c32"])
def test_the_checking_build_stops_at_a_broken_bound(platform, tmp_path):
    p = NAMED_PRIMES["2^127-1"]
    suite = choose_storage(p), [Kernel(formula_graph(FORMULAS[1], p))]
    with pytest.raises(subprocess.CalledProcessError, match="SIGABRT"):
        Executable(PLATFORMS[platform], [suite], tmp_path).check([(0, [p + 1, 0], 0, 0)])


def selecting_files(target):
    for number, name in enumerate(("2^61-1", "2^127-1", "2^255-19", "p256", "p256-order")):
        p = NAMED_PRIMES[name]
        yield from target.emit(Unit(f"u{number}", choose_storage(p), [Kernel(formula_graph(SELECTS, p))])).files.items()


def assert_straight(assembly):
    """No jump, branch or call in x86-64, AArch64 or RISC-V, but to the file's own routines."""
    assembly = re.sub(r"(call\w*|bl|jmp|tail)\s+u\d+_mf_.*", "", assembly)
    mnemonics = set(re.findall(r"^\s+([a-z][\w.]*)", assembly, re.MULTILINE))
    assert any("mul" in mnemonic for mnemonic in mnemonics)
    branch = re.compile(r"j\w*|call\w*|tail|b|bl|br|blr|b\.\w+|[ct]bn?z|b(eq|ne|lt|ge|gt|le)[uz]?")
    assert not [mnemonic for mnemonic in mnemonics if branch.fullmatch(mnemonic)]


@pytest.mark.parametrize("release", ["llc-14", "llc-19"])
@pytest.mark.parametrize("architecture", ["x86_64", "aarch64", "riscv64"])
def test_llc_adds_no_branch_or_library_call(release, architecture, monkeypatch):
    monkeypatch.setenv("LLC", tool(release))
    for name, text in selecting_files(targets.find("llvm", f"{architecture}-linux-gnu")):
        if name.endswith(".S"):
            assert_straight(text)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["c", "c32"])
@pytest.mark.parametrize("compiler", [["gcc"], ["clang"], ["clang", "--target=riscv64", "-march=rv64im"]], ids=" ".join)
def test_a_c_compiler_turns_no_mask_into_a_branch(target, compiler):
    source = "\n".join(text for _, text in selecting_files(targets.find(target)))
    command = [tool(compiler[0]), *compiler[1:], "-ffreestanding", "-O3", "-S", "-xc", "-", "-o", "-"]
    assembly = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert_straight(assembly)
    assert not re.search(r"^\s+(cmov|csel)", assembly, re.MULTILINE), "a select, which is a branch on other machines"


def test_a_missing_llc_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("LLC", raising=False)
    with pytest.raises(MumfordError, match="apt install llvm"):
        list(selecting_files(targets.find("llvm")))


def test_an_unknown_triple_is_named():
    tool("llc")
    with pytest.raises(MumfordError, match="cannot compile for abacus-linux"):
        list(selecting_files(targets.find("llvm", "abacus-linux")))
