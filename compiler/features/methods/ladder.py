"""Montgomery's ladder on the x-line or a Kummer surface, from which the whole point is recovered."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mumford.compiler.features.feature import Obstacle
from mumford.compiler.features.ladder_routines import (
    ladder_manifest,
    ladder_of,
    line_parts,
    surface_parts,
    surface_recovery_parts,
)
from mumford.compiler.features.methods.method import Method, Preference
from mumford.compiler.features.methods.wnaf_vartime import SlidingWindow
from mumford.compiler.features.parts import Part
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.models import montgomery_form
from mumford.dsl.diagnostics import MumfordWarning


class Ladder(Method):
    name = "ladder"
    summary = "Montgomery's ladder"

    def obstacle(self) -> Obstacle | None:
        if self.curve.group.is_elliptic or self.curve.surface:
            return None
        return Obstacle("a curve of genus 1, or one of genus 2 with a [kummer] table in its file")

    @property
    def preference(self) -> Preference:
        """On a Montgomery curve, a step costs less than a doubling in other coordinates. On a surface, ANY_CURVE
        outranks the complete law but leaves public scalars to the sliding window."""
        options = self.setting.options
        if options.coordinates is not None or options.window is not None:
            return Preference.ON_REQUEST
        if self.curve.surface:
            is_cheaper = self.public_cost < self.setting.shared(SlidingWindow).public_cost
            return Preference.FORM_OF_CURVE if is_cheaper else Preference.ANY_CURVE
        return Preference.FORM_OF_CURVE if montgomery_form(self.curve.group) else Preference.ON_REQUEST

    @property
    def public_cost(self) -> float:
        """For scalar code."""
        ladder = ladder_of(self.setting)
        return 8 * self.curve.scalar_bytes * ladder.step.cost + ladder.recovery_cost

    @property
    def is_constant_time(self) -> bool:
        return True

    def support(self) -> Iterable[Part]:
        if self.curve.surface:
            return [*self.setting.shared(surface_parts), *self.setting.shared(surface_recovery_parts)]
        return self.setting.shared(line_parts)

    def manifest(self) -> Mapping[str, Any]:
        return ladder_manifest(self.setting)

    def details(self) -> list[str]:
        if self.curve.surface:
            return [f"on {self.curve.surface.kind.title()}'s Kummer surface", "with the divisor recovered at the end"]
        if isinstance(self.curve.group, Edwards):
            return ["on the curve's Montgomery form", "with the point recovered at the end"]
        return ["on x alone", "with y recovered at the end"]

    def warnings(self) -> Iterator[MumfordWarning]:
        """None, since it does not use the user's coordinates."""
        return iter(())


METHOD = Ladder
