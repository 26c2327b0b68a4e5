"""The field's functions and formulas with inversions, roots and flags, against the Python fields."""

import random

import pytest

import mumford
from mumford.compiler.backend.representations.storage import Storage
from mumford.targets.package.manifest import field_of
from tests.backend.programs import NAMED_PRIMES, P256
from tests.pure.running import LANGUAGES, REFUSED, Program

FORMULAS = """
formula ratios(a, b, c) -> (r, s, t) { r = a/b; s = 1/(b + c); t = r/(s + a) }
formula tests(a, b, bit: flag) -> (r, same: flag, other: flag) {
    same = a == b
    other = (is_square(a) and not sgn0(b)) xor (bit or is_zero(b))
    r = select(other, sqrt(a), b^((p - 3)/2))
}
"""
QUICK = [
    {"prime": 109},  # 4 and 27 divide p - 1
    {"prime": 2**127 - 1},
    {"prime": 43, "extension": "i^2 + 1"},
    {"prime": 47, "extension": "i^2 + 1", "optimize": "size"},
]
SLOW = [
    {"prime": 7},
    {"prime": NAMED_PRIMES["goldilocks"]},
    {"prime": 2**64 - 59, "layout": "plain64"},
    {"prime": P256, "layout": "montgomery64"},
    {"prime": 2**251 + 17 * 2**192 + 1},
    {"prime": 2**127 - 1, "extension": "i^2 + 1"},
    {"prime": 2**224 - 2**96 + 1, "optimize": "size"},
    {"prime": 19, "extension": ["i^2 + 1", "v^3 - (1 + i)"], "optimize": "size"},
    {"prime": 67, "extension": "v^3 - 2"},
    {"prime": 19, "extension": ["i^2 + 1", "v^3 - (1 + i)", "w^2 - v"]},
]


def expectations(field, rng):
    """Each function with its inputs, and what it must give. Elements are wrapped in a list."""

    def inverse(x):
        return field.power(x, field.size - 2)

    def symbol(x):
        return {0: 0, 1: 1}.get(next((k for k in (0, 1) if field.power(x, field.size // 2) == k), None), -1)

    def is_odd(x):
        return next((c % 2 for c in field.coefficients(field.reduce(x)) if c), 0)

    p, length = field.p, field.element_bytes
    for _ in range(30):
        a, b, c = (rng.choice([0, 1, field.reduce(-1), *(field.random(rng) for _ in range(4))]) for _ in range(3))
        word, square = rng.choice([2**64 - 1, rng.getrandbits(64)]), field.reduce(a * a)
        root = -a if is_odd(a) else a
        yield "fe_from_bytes", [field.encode(a)], [[a]]
        too_large = rng.choice([p, 256 ** (length // field.degree) - 1]).to_bytes(length // field.degree, "little")
        yield "fe_from_bytes", [field.encode(a)[: length - len(too_large)] + too_large], REFUSED
        yield "fe_to_bytes", [[a]], [field.encode(a)]
        yield "fe_from_u64", [word], [[word % p]]
        yield from (("fe_add", [[a], [b]], [[a + b]]), ("fe_sub", [[a], [b]], [[a - b]]), ("fe_neg", [[a]], [[-a]]))
        yield from (("fe_mul", [[a], [b]], [[a * b]]), ("fe_sqr", [[a]], [[square]]))
        for timing in ("", "_vartime"):
            yield f"fe_inv{timing}", [[a]], [[inverse(a)]]
            yield f"fe_legendre{timing}", [[a]], symbol(a)
        yield ("fe_sqrt", [[a]], REFUSED) if symbol(a) < 0 else ("fe_sqrt", [[square]], [[root]])
        yield from (("fe_is_zero", [[a]], int(a == 0)), ("fe_equal", [[a], [b]], int(a == b)))
        yield "fe_select", [[a], [b], word], [[b if word % 2 else a]]
        yield "fe_swap", [[a], [b], word], [[b], [a]] if word % 2 else [[a], [b]]
        if field.degree > 1:
            yield "fe_frobenius", [[a]], [[field.power(a, p)]]

        r, s = a * inverse(b), inverse(b + c)
        yield "ratios", [[a], [b], [c]], [[r], [s], [r * inverse(s + a)]]
        x, its_root = (a, 0) if symbol(a) < 0 else (square, root)
        other = (symbol(x) >= 0 and not is_odd(b)) != (word % 2 == 1 or b == 0)
        yield (
            "tests",
            [[x], [b], word],
            [[field.power(b, (p - 3) // 2) if other else its_root], int(x == b), int(other)],
        )


class Codec:
    def __init__(self, manifest, rng):
        self.field, self.rng = field_of(manifest), rng
        self.storage = Storage(self.field.p, manifest["storage"]["montgomery"], int(manifest["storage"]["bound"]))

    def stored(self, value):
        """In any of the ways in which the layout can hold it."""
        if not isinstance(value, list):
            return value
        p, bound = self.field.p, self.storage.bound
        canonical = [c * self.storage.r % p for c in self.field.coefficients(self.field.reduce(value[0]))]
        return [x + p * self.rng.randint(0, (bound - x) // p) for x in canonical]

    def element(self, stored):
        assert max(stored) <= self.storage.bound
        unit = pow(self.storage.r, -1, self.field.p)
        return self.field.from_coefficients([x * unit % self.field.p for x in stored])


def check_fields(language, fields, directory):
    (directory / "mine.law").write_text(FORMULAS)
    folders = [
        mumford.build(directory / "mine.law", name=f"u{i}", target=language, **options)
        for i, options in enumerate(fields)
    ]
    program, rng = Program(language, folders, directory), random.Random(language)
    for index, folder in enumerate(folders):
        codec = Codec(folder.manifest, rng)
        field, functions = codec.field, folder.manifest["functions"]
        cases = [case for case in expectations(field, rng) if case[0] in functions or not case[0].endswith("_vartime")]
        answers = program.call([(index, name, list(map(codec.stored, inputs))) for name, inputs, _ in cases])
        for (name, inputs, expected), answer in zip(cases, answers, strict=True):
            if isinstance(answer, list):
                answer = [[codec.element(x)] if isinstance(x, list) else x for x in answer]
                expected = [[field.reduce(x[0])] if isinstance(x, list) else x for x in expected]
            assert answer == expected, (fields[index], name, inputs)

        values = [field.random(rng) for _ in range(20)]
        values += [field.power(value, 3) for value in values]
        for value, answer in zip(
            values, program.call([(index, "fe_cbrt", [codec.stored([x])]) for x in values]), strict=True
        ):
            is_cube = value == 0 or field.size % 3 != 1 or field.power(value, field.size // 3) == 1
            assert field.power(codec.element(answer[0]), 3) == value if is_cube else answer == REFUSED


@pytest.mark.parametrize("language", LANGUAGES)
def test_small_fields(language, tmp_path):
    check_fields(language, QUICK, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_large_fields_and_towers(language, tmp_path):
    check_fields(language, SLOW, tmp_path)
