"""Random graphs as calls, run on a memory in which any output may lie over any input."""

import random

import pytest

from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.calls import cut_into_calls
from mumford.compiler.graph.cut import Known, Member
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Op
from mumford.compiler.language.loader import load_text
from tests.graph.test_cut import operate, random_graph, random_graph_with_flags

ARITHMETIC = {
    Op.ADD: lambda p, a, b: (a + b) % p,
    Op.SUB: lambda p, a, b: (a - b) % p,
    Op.MUL: lambda p, a, b: a * b % p,
    Op.INVERT: lambda p, a: pow(a, p - 2, p),
    Op.SELECT: lambda p, flag, a, b: b if flag else a,
    Op.FALSE: lambda p: 0,
}


def random_polynomials(rng):
    builder = Builder("g")
    builder.flag("bit")
    values = [builder.element("a"), *builder.point("P", "S", ["X", "Y", "Z"])]
    for _ in range(rng.randrange(25)):
        (a, b), factor = rng.choices(values[-6:], k=2), builder.literal(rng.randrange(-20, 20))
        operations = [(Op.ADD, a, b), (Op.SUB, a, b), (Op.MUL, a, b), (Op.MUL, factor, a), (Op.SQUARE, a), (Op.NEG, a)]
        values.append(builder.operation(*rng.choice(operations)))
    builder.output("R", rng.choices(values, k=3), "S")
    builder.output("r", [values[-1]])
    return builder.finish()


def run(graph, calls, inputs, p, starts):
    """`starts` has the address of each parameter that holds elements."""
    memory = {}

    def address(place):
        return ("memory", starts[place.parameter] + place.position) if isinstance(place, Member) else place

    def places(parameter):
        members = [Member(parameter.name, position) for position in range(len(parameter.nodes))]
        return [parameter.name] if graph.is_flag(parameter) else map(address, members)

    for parameter, values in zip(graph.inputs, inputs, strict=True):
        memory.update(zip(places(parameter), values, strict=True))
    for step in calls.steps:
        values = [place.value if isinstance(place, Known) else memory[address(place)] for place in step.arguments]
        result = ARITHMETIC[step.op](p, *values) if step.op in ARITHMETIC else operate(step, p, *values)
        memory[address(step.result)] = int(result)
    assert all(place < calls.temporaries for place in memory if isinstance(place, int))
    return [tuple(memory[place] for place in places(parameter)) for parameter in graph.outputs]


@pytest.mark.parametrize("p", [11, 769])
def test_the_calls_compute_the_graph_wherever_its_outputs_lie(p):
    rng, field = random.Random(p), PrimeField(p)
    for _ in range(50):
        for graph in (random_graph(rng), random_graph_with_flags(rng, p), random_polynomials(rng)):
            calls = cut_into_calls(graph, field)
            for start in range(-4, 5):
                inputs = [(rng.randrange(2),), (rng.randrange(p),), tuple(rng.choices(range(p), k=3))]
                starts = {"a": 0, "P": 1, "R": start, "r": rng.choice([start - 1, start + 3])}
                assert run(graph, calls, inputs, p, starts) == evaluate(graph, field, inputs)


@pytest.mark.parametrize(
    ("body", "steps", "temporaries"),
    [
        ("r = x", "sub", 0),
        ("r = y + (-3)*x^2", "mul add add sub", 2),
        ("r = (-x)*y + z", "mul sub", 1),
        ("r = 1000*x", "mul", 0),
        ("a = x*y; b = y*z; c = z*x; d = x*x; r = ((a + b) + c) + d", "mul mul add mul add mul add", 2),
    ],
)
def test_no_call_or_temporary_is_wasted(body, steps, temporaries):
    graph = load_text(f"formula f(x, y, z) -> (r) {{ {body} }}").formula("f").graph
    calls = cut_into_calls(graph, PrimeField(2**61 - 1))
    assert (" ".join(step.op.value for step in calls.steps), calls.temporaries) == (steps, temporaries)
