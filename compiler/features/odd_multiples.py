"""A table of the generator's odd multiples, for a sum whose other product pays for the doublings anyway.

A comb would take about twice as many additions, since it is shaped to save doublings and to be scanned.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, repeat

from mumford.compiler.features.comb_arithmetic import CombArithmetic
from mumford.compiler.features.methods.endomorphism import images_for_every_point
from mumford.compiler.features.methods.glv_vartime import Glv
from mumford.compiler.features.methods.wnaf_vartime import SlidingWindow
from mumford.compiler.features.setting import Setting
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
        roles = setting.roles
        each = self.arithmetic.add.cost if roles.never_fails else roles.step_cost
        additions = len(_eigenvalues(setting)) * _part_bits(setting) / (self.width + 1)
        return _window(setting).public_cost + additions * each + roles.scaled_tables * _table_inversion(setting)


def _window(setting: Setting) -> Glv | SlidingWindow:
    """The method whose doublings a second product can share, whatever the points."""
    return setting.shared(Glv) if images_for_every_point(setting) else setting.shared(SlidingWindow)


def _eigenvalues(setting: Setting) -> list[int]:
    """One for each part of a scalar."""
    images = images_for_every_point(setting)
    return images.splitting.eigenvalues if images else [1]


def _part_bits(setting: Setting) -> int:
    images = images_for_every_point(setting)
    return images.lattice.bound(odd=False).bit_length() if images else 8 * setting.curve.scalar_bytes


def _table_inversion(setting: Setting) -> float:
    """In products, to make that method's table affine. The narrowest holds only the point, which is so already."""
    is_needed = _window(setting).width != WIDTHS[0] and not setting.roles.entries.is_projective
    return is_needed * setting.prices.inversion


def two_products_cost(setting: Setting) -> float:
    """In products, for the same sum if the generator's table is made at run time, as the point's is."""
    roles = setting.roles
    shared = _part_bits(setting) * roles.double.cost + (not roles.scaled_tables) * _table_inversion(setting)
    return 2 * _window(setting).public_cost - shared


def widest_odd_multiples(setting: Setting, budget: int) -> OddMultiples | None:
    """None if not even the generator fits in so many bytes. A small order or field may also cut the table short."""
    arithmetic, group = CombArithmetic(setting, setting.roles), setting.curve.group
    bases = [group.mul(k, arithmetic.generator) for k in _eigenvalues(setting)]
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
