"""The three routines that every proof rests on, each against plain evaluation."""

import itertools
import math
import random

from mumford.verify.formula import ONE, Algebra
from mumford.verify.maximum import Number, maximum
from mumford.verify.polynomial import combine, constant, lone_variable, times
from mumford.verify.rewrite import Remove, rewrite
from mumford.verify.system import Translator


def evaluate(x, values):
    return sum(c * math.prod(values[index] for index in monomial) for monomial, c in x.items())


def solve(system, unknowns):
    values, supply = [], iter(unknowns)
    for node in system.nodes:
        dividend = next(supply) if node.dividend is None else evaluate(node.dividend, values)
        values += (dividend, 0) if node.shift is None else divmod(dividend, 1 << node.shift)[::-1]
    return values


def random_form(rng, words):
    terms = (rng.choice(words) if rng.random() < 0.7 else times(*rng.choices(words, k=2)) for _ in range(4))
    return combine((1, constant(rng.randint(-9, 9))), *((rng.choice((-8, -3, -1, 1, 1, 2, 4, 8)), x) for x in terms))


def test_rewriting_keeps_the_value():
    for seed in range(300):
        rng, translator = random.Random(seed), Translator()
        words = [translator.unknown(rng.choice((1, 7))) for _ in range(3)]
        limits = translator.system.hi[::2]
        for _ in range(3):
            words += translator.divide(random_form(rng, words), rng.randint(1, 3))
        system, x, modulus = translator.system, random_form(rng, words), rng.choice((0, 8, 13))
        kept = {index for index in range(len(system.lo)) if rng.random() < 0.2}
        result = rewrite(system, x, kept, rng.choice(list(Remove)), modulus)
        for _ in range(5):
            values = solve(system, [rng.randint(0, limit) for limit in limits])
            error = evaluate(x, values) - evaluate(result, values)
            assert (error % modulus if modulus else error) == 0, seed


def test_maximum_is_a_bound_and_is_exact_for_a_fold():
    for seed in range(150):
        rng, translator = random.Random(seed), Translator()
        a, b, c = words = [translator.unknown(7) for _ in range(3)]
        low, high = translator.divide(b, rng.randint(1, 2))
        first = Number([(8, lone_variable(b)), (1, lone_variable(a))], rng.randrange(64))
        second = Number([(8, lone_variable(c)), (1, lone_variable(rng.choice((a, b))))], rng.randrange(64))
        system, points = translator.system, itertools.product(range(8), repeat=3)
        solutions = [solve(system, point) for point in points]

        def true_maximum(x, numbers, solutions=solutions):
            legal = (v for v in solutions if all(sum(w * v[i] for w, i in n.digits) <= n.hi for n in numbers))
            return max(evaluate(x, values) for values in legal)

        x = random_form(rng, [*words, low, high])
        assert maximum(system, x, [first, second]) >= true_maximum(x, [first, second]), seed
        fold = combine((1, a), (8, low), (rng.randint(1, 40), high))
        assert maximum(system, fold, [first]) == true_maximum(fold, [first]), seed


def test_equal_forms_are_equal_functions():
    """Modulo 5 many random expressions have one form, and they must then agree at every point."""
    algebra, rng = Algebra(5), random.Random(0)
    points = list(itertools.product(range(5), range(5), (0, 1)))
    leaves = algebra.atom("x"), algebra.atom("y"), {(0, 1): 1}
    pool = [({ONE: 1}, [1] * len(points)), *zip(leaves, map(list, zip(*points, strict=True)), strict=True)]
    seen = {}
    for _ in range(3000):
        (x, xs), (y, ys), c = rng.choice(pool), rng.choice(pool[:4]), rng.randrange(5)
        multiply = rng.random() < 0.5
        form = algebra.evaluate([(c, ["x", "y"])] if multiply else [(c, ["x"]), (1, ["y"])], {"x": x, "y": y})
        table = [(c * u * v if multiply else c * u + v) % 5 for u, v in zip(xs, ys, strict=True)]
        assert seen.setdefault(frozenset(form.items()), table) == table
        pool.append((form, table))
    assert 100 < len(seen) < 2500
