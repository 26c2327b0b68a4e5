"""The formulas that become kernels of their own: their constants bound, and each tested on the build's curve."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.check.on_curve import require_sound
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.groups.endomorphisms.maps import Scaling
from mumford.compiler.groups.models import Model
from mumford.compiler.language.constants import Values, symbols_in
from mumford.compiler.language.formula import Formula, Map
from mumford.compiler.language.instance import Instance, require_same_constants
from mumford.compiler.language.loader import is_shipped
from mumford.compiler.language.system import System
from mumford.compiler.roles.coordinates import Coordinates
from mumford.dsl.diagnostics import warn


def bind_kernels(
    formulas: Sequence[Formula], field: Field, curve: CurveDefinition | None, values: Values
) -> list[Instance]:
    """Raises MumfordError for a formula that does not apply here, or is flawed here."""
    instances = (
        instances_on(curve, formulas) if curve else [Instance(formula, field, values=values) for formula in formulas]
    )
    require_same_constants(instances)
    for instance in instances:
        require_sound(instance)
        _warn_of_another_model(instance)
    return instances


def instances_on(curve: CurveDefinition, formulas: Sequence[Formula]) -> list[Instance]:
    """Each formula on the model that suits it."""
    models = _models(curve, formulas)
    return [
        Instance(formula, curve.field, model.curve, _constants(curve, formula), curve.change_to(model))
        for formula, model in ((formula, models[formula]) for formula in formulas)
    ]


def _constants(curve: CurveDefinition, formula: Formula) -> Values:
    """What the curve file says of the constants that a formula leaves open: free ones, and the choice of a root."""
    settled = set(formula.family.constants if formula.family else ())
    for condition in formula.constants.conditions:
        if condition.is_definition:
            settled.update(name for name in condition.determines if max(condition.value.numerator.powers_of(name)) == 1)
    values: dict[str, Fraction | Element] = {
        name: value for name, value in curve.constants.items() if name not in settled
    }
    if curve.surface:
        values.update(curve.surface.constants_for(formula.constants.names))
    scalings = [each.map for each in curve.endomorphisms if isinstance(each.map, Scaling) and each.map.is_plain]
    if scalings and is_shipped(formula):
        maps = (symbol for symbol in formula.symbols if isinstance(symbol, Map) and symbol.onto is None)
        values.update((name, scalings[0].x) for symbol in maps for name in symbol.scale.names)
    return values


def _systems(formula: Formula) -> list[System]:
    return [operand.system for operand in (*formula.inputs, *formula.outputs) if operand.system]


def _models(curve: CurveDefinition, formulas: Sequence[Formula]) -> dict[Formula, Model]:
    """The first model on which a formula holds together with all that can pass points to it."""

    def holding(members: Sequence[Formula], model: Model) -> int:
        return sum(formula.applies(curve.field, model.curve, _constants(curve, formula)) for formula in members)

    chosen = {}
    for members in _connected(formulas):
        chosen.update(dict.fromkeys(members, max(curve.kernel_models, key=partial(holding, members))))
    return chosen


def _connected(formulas: Sequence[Formula]) -> list[list[Formula]]:
    """The formulas in sets, such that two with a coordinate system in common are in the same one."""
    sets: list[tuple[set[System], list[Formula]]] = []
    for formula in formulas:
        systems, members = set(_systems(formula)), [formula]
        for other_systems, other_members in list(sets):
            if other_systems.intersection(_systems(formula)):
                sets.remove((other_systems, other_members))
                systems, members = systems | other_systems, other_members + members
        sets.append((systems, members))
    return [members for _, members in sets]


def coordinates_of(curve: CurveDefinition, formulas: Sequence[Formula]) -> list[Coordinates]:
    """Each system of these formulas, as their kernels understand it."""
    systems = {}
    for formula, model in _models(curve, formulas).items():
        # Where a constant is one of several roots, the conversions must take the root that the kernels do.
        instance = Instance(formula, curve.field, model.curve, _constants(curve, formula))
        for system in _systems(formula):
            systems[system] = Coordinates(system, model, constants=instance.constants_of(system))
    return list(systems.values())


def _warn_of_another_model(instance: Instance) -> None:
    """A point is moved to the model by its conversions, but nothing moves a bare field element."""
    formula = instance.formula
    has_elements = any(not (operand.system or operand.is_flag) for operand in formula.inputs)
    has_elements &= not formula.on_curve  # a map to the curve takes any element
    if instance.change_of_model and has_elements and (symbols_in(formula.graph) or formula.given_elements):
        message = f"the curve does not have the form {formula.family}, so `{formula.name}` is built for "
        hint = "move its inputs in the same way, or give the formula's `curve` line the form of the curve file's"
        warn(message + instance.change_of_model, formula.span, hint)
