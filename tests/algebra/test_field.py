"""Fields against schoolbook arithmetic on lists of coefficients."""

import pickle
import subprocess
import sys
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from mumford import MumfordError
from mumford.compiler.algebra.field import ExtensionField, PrimeField
from mumford.dsl.polynomial import Polynomial, Quotient

TINY = [PrimeField(13), ExtensionField(7, 2), ExtensionField(3, 3)]
FIELDS = [*TINY, PrimeField(2**127 - 1), ExtensionField(2**127 - 1, 2), ExtensionField(2**31 - 1, 6)]


class Schoolbook:
    """It takes only the prime and the modulus from the field."""

    def __init__(self, field):
        self.p, self.degree = field.p, field.degree
        self.modulus = field.modulus if field.degree > 1 else (0, 1)

    def number(self, n):
        return (n % self.p, *[0] * (self.degree - 1))

    def add(self, a, b):
        return tuple((x + y) % self.p for x, y in zip(a, b, strict=True))

    def mul(self, a, b):
        terms = [0] * (2 * self.degree - 1)
        for (i, x), (j, y) in product(enumerate(a), enumerate(b)):
            terms[i + j] += x * y
        while len(terms) > self.degree:
            top = terms.pop()
            for i, coefficient in enumerate(self.modulus[:-1], len(terms) - self.degree):
                terms[i] -= top * coefficient
        return tuple(term % self.p for term in terms)

    def power(self, a, exponent):
        result = self.number(1)
        for _ in range(exponent):
            result = self.mul(result, a)
        return result


def some_coefficients(field):
    rng = Random(field.degree)
    edges = [(value,) * field.degree for value in (0, 1, field.p - 1)]
    return edges + [tuple(rng.randrange(field.p) for _ in range(field.degree)) for _ in range(5)]


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_arithmetic(field):
    oracle = Schoolbook(field)
    for a, b in product(some_coefficients(field), repeat=2):
        x, y = field.from_coefficients(a), field.from_coefficients(b)
        assert field.coefficients(field.reduce(x * y)) == oracle.mul(a, b)
        assert field.coefficients(field.reduce(x - 5 * y)) == oracle.add(a, oracle.mul(oracle.number(-5), b))
        assert field.coefficients(field.power(x, 11)) == oracle.power(a, 11)
        if any(b):
            assert oracle.mul(field.coefficients(field.divide(x, y)), b) == a
            assert oracle.mul(field.coefficients(field.power(y, -3)), oracle.power(b, 3)) == oracle.number(1)


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_nothing_divides_by_zero(field):
    with pytest.raises(ZeroDivisionError):
        field.invert(field.p)
    with pytest.raises(MumfordError, match="is 0 modulo p"):
        field.of(Fraction(1, 2 * field.p))
    x = Polynomial.variable("x")
    for function in (x**-1, Quotient(x, x + x**2)):
        with pytest.raises(ZeroDivisionError):
            field.value_of(function, {"x": field.reduce(0)})


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_the_value_of_a_rational_function(field):
    oracle, a = Schoolbook(field), some_coefficients(field)[-1]
    x = Polynomial.variable("x")
    value = field.value_of(Polynomial.number(Fraction(5, 2)) * x**2 + x**-1, {"x": field.from_coefficients(a)})
    cleared = oracle.mul(field.coefficients(value), oracle.add(a, a))
    assert cleared == oracle.add(oracle.mul(oracle.number(5), oracle.power(a, 3)), oracle.number(2))


@pytest.mark.parametrize("field", TINY, ids=repr)
@pytest.mark.parametrize("n", [2, 3, 4])
def test_roots_are_those_of_a_search_and_the_least_comes_first(field, n):
    oracle, everything = Schoolbook(field), list(product(range(field.p), repeat=field.degree))
    for a in everything:
        roots = field.nth_roots(field.from_coefficients(a), n)
        assert list(map(field.coefficients, roots)) == [b for b in everything if oracle.power(b, n) == a]


@pytest.mark.parametrize("field", TINY, ids=repr)
def test_draws_reach_every_element(field):
    rng, everything = Random(0), set(field.elements())
    assert len(everything) == field.size == field.p**field.degree
    assert {field.random(rng) for _ in range(1000)} == everything
    assert {field.random_nonzero(rng) for _ in range(1000)} == everything - {field.reduce(0)}


def test_encodings_are_coefficients_in_little_endian():
    assert PrimeField(257).encode(256) == bytes([0, 1])
    field = ExtensionField(257, 2)
    assert field.encode(field.from_coefficients([256, 3])) == bytes([0, 1, 3, 0])
    assert field.encode(0) == bytes(field.element_bytes) == bytes(4)


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_a_literal_is_a_small_number_where_it_can_be(field):
    assert field.literal(field.reduce(-1)) == Fraction(-1)
    for element in map(field.from_coefficients, some_coefficients(field)):
        assert field.of(field.literal(element)) == element


@pytest.mark.parametrize("field", TINY, ids=repr)
def test_the_image_in_a_larger_field_keeps_sums_and_products(field):
    larger = ExtensionField(field.p, 2 * field.degree)
    image = {element: field.image_in(larger, element) for element in field.elements()}
    assert len(set(image.values())) == field.size
    for a, b in product(image, repeat=2):
        assert image[field.reduce(a + b)] == image[a] + image[b]
        assert image[field.reduce(a * b)] == image[a] * image[b]


@pytest.mark.parametrize("field", TINY, ids=repr)
def test_a_field_that_has_been_used_can_go_to_another_process(field):
    field.roots([1, 1])
    assert pickle.loads(pickle.dumps(field)) == field


def test_a_polynomial_can_be_collected_in_one_cycle_with_its_field():
    """In this order of creation, the collector would clear flint's ring first, and the interpreter would crash."""
    program = """
import gc
from mumford.compiler.algebra.field import ExtensionField
for _ in range(50):
    field = ExtensionField(7, 2)
    ring = field.polynomials
    cycle = []
    cycle += [ring([1, 2, 3]), cycle]
    del field, ring, cycle
    gc.collect()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
