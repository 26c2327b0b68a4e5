"""A body's `return`. It either names the outputs, in any order, or gives their values, in the order of the header."""

from collections.abc import Sequence
from dataclasses import replace

from mumford.dsl import syntax
from mumford.dsl.diagnostics import MumfordError, warn
from mumford.dsl.syntax import Expr, Kind


def without_return(block: syntax.Formula) -> syntax.Formula:
    """The formula, with an assignment to its outputs in place of a `return` that gives values."""
    for statement in block.body[:-1]:
        if isinstance(statement, syntax.Return):
            raise MumfordError("`return` must be the last statement", statement.span)
    if not block.body or not isinstance(last := block.body[-1], syntax.Return):
        return block

    values = _flattened(_flattened(last.values))  # twice, for `return ((X3, Y3), (X4, Y4))`
    names = {output.name.text for output in block.outputs} | {name.name for name in _named(block.outputs)}
    if all(value.kind is Kind.NAME and value.name in names for value in values):
        _require_all(last, {value.name for value in values}, block.outputs)
        _doubt_exchange(block, last, values)
        return replace(block, body=block.body[:-1])

    targets = _targets(last, values, block.outputs)
    for target, value in zip(targets, values, strict=False):
        if value.kind is target.kind is Kind.NAME and value.name in names - {target.name}:
            message = f"`{value.name}` is returned in the place of another output"
            raise MumfordError(message, value.span, _hint(block.outputs))
    return replace(block, body=(*block.body[:-1], syntax.Assignment(targets, values, last.span)))


def _flattened(values: Sequence[Expr]) -> tuple[Expr, ...]:
    """Without the brackets of `(X3, Y3, Z3)` and `(X3 : Y3 : Z3)`."""
    return tuple(item for v in values for item in (v.args if v.kind in (Kind.TUPLE, Kind.RATIO) else (v,)))


def _coordinates(output: syntax.Parameter) -> tuple[Expr, ...]:
    """There are none unless it is a point."""
    return output.type.args if output.type else ()


def _elements(output: syntax.Parameter) -> tuple[Expr, ...]:
    """A name for each field element of an output, with `_` for a coordinate that the header fixes."""
    if not _coordinates(output):
        return (Expr(Kind.NAME, output.name.span, name=output.name.text),)
    return tuple(arg if arg.kind is Kind.NAME else Expr(Kind.NAME, arg.span, name="_") for arg in _coordinates(output))


def _named(outputs: Sequence[syntax.Parameter]) -> tuple[Expr, ...]:
    """The elements that a body must assign, each once."""
    written = (arg for output in outputs for arg in (_coordinates(output) or _elements(output)))
    return tuple({arg.name: arg for arg in written if arg.kind is Kind.NAME}.values())


def _targets(statement: syntax.Return, values: Sequence[Expr], outputs: Sequence[syntax.Parameter]) -> tuple[Expr, ...]:
    """The outputs as whole points, or else element by element, whichever the number of values fits."""
    whole = tuple(
        replace(output.type, args=_elements(output), span=statement.span)
        if output.type and _coordinates(output)
        else _elements(output)[0]
        for output in outputs
    )
    has_call = any(value.kind is Kind.CALL for value in values)  # which may give several values
    if has_call and len(values) <= len(whole):
        return whole
    for targets in (_named(outputs), tuple(name for output in outputs for name in _elements(output)), whole):
        if len(targets) == len(values):
            return targets
    raise MumfordError("`return` must give one value for each output", statement.span, _hint(outputs))


def _require_all(statement: syntax.Return, returned: set[str], outputs: Sequence[syntax.Parameter]) -> None:
    for output in outputs:
        missing = [name.name for name in _named([output]) if name.name not in returned]
        if missing and output.name.text not in returned:
            raise MumfordError(f"`return` leaves out `{missing[0]}`", statement.span, _hint(outputs))


def _doubt_exchange(block: syntax.Formula, statement: syntax.Return, values: Sequence[Expr]) -> None:
    """`(a, b) -> (a, b) { return b, a }` was meant to swap."""
    returned, declared = [value.name for value in values], [name.name for name in _named(block.outputs)]
    if len(block.body) == 1 and returned != declared and sorted(returned) == sorted(declared):
        hint = f"to exchange them, write `{', '.join(declared)} = {', '.join(returned)}`"
        warn("this `return` only names the outputs, so its order changes nothing", statement.span, hint)


def _hint(outputs: Sequence[syntax.Parameter]) -> str:
    return f"the header says that the outputs are {', '.join(name.name for name in _named(outputs))}"
