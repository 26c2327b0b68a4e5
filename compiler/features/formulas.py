"""The user's share of a library: one public kernel for each formula, with its entry in the manual."""

import random
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from mumford.compiler.algebra.field import Field
from mumford.compiler.check.exceptional import Exceptions, exceptional_inputs
from mumford.compiler.features.parts import (
    Argument,
    Component,
    Example,
    Forward,
    Function,
    Part,
    Routine,
    Runtime,
    Struct,
)
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Graph, Parameter
from mumford.compiler.language.c_names import local_names, spell
from mumford.compiler.language.constants import symbols_in
from mumford.compiler.language.formula import Operand
from mumford.compiler.language.instance import Instance
from mumford.compiler.language.system import System
from mumford.dsl.syntax import text_of

MAX_QUOTED = 1500  # characters of a formula that claims nothing, so that only its text says what it does


def formulas_component(prefix: str, instances: Sequence[Instance]) -> Component:
    parts: list[Part] = [Runtime("field/square.h")]
    examples = []
    for instance in instances:
        formula = instance.formula
        graph = _in_c(instance.graph, spell(formula.name), prefix)
        routine = Routine(f"mf_formula_{graph.name}", graph, _describe(instance, graph))
        arguments = (
            *(Argument(item.name, _c_type(graph, item), output=True) for item in graph.outputs),
            *(Argument(item.name, _c_type(graph, item)) for item in graph.inputs),
        )
        parts += [system_struct(operand.system) for operand in (*formula.outputs, *formula.inputs) if operand.system]
        parts += [
            routine,
            Function(graph.name, arguments, routine.comment, forward=Forward(routine.name), span=formula.span),
        ]
        examples += formula_examples(graph, instance.field, 1)
    return Component("Formulas", parts, examples=examples)


def _c_type(graph: Graph, parameter: Parameter) -> str:
    return "uint64_t" if graph.is_flag(parameter) else parameter.system or "fe"


def system_struct(system: System) -> Struct:
    return Struct(spell(system.name), tuple(system.coordinates), system.doc or "", span=system.span)


def _in_c(graph: Graph, name: str, prefix: str) -> Graph:
    names = iter(local_names((parameter.name for parameter in (*graph.inputs, *graph.outputs)), prefix))

    def renamed(parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
        return tuple(replace(item, name=next(names), system=item.system and spell(item.system)) for item in parameters)

    return Graph(name, graph.nodes, renamed(graph.inputs), renamed(graph.outputs))


def _describe(instance: Instance, graph: Graph) -> str:
    """The function's entry in the header, which also heads its kernels."""
    formula = instance.formula
    written = formula.written or formula
    lines = [formula.claim + "." if formula.claim else f"The formula {formula.name}.", formula.doc]
    if formula.family:
        lines.append(f"For the curve {formula.family}.")
    if instance.change_of_model:
        lines.append(f"That is not the curve as written, but {instance.change_of_model}.")
    shown = {symbol: instance.field.show(instance.constants[symbol]) for symbol in sorted(symbols_in(formula.graph))}
    if values := [f"{symbol} = {value}" for symbol, value in shown.items() if value != symbol]:
        lines.append(f"Here {', '.join(values)}.")
    if assumptions := [text_of(condition.span) for condition in formula.constants.assumptions]:
        lines.append(f"It assumes {', '.join(dict.fromkeys(assumptions))}.")
    if formula.authors:
        lines.append(f"By {formula.authors}.")
    lines.append(f"From {PurePath(formula.span.source.path).name}, where it costs {written.cost}.")
    if formula.written:
        lines.append(f"It is compiled from a rewritten form, which costs {formula.cost}.")
    unread = [
        f"{parameter.name}->{operand.system.coordinates[position]} ({_stand_in(operand, position)})"
        for operand, parameter in zip(formula.inputs, graph.inputs, strict=True)
        if operand.system
        for position, node in enumerate(parameter.nodes)
        if node is None or position in operand.constants
    ]
    if unread:
        lines.append(f"It does not read {', '.join(unread)}.")
    for operand, parameter in zip(formula.inputs, graph.inputs, strict=True):
        if operand.subfield and operand.subfield < instance.field.degree:
            read = "constant term" if operand.subfield == 1 else f"first {operand.subfield} coefficients"
            lines.append(f"It reads only the {read} of {parameter.name}, and takes the rest to be 0.")
    if flags := [parameter.name for parameter in graph.outputs if graph.is_flag(parameter)]:
        lines.append(f"It sets {', '.join(flags)} to 0 or 1.")
    if formula.cost.I:
        lines.append("The inverse of 0 is taken to be 0.")
    if formula.claim:
        lines.append(" ".join(["It validates nothing.", *_exceptions(instance).sentences()]))
    elif len(formula.text) <= MAX_QUOTED:
        lines.append("\n" + textwrap.indent(formula.text, "    "))
    return "\n".join(line for line in lines if line)


def _stand_in(operand: Operand, position: int) -> str:
    """For a coordinate that is not read, from what the formula's header has in its place."""
    given = {**operand.fixed, **operand.constants}
    return f"taken to be {given[position]}" if position in given else "shared"


def _exceptions(instance: Instance) -> Exceptions:
    exceptions = exceptional_inputs(instance.formula)
    return exceptions.without_order_two() if instance.group and instance.group.lacks_order_two else exceptions


def formula_examples(graph: Graph, field: Field, count: int) -> list[Example]:
    rng = random.Random(graph.name)
    return [_example(graph, field, rng) for _ in range(count)]


def _example(graph: Graph, field: Field, rng: random.Random) -> Example:
    """A kernel returns exactly the written values, so any inputs will do."""
    inputs = [
        tuple(rng.randrange(2) if graph.is_flag(item) else field.random(rng) for _ in item.nodes)
        for item in graph.inputs
    ]
    values = zip((*graph.outputs, *graph.inputs), (*evaluate(graph, field, inputs), *inputs), strict=True)
    return Example(graph.name, tuple(value if parameter.system else value[0] for parameter, value in values))
