"""Nothing is looked up: systems with random weights and scalings get formulas that give right multiples."""

from dataclasses import dataclass
from random import Random

import pytest

from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Op
from mumford.compiler.language.loader import load_text
from mumford.compiler.rewrite.derive.formulas import derive_formula, plan_tasks
from mumford.compiler.rewrite.derive.tasks import ADD, CO_Z, DOUBLE, MIXED
from tests.features.harness import slow
from tests.groups.curves import random_curve
from tests.groups.edwards import edwards, non_square

P = 2**61 - 1
FIELD = PrimeField(P)
CURVES = {
    1: "curve y^2 = x^3 + c1*x + c0",
    2: "curve y^2 = x^5 + c3*x^3 + c2*x^2 + c1*x + c0",
    3: "curve y^2 = x^7 + c5*x^5 + c4*x^4 + c3*x^3 + c2*x^2 + c1*x + c0",
    "edwards": 'import "genus1/edwards.law"',
}


@dataclass(frozen=True)
class Drawn:
    """Each affine value is N/(factor * Z^i * W^j). The system also keeps a power of Z, as K."""

    denominators: list[tuple[int, int, int]]
    cached_power: int

    @staticmethod
    def of(rng, values):
        factors = [rng.choice([1, 1, 2, 3, -1]) for _ in range(values)]
        return Drawn([(factor, rng.randint(1, 7), rng.choice([0, 0, 1, 2])) for factor in factors], rng.randint(2, 4))

    @property
    def block(self):
        values = [f"N{n}/({factor}*Z^{i}*W^{j})" for n, (factor, i, j) in enumerate(self.denominators)]
        genus = len(values) // 2
        u, v = (
            " + ".join(f"{value}*x^{n}" for n, value in enumerate(half)) for half in (values[:genus], values[genus:])
        )
        lines = f"x = {values[0]}; y = {values[1]}" if genus == 1 else f"u = x^{genus} + {u}; v = {v}"
        names = ", ".join(f"N{n}" for n in range(len(values)))
        return f"coordinates Drawn({names}, K, W, Z) {{ {lines}; K = Z^{self.cached_power} }}"

    def held(self, affine, z, w):
        pairs = zip(affine, self.denominators, strict=True)
        return [*(value * factor * z**i * w**j % P for value, (factor, i, j) in pairs), z**self.cached_power % P, w, z]

    def affine(self, point):
        *numerators, k, w, z = point
        assert k == pow(z, self.cached_power, P)
        pairs = zip(numerators, self.denominators, strict=True)
        return tuple(value * pow(factor * z**i * w**j, -1, P) % P for value, (factor, i, j) in pairs)


@pytest.mark.parametrize(
    ("kind", "seed", "effort"),
    [
        (1, 0, 1),
        ("edwards", 0, 0),
        *(slow(kind, seed, 1) for kind in (1, "edwards") for seed in range(2, 5)),
        *(slow(2, seed, 0) for seed in range(2)),
        slow(3, 0, 0),
    ],
)
def test_multiples_are_right(kind, seed, effort):
    rng = Random(f"{kind} {seed}")
    group = edwards(FIELD, 9, non_square(FIELD, rng)) if kind == "edwards" else random_curve(rng, FIELD, kind)
    drawn = Drawn.of(rng, 2 * group.genus)
    system = load_text(f"{CURVES[kind]}\n{drawn.block}").system("Drawn")
    double, mixed, add, co_z = (
        derive_formula(tasks, effort, seed).formula.bind(FIELD, group)
        for tasks in plan_tasks(system, [DOUBLE, MIXED, ADD, CO_Z], [])
    )
    assert not any(node.op is Op.INVERT for graph in (double, mixed, add, co_z) for node in graph.nodes)

    def multiple(k, z, w):
        return drawn.held(group.affine(group.mul(k, point)), z, w)

    point, scalar = group.sample(rng), rng.getrandbits(12) | 1 << 12
    start = total = multiple(1, FIELD.random(rng), FIELD.random(rng))
    for step, bit in enumerate(f"{scalar:b}"[1:]):
        (total,) = evaluate(double, FIELD, [total])
        if bit == "1":
            (total,) = (
                evaluate(mixed, FIELD, [total, multiple(1, 1, 1)]) if step % 2 else evaluate(add, FIELD, [total, start])
            )
    assert drawn.affine(total) == group.affine(group.mul(scalar, point))

    results = evaluate(co_z, FIELD, [total, multiple(5, total[-1], total[-2])])
    assert [*map(drawn.affine, results)] == [group.affine(group.mul(k, point)) for k in (scalar + 5, scalar)]
    assert results[0][-3:] == results[1][-3:]
