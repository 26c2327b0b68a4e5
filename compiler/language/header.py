"""Reading a `formula` block. Its header is read here, its claims in claims.py and its body in body.py."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from mumford.compiler.language.body import CONSTANT, BodyReader
from mumford.compiler.language.claims import Claims
from mumford.compiler.language.constants import Constants, symbols_in
from mumford.compiler.language.curves import refuse_even_degree
from mumford.compiler.language.formula import Formula, Map, Namespace, Operand
from mumford.compiler.language.returns import without_return
from mumford.compiler.language.scope import variable_among
from mumford.compiler.language.system import System
from mumford.dsl import syntax
from mumford.dsl.diagnostics import MumfordError, warn
from mumford.dsl.expressions import rational
from mumford.dsl.syntax import Kind

C = TypeVar("C")

COST_UNITS = ("M", "S", "D", "I", "E", "a")
SUBFIELD = re.compile(r"Fp([1-9][0-9]?)?")


def make_formula(block: syntax.Formula, namespace: Namespace) -> Formula:
    constants = visible_constants(block, namespace)
    inputs = tuple(_operand(parameter, namespace, constants) for parameter in block.inputs)
    outputs = tuple(_operand(parameter, namespace, constants) for parameter in block.outputs)
    _check_names(block, inputs, outputs)
    _doubt_hidden_constants(block, inputs, constants, namespace)
    claims = Claims(block, inputs, outputs, namespace, constants.names)

    block = without_return(block)
    reader = BodyReader(block.name.text, constants, namespace)
    reader.run(inputs, outputs, block.body)
    graph = reader.builder.finish()

    constants, used = reader.constants, symbols_in(graph)
    used += (name for meaning in (*claims.given_elements, *claims.computed_elements) for name in meaning.constants)
    parts: list[System | Map] = [operand.system for operand in (*inputs, *outputs) if operand.system]
    symbols = {}
    for part in dict.fromkeys([*parts, *claims.maps]):
        constants, symbols[part] = constants.merge(part.constants, block.name.span)
        used += symbols[part].values()

    authors, tradeoff = _last(block, syntax.Authors), _last(block, syntax.TradeoffOf)
    return Formula(
        name=block.name.text,
        span=block.name.span,
        doc=block.doc,
        authors=authors.text if authors else namespace.authors,
        inputs=inputs,
        outputs=outputs,
        computes=claims.computes,
        given_elements=tuple(claims.given_elements),
        computed_elements=tuple(claims.computed_elements),
        given=claims.given,
        degrees=claims.degrees,
        claim=claims.text,
        stated_cost=_stated_cost(block),
        tradeoff_of=tradeoff.name.text if tradeoff else None,
        graph=graph,
        assignments=tuple(reader.assignments),
        constants=constants.keeping(used),
        symbols=symbols,
        size=reader.size,
        depth=reader.depth,
        syntax=block,
        namespace=namespace,
        on_curve=tuple(claims.on_curve),
    )


def visible_constants(block: syntax.Formula, namespace: Namespace) -> Constants:
    """The file's constants and the formula's own. A file with no curve takes that of the first point's system."""
    constants = namespace.constants
    points = [p.type for p in (*block.inputs, *block.outputs) if p.type and p.type.kind is Kind.CALL]
    if constants.family is None and points:
        family = namespace.system(points[0], None).family
        constants, _ = constants.merge(Constants(family, family.constants), points[0].span)
    for clause in block.clauses:
        if isinstance(clause, syntax.Constant | syntax.Assume):
            constants = constants.declare(clause)
    return constants


def _last(block: syntax.Formula, kind: type[C]) -> C | None:
    return next((clause for clause in reversed(block.clauses) if isinstance(clause, kind)), None)


