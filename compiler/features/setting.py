"""What all features of one curve's library share: the coordinates, and the formula in each role."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from mumford.compiler.features.divisors import Divisors
from mumford.compiler.features.edwards import EdwardsPoints
from mumford.compiler.features.point_kind import PointKind
from mumford.compiler.graph.estimate import Prices
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.family import EDWARDS_HINT
from mumford.compiler.groups.group import Group, Point
from mumford.compiler.groups.models import all_models
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import Definitions, load
from mumford.compiler.language.system import System
from mumford.compiler.options import Options
from mumford.compiler.rewrite.forms import FormChooser
from mumford.compiler.roles.assign import Roles, assign_roles
from mumford.compiler.roles.derived import Deriver
from mumford.compiler.roles.ladder import LadderRoles
from mumford.compiler.roles.pairs import EDWARDS_COORDINATES
from mumford.compiler.tuning_file import UNTUNED, Tuning
from mumford.dsl.diagnostics import MumfordError

DEFAULT_COORDINATES = {1: "Jacobian", 2: "ExtendedJacobian", 3: "Weighted3"}  # by genus

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """Each decision is made when it is first asked for, and once."""

    curve: CurveDefinition
    options: Options
    definitions: Definitions
    tuning: Tuning = UNTUNED
    formulas: Sequence[Formula] = ()  # those that get public kernels
    adds_halves: bool = False  # whether to fill the roles that add a divisor of degree g - 1
    needs_halves: bool = False  # whether a method that adds them is asked for by name
    _shared: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)

    def shared(self, make: Callable[["Setting"], T]) -> T:
        """`make(self)`, made once however many features build on it."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])

    @cached_property
    def prices(self) -> Prices:
        return Prices(self.curve.field, self.options.is_small)

    @cached_property
    def chooser(self) -> FormChooser:
        return FormChooser(self.options.schedule, self.curve.field, self.tuning.formulas, self.options.is_small)

    @cached_property
    def system(self) -> System:
        """The coordinates of a working point."""
        genus, is_edwards = self.curve.genus, isinstance(self.curve.group, Edwards)
        default = EDWARDS_COORDINATES if is_edwards else DEFAULT_COORDINATES[genus]
        if self.options.coordinates is None:
            return load([]).system(default)
        system = self.definitions.system(self.options.coordinates)
        if system.genus != genus:
            message = f"`{system.name}` is for curves of genus {system.genus}, and this one has genus {genus}"
            raise MumfordError(message, system.span)
        if is_edwards and not system.family.law and not system.family.shape:
            message = f"`{system.name}` is for the curves {system.family}, and its file states no law for them"
            raise MumfordError(message, system.span, EDWARDS_HINT)
        if is_edwards != bool(system.family.law) or system.family.variables != ("x", "y"):
            message = f"`{system.name}` is for curves such as {system.family}, and this one is of another kind"
            raise MumfordError(message, system.span, f"its default coordinates are `{default}`")
        if not system.is_faithful or system.degree != system.genus:
            hint = "the ladders choose their own coordinates" if system.degree == system.genus else None
            raise MumfordError(f"`{system.name}` cannot stand for a general point of the group", system.span, hint)
        return system

    @cached_property
    def roles(self) -> Roles:
        return self.roles_on(self.curve.group, self.system, self.definitions)

    def roles_on(self, group: Group[Point], system: System, definitions: Definitions) -> Roles:
        # A user's formula hides a shipped one of its name only if it is for this system too.
        visible = definitions.formulas_over(system)
        names = {formula.name for formula in visible}
        shipped = [formula for formula in load([]).formulas_over(system) if formula.name not in names]
        halves = self.adds_halves and not group.is_elliptic
        models = all_models(group)
        assign = partial(assign_roles, system, models=models, prices=self.prices, chooser=self.chooser, halves=halves)
        deriver = Deriver(system, definitions.formulas, models)
        return deriver.completed(assign, [*visible, *shipped], halves, needs_halves=halves and self.needs_halves)

    @cached_property
    def ladder(self) -> LadderRoles | None:
        return LadderRoles.of(self.curve, self.prices, self.chooser)

    @cached_property
    def points(self) -> PointKind:
        """How the C holds this group's points."""
        kind = EdwardsPoints if isinstance(self.curve.group, Edwards) else Divisors
        return kind(self.curve, self.roles)
