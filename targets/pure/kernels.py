"""Prints a limb program in a language whose kernels take their elements by type, and not as words in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.program import Carry, Instruction, Opcode, Operand, Program, Word
from mumford.targets import text
from mumford.targets.names import Tags, subroutine_names, word_names
from mumford.targets.pure.spelling import Shape

CARRY = "c"  # only one is alive at a time
UNREAD = "_"
OPERATORS = {  # alike in both languages
    Opcode.COPY: "{0}",
    Opcode.AND: "{0} & {1}",
    Opcode.XOR: "{0} ^ {1}",
    Opcode.SHL: "{0} << {detail}",
    Opcode.SHR: "{0} >> {detail}",
    Opcode.TEST: "{0} & 1",
}


class KernelPrinter(ABC):
    """One statement for each word operation, under the formula's own names."""

    def __init__(self, source: Compiled | Program, tags: Tags, shapes: Sequence[Shape] = ()) -> None:
        """The source is a kernel, with a shape for each argument, or a subroutine."""
        if isinstance(source, Compiled):
            self.compiled: Compiled | None = source
            program, self.names = source.program, word_names(source, idioms=False)
        else:
            self.compiled = None
            program, self.names = source, subroutine_names(source, idioms=False)
        self.program = program
        self.tags = tags
        self.shapes = {argument.word: shape for argument, shape in zip(program.arguments, shapes, strict=True)}
        self.outputs = [argument.word for argument in program.arguments if argument.output]
        self.inputs = [argument.word for argument in program.arguments if not argument.output]
        self.read = {word for _, word in program.reads()} | set(program.results)

    def name(self, operand: Operand | None) -> str:
        if isinstance(operand, int):
            return str(operand) if operand < 10 else f"{operand:#x}"
        if operand not in self.read:
            return UNREAD
        return CARRY if isinstance(operand, Carry) else self.names[operand]

    def listed(self, operands: Iterable[Operand | None]) -> str:
        return ", ".join(map(self.name, operands))

    def place(self, access: Instruction) -> str:
        """The word that a load or a store is for."""
        pointer = access.ins[0]
        assert isinstance(pointer, Word)
        return self.name(pointer) + self.shapes[pointer].word(access.detail)

    def body(self) -> Iterator[str]:
        """In a kernel, each step stands under its line of the formula."""
        begun: set[int] = set()
        for instruction in self.program.instructions:
            lines = list(self.lines(instruction))
            if self.compiled and lines and instruction.step not in begun:
                yield from [""] if begun else []
                yield f"// {text.step_text(self.compiled, instruction.step)}"
                begun.add(instruction.step)
            yield from lines

    def symbol(self, subroutine: Program) -> str:
        return f"mf_{self.tags.subroutine(subroutine)}"

    def called(self, call: Instruction) -> str:
        return self.symbol(self.program.subroutines[call.detail])

    @abstractmethod
    def lines(self, instruction: Instruction) -> Iterable[str]: ...

    @abstractmethod
    def kernel(self, name: str) -> str: ...

    @abstractmethod
    def subroutine(self) -> str: ...
