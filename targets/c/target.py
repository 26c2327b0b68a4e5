"""Prints a limb program as C, one statement for each word operation, under the formula's own names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mumford.compiler.limb.machine import Costs, Machine
from mumford.compiler.limb.program import Carry, Code, Instruction, Number, Operand, Program, Word
from mumford.compiler.pipeline import Compiled
from mumford.targets import text
from mumford.targets.names import word_names
from mumford.targets.target import Emitted, Target, Unit

# Compilers find a two-word addition, and do badly with longer chains. gcc's time also grows quickly with size.
COSTS = Costs(multiply=3, multiply_low=2, add_with_carry=4, funnel=3, top=2)
INLINE_PRODUCTS = 1500


@dataclass(frozen=True)
class Function:
    banner: str
    head: str
    lines: list[str]


class Printer:
    def __init__(self, program: Program, names: Mapping[Operand | None, str], unit: str, prefix: str) -> None:
        self.program = program
        self.names = names
        self.check = f"{unit}_mf_check"
        self.prefix = prefix  # of the routines
        self.w = program.word
        self.type = f"uint{self.w}_t"
        self.read = {word for _, word in program.reads()} | set(program.results)
        self.beside_constant = {
            instruction.ins[2]
            for instruction in program.instructions
            if instruction.code in (Code.ADD, Code.SUB)
            and any(isinstance(x, int) and (x or instruction.code is Code.SUB) for x in instruction.ins[:2])
        }

    def needs_hiding(self, word: Word) -> bool:
        """A compiler that sees a bit meet a constant picks between two constants, and may branch to do so."""
        return word in self.beside_constant if isinstance(word, Carry) else word.hi == 1

    def name(self, operand: Operand | None) -> str:
        if isinstance(operand, int):
            return f"{operand}u" if operand < 10 else f"{operand:#x}u"
        return self.names.get(operand) or repr(operand)

    def statements(self, instruction: Instruction) -> Iterator[str]:
        if instruction.code is Code.STORE:
            pointer, low, *high = map(self.name, instruction.ins)
            yield f"{pointer}[{instruction.detail}] = {low}{''.join(f' | (uint64_t){x} << 32' for x in high)};"
            return
        if instruction.code is Code.CALL:
            results = f"r{self.name(instruction.outs[0])}"
            yield f"{self.type} {results}[{len(instruction.outs)}];"
            operands = ", ".join(map(self.name, instruction.ins))
            yield f"{self.prefix}{self.program.routines[instruction.detail].name}({results}, {operands});"
            values = [f"{results}[{i}]" for i in range(len(instruction.outs))]
        else:
            values = self.expressions(instruction)
        for out, value in zip(instruction.outs, values, strict=False):
            if out is not None and out in self.read:
                hidden = f"mf{self.w}_hide({value})" if self.needs_hiding(out) else value
                yield f"const {self.type} {self.name(out)} = {hidden};"
            elif out is None and not instruction.wraps:
                yield f"{self.check}({value} == 0);"

    def expressions(self, instruction: Instruction) -> list[str]:
        """One for each result."""
        x, w, detail = [self.name(operand) for operand in instruction.ins], self.w, instruction.detail
        match instruction.code:
            case Code.LOAD if w == 64:
                return [f"{x[0]}[{detail}]"]
            case Code.LOAD:
                return [f"(uint32_t){x[0]}[{detail}]", f"(uint32_t)({x[0]}[{detail}] >> 32)"]
            case Code.COPY:
                return x
            case Code.ADD | Code.SUB:
                sign, helper = (" + ", "carry") if instruction.code is Code.ADD else (" - ", "borrow")
                terms = [x[0], *(name for name, operand in zip(x[1:], instruction.ins[1:], strict=True) if operand)]
                return [sign.join(terms), f"mf{w}_{helper}({', '.join(x)})"]
            case Code.MUL:
                low = f"mf{w}_low({x[0]}, {x[1]})" if instruction.outs[1] else f"{x[0]} * {x[1]}"
                return [low, f"mf{w}_high({x[0]}, {x[1]})"]
            case Code.AND:
                return [f"{x[0]} & {x[1]}"]
            case Code.XOR:
                return [f"{x[0]} ^ {x[1]}"]
            case Code.SHL:
                return [f"{x[0]} << {detail}"]
            case Code.SHR:
                return [f"{x[0]} >> {detail}"]
            case Code.FUNNEL:
                return [f"mf{w}_funnel({x[0]}, {x[1]}, {detail})"]
            case Code.TOP:
                return [f"{x[0]} & {self.name((1 << w - 1) - 1)}", f"{x[0]} >> {w - 1}"]
            case Code.TEST:
                return [f"({self.type})({x[0]} & 1u)"]
            case Code.MASK:
                return [f"mf{w}_hide({x[0]} - 1u)" if detail else f"mf{w}_hide(0u - {x[0]})"]
        raise ValueError(f"C has no statement for `{instruction}`")

    def bound_check(self, number: Number) -> Iterator[str]:
        """number <= hi, as the absence of a borrow from hi - number."""
        whole = all(isinstance(word, int) or word in self.read for word in number.words)
        if whole and not number.is_constant and number.hi + 1 != 1 << self.w * len(number.words):
            borrow = "0u"
            for i, word in enumerate(number.words):
                limit = self.name(number.hi >> self.w * i & (1 << self.w) - 1)
                borrow = f"mf{self.w}_borrow({limit}, {self.name(word)}, {borrow})"
            yield f"{self.check}(!{borrow});"

    def kernel(self, compiled: Compiled, symbol: str) -> Function:
        program, parameters, lines = self.program, [], []
        for i, argument in enumerate(program.arguments):
            name, const = self.name(argument.word), "" if argument.output else "const "
            parameters.append(f"{const}void *arg{i}" if argument.elements else f"uint64_t {name}")
            if argument.word not in self.read:
                lines.append(f"(void){f'arg{i}' if argument.elements else name};")
            elif argument.elements:
                lines.append(f"{const}uint64_t *const {name} = ({const}uint64_t *)arg{i};")
        begun: set[int] = set()
        for instruction in program.instructions:
            if instruction.step not in begun:
                begun.add(instruction.step)
                lines += ["", f"/* {text.step_text(compiled, instruction.step)} */"]
            lines += self.statements(instruction)
        lines.append("")
        for number in dict.fromkeys(part for value in compiled.values for part in value.parts):
            lines += self.bound_check(number)
        return Function(text.banner(compiled), f"void {symbol}({', '.join(parameters)})", lines)

    def routine(self) -> Function:
        program = self.program
        parameters = ", ".join(f"{self.type} {word}" for word in program.parameters)
        lines = [line for instruction in program.instructions for line in self.statements(instruction)]
        lines += [f"r[{i}] = {self.name(word)};" for i, word in enumerate(program.results)]
        return Function("", f"void {self.prefix}{program.name}({self.type} *r, {parameters})", lines)


class C(Target):
    condition = "1"

    def __init__(self, word: int) -> None:
        self.name = "c" if word == 64 else "c32"
        self.machine = Machine(word, COSTS, inline_products=INLINE_PRODUCTS)

    def emit(self, unit: Unit) -> Emitted:
        name, prefix = f"{unit.name}_{self.identifier}.c", self.symbol(unit.name, "mf_")
        kernels, routines, reports = [], {}, {}
        for kernel in unit.kernels:
            compiled, symbol = self.compile(kernel, unit.storage), self.symbol(unit.name, kernel.graph.name)
            kernels.append(Printer(compiled.program, word_names(compiled), unit.name, prefix).kernel(compiled, symbol))
            for routine in compiled.program.called():
                routines[routine.name] = Printer(routine, {}, unit.name, prefix).routine()
            reports[kernel.graph.name] = {"file": name, "symbol": symbol, **compiled.counts()}
        source = text.render("c/file.c.j2", unit=unit, w=self.machine.word, kernels=kernels, routines=routines.values())
        return Emitted({name: source}, reports)
