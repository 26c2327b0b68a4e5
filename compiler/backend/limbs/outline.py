"""Turns blocks of a large kernel into calls, so that blocks with the same code share it.

A subroutine is named after its code, so equal ones from different kernels have one name and are printed once.
C and LLVM call a subroutine for every field operation, since their compilers are slow on long functions. Assembly
calls one only where that keeps the kernel within the processor's caches.
"""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.backend.limbs.order import without_dead_code
from mumford.compiler.backend.limbs.program import Instruction, Opcode, Operand, Program, Word
from mumford.compiler.backend.steps.program import Steps

SHORTEST = 6  # instructions; fewer are not worth a call
MOST_ARRAYS = 9  # that a subroutine in assembly takes: the terms of the longest sum, and the result
MOST_OVERHEAD = 0.3  # the instructions that a call in assembly adds, as a share of those that it runs
DIGEST_LENGTH = 12

Array = tuple[Word, ...]


def digest_of(description: object) -> str:
    """Ends the name of a subroutine, so that only equal ones share a name."""
    return hashlib.sha256(repr(description).encode()).hexdigest()[:DIGEST_LENGTH]


@dataclass(frozen=True)
class Block:
    """Consecutive instructions of one step."""

    instructions: list[Instruction]
    end: int  # the position after the last
    parameters: Array  # the words that it reads from before, in the order of their first use
    results: Array  # those that are read after it
    movable: bool  # unless it reads a pointer or a flag, or a carry enters or leaves it

    @property
    def step(self) -> int:
        return self.instructions[0].step


class Outliner:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.last_read = {word: position for position, word in program.reads()}
        self.pinned = {argument.word for argument in program.arguments}
        self.subroutines = list(program.subroutines)

    def _block(self, instructions: list[Instruction], end: int) -> Block:
        made = dict.fromkeys(out for instruction in instructions for out in instruction.outs if out is not None)
        used = dict.fromkeys(x for instruction in instructions for x in instruction.ins if isinstance(x, Word))
        parameters = tuple(word for word in used if word not in made)
        results = tuple(word for word in made if self.last_read.get(word, -1) >= end)
        movable = self.pinned.isdisjoint(used) and all(type(word) is Word for word in (*parameters, *results))
        return Block(instructions, end, parameters, results, movable)

    def _blocks(self, groups: Iterable[tuple[object, Iterable[Instruction]]], end: int) -> Iterator[Block]:
        for _, group in groups:
            instructions = list(group)
            end += len(instructions)
            yield self._block(instructions, end)

    def steps(self) -> Iterator[Block]:
        """What reads a pointer or a flag is a block by itself."""
        return self._blocks(groupby(self.program.instructions, lambda x: (x.step, self.pinned.isdisjoint(x.ins))), 0)

    def pieces(self, step: Block) -> Iterator[Block]:
        """A step's product, its reduction, and what lies between."""
        return self._blocks(groupby(step.instructions, lambda x: x.block), step.end - len(step.instructions))

    def digest(self, block: Block, parameters: Sequence[Word], *more: object) -> str:
        """Equal for blocks that differ only in the numbers of their words and in their bounds, bits apart."""
        numbers: dict[Word, int] = {}

        def shape(operands: Sequence[Operand | None]) -> list[object]:
            return [(numbers.setdefault(x, len(numbers)), x.hi == 1) if isinstance(x, Word) else x for x in operands]

        def detail(instruction: Instruction) -> int | str:
            return self.subroutines[instruction.detail].name if instruction.code is Opcode.CALL else instruction.detail

        head = shape(parameters)
        body = [(x.code.value, shape(x.ins), shape(x.outs), detail(x), x.wraps) for x in block.instructions]
        return digest_of([head, body, shape(block.results), *more])

    def call(self, block: Block, name: str, parameters: Array, arrays: tuple[Array, ...] = ()) -> Instruction:
        """Adds the block as a subroutine."""
        program = self.program
        subroutine = Program(name, program.word, block.instructions, parameters=parameters, results=block.results)
        self.subroutines.append(replace(subroutine, subroutines=program.subroutines, arrays=arrays))
        return Instruction(Opcode.CALL, block.results, parameters, len(self.subroutines) - 1, step=block.step)


