"""Finds the runs of word operations that C writes as one statement. They compute what they did, in the same order."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from mumford.compiler.backend.limbs.program import Instruction, Opcode, Operand, Program, Word

MOST_ADDENDS = 2  # a*b + x + y always fits two words


@dataclass(frozen=True)
class MultiplyAdd:
    """low, high = a*b + the addends, which is how a row of a long product grows."""

    step: int
    ins: tuple[Operand, ...]  # a, b and the addends
    low: Word | None
    high: Word

    @property
    def addends(self) -> int:
        return len(self.ins) - 2


@dataclass(frozen=True)
class Loads:
    """Those of one value, with nothing between them."""

    step: int
    instructions: list[Instruction]


Statement = Instruction | MultiplyAdd | Loads


def statements(program: Program, named: Collection[Operand | None]) -> Iterator[Statement]:
    """A word that is `named`, or that anything else reads, is not lost inside a run."""
    reads = Counter([*(word for _, word in program.reads()), *program.results])
    passing = {word for word, count in reads.items() if count == 1 and word not in named}
    for (step, loads), group in groupby(program.instructions, lambda x: (x.step, x.code is Opcode.LOAD)):
        run = list(group)
        yield from [Loads(step, run)] if loads else _with_multiply_adds(run, passing)


def _with_multiply_adds(instructions: Sequence[Instruction], passing: set[Operand]) -> Iterator[Statement]:
    position = 0
    while position < len(instructions):
        first = instructions[position]
        position += 1
        run = _product(first)
        while run and run.addends < MOST_ADDENDS and {run.low, run.high} <= passing:
            if not (longer := _extended(run, instructions[position : position + 2], passing)):
                break
            run, position = longer, position + 2
        yield run if run and run.addends else first


def _product(instruction: Instruction) -> MultiplyAdd | None:
    if instruction.code is not Opcode.MUL:
        return None
    low, high = instruction.outs
    return MultiplyAdd(instruction.step, instruction.ins, low, high) if high and not _has_bit(low, high) else None


def _extended(run: MultiplyAdd, pair: Sequence[Instruction], passing: Collection[Operand]) -> MultiplyAdd | None:
    """With one more addend, if the pair adds a word to the low word, and just the carry of that to the high word."""
    if [x.code for x in pair] != [Opcode.ADD, Opcode.ADD]:
        return None
    below, above = pair
    (low, carry), (high, overflow) = below.outs, above.outs
    adds_word = run.low in below.ins[:2] and below.ins[2] == 0 and carry in passing
    adds_carry = {*above.ins[:2]} == {run.high, 0} and above.ins[2] is carry and not (overflow or above.wraps)
    if not (adds_word and adds_carry and high) or _has_bit(low, high):
        return None
    addend = below.ins[1] if below.ins[0] is run.low else below.ins[0]
    return MultiplyAdd(run.step, (*run.ins, addend), low, high)


def _has_bit(*words: Word | None) -> bool:
    """A word of one bit needs a statement of its own, which hides it from the C compiler."""
    return any(word and word.hi == 1 for word in words)
