"""Prints a limb program as LLVM IR that releases 14 to 19 read alike.

A processor without flags turns `select`, wide additions and wide comparisons into branches. So carries are words,
double words appear only in products, and every mask passes through an empty `asm`.
"""

from collections.abc import Iterator

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.program import Instruction, Opcode, Operand, Program
from mumford.targets import text
from mumford.targets.names import Names, subroutine_names, word_names


class IRPrinter:
    def __init__(self, program: Program, names: Names, long_multiply: bool) -> None:
        self.program = program
        self.long_multiply = long_multiply  # whether one instruction gives a whole product, in constant time
        self.names = names
        self.w = program.word
        self.word = f"i{self.w}"
        self.lines: list[str] = []

    def name(self, operand: Operand | None) -> str:
        if isinstance(operand, int):
            is_negative = operand >> (self.w - 1)  # LLVM writes constants with a sign
            return str(operand - (1 << self.w) if is_negative else operand)
        return f"%{self.names[operand]}"

    def let(self, expression: str) -> str:
        """A new temporary."""
        name = f"%.{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def address(self, access: Instruction) -> str:
        return self.let(f"getelementptr inbounds i64, i64* {self.name(access.ins[0])}, i32 {access.detail}")

    def halves(self, pair: str) -> Iterator[str]:
        """The expressions for the two words of a double word."""
        double = f"i{2 * self.w}"
        yield f"trunc {double} {pair} to {self.word}"
        yield f"trunc {double} {self.let(f'lshr {double} {pair}, {self.w}')} to {self.word}"

    def product_of_halves(self, a: str, b: str) -> Iterator[str]:
        """The two words of a*b, from four products that each fit a word. So does each sum."""
        word, half = self.word, self.w // 2

        def low(x: str) -> str:
            return self.let(f"and {word} {x}, {(1 << half) - 1}")

        def high(x: str) -> str:
            return self.let(f"lshr {word} {x}, {half}")

        def product_plus(x: str, y: str, term: str) -> str:
            return self.let(f"add {word} {self.let(f'mul {word} {x}, {y}')}, {term}")

        a0, a1, b0, b1 = low(a), high(a), low(b), high(b)
        bottom = self.let(f"mul {word} {a0}, {b0}")
        left = product_plus(a1, b0, high(bottom))
        right = product_plus(a0, b1, low(left))
        yield f"mul {word} {a}, {b}"
        yield f"add {word} {product_plus(a1, b1, high(left))}, {high(right)}"

    def chain(self, instruction: Instruction) -> Iterator[str]:
        word, code, x = self.word, instruction.code, [self.name(operand) for operand in instruction.ins]
        total, overflows = x[0], []
        for term in x[1:] if instruction.ins[2] else x[1:2]:
            if instruction.outs[1]:
                pair = self.let(
                    f"call {{{word}, i1}} @llvm.u{code}.with.overflow.{word}({word} {total}, {word} {term})"
                )
                overflows.append(self.let(f"extractvalue {{{word}, i1}} {pair}, 1"))
                total = self.let(f"extractvalue {{{word}, i1}} {pair}, 0")
            else:
                total = self.let(f"{code} {word} {total}, {term}")
        yield f"bitcast {word} {total} to {word}"
        overflow = overflows[0] if len(overflows) == 1 else self.let(f"or i1 {', '.join(overflows)}")
        yield f"zext i1 {overflow} to {word}"

    def expressions(self, instruction: Instruction) -> Iterator[str]:
        """One for each result, made only if it is asked for."""
        w, word, detail = self.w, self.word, instruction.detail
        x = [self.name(operand) for operand in instruction.ins]
        match instruction.code:
            case Opcode.LOAD:
                load = f"load i64, i64* {self.address(instruction)}, align {w // 8}"
                yield from [load] if w == 64 else self.halves(self.let(load))
            case Opcode.COPY:
                yield f"bitcast {word} {x[0]} to {word}"
            case Opcode.ADD | Opcode.SUB:
                yield from self.chain(instruction)
            case Opcode.MUL if instruction.outs[1] and not self.long_multiply:
                yield from self.product_of_halves(*x)
            case Opcode.MUL if instruction.outs[1]:
                a, b = (self.let(f"zext {word} {factor} to i{2 * w}") for factor in x)
                yield from self.halves(self.let(f"mul nuw i{2 * w} {a}, {b}"))
            case Opcode.MUL | Opcode.AND | Opcode.XOR:
                yield f"{instruction.code} {word} {x[0]}, {x[1]}"
            case Opcode.SHL | Opcode.SHR:
                yield f"{'shl' if instruction.code is Opcode.SHL else 'lshr'} {word} {x[0]}, {detail}"
            case Opcode.FUNNEL:
                yield f"call {word} @llvm.fshr.{word}({word} {x[1]}, {word} {x[0]}, {word} {detail})"
            case Opcode.TOP:
                yield f"and {word} {x[0]}, {(1 << w - 1) - 1}"
                yield f"lshr {word} {x[0]}, {w - 1}"
            case Opcode.TEST:
                is_flag = any(argument.word is instruction.ins[0] for argument in self.program.arguments)
                bit = self.let(f"trunc {'i64' if is_flag else word} {x[0]} to i1")
                yield f"zext i1 {bit} to {word}"
            case Opcode.MASK:
                mask = self.let(f"add {word} {x[0]}, -1" if detail else f"sub {word} 0, {x[0]}")
                yield f'call {word} asm "", "=r,0"({word} {mask})'
            case Opcode.CALL:
                subroutine = self.program.subroutines[detail]
                result = f"[{len(subroutine.results)} x {word}]"
                results = self.let(
                    f"call {result} @{subroutine.name}({', '.join(f'{word} {operand}' for operand in x)})"
                )
                yield from (f"extractvalue {result} {results}, {i}" for i in range(len(subroutine.results)))
            case _:
                raise ValueError(f"LLVM has no instruction for `{instruction}`")

    def print(self, instruction: Instruction) -> None:
        if instruction.code is Opcode.STORE:
            value, *upper = map(self.name, instruction.ins[1:])
            if upper:
                low, high = (self.let(f"zext i32 {half} to i64") for half in (value, *upper))
                value = self.let(f"or i64 {low}, {self.let(f'shl i64 {high}, 32')}")
            self.lines.append(f"store i64 {value}, i64* {self.address(instruction)}, align {self.w // 8}")
        wanted = (out for out in instruction.outs if out is not None)
        for out, expression in zip(wanted, self.expressions(instruction), strict=False):
            self.lines.append(f"{self.name(out)} = {expression}")


