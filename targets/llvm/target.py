"""Runs llc on the IR, and keeps both."""

import os
import platform
import re
import shutil
import subprocess

from mumford.compiler.backend.limbs.machine import Costs, Machine
from mumford.dsl.diagnostics import MumfordError, warn
from mumford.targets import text
from mumford.targets.llvm import ir
from mumford.targets.target import Emitted, Target, Unit

COSTS = Costs(multiply=3, multiply_low=2, add_with_carry=2.5, funnel=2, top=2)
INLINE_PRODUCTS = 1200
RELEASES = range(22, 13, -1)

# Directives that name the input file or pin the processor. The user's own assembler flags decide that.
UNWANTED = re.compile(r"^\s*(\.(file|attribute|eabi_attribute)\b|(#|//|@)(NO_)?APP$).*\n", re.MULTILINE)

# Thumb-1 has no long multiply, and that of the Cortex-M3 ends early if the factors are small.
SHORT_MULTIPLY = re.compile(r"thumb(v[45]\w*|v6)?|(arm|thumb)v(6s?m|7m|8m\.base)")
HELPER_ROUTINE = re.compile(r"\b__(aeabi_l\w+|mspabi_\w+|[a-z]+[sdt]i3)\b")
X86 = re.compile(r"x86_64|amd64|i[3-6]86", re.IGNORECASE)


def find_llc() -> str:
    """The program that $LLC names, else the one on the PATH."""
    names = [os.environ["LLC"]] if "LLC" in os.environ else ["llc", *(f"llc-{release}" for release in RELEASES)]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise MumfordError(
        f"--target llvm needs LLVM's llc, and there is no {names[0]} on the PATH",
        hint="install LLVM 14 or later (apt install llvm, or brew install llvm), or set LLC to the program",
    )


class LLVM(Target):
    name = "llvm"
    condition = "1"

    def __init__(self, triple: str | None) -> None:
        self.triple = triple
        self.architecture = triple.partition("-")[0] if triple else platform.machine()
        wide = "64" in self.architecture or self.architecture in ("s390x", "sparcv9")
        self.long_multiply = not SHORT_MULTIPLY.fullmatch(self.architecture)
        self.is_x86 = bool(X86.fullmatch(self.architecture))
        self.machine = Machine(64 if wide else 32, COSTS, inline_products=INLINE_PRODUCTS)

    def emit(self, unit: Unit) -> Emitted:
        llc, stem = find_llc(), f"{unit.name}_{self.identifier}"
        functions: dict[str, tuple[str, list[str]]] = {}
        reports = {}
        for kernel in unit.kernels:
            compiled, symbol = self.compile(kernel, unit.storage_of(kernel)), self.symbol(unit.name, kernel.graph.name)
            for subroutine in compiled.program.called():
                if subroutine.name not in functions:
                    functions[subroutine.name] = ir.subroutine(subroutine, self.long_multiply)
            functions[symbol] = ir.kernel(compiled, symbol, self.long_multiply)
            reports[kernel.graph.name] = {"file": f"{stem}.S", "symbol": symbol, **compiled.counts()}
        module = text.render(
            "llvm/module.ll.j2",
            unit=unit,
            banner=map(text.inert, unit.banner.splitlines()),
            word=f"i{self.machine.word}",
            functions=functions.values(),
            is_aarch64=self.architecture in ("aarch64", "aarch64_be", "arm64"),
            has_system="none" not in (self.triple or "").split("-"),  # or unwind tables would link in an unwinder
        )
        assembly = self._assemble(llc, module)
        if helper := HELPER_ROUTINE.search(assembly):
            message = f"llc makes the kernels for {self.architecture} call {helper[0]}, which may not be constant time"
            warn(message, hint="use --target c32 for secrets")
        source = text.render("llvm/file.S.j2", unit=unit, assembly=assembly, is_x86=self.is_x86)
        return Emitted({f"{stem}.ll": module, f"{stem}.S": source}, reports)

    def _assemble(self, llc: str, module: str) -> str:
        command = [llc, "-O2", "--relocation-model=pic", "--asm-verbose=false", "-o", "-"]
        command += [f"--mtriple={self.triple}"] if self.triple else []
        command += ["--mattr=+m"] if self.architecture.startswith("riscv") else []  # or products are library calls
        command += ["--x86-indirect-branch-tracking"] if self.is_x86 else []  # the file's note promises an endbr
        result = subprocess.run(command, input=module, capture_output=True, text=True)
        if result.returncode:
            reason = result.stderr.strip().partition("\n")[0]
            raise MumfordError(f"llc cannot compile for {self.triple or 'this machine'}: {reason}")
        return UNWANTED.sub("", result.stdout)
