"""Changes one instruction at a time. A mutant that is still proved must be harmless, and for a known reason."""

import random
import re
import struct
from collections import Counter

import pytest

from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.graph.builder import Builder
from mumford.verify.contract import Contract
from mumford.verify.kernel import MACHINES, NAMING, Trace
from mumford.verify.machine import Buffer
from mumford.verify.source import split_instruction
from mumford.verify.terms import Term
from tests.backend.programs import EXTREME_WORDS, NAMED_PRIMES, random_stored
from tests.backend.running import to_words
from tests.verify.proving import Emitted, Processor

SIBLINGS = dict(
    pair.split(">")
    for line in (
        "adcq>addq sbbq>subq addq>adcq subq>sbbq adcxq>adoxq adoxq>adcxq cmovcq>cmovncq cmovncq>cmovcq",
        "andq>orq shrq>shlq shldq>shrdq shrdq>shldq",
        "adc>add adcs>adds sbc>sub sbcs>subs adds>add subs>sub umulh>mul",
        "vpaddq>vpsubq vpand>vpor vpxor>vpand vpsrlq>vpsllq vpmuludq>vpaddq",
        "vpandq>vporq vpsubq>vpaddq vpmadd52luq>vpmadd52huq vpmadd52huq>vpmadd52luq vpermi2q>vpermt2q",
    )
    for pair in line.split()
)
CARRY_IN = ("adcq", "sbbq", "adc", "adcs", "sbc", "sbcs")
REGISTER = re.compile(r"%r(?!sp|ip)\w+(?<!d)\b|%[yz]mm\d+|\bx\d+")
NUMBER = re.compile(r"(?<![\w])-?(?:0x[0-9a-f]+|\d+)\b")


def sample(target, p, batched=False):
    """A select, a difference of products, a square and small multiples, in the shape of a loop step."""
    b = Builder("f")
    (x, y), (u, v), bit = b.point("S", "State", ["x", "y"]), b.point("K", "Fixed", ["u", "v"]), b.flag("bit")
    s = b.select(bit, x, y)
    b.output("R", (b.sub(b.mul(s, u), b.mul(y, v)), b.add(b.square(b.sub(x, s)), b.mul(b.literal(3), y))), "State")
    return Emitted(target, choose_storage(p), Kernel(b.finish(), batched=batched))


def mutations(code, registers, rng):
    """Each kind of change that suits the instruction, with the new text."""
    mnemonic, _, operands = code.partition(" ")
    yield "deleted", None
    if mnemonic in SIBLINGS:
        yield "carry" if mnemonic in CARRY_IN else "mnemonic", f"{SIBLINGS[mnemonic]} {operands}"
    if found := list(REGISTER.finditer(code)):
        old = rng.choice(found)
        new = rng.choice([name for name in registers if name != old[0] and name[:2].rstrip("0123456789") in old[0]])
        yield "register", code[: old.start()] + new + code[old.end() :]
    if found := list(NUMBER.finditer(code)):
        old = rng.choice(found)
        is_offset = code[old.end() :].startswith(("(", "]"))
        new = int(old[0], 0) + (8 if is_offset else rng.choice((1, -1)))
        yield "offset" if is_offset else "constant", f"{code[: old.start()]}{new}{code[old.end() :]}"


def mutants(emitted, rng):
    registers = sorted({name for line in emitted.body for name in REGISTER.findall(line.code)})
    for i, line in enumerate(emitted.body):
        for kind, code in mutations(line.code, registers, rng):
            yield kind, line, [*emitted.body[:i], *([line._replace(code=code)] if code else []), *emitted.body[i + 1 :]]


def machine_for(emitted, arguments, contract):
    constants = {name: Buffer(words) for name, words in emitted.tables.items()}
    return MACHINES[emitted.target.name](arguments, constants | contract.buffers, emitted.target.features)


def output_words(contract):
    outputs = (output for instance in contract.instances for output in instance.outputs)
    return [(output.buffer, i) for output in outputs for part in output.parts for i in part.words]


