"""Built curves, beside the reference law that they are held to."""

import ctypes
import json
import platform
import random
import tempfile
from functools import cache, cached_property
from pathlib import Path

import pytest

import mumford
from mumford.compiler.groups.cantor import Divisor
from mumford.compiler.groups.definition import load_curve
from mumford.native import Native, Toolchain
from tests.needs import data

SCRATCH = tempfile.TemporaryDirectory()

# Assembly is the quickest to compile. Every x86-64 CPU runs this form of it.
HOST = {"x86_64": "x86-64-base", "aarch64": "aarch64"}.get(platform.machine(), "c")

STRICT = ("-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror")

SPLITTING = ("point_mul_glv", "point_mul_glv_vartime")

# Most tests here are of the drivers, and need no time spent on searching for fast kernels.
QUICKLY = {"reduce": "eager", "schedule": "plain"}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


def scratch():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def curve_file(p, equation, extra="", name="toy"):
    path = scratch() / f"{name}.toml"
    path.write_text(f'name = "{name}"\np = "{p}"\nequation = "{equation}"\n{extra}')
    return path


def equation_of(group):
    return f"{group.B}*y^2 = " + " + ".join(f"{c}*x^{power}" for power, c in enumerate(group.f))


def generator_line(divisor):
    return f"generator = {{u = {[str(c) for c in divisor.u]}, v = {[str(c) for c in divisor.v]}}}\n"


def published(name):
    return json.loads(data("curves/genus2.json").read_text())[name]


def divisor(entry):
    return Divisor((int(entry["r"]), int(entry["q"])), (int(entry["t"]), int(entry["s"])))


class Built:
    """A curve's folder. Its calls take and give integers and reference divisors, and count the fallbacks."""

    def __init__(self, source, *formula_files, target=HOST, optimised=False, **options):
        self.curve = load_curve(source)
        self.group = self.curve.group
        self.optimised = optimised
        self.directory = scratch()
        mumford.build([source, *formula_files], self.directory, target=target, **options)

    @cached_property
    def native(self):
        name, hook = self.curve.name, scratch() / "hook.h"
        hook.write_text(
            "#ifndef __ASSEMBLER__\n__attribute__((weak)) int fallbacks;\n"
            f"#define {name}_ON_FALLBACK() fallbacks++\n#endif\n"
        )
        flags = (*STRICT, "-include", str(hook), *(() if self.optimised else ("-O0", f"-D{name}_CHECK")))
        return Native(self.directory, Toolchain(flags=flags))

    @property
    def manifest(self):
        return self.native.interface.manifest

    @property
    def plan(self):
        return self.manifest["scalar_multiplication"]

    @property
    def fallbacks(self):
        return ctypes.c_int.in_dll(self.native.library, "fallbacks").value

    @property
    def multiplications(self):
        """Those that take a scalar and a point, and are right on the whole curve."""
        names = ["point_mul", "point_mul_vartime", *(f"point_mul_{method}" for method in self.plan["methods"])]
        subgroup_only = SPLITTING if self.curve.cofactor != 1 else ()
        return [name for name in names if name not in subgroup_only and name in self.manifest["functions"]]

    def call(self, function, *inputs):
        """The output of a call that must succeed."""
        encode = {int: self.curve.encode_scalar, bytes: bytes}
        status, out = self.native.call(function, *(encode.get(type(v), self.group.encode)(v) for v in inputs))
        assert status == 0, (function, inputs)
        return out

    def expect(self, result, function, *inputs):
        assert self.call(function, *inputs) == self.curve.group.encode(result), (function, inputs)

    def expect_multiples(self, point, scalars, functions=None):
        for k in scalars:
            result = self.group.mul(k, point)
            for function in functions or self.multiplications:
                self.expect(result, function, k, point)

    def expect_base_multiples(self, scalars):
        for k in scalars:
            result = self.group.mul(k, self.curve.generator)
            self.expect(result, "point_mul_base", k)
            self.expect(result, "point_mul_base_vartime", k)

    def random_scalars(self, count, seed=0):
        rng = random.Random(seed)
        return [rng.getrandbits(8 * self.curve.scalar_bytes) for _ in range(count)]

    def edge_scalars(self):
        top = 256**self.curve.scalar_bytes
        orders = {self.curve.order or 0, self.curve.group_order or 0}
        near = {order + offset for order in orders for offset in (-2, -1, 0, 1, 2)}
        return sorted(k for k in {0, 1, 2, 3, 4, top // 2, top - 2, top - 1, *near} if 0 <= k < top)


@cache
def shipped(name):
    """A shipped curve with every method, built once for all tests."""
    return Built(name, methods=("all",), self_test=True, **QUICKLY if load_curve(name).insecure else {})
