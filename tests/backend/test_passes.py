"""What each pass decides, pinned on small formulas."""

import random
from dataclasses import replace

import pytest

from mumford import targets
from mumford.compiler.backend.kernel import Choices, Kernel
from mumford.compiler.backend.limbs.interpret import BrokenClaim, interpret
from mumford.compiler.backend.limbs.program import Opcode
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.backend.representations.saturated import fold_bound
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.backend.steps.signs import choose_signs
from mumford.compiler.backend.steps.simplify import simplify
from mumford.dsl.diagnostics import MumfordError
from mumford.targets.text import inert
from tests.backend.programs import NAMED_PRIMES, P256, formula_graph, prime_from
from tests.backend.running import check_interpreted, to_words

P127 = NAMED_PRIMES["2^127-1"]


def graph_of(body, p):
    return formula_graph(f"formula f(a, b, c, d) -> (r) {{ {body} }}", p)


def compiled(body, p, target="x86-64", reduce="lazy", layout="private"):
    return targets.find(target).compile(Kernel(graph_of(body, p), Choices(reduce)), choose_storage(p, layout))


def word_products(result):
    return sum(instruction.code is Opcode.MUL for instruction in result.program.instructions)


@pytest.mark.parametrize(
    ("body", "steps"),
    [
        ("r = a*b + b*a", ["r.a = a*b", "r = 2*r.a"]),
        ("r = (a - b)*(b - a)", ["r.a = a - b", "r.b = r.a^2", "r = -r.b"]),
        ("unused = c*d; r = 12*a - 9*b + 0*c", ["r = 12*a - 9*b"]),
        ("r = (-a)*(-b)", ["r = a*b"]),
        ("r = (a + b)/2", ["r.a = a + b", "r = r.a/2"]),
        ("r = -3*a/2 + b", ["r.a = a/2", "r = b - a - r.a"]),
        ("r = a*2^100", [f"k_5376 = {2**100}", "r = a*k_5376"]),
        ("r = a - b*(c - d)", ["r.a = d - c", "r.b = b*r.a", "r = a + r.b"]),
        ("t = b*(c - d); r = a - t", ["t.a = d - c", "minus_t = b*t.a", "r = a + minus_t"]),
        ("t = a*b; t = t*c; r = t*t", ["t = a*b", "t_2 = c*t", "r = t_2^2"]),
        ("t = (a + 1)*b; k1 = t*c; r = k1^2", ["k1_2 = 1", "t.a = a + k1_2", "t = b*t.a", "k1 = c*t", "r = k1^2"]),
    ],
)
def test_simplification(body, steps):
    lines = str(choose_signs(simplify(graph_of(body, P256), P256, 16))).splitlines()
    assert [line for line in lines if not line.endswith("input")] == steps


def test_a_sum_of_selections_reuses_the_sums():
    body = "r = (a + b)*(c + d); s = (select(bit, a, c) + select(bit, b, d))^2"
    steps = simplify(formula_graph(f"formula f(a, b, c, d, bit: flag) -> (r, s) {{ {body} }}", P256), P256, 16)
    assert str(steps).splitlines()[-2:] == ["s.a = select(bit, r.a, r.b)", "s = s.a^2"]


def test_a_divisor_that_is_zero_mod_p_is_an_error():
    with pytest.raises(MumfordError, match="0 mod"):
        simplify(graph_of("r = a/14", 7), 7, 16)


def test_the_bound_of_a_fold_is_exact():
    for hi in range(200):
        for c in (1, 3, 5):
            assert fold_bound(hi, 4, c) == max(x % 16 + c * (x >> 4) for x in range(hi + 1))


@pytest.mark.parametrize(
    ("prime", "target", "name"),
    [
        ("2^127-1", "x86-64", "mersenne"),
        ("2^255-19", "aarch64", "pseudo-mersenne"),
        ("2^521-1", "c", "unsaturated"),
        ("secp256k1", "x86-64", "pseudo-mersenne"),
        ("5*2^248-1", "x86-64", "montgomery-friendly"),
        ("p384", "c32", "montgomery-friendly"),
        ("p256-order", "x86-64", "montgomery"),
    ],
)
def test_the_shape_of_the_prime_chooses_the_representation(prime, target, name):
    assert compiled("r = ((a*b + c)*d + a)^4*b", NAMED_PRIMES[prime], target).field.name == name


@pytest.mark.parametrize(
    ("prime", "count"), [("p256-order", 16 + 20), ("p256", 16 + 4), ("5*2^248-1", 16 + 4), ("p448", 49), ("p384", 48)]
)
def test_special_words_of_the_prime_cost_no_multiplication(prime, count):
    assert word_products(compiled("r = a*b", NAMED_PRIMES[prime], "aarch64")) <= count


def test_squares_and_karatsuba_save_word_products():
    assert word_products(compiled("r = a^2", P127)) == 3
    assert word_products(compiled("r = a*b", NAMED_PRIMES["2^1024-105"], "aarch64")) < 16 * 16


@pytest.mark.parametrize("p", [P256, NAMED_PRIMES["bls12-381"], prime_from(3**60, 2)], ids=hex)
def test_a_sum_of_products_is_reduced_once(p):
    lazy, eager = (compiled("r = a*b - c*d + a*d", p, reduce=reduce) for reduce in ("lazy", "eager"))
    assert (lazy.counts()["R"], eager.counts()["R"]) == (1, 3)
    assert lazy.cost < eager.cost


def test_an_addition_that_cannot_overflow_is_not_reduced():
    p = NAMED_PRIMES["bls12-381"]
    result = compiled("s = a + b; r = s*c", p)
    bounds = {step.name: value.parts[0].hi for step, value in zip(result.steps.steps, result.values, strict=True)}
    assert bounds["s"] == 2 * bounds["a"] > 2 * p > bounds["r"]


def test_the_plain_layout_converts_only_what_it_must():
    counts = [compiled(body, P256, layout="plain64").counts() for body in ("r = a + b - c", "r = a*b")]
    assert [(count["M"], count["D"]) for count in counts] == [(0, 0), (1, 1)]


def test_the_interpreter_catches_an_understated_bound():
    program = targets.find("c").compile(Kernel(graph_of("r = a + b", P127)), Storage(P127, False, P127)).program
    with pytest.raises(BrokenClaim):
        interpret(program, [[0, 0], *(to_words([P127 + 1], 2) for _ in range(4))])


def test_the_interpreter_catches_a_store_that_comes_too_early():
    storage = choose_storage(P127)
    kernel = Kernel(formula_graph("formula f(a, b) -> (c, d) { c = a + b; d = a*c + b*c }", P127))
    result = targets.find("c").compile(kernel, storage)
    hasty = sorted(result.program.instructions, key=lambda instruction: instruction.step)
    with pytest.raises(BrokenClaim, match="overwrote"):
        check_interpreted(
            replace(result, program=replace(result.program, instructions=hasty)), storage, random.Random(1), 4
        )


def test_text_cannot_leave_a_comment():
    assert inert("a */ b /* c ??/ d \\\n") == "a * / b / * c ? ?/ d __"
