"""The text of a formula file: derived formulas, and the curve, constants and systems that they need."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from textwrap import wrap

from mumford.compiler.algebra.equations import Condition
from mumford.compiler.graph.cost import Cost
from mumford.compiler.groups.family import Family
from mumford.compiler.language.constants import Constants
from mumford.compiler.language.module import RESERVED_PREFIXES
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.derive.body import statements
from mumford.compiler.rewrite.derive.tasks import Point, Task
from mumford.compiler.rewrite.network import Network
from mumford.dsl import syntax
from mumford.dsl.diagnostics import Span
from mumford.dsl.parser import parse_file
from mumford.dsl.polynomial import Polynomial

WIDTH = 120
INDENT = " " * 4


def comment(text: str) -> list[str]:
    lines = wrap(syntax.one_line(text), WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def preamble(family: Family, system: System) -> list[str]:
    return [*curve(family), *_constants(system.constants, Constants(family, family.constants))]


def curve(family: Family) -> list[str]:
    """With its law."""
    lines = [f"curve {_as_written(family.span)}"]
    for line in parse_file(family.span.source) if family.law else ():
        if isinstance(line, syntax.Law):
            variables = f" ({', '.join(family.variables)})" if line.variables else ""
            lines += ["", *_block(f"law{variables}", line.body)]
    return lines


def coordinates_block(system: System) -> list[str]:
    """Word for word, so that it stays the same system where both files are read."""
    blocks = (line for line in parse_file(system.span.source) if isinstance(line, syntax.Coordinates))
    block = next(block for block in blocks if block.name.text == system.name)
    return [*comment(block.doc), *_block(f"coordinates {system!r}", block.body)]


def _name(task: Task) -> str:
    name = f"{task.scalings.system.name}_{task.operation.suffix}"
    return f"derived_{name}" if name.startswith(RESERVED_PREFIXES) else name


def formula(task: Task, network: Network, cost: Cost | None = None, remarks: Iterable[str] = ()) -> list[str]:
    law, title = task.law, task.operation.title
    lines = comment(" ".join([f"{title[0].upper()}{title[1:]}, derived from {law.title}.", *remarks]))
    lines += _header(task)

    clauses = []
    if law.formula and law.formula.authors:
        clauses.append(f'by "derivation. The original: {law.formula.authors}"')
    if law.family.equations == task.family.equations:
        clauses += _constants(law.constants, task.scalings.system.constants)
    clauses.append(f"computes {task.operation.claim}")
    if cost:
        clauses.append(f"costs {_cost(cost)}")

    body = statements(network, [name for point in task.outputs for name in point.names], task.taken)
    lines += [INDENT + clause for clause in clauses]
    return [*lines, "{", *(line for statement in body for line in _wrapped(statement)), "}"]


def _cost(cost: Cost) -> str:
    return " + ".join(f"{number if number > 1 else ''}{unit}" for unit, number in asdict(cost).items() if number)


def _header(task: Task) -> list[str]:
    """On one line if it fits, and otherwise with the outputs on their own, or with a line for each point."""

    def listing(start: str, points: Sequence[Point]) -> list[str]:
        line = f"{start}{', '.join(map(str, points))})"
        separator = ",\n" + " " * len(start)
        return [line] if len(line) <= WIDTH else f"{start}{separator.join(map(str, points))})".split("\n")

    lines = [*listing(f"formula {_name(task)}(", task.inputs), *listing(f"{INDENT}-> (", task.outputs)]
    whole = " ".join(line.strip() for line in lines)
    return [whole] if len(whole) <= WIDTH else lines


def _wrapped(statement: str) -> list[str]:
    """A line that starts with an operator goes on from the one before."""
    lines = [INDENT]
    for part in re.split(r"(?= [+-] )", statement):
        if len(lines[-1] + part) > WIDTH and lines[-1] != INDENT:
            lines.append(2 * INDENT + part.lstrip())
        else:
            lines[-1] += part
    return lines


def _block(opening: str, body: Sequence[syntax.Statement]) -> list[str]:
    return [f"{opening} {{", *(INDENT + _as_written(statement.span) for statement in body), "}"]


def _as_written(span: Span) -> str:
    return span.source.text[span.start : span.end]


def _constants(constants: Constants, known: Constants) -> Iterator[str]:
    """The `constant` and `assume` lines for what is not `known` already."""
    declared = {*known.names, *(constants.family.constants if constants.family else ())}
    stated = {condition.value for condition in known.conditions}
    conditions = [condition for condition in constants.conditions if condition.value not in stated]
    for name in constants.names:
        if name in declared:
            continue
        definitions = [each for each in conditions if each.is_definition and name in each.determines]
        names = definitions[0].determines if definitions else (name,)
        declared.update(names)
        equations = ", ".join(map(_equation, definitions))
        if len(definitions) == 1 and equations.startswith(f"{name} = "):
            yield f"constant {equations}"
        else:
            yield f"constant {', '.join(names)}" + (f" where {equations}" if definitions else "")
    yield from (f"assume {_equation(condition)}" for condition in conditions if not condition.is_definition)


def _equation(condition: Condition) -> str:
    """As it is written, unless it comes from a call, which may have renamed its constants."""
    text = _as_written(condition.span)
    if "=" in text and set(re.findall(r"(?<!\w)[^\W\d][\w']*", text)) == condition.names:
        return text
    return f"{_polynomial(condition.value.numerator)} = 0"


def _polynomial(polynomial: Polynomial) -> str:
    terms = []
    for monomial, coefficient in polynomial.terms:
        factors = [name if power == 1 else f"{name}^{_exponent(power)}" for name, power in monomial]
        terms.append("*".join(factors if coefficient == 1 and factors else [str(coefficient), *factors]))
    return " + ".join(terms).replace("+ -", "- ") or "0"


def _exponent(power: int) -> str:
    return str(power) if power > 0 else f"({power})"
