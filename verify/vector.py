"""What AVX2 and AVX-512 have in common. A register is a row of words, and each lane is followed alone."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from mumford.verify.machine import Buffer, integer, unknown_instruction
from mumford.verify.terms import WORD, Address, Integer, Junk, Value, funnel
from mumford.verify.x86 import X86, immediate

Lanewise = Mapping[str, Callable[[Integer, Integer], Integer]]

HALF = 1 << 32
ARITHMETIC: Lanewise = {
    "vpaddq": lambda x, y: (x + y) % WORD,
    "vpsubq": lambda x, y: (x + WORD - y) % WORD,
    "vpmuludq": lambda x, y: (x % HALF) * (y % HALF),
}


def gather(lanes: Sequence[Value], halves: Sequence[int]) -> list[Value]:
    """The vector made of these 32-bit halves of the lanes."""

    def half(index: int) -> Integer:
        word = integer(lanes[index // 2])
        return word >> 32 if index % 2 else word % HALF

    pairs = zip(halves[::2], halves[1::2], strict=True)
    return [lanes[i // 2] if i % 2 == 0 and j == i + 1 else half(i) + half(j) * HALF for i, j in pairs]


def _within_fours(control: str, count: int) -> list[int]:
    """The sources of `count` items, if an immediate permutes each group of four alike."""
    picks = immediate(control, 0, 256)
    return [i - i % 4 + (picks >> 2 * (i % 4) & 3) for i in range(count)]


class Vector(X86):
    vector_registers: ClassVar[tuple[str, ...]]
    lanewise: ClassVar[Lanewise]

    def __init__(self, arguments: Sequence[Value], buffers: Mapping[str, Buffer], features: Sequence[str]) -> None:
        super().__init__(arguments, buffers, features)
        self.vectors: dict[str, Sequence[Value]] = {x: [Junk(x)] * self.lane_count for x in self.vector_registers}

    @abstractmethod
    def execute_vector(self, mnemonic: str, operands: tuple[str, ...]) -> None: ...

    def lanes(self, register: str) -> Sequence[Value]:
        return self.vectors.get(register) or super().lanes(register)

    def is_vector(self, operand: str) -> bool:
        return operand.startswith("%") and operand[1:] in self.vectors

    def addresses(self, operand: str) -> list[Value]:
        start = self.address(operand)
        return [start + 8 * i if isinstance(start, Address) else start for i in range(self.lane_count)]

    def vector(self, operand: str) -> Sequence[Value]:
        if self.is_vector(operand):
            return self.vectors[operand[1:]]
        return [self.load(address) for address in self.addresses(operand)]

    def words(self, operand: str) -> list[Integer]:
        return [integer(lane) for lane in self.vector(operand)]

    def put(self, operand: str, lanes: Sequence[Value]) -> None:
        if self.is_vector(operand):
            self.latest = operand[1:]
            self.vectors[self.latest] = lanes
        else:
            for address, lane in zip(self.addresses(operand), lanes, strict=True):
                self.store(address, lane)

    def execute(self, mnemonic: str, operands: tuple[str, ...]) -> None:
        if mnemonic.startswith(("v", "k")):
            self.execute_vector(mnemonic, operands)
        else:
            super().execute(mnemonic, operands)

    def zero_upper(self) -> None:
        """It leaves the registers that only AVX-512 has."""
        for name in self.vector_registers[:16]:
            self.vectors[name] = [*self.vectors[name][:2], *[0] * (self.lane_count - 2)]

    def result(self, mnemonic: str, operands: tuple[str, ...]) -> Sequence[Value]:
        match mnemonic, *operands:
            case _, second, first, _ if mnemonic in self.lanewise:
                return list(map(self.lanewise[mnemonic], self.words(first), self.words(second)))
            case "vpsllq", count, source, _:
                bits = immediate(count, 1, 64)
                return [funnel(0, x, 64 - bits) for x in self.words(source)]
            case "vpsrlq", count, source, _:
                bits = immediate(count, 1, 64)
                return [x >> bits for x in self.words(source)]
            case "vpermq", control, source, _:
                lanes = self.vector(source)
                return [lanes[i] for i in _within_fours(control, self.lane_count)]
            case "vpshufd", control, source, _:
                return gather(self.vector(source), _within_fours(control, 2 * self.lane_count))
        raise unknown_instruction(mnemonic, operands)
