"""What the compiler tells the prover. The prover trusts none of it.

Comments name the words of each field value, and the manifest gives its definition and bound. It also lists the
program's lemmas: the intermediate integers whose bounds are more than a sum of earlier ones.

A comment also names each call. The word that a subroutine's comment calls `w7` is `c3w7` in the call `c3`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.program import Carry, Number, Opcode, Operand, Program, Word
from mumford.compiler.backend.registers.instruction_set import Placed
from mumford.compiler.backend.representations.representation import Double
from mumford.compiler.backend.steps.program import Kind, linear
from mumford.targets.assembly.contract import Contract


class HintWriter:
    """The hints of one kernel, as they are written."""

    def __init__(self, r: int) -> None:
        self.r = r
        self.names: dict[Operand | None, str] = {}  # of the words that a comment must name
        self.bounds: dict[int, str] = {}
        self.values: list[str] = []
        self.outputs: list[str] = []

    def name(self, word: Word) -> str:
        return self.names.setdefault(word, f"w{len(self.names)}")

    def number(self, words: Iterable[str], hi: int, shift: int | None = None) -> str:
        bound = self.bounds.setdefault(hi, f"b{len(self.bounds)}")
        return " ".join([*_in_runs(words), "<=", bound, *([] if shift is None else [f"@{shift}"])])

    def value(self, name: str, expression: str, numbers: Iterable[str]) -> str:
        """Returns what later hints call it."""
        self.values.append("; ".join([f"{name} = {expression}", *numbers]))
        return f"v{len(self.values) - 1}"

    def remark(self, item: Placed) -> str:
        """The comment after an instruction."""
        return _naming(item, self.names)

    def hints(self) -> dict[str, Any]:
        bounds = [f"{hi:x}" for hi in self.bounds]
        return {"hints": {"R": f"{self.r:x}", "bounds": bounds, "values": self.values, "outputs": self.outputs}}


class SubroutineHints:
    """The words of a subroutine that some call of it needs named. Equal subroutines make their words in one order."""

    def __init__(self, subroutine: Program) -> None:
        self.subroutine = subroutine
        self.words = _made(subroutine)
        self.names: dict[Operand | None, str] = {}

    def name(self, position: int) -> str:
        return self.names.setdefault(self.words[position], f"w{len(self.names)}")

    def remark(self, item: Placed) -> str:
        return _naming(item, self.names)


class Hints(HintWriter):
    def __init__(self, compiled: Compiled, shared: dict[str, SubroutineHints]) -> None:
        """`shared` has the subroutines of the file by name, and gains those that this kernel is the first to call."""
        super().__init__(compiled.field.r)
        self.compiled = compiled
        program, steps = compiled.program, compiled.steps
        self.within: dict[Word, tuple[str, SubroutineHints, int]] = {}  # the call that makes a word, and where
        for index, subroutine in enumerate(program.subroutines):
            callee = shared.setdefault(subroutine.name, SubroutineHints(subroutine))
            self.within.update((word, (f"c{index}", callee, i)) for i, word in enumerate(_made(subroutine)))
        self.computed = {*_made(program), *self.within}
        self.lemmas: dict[int, list[Number]] = {}
        for index, number in program.lemmas:
            self.lemmas.setdefault(index, []).append(number)

        elements = [index for parameter in steps.inputs for index in parameter.nodes]
        self.value_names = {index: f"x{i}" for i, index in reversed(list(enumerate(elements))) if index is not None}
        self.inputs = {
            word: f"{name}.{i}"
            for index, name in self.value_names.items()
            for i, word in enumerate(compiled.values[index].parts[0].words)
        }
        needed = set(steps.results())  # a product with zero takes no instruction, and nor do its factors
        for index in reversed(range(len(steps.steps))):
            if index in needed and compiled.values[index].parts[0].hi:
                needed.update(steps.steps[index].args)
        for index, step in enumerate(steps.steps):
            if index in needed and index not in self.value_names:
                (part,) = compiled.values[index].parts
                numbers = [
                    *self.lemma_texts(index, packing=False),
                    self.number(self.word_texts(part.words), part.hi, 0),
                ]
                self.value_names[index] = self.value(step.name, self.expression(index) if part.hi else "0", numbers)
        self.outputs = ["; ".join([self.value_names[i], *self.lemma_texts(i, packing=True)]) for i in steps.results()]

    def name(self, word: Word) -> str:
        if word not in self.within:
            return super().name(word)
        call, callee, position = self.within[word]
        return call + callee.name(position)

    def remark(self, item: Placed) -> str:
        return f"c{item.instruction.detail}" if item.instruction.code is Opcode.CALL else super().remark(item)

    def word_texts(self, words: Sequence[Operand]) -> list[str]:
        return [f"{word:#x}" if isinstance(word, int) else self.inputs.get(word) or self.name(word) for word in words]

    def lemma_texts(self, index: int, packing: bool) -> list[str]:
        """Those that lead to a step's value, or else those that lead from it to what is stored."""
        (value,) = self.compiled.values[index].parts
        known = {self.compiled.values[arg].parts[0].words for arg in self.compiled.steps.steps[index].args}
        tightest: dict[tuple[Operand, ...], int] = {}
        for number in self.lemmas.get(index, ()):
            alive = all(isinstance(word, int) or word in self.computed for word in number.words)
            if alive and (_age(number) > _age(value)) == packing and number.words not in (value.words, *known):
                tightest[number.words] = min(number.hi, tightest.get(number.words, number.hi))
        return [self.number(self.word_texts(words), hi) for words, hi in tightest.items()]

    def expression(self, index: int) -> str:
        """What the step's integer is congruent to. A Single carries one factor R, and a Double two."""
        compiled = self.compiled
        step = compiled.steps.steps[index]

        def power(at: int) -> int:
            return 1 + isinstance(compiled.values[at], Double)

        def term(*args: int) -> str:
            excess = 0 if self.r == 1 else power(index) - sum(map(power, args))
            return "*".join(self.value_names[arg] for arg in args) + "*R" * excess + "/R" * -excess

        match step.kind:
            case Kind.CONSTANT:
                return f"{step.coefficients[0]}{term()}"
            case Kind.PRODUCT:
                return term(*step.args)
            case Kind.HALF:
                return f"{term(*step.args)}/2"
            case Kind.SELECT:
                flag, x, y = step.args
                return f"{term(x)} + {self.value_names[flag]}*{term(y)} - {self.value_names[flag]}*{term(x)}"
        return linear(zip(step.coefficients, map(term, step.args), strict=True))

    def manifest(self) -> dict[str, Any]:
        contract = Contract(self.compiled.kernel)
        return contract.manifest(contract.arguments()) | self.hints()


def _made(program: Program) -> list[Word]:
    return [word for instruction in program.instructions for word in instruction.outs if word is not None]


def _naming(item: Placed, names: Mapping[Operand | None, str]) -> str:
    """Only an instruction with several results has to say which register holds which."""
    words = (word for word in item.instruction.outs if word is not None and not isinstance(word, Carry))
    pairs = zip(item.outs, words, strict=False)
    if len(item.outs) == 1:
        return names.get(next(words, None), "")
    return ", ".join(f"{register} = {names[word]}" for register, word in pairs if word in names)


def _in_runs(names: Iterable[str]) -> Iterator[str]:
    """`w1 w2 w3` as `w1..3`."""

    def run_of(item: tuple[int, str]) -> object:
        position, name = item
        numbered = re.fullmatch(r"(\w*w)(\d+)", name)
        return (numbered[1], int(numbered[2]) - position) if numbered else position

    for _, group in groupby(enumerate(names), run_of):
        run = [name for _, name in group]
        yield from [f"{run[0]}..{run[-1].rpartition('w')[2]}"] if len(run) > 2 else run


def _age(number: Number) -> int:
    """Greater for a number that was finished later."""
    return max((word.number for word in number.words if isinstance(word, Word)), default=0)
