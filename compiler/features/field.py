"""The field's share of a library: its arithmetic as graphs, the constants of runtime/field, and the `fe_` functions."""

import random
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from mumford.compiler.algebra.field import Field, PrimeField
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.features.extension import COMMENTS, extension_examples, extension_parts
from mumford.compiler.features.parts import (
    Argument,
    Component,
    Constant,
    Example,
    Function,
    Macro,
    Part,
    Routine,
    Runtime,
    SecondField,
    Table,
    vartime_on_request,
)
from mumford.compiler.features.powers import divsteps, inverse_parts, power_parts
from mumford.compiler.graph.nodes import Graph, Node, Op, Parameter

PRIME_RUNTIME = ("bounds", "encode", "signed", "divsteps", "binary_gcd")
ANY_RUNTIME = ("select", "invert_many")
BASIC = ("fe_add", "fe_sub", "fe_mul")

R = Argument("r", "fe", output=True)
A, B = Argument("a", "fe"), Argument("b", "fe")
FLAG = Argument("flag", "uint64_t")

FUNCTIONS = (
    Function(
        "fe_from_bytes",
        (R, Argument("in", "bytes", length="FE_BYTES")),
        "r = the little-endian integer `in`. Returns 0, or -1 with r = 0 unless the integer is below p.",
        "int",
    ),
    Function(
        "fe_to_bytes",
        (Argument("out", "bytes", output=True, length="FE_BYTES"), A),
        "out = a, as a little-endian integer below p.",
    ),
    Function("fe_from_u64", (R, Argument("value", "uint64_t")), "r = value mod p."),
    Function("fe_add", (R, A, B), "r = a + b."),
    Function("fe_sub", (R, A, B), "r = a - b."),
    Function("fe_neg", (R, A), "r = -a."),
    Function("fe_mul", (R, A, B), "r = a*b. Costs 1M, the unit of the other costs here."),
    Function("fe_sqr", (R, A), "r = a^2. Costs 1S."),
    Function("fe_inv", (R, A), "r = 1/a, or 0 if a is 0. Costs 1I."),
    Function("fe_inv_vartime", (R, A), "The same as NAME_fe_inv and faster, in a time that depends on a."),
    Function(
        "fe_sqrt",
        (R, A),
        "r = the square root of a that is even as an integer below p. Returns 0, or -1 with r = 0 if there is none.\n"
        "Costs about one exponentiation, or a few if a high power of 2 divides p - 1.",
        "int",
    ),
    Function(
        "fe_cbrt",
        (R, A),
        "r = a cube root of a. Returns 0, or -1 with r = 0 if there is none. Costs about one exponentiation.",
        "int",
    ),
    Function(
        "fe_legendre",
        (A,),
        "Returns 1 if a is a nonzero square, -1 if it is no square, and 0 if it is 0. Costs one exponentiation.",
        "int",
        fallible=False,
    ),
    Function(
        "fe_legendre_vartime",
        (A,),
        "The same as NAME_fe_legendre, as a Jacobi symbol, in a time that depends on a. Costs less than 1I.",
        "int",
        fallible=False,
    ),
    Function("fe_is_zero", (A,), "Returns 1 if a = 0, and else 0.", "int", fallible=False),
    Function("fe_equal", (A, B), "Returns 1 if a = b, and else 0.", "int", fallible=False),
    Function("fe_select", (R, A, B, FLAG), "r = a if the low bit of `flag` is 0, and b if it is 1."),
    Function(
        "fe_swap",
        (Argument("a", "fe", output=True, in_place=True), Argument("b", "fe", output=True, in_place=True), FLAG),
        "Exchanges a and b if the low bit of `flag` is 1.",
    ),
)


# In a small library, the variable-time functions are other names for the constant-time ones.
SMALL_COMMENTS = {f"{name}_vartime": f"The same as NAME_{name}." for name in ("fe_inv", "fe_legendre")}


def field_component(field: Field, storage: Storage, small: bool = False) -> Component:
    """An extension keeps the whole runtime of its prime field too, as `fe_prime`."""
    parts: list[Part] = [Runtime("field/word.h")]
    functions = list(FUNCTIONS)
    if small:
        functions = [vartime_on_request(commented(function, SMALL_COMMENTS)) for function in functions]
    if isinstance(field, Tower):
        prime = PrimeField(field.p)
        parts.append(SecondField("prime", prime, storage, _whole_prime_field(prime, storage, small)))
        parts += [*_of_any_field(field, storage, small), *_powers(field, small)]
        parts += (commented(function, COMMENTS) for function in functions)
        parts += extension_parts(field)
    else:
        parts += [*_whole_prime_field(field, storage, small), *functions]
    return Component("The field", parts, examples=_examples(field))


def commented(function: Function, comments: Mapping[str, str]) -> Function:
    return replace(function, comment=comments.get(function.name, function.comment))


def field_without_roots(storage: Storage, small: bool) -> list[Part]:
    """The private parts of a prime field that needs no roots, and so no search for addition chains."""
    field = PrimeField(storage.p)
    return [*_of_any_field(field, storage, small), *inverse_parts(field, small), *_of_prime_field(storage)]


def _whole_prime_field(field: Field, storage: Storage, small: bool) -> list[Part]:
    return [*_of_any_field(field, storage, small), *_powers(field, small), *_of_prime_field(storage)]


