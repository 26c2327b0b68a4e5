"""What lowering needs to know about a processor. The compiler declares it and each target supplies one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Costs:
    """The throughput cost of each word operation, in units of one plain addition."""

    multiply: float  # both halves of a product
    multiply_low: float
    add_with_carry: float = 1  # a carry both in and out
    funnel: float = 1  # a shift across two words
    top: float = 1  # moving a word's top bit into the carry
    move: float = 0  # what a two-address instruction pays when its first operand must be copied
    spill: float = 0.5  # keeping one more word alive
    per_cycle: float = 3  # units that the processor completes in a cycle


@dataclass(frozen=True)
class Machine:
    """A scalar machine has one lane, and its products take two words. On more lanes there are no carries, and a
    product must fit its lane, or be taken in halves. AVX2 is `Machine(64, costs, lanes=4, factor=32)`, and AVX-512 is
    `Machine(64, costs, lanes=8, accumulates=52, masks=True)`.
    """

    word: int  # in bits; of each lane
    costs: Costs
    carry_flags: int = 0  # carry chains that can be open at once; with none, a carry is an ordinary value
    registers: int | None = None  # that can hold words at once, beside the pointers, if that is known
    multiply_keeps_flags: bool = True
    borrow_is_carry: bool = True  # False if subtraction leaves the flag's complement, as on Arm
    inline_products: int | None = None  # past this many word products, a function calls shared subroutines
    inline_steps: int = 0  # up to this many, those are only for products and reductions, and not for whole steps
    inline_operations: int | None = None  # in assembly: past this many word operations, it shares the code that repeats
    plain_rows: bool = False  # a long constant is multiplied word by word, even by words that are 0 or 1
    lanes: int = 1
    factor: int | None = None  # the bits that the multiplier reads of each operand, if fewer than a word
    accumulates: int | None = None  # the bits in a factor of ADD_LOW and ADD_HIGH, and in each half of their product
    masks: bool = False  # whether an operation can act on some lanes only, and a vector of indices can permute them

    @property
    def is_vector(self) -> bool:
        return self.lanes > 1

    @property
    def largest_factor(self) -> int:
        return (1 << (self.factor or self.word)) - 1

    @property
    def half_product(self) -> int:
        """The bits of the widest number that it can square."""
        if self.accumulates:
            return self.accumulates
        return min(self.factor or self.word, self.word // 2 if self.is_vector else self.word)
