"""The `scalar_` functions: arithmetic modulo the order, in a second field with three kernels of its own."""

from collections.abc import Iterator

from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.algebra.primes import MAX_BITS
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.field import commented, field_without_roots
from mumford.compiler.features.header import scalar_argument
from mumford.compiler.features.parts import (
    Argument,
    Constant,
    Example,
    Forward,
    Function,
    Macro,
    Part,
    Runtime,
    SecondField,
    Table,
)

OUT = Argument("out", "bytes", output=True, length="SCALAR_BYTES")
A, B = scalar_argument("a"), scalar_argument("b")

SECRET = "Any value goes in, and the result is below the order. Constant time. out may alias an input."


def _binary(name: str, sign: str, operation: str) -> Function:
    comment = f"out = a{sign}b modulo the order.\n{SECRET}"
    return Function(name, (OUT, A, B), comment, forward=Forward("scalar_combine", before=(operation,)))


FUNCTIONS = (
    Function(
        "scalar_reduce",
        (OUT, Argument("in", "bytes"), Argument("length", "size_t")),
        "out = the little-endian integer in `length` bytes, modulo the order. With a length of 0, `in` may be NULL.\n"
        "Constant time, for a given length. out may alias in.",
    ),
    _binary("scalar_add", " + ", "fe_order_add"),
    _binary("scalar_sub", " - ", "fe_order_sub"),
    _binary("scalar_mul", "*", "scalar_product"),
    Function("scalar_neg", (OUT, A), f"out = -a modulo the order.\n{SECRET}"),
    Function(
        "scalar_inv",
        (OUT, A),
        f"out = 1/a modulo the order, or 0 if a is a multiple of the order.\n{SECRET}",
        forward=Forward("scalar_invert", before=("fe_order_inv",)),
    ),
    Function(
        "scalar_inv_vartime",
        (OUT, A),
        "The same as NAME_scalar_inv and faster, in a time that depends on a.",
        forward=Forward("scalar_invert", before=("fe_order_inv_vartime",)),
    ),
    Function(
        "scalar_is_reduced",
        (A,),
        "Returns 1 if a is below the order, and else 0. Constant time.",
        "int",
        fallible=False,
    ),
    Function("scalar_order", (OUT,), "out = the prime order of the subgroup."),
)


class ScalarField(Feature):
    optional_functions = tuple(function.name for function in FUNCTIONS)

    @property
    def order(self) -> int:
        assert self.curve.order
        return self.curve.order

    def obstacle(self) -> Obstacle | None:
        if self.curve.order is None:
            return Obstacle("an `order` in the curve file")
        if self.order == 2 or self.order.bit_length() > MAX_BITS:
            return Obstacle(f"an odd order of at most {MAX_BITS:,} bits, as the modulus of a kernel has to be")
        if (size := PrimeField(self.order).element_bytes) > self.curve.scalar_bytes:
            return Obstacle("scalars that can hold the order", f"set `scalar_bytes` to at least {size}")
        return None

    def functions(self) -> tuple[Function, ...]:
        if not self.setting.options.is_small:
            return FUNCTIONS
        return tuple(commented(item, {"scalar_inv_vartime": "The same as NAME_scalar_inv."}) for item in FUNCTIONS)

    def parts(self) -> Iterator[Part]:
        """No caller sees these elements, so the library's layout has no say. Words below the order are a result."""
        field, storage = PrimeField(self.order), choose_storage(self.order, "montgomery64")
        # Each bit that a piece has beyond the order's costs a step of long division, and a product is cheaper.
        piece = max(1, self.order.bit_length() // 8)
        constants: list[Part] = [
            Macro("MF_PIECE", piece, "A long integer is read in pieces of this many bytes."),
            Constant("mf_radix", 256**piece, "The weight of one piece over the next."),
            Constant("mf_r", storage.r),
            Constant("mf_over_r_squared", pow(storage.r, -2, self.order)),
        ]
        arithmetic = field_without_roots(storage, self.setting.options.is_small)
        yield SecondField("order", field, storage, [*arithmetic, *constants])
        yield Table("mf_order_bytes", self.curve.encode_scalar(self.order), "uint8_t", "The order, as a scalar.")
        yield Runtime("field/order.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        a, b, order, encode = samples.a, samples.b, self.order, self.curve.encode_scalar
        wide = encode(a) + encode(b) + b"\xff"
        inverse = pow(a, order - 2, order)
        yield Example("scalar_reduce", (encode(int.from_bytes(wide, "little") % order), wide, len(wide)))
        for name, result in (("scalar_add", a + b), ("scalar_sub", a - b), ("scalar_mul", a * b)):
            yield Example(name, (encode(result % order), encode(a), encode(b)))
        for name, result in (("scalar_neg", -a), ("scalar_inv", inverse), ("scalar_inv_vartime", inverse)):
            yield Example(name, (encode(result % order), encode(a)))
        yield Example("scalar_is_reduced", (encode(order - 1),), 1)
        yield Example("scalar_is_reduced", (encode(order),), 0)
        yield Example("scalar_order", (encode(order),))
