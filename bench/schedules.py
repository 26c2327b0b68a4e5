"""Whether what `--schedule auto` picks, without tuning, is within 5% of the best schedule and reduction measured."""

from itertools import product
from typing import get_args

from bench.generic import generic_constants, generic_prime
from bench.tables import Table, at_most, cycles
from mumford.compiler.curve.definition import load_curve, shipped_curves
from mumford.compiler.field.choose import choose_storage
from mumford.compiler.graph.nodes import Op
from mumford.compiler.kernel import Choices, Kernel, Reduce
from mumford.compiler.library.options import Options, Schedule
from mumford.folder.plan import plan
from mumford.timing import of_kernels
from mumford.timing.host import runnable_target

BITS = (61, 110, 190, 255, 384)
FORMULAS = ("jacobian_dbl", "jacobian_madd", "DBL")
SECONDS = 0.3


def _rows(result: Table, subject: str, sources: tuple[str, ...], names: tuple[str, ...], **options: object) -> None:
    """One for whichever kernel `auto` serves worst. Alternatives with equal code are built once."""
    kernels: dict[tuple[str, object], tuple[str, Kernel]] = {}
    for schedule, reduce in product(get_args(Schedule), get_args(Reduce)):
        library = plan(sources, Options.of(**options, schedule=schedule, tuning="none"))  # type: ignore[arg-type]
        for kernel in library.kernels(Choices(reduce)):
            if kernel.graph.name in names and all(node.op is not Op.INVERT for node in kernel.graph.nodes):
                kernels.setdefault((reduce, kernel.graph), (f"{kernel.graph.name}: {schedule}, {reduce}", kernel))
    compiled = of_kernels(dict(kernels.values()), choose_storage(library.storage.p), runnable_target().scalar)
    timings = result.race((item.contestant for item in compiled), SECONDS)

    found = []
    for name in {kernel.graph.name for _, kernel in kernels.values()}:
        best = min((t for key, t in timings.items() if key.startswith(f"{name}: ")), key=lambda t: t.cycles)
        found.append((timings[f"{name}: auto, lazy"].cycles / best.cycles, name, best))
    ratio, name, best = max(found, key=lambda entry: entry[:2])
    row = [subject, name, cycles(timings[f"{name}: auto, lazy"]), best.name.partition(": ")[2], cycles(best)]
    result.rows.append([*row, f"{ratio:.3f}", at_most(ratio, 1.05)])


def table(curves: tuple[str, ...] = ()) -> Table:
    result = Table(["Field or curve", "Worst kernel", "auto", "Best", "Cycles", "Ratio", "Goal"])
    for name in curves or shipped_curves():
        only = "dh" if load_curve(name).rfc7748 else "point_mul_binary_vartime"
        _rows(result, name, (name,), ("mf_double", "mf_add", "mf_ladder_step"), only=only)
    for p in map(generic_prime, () if curves else BITS):
        constants = generic_constants(p, "a", "a2", "a3")
        _rows(result, f"a {p.bit_length()}-bit prime", (), FORMULAS, prime=p, only=FORMULAS, set=constants)
    return result
