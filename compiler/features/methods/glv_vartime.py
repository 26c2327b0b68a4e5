"""Sliding windows over the short parts into which endomorphisms split the scalar."""

from collections.abc import Iterator
from functools import cached_property

from mumford.compiler.features.methods.endomorphism import SplittingMethod
from mumford.compiler.features.methods.glv import RegularGlv
from mumford.compiler.features.methods.method import Preference
from mumford.compiler.features.methods.tables import candidate_widths
from mumford.compiler.features.methods.wnaf_vartime import SlidingWindow
from mumford.compiler.features.parts import Macro, Part, Runtime
from mumford.compiler.features.scalars import lattice_parts


class Glv(SplittingMethod):
    name = "glv_vartime"
    variable_time = True

    @property
    def preference(self) -> Preference:
        is_right = self.curve.cofactor == 1 and not self.obstacle()
        return Preference.ENDOMORPHISM if is_right else Preference.ON_REQUEST

    @property
    def width(self) -> int | None:
        return None if self.obstacle() or self._regular else self._width

    @cached_property
    def _width(self) -> int:
        return min(candidate_widths(self.setting, self.name), key=self._cost)

    def _cost(self, width: int) -> float:
        """In products."""
        images, roles = self.images, self.setting.roles
        each_bit = roles.double.cost + images.dimension / (width + 1) * roles.step_cost
        return images.tables_cost(1 << width - 2) + images.lattice.bound(odd=False).bit_length() * each_bit

    @cached_property
    def _regular(self) -> RegularGlv | None:
        """Where each image needs a table of its own, the one table of the method for secret scalars can be cheaper."""
        regular = self.setting.shared(RegularGlv)
        if self.images.of_entries or regular.obstacle() or not regular.shape.is_joint:
            return None
        return regular if regular.cost(regular.shape) < self._cost(self._width) else None

    @property
    def public_cost(self) -> float:
        return self._regular.cost(self._regular.shape) if self._regular else self._cost(self._width)

    @property
    def routine(self) -> str:
        return self._regular.routine if self._regular else super().routine

    def details(self) -> list[str]:
        return self._regular.details() if self._regular else super().details()

    def parts(self) -> Iterator[Part]:
        yield from self._regular.parts() if self._regular else super().parts()

    def support(self) -> Iterator[Part]:
        yield Macro("MF_GLV_WIDTH", self._width)
        yield from lattice_parts("glv", self.images.lattice, self.curve, odd=False)
        yield from self.images.parts()
        yield Runtime("methods/interleave.h")
        if not self.images.of_entries:
            yield from self.setting.shared(SlidingWindow).parts()


METHOD = Glv
