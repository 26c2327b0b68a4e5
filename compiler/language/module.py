"""One file's declarations to its definitions. Its imports are loaded already, and the order of lines is free."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from mumford.compiler.algebra.tower import Tower
from mumford.compiler.language.constants import Constants
from mumford.compiler.language.coordinates import make_system
from mumford.compiler.language.curves import make_family
from mumford.compiler.language.formula import Formula, Namespace
from mumford.compiler.language.header import make_formula
from mumford.compiler.language.maps import make_map
from mumford.compiler.language.system import System
from mumford.dsl import limits, syntax
from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.syntax import Kind

D = TypeVar("D")
Named = syntax.Map | syntax.Coordinates | syntax.Formula

RESERVED_PREFIXES = ("fe_", "point_", "scalar_", "kummer_", "mf_")


def define(
    namespace: Namespace,
    declarations: Sequence[syntax.Declaration],
    imports: Sequence[tuple[Namespace, Span]],
    reserved: bool,
    systems: dict[str, System],
) -> None:
    """Fill an empty namespace. With `reserved`, the file may use the names that generated code keeps for itself.

    `systems` has those of the files loaded so far. One that is declared again, word for word, stays one system.
    """
    named = _by_name([line for line in declarations if isinstance(line, Named)], reserved)
    for imported, _ in imports:
        visible = {**imported.imported, **{name: [definition] for name, definition in imported.own.items()}}
        for name, definitions in visible.items():
            namespace.imported[name] = list(dict.fromkeys(namespace.imported.get(name, []) + definitions))
    namespace.constants = _constants(declarations, imports, namespace.extension)
    namespace.authors = "; ".join(line.text for line in _each(declarations, syntax.Authors))

    for line in _in_dependency_order(named):
        if isinstance(line, syntax.Map):
            namespace.own[line.name.text] = make_map(line, namespace.constants)
        elif isinstance(line, syntax.Coordinates):
            system = make_system(line, namespace.constants, namespace)
            first = systems.setdefault(system.name, system)
            namespace.own[system.name] = first if _is_repeat(system, first) else system
        else:
            namespace.own[line.name.text] = make_formula(line, namespace)
    namespace.own = {name: namespace.own[name] for name in named}

    for formula in _each(declarations, syntax.Formula):
        for clause in _each(formula.clauses, syntax.TradeoffOf):
            if not isinstance(namespace.find(clause.name.text, clause.name.span), Formula):
                raise namespace.unknown("formula", clause.name.text, clause.name.span)


def _is_repeat(system: System, first: System) -> bool:
    def identity(s: System) -> tuple[object, ...]:
        return s.coordinates, s.family.equations, s.stated_identity, [c.value for c in s.constants.conditions]

    return system.means_the_same_as(first) and identity(system) == identity(first)


def _each(items: Sequence[object], kind: type[D]) -> list[D]:
    return [item for item in items if isinstance(item, kind)]


def _by_name(lines: Sequence[Named], reserved: bool) -> dict[str, Named]:
    named: dict[str, Named] = {}
    for line in lines:
        name = line.name
        if name.text in named:
            first = named[name.text].name.span.line
            raise MumfordError(f"`{name.text}` is defined twice", name.span, f"the first is on line {first}")
        if not reserved and (name.text == "dh" or name.text.startswith(RESERVED_PREFIXES)):
            hint = f"generated code uses `dh` and every name that starts with {', '.join(RESERVED_PREFIXES)}"
            raise MumfordError(f"the name `{name.text}` is reserved", name.span, hint)
        named[name.text] = line
    return named


def _constants(
    declarations: Sequence[syntax.Declaration], imports: Sequence[tuple[Namespace, Span]], extension: Tower | None
) -> Constants:
    """A file with its own curve starts afresh. One without continues the files that it imports."""
    curves, laws = _each(declarations, syntax.CurveLine), _each(declarations, syntax.Law)
    if len(curves) > 1:
        raise MumfordError("a file has one curve", curves[1].span, "put the other in a file of its own")
    if len(laws) > len(curves):
        raise MumfordError("a law needs a curve of its own in the same file", laws[-1].span)

    constants = Constants()
    if curves:
        family = make_family(curves[0], laws[0] if laws else None)
        if len(family.constants) > limits.NAMES:
            raise MumfordError(f"more constants than the limit of {limits.NAMES}", family.span)
        constants = Constants(family, family.constants)
    for imported, span in imports:
        if not curves or imported.constants.family is None:
            constants, _ = constants.merge(imported.constants, span)
    if extension:
        adjoined = Constants.of_field(extension)
        constants, _ = constants.merge(adjoined, adjoined.conditions[0].span)
    for line in [*_each(declarations, syntax.Constant), *_each(declarations, syntax.Assume)]:
        assert isinstance(line, syntax.Constant | syntax.Assume)
        constants = constants.declare(line)
    return constants


def _in_dependency_order(named: dict[str, Named]) -> list[Named]:
    uses = {name: {expr.name: expr.span for expr in _calls(line) if expr.name in named} for name, line in named.items()}
    try:
        return [named[name] for name in TopologicalSorter(uses).static_order()]
    except CycleError as error:
        cycle = error.args[1][::-1]
        shown = " -> ".join(cycle if len(cycle) < 10 else [*cycle[:3], "...", cycle[-1]])
        raise MumfordError(f"a cycle of calls: {shown}", uses[cycle[0]][cycle[1]]) from None


def _calls(line: Named) -> Iterator[syntax.Expr]:
    """Every `name(...)` that may stand for a formula, a system or a map."""
    if isinstance(line, syntax.Map):
        return
    roots = [statement.source for statement in _each(line.body, syntax.Image)]
    if isinstance(line, syntax.Formula):
        roots += [parameter.type for parameter in (*line.inputs, *line.outputs) if parameter.type]
        roots += [e.right for c in line.clauses if isinstance(c, syntax.Computes | syntax.Given) for e in c.equations]
        roots += [expr for s in _each(line.body, syntax.Assignment) for expr in (*s.targets, *s.values)]
        roots += [expr for statement in _each(line.body, syntax.Return) for expr in statement.values]
    yield from (expr for root in roots for expr in syntax.walk(root) if expr.kind is Kind.CALL)