def _powers(field: Field, small: bool) -> list[Part]:
    return [*power_parts(field, small), Runtime("field/power.h")]


def _of_any_field(field: Field, storage: Storage, small: bool) -> list[Part]:
    return [
        Macro("FE_BYTES", field.element_bytes, "The length of an encoded field element.", public=True),
        Macro("MF_SMALL", int(small)),
        Macro("MF_DEGREE", field.degree, "Over the prime field."),
        Macro("MF_WORDS", field.degree * storage.words),
        Macro("MF_ALWAYS_CANONICAL", int(storage.bound < field.p)),
        Constant("fe_zero", 0),
        Constant("fe_one", 1),
        *_arithmetic(storage),
        *(Runtime(f"field/{name}.h") for name in ANY_RUNTIME),
    ]


def _of_prime_field(storage: Storage) -> list[Part]:
    p = storage.p
    parts: list[Part] = [
        Macro("MF_BITS", p.bit_length()),
        Macro("MF_MONTGOMERY", int(storage.montgomery)),
        Macro("MF_DIVSTEPS", divsteps(p), "Enough half-delta division steps for every input."),
        Macro("MF_MODULUS_INVERSE", pow(p, -1, 1 << 64), "1/p mod 2^64"),
        _words("mf_modulus", p, storage, "p"),
        _words("mf_bound", storage.bound, storage, "The largest integer that the words of an element may hold."),
        _words("mf_r_squared", storage.r**2 % p, storage, "R^2 mod p"),
    ]
    if storage.montgomery:
        # Words that hold the integer x are the element x/R.
        r, inverse = Fraction(storage.r % p), Fraction(pow(storage.r, -1, p))
        parts += [
            _routine("fe_from_integer", "r = a*R: into Montgomery form", "a", *_times(r)),
            _routine("fe_to_integer", "r = a/R: out of Montgomery form", "a", *_times(inverse), canonical=True),
        ]
    return [*parts, *(Runtime(f"field/{name}.h") for name in PRIME_RUNTIME)]


def _words(name: str, value: int, storage: Storage, comment: str) -> Table:
    words = [(value >> 64 * i) % 2**64 for i in range(storage.words)]
    return Table(name, words, "uint64_t", comment)


def _routine(name: str, comment: str, inputs: str, *operations: Node, canonical: bool = False) -> Routine:
    """Each letter of `inputs` is an input. The operations follow those as nodes, and the last is the output."""
    nodes = (*(Node(Op.INPUT, name=letter) for letter in inputs), *operations)
    parameters = tuple(Parameter(letter, (index,)) for index, letter in enumerate(inputs))
    return Routine(name, Graph(name, nodes, parameters, (Parameter("r", (len(nodes) - 1,)),)), comment, canonical)


def _times(factor: Fraction) -> tuple[Node, Node]:
    return Node(Op.LITERAL, value=factor), Node(Op.MUL, (0, 1), name="r")


def _arithmetic(storage: Storage) -> list[Routine]:
    routines = [
        _routine("fe_add", "r = a + b", "ab", Node(Op.ADD, (0, 1), name="r")),
        _routine("fe_sub", "r = a - b", "ab", Node(Op.SUB, (0, 1), name="r")),
        _routine("fe_neg", "r = -a", "a", Node(Op.NEG, (0,), name="r")),
        _routine("fe_half", "r = a/2", "a", *_times(Fraction(1, 2))),
        _routine("fe_mul", "r = a*b", "ab", Node(Op.MUL, (0, 1), name="r")),
        _routine("fe_sqr", "r = a^2", "a", Node(Op.SQUARE, (0,), name="r")),
    ]
    if storage.bound >= storage.p:
        routines.append(_routine("fe_canonical", "r = a, with its words below p", "a", canonical=True))
    return [replace(routine, basic=routine.name in BASIC) for routine in routines]


def _examples(field: Field) -> list[Example]:
    rng, reduce = random.Random(field.p), field.reduce
    a, b = field.random_nonzero(rng), field.random_nonzero(rng)
    too_large = field.p.to_bytes(field.element_bytes, "little")
    symbol = 1 if field.power(b, field.size // 2) == 1 else -1
    root = reduce(-a) if field.is_odd(a) else a
    return [
        Example("fe_from_bytes", (a, field.encode(a)), 0),
        Example("fe_from_bytes", (0, too_large), -1),
        Example("fe_to_bytes", (field.encode(a), a)),
        Example("fe_from_u64", (reduce(2**64 - 1), 2**64 - 1)),
        Example("fe_add", (reduce(a - 1), a, reduce(-1))),
        Example("fe_sub", (reduce(a - b), a, b)),
        Example("fe_neg", (reduce(-a), a)),
        Example("fe_mul", (reduce(a * b), a, b)),
        Example("fe_sqr", (reduce(b * b), b)),
        Example("fe_inv", (field.invert(a), a)),
        Example("fe_inv_vartime", (field.invert(b), b)),
        Example("fe_sqrt", (root, reduce(a * a)), 0),
        Example("fe_cbrt", (1, 1), 0),
        Example("fe_legendre", (b,), symbol),
        Example("fe_legendre_vartime", (b,), symbol),
        Example("fe_is_zero", (a,), 0),
        Example("fe_equal", (a, a), 1),
        Example("fe_select", (b, a, b, 1)),
        *(extension_examples(field, a) if isinstance(field, Tower) else ()),
    ]
