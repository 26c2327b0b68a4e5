"""Prints a limb program as C, a statement for each word operation or idiom, under the formula's own names.

Only one carry is alive at a time, so one variable `c` serves as the carry flag.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from string import digits

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.program import Carry, Instruction, Number, Opcode, Operand, Program, Word
from mumford.compiler.backend.steps.program import Kind
from mumford.targets import text
from mumford.targets.c.idioms import Loads, MultiplyAdd, Statement, statements
from mumford.targets.names import Names, Tags


@dataclass(frozen=True)
class CFunction:
    banner: str
    head: str
    lines: list[str]


@dataclass
class Preamble:
    """What a file defines for the functions that have been printed."""

    prefix: str  # of its subroutines and bounds
    tags: Tags = field(default_factory=Tags)
    bounds: dict[str, int] = field(default_factory=dict)  # each distinct one, by its tag
    lengths: set[int] = field(default_factory=set)  # of the arrays that are passed word by word

    def symbol(self, subroutine: Program) -> str:
        return self.prefix + self.tags.subroutine(subroutine)

    def bound(self, hi: int) -> str:
        tag = self.tags.bound(hi)
        self.bounds[tag] = hi
        return tag


class CPrinter:
    def __init__(self, program: Program, names: Names, values: Collection[Operand | None], preamble: Preamble) -> None:
        """`values` are the words of the formula's values, of which a subroutine has none."""
        self.program = program
        self.names = dict(names)
        self.values = values
        self.preamble = preamble
        self.body = list(statements(program, values))
        self.w = program.word
        self.mf = f"mf{self.w}"  # the type of a word, and the prefix of the operations on it
        self.read = {word for _, word in program.reads()} | set(program.results)
        self.carry: Carry | None = None
        self.arrays: dict[str, tuple[Word | None, ...]] = {}
        self.unstored: dict[Operand, int] = {}  # in a subroutine, the index of each result that it never reads

    def name(self, operand: Operand | None) -> str:
        if isinstance(operand, int):
            return str(operand) if operand < 10 else f"{operand:#x}u"
        if isinstance(operand, Carry):
            assert operand is self.carry, "two carries are alive at once"
            return "c"
        return self.names[operand]

    def operands(self, instruction: Instruction) -> list[str]:
        """Among literals alone, C might compute in fewer bits than a word has."""
        cast = f"({self.mf})" if all(isinstance(operand, int) for operand in instruction.ins[:2]) else ""
        return [(cast if i == 0 else "") + self.name(operand) for i, operand in enumerate(instruction.ins)]

    def hidden(self, out: Word, value: str) -> str:
        """A compiler that sees a bit meet a constant picks between two constants, perhaps by a branch: bits hide."""
        return f"{self.mf}_hide({value})" if out.hi == 1 else value

    def define(self, out: Word | None, value: str, also: str = "") -> str:
        return self.assign(out, self.hidden(out, value) if out and out in self.read else value, also)

    def assign(self, out: Word | None, value: str, also: str = "") -> str:
        """`also` is a further word to declare, which the value writes through a pointer."""
        if out is None or out not in self.read:
            return f"{self.mf} {also}; (void)({value});" if also else f"(void)({value});"
        if out in self.unstored and not also:
            self.names[out] = f"r[{self.unstored[out]}]"
            return f"{self.names[out]} = {value};"
        declared = f"{also}, {self.name(out)}" if also else self.name(out)
        return f"{self.mf} {declared} = {value};"

    def set_carry(self, carry: Word | None, value: str) -> str:
        self.carry = carry if isinstance(carry, Carry) else None
        return f"c = {value};"

    def chain(self, instruction: Instruction) -> str:
        (total, carry), subtracts = instruction.outs, instruction.code is Opcode.SUB
        x = self.operands(instruction)
        if instruction.ins[2] and any(isinstance(y, int) and (y or subtracts) for y in instruction.ins[:2]):
            x[2] = f"{self.mf}_hide(c)"
        if isinstance(carry, Carry):
            self.carry = carry
            return self.define(total, f"{self.mf}_{instruction.code}(&c, {', '.join(x)})")
        if not subtracts and not instruction.wraps and instruction.ins[:2] == (0, 0):
            return self.assign(total, f"{self.mf}_bit({x[2]})")
        if not subtracts and not instruction.wraps and instruction.ins[1] == 0:
            return self.define(total, f"{self.mf}_carry({x[0]}, {x[2]})")
        return self.define(total, self.one_word(instruction, x))

    def one_word(self, instruction: Instruction, x: list[str]) -> str:
        """A sum, difference or product of which only the low word is wanted."""
        return f"{self.mf}_{instruction.code}_{'low' if instruction.wraps else 'last'}({', '.join(x)})"

    def array(self, words: tuple[Word | None, ...]) -> str:
        """Puts the words into a new array, named after the value if they are its words, and else after the first."""
        array = self.name(words[-1]).rstrip(digits)
        if words[-1] not in self.values or array in self.arrays:
            array = self.name(words[0])
        self.arrays[array] = words
        self.names.update({word: f"{array}[{i}]" for i, word in enumerate(words)})
        return array

    def listed(self, operands: Sequence[Operand]) -> Iterator[str]:
        """Arguments of a call. One macro stands for all the words of an array."""
        position = 0
        while position < len(operands):
            name = self.name(operands[position])
            array = name.removesuffix("[0]")
            words = self.arrays.get(array, ())
            if len(words) > 1 and words == tuple(operands[position : position + len(words)]):
                self.preamble.lengths.add(len(words))
                yield f"mf_all{len(words)}({array})"
                position += len(words)
            else:
                yield name
                position += 1

    def call(self, instruction: Instruction) -> str:
        operands, array = list(self.listed(instruction.ins)), self.array(instruction.outs)
        subroutine = self.preamble.symbol(self.program.subroutines[instruction.detail])
        return f"{self.mf} {array}[{len(instruction.outs)}]; {subroutine}({', '.join([array, *operands])});"

    def loads(self, loads: Sequence[Instruction]) -> str:
        """A kernel that calls subroutines keeps its inputs in arrays, like its other values."""
        sources = [f"{self.name(load.ins[0])}[{load.detail}]" for load in loads]
        words = tuple(word for load in loads for word in load.outs)
        is_whole = len(words) * self.w == 64 * len(loads) and all(x in self.read and x and x.hi > 1 for x in words)
        if self.program.subroutines and is_whole:
            items = sources if self.w == 64 else (f"mf32_halves({source})" for source in sources)
            return f"{self.mf} {self.array(words)}[] = {{{', '.join(items)}}};"
        declarators = []
        for load, source in zip(loads, sources, strict=True):
            values = [source] if self.w == 64 else [f"(mf32){source}", f"(mf32)({source} >> 32)"]
            wanted = ((out, value) for out, value in zip(load.outs, values, strict=False) if out and out in self.read)
            declarators += [f"{self.name(out)} = {self.hidden(out, value)}" for out, value in wanted]
        return f"{self.mf} {', '.join(declarators)};"

    def lines(self, statement: Statement) -> Iterator[str]:
        match statement:
            case Loads():
                yield self.loads(statement.instructions)
            case MultiplyAdd(_, ins, low, high):
                operands = ", ".join(map(self.name, ins))
                value = f"{self.mf}_mac{statement.addends}(&{self.name(high)}, {operands})"
                yield self.define(low, value, also=self.name(high))
            case Instruction():
                yield from self.operation(statement)

    def operation(self, instruction: Instruction) -> Iterator[str]:
        mf, w, detail, outs = self.mf, self.w, instruction.detail, instruction.outs
        x = self.operands(instruction)
        match instruction.code:
            case Opcode.STORE:
                yield f"{x[0]}[{detail}] = {x[1]}{''.join(f' | (uint64_t){high} << 32' for high in x[2:])};"
            case Opcode.CALL:
                yield self.call(instruction)
            case Opcode.ADD | Opcode.SUB:
                yield self.chain(instruction)
            case Opcode.MUL if outs[1]:
                high = self.name(outs[1])
                yield self.define(outs[0], f"{mf}_mul(&{high}, {x[0]}, {x[1]})", also=high)
                if outs[1].hi == 1:
                    yield f"{high} = {mf}_hide({high});"
            case Opcode.MUL:
                yield self.define(outs[0], self.one_word(instruction, x))
            case Opcode.TOP:
                yield self.define(outs[0], f"{x[0]} & {self.name((1 << w - 1) - 1)}")
                if outs[1] in self.read:
                    yield self.set_carry(outs[1], f"{x[0]} >> {w - 1}")
            case Opcode.TEST:
                yield self.set_carry(outs[0], f"({mf})({x[0]} & 1)")
            case _:
                yield self.define(outs[0], self.expression(instruction.code, x, detail))

    def expression(self, code: Opcode, x: list[str], detail: int) -> str:
        match code:
            case Opcode.COPY:
                return x[0]
            case Opcode.AND | Opcode.XOR:
                return f"{x[0]} {'&' if code is Opcode.AND else '^'} {x[1]}"
            case Opcode.SHL | Opcode.SHR:
                return f"{x[0]} {'<<' if code is Opcode.SHL else '>>'} {detail}"
            case Opcode.FUNNEL:
                return f"{self.mf}_funnel({x[0]}, {x[1]}, {detail})"
            case Opcode.MASK:
                return f"{self.mf}_hide({x[0]} - 1)" if detail else f"{self.mf}_mask({x[0]})"
        raise ValueError(f"C has no expression for {code}")

    def carry_variable(self) -> list[str]:
        operands = (operand for item in self.body if isinstance(item, Instruction) for operand in item.ins)
        return [f"{self.mf} c;"] if any(isinstance(operand, Carry) for operand in operands) else []

    def bound_check(self, number: Number) -> Iterator[str]:
        whole = all(isinstance(word, int) or word in self.read for word in number.words)
        if whole and not number.is_constant and number.hi + 1 != 1 << self.w * len(number.words):
            yield f"{self.mf}_within({self.preamble.bound(number.hi)}, {', '.join(self.listed(number.words))});"

    def kernel(self, compiled: Compiled, symbol: str) -> CFunction:
        program, parameters, lines = self.program, [], self.carry_variable()
        for i, argument in enumerate(program.arguments):
            name, const = self.name(argument.word), "" if argument.output else "const "
            parameters.append(f"{const}void *arg{i}" if argument.elements else f"uint64_t {name}")
            if argument.word not in self.read:
                lines.append(f"(void){f'arg{i}' if argument.elements else name};")
            elif argument.elements:
                lines.append(f"{const}uint64_t *const {name} = ({const}uint64_t *)arg{i};")
        begun: set[int] = set()
        for statement in self.body:
            if statement.step not in begun:
                begun.add(statement.step)
                lines += ["", f"/* {text.step_text(compiled, statement.step)} */"]
            lines += self.lines(statement)
        lines.append("")
        pairs = zip(compiled.steps.steps, compiled.values, strict=True)
        computed = (value for step, value in pairs if step.kind is not Kind.INPUT)  # the caller checks the inputs
        for number in dict.fromkeys(part for value in computed for part in value.parts):
            lines += self.bound_check(number)
        return CFunction(text.banner(compiled), f"void {symbol}({', '.join(parameters)})", lines)

    def subroutine(self) -> CFunction:
        program = self.program
        parameters = ", ".join(f"{self.mf} {name}" for name in ("*r", *map(self.name, program.parameters)))
        reread = {word for _, word in program.reads()}
        self.unstored = {word: i for i, word in enumerate(program.results) if word not in reread}
        lines = [*self.carry_variable(), *(line for statement in self.body for line in self.lines(statement))]
        places = ((f"r[{i}]", self.name(word)) for i, word in enumerate(program.results))
        lines += [f"{place} = {name};" for place, name in places if name != place]
        return CFunction("", f"void {self.preamble.symbol(program)}({parameters})", lines)
