"""Runs a folder's functions on a small core under qemu, with no C library, and records which blocks of code ran."""

import re
import subprocess
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from mumford.native.calls import Interface
from mumford.native.toolchain import sources
from tests.needs import tool
from tests.package.sample import STRICT, run


@dataclass(frozen=True)
class Core:
    gcc: str
    triple: str
    flags: tuple[str, ...]
    qemu: str


def arm(triple, cpu):
    return Core("arm-none-eabi-gcc", f"{triple}-none-eabi", (f"-mcpu={cpu}", "-mthumb", "-mfloat-abi=soft"), "qemu-arm")


def risc_v(extensions):
    flags = (f"-march={extensions}", "-mabi=ilp32", "-mno-relax")
    return Core("riscv64-unknown-elf-gcc", "riscv32-unknown-none-elf", flags, "qemu-riscv32")


CORES = {
    "cortex-m0": arm("thumbv6m", "cortex-m0"),
    "cortex-m23": arm("thumbv8m.base", "cortex-m23"),
    "cortex-m3": arm("thumbv7m", "cortex-m3"),
    "cortex-m4": arm("thumbv7em", "cortex-m4"),
    "rv32imc": risc_v("rv32imc"),
    "rv32i": risc_v("rv32i"),
}

SUPPORT = Path(__file__).with_name("support.c")

# memcpy and memset, with clang's names for them on Arm, and what WebAssembly's linker defines.
GIVEN = re.compile(r"memcpy|memset|__aeabi_mem(cpy|clr)[48]?|__stack_pointer|__indirect_function_table")

# The arguments of all calls, and then a word for each result, come in and go out as one block of memory.
MAIN = """
#include "%(name)s.h"
void transfer(int writes, void *memory, size_t size);
static uint64_t m[%(words)d];
int main(void) {
    transfer(0, m, sizeof m);
    %(calls)s
    transfer(1, m, sizeof m);
    return 0;
}
"""


def needs(objects):
    """The symbols that the objects take from outside, apart from memcpy and memset."""

    def symbols(kind):
        return set(run("llvm-nm-19", kind, "--just-symbol-name", *objects).split())

    outside = symbols("--undefined-only") - symbols("--defined-only")
    return {name for name in outside if not GIVEN.fullmatch(name)}


class Program:
    """Makes the given calls, or any others to the same functions."""

    def __init__(self, folder, calls, core, compiler, flags, work, link_flags=()):
        self.core, self.work, self.interface = core, work, Interface(folder)
        command = [core.gcc] if compiler == "gcc" else [compiler, f"--target={core.triple}"]
        run(*command, *core.flags, "-ffreestanding", *STRICT, *flags, "-c", *sources(folder), cwd=work)
        self.objects = sorted(work.glob("*.o"))
        (work / "main.c").write_text(self._main(calls))
        # The compiler's helper routines are linked in, so that any use of them shows in a trace.
        link = ("-ffreestanding", "-nostdlib", "-static", "-I", folder, "main.c", SUPPORT, *self.objects, "-lgcc")
        run(core.gcc, *core.flags, *link_flags, *link, "-o", "program", cwd=work)

    def _main(self, calls):
        name, lines = self.interface.name, []
        starts = accumulate((-(-len(block) // 8) for call in calls for block in self.interface.pack(call)), initial=0)
        for number, call in enumerate(calls):
            arguments = self.interface.arguments[call.function]
            passed = ", ".join(f"{'' if item.is_integer else '(void *)&'}m[{next(starts)}]" for item in arguments)
            is_void = self.interface.manifest["functions"][call.function]["returns"] == "void"
            result = "" if is_void else f"m[sizeof m / 8 - {len(calls) - number}] = "
            lines.append(f"{result}{name}_{call.function}({passed});")
        return MAIN % {"name": name, "words": next(starts) + len(calls), "calls": "\n    ".join(lines)}

    def run(self, calls):
        """The calls' results, and a line for each block that ran, with its address and its function."""
        results, log, _ = self.emulate(calls, "exec")
        return results, re.findall(rb"\[.*", log)

    def emulate(self, calls, logged):
        """The calls' results, qemu's log of the given items, and what the program wrote to stderr."""
        packed = [self.interface.pack(call) for call in calls]
        request = b"".join(block + bytes(-len(block) % 8) for blocks in packed for block in blocks)
        command = [tool(self.core.qemu), "-d", f"{logged},nochain", "-D", self.work / "trace", self.work / "program"]
        process = subprocess.run(command, input=request + bytes(8 * len(calls)), capture_output=True, check=True)
        reply, results, position = process.stdout, [], 0
        for number, (call, blocks) in enumerate(zip(calls, packed, strict=True)):
            memory = []
            for block in blocks:
                memory.append(reply[position : position + len(block)])
                position += len(block) + -len(block) % 8
            status = int.from_bytes(reply[len(request) + 8 * number :][:8], "little", signed=True)
            results.append(self.interface.unpack(call, status, memory))
        log = (self.work / "trace").read_bytes()
        (self.work / "trace").unlink()
        return results, log, process.stderr


def first_difference(trace, other):
    """The last block that two runs share before they part, or None if they never do."""
    if trace == other:
        return None
    position = next(i for i, (block, rival) in enumerate(zip(trace, other, strict=False)) if block != rival)
    return trace[position - 1].decode()
