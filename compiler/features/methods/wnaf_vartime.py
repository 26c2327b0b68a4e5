"""A sliding window over odd multiples: the default for public scalars."""

from collections.abc import Iterator
from functools import cached_property

from mumford.compiler.features.methods.method import Method, Preference
from mumford.compiler.features.methods.tables import sliding_cost, sliding_width
from mumford.compiler.features.parts import Macro, Part, Runtime


class SlidingWindow(Method):
    name = "wnaf_vartime"
    summary = "a signed sliding window"
    variable_time = True
    has_window = True

    @property
    def preference(self) -> Preference:
        return Preference.ANY_CURVE

    @cached_property
    def width(self) -> int:
        return sliding_width(self.setting, self.name, 8 * self.curve.scalar_bytes)

    @property
    def public_cost(self) -> float:
        bits = 8 * self.curve.scalar_bytes
        return bits * self.setting.roles.double.cost + sliding_cost(self.setting, self.width, bits)

    def support(self) -> Iterator[Part]:
        yield Macro("MF_NAF_WIDTH", self.width)
        yield Runtime("methods/table.h")
        yield Runtime("methods/interleave.h")


METHOD = SlidingWindow