def output_terms(emitted, body, shapes):
    """The outputs as numbers that are equal for equal expressions in the inputs."""
    contract = Contract(emitted.field, emitted.entry, emitted.target.machine.lanes)
    inputs = [*contract.arguments, *(word for buffer in contract.buffers.values() for word in buffer.words)]
    numbers = {term: ("input", i) for i, term in enumerate(inputs) if isinstance(term, Term)}
    Trace(machine_for(emitted, contract.arguments, contract), body, emitted.subroutines)

    def number(term):
        if isinstance(term, Term) and term not in numbers:
            args = [repr(number(arg)) for arg in term.args]
            numbers[term] = (
                "term",
                shapes.setdefault((term.op, *(sorted(args) if term.op in "+*" else args)), len(shapes)),
            )
        return numbers.get(term, term)

    return [number(buffer.words[i]) for buffer, i in output_words(contract)]


def registers_after(emitted, body, number, packed, with_latest):
    """What the model's registers hold after a line, on one input. A hint gives the latest one no name."""
    contract = Contract(emitted.field, emitted.entry, emitted.target.machine.lanes)
    flag, *words = struct.unpack(f"<{len(packed) // 8}Q", packed)
    for buffer, start in zip(list(contract.buffers.values())[1:], (0, len(words) // 2), strict=True):
        buffer.words = words[start : start + len(buffer.words)]
    machine = machine_for(emitted, [*contract.arguments[:-1], flag], contract)
    for line in body:
        if line.number <= number:
            machine.execute(*split_instruction(line.code))
    held = {name: machine.lanes(name) for name in [*machine.registers, *getattr(machine, "vectors", ())]}
    return held | {"": held.get(machine.latest)} if with_latest else held


def explanation(emitted, line, body, inputs):
    """Why a mutant is harmless, found without the prover's reasoning."""
    shapes = {}
    if output_terms(emitted, body, shapes) == output_terms(emitted, emitted.body, shapes):
        return "the outputs are the same expressions: the change is to a dead result, or to a copy of a word"

    def same_after(number, names=None):
        codes = emitted.body, body
        runs = ((registers_after(emitted, code, number, packed, bool(names)) for code in codes) for packed in inputs)
        return all(old[name] == new[name] for old, new in runs for name in names or old)

    if same_after(line.number):
        return "the instruction has the same result: what it gains or loses is a carry, or a word, that is zero"
    later = (x for x in body if x.number > line.number and x.comment)
    named = [(x.number, [register for register, _ in NAMING.findall(x.comment)]) for x in later]
    if re.match("ad|vpadd|vpmadd", line.code) and named and all(same_after(*place) for place in named[:8]):
        return "the same sum is taken in another order: an addend went to a word or flag of the same weight"
    return None


class Inputs:
    """Packed arguments for the sample."""

    def __init__(self, emitted, processor, rng):
        self.emitted, self.processor, self.rng = emitted, processor, rng

    def draw(self, extreme):
        rng, storage, entry = self.rng, self.emitted.storage, self.emitted.entry
        buffers = []
        for argument in entry["arguments"][1:3]:
            if "limbs" in entry:
                buffers.append(self.limbs(argument["inputs"], entry["limbs"] | argument, extreme))
            else:
                elements = [random_stored(rng, storage) if extreme else rng.randint(0, storage.bound) for _ in range(2)]
                buffers.append(to_words(elements, storage.words))
        return self.processor.pack(*buffers, rng.choice((*EXTREME_WORDS, 0x55, 0xAA)))

    def limbs(self, elements, limbs, extreme):
        weights, rng = limbs["weights"], self.rng

        def limb(held, i):
            if isinstance(held, int):
                return held % (1 << weights[i + 1] if i + 1 < len(weights) else held + 1) >> weights[i]
            return rng.choice((0, limbs["bounds"][i])) if extreme else rng.randint(0, limbs["bounds"][i])

        lanes = self.emitted.target.machine.lanes
        if limbs["batched"]:
            elements = [held for held in elements for _ in range(lanes)]
        rows = (elements[start : start + lanes] for start in range(0, len(elements), lanes))
        return [limb(held, i) for row in rows for i in range(len(weights)) for held in row]


slow = pytest.mark.slow
CASES = [
    ("x86-64", "2^127-1"),
    ("aarch64", "2^128-7689975"),
    ("avx2", "2^61-1"),
    pytest.param("avx512", "2^61-1", marks=slow),
    pytest.param("avx512 batch", "goldilocks", marks=slow),  # in Montgomery form
    pytest.param("x86-64", "2^255-19", marks=pytest.mark.thorough),
    pytest.param("x86-64-base", "2^94-3", marks=slow),
    pytest.param("aarch64", "2^127-1", marks=slow),
    pytest.param("x86-64-base", "goldilocks", marks=slow),
]


@pytest.mark.parametrize(("target", "prime"), CASES)
def test_every_mutant_is_rejected_or_harmless(target, prime, tmp_path):
    target, _, batch = target.partition(" ")
    emitted, rng = sample(target, NAMED_PRIMES[prime], bool(batch)), random.Random(3)
    assert emitted.failure() is None
    rejected, survivors = Counter(), []
    for kind, line, body in mutants(emitted, rng):
        if failure := emitted.failure(body):
            assert "manifest" not in failure.claim
            rejected[kind] += 1
        else:
            survivors.append((kind, line, body))
    assert {"deleted", "mnemonic", "register", "offset", "constant"} <= rejected.keys()
    assert len(survivors) < rejected.total() / 10

    bodies = [[line.code for line in body] for body in (emitted.body, *(body for _, _, body in survivors))]
    processor = Processor.build(target, bodies, 48, tmp_path, emitted.tables)
    inputs = [Inputs(emitted, processor, rng).draw(extreme=True) for _ in range(300)]
    contract = Contract(emitted.field, emitted.entry, emitted.target.machine.lanes)
    wanted = [i for _, i in output_words(contract)]
    answers = processor.run_all([(function, packed) for function in range(len(bodies)) for packed in inputs])
    results = [[answer[i] for i in wanted] for answer in answers]
    assert results == results[: len(inputs)] * len(bodies)
    for kind, line, body in survivors:
        assert explanation(emitted, line, body, inputs[:10]), (kind, line, set(body) - set(emitted.body))


def test_every_changed_constant_is_rejected():
    emitted = sample("x86-64", NAMED_PRIMES["p256-order"])
    ((name, words),) = emitted.tables.items()
    for i in range(len(words)):
        assert emitted.failure(tables={name: [word ^ (at == i) for at, word in enumerate(words)]})


@pytest.mark.parametrize(("target", "prime"), [("x86-64", "2^127-1"), ("x86-64-base", "secp256k1")])
def test_rejects_faults_that_random_inputs_miss(target, prime, tmp_path):
    """Some of these mutants pass 10,000 random inputs, and yet are wrong on extreme ones."""
    emitted, rng = sample(target, NAMED_PRIMES[prime]), random.Random(4)
    rare = [body for kind, line, body in mutants(emitted, rng) if kind == "carry" and "$0," in line.code][-12:]
    bodies = [[line.code for line in body] for body in (emitted.body, *rare)]
    processor = Processor.build(target, bodies, 8, tmp_path, emitted.tables)
    inputs = Inputs(emitted, processor, rng)

    def agreeing(functions, packed):
        expected = processor.run(0, packed)
        return {function for function in functions if processor.run(function, packed) == expected}

    hidden = agreeing(range(1, len(bodies)), [inputs.draw(extreme=False) for _ in range(10_000)])
    wrong = hidden - agreeing(hidden, [inputs.draw(extreme=True) for _ in range(3000)])
    assert wrong and all(emitted.failure(rare[function - 1]) for function in wrong)


def test_a_product_whose_one_factor_is_computed_from_the_other():
    """Its proof looks into that factor's limbs, which must not let a fault through."""
    b = Builder("f")
    state, _, _ = b.point("S", "State", list("wxyz")), b.point("K", "Fixed", ["k"]), b.flag("bit")
    b.output("R", [b.mul(x, b.add(x, x)) for x in state], "State")
    emitted = Emitted("avx2", choose_storage(2**127 - 1), Kernel(b.finish()))
    assert emitted.failure() is None
    changed = [body for kind, _, body in mutants(emitted, random.Random(5)) if kind == "mnemonic"][::4]
    assert len(changed) > 10 and all(map(emitted.failure, changed))
