"""Random programs over random and boundary primes agree with Python integers, in Rust and in Go."""

import random
from dataclasses import replace

import pytest

from mumford.building.pure import assemble_pure
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.features.field import field_component
from mumford.compiler.features.parts import Argument, Component, Design, Forward, Function, Routine, Struct
from mumford.compiler.options import Options
from tests.backend.programs import NAMED_PRIMES, P256, assert_right, formula_graph, random_kernels, random_prime
from tests.backend.programs import random_stored as stored
from tests.needs import tool
from tests.pure.running import LANGUAGES, Program, run


def parts_of(kernel):
    """A public function for it, with a struct of its own if it takes one."""
    graph, struct = kernel.graph, f"Point{kernel.graph.name}"
    outputs, inputs = (
        tuple(replace(item, system=item.system and struct) for item in items) for items in (graph.outputs, graph.inputs)
    )
    if outputs[0].system:
        yield Struct(struct, tuple(f"X{i}" for i in range(len(outputs[0].nodes))))
    yield Routine(f"mf_{graph.name}", replace(graph, outputs=outputs, inputs=inputs), canonical=kernel.canonical)
    types = (item.system or ("uint64_t" if graph.is_flag(item) else "fe") for item in (*outputs, *inputs))
    arguments = tuple(Argument(f"x{i}", type, output=i < len(outputs)) for i, type in enumerate(types))
    yield Function(graph.name, arguments, "A random program.", forward=Forward(f"mf_{graph.name}"))


def folder_of(language, name, storage, kernels, reduce):
    field, formulas = PrimeField(storage.p), [part for kernel in kernels for part in parts_of(kernel)]
    components = [field_component(field, storage), Component("Formulas", formulas)]
    design = Design(name, field, storage, components, only=[kernel.graph.name for kernel in kernels])
    return assemble_pure(design, Options(target=language, reduce=reduce), "mumford build")


def program_of(language, suites, directory, **how):
    folders = [folder_of(language, f"u{i}", *suite, ("lazy", "eager")[i % 4 == 3]) for i, suite in enumerate(suites)]
    return Program(language, folders, directory, **how)


def check(program, suites, rng):
    cases = [(i, storage, kernel) for i, (storage, kernels) in enumerate(suites) for kernel in kernels] * 40
    requests = []
    for index, storage, kernel in cases:
        graph = kernel.graph
        inputs = [
            rng.getrandbits(64) if graph.is_flag(x) else [stored(rng, storage) for _ in x.nodes] for x in graph.inputs
        ]
        requests.append((index, graph.name, inputs))
    for (_, storage, kernel), (_, _, inputs), outputs in zip(cases, requests, program.call(requests), strict=True):
        elements = [x for value in inputs if isinstance(value, list) for x in value]
        flag = next((value for value in inputs if isinstance(value, int)), 0)
        assert_right(kernel, storage, elements, flag, [x for output in outputs for x in output])


def random_suites(rng, count, most_bits):
    named = [p for p in NAMED_PRIMES.values() if p.bit_length() <= most_bits]
    primes = [random_prime(rng, most_bits) if i % 3 else rng.choice(named) for i in range(count)]
    return [random_kernels(rng, p, 2, 14 if p < 2**300 else 5) for p in primes]


@pytest.mark.parametrize("language", LANGUAGES)
def test_kernels_agree_with_integers(language, tmp_path):
    """Rust is compiled with its checks for overflow."""
    rng = random.Random(language)
    suites = random_suites(rng, 6, 260)
    check(program_of(language, suites, tmp_path), suites, rng)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_optimised_kernels_agree_over_every_named_prime_and_up_to_1024_bits(language, tmp_path):
    rng = random.Random(language)
    suites = [random_kernels(rng, p, 1, 10 if p < 2**300 else 3) for p in NAMED_PRIMES.values()]
    suites += random_suites(rng, 3, 1024)
    check(program_of(language, suites, tmp_path, optimised=True), suites, rng)
    if language == "go":
        assert run("gofmt", "-l", *(f"u{i}" for i in range(len(suites))), cwd=tmp_path) == ""


@pytest.mark.slow
def test_go_agrees_on_32_bits(tmp_path):
    rng = random.Random(32)
    suites = random_suites(rng, 4, 260)
    program = program_of("go", suites, tmp_path, GOARCH="arm")
    program.command.insert(0, tool("qemu-arm"))
    check(program, suites, rng)


@pytest.mark.parametrize("language", LANGUAGES)
def test_odd_and_large_kernels(language, tmp_path):
    """A flag that is simplified away, arithmetic on constants alone, an unread input, and calls of subroutines."""
    texts = (
        "formula f(bit: flag, a, b) -> (r, s) { k = select(bit, 2^200, 2^200); r = (k*k + 1)^2*a; s = a*b - r }",
        "formula g(a, b) -> (r, s) { r = 5 + 0*b; s = a }",
        f"formula h(a, b) -> (t, b) {{ t = a; {'t = t*b + a; t = t^2;' * 40} }}",
    )
    suites = [(choose_storage(P256), [Kernel(formula_graph(text, P256)) for text in texts])]
    check(program_of(language, suites, tmp_path), suites, random.Random(0))
    (source,) = (tmp_path / "u0").glob("u0.rs" if language == "rust" else "*.go")
    assert "mf_product_" in source.read_text()
