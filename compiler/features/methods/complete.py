"""Yao's method with the complete law: constant time for every point, and what the other methods fall back on."""

from collections.abc import Iterator
from functools import cached_property
from math import ceil

from mumford.compiler.algebra.lattice import Lattice
from mumford.compiler.features.methods.endomorphism import Images, images_for_every_point
from mumford.compiler.features.methods.method import Method, Preference
from mumford.compiler.features.parts import Macro, Part
from mumford.compiler.features.role_routines import uncovered_warnings
from mumford.compiler.features.scalars import lattice_parts
from mumford.compiler.tuning_file import WIDTHS
from mumford.dsl.diagnostics import MumfordWarning


class Complete(Method):
    """Every library offers its parts, and keeps them if a function can reach them."""

    name = "complete"
    summary = "Yao's method with the complete law"

    @property
    def preference(self) -> Preference:
        return Preference.LAST_RESORT

    @property
    def is_constant_time(self) -> bool:
        return True

    @cached_property
    def images(self) -> Images | None:
        """An endomorphism that every point obeys saves doublings, though no additions."""
        images = images_for_every_point(self.setting)
        return images if images and images.of_any_point and not self.setting.options.is_small else None

    @property
    def lattice(self) -> Lattice | None:
        return self.images.lattice if self.images else None

    @property
    def dimension(self) -> int:
        return self.lattice.dimension if self.lattice else 1

    @cached_property
    def width(self) -> int:
        """The one with the fewest additions: one for each digit, and two for each bucket."""
        widths = WIDTHS[:1] if self.setting.options.is_small else WIDTHS
        return min(widths, key=lambda width: self.dimension * self._digits(width) + 2**width)

    def _digits(self, width: int) -> int:
        """Of each part of a scalar."""
        bits = self.lattice.bound(odd=True).bit_length() if self.lattice else 8 * self.curve.scalar_bytes
        return ceil(bits / width)

    def fallback(self, secret: bool) -> str:
        return self.routine

    def support(self) -> Iterator[Part]:
        yield Macro("MF_COMPLETE_WIDTH", self.width)
        yield Macro("MF_COMPLETE_DIGITS", self._digits(self.width))
        yield Macro("MF_COMPLETE_PARTS", self.dimension)
        if self.images:
            yield from lattice_parts("complete", self.images.lattice, self.curve, odd=True)
            yield from self.images.routine_parts()

    def details(self) -> list[str]:
        splitting = ["over the parts of the endomorphism"] if self.lattice else []
        return [f"{self.width} bits wide", *splitting]

    def warnings(self) -> Iterator[MumfordWarning]:
        """It adds nothing in the user's coordinates, but they may be why it is needed."""
        return uncovered_warnings(self.setting.roles)


METHOD = Complete
