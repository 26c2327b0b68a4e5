"""What one call costs on a small core: flash, stack and instructions. All three are exact counts."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mumford.native import Call
from tests.cores.bare import CORES, Program
from tests.package.sample import run

FLAGS = ("-Os", "-ffunction-sections", "-fdata-sections")
HARNESS = (b"_start", b"main", b"transfer", b"measure_stack", b"system_call")


@dataclass(frozen=True)
class Footprint:
    flash: int  # the code and constants that the function reaches, without memcpy and memset
    stack: int
    instructions: int
    result: Any


def measure(folder: Path, call: Call, core: str, work: Path) -> Footprint:
    """With gcc."""
    program = Program(folder, [call], CORES[core], "gcc", FLAGS, work, link_flags=("-Os", "-DMEASURE_STACK"))
    (result,), log, depth = program.emulate([call], "in_asm,exec")
    return Footprint(_flash(program, call.function), int.from_bytes(depth, "little"), _instructions(log), result)


def _flash(program: Program, function: str) -> int:
    core, entry = program.core, f"{program.interface.name}_{function}"
    link = ("-nostdlib", "-Wl,--gc-sections", f"-Wl,--entry={entry}", "-Wl,--defsym=memcpy=0,--defsym=memset=0")
    run(core.gcc, *core.flags, *link, *program.objects, "-lgcc", "-o", "alone", cwd=program.work)
    text, data, *_ = run(core.gcc.replace("gcc", "size"), "alone", cwd=program.work).splitlines()[1].split()
    return int(text) + int(data)


def _instructions(log: bytes) -> int:
    """qemu lists the instructions of a block when it first translates it, and names its address each time it runs."""
    listings = re.findall(rb"(?m)^IN:.*\n((?:0x.*\n)+)", log)
    lengths = {int(listing.partition(b":")[0], 16): listing.count(b"\n") for listing in listings}
    runs = Counter(re.findall(rb"\[\w+/(\w+)/.*\] (\w*)", log))
    return sum(lengths[int(start, 16)] * times for (start, name), times in runs.items() if name not in HARNESS)
