"""The least code that is constant time for every point and scalar: a doubling and an addition for each bit."""

from collections.abc import Iterator
from typing import Any

from mumford.compiler.features.feature import Obstacle
from mumford.compiler.features.methods.method import Method, Preference
from mumford.compiler.features.parts import Macro, Part
from mumford.dsl.diagnostics import MumfordWarning


class Compact(Method):
    """Every small library offers its parts, since it also adds points, and is what other methods fall back on."""

    name = "compact"
    summary = "double-and-add-always"

    def obstacle(self) -> Obstacle | None:
        return None if self.setting.options.is_small else Obstacle("--optimize size")

    @property
    def by_formulas(self) -> bool:
        """Otherwise it is by the complete law. One that never fails doubles too, so it is the shorter."""
        return self.setting.roles.covered and not self.setting.roles.never_fails

    @property
    def preference(self) -> Preference:
        """It gives way to a window that is asked for, and to coordinates that it would not use."""
        options = self.setting.options
        if self.obstacle() or options.window is not None or (options.coordinates and not self.by_formulas):
            return Preference.ON_REQUEST
        return Preference.SMALLEST

    @property
    def is_constant_time(self) -> bool:
        return True

    def fallback(self, secret: bool) -> str:
        return self.routine

    def support(self) -> Iterator[Part]:
        yield Macro("MF_COMPACT_BY_FORMULAS", int(self.by_formulas))

    def manifest(self) -> dict[str, Any]:
        return {"compact_uses_roles": self.by_formulas}

    def details(self) -> list[str]:
        return super().details() if self.by_formulas else ["with the complete law"]

    def warnings(self) -> Iterator[MumfordWarning]:
        return super().warnings() if self.by_formulas else iter(())


METHOD = Compact
