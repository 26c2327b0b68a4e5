"""Deriving the formulas for roles that none fills. There is no search, so a build stays quick and repeatable."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mumford.compiler.groups.family import Family
from mumford.compiler.groups.models import Model
from mumford.compiler.language.constants import Constants, Mismatch
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.system import System
from mumford.compiler.roles.assign import MissingRoles, Roles
from mumford.dsl.diagnostics import MumfordError, MumfordWarning, listed


class Note(MumfordWarning):
    """Tells of something that a build did by itself. Nothing is wrong."""

    severity = "note"


@dataclass(frozen=True)
class Deriver:
    system: System
    own: Sequence[Formula]  # the user's, among which there may be affine ones to start from
    models: Sequence[Model]

    def completed(
        self,
        assign: Callable[[Sequence[Formula]], Roles],
        formulas: Sequence[Formula],
        halves: bool,
        needs_halves: bool,
    ) -> Roles:
        """`assign(formulas)`, with derived ones for what they lack. A derived formula never displaces a written one."""
        derived: dict[str, Formula] = {}  # by operation
        try:
            roles = assign(formulas)
        except MissingRoles as missing:
            derived |= self._derived(self._required(missing), missing.message)
            try:
                roles = assign([*formulas, *derived.values()])
            except MissingRoles as still:
                hint = "on this curve, a constant of its block may have no value, or one of its factors may be 0"
                raise MumfordError(f"{still.message}, not even a derived one", still.span, hint) from None

        # A system that has all that it needs gets nothing that was not asked for.
        optional = ["co-z"] if derived and self._wants_co_z(roles) else []
        if halves and (derived or needs_halves) and roles.add_half is None:
            optional.append("half")
        if optional:
            need = f"scalar multiplication in `{self.system.name}` coordinates needs the {optional[-1]} addition"
            derived |= self._derived(optional, need)
            roles = assign([*formulas, *derived.values()])
        if derived:
            self._announce(roles, derived, halves)
        return roles

    def _required(self, missing: MissingRoles) -> list[str]:
        # A complete law adds entries that keep their denominators.
        found = {"double": missing.has_double, "add" if self.system.family.law else "mixed": missing.has_add}
        return [name for name, is_found in found.items() if not is_found] or list(found)  # if no one model has both

    def _wants_co_z(self, roles: Roles) -> bool:
        """It saves a table one inversion, which in genus 3 is not worth the wait."""
        is_usable = not (roles.never_fails or roles.coordinates.guarded)
        return is_usable and self.system.genus < 3 and roles.shared_add is None

    def _derived(self, names: Sequence[str], need: str) -> dict[str, Formula]:
        # Only now, since few builds derive anything.
        from mumford.compiler.rewrite.derive.formulas import derive_formula, plan_tasks
        from mumford.compiler.rewrite.derive.tasks import OPERATIONS

        curves = [model.curve for model in self.models]
        own = [formula for formula in self.own if any(formula.applies(curve.field, curve) for curve in curves)]
        try:
            planned = plan_tasks(self.system, [OPERATIONS[name] for name in names], own, self._has_a_model_in)
            return {name: derive_formula(tasks).formula for name, tasks in zip(names, planned, strict=True)}
        except MumfordError as error:
            raise MumfordError(f"{need}. It cannot be derived: {error.message}", error.span, error.hint) from None

    def _has_a_model_in(self, family: Family) -> bool:
        for model in self.models:
            try:
                Constants(family, family.constants).solve(model.curve.field, model.curve)
            except Mismatch:
                continue
            return True
        return False

    def _announce(self, roles: Roles, derived: Mapping[str, Formula], halves: bool) -> None:
        places = {formula.span for formula in derived.values()}  # a form of a formula keeps its place
        ways = roles.filled(halves).items()
        names = [f"`{role}`" for role, way in ways if any(formula.span in places for formula in way.formulas)]
        if names:
            name = self.system.name
            message = f"derived formulas in `{name}` coordinates for {listed(names)}, since none was written"
            command = f"mumford derive SOURCE... --coordinates {name} --operations {','.join(derived)} -o FILE"
            hint = f"`{command}` searches for cheaper ones"
            warnings.warn(Note(message, hint=hint), stacklevel=2)
