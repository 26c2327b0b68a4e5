"""Constant time on small cores: whatever the secrets, qemu must run the same blocks of code in the same order.

This sees branches. It does not see addresses, or instructions whose own time depends on their operands.
"""

import random
from functools import cache
from itertools import product
from pathlib import Path

import pytest

from mumford.dsl.diagnostics import MumfordWarning
from mumford.native import Call
from tests.cores.bare import CORES, Program, first_difference, needs
from tests.features.harness import QUICKLY, Built, curve_file, scratch, slow
from tests.needs import tool

SMALL = Path(__file__).with_name("small.toml")
SMALL_GENUS_2 = Path(__file__).with_name("small_genus2.toml")
FIELD = ("fe_from_bytes", "fe_to_bytes", "fe_from_u64", "fe_add", "fe_sub", "fe_neg", "fe_mul", "fe_sqr", "fe_inv")
FIELD += ("fe_sqrt", "fe_legendre", "fe_is_zero", "fe_equal", "fe_select", "fe_swap")
FUNCTIONS = {
    SMALL: (*FIELD, "point_mul", "point_mul_base"),
    SMALL_GENUS_2: ("point_mul",),
    "x25519": ("dh",),
    "secp256k1": ("point_mul",),
    "p256": ("point_mul_base",),
}

# A core that cannot divide, or multiply, uses these for indices. They branch, so a secret in one would show in a trace.
FOR_INDICES = {"__aeabi_uidiv", "__aeabi_uidivmod", "__udivsi3", "__umodsi3", "__mulsi3"}
FOR_INDICES |= {"__aeabi_idiv", "__aeabi_idivmod", "__divsi3", "__modsi3"}  # gcc names these too, and calls none


@cache
def build(source, functions=None, target="c32", optimize="speed"):
    options = QUICKLY if source in (SMALL, SMALL_GENUS_2) else {}
    return Built(source, target=target, only=functions or FUNCTIONS[source], optimize=optimize, **options)


def secret_calls(built):
    """The same calls several times, with secrets that are the least, the greatest and random."""
    curve, rng = built.curve, random.Random(0)
    generator = curve.group.encode(curve.generator)
    public = {"point": generator, "u": generator[1 : 1 + curve.fe_bytes]}
    interface = built.native.interface

    def value(argument, below):
        if argument.name in public:
            return public[argument.name]
        if argument.is_element:
            return below(curve.group.p)
        size = interface.size(argument)
        return below(256**size) if argument.is_integer else below(256**size).to_bytes(size, "little")

    for below in (lambda limit: 0, lambda limit: limit - 1, rng.randrange, rng.randrange):
        yield [
            Call(function, [value(item, below) for item in arguments if item.in_place or not item.output])
            for function, arguments in interface.arguments.items()
        ]


def leak(built, core, compiler, *flags, directory=None):
    """The block at which the runs part, if they do, and the helper routines that the folder calls.

    `directory` is another build of the same functions, for one that cannot run on this machine.
    """
    runs = list(secret_calls(built))
    program = Program(directory or built.directory, runs[0], CORES[core], compiler, flags, scratch())
    helpers = needs(program.objects) - FOR_INDICES
    first = None
    for calls in runs:
        results, trace = program.run(calls)
        assert results == built.native.run(calls)
        first = first or trace
        if place := first_difference(first, trace):
            return place, helpers
    return None, helpers


QUICK = ("cortex-m0", "clang-19", "-O2")
BUILDS = [
    *product(["cortex-m0", "cortex-m4", "rv32imc"], ["gcc", "clang", "clang-19"], ["-Os", "-O2"]),
    *((core, *how) for core in ("cortex-m23", "cortex-m3", "rv32i") for how in (("gcc", "-Os"), ("clang-19", "-O2"))),
]


@pytest.mark.parametrize(("core", "compiler", "level"), [how if how == QUICK else slow(*how) for how in BUILDS])
def test_a_small_curve(core, compiler, level):
    assert leak(build(SMALL), core, compiler, level) == (None, set())


