"""Lowers placed steps to a limb program, and so computes the exact bound of every value.

Needs levels at which every factor is at least LOOSE and every output TIGHT. Each store follows its value at once, so
the program is safe in place only after `order_instructions`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mumford.compiler.backend.limbs.builder import LimbBuilder
from mumford.compiler.backend.limbs.program import KernelArgument, Number, Opcode, Operand, Program, Word
from mumford.compiler.backend.representations.representation import Element, Level, Representation, Single
from mumford.compiler.backend.steps.program import Kind, Step, Steps


@dataclass(frozen=True)
class Lowered:
    program: Program
    values: tuple[Element, ...]  # one for each step
    cost: float
    outlined: bool  # whether it is so large that each step is to be a call


def lower_step(field: Representation, step: Step, values: Mapping[int, Element], level: Level) -> Element:
    """An input or a flag comes out as words that nothing has defined yet."""
    args = [values[arg] for arg in step.args]
    singles = [arg for arg in args if isinstance(arg, Single)]
    result: Element
    match step.kind:
        case Kind.INPUT:
            return field.unpack(field.b.unknown(field.storage.bound))
        case Kind.FLAG:
            return Single((field.b.unknown(field.b.ones),))
        case Kind.CONSTANT:
            return field.constant(step.coefficients[0])
        case Kind.SUM:
            return field.combine(list(zip(step.coefficients, args, strict=True)), level)
        case Kind.PRODUCT:
            # The older factor supplies the multiplier of each row, as it is the likelier to be in memory.
            x, y = singles if step.args[0] <= step.args[1] else singles[::-1]
            result = field.multiply(x, y)
        case Kind.HALF:
            (x,) = singles
            result = field.halve(x)
        case Kind.SELECT:
            flag, x, y = singles
            result = field.select(flag.parts[0].words[0], x, y)
    return field.combine([(1, result)], level)


def _load(b: LimbBuilder, pointer: Word, start: int, bound: int) -> Number:
    """The element at index `start`, counted in uint64_t."""
    x, per_load = b.unknown(bound), 64 // b.w
    words = [word for word in x.words if isinstance(word, Word)]
    for i in range(0, len(words), per_load):
        b.emit(Opcode.LOAD, tuple(words[i : i + per_load]), (pointer,), 0, start + i // per_load)
    return b.number(words, bound)


def _store(b: LimbBuilder, pointer: Word, start: int, size: int, words: Sequence[Operand]) -> None:
    per_store = 64 // b.w
    padded = [*words, *[0] * (size * per_store - len(words))]
    for i in range(size):
        b.emit(Opcode.STORE, (), (pointer, *padded[i * per_store : (i + 1) * per_store]), 1, start + i)


def _word_products(program: Steps, b: LimbBuilder) -> int:
    return sum(step.kind is Kind.PRODUCT for step in program.steps) * b.size(program.p) ** 2


def lower(program: Steps, levels: Sequence[Level], field: Representation, bound: int) -> Lowered:
    """Outputs are at most `bound`."""
    b, size = field.b, field.storage.words
    products, most = _word_products(program, b), b.machine.inline_products
    b.outline = most is not None and products > most
    flags = {index for index, step in enumerate(program.steps) if step.kind is Kind.FLAG}
    arguments = []
    places: dict[int, list[tuple[KernelArgument, int]]] = {}
    for position, parameter in enumerate((*program.outputs, *program.inputs)):
        elements = 0 if flags.intersection(parameter.nodes) else len(parameter.nodes)
        output = position < len(program.outputs)
        arguments.append(KernelArgument(b.word(b.ones), parameter.name, elements, parameter.system, output))
        for member, index in enumerate(parameter.nodes):
            if index is not None:
                places.setdefault(index, []).append((arguments[-1], member * size))

    values: dict[int, Element] = {}
    loaded: set[Operand] = set()
    for index, step in enumerate(program.steps):
        b.step = index
        if step.kind is Kind.FLAG:
            values[index] = Single((Number((places[index][-1][0].word,), b.ones),))
        elif step.kind is Kind.INPUT:
            source, start = next(place for place in places[index] if not place[0].output)
            x = _load(b, source.word, start, field.storage.bound)
            loaded.update(x.words)
            values[index] = field.unpack(x)
        else:
            values[index] = lower_step(field, step, values, levels[index])
        if destinations := [place for place in places.get(index, ()) if place[0].output]:
            value = values[index]
            assert isinstance(value, Single)
            # An input word is copied first, or two outputs that exchange inputs would each wait for the other.
            words = [b.copy(word) if word in loaded else word for word in field.pack(value, bound).words]
            for destination, start in destinations:
                _store(b, destination.word, start, size, words)

    subroutines = tuple(subroutine.program for subroutine in b.subroutines.values())
    limbs = Program(
        program.name,
        b.w,
        b.instructions,
        tuple(arguments),
        size,
        subroutines=subroutines,
        numbers=b.numbers,
        lemmas=b.lemmas,
    )
    return Lowered(limbs, tuple(values.values()), b.cost, b.outline and products > b.machine.inline_steps)
