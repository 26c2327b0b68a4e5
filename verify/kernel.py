"""Proves one kernel: runs its text on unknowns, proves each hinted value in turn, and matches the outputs.

Hints only say where to look. A comment `r10 = w7` names what a register holds after its instruction, and a bare `w7`
does so for the register that was written last. A line `t = v3*x1/R; w1..4 <= b0; w5 w6 <= b1 @0` states a value: its
residue, intermediate numbers with their bounds, and (with the bit at which each stands) its own parts. The values are
`v0`, `v1`, ... in the order of their lines.

The comment on a call, such as `c3`, stands before the names that its subroutine gives in that call: `c3w7`.
In a vector, lane 3 of `w7` is `w7.3`. The hints of a batch name no lane, and are proved for each in turn.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mumford.verify.aarch64 import AArch64
from mumford.verify.avx2 import AVX2
from mumford.verify.avx512 import AVX512
from mumford.verify.contract import Contract, Field, Instance, Output
from mumford.verify.failure import Unproved
from mumford.verify.formula import Form, parse_terms
from mumford.verify.machine import Buffer, Machine
from mumford.verify.source import Line, split_instruction
from mumford.verify.step import Gap, Operand, Part, cut, derived_words, solve
from mumford.verify.terms import WORD, Integer, Term, Value
from mumford.verify.x86 import X86

MACHINES: dict[str, type[Machine]] = {
    "x86-64": X86,
    "x86-64-base": X86,
    "avx2": AVX2,
    "avx512": AVX512,
    "aarch64": AArch64,
}
NAMING = re.compile(r"(?:(\w+) = )?\b(w\d+)")
RUN = re.compile(r"(\w*w)(\d{1,9})\.\.(\d{1,9})")
NUMBER = re.compile(r"((?:\S+ )*)<= b(\d+)(?: @(\d{1,4}))?")


class Trace:
    """A kernel's run: the words that its comments name, and the line that made each term.

    A subroutine has no contract of its own. Its text is run again at every call, on what the machine then holds.
    """

    def __init__(self, machine: Machine, body: Sequence[Line], subroutines: Mapping[str, Sequence[Line]]) -> None:
        self.machine = machine
        self.subroutines = subroutines
        self.named: dict[str, Value] = {}
        self.starts: list[tuple[int, int]] = []  # a serial, and the line whose terms come after it
        for line in body:
            self._execute(line, over=machine.returned)
            if machine.call:
                self._follow(machine.call.symbol, line)
        if not machine.returned:
            raise Unproved("the kernel ends by returning", machine.line or None)

    def _follow(self, symbol: str, call: Line) -> None:
        if symbol not in self.subroutines:
            raise Unproved(f"`{symbol}` is a subroutine of this file", call.number)
        for line in self.subroutines[symbol]:
            self._execute(line, over=not self.machine.call, prefix=call.comment.strip())
        if self.machine.call:
            raise Unproved(f"{symbol} ends by returning", self.machine.line)

    def _execute(self, line: Line, over: bool, prefix: str = "") -> None:
        self.machine.line = line.number
        self.starts.append((Term("input").serial, line.number))
        try:
            if over:
                raise Unproved("nothing follows the return")
            self.machine.execute(*split_instruction(line.code))
            for register, name in NAMING.findall(line.comment):
                lanes = self.machine.lanes(register or self.machine.latest)
                names = [prefix + name] if len(lanes) == 1 else [f"{name}.{i}" for i in range(len(lanes))]
                self.named.update(zip(names, lanes, strict=True))
        except Unproved as failure:
            raise Unproved(failure.claim, line.number) from None

    def line(self, term: Integer) -> int | None:
        if isinstance(term, int):
            return None
        return next((line for serial, line in reversed(self.starts) if serial < term.serial), None)


def _names(words: str) -> Iterator[str]:
    """`w1..3` is short for `w1 w2 w3`."""
    for name in words.split():
        run = RUN.fullmatch(name)
        yield from (f"{run[1]}{i}" for i in range(int(run[2]), int(run[3]) + 1)) if run else [name]


class Proof:
    def __init__(self, contract: Contract, instance: Instance, trace: Trace, hints: Mapping[str, Any]) -> None:
        self.contract = contract
        self.instance = instance
        self.trace = trace
        self.hints = hints
        self.r = int(hints["R"], 16)
        self.bounds = [int(bound, 16) for bound in hints["bounds"]]
        self.operands = dict(instance.operands)  # everything proved so far
        self.forms = dict(contract.forms)

    def run(self) -> None:
        try:
            for i, hint in enumerate(self.hints["values"]):
                self.operands[f"v{i}"], self.forms[f"v{i}"] = self.step(hint)
            for output, hint in zip(self.instance.outputs, self.hints["outputs"], strict=True):
                self.output(output, hint)
        except Unproved as failure:
            where = "" if self.instance.lane is None else f", in lane {self.instance.lane}"
            raise Unproved(failure.claim + where, failure.line) from None

    def word(self, name: str) -> Integer:
        word: Value | None
        if name.startswith("0x"):
            word = int(name, 16) % WORD
        elif name.startswith("x"):
            element, index = name.split(".")
            word = [word for part in self.instance.operands[element].parts for word in part.words][int(index)]
        else:
            word = self.trace.named.get(name if self.instance.lane is None else f"{name}.{self.instance.lane}")
        if not isinstance(word, Term | int):
            raise Unproved(f"some instruction computes the word {name}")
        return word

    def step(self, hint: str, stored: Sequence[Part[Integer]] = ()) -> tuple[Operand[Integer], Form]:
        """Proves a line of the hints. An output's parts are what was `stored`, whatever the line says."""
        head, *numbers = hint.split("; ")
        name, _, expression = head.rpartition(" = ")
        lemmas: list[Part[Integer]] = []
        parts: list[Part[Integer]] = []
        for number in numbers:
            if not (found := NUMBER.fullmatch(number)):
                raise ValueError(f"cannot read the hint {number!r}")
            words, bound, shift = found.groups()
            part = Part(tuple(map(self.word, _names(words))), self.bounds[int(bound)], int(shift or 0))
            (lemmas if shift is None else parts).append(part)
        result, p = stored or parts, self.contract.field.p

        terms = parse_terms(expression, p, self.r)
        names = list(dict.fromkeys(factor for _, factors in terms for factor in factors))
        indexed = tuple((c, tuple(map(names.index, factors))) for c, factors in terms)
        operands = [self.operands[factor] for factor in names]
        in_limbs = self.contract.limbs is not None
        problem, meanings = cut(p, operands, lemmas, result, indexed, in_limbs)
        outcome = solve(problem)
        if isinstance(outcome, Gap) and in_limbs and (derived := derived_words(operands)):
            # Equal operations share a word, so the x + y within x + y - z may be a limb of z.
            second = solve(cut(p, operands, lemmas, result, indexed, in_limbs, opened=derived)[0])
            outcome = outcome if isinstance(second, Gap) else second
        if isinstance(outcome, Gap):
            line = self.trace.line(meanings[outcome.operation]) if meanings else None
            raise Unproved(outcome.claim.format(name), line)
        return Operand(tuple(result), ceilings=outcome), self.contract.algebra.evaluate(terms, self.forms)

    def output(self, output: Output, hint: str) -> None:
        def written(index: int) -> Integer:
            word = output.buffer.words[index]
            if word is None:
                raise Unproved(f"every word of {output.name} is written")
            return word

        stored = [Part(tuple(map(written, part.words)), part.hi, part.shift) for part in output.parts]
        line = output.buffer.written[output.parts[-1].words[-1]]
        try:
            _, form = self.step(f"the stored {output.name} = {hint}", stored)
        except Unproved as failure:
            raise Unproved(failure.claim, max(failure.line or 0, line)) from None
        if form != output.form:
            raise Unproved(f"the steps that lead to {output.name} compute the formula", line)


def prove_kernel(
    field: Field,
    target: str,
    features: Sequence[str],
    entry: Mapping[str, Any],
    body: Sequence[Line],
    tables: Mapping[str, Sequence[int]],
    subroutines: Mapping[str, Sequence[Line]],
) -> None:
    """Raises `Unproved` unless the instructions meet the contract in `entry`, a kernel's part of the manifest."""
    try:
        contract = Contract(field, entry, MACHINES[target].lane_count)
        constants = {name: Buffer(list(words)) for name, words in tables.items()}
        trace = Trace(MACHINES[target](contract.arguments, constants | contract.buffers, features), body, subroutines)
        for instance in contract.instances:
            Proof(contract, instance, trace, entry["hints"]).run()
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Unproved(f"the manifest describes this kernel ({type(error).__name__}: {error})") from error
