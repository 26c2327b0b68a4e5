"""Arguments for timing a graph's function. Outputs overwrite inputs, so that calls depend as in a real loop."""

from random import Random

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.graph.nodes import Graph
from mumford.timing.harness import Same


def random_inputs(graph: Graph, field: Field, rng: Random) -> list[tuple[Element, ...]]:
    return [
        tuple(rng.randrange(2) if graph.is_flag(item) else field.random(rng) for _ in item.nodes)
        for item in graph.inputs
    ]


def output_arguments(graph: Graph, element_bytes: int) -> list[bytes | int | Same]:
    """Each is an input's memory if one fits, and else its own."""
    pairs = chained(graph)
    return [
        Same(len(graph.outputs) + pairs[number]) if number in pairs else bytes(element_bytes * len(output.nodes))
        for number, output in enumerate(graph.outputs)
    ]


def chained(graph: Graph) -> dict[int, int]:
    """For each output, the position of an input of its type to overwrite."""
    pairs: dict[int, int] = {}
    for number, output in enumerate(graph.outputs):
        fitting = [
            position
            for position, item in enumerate(graph.inputs)
            if (item.system, len(item.nodes)) == (output.system, len(output.nodes))
            and not (graph.is_flag(item) or graph.is_flag(output))
            and position not in pairs.values()
        ]
        if fitting:
            pairs[number] = min(fitting, key=lambda position: graph.inputs[position].nodes.count(None))
    return pairs
