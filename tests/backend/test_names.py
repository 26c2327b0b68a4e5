"""A kernel's words carry the formula's names, whatever those are, and an edit to one line changes little else."""

import difflib
import random
import re
from functools import cache

import pytest

from mumford import targets
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.limbs.program import Program
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.targets.names import Tags, subroutine_names, word_names
from mumford.targets.target import Unit
from tests.backend.programs import P256, formula_graph, input_count, random_stored
from tests.backend.running import PLATFORMS, Executable

ADDITION = """formula add(X1, Y1, Z1, X2, Y2, Z2) -> (X3, Y3, Z3) {
    ZZ1 = Z1^2;  ZZ2 = Z2^2
    U1 = X1*ZZ2;  S1 = Y1*(Z2*ZZ2)
    H = X2*ZZ1 - U1
    r = Y2*(Z1*ZZ1) - S1
    HH = H^2;  HHH = H*HH;  V = U1*HH
    X3 = r^2 - HHH - 2*V
    Y3 = r*(V - X3) - S1*HHH
    Z3 = Z1*Z2*H
}"""
EDITS = {
    "a new line": ("    H = X2*ZZ1", "    W = X2 + Y2\n    H = W*ZZ1"),
    "a coefficient": ("ZZ1 - U1", "ZZ1 - 2*U1"),
    "a name": ("U1", "A"),
}
AWKWARD = [
    *("c", "x_0", "x_w1", "x_ptr", "x'", "xp", "xpx", "x_", "x__0", "_", "_1", "λ", "lambda", "é", "e", "ж"),
    *("int", "fn", "func", "mf", "mf64", "mf64_add", "v", "M_PI", "square", "redc", "u0_mf_c32_mf_square"),
]
STORAGE = choose_storage(P256)


@cache
def printed(text, target):
    """The lines of the bounds, the subroutines and the kernel."""
    (source,) = targets.find(target).emit(Unit("u", STORAGE, [Kernel(formula_graph(text, P256))])).files.values()
    return source[source.rindex("#ifdef u_CHECK") :].splitlines()


def awkward_kernel():
    """Each value is read twice, so that it stays a step. The output and an input are both spelled `rp`."""
    lines = (f"{name} = {before}^2 + {before}" for before, name in zip(["x", *AWKWARD], AWKWARD, strict=False))
    text = f"formula f(x, r') -> (rp) {{ {'; '.join(lines)}; rp = r'*{AWKWARD[-1]} }}"
    return Kernel(formula_graph(text, P256), rare=True)


def test_a_line_reads_like_the_formula():
    lines = [line.strip() for line in printed(ADDITION, "c")]
    start = next(i for i, line in enumerate(lines) if line.startswith("/* Y3.a = "))
    assert lines[start + 1] == "mf64 Y3_a_w1 = mf64_sub(&c, V_0, X3_0, 0);"
    assert not re.search(r"\b[wt]\d", "\n".join(lines))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("target", ["c", pytest.param("c32", marks=pytest.mark.slow)])
def test_an_edit_changes_a_small_share_of_the_lines(target, edit):
    """With running numbers, a new line changed more than half of those in `c`."""
    before, after = printed(ADDITION, target), printed(ADDITION.replace(*EDITS[edit]), target)
    kept = sum(block.size for block in difflib.SequenceMatcher(None, before, after).get_matching_blocks())
    assert 0 < len(after) - kept < 0.15 * len(after)


def test_every_word_has_a_name_of_its_own_that_suits_every_language():
    compiled = targets.find("c32").compile(awkward_kernel(), STORAGE)
    called = compiled.program.called()
    names = word_names(compiled)
    for name in names.values():
        assert re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*_([cw]?[0-9]+|ptr|flag)", name)
        assert "mf" not in name.split("_")
    assert {"square", "redc"} <= {subroutine.name.partition("_")[0] for subroutine in called}
    assert not {"M_PI_2", "square_0", "redc_0"} & set(names.values())
    assert {"x_0", "x_0_0", "xp_0", "xpx_0", "xpxx_0", "lambda_0", "lambdax_0", "int_0"} <= set(names.values())

    for program, given in [(compiled.program, names), *((each, subroutine_names(each)) for each in called)]:
        words = {word for instruction in program.instructions for word in instruction.outs if word}
        assert words | {word for _, word in program.reads()} <= given.keys()
        assert len(set(given.values())) == len(given)


@pytest.mark.parametrize("where", ["c32", pytest.param("llvm-x86-64", marks=pytest.mark.slow)])
def test_a_kernel_with_awkward_names_compiles_and_is_right(where, tmp_path):
    kernel, rng = awkward_kernel(), random.Random(0)
    stored = [random_stored(rng, STORAGE) for _ in range(input_count(kernel.graph))]
    Executable(PLATFORMS[where], [(STORAGE, [kernel])], tmp_path).check([(0, stored, 0, 0)])


def test_a_tag_is_lengthened_only_to_tell_two_things_apart():
    tags = Tags()
    names = ("sum_abc000000000", "sum_abc100000000", "half_abc200000000", "sum_abc000000000", "product_8x8")
    tagged = [tags.subroutine(Program(name, 32, [])) for name in names]
    assert tagged == ["sum_abc", "sum_abc1", "half_abc", "sum_abc", "product_8x8"]
    assert len({tags.bound(hi) for hi in range(500)}) == 500
