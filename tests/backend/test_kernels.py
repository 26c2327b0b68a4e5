"""Random programs over random and boundary primes agree with Python integers on every target."""

import random

import pytest

from mumford import targets
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.limbs.program import Opcode
from mumford.compiler.backend.representations.choose import choose_storage
from tests.backend.programs import NAMED_PRIMES, P256, formula_graph, random_kernels, random_prime
from tests.backend.running import PLATFORMS, Executable, check_interpreted
from tests.features.harness import thorough


@pytest.mark.parametrize("name", NAMED_PRIMES)
def test_the_limb_program_keeps_its_claims(name):
    rng, p = random.Random(name), NAMED_PRIMES[name]
    machines = [name for name in targets.DEFAULT if not targets.find(name).machine.is_vector]
    storage, kernels = random_kernels(rng, p, len(machines), 12 if p < 2**300 else 4)
    for target, kernel in zip(rng.sample(machines, len(kernels)), kernels, strict=True):
        check_interpreted(targets.find(target).compile(kernel, storage), storage, rng, 6)


def run_random(platform, folder, seed, primes, most_bits):
    rng = random.Random(f"{platform} {seed}")
    named = [p for p in NAMED_PRIMES.values() if p.bit_length() <= most_bits]
    chosen = [random_prime(rng, most_bits) if i % 3 else rng.choice(named) for i in range(primes)]
    suites = [random_kernels(rng, p, 2, 14 if p < 2**300 else 5) for p in chosen]
    Executable(PLATFORMS[platform], suites, folder, frame_pointer=seed % 2).check_random(rng, 40)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_compiled_kernels_agree_with_integers(platform, tmp_path):
    run_random(platform, tmp_path, 0, primes=6, most_bits=260)


@pytest.mark.slow
@pytest.mark.parametrize("platform", [thorough(name) if name == "c-on-32-bits" else name for name in PLATFORMS])
def test_compiled_kernels_agree_up_to_1024_bits(platform, tmp_path):
    run_random(platform, tmp_path, 1, primes=8, most_bits=1024)


@pytest.mark.parametrize("platform", ["c32", "llvm-arm"])
def test_a_large_kernel_calls_shared_routines(platform, tmp_path):
    body = "t = a;" + "t = t*b + a; t = t^2;" * 13
    storage, kernel = choose_storage(P256), Kernel(formula_graph(f"formula f(a, b) -> (t, b) {{ {body} }}", P256))
    where = PLATFORMS[platform]
    program = targets.find(where.target, where.triple).compile(kernel, storage).program
    assert not any(instruction.code is Opcode.MUL for instruction in program.instructions)
    assert len({routine.name for routine in program.called()}) < 12
    Executable(where, [(storage, [kernel])], tmp_path).check_random(random.Random(0), 10)


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["x86-64", thorough("aarch64")])
def test_a_frame_of_many_pages(platform, tmp_path):
    count, p = 2200, NAMED_PRIMES["2^127-1"]
    powers = "".join(f"t{i + 1} = t{i}*a;" for i in range(count))
    horner = "".join(f"r = r*t{i};" for i in reversed(range(count)))
    graph = formula_graph(f"formula f(a) -> (r) {{ t0 = a; {powers} r = t{count}; {horner} }}", p)
    executable = Executable(PLATFORMS[platform], [(choose_storage(p), [Kernel(graph)])], tmp_path)
    assert any("mf_allocated 3" in text for text in executable.files.values())
    executable.check_random(random.Random(0), 2)


@pytest.mark.parametrize("platform", ["x86-64", "c-on-32-bits", "c32", "llvm-arm"])
def test_odd_kernels(platform, tmp_path):
    """A flag that is simplified away, arithmetic on constants alone, and a name like that of another's data."""
    texts = (
        "formula f(bit: flag, a, b) -> (r, s) { k = select(bit, 2^200, 2^200); r = (k*k + 1)^2*a; s = a*b - r }",
        "formula f_constants(a) -> (r) { r = a/2 }",
    )
    suite = choose_storage(P256), [Kernel(formula_graph(text, P256)) for text in texts]
    Executable(PLATFORMS[platform], [suite], tmp_path).check_random(random.Random(0), 10)
