"""Tables of multiples of the generator, shaped to fit a budget. runtime/methods/comb.h says how they are read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import ceil, inf

from mumford.compiler.algebra.lattice import Lattice
from mumford.compiler.features.comb_arithmetic import CombArithmetic
from mumford.compiler.features.scalars import scalar_words
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.groups.group import Point
from mumford.compiler.roles.assign import Roles

DEFAULT_BYTES = 16 << 10
MOST_TEETH = 16
MOST_MULTIPLES = 1 << 10  # of the order, that are looked at to clear one step of suspicion
TRIES = 8  # over a small field, a shape may need an entry for a special point
FINALISTS = 32  # the shapes whose careful steps are counted, which is slow


@dataclass(frozen=True)
class Shape:
    """A scalar has blocks*teeth*spacing signs. One addition takes `teeth` of them, which are `spacing` apart."""

    blocks: int
    teeth: int
    spacing: int

    @property
    def entries(self) -> int:
        return self.blocks << self.teeth - 1

    @property
    def steps(self) -> int:
        return self.blocks * self.spacing

    def careful_steps(self, order: int) -> int:
        """How many of the last additions might meet equal or opposite points.

        The sum and the entry together are a sum of +-2^i over the positions so far. That is never zero, and there
        are few enough other multiples of the order in its range to try each.
        """
        teeth = sum(1 << tooth * self.spacing for tooth in range(self.teeth))
        positions = 0
        for step in range(self.steps):
            block = step % self.blocks
            if block == 0:
                positions *= 2  # a round starts with a doubling
            positions += teeth << block * self.teeth * self.spacing
            multiples = range(order, positions + 1, order)
            if positions // order > MOST_MULTIPLES or any(_is_signed_sum(m, positions) for m in multiples):
                return self.steps - step
        return 0


def _is_signed_sum(number: int, positions: int) -> bool:
    """Whether it is a sum of +-2^i over the bits i of `positions`. Adding them all makes each term 0 or 2*2^i."""
    return (number + positions) & ~(2 * positions) == 0


@dataclass(frozen=True)
class Comb:
    shape: Shape
    entries: tuple[Point, ...]


@dataclass(frozen=True)
class Combs:
    """The table for secret scalars, which is read whole, and the one for public ones. They may be the same."""

    curve: CurveDefinition
    arithmetic: CombArithmetic
    budget: int | None

    @property
    def roles(self) -> Roles:
        return self.arithmetic.roles

    @cached_property
    def lattice(self) -> Lattice | None:
        order = self.curve.order
        return Lattice.of(order) if order and order % 2 and order.bit_length() <= 8 * self.curve.scalar_bytes else None

    @cached_property
    def offsets(self) -> list[Point]:
        """Without a lattice, what to add at the end for an even scalar, and for an odd one."""
        return [] if self.lattice else [self.arithmetic.group.mul(k, self.arithmetic.generator) for k in (-3, -2)]

    def careful_steps(self, shape: Shape) -> int:
        """Without selects, the last always counts, since the result may be a special point."""
        if self.roles.never_fails:
            return 0
        if self.curve.order is None:
            return shape.steps if self.roles.covered else 1
        return max(shape.careful_steps(self.curve.order), int(not self.roles.covered))

    def estimate(self, secret: bool) -> float:
        """In products, for the best shape. Infinite if no table fits."""
        return min((self._cost(shape, secret) for shape in self._shapes(self._room)), default=inf)

    @property
    def _room(self) -> int:
        """In entries."""
        return (DEFAULT_BYTES if self.budget is None else self.budget) // self.arithmetic.entry_bytes

    def choose(self) -> tuple[Comb, Comb] | None:
        """None if no table fits, or if the generator's small order or field leaves none without a special point."""
        room = self._room
        if any(map(self.arithmetic.is_special, self.offsets)):
            return None
        secret = self._best(room, secret=True)
        if secret is None or self.budget is None:
            return (secret, secret) if secret else None

        # A larger budget is of no use to a scan, so it can go to a second table.
        modest = secret if 4 * secret.shape.entries <= room else self._best(room // 8, secret=True)
        public = modest and self._best(room - modest.shape.entries, secret=False)
        if modest and public and self._total(modest, public) < self._total(secret, secret):
            return modest, public
        return secret, secret

    def _total(self, secret: Comb, public: Comb) -> float:
        return self._cost(secret.shape, secret=True) + self._cost(public.shape, secret=False)

    def _best(self, room: int, secret: bool) -> Comb | None:
        ranked = sorted(self._shapes(room), key=lambda shape: (self._cost(shape, secret), shape.entries))
        if secret and self.curve.order:
            finalists = ranked[:FINALISTS]
            ranked[:FINALISTS] = sorted(finalists, key=lambda shape: self._cost(shape, secret) + self._care(shape))
        combs = (Comb(shape, tuple(self._entries(shape))) for shape in islice(ranked, TRIES))
        return next((comb for comb in combs if not any(map(self.arithmetic.is_special, comb.entries))), None)

    def _shapes(self, room: int) -> Iterator[Shape]:
        bits = self.lattice.bound(odd=True).bit_length() if self.lattice else 8 * self.curve.scalar_bytes + 1
        for teeth in range(2, MOST_TEETH + 1):
            for spacing in range(1, ceil(bits / teeth) + 1):
                shape = Shape(ceil(bits / (teeth * spacing)), teeth, spacing)
                if shape.entries <= room and shape.steps * teeth < 64 * scalar_words(self.curve):
                    yield shape

    def _cost(self, shape: Shape, secret: bool) -> float:
        roles = self.roles
        scan = roles.pool.prices.scan(1 << shape.teeth - 1, self.arithmetic.entry_size) if secret else 0
        additions = (shape.steps - 1) * self.arithmetic.add.cost
        return (shape.spacing - 1) * roles.double.cost + additions + shape.steps * scan

    def _care(self, shape: Shape) -> float:
        """A careful addition costs a doubling more where selects serve, and is otherwise by the complete law."""
        each = self.roles.double.cost if self.roles.covered else self.arithmetic.setting.points.complete_cost
        return self.careful_steps(shape) * each

    def _entries(self, shape: Shape) -> Iterator[Point]:
        """Entry i of a block is its last tooth, plus each other tooth whose bit is set in i, minus the rest."""
        group, tooth = self.arithmetic.group, self.arithmetic.generator
        for _ in range(shape.blocks):
            teeth = []
            for _ in range(shape.teeth):
                teeth.append(tooth)
                tooth = group.mul(1 << shape.spacing, tooth)
            entries = [teeth.pop()]
            for lower in teeth:
                entries[0] = group.add(entries[0], group.neg(lower))
            for lower in teeth:
                twice = group.add(lower, lower)
                entries += [group.add(entry, twice) for entry in entries]
            yield from entries