def _operand(parameter: syntax.Parameter, namespace: Namespace, constants: Constants) -> Operand:
    name, type_ = parameter.name, parameter.type
    if type_ is None or (type_.kind is Kind.NAME and type_.name == "flag"):
        return Operand(name.text, name.span, None, (name.text,), is_flag=type_ is not None)
    if type_.kind is Kind.NAME and (subfield := SUBFIELD.fullmatch(type_.name)):
        return Operand(name.text, name.span, None, (name.text,), subfield=int(subfield[1] or 1))
    if type_.kind is not Kind.CALL:
        hint = f"name the point's coordinates, as in `{name.text}: Jacobian(X1, Y1, Z1)`"
        raise MumfordError(
            "expected `flag`, a subfield such as `Fp2`, or a coordinate system with its coordinates", type_.span, hint
        )
    found = namespace.find(type_.name, type_.span)
    if constants.family and isinstance(found, System) and not found.family.is_elliptic:
        refuse_even_degree(constants.family, type_.span)
    system = namespace.system(type_, constants.family)
    coordinates: list[str | Fraction] = []
    for arg in type_.args:
        if arg.kind is Kind.NAME:
            coordinates.append(arg.name)
        elif arg.kind is Kind.CONSTANT:
            variable_among(arg, constants.names)
            coordinates.append(CONSTANT + arg.name)
        elif any(part.kind in (Kind.NAME, Kind.CONSTANT) for part in syntax.walk(arg)):
            hint = "give this value a name with a line `constant k = ...`, and write `constant k` here"
            raise MumfordError("a coordinate in a header is a name, a number or one constant", arg.span, hint)
        else:
            coordinates.append(rational(arg))
    symbols = {position: arg.name for position, arg in enumerate(type_.args) if arg.kind is Kind.CONSTANT}
    span = replace(type_.span, start=name.span.start)
    operand = Operand(name.text, span, system, tuple(coordinates), constants=symbols)
    for position in symbols:
        if not system.is_constant(position, operand.fixed):
            message = f"the {system.coordinates[position]} of `{name.text}` varies, so it cannot be a constant"
            hint = "fix the coordinates on which it depends to numbers, as Z = 1 makes a*Z^4 the constant a"
            raise MumfordError(message, type_.args[position].span, hint)
    return operand


def _doubt_hidden_constants(
    block: syntax.Formula, inputs: Sequence[Operand], constants: Constants, namespace: Namespace
) -> None:
    """In a file without a curve, those of the shipped one are out of sight, and a clash with them is mostly chance."""
    declared = {name.text for clause in block.clauses if isinstance(clause, syntax.Constant) for name in clause.names}
    declared.update(namespace.constants.names)
    visible = set(constants.names) - set(constants.adjoined)
    for parameter, operand in zip(block.inputs, inputs, strict=True):
        for position, arg in enumerate(parameter.type.args if parameter.type else ()):
            if operand.system is None or arg.kind is not Kind.NAME or arg.name not in visible:
                continue
            message = f"`{arg.name}` names a coordinate here, and hides the constant `{arg.name}`"
            if operand.system.is_constant(position, operand.fixed):
                warn(message, arg.span, f"to fix the coordinate to the constant, write `constant {arg.name}`")
            elif arg.name in declared:
                warn(message, arg.span, "this coordinate varies, so give it another name")


def _check_names(block: syntax.Formula, inputs: Sequence[Operand], outputs: Sequence[Operand]) -> None:
    if not outputs:
        raise MumfordError(f"`{block.name.text}` has no output", block.name.span)
    for operand in outputs:
        if operand.subfield:
            raise MumfordError("only an input can be declared to lie in a subfield", operand.span)
    for operand in inputs:
        varying = (name for position, name in enumerate(operand.coordinates) if position not in operand.constants)
        names = [name for name in varying if isinstance(name, str)]
        if repeated := [name for name in names if names.count(name) > 1]:
            hint = "a name can be shared between points, but not within one"
            raise MumfordError(f"`{operand.name}` has two coordinates called `{repeated[0]}`", operand.span, hint)

    def unique(operands: Sequence[Operand], taken: set[str | Fraction]) -> None:
        for operand in operands:
            if operand.name in taken:
                raise MumfordError(f"the header uses the name `{operand.name}` twice", operand.span)
            taken.add(operand.name)

    unique([operand for operand in (*inputs, *outputs) if operand.system], set())
    unique([o for o in inputs if not o.system], {name for o in inputs if o.system for name in o.coordinates})
    unique([operand for operand in outputs if not operand.system], set())


def _stated_cost(block: syntax.Formula) -> dict[str, int] | None:
    clauses = [clause for clause in block.clauses if isinstance(clause, syntax.Costs)]
    if len(clauses) > 1:
        raise MumfordError("a formula states its cost once", clauses[1].span)
    if not clauses:
        return None
    cost = dict.fromkeys(COST_UNITS[:-1], 0)
    for number, unit in clauses[0].terms:
        if unit is None and number == 0:
            continue
        if unit is None or unit.text not in COST_UNITS:
            hint = "the units are M, S, D, I, E and a, as in `costs 3M + 5S + 1D`"
            raise MumfordError("expected a unit of cost", unit.span if unit else clauses[0].span, hint)
        cost[unit.text] = cost.get(unit.text, 0) + number
    return cost
