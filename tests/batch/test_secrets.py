"""Batches under Valgrind with their scalars undefined, and under the sanitizers. Valgrind cannot run AVX-512, so
`c-lanes` stands in for that: it has the same drivers and the same lane programs."""

from pathlib import Path

import pytest

from mumford import MumfordError
from mumford.native import Call, Driver, Toolchain
from tests.batch import cases
from tests.batch.test_multiplications import SMALL, shipped, small
from tests.batch.variants import Batched
from tests.cores.bare import CORES, Program, first_difference, needs
from tests.cores.test_traces import FOR_INDICES
from tests.cores.test_traces import SMALL as SMALL_FILE
from tests.features.harness import HOST, STRICT, scratch, slow, thorough
from tests.features.test_wycheproof import sanitized
from tests.needs import tool

pytestmark = pytest.mark.slow

CASES = {"dh_batch": cases.dh_cases, "point_mul_batch": cases.point_cases, "kummer_mul_batch": cases.kummer_cases}


def under_valgrind(built, compiler):
    runner = (tool("valgrind"), "--quiet", "--error-exitcode=1", "--exit-on-first-error=yes")
    return Driver(built.directory, Toolchain(tool(compiler), STRICT, runner))


def check(built, driver):
    """A full group, one with inputs that go to the single function, and a part of one."""
    calls, answers = [], []
    for function in CASES.keys() & built.manifest["functions"]:
        ordinary, awkward = CASES[function](built)
        chosen = [*ordinary, *awkward[:3], *awkward[-8:], *ordinary[:3]]
        scalars, inputs, results, outputs = map(list, zip(*chosen, strict=True))
        calls.append(Call(function, (scalars, inputs), secret=["scalars"]))
        answers.append((min(results), outputs, results))
    assert calls and driver.run(calls) == answers


@pytest.mark.parametrize(
    ("name", "target", "compiler"),
    [
        *((name, HOST, "gcc") for name in ("x25519", "window", "surface")),
        *((name, "c-lanes", "gcc") for name in ("x25519", "window", "complete, genus 3")),
        thorough("surface", "c-lanes", "gcc"),
        *((name, "c-lanes", "clang") for name in ("line", "complete, genus 2")),
    ],
)
def test_no_branch_or_address_depends_on_a_scalar(name, target, compiler):
    built = (small if name in SMALL else shipped)(name, target)
    check(built, under_valgrind(built, compiler))


def test_a_branch_on_the_public_points_is_seen():
    built = small("line", HOST)
    scalar, point, _, _ = cases.point_cases(built)[0][0]
    with pytest.raises(MumfordError, match="depends on uninitialised value"):
        under_valgrind(built, "gcc").run([Call("point_mul_batch", ([scalar], [point]), secret=["points"])])


@pytest.mark.parametrize("name", ["line", "complete, genus 2"])
def test_no_access_passes_the_end_of_an_array(name):
    built = small(name, "c-lanes")
    check(built, sanitized(built))


@pytest.mark.parametrize(
    ("target", "core", "compiler", "level"),
    [
        ("c32", "cortex-m0", "clang-19", "-O2"),
        ("c32", "rv32imc", "gcc", "-O2"),
        slow("c-lanes", "rv32imc", "gcc", "-Os"),
    ],
)
def test_a_small_core_takes_one_path_for_all_scalars(target, core, compiler, level):
    built = Batched(SMALL_FILE, target, "point_mul")
    curve = built.curve
    points = [built.group.encode(curve.generator)] * 3
    triples = ([0, 0, 0], [curve.order, 1, curve.order - 1], built.random_scalars(3))
    runs = [[Call("point_mul_batch", (list(map(curve.encode_scalar, ks)), points))] for ks in triples]
    program = Program(built.directory, runs[0], CORES[core], compiler, (level,), scratch())
    assert needs(program.objects) <= FOR_INDICES
    results, traces = zip(*map(program.run, runs), strict=True)
    assert list(results) == [built.native.run(calls) for calls in runs]
    assert [first_difference(traces[0], trace) for trace in traces] == [None] * 3


@pytest.mark.parametrize("target", ["avx512", "c-lanes"])
def test_a_group_of_secrets_does_not_stay_on_the_stack(target):
    """Registers and spills may leave a few words, as in a single call. A buffer would leave all 32."""
    toolchain, main = Toolchain(tool("gcc")), Path(__file__).with_name("left_behind.c").read_text()
    program = toolchain.program(shipped("x25519", target).directory, main, scratch() / "left_behind")
    assert int(toolchain.run(program)) < 16
