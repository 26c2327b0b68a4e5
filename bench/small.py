"""Flash, stack and instructions on small cores, for `--optimize speed` and `size`. They are counted in an emulator."""

import tempfile
from pathlib import Path
from random import Random
from typing import get_args

import mumford
from bench.tables import Table
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.options import Optimize
from mumford.dsl.diagnostics import MumfordError
from mumford.native import Call
from tests.cores.footprint import FLAGS, Footprint, measure

SUBJECTS = (
    ("p256", "point_mul", "cortex-m4"),
    ("x25519", "dh", "cortex-m4"),
    ("ed25519", "point_mul", "cortex-m4"),
    ("jac1271", "point_mul", "cortex-m4"),
    ("p256", "point_mul", "cortex-m0"),
    ("p256", "point_mul", "rv32imc"),
)


def table() -> Table:
    result = Table(["curve", "function", "core", "--optimize", "flash", "stack", "instructions"])
    result.notes.append(
        f"Each is built with `--only FUNCTION --target c32`, compiled by gcc with `{' '.join(FLAGS)}`, and linked with "
        "`--gc-sections`. Flash and stack are in bytes, and flash leaves out `memcpy` and `memset`. Stack and "
        "instructions are those of one call in qemu."
    )
    for curve, function, core in SUBJECTS:
        for optimize in get_args(Optimize):
            counts = footprint(curve, function, core, optimize)
            figures = (f"{count:,}" for count in (counts.flash, counts.stack, counts.instructions))
            result.rows.append([curve, function, core, optimize, *figures])
    return result


def footprint(name: str, function: str, core: str, optimize: Optimize) -> Footprint:
    """Of `point_mul` or `dh`, on the generator. The answer is held to the reference."""
    curve = load_curve(name)
    assert curve.generator and curve.cofactor
    top_bit = 1 << min(curve.p.bit_length() * curve.genus, 8 * curve.scalar_bytes) - 1
    scalar = (Random(0).randrange(top_bit) | top_bit) & -curve.cofactor  # clamping would not change it
    point, product = (curve.group.encode(curve.group.mul(k, curve.generator)) for k in (1, scalar))
    if function == "dh":
        point, product = (each[1 : 1 + curve.fe_bytes] for each in (point, product))
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory, name)
        mumford.build(name, folder, only=[function], target="c32", optimize=optimize)
        counts = measure(folder, Call(function, [curve.encode_scalar(scalar), point]), core, Path(directory))
    if counts.result != (0, product):
        raise MumfordError(f"{name}_{function} is wrong on {core}")
    return counts
