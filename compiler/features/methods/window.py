"""A fixed window with odd digits: the default for secret scalars in genus 1. Its shape is chosen by counting costs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from mumford.compiler.algebra.lattice import Lattice, careful_windows
from mumford.compiler.features.methods.endomorphism import Images, images_for_every_point
from mumford.compiler.features.methods.method import Method, Preference
from mumford.compiler.features.methods.tables import candidate_widths, table_cost
from mumford.compiler.features.parts import Macro, Part, Runtime
from mumford.compiler.features.role_routines import excess_failures
from mumford.compiler.features.scalars import lattice_parts
from mumford.compiler.groups.definition import CurveDefinition
from mumford.dsl.diagnostics import MumfordWarning


@dataclass(frozen=True)
class Recoding:
    width: int
    lattice: Lattice | None  # makes the scalar odd, and with an endomorphism splits it
    bound: int  # on the magnitude of each part

    @property
    def parts(self) -> int:
        return self.lattice.dimension if self.lattice else 1

    @property
    def windows(self) -> int:
        return ceil(self.bound.bit_length() / self.width)

    def careful_windows(self, curve: CurveDefinition) -> int:
        """How many of the last windows can meet equal or opposite points, or the identity, in genus 1.
        Only a group of prime order has one lattice for all its points."""
        if curve.order is None or curve.cofactor != 1:
            return self.windows
        return careful_windows(self.bound, self.width, self.lattice.least_norm if self.lattice else curve.order)


class FixedWindow(Method):
    name = "window"
    summary = "a fixed signed window"
    has_window = True

    @property
    def preference(self) -> Preference:
        """Where a chosen point can make it leak, only for one who asks for a window or for coordinates."""
        options = self.setting.options
        is_asked_for = options.coordinates is not None or options.window is not None
        return Preference.ANY_CURVE if self.is_constant_time or is_asked_for else Preference.ON_REQUEST

    @property
    def is_constant_time(self) -> bool:
        return self.setting.roles.covered

    @property
    def width(self) -> int:
        return self.recoding.width

    @cached_property
    def recoding(self) -> Recoding:
        reductions: list[tuple[Lattice | None, int]]
        reductions = [(lattice, lattice.bound(odd=True)) for lattice in self._lattices() if lattice.usable]
        reductions.append((None, 256**self.curve.scalar_bytes - 1))
        widths = candidate_widths(self.setting, self.name)
        return min(
            (Recoding(width, lattice, bound) for lattice, bound in reductions for width in widths), key=self._cost
        )

    def _lattices(self) -> Iterator[Lattice]:
        """Those that hold for every point: the endomorphism's, and the multiples of the group's order."""
        if self.setting.options.is_small:
            return
        if images := images_for_every_point(self.setting):
            yield images.lattice
        order = self.curve.group_order
        if order and order % 2 and order.bit_length() <= 8 * self.curve.scalar_bytes:
            yield Lattice.of(order)

    def _images(self, recoding: Recoding) -> Images | None:
        return images_for_every_point(self.setting) if recoding.parts > 1 else None

    def _careful_windows(self, recoding: Recoding) -> int:
        return 0 if self.setting.roles.never_fails else recoding.careful_windows(self.curve)

    def _cost(self, recoding: Recoding) -> float:
        """In products. A careful addition costs a doubling more than a plain one."""
        setting, roles = self.setting, self.setting.roles
        entries, images = 1 << recoding.width - 1, self._images(recoding)
        lookups = recoding.windows * recoding.parts
        careful = self._careful_windows(recoding) * recoding.parts if roles.covered else 0
        doublings = (recoding.windows - 1) * recoding.width + careful
        addition = roles.add.cost if roles.covered else roles.step_cost
        # Without a lattice, an even scalar is taken for the next odd one, and the point is subtracted at the end.
        correction = 0 if recoding.lattice else roles.add.cost + roles.covered * roles.double.cost
        return (
            (images.tables_cost(entries) if images else table_cost(setting, entries))
            + doublings * roles.double.cost
            + (lookups - 1) * addition
            + lookups * setting.prices.scan(entries, setting.points.entry_size)
            + correction
        )

    def support(self) -> Iterator[Part]:
        recoding = self.recoding
        yield Macro("MF_WINDOW", recoding.width)
        yield Macro("MF_WINDOWS", recoding.windows)
        yield Macro("MF_WINDOW_PARTS", recoding.parts)
        yield Macro("MF_WINDOW_REDUCES", int(recoding.lattice is not None))
        yield Macro("MF_CAREFUL_WINDOWS", self._careful_windows(recoding))
        if recoding.lattice:
            yield from lattice_parts("window", recoding.lattice, self.curve, odd=True)
        if images := self._images(recoding):
            yield from images.parts()
        yield Runtime("methods/table.h")
        yield Runtime("methods/regular.h")

    def details(self) -> list[str]:
        width, coordinates = super().details()
        splitting = ["over the parts of the endomorphism"] if self.recoding.parts > 1 else []
        return [width, *splitting, coordinates]

    def warnings(self) -> Iterator[MumfordWarning]:
        yield from super().warnings()
        system = self.setting.system
        if self.curve.group.is_elliptic and not self.is_constant_time:
            message = f"in `{system.name}` coordinates, a chosen point can make scalar multiplication leak the scalar"
            hint = f"its formulas {excess_failures(self.setting.roles)}; the header says what that means"
            yield MumfordWarning(message, system.span, hint)


METHOD = FixedWindow
