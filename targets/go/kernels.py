"""Prints a limb program as a function of Go.

Go's compiler knows the functions of math/bits as instructions, and makes no branch out of arithmetic. So nothing has to
be hidden from it. Operators are spaced as gofmt has them.
"""

from collections.abc import Iterator, Sequence

from mumford.compiler.backend.limbs.program import Carry, Instruction, Opcode, Word
from mumford.targets.go.spelling import INDENT, head
from mumford.targets.pure.kernels import CARRY, OPERATORS, UNREAD, KernelPrinter
from mumford.targets.pure.spelling import block


class GoKernel(KernelPrinter):
    def lines(self, instruction: Instruction) -> Iterator[str]:
        code, outs = instruction.code, instruction.outs
        x = [self.name(operand) for operand in instruction.ins]
        match code:
            case Opcode.STORE:
                yield f"{self.place(instruction)} = {x[1]}"
            case Opcode.LOAD:
                yield self._define(outs, self.place(instruction))
            case Opcode.CALL:
                yield self._define(outs, f"{self.called(instruction)}({', '.join(x)})")
            case Opcode.ADD | Opcode.SUB:
                yield self._define(outs, f"bits.{code.title()}64({', '.join(x)})")
            case Opcode.MUL if outs[1]:
                yield self._define(outs[::-1], f"bits.Mul64({x[0]}, {x[1]})")
            case Opcode.TOP:
                yield self._define(outs, f"{x[0]}&(1<<63-1), {x[0]}>>63")
            case _:
                if all(isinstance(operand, int) for operand in instruction.ins):
                    x[0] = f"uint64({x[0]})"
                yield self._define(outs[:1], self._expression(code, x, instruction.detail))

    def _define(self, outs: Sequence[Word | None], value: str) -> str:
        names = [self.name(out) for out in outs]
        is_new = any(name not in (CARRY, UNREAD) for name in names)
        return f"{', '.join(names)} {':=' if is_new else '='} {value}"

    @staticmethod
    def _expression(code: Opcode, x: Sequence[str], detail: int) -> str:
        match code:
            case Opcode.MUL:
                return f"{x[0]} * {x[1]}"
            case Opcode.FUNNEL:
                return f"{x[0]}>>{detail} | {x[1]}<<{64 - detail}"
            case Opcode.MASK:
                return f"{x[0]} - 1" if detail else f"-{x[0]}"
        return OPERATORS[code].format(*x, detail=detail)

    def _carry_variable(self) -> list[str]:
        return [f"var {CARRY} uint64"] if any(isinstance(word, Carry) for word in self.read) else []

    def kernel(self, name: str) -> str:
        outputs = [(self.name(word), self.shapes[word]) for word in self.outputs]
        inputs = [(self.name(word), self.shapes[word]) for word in self.inputs]
        return block(head(name, outputs, inputs), [*self._carry_variable(), *self.body()], INDENT)

    def subroutine(self) -> str:
        program = self.program
        results = ", ".join(["uint64"] * len(program.results))
        results = f"({results})" if len(program.results) > 1 else results
        parameters = f"{self.listed(program.parameters)} uint64" if program.parameters else ""
        lines = [*self._carry_variable(), *self.body(), f"return {self.listed(program.results)}"]
        return block(f"func {self.symbol(program)}({parameters}) {results}", lines, INDENT)
