"""A scalar target that allocates registers itself and prints assembly, and what vector targets share with it."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.program import KernelArgument, Opcode, Program, split_lanes
from mumford.compiler.backend.registers.allocate import allocate
from mumford.compiler.backend.registers.arrays import as_function
from mumford.compiler.backend.registers.instruction_set import Allocation, InstructionSet, Move, Placed, Register
from mumford.compiler.backend.registers.replay import replay
from mumford.targets import text
from mumford.targets.assembly.hints import Hints, SubroutineHints
from mumford.targets.target import Emitted, Target, Unit

WORD_BYTES = 8
PAGE = 4096  # a frame is touched once a page, from the top, so that it cannot jump over a guard page


@dataclass
class Frame:
    """What the printing of one function needs beyond the instruction at hand."""

    symbol: str
    saved: list[Register]  # the callee-saved registers that it changes
    size: int  # of its slots, in bytes
    linked: bool  # whether it keeps the chain of frame pointers
    lanes: int = 1  # words in each constant
    constants: dict[int, int] = field(default_factory=dict)  # the index of each constant in read-only data
    calls: bool = False  # whether it calls subroutines
    private: bool = False  # whether it is a subroutine, which only kernels call

    @property
    def label(self) -> str:
        """Of its constants. No formula's name can make it."""
        return self.symbol.replace("_mf_", "_mf_data_", 1)

    def constant(self, value: int) -> str:
        index = self.constants.setdefault(value, len(self.constants))
        return f"{self.label}+{WORD_BYTES * self.lanes * index}"

    def data(self) -> list[list[int]]:
        return [split_lanes(value, 8 * WORD_BYTES, self.lanes) for value in self.constants]

    @property
    def probes(self) -> list[int]:
        """The offsets to touch. The lowest is among them if a subroutine's frame may follow."""
        return [*range(self.size - PAGE, -1, -PAGE), *[0] * (self.calls and self.size > PAGE // 2)]


@dataclass(frozen=True)
class AssemblyFunction:
    frame: Frame
    banner: str
    lines: list[str]
    report: dict[str, Any]


def checked_allocation(program: Program, isa: InstructionSet) -> Allocation:
    allocation = allocate(program, isa)
    replay(program, isa, allocation)
    return allocation


def listing(
    allocation: Allocation,
    spell: Callable[[Move | Placed], list[str]],
    remark: Callable[[Placed], str],
    heading: Callable[[int], str] | None = None,
) -> tuple[list[str], dict[str, int]]:
    """The body of a function, with a heading where each step begins, and its counts for the manifest."""
    body: list[str] = []
    begun: set[int] = set()
    start = 0  # where the moves for the next instruction begin
    for item in allocation.code:
        lines = spell(item)
        body += lines
        if isinstance(item, Placed):
            if lines and (hint := remark(item)):
                body[-1] = f"{body[-1]} /* {hint} */"
            if heading and item.instruction.step not in begun:
                begun.add(item.instruction.step)
                body.insert(start, f"/* {heading(item.instruction.step)} */")
            start = len(body)
    return body, {"instructions": len(body) - len(begun), "spills": allocation.spills}


def passing(isa: InstructionSet, arguments: Sequence[KernelArgument]) -> str:
    """Where the arguments arrive, for a banner."""
    passed = [f"{register} = {x.name}" for register, x in zip(isa.arguments, arguments, strict=False)]
    return ", ".join(passed + ["the rest on the stack"] * (len(arguments) > len(isa.arguments)))


def assembly_file(
    target: Target,
    template: str,
    unit: Unit,
    kernels: Mapping[str, AssemblyFunction],
    subroutines: Collection[AssemblyFunction] = (),
) -> Emitted:
    functions = [*kernels.values(), *subroutines]
    name = f"{unit.name}_{target.identifier}.S"
    alignment = (WORD_BYTES * target.machine.lanes).bit_length() - 1  # of constants, as a power of two
    source = text.render(
        template, unit=unit, target=target, functions=functions, data_alignment=alignment, has_calls=bool(subroutines)
    )
    return Emitted({name: source}, {key: {"file": name, **value.report} for key, value in kernels.items()})


class AssemblyTarget(Target):
    template: str
    callee_saved: tuple[Register, ...]

    @abstractmethod
    def instruction_set(self, frame_pointer: bool) -> InstructionSet: ...

    @abstractmethod
    def prologue(self, frame: Frame) -> list[str]: ...

    @abstractmethod
    def epilogue(self, frame: Frame) -> list[str]: ...

    @abstractmethod
    def move(self, move: Move, frame: Frame) -> list[str]: ...

    @abstractmethod
    def operation(self, item: Placed, frame: Frame) -> list[str]: ...

    @abstractmethod
    def call(self, item: Placed, symbol: str, frame: Frame) -> list[str]:
        """Points a register to each array of a subroutine, and calls it."""

    def allocate(self, compiled: Compiled, frame_pointer: bool = False) -> Allocation:
        return checked_allocation(compiled.program, self.instruction_set(frame_pointer))

    def _spell(self, unit: Unit, program: Program, frame: Frame, item: Move | Placed) -> list[str]:
        if isinstance(item, Move):
            return self.move(item, frame)
        if item.instruction.code is Opcode.CALL:
            return self.call(item, self._subroutine_symbol(unit, program.subroutines[item.instruction.detail]), frame)
        return self.operation(item, frame)

    def _subroutine_symbol(self, unit: Unit, subroutine: Program) -> str:
        return self.symbol(unit.name, f"mf_{subroutine.name}")

    def _kernel(self, unit: Unit, compiled: Compiled, hints: Hints) -> AssemblyFunction:
        symbol, program = self.symbol(unit.name, compiled.kernel.graph.name), compiled.program
        allocation = self.allocate(compiled, unit.frame_pointer)
        saved = [register for register in self.callee_saved if register in allocation.registers]
        frame = Frame(symbol, saved, WORD_BYTES * allocation.slots, unit.frame_pointer, calls=bool(program.subroutines))
        spell = partial(self._spell, unit, program, frame)
        body, sizes = listing(allocation, spell, hints.remark, partial(text.step_text, compiled))
        report = {"symbol": symbol, **compiled.counts(), **sizes, **hints.manifest()}
        lines = [*self.prologue(frame), *body, *self.epilogue(frame)]
        return AssemblyFunction(frame, self._banner(compiled, symbol), lines, report)

    def _subroutine(self, unit: Unit, subroutine: Program, hints: SubroutineHints) -> AssemblyFunction:
        """It saves no register: its caller has saved all that the platform asks for."""
        program, isa = as_function(subroutine, self.instruction_set(unit.frame_pointer))
        allocation = checked_allocation(program, isa)
        frame = Frame(self._subroutine_symbol(unit, program), [], WORD_BYTES * allocation.slots, False, private=True)
        body, sizes = listing(allocation, partial(self._spell, unit, program, frame), hints.remark)
        passed = (
            f"{register} = {argument.name} ({len(array)} words)"
            for register, argument, array in zip(isa.arguments, program.arguments, program.arrays, strict=False)
        )
        banner = f"Only the kernels of this file call this, and it may change any register.\n\n{', '.join(passed)}"
        return AssemblyFunction(frame, banner, [*self.prologue(frame), *body, *self.epilogue(frame)], sizes)

    def _banner(self, compiled: Compiled, symbol: str) -> str:
        arguments = compiled.program.arguments
        declared = (
            f"{'' if x.output else 'const '}uint64_t {x.name}[{x.elements * compiled.program.element_size}]"
            if x.elements
            else f"uint64_t {x.name}"
            for x in arguments
        )
        passed = passing(self.instruction_set(False), arguments)
        return f"{text.banner(compiled)}\n\nvoid {symbol}({', '.join(declared)})\n{passed}"

    def emit(self, unit: Unit) -> Emitted:
        shared: dict[str, SubroutineHints] = {}
        kernels, called = {}, {}
        for kernel in unit.kernels:
            compiled = self.compile(kernel, unit.storage_of(kernel))
            kernels[kernel.graph.name] = self._kernel(unit, compiled, Hints(compiled, shared))
            called[kernel.graph.name] = [subroutine.name for subroutine in compiled.program.subroutines]
        subroutines = {name: self._subroutine(unit, hints.subroutine, hints) for name, hints in shared.items()}
        for name, function in kernels.items():  # a kernel's counts are of all that it runs
            for count in ("instructions", "spills"):
                function.report[count] += sum(subroutines[callee].report[count] for callee in called[name])
        return assembly_file(self, self.template, unit, kernels, subroutines.values())