def outline_steps(program: Program, steps: Steps) -> Program:
    """For C and LLVM. Needs an ordered program."""
    outliner, instructions = Outliner(program), []
    makers = {word: instruction.step for instruction in program.instructions for word in instruction.outs}
    for block in outliner.steps():
        if block.movable and len(block.instructions) >= SHORTEST:
            parameters = _by_value(block.parameters, makers)
            name = f"{steps.steps[block.step].kind}_{outliner.digest(block, parameters)}"
            instructions.append(outliner.call(block, name, parameters))
        else:
            instructions += block.instructions
    return replace(program, instructions=instructions, subroutines=tuple(outliner.subroutines))


def _by_value(words: Array, makers: Mapping[Word | None, int]) -> Array:
    """The words of each value together, and the values in the order of their first use.

    So a - b and b - a are one subroutine, whichever of a and b was computed first.
    """
    values = list(dict.fromkeys(makers[word] for word in words))
    return tuple(sorted(words, key=lambda word: (values.index(makers[word]), word.number)))


def wants_calls(program: Program, machine: Machine, choice: int) -> bool:
    """In assembly: whether the program is too long for the machine's caches, unless an odd choice overrules that."""
    limit = machine.inline_operations
    return limit is not None and (len(program.instructions) > limit) != (choice % 2 == 1)


def outline_repeats(program: Program, steps: Steps) -> Program:
    """For assembly. Needs a program as it was lowered, and leaves every bound and every lemma of it true.

    The results of each block form an array, and so does each input. So any operand is in memory already, as a run of
    words in one array or a few, and a call copies nothing.
    """
    outliner = Outliner(replace(program, instructions=without_dead_code(program)))
    homes: dict[Word, tuple[Hashable, int]] = {}  # the array that holds each word, and its index there
    frame: dict[Hashable, Array] = {}
    instructions = []
    for block, repeats in _shared_blocks(outliner):
        results = tuple(word for word in block.results if type(word) is Word)
        if block.instructions[0].code is Opcode.LOAD:
            homes.update({word: (x.ins[0], x.detail) for x in block.instructions for word in x.outs if word})
        else:
            frame[block.end] = results
            homes.update({word: (block.end, index) for index, word in enumerate(results)})
        operands = list(_runs(block.parameters, homes, program.element_size)) if repeats else []
        if repeats and _is_worth_calling(block, arrays=1 + len(operands)):
            parameters = tuple(word for array in operands for word in array)
            kind = steps.steps[block.step].kind if block.instructions[0].block == "" else block.instructions[0].block
            name = f"{kind}_{outliner.digest(block, parameters, [len(array) for array in operands])}"
            instructions.append(outliner.call(block, name, parameters, (results, *operands)))
        else:
            instructions += block.instructions
    passed = {homes[array[0]][0] for subroutine in outliner.subroutines for array in subroutine.arrays}
    arrays = tuple(array for key, array in frame.items() if key in passed)
    return replace(program, instructions=instructions, subroutines=tuple(outliner.subroutines), arrays=arrays)


def _shared_blocks(outliner: Outliner) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether its code stands elsewhere too. A step is kept whole if it does, or else cut in pieces."""

    def repeating(blocks: Iterable[Block]) -> list[tuple[Block, bool]]:
        digests = [(block, block.movable and outliner.digest(block, block.parameters)) for block in blocks]
        counts = Counter(digest for _, digest in digests)
        return [(block, block.movable and counts[digest] > 1) for block, digest in digests]

    steps = repeating(outliner.steps())
    pieces = [list(outliner.pieces(step)) for step, _ in steps]
    repeats = {piece.end for piece, again in repeating(piece for each in pieces for piece in each) if again}
    for (step, again), each in zip(steps, pieces, strict=True):
        yield from [(step, True)] if again else ((piece, piece.end in repeats) for piece in each)


def _runs(words: Array, homes: dict[Word, tuple[Hashable, int]], element_size: int) -> Iterator[Array]:
    """The words, as runs that lie together in memory. A run stays within one input element."""
    unplaced = {homes[word]: word for word in words}

    def follows(array: Hashable, index: int) -> bool:
        return (
            (array, index) in unplaced
            and (array, index - 1) in unplaced
            and not (isinstance(array, Word) and index % element_size == 0)
        )

    for word in words:
        array, first = homes[word]
        if (array, first) in unplaced:
            last = first
            while follows(array, first):
                first -= 1
            while follows(array, last + 1):
                last += 1
            yield tuple(unplaced.pop((array, index)) for index in range(first, last + 1))


def _is_worth_calling(block: Block, arrays: int) -> bool:
    """A call sets a pointer to each array, jumps and returns. A block also loads and stores its width of words."""
    length = len(block.instructions) + 2 * len(block.results)
    return arrays <= MOST_ARRAYS and arrays + 2 <= MOST_OVERHEAD * length
