"""Prints a limb program as a `const fn` of safe Rust. The word operations are in words.rs.j2.

A compiler that sees a bit meet a constant picks between two constants, perhaps by a branch. Safe Rust's only barrier
is `black_box`, which goes through memory and would cut every carry chain. So a function hides just one value, a zero.
Each bit and each mask is then mixed with that zero, and so is each constant in a carry chain.
"""

import re
from collections.abc import Iterator, Sequence

from mumford.compiler.backend.limbs.program import Instruction, Opcode, Word
from mumford.targets.pure.kernels import OPERATORS, KernelPrinter
from mumford.targets.pure.spelling import block
from mumford.targets.rust.spelling import INDENT, assembled, head, tuple_of

ZERO = "zero"


def _is_bit(word: Word | None) -> bool:
    """A carry does not count, since only a chain or a mask reads it."""
    return type(word) is Word and word.hi == 1


def _with_zero(lines: Sequence[str]) -> list[str]:
    is_used = any(re.search(rf"\b{ZERO}\b", line) for line in lines if not line.startswith("//"))
    return [f"let {ZERO} = core::hint::black_box(0u64);", *lines] if is_used else list(lines)


class RustKernel(KernelPrinter):
    def lines(self, instruction: Instruction) -> Iterator[str]:
        code, outs, detail = instruction.code, instruction.outs, instruction.detail
        x = [self.name(operand) for operand in instruction.ins]
        match code:
            case Opcode.STORE:
                pass  # the outputs are put together at the end
            case Opcode.LOAD:
                yield self._let(outs[0], self.place(instruction))
            case Opcode.CALL:
                yield f"let [{self.listed(outs)}] = {self.called(instruction)}({', '.join(x)});"
            case Opcode.ADD | Opcode.SUB:
                yield from self._pair(instruction, [*self._chain_operands(instruction), x[2]])
            case Opcode.MUL | Opcode.TOP:
                yield from self._pair(instruction, x)
            case Opcode.FUNNEL:
                yield self._let(outs[0], f"mf::funnel({x[0]}, {x[1]}, {detail})")
            case Opcode.MASK:
                yield self._let(outs[0], f"{'!' if detail else ''}{ZERO}.wrapping_sub({x[0]})")
            case _:
                yield self._let(outs[0], OPERATORS[code].format(*x, detail=detail))

    def _let(self, out: Word | None, value: str) -> str:
        if _is_bit(out):
            value = f"({value}) ^ {ZERO}" if " " in value else f"{value} ^ {ZERO}"
        return f"let {self.name(out)} = {value};"

    def _pair(self, instruction: Instruction, operands: Sequence[str]) -> Iterator[str]:
        """An operation with two results. What comes of a hidden operand is hidden already."""
        yield f"let ({self.listed(instruction.outs)}) = mf::{instruction.code}({', '.join(operands)});"
        if not any(ZERO in operand.split() for operand in operands):
            yield from (self._let(out, self.name(out)) for out in instruction.outs if _is_bit(out) and out in self.read)

    def _chain_operands(self, instruction: Instruction) -> Iterator[str]:
        """Adding 0 and a carry to a word is harmless, and takes no register for the 0."""
        a, b, _ = instruction.ins
        for operand, other_is_word in ((a, isinstance(b, Word)), (b, isinstance(a, Word) or a == 0)):
            if isinstance(operand, Word) or (operand == 0 and other_is_word and instruction.code is Opcode.ADD):
                yield self.name(operand)
            else:
                yield f"{self.name(operand)} ^ {ZERO}" if operand else ZERO

    def _output(self, pointer: Word) -> list[str]:
        shape = self.shapes[pointer]
        stores = (x for x in self.program.instructions if x.code is Opcode.STORE and x.ins[0] is pointer)
        words = [store.ins[1] for store in sorted(stores, key=lambda store: store.detail)]
        starts = range(0, len(words), shape.words)
        elements = [f"{shape.element} {{ v: [{self.listed(words[at : at + shape.words])}] }}" for at in starts]
        return assembled(self.name(pointer), shape, elements)

    def kernel(self, name: str) -> str:
        inputs = [(self.name(word), self.shapes[word]) for word in self.inputs]
        lines = [*self.body(), "", *(line for word in self.outputs for line in self._output(word))]
        lines.append(tuple_of([self.name(word) for word in self.outputs]))
        return block(head(name, inputs, (self.shapes[word] for word in self.outputs)), _with_zero(lines), INDENT)

    def subroutine(self) -> str:
        program = self.program
        parameters = ", ".join(f"{self.name(word)}: u64" for word in program.parameters)
        signature = f"const fn {self.symbol(program)}({parameters}) -> [u64; {len(program.results)}]"
        lines = [*self.body(), f"[{self.listed(program.results)}]"]
        return "#[inline(never)]\n" + block(signature, _with_zero(lines), INDENT)
