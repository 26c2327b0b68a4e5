"""The estimate of cost above the limb level. It ranks forms, roles, windows, combs and the two ways to invert.

`Cycles.for_words` is the only table. `Prices` applies it to the graphs of one field, in units of a product.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil

from mumford.compiler.algebra.field import Element, Field, centred
from mumford.compiler.graph.cost import Cost, count
from mumford.compiler.graph.nodes import Graph, Op

TINY = 16  # a product with a literal up to this, or with half of one, counts as an addition
SHORT = 1 << 32  # and with one below this, as two
DIVSTEPS_PER_JUMP = 60
JUMPS_PER_WORD = 2.5  # an inversion takes about 2.3 divsteps for each bit of the prime


@dataclass(frozen=True)
class Cycles:
    """What operations on elements take on x86-64, with others to overlap them."""

    product: float
    square: float
    addition: float
    reduction: float  # the share of a product or a square that a sum of them pays only once
    unreduced_square: float
    chained_product: float  # one that has to wait for the product before it
    divstep_jump: float
    scanned_element: float  # one that is read and masked, in a scan of a whole table
    scanned_entry: float  # making the mask for an entry of that table

    @staticmethod
    def for_words(words: int) -> "Cycles":
        """The first three are fitted to timings of plain and traded kernels of 1 to 9 words.

        The next two put the change from a power to divsteps where timings show it: after one word. Those of a scan
        are not measured: they allow a cycle for a mask, and one for every four words.
        """
        product = 2 * words**2
        return Cycles(
            product=product,
            square=product - 1.1 * words * max(words - 2, 0),
            addition=1.3 * words + 1,
            reduction=product / 2,
            unreduced_square=words * (words + 1) / 2 + 0.75 * (words - 1),  # its word products, and doubling them
            chained_product=1.5 * product + 12,
            divstep_jump=25 * words + 360,
            scanned_element=0.25 * words,
            scanned_entry=1,
        )

    def as_calls(self) -> "Cycles":
        """For ranking by size, where each operation is one call. A product is dearer by just enough to break ties."""
        return replace(self, square=self.product, addition=0.99 * self.product)

    @property
    def plain_addition(self) -> float:
        """One that is not reduced. That of two unreduced products takes twice as long."""
        return self.addition / 2

    def extended(self, step: int) -> "Cycles":
        """For an extension of this degree, by the cheaper of the schoolbook's method and Karatsuba's."""
        product, square, pairs = self.product - self.reduction, self.unreduced_square, step * (step - 1) // 2
        schoolbook = step**2 * product + 4 * pairs * self.plain_addition
        karatsuba = (step + pairs) * product + 8 * pairs * self.plain_addition
        # A quadratic extension squares with two products.
        squaring = (2 * product if step == 2 else step * square + pairs * product) + 3 * pairs * self.plain_addition
        reduction = step * self.reduction
        return replace(
            self,
            product=min(schoolbook, karatsuba) + reduction,
            square=squaring + reduction,
            addition=step * self.addition,
            reduction=reduction,
            unreduced_square=squaring,
            scanned_element=step * self.scanned_element,
        )

    def arithmetic(self, cost: Cost) -> float:
        """All but the inversions."""
        return self.product * (cost.M + cost.D) + self.square * cost.S + self.addition * cost.a


@dataclass(frozen=True)
class Prices:
    field: Field
    small: bool = False  # whether to rank by size

    @property
    def words(self) -> int:
        """Of a coefficient."""
        return ceil(self.field.p.bit_length() / 64)

    @cached_property
    def cycles(self) -> Cycles:
        cycles = Cycles.for_words(self.words)
        for below, above in pairwise(self.field.subfield_degrees):
            cycles = cycles.extended(above // below)
        return cycles.as_calls() if self.small else cycles

    @property
    def inversion(self) -> float:
        """An extension inverts its norm, which takes some three products for each level."""
        of_norm = JUMPS_PER_WORD * self.words * self.cycles.divstep_jump / self.cycles.product
        return of_norm + 3 * (len(self.field.subfield_degrees) - 1)

    def prefers_power(self, products: int, divsteps: int) -> bool:
        """Whether an inversion is faster by a chain of that many products than by that many divsteps."""
        jumps = ceil(divsteps / DIVSTEPS_PER_JUMP)
        return products * self.cycles.chained_product < jumps * self.cycles.divstep_jump

    def scan(self, entries: int, elements: int) -> float:
        """Reading a whole table to take one entry from it."""
        each = self.cycles.scanned_entry + elements * self.cycles.scanned_element
        return entries * each / self.cycles.product

    def count(self, graph: Graph) -> Cost:
        """The operations of a graph whose constants are bound. A product with one that is not tiny is a D."""
        cost, constants = count(graph), len(self._factors(graph))
        return replace(cost, D=constants, a=cost.a - constants)

    def of(self, graph: Graph) -> float:
        """Rounded, so that equal costs compare equal."""
        cost = self.count(graph)
        constants = sum(map(self._scaling, self._factors(graph)))
        cycles = self.cycles.arithmetic(replace(cost, D=0)) + constants
        return round(cycles / self.cycles.product + self.inversion * cost.I, 6)

    def before_reduction(self, graph: Graph) -> float:
        """The cycles of a graph over the prime field whose outputs may stay unreduced, as the terms of a larger sum."""
        cycles, total = self.cycles, 0.0
        unreduced: set[int] = set()
        factors: set[int] = set()
        for index, node in enumerate(graph.nodes):
            literals = [value for arg in node.args if (value := graph.nodes[arg].value) is not None]
            if node.op is Op.SQUARE or (node.op is Op.MUL and not any(map(self._is_tiny, literals))):
                total += cycles.unreduced_square if node.op is Op.SQUARE else cycles.product - cycles.reduction
                factors.update(node.args)
                unreduced.add(index)
                continue
            if unreduced.intersection(node.args):
                unreduced.add(index)
            is_sign = node.op is Op.NEG or (node.op is Op.MUL and literals == [-1])  # which the next sum takes in
            if node.args and not is_sign:
                total += cycles.plain_addition * (2 if index in unreduced else 1)
        return round(total + cycles.reduction * len(factors & unreduced), 6)

    def _factors(self, graph: Graph) -> list[Element]:
        """The literal of each product that has one, unless it is tiny."""
        operands = (graph.nodes[arg] for node in graph.nodes if node.op is Op.MUL for arg in node.args)
        return [operand.value for operand in operands if operand.value is not None and not self._is_tiny(operand.value)]

    def _scaling(self, literal: Element) -> float:
        """The cycles of a product with a literal that is not tiny. One of a subfield has fewer coefficients."""
        sizes = [abs(coefficient) for coefficient in self._coefficients(literal) if coefficient]
        if max(sizes) < SHORT:
            return 2 * len(sizes) * self.cycles.addition
        prime = Cycles.for_words(self.words)
        by_coefficients = len(sizes) * self.field.degree * (prime.product - prime.reduction) + self.cycles.reduction
        return min(self.cycles.product, by_coefficients)

    def _is_tiny(self, literal: Element) -> bool:
        sizes = map(abs, self._coefficients(literal))
        return all(min(size, abs(self.field.p - 2 * size)) <= TINY for size in sizes)  # doubled, up to sign, modulo p

    def _coefficients(self, literal: Element) -> list[int]:
        if isinstance(literal, Fraction):
            return [literal.numerator]
        return [centred(coefficient, self.field.p) for coefficient in self.field.coefficients(literal)]
