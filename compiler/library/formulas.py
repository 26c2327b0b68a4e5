"""The user's share of a library: one public kernel for each formula, with its entry in the manual."""

import random
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import PurePath

from mumford.compiler.check.exceptional import exceptional_inputs
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Graph, Parameter
from mumford.compiler.laws.formula import Formula
from mumford.compiler.laws.system import System
from mumford.compiler.library.names import local_names, spell
from mumford.compiler.library.parts import Argument, Component, Example, Function, Part, Routine, Struct
from mumford.dsl.syntax import text_of

MAX_QUOTED = 1500  # characters of a formula that claims nothing, so that only its text says what it does


def plan_formulas(prefix: str, p: int, formulas: Sequence[tuple[Formula, Graph]]) -> Component:
    """Each formula comes with the graph to compile for it, in which its constants are bound."""
    parts: list[Part] = []
    examples = []
    for formula, bound in formulas:
        graph = _in_c(bound, spell(formula.name), prefix)
        routine = Routine(f"mf_formula_{graph.name}", graph, _describe(formula, graph))
        arguments = (
            *(Argument(parameter.name, parameter.system or "fe", output=True) for parameter in graph.outputs),
            *(Argument(item.name, "uint64_t" if graph.is_flag(item) else item.system or "fe") for item in graph.inputs),
        )
        body = f"{routine.name}({', '.join(argument.name for argument in arguments)});"
        parts += [system_struct(operand.system) for operand in (*formula.outputs, *formula.inputs) if operand.system]
        parts += [routine, Function(graph.name, arguments, routine.comment, body=body, span=formula.span)]
        examples.append(_example(graph, p))
    return Component("Formulas", parts, examples=examples)


def system_struct(system: System) -> Struct:
    return Struct(spell(system.name), tuple(system.coordinates), system.doc or "", public=True, span=system.span)


def _in_c(graph: Graph, name: str, prefix: str) -> Graph:
    names = iter(local_names((parameter.name for parameter in (*graph.inputs, *graph.outputs)), prefix))

    def renamed(parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
        return tuple(replace(item, name=next(names), system=item.system and spell(item.system)) for item in parameters)

    return Graph(name, graph.nodes, renamed(graph.inputs), renamed(graph.outputs))


def _describe(formula: Formula, graph: Graph) -> str:
    """The function's entry in the header, which also heads its kernels."""
    lines = [formula.claim + "." if formula.claim else f"The formula {formula.name}.", formula.doc]
    if formula.model:
        lines.append(f"For the curve {formula.model}.")
    if assumptions := [text_of(condition.span) for condition in formula.constants.assumptions]:
        lines.append(f"It assumes {', '.join(dict.fromkeys(assumptions))}.")
    if formula.authors:
        lines.append(f"By {formula.authors}.")
    lines.append(f"From {PurePath(formula.span.source.path).name}, where it costs {formula.cost}.")
    unread = [
        f"{parameter.name}->{member}" + (f" (taken to be {given})" if isinstance(given, Fraction) else " (shared)")
        for operand, parameter in zip(formula.inputs, graph.inputs, strict=True)
        if operand.system
        for member, given, node in zip(operand.system.coordinates, operand.coordinates, parameter.nodes, strict=True)
        if node is None
    ]
    if unread:
        lines.append(f"It does not read {', '.join(unread)}.")
    if formula.cost.I:
        lines.append("The inverse of 0 is taken to be 0.")
    if formula.claim:
        lines.append(" ".join(["It validates nothing.", *exceptional_inputs(formula).sentences()]))
    elif len(formula.text) <= MAX_QUOTED:
        lines.append("\n" + textwrap.indent(formula.text, "    "))
    return "\n".join(line for line in lines if line)


def _example(graph: Graph, p: int) -> Example:
    """A kernel returns exactly the written values, so any inputs will do."""
    rng = random.Random(graph.name)
    inputs = [tuple(rng.randrange(2 if graph.is_flag(item) else p) for _ in item.nodes) for item in graph.inputs]
    values = zip((*graph.outputs, *graph.inputs), (*evaluate(graph, p, inputs), *inputs), strict=True)
    return Example(graph.name, tuple(value if parameter.system else value[0] for parameter, value in values))