@pytest.mark.parametrize(
    ("source", "how"),
    [
        (SMALL, ("cortex-m4", "gcc", "-Os")),
        slow(SMALL, ("cortex-m4", "clang-19", "-O2")),
        slow(SMALL, ("cortex-m0", "gcc", "-Os")),
        slow(SMALL_GENUS_2, QUICK),
        slow(SMALL, ("rv32imc", "clang-19", "-Os")),
        slow("x25519", ("cortex-m4", "clang-19", "-Os")),
    ],
)
def test_optimized_for_size(source, how):
    assert leak(build(source, optimize="size"), *how) == (None, set())


@pytest.mark.slow
@pytest.mark.parametrize("how", [QUICK, ("rv32imc", "gcc", "-Os")], ids=" ".join)
def test_roots_that_take_a_logarithm(how):
    source = curve_file(2**7 * 3**4 + 1, "y^2 = x^3 + 3", "generator = {x = 1, y = 2}")
    assert leak(build(source, ("fe_sqrt", "fe_cbrt")), *how) == (None, set())


@pytest.mark.parametrize(
    "how", [QUICK, slow(("cortex-m4", "gcc", "-Os")), slow(("rv32imc", "clang-19", "-O2"))], ids=" ".join
)
def test_the_complete_law(how):
    """The scalar 0 leaves most buckets empty, and the field is so small that random ones meet low degrees."""
    assert leak(build(SMALL_GENUS_2), *how) == (None, set())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "how"),
    [
        ("x25519", ("cortex-m0", "gcc", "-Os")),
        ("p256", ("cortex-m0", "clang-19", "-O2")),
        ("secp256k1", ("rv32imc", "clang-19", "-Os")),
    ],
)
def test_a_curve_of_full_size(curve, how):
    assert leak(build(curve), *how) == (None, set())


@pytest.mark.slow
@pytest.mark.parametrize(("curve", "how"), [("ed25519", QUICK), ("p256", ("rv32imc", "gcc", "-Os"))])
def test_scalars(curve, how):
    functions = ("scalar_add", "scalar_mul", "scalar_neg", "scalar_inv", "scalar_is_reduced")
    assert leak(build(curve, functions), *how) == (None, set())


@pytest.mark.slow
def test_kernels_in_words_of_64_bits():
    assert leak(build(SMALL, FIELD, "c"), "cortex-m0", "clang-19", "-O2") == (None, set())


@pytest.mark.slow
@pytest.mark.parametrize("how", [QUICK, ("rv32imc", "gcc", "-Os")], ids=" ".join)
def test_a_ladder_in_lanes(how):
    settings = 'scalar_bytes = 2\n[generator]\nx = "4"\ny = "22"\n'
    curve = curve_file(2**61 - 1, "y^2 = x^3 + 26*x^2 + x", settings)
    built = Built(curve, target="c-lanes", only=("point_mul",), **QUICKLY)
    assert "mf_ladder_step" in built.manifest["targets"]["c-lanes"]["kernels"]
    assert leak(built, *how) == (None, set())


@pytest.mark.slow
def test_kernels_from_llc():
    tool("llc")
    triple = CORES["cortex-m0"].triple
    directory = Built(SMALL, target="llvm", triple=triple, only=FIELD).directory
    assert leak(build(SMALL, FIELD), "cortex-m0", "clang-19", "-Os", directory=directory) == (None, set())


def test_a_kernel_from_llc_that_calls_a_helper_gets_a_warning():
    tool("llc")
    with pytest.warns(MumfordWarning, match="call __mspabi_mpy.*may not be constant time"):
        Built(SMALL, target="llvm", triple="msp430-none-elf", only=("fe_mul",))


@pytest.mark.slow
def test_a_helper_that_branches_is_caught():
    """Told that it has a long multiply, a Cortex-M0 leaves products to libgcc."""
    place, helpers = leak(build(SMALL, ("fe_mul",)), "cortex-m0", "gcc", "-Os", "-Dsmall_FORCE_MULTIPLIER=32")
    assert place
    assert helpers == {"__aeabi_lmul"}


@pytest.mark.parametrize("core", ["cortex-m4", slow("rv32imc")])
def test_a_branch_on_a_secret_is_caught(core):
    place, _ = leak(build(SMALL, ("fe_inv_vartime",)), core, "gcc", "-Os")
    assert "fe_inv_vartime" in place
