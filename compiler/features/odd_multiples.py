"""A table of the generator's odd multiples, for a sum whose other product pays for the doublings anyway.

A comb would take about twice as many additions, since it is shaped to save doublings and to be scanned.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, repeat

from mumford.compiler.features.comb_arithmetic import CombArithmetic
from mumford.compiler.features.setting import Setting
from mumford.compiler.features.sums.few import FewProducts
from mumford.compiler.groups.group import Point
from mumford.compiler.tuning_file import WIDTHS


@dataclass(frozen=True)
class OddMultiples:
    """2^(width - 2) of them for each part of a scalar: of the generator, and then of each of its images."""

    arithmetic: CombArithmetic
    width: int
    entries: tuple[Point, ...]

    @property
    def bytes(self) -> int:
        return len(self.entries) * self.arithmetic.entry_bytes

    @property
    def cost(self) -> float:
        """In products, for the whole sum. The point's table needs its inversion, since this one has no scale."""
        setting = self.arithmetic.setting
        roles, few = setting.roles, setting.shared(FewProducts)
        each = self.arithmetic.add.cost if roles.never_fails else roles.step_cost
        additions = few.dimension * few.part_bits / (self.width + 1)
        return few.method.public_cost + additions * each + roles.scaled_tables * _table_inversion(setting)


def _table_inversion(setting: Setting) -> float:
    """In products, to make a point's table affine. The narrowest holds only the point, which is so already."""
    is_needed = setting.shared(FewProducts).width != WIDTHS[0] and not setting.roles.entries.is_projective
    return is_needed * setting.prices.inversion


def two_products_cost(setting: Setting) -> float:
    """In products, for the same sum if the generator's table is made at run time, as the point's is."""
    few = setting.shared(FewProducts)
    shared = few.doublings_cost + (not setting.roles.scaled_tables) * _table_inversion(setting)
    return 2 * few.method.public_cost - shared


def widest_odd_multiples(setting: Setting, budget: int) -> OddMultiples | None:
    """None if not even the generator fits in so many bytes. A small order or field may also cut the table short."""
    arithmetic, group = CombArithmetic(setting, setting.roles), setting.curve.group
    bases = [group.mul(k, arithmetic.generator) for k in setting.shared(FewProducts).eigenvalues]
    room = min(budget // (len(bases) * arithmetic.entry_bytes), 1 << WIDTHS[-1] - 2)

    def multiples(base: Point) -> Iterator[Point]:
        return accumulate(repeat(group.add(base, base), room - 1), group.add, initial=base)

    tables = [list(multiples(base)) for base in bases]
    for width in reversed(WIDTHS):
        count = 1 << width - 2
        entries = tuple(entry for table in tables for entry in table[:count])
        if count <= room and not any(map(arithmetic.is_special, entries)):
            return OddMultiples(arithmetic, width, entries)
    return None
