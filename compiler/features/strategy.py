"""Which scalar multiplications a library has: those that were asked for, and the two defaults."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from mumford.compiler.features.methods import METHODS
from mumford.compiler.features.methods.method import Method
from mumford.compiler.features.setting import Setting
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import Definitions
from mumford.compiler.options import Options
from mumford.compiler.roles.assign import Roles
from mumford.compiler.roles.ladder import LadderRoles
from mumford.compiler.tuning_file import UNTUNED, Tuning
from mumford.dsl.diagnostics import MumfordError, did_you_mean


class Strategy:
    def __init__(
        self,
        curve: CurveDefinition,
        options: Options,
        definitions: Definitions,
        tuning: Tuning = UNTUNED,
        formulas: Sequence[Formula] = (),
    ) -> None:
        by_function = (name for name, method in METHODS.items() if method.function_name() in options.only)
        # Beyond genus 1 the window can be faster than `point_mul`, since it promises less.
        by_default = ["window"] if curve.genus > 1 and not (options.only or options.is_small) else []
        self._named = [*options.methods, *by_function, *by_default]
        adds_halves = any(method.adds_halves for name, method in METHODS.items() if self._is_asked_for(name))
        needs_halves = any(method.adds_halves for name, method in METHODS.items() if name in self._named)
        self.setting = Setting(curve, options, definitions, tuning, formulas, adds_halves, needs_halves)
        self.every_method = {name: self.setting.shared(method) for name, method in METHODS.items()}

    @property
    def roles(self) -> Roles:
        return self.setting.roles

    @property
    def ladder(self) -> LadderRoles | None:
        return self.setting.ladder

    @cached_property
    def methods(self) -> list[str]:
        """Those that get a function of their own. `all` passes over any with an obstacle."""
        for name in self._named:
            if name != "all":
                self._require(name)
        return [
            name for name, method in self.every_method.items() if self._is_asked_for(name) and not method.obstacle()
        ]

    @cached_property
    def secret_method(self) -> Method:
        """That of `point_mul`."""
        return _preferred(method for method in self.every_method.values() if not method.variable_time)

    @cached_property
    def public_method(self) -> Method:
        """That of `point_mul_vartime`."""
        return _preferred(self.every_method.values())

    def _is_asked_for(self, name: str) -> bool:
        return name in self._named or "all" in self._named

    def _require(self, name: str) -> None:
        if name not in METHODS:
            hint = did_you_mean(name, METHODS) or f"the methods are {', '.join(METHODS)}, or all"
            raise MumfordError(f"there is no method `{name}`", hint=hint)
        if obstacle := self.every_method[name].obstacle():
            raise MumfordError(f"the method `{name}` needs {obstacle.need}", hint=obstacle.hint)


def _preferred(methods: Iterable[Method]) -> Method:
    """Among equals, one that may take variable time is the faster."""
    return max(methods, key=lambda method: (method.preference, method.variable_time))