def kernel(compiled: Compiled, symbol: str, long_multiply: bool) -> tuple[str, list[str]]:
    """The head and the body of a function."""
    printer = IRPrinter(compiled.program, word_names(compiled), long_multiply)
    begun: set[int] = set()
    for instruction in compiled.program.instructions:
        if instruction.step not in begun:
            begun.add(instruction.step)
            printer.lines.append(f"; {text.step_text(compiled, instruction.step)}")
        printer.print(instruction)
    parameters = (f"{'i64*' if x.elements else 'i64'} {printer.name(x.word)}" for x in compiled.program.arguments)
    return f"hidden void @{symbol}({', '.join(parameters)})", [*printer.lines, "ret void"]


def subroutine(program: Program, long_multiply: bool) -> tuple[str, list[str]]:
    printer = IRPrinter(program, subroutine_names(program), long_multiply)
    for instruction in program.instructions:
        printer.print(instruction)
    word, results = printer.word, "undef"
    result = f"[{len(program.results)} x {word}]"
    for i, value in enumerate(program.results):
        results = printer.let(f"insertvalue {result} {results}, {word} {printer.name(value)}, {i}")
    parameters = ", ".join(f"{word} {printer.name(parameter)}" for parameter in program.parameters)
    return f"private {result} @{program.name}({parameters})", [*printer.lines, f"ret {result} {results}"]
