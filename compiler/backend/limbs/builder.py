"""Emits word operations, folds the trivial ones, and keeps the running cost that all choices of code are made by.

To price an alternative, the builder runs it and throws the instructions away, so no price can drift from the code:

    b.cheapest(("constant if", value, unless), [chosen, masked])    # prices both, and emits the cheaper

Pricing is slow, so its answers are cached under a key that the caller makes. The rule for a key:

1. It begins with something that names its call site, so that no two sites share an entry.
2. For `cheapest` and `cheapest_index`, it determines the list of alternatives: how many there are, and which stands
   where. What is cached is a position in that list. Every alternative must be correct for the actual operands.
3. For `priced_once`, it determines the size of the result closely enough that the caller goes the same way with it.
   What is cached is a cost and a bound, and they are used only while pricing.
4. Beyond that, it holds what changes the cost much, such as lengths, rough bounds and constants. It never holds a
   Word, since those are new every time. The machine and the prime are left out: a builder serves one of each.

Emitted code always has its bounds computed afresh, so a key that is too coarse under 4 costs speed and nothing else.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.backend.limbs.outline import digest_of
from mumford.compiler.backend.limbs.program import Carry, Instruction, Number, Opcode, Operand, Program, Word, ceiling

T = TypeVar("T")


@dataclass(frozen=True)
class Subroutine:
    """A block that is emitted once and called."""

    index: int
    program: Program
    cost: float
    hi: int  # of its result


class LimbBuilder:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.w = machine.word  # in bits
        self.ones = (1 << self.w) - 1
        self.outline = False  # whether `subroutine` calls or inlines
        self.instructions: list[Instruction] = []
        self.numbers: list[tuple[int, Number]] = []
        self.lemmas: list[tuple[int, Number]] = []
        self.subroutines: dict[Hashable, Subroutine] = {}
        self.step = 0  # the field operation that new instructions belong to
        self.cost = 0.0
        self._block = ""
        self._words = 0
        self._pricing = False
        self._prices: dict[Hashable, tuple[float, Number]] = {}
        self._cheapest: dict[Hashable, int] = {}

    # Values

    def word(self, hi: int) -> Word:
        self._words += 1
        return Word(self._words, hi if hi < self.ones else self.ones)

    def carry(self, borrow: bool = False, flag: int = 0) -> Carry:
        self._words += 1
        return Carry(self._words, borrow, flag)

    def size(self, hi: int) -> int:
        """The words that an integer of at most `hi` needs."""
        return -(-hi.bit_length() // self.w)

    def constant(self, value: int) -> Number:
        return Number(tuple(value >> self.w * i & self.ones for i in range(self.size(value))), value)

    def unknown(self, hi: int) -> Number:
        """An integer in new words, which no instruction has defined yet."""
        return Number(tuple(self.word(hi >> self.w * i) for i in range(self.size(hi))), hi)

    def number(self, words: Sequence[Operand], hi: int) -> Number:
        """The integer in `words`, which the caller knows to be at most `hi`. Words above that are dropped."""
        size = self.size(hi)
        kept = tuple(words[:size])
        for word in kept:
            if type(word) is Word:
                break
        else:
            return self.constant(sum(ceiling(word) << self.w * i for i, word in enumerate(kept)))
        number = Number(kept, hi if len(kept) == size else (1 << self.w * len(kept)) - 1)
        if not self._pricing:
            self.numbers.append((self.step, number))
        return number

    def lemma(self, x: Number) -> Number:
        """Marks x for the prover, which needs to be told every bound that is more than a sum of earlier ones."""
        if not (self._pricing or x.is_constant):
            self.lemmas.append((self.step, x))
        return x

    def limb(self, x: Number, i: int) -> tuple[Operand, int]:
        """Word i of x, and its bound."""
        words = x.words
        top = len(words) - 1
        if i > top:
            return 0, 0
        word = words[i]
        if isinstance(word, int):
            return word, word
        if i < top:
            return word, word.hi
        implied = x.hi >> self.w * i
        return word, implied if implied < word.hi else word.hi  # pricing lives here, and `min` is a slow call

    # Instructions

    def emit(
        self,
        code: Opcode,
        outs: tuple[Word | None, ...],
        ins: tuple[Operand, ...],
        cost: float = 1,
        detail: int = 0,
        wraps: bool = False,
    ) -> None:
        self.cost += cost
        if not self._pricing:
            self.instructions.append(Instruction(code, outs, ins, detail, wraps, self.step, block=self._block))

    def add(self, code: Opcode, a: Operand, b: Operand, into: Operand, out: Carry | None, hi: int, wraps: bool) -> Word:
        """One link of an ADD or SUB chain."""
        costs = self.machine.costs
        cost = costs.add_with_carry if into and out else 1
        if isinstance(a, int) and (code is Opcode.SUB or isinstance(b, int)):
            cost += costs.move
        result = self.word(hi)
        self.emit(code, (result, out), (a, b, into), cost, wraps=wraps)
        return result

    def multiply(self, a: Operand, b: Operand, hi: int) -> tuple[Operand, ...]:
        """The words of a product that is at most `hi`."""
        low = self.word(hi)
        if hi <= self.ones:
            self.emit(Opcode.MUL, (low, None), (a, b), self.machine.costs.multiply_low)
            return (low,)
        high = self.word(hi >> self.w)
        self.emit(Opcode.MUL, (low, high), (a, b), self.machine.costs.multiply)
        return low, high

    def multiply_low(self, a: Operand, b: Operand) -> Word:
        low = self.word(self.ones)
        self.emit(Opcode.MUL, (low, None), (a, b), self.machine.costs.multiply_low, wraps=True)
        return low

    def and_(self, a: Operand, b: Operand) -> Operand:
        if isinstance(a, int) and isinstance(b, int):
            return a & b
        if b == 0 or b == self.ones:
            return a if b else 0
        return self._simple(Opcode.AND, (a, b), min(ceiling(a), ceiling(b)))

    def xor(self, a: Operand, b: Operand, hi: int) -> Operand:
        if isinstance(a, int) and isinstance(b, int):
            return a ^ b
        return self._simple(Opcode.XOR, (a, b), hi)

    def funnel(self, low: Operand, high: Operand, shift: int, hi: int) -> Operand:
        """The word at bit `shift` of a pair, for 0 < shift < w."""
        if isinstance(low, int) and isinstance(high, int):
            return (low | high << self.w) >> shift & self.ones
        if high == 0:
            return self._simple(Opcode.SHR, (low,), min(hi, ceiling(low) >> shift), shift)
        if low == 0:
            return self._simple(Opcode.SHL, (high,), hi, self.w - shift)
        return self._simple(Opcode.FUNNEL, (low, high), hi, shift, self.machine.costs.funnel)

    def top(self, a: Operand, borrow: bool = False) -> tuple[Word, Carry]:
        """A word without its top bit, and that bit."""
        rest, bit = self.word(self.ones >> 1), self.carry(borrow)
        self.emit(Opcode.TOP, (rest, bit), (a,), self.machine.costs.top)
        return rest, bit

    def test(self, a: Operand) -> Carry:
        """The low bit."""
        bit = self.carry()
        self.emit(Opcode.TEST, (bit,), (a,))
        return bit

    def mask(self, bit: Word, unless: bool = False) -> Word:
        """All ones if the bit is set (or unless it is), else 0."""
        return self._simple(Opcode.MASK, (bit,), self.ones, int(unless), 1 + unless)

    def copy(self, a: Operand) -> Word:
        return self._simple(Opcode.COPY, (a,), ceiling(a))

    def choose(self, a: Operand, b: Operand, bit: Word, hi: int) -> Word:
        return self._simple(Opcode.CHOOSE, (a, b, bit), hi, cost=1 + self.machine.costs.move)

    def _simple(self, code: Opcode, ins: tuple[Operand, ...], hi: int, detail: int = 0, cost: float = 1) -> Word:
        result = self.word(hi)
        self.emit(code, (result,), ins, cost, detail)
        return result

    # Choices, whose keys follow the rule at the top of this file

    def price(self, build: Callable[[], T]) -> tuple[float, T]:
        """What `build` would cost, and its result, whose bounds are real and whose words are not."""
        saved = self._pricing, self.cost, self._words
        self._pricing, self.cost = True, 0.0
        result = build()
        cost = self.cost
        self._pricing, self.cost, self._words = saved
        return cost, result

    def cheapest_index(self, key: Hashable, alternatives: Sequence[Callable[[], object]]) -> int:
        """The index of the cheapest alternative. Situations with one key share the answer."""
        if len(alternatives) == 1:
            return 0
        if key not in self._cheapest:
            costs = [self.price(alternative)[0] for alternative in alternatives]
            self._cheapest[key] = costs.index(min(costs))
        return self._cheapest[key]

    def cheapest(self, key: Hashable, alternatives: Sequence[Callable[[], T]]) -> T:
        """Runs the cheapest alternative."""
        return alternatives[self.cheapest_index(key, alternatives)]()

    def priced_once(self, key: Hashable, build: Callable[[], Number]) -> Number:
        """`build()`, but while pricing, situations with one key share one cost and one bound."""
        if not self._pricing:
            return build()
        if key not in self._prices:
            self._prices[key] = self.price(build)
        cost, result = self._prices[key]
        self.cost += cost
        return result

    def subroutine(self, name: str, build: Callable[..., Number], *operands: Number, modulus: int = 0) -> Number:
        """`build(*operands)`, for a large block that depends on little but the sizes of its operands.

        One that also depends on the `modulus` is named after it, since a file may hold the kernels of two fields.

        It is priced once for each size, and when outlining it is emitted once and called. The result's bound
        may then be that of the largest operands of those sizes. Otherwise its instructions are marked with the name.
        """
        if self._pricing:
            bits = tuple(x.hi.bit_length() for x in operands)
            return self.priced_once((name, bits), lambda: build(*(self.unknown((1 << n) - 1) for n in bits)))
        if not self.outline:
            outer, self._block = self._block, self._block or name
            result = build(*operands)
            self._block = outer
            return result
        sizes = tuple(len(x.words) for x in operands)
        if (name, sizes) not in self.subroutines:
            self.subroutines[name, sizes] = self._outline(name, build, sizes, modulus)
        subroutine = self.subroutines[name, sizes]
        result = self.unknown(subroutine.hi)
        outs = tuple(word for word in result.words if isinstance(word, Word))
        self.emit(
            Opcode.CALL, outs, tuple(word for x in operands for word in x.words), subroutine.cost, subroutine.index
        )
        return result

    def _outline(self, name: str, build: Callable[..., Number], sizes: tuple[int, ...], modulus: int) -> Subroutine:
        suffix = digest_of([sizes, modulus]) if modulus else "x".join(map(str, sizes))
        with self._aside():
            operands = [self.unknown((1 << self.w * size) - 1) for size in sizes]
            result = build(*operands)
            program = Program(
                f"{name}_{suffix}",
                self.w,
                self.instructions,
                parameters=tuple(word for x in operands for word in x.words if isinstance(word, Word)),
                results=result.words,
            )
            return Subroutine(len(self.subroutines), program, self.cost, result.hi)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        """Emit into a fresh instruction list, inlining everything."""
        saved = self.instructions, self.numbers, self.cost, self.outline
        self.instructions, self.numbers, self.cost, self.outline = [], [], 0.0, False
        yield
        self.instructions, self.numbers, self.cost, self.outline = saved
