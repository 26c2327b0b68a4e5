"""The state that instructions act on, and the rules for memory and for returning.

Code is straight-line: no instruction set here has a branch, and a call is to a subroutine that it names. An address is
a region and a constant, so neither control flow nor addresses can depend on data. Anything that a model does not define
is refused.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from mumford.verify.failure import Unproved
from mumford.verify.terms import Address, Integer, Junk, Term, Value

STACK = "the stack"  # offsets count from the stack pointer on entry
ALIGNED = "the aligned frame"  # below a stack pointer that has been rounded down


@dataclass
class Buffer:
    """Memory outside the stack. Two buffers may share whole elements, of `element` words each."""

    words: list[Integer | None]  # None until an output's word is written
    writable: bool = False
    element: int = 0  # 0 for constants, which no output overlaps
    struct: str | None = None  # buffers of one struct type are equal or disjoint
    written: dict[int, int] = field(default_factory=dict)  # the line that last wrote each word


@dataclass(frozen=True)
class Call:
    symbol: str
    return_address: Junk
    sp: Address  # before the call


class Machine(ABC):
    general: ClassVar[tuple[str, ...]]  # the registers, without the stack pointer
    arguments: ClassVar[tuple[str, ...]]
    preserved: ClassVar[tuple[str, ...]]
    first_on_stack: ClassVar[int]  # the offset of the first argument that finds no register
    stack_alignment: ClassVar[int]
    lane_count: ClassVar[int] = 1  # words in a vector register

    def __init__(self, arguments: Sequence[Value], buffers: Mapping[str, Buffer], features: Sequence[str]) -> None:
        self.features = features
        self.buffers = buffers
        self.outputs = [buffer for buffer in buffers.values() if buffer.writable]
        self.registers: dict[str, Value] = {name: Junk(name) for name in self.general}
        self.registers.update(zip(self.arguments, arguments, strict=False))
        self.flags: dict[str, Integer] = {}  # those that are defined
        self.sp = Address(STACK)
        self.floors = {STACK: 0, ALIGNED: 0}  # the lowest offset that is ours, in each region
        self.stack: dict[str, dict[int, Value]] = {STACK: {}, ALIGNED: {}}
        for i, argument in enumerate(arguments[len(self.arguments) :]):
            self.stack[STACK][self.first_on_stack + 8 * i] = argument
        self.line = 0
        self.latest = ""  # the register that was written last
        self.aligned = self.returned = False
        self.call: Call | None = None  # while a subroutine runs

    @abstractmethod
    def execute(self, mnemonic: str, operands: tuple[str, ...]) -> None: ...

    def lanes(self, register: str) -> Sequence[Value]:
        """What a register holds, for a hint that names it."""
        return [self.get(register)]

    def get(self, register: str) -> Value:
        if register not in self.registers:
            raise Unproved(f"`{register}` is a register that a kernel may use here")
        return self.registers[register]

    def set(self, register: str, value: Value) -> None:
        self.get(register)
        self.registers[register], self.latest = value, register

    def flag(self, name: str) -> Integer:
        if name not in self.flags:
            raise Unproved(f"the flag {name} has a defined value here")
        return self.flags[name]

    def move_stack_pointer(self, target: Value) -> None:
        """What lies below it is forgotten, since a signal handler may overwrite that."""
        if not isinstance(target, Address) or target.region not in (STACK, self.sp.region) or target.offset > 0:
            raise Unproved("the stack pointer stays within the kernel's own frame")
        if target.offset % self.stack_alignment:
            raise Unproved("the stack pointer stays aligned")
        if target.region == STACK:
            self.floors[ALIGNED] = 0
        self.sp, self.floors[target.region] = target, target.offset
        for region, slots in self.stack.items():
            self.stack[region] = {offset: value for offset, value in slots.items() if offset >= self.floors[region]}

    def align_stack_pointer(self) -> None:
        """Rounds it down by an unknown amount. What was above stays in reach of other registers."""
        if self.aligned:
            raise Unproved("the stack pointer is aligned only once")
        self.sp, self.aligned = Address(ALIGNED), True

    def load(self, address: Value) -> Value:
        address = _checked(address)
        if address.region in self.stack:
            value = self.stack[address.region].get(address.offset)
        else:
            buffer, index = self._word(address)
            value = buffer.words[index]
            if buffer.element and not buffer.writable:
                self._require_intact(buffer, index)
        if value is None:
            raise Unproved(f"offset {address.offset} of {address.region} holds a value when it is read")
        return value

    def store(self, address: Value, value: Value) -> None:
        address = _checked(address)
        if address.region in self.stack:
            if not self.floors[address.region] <= address.offset < 0:
                raise Unproved("this store is within the kernel's own frame")
            self.stack[address.region][address.offset] = value
            return
        buffer, index = self._word(address)
        if not buffer.writable:
            raise Unproved(f"this store is to an output, and not to {address.region}")
        buffer.words[index], buffer.written[index] = integer(value), self.line

    def _word(self, address: Address) -> tuple[Buffer, int]:
        buffer = self.buffers.get(address.region)
        if buffer is None or not 0 <= address.offset < 8 * len(buffer.words):
            raise Unproved(f"offset {address.offset} is within {address.region}")
        return buffer, address.offset // 8

    def _require_intact(self, buffer: Buffer, index: int) -> None:
        for output in self.outputs:
            same_type = buffer.struct is not None and buffer.struct == output.struct
            for other, line in output.written.items():
                # Structs of one type overlap only word for word. Otherwise any element may be any other.
                may_alias = (other == index) if same_type else (other - index) % buffer.element == 0
                if may_alias:
                    raise Unproved(f"this input is intact even if the store on line {line} was to the same element")

    def enter(self, symbol: str) -> Junk:
        """Begins a call, and gives its return address. The next instructions must be the subroutine's."""
        if self.call:
            raise Unproved("a subroutine calls no other")
        self.call = Call(symbol, Junk(f"the address after line {self.line}"), self.sp)
        return self.call.return_address

    def resume(self, address: Value) -> None:
        """Ends a call by a jump to this address."""
        if self.call is None or address != self.call.return_address or self.sp != self.call.sp:
            raise Unproved("this subroutine returns to its caller, with the stack pointer restored")
        self.call = None

    def leave(self) -> None:
        if self.sp != Address(STACK):
            raise Unproved("the stack pointer is restored")
        for register in self.preserved:
            if self.registers[register] != Junk(register):
                raise Unproved(f"{register} is restored")
        self.returned = True


def _checked(address: Value) -> Address:
    if not isinstance(address, Address):
        raise Unproved("this address is a constant offset from an argument, the frame or the constants")
    if address.offset % 8:
        raise Unproved("this address is that of a whole word")
    return address


def integer(value: Value) -> Integer:
    """The value, which an instruction is about to compute with."""
    if not isinstance(value, Term | int):
        raise Unproved("this operand holds data, and not an address or what the caller left behind")
    return value


def unknown_instruction(mnemonic: str, operands: Sequence[str]) -> Unproved:
    return Unproved(f"`{mnemonic} {', '.join(operands)}` is a branch-free instruction that the prover has a model of")
