import random

import pytest

from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.graph.builder import Builder
from mumford.compiler.graph.cut import Call, Flag, Inversion, cut
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import BEYOND_ARITHMETIC, LOGIC, Op
from mumford.compiler.language.loader import load_text

P = 11  # small, so that zeros are inverted often


def random_graph(rng):
    builder = Builder("g")
    flag = builder.flag("bit")
    values = [builder.element("a"), *builder.point("P", "S", ["X", "Y", "Z"]), builder.literal(3)]
    variables = values[:-1]
    for _ in range(rng.randrange(25)):
        a, b = rng.choice(variables), rng.choice(values)
        operation, arguments = rng.choice(
            [(builder.add, (a, b)), (builder.mul, (a, b)), (builder.invert, (a,)), (builder.select, (flag, a, b))]
        )
        variables.append(operation(*arguments))
        values.append(variables[-1])
    builder.output("R", rng.choices(values, k=3), "S")
    builder.output("r", [values[-1]])
    return builder.finish()


def random_graph_with_flags(rng, p):
    builder = Builder("g")
    flags = [builder.flag("bit"), builder.operation(Op.TRUE)]
    values = [builder.element("a"), *builder.point("P", "S", ["X", "Y", "Z"])]
    z = builder.literal(next(z for z in range(p) if pow(z, p // 2, p) == p - 1))
    for _ in range(rng.randrange(25)):
        (a, b), (e, f) = rng.choices(values, k=2), rng.choices(flags, k=2)
        if rng.randrange(3) == 0:
            tests = [(Op.IS_ZERO, a), (Op.IS_SQUARE, a), (Op.SGN0, a)]
            flags.append(
                builder.operation(*rng.choice([*tests, (Op.NOT, e), (Op.AND, e, f), (Op.OR, e, f), (Op.XOR, e, f)]))
            )
        elif rng.randrange(6) == 0:
            values.append(builder.looped_power(a, rng.choice([-300, -1, 0, 1, 256, p - 2, p - 1, p, 5 * p])))
        else:
            operations = [(Op.SUB, a, b), (Op.MUL, a, b), (Op.INVERT, a), (Op.SQRT, a), (Op.SQRT_RATIO, a, b, z)]
            values.append(builder.operation(*rng.choice([*operations, (Op.SELECT, e, a, b), (Op.SELECT, f, b, a)])))
    builder.output("e", [rng.choice(flags)])
    if rng.randrange(4):
        builder.output("R", [*rng.choices(values, k=2), values[-1]], "S")
    return builder.finish()


def finished_root(x, a, p):
    assert a == x == 0 or pow(a * x * x, ((p - 1) & (1 - p)) // 2, p) == 1
    return next((root for root in range(p) if a * root * root % p == 1), 0)


def operate(step, p, a=None, b=None):
    return {
        Op.FLAG: lambda: a,
        Op.POWER: lambda: pow(a, step.exponent, p),
        Op.SQRT: lambda: next((x for x in range(0, p, 2) if x * x % p == a), 0),
        Op.FINISH_ROOT: lambda: finished_root(a, b, p),
        Op.IS_ZERO: lambda: a == 0,
        Op.IS_SQUARE: lambda: pow(a, p // 2, p) < 2,
        Op.SGN0: lambda: a % 2,
        Op.TRUE: lambda: 1,
        Op.NOT: lambda: 1 - a,
        Op.AND: lambda: a & b,
        Op.OR: lambda: a | b,
        Op.XOR: lambda: a ^ b,
    }[step.op]()


def run(graph, pieces, inputs, p=P):
    memory = {parameter.name: value for parameter, value in zip(graph.inputs, inputs, strict=True)}
    temporaries = [None] * pieces.temporaries

    def read(place, count=1):
        return temporaries[place : place + count] if isinstance(place, int) else memory[place]

    def write(place, values):
        if isinstance(place, int):
            temporaries[place : place + len(values)] = values
        else:
            assert not isinstance(place, Flag) or place.index < pieces.flags
            memory[place] = tuple(values)

    for step in pieces.steps:
        if isinstance(step, Inversion):
            write(step.result, [pow(x, p - 2, p) for x in read(step.source, step.count)])
        elif isinstance(step, Call):
            leaf, written = step.leaf, len(step.leaf.outputs)
            assert not leaf.has(Op.INVERT, *BEYOND_ARITHMETIC)
            places = zip(leaf.inputs, step.arguments[written:], strict=True)
            outputs = evaluate(leaf, PrimeField(p), [read(place, len(item.nodes)) for item, place in places])
            for place, values in zip(step.arguments[:written], outputs, strict=True):
                write(place, values)
        else:
            write(step.result, [int(operate(step, p, *(read(place)[0] for place in step.arguments)))])
    assert len(temporaries) == pieces.temporaries
    return [memory[parameter.name] for parameter in graph.outputs]


def test_the_pieces_compute_the_whole():
    rng = random.Random(0)
    for _ in range(300):
        graph = random_graph(rng)
        inputs = [(rng.randrange(2),), (rng.randrange(P),), tuple(rng.choices(range(P), k=3))]
        assert run(graph, cut(graph, PrimeField(P)), inputs) == evaluate(graph, PrimeField(P), inputs)


@pytest.mark.parametrize("p", [3, 5, 11, 17, 769])
def test_they_do_with_flags_roots_and_powers_too(p):
    rng = random.Random(p)
    for _ in range(60):
        graph = random_graph_with_flags(rng, p)
        a, *point = (rng.choice([0, 1, *rng.choices(range(p), k=4)]) for _ in range(4))
        inputs = [(rng.randrange(2),), (a,), tuple(point)]
        assert run(graph, cut(graph, PrimeField(p)), inputs, p) == evaluate(graph, PrimeField(p), inputs)


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("r = select(x == 0 and not (y == z), x, y)", "kernel is_zero is_zero kernel"),
        ("r = sqrt(sqrt(x))", "kernel sqrt sqrt kernel"),
        ("r = x^255", "kernel"),
        ("r = x^(p - 2)", "kernel inversion kernel"),
        ("r = select(is_square(4), 1/x, y)", "kernel"),
    ],
)
def test_no_step_is_wasted(body, calls):
    field = PrimeField(2**61 - 1)
    steps = cut(load_text(f"formula g(x, y, z) -> (r) {{ {body} }}").formulas[0].bind(field), field).steps
    names = ({Call: "kernel", Inversion: "inversion"}.get(type(step)) or step.op for step in steps)
    assert [getattr(name, "value", name) for name in names if name not in LOGIC] == calls.split()


def inversions(body):
    graph = load_text(f"formula g(x, y, z) -> (r) {{ {body} }}").formulas[0].graph
    return [step.count for step in cut(graph, PrimeField(P)).steps if isinstance(step, Inversion)]


@pytest.mark.parametrize(
    ("body", "rounds"),
    [
        ("r = x/(1 + 2)", []),
        ("unused = 1/x; r = y", []),
        ("r = x/(z + 1) + y/(z + 1)", [1]),
        ("r = 1/x + 1/y + 1/z", [3]),
        ("r = 1/(1/x + 1/y) + 1/z", [3, 1]),
    ],
)
def test_inversions_are_shared(body, rounds):
    assert inversions(body) == rounds


def test_a_constant_divisor_that_is_zero_inverts_to_zero_as_at_run_time():
    assert inversions("t = 5; r = x/(t + 6)") == []
