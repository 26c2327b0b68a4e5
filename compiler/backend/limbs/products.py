"""Products of multi-word integers. Each is built in every order that the machine allows, and the cheapest kept.

Schoolbook orders differ in how they add up the same word products:

- layers: products that do not overlap form one integer, added in one long carry chain;
- braid: two layers at a time, on two carry flags;
- rows: a*b + r + c always fits two words, so no chain is longer than two;
- columns (Comba): a three-word accumulator, for multipliers that destroy the flags.

Karatsuba's method trades a quarter of the word products for additions, and a square needs only half of them.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from mumford.compiler.backend.limbs.builder import LimbBuilder
from mumford.compiler.backend.limbs.numbers import add, add_three, narrow, shift_left, shift_words, split, subtract
from mumford.compiler.backend.limbs.program import ZERO, Number, Operand, Word

KARATSUBA_FROM = 8  # words; it is not worth pricing below this
BRAID_FROM = 4  # words in a row. A braid saves no instruction, but overlaps chains that are too long to look past.


class Piece(NamedTuple):
    """The word product a * b, of at most `hi`, to be added at word `offset`."""

    offset: int
    a: Operand
    b: Operand
    hi: int


Row = Sequence[Piece]  # pieces with one multiplier, at rising offsets


def _row(b: LimbBuilder, x: Number, i: int, y: Number, start: int = 0) -> Row:
    """Word i of x, times the words of y from `start` on."""
    a, a_hi = b.limb(x, i)
    limbs = ((j, *b.limb(y, j)) for j in range(start, len(y.words)))
    return [Piece(i + j, a, word, a_hi * hi) for j, word, hi in limbs if a_hi and hi]


def _value(b: LimbBuilder, piece: Piece) -> Number:
    """The product of a piece. A special constant word needs no multiplication."""
    _, x, y, hi = piece
    if isinstance(x, int):
        x, y = y, x
    if isinstance(x, int):
        return b.constant(hi)
    if y == 1:
        return Number((x,), hi)
    if isinstance(y, Word) and y.hi == 1:
        x, y = y, x
    if x.hi == 1 and not b.machine.carry_flags:  # a C compiler may turn a product with one bit into a branch
        return Number((b.and_(b.mask(x), y),), hi)

    def multiplied() -> Number:
        return Number(b.multiply(x, y, hi), hi)

    def shifted() -> Number:
        assert isinstance(y, int)
        b.cost += b.machine.costs.move
        return shift_left(b, Number((x,), hi // y), y.bit_length() - 1)

    if isinstance(y, int) and y.bit_count() == 1:
        return b.cheapest(("power of two", hi > b.ones), [shifted, multiplied])
    return multiplied()


def _layers(b: LimbBuilder, pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Sorts pieces into layers, within which none overlap."""
    layers: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.offset):
        fits = (layer for layer in layers if layer[-1].offset + b.size(layer[-1].hi) <= piece.offset)
        if layer := next(fits, None):
            layer.append(piece)
        else:
            layers.append([piece])
    return layers


def _join(b: LimbBuilder, layer: Sequence[Piece], values: dict[Piece, Number]) -> Number:
    """A layer as one integer."""
    words: list[Operand] = []
    for piece in layer:
        words += [0] * (piece.offset - len(words)) + list(values[piece].words)
    return Number(tuple(words), sum(piece.hi << b.w * piece.offset for piece in layer))


def _values(b: LimbBuilder, pieces: Sequence[Piece]) -> dict[Piece, Number]:
    return {piece: _value(b, piece) for piece in pieces}


def _by_layers(b: LimbBuilder, total: Number, rows: Sequence[Row]) -> Number:
    for row in rows:
        # The layer that reaches highest goes first, so that the other's carry finds a word to land in.
        for layer in sorted(_layers(b, row), key=lambda layer: -layer[-1].offset):
            total = add(b, total, _join(b, layer, _values(b, layer)))
    return total


def _by_braids(b: LimbBuilder, total: Number, rows: Sequence[Row]) -> Number:
    for row in rows:
        values = _values(b, row)
        layers = [_join(b, layer, values) for layer in _layers(b, row)]
        if total.hi and len(layers) == 2:
            total = add_three(b, total, *layers)
        else:
            for layer in layers:
                total = add(b, total, layer)
    return total


def _innermost_first(b: LimbBuilder, total: Number, rows: Sequence[Row]) -> Number:
    """All rows packed together. The short layers go first: with spare bits, their sum needs no carry."""
    pieces = [piece for row in rows for piece in row]
    values = _values(b, pieces)
    inner = ZERO
    for layer in sorted(_layers(b, pieces), key=len):
        inner = add(b, inner, _join(b, layer, values))
    return add(b, total, inner)


def _by_rows(b: LimbBuilder, total: Number, rows: Sequence[Row]) -> Number:
    for row in rows:
        total = _by_columns(b, total, [row])
    return total


def _by_columns(b: LimbBuilder, total: Number, rows: Sequence[Row]) -> Number:
    columns: dict[int, list[Piece]] = {}
    for row in rows:
        for piece in row:
            columns.setdefault(piece.offset, []).append(piece)
    hi = total.hi + sum(piece.hi << b.w * offset for offset, column in columns.items() for piece in column)
    words: list[Operand] = []
    running = ZERO
    for offset in range(max(columns, default=-1) + 1):
        word, word_hi = b.limb(total, offset)
        column = Number((word,), word_hi) if word_hi else ZERO
        for piece in columns.get(offset, ()):
            column = add(b, _value(b, piece), column)
            column, running = add(b, column, running), ZERO
        column = add(b, column, running)
        words.append(b.limb(column, 0)[0])
        running = Number(column.words[1:], column.hi >> b.w)
    rest = add(b, Number(total.words[len(words) :], total.hi >> b.w * len(words)), running)
    return b.number([*words, *rest.words], hi)


def _accumulate(b: LimbBuilder, total: Number, rows: Sequence[Row]) -> Number:
    """total plus all the pieces, in the cheapest order."""
    machine = b.machine
    orders = [_by_rows, _by_columns] if len(rows) > 1 else [_by_rows]
    if machine.multiply_keeps_flags:
        orders.insert(0, _by_layers)
        if machine.carry_flags > 1 and any(len(row) >= BRAID_FROM for row in rows):
            orders.insert(0, _by_braids)
        if sum(map(len, rows)) <= 4:  # every product is alive at once
            orders.insert(0, _innermost_first)
    shape = tuple((piece.offset, piece.hi.bit_length(), piece.b == 1) for row in rows[-1:] for piece in row)
    key = ("accumulate", total.hi.bit_length(), len(rows), shape, len(orders))
    return b.cheapest(key, [partial(order, b, total, rows) for order in orders])


def _schoolbook(b: LimbBuilder, x: Number, y: Number) -> Number:
    if len(x.words) > len(y.words):
        x, y = y, x
    return _accumulate(b, ZERO, [_row(b, x, i, y) for i in range(len(x.words))])


def _karatsuba(b: LimbBuilder, x: Number, y: Number) -> Number:
    half = max(len(x.words), len(y.words)) // 2
    (x0, x1), (y0, y1) = split(b, x, b.w * half), split(b, y, b.w * half)
    low, high = multiply(b, x0, y0), multiply(b, x1, y1)
    of_sums = multiply(b, b.lemma(add(b, x0, x1)), b.lemma(add(b, y0, y1)))
    middle = subtract(b, subtract(b, of_sums, low), high)
    middle = narrow(b, middle, x0.hi * y1.hi + x1.hi * y0.hi)
    b.cost += b.machine.costs.spill * (len(low.words) + len(high.words) + len(middle.words))
    return add(b, add(b, low, shift_words(b, high, 2 * half)), shift_words(b, middle, half))


def _product(b: LimbBuilder, x: Number, y: Number) -> Number:
    methods = [_schoolbook, _karatsuba] if min(len(x.words), len(y.words)) >= KARATSUBA_FROM else [_schoolbook]
    return b.cheapest(("product", len(x.words), len(y.words)), [partial(method, b, x, y) for method in methods])


def _square(b: LimbBuilder, x: Number) -> Number:
    limbs = [b.limb(x, i) for i in range(len(x.words))]
    diagonal = [Piece(2 * i, word, word, hi * hi) for i, (word, hi) in enumerate(limbs) if hi]
    if len(limbs) == 2 and 2 * limbs[1][1] <= b.ones:  # doubling one factor is cheaper than doubling the product
        top = Number(x.words[1:], limbs[1][1])
        cross = _row(b, x, 0, shift_words(b, add(b, top, top), 1))
        return _accumulate(b, ZERO, [diagonal[:1], cross, diagonal[1:]])
    half = _accumulate(b, ZERO, [_row(b, x, i, x, start=i + 1) for i in range(len(limbs) - 1)])
    if b.machine.carry_flags > 1 and len(limbs) >= BRAID_FROM:
        return add_three(b, half, half, _join(b, diagonal, _values(b, diagonal)))
    return _accumulate(b, add(b, half, half), [diagonal])


def multiply(b: LimbBuilder, x: Number, y: Number) -> Number:
    if not (x.hi and y.hi):
        return ZERO
    if x.is_constant:
        x, y = y, x
    if y.is_constant and (len(y.words) == 1 or not b.outline):
        return multiply_add(b, ZERO, x, y.hi)
    return narrow(b, b.subroutine("product", partial(_product, b), x, y), x.hi * y.hi)


def square(b: LimbBuilder, x: Number) -> Number:
    return narrow(b, b.subroutine("square", partial(_square, b), x), x.hi * x.hi) if x.hi else ZERO


def _signed_words(b: LimbBuilder, value: int) -> tuple[int, int]:
    """Writes value as plus - minus, with words of at most 2^(w-1), so that runs of ones become zeros."""
    plus = minus = shift = 0
    while value:
        word = value & b.ones
        value >>= b.w
        if word > 1 << b.w - 1:
            minus += (1 << b.w) - word << shift
            value += 1
        else:
            plus += word << shift
        shift += b.w
    return plus, minus


def _multiple_in_lanes(b: LimbBuilder, x: Number, value: int) -> Number:
    """x * value, which fits a lane. An x that is too wide for the multiplier is shifted and added."""
    if value <= 2:
        return x if value == 1 else add(b, x, x)
    if value.bit_count() == 1:
        return shift_left(b, x, value.bit_length() - 1)
    if x.hi <= b.machine.largest_factor:
        return Number(b.multiply(x.words[0], value, x.hi * value), x.hi * value)
    powers = (1 << i for i in range(value.bit_length()) if value >> i & 1)
    return reduce(partial(add, b), (_multiple_in_lanes(b, x, power) for power in powers))


def _plain_row(b: LimbBuilder, total: Number, x: Number, value: int) -> Number:
    """total + x * value, for an x of one word, with one step a*b + r + c for each word from the first that is not 0."""
    (factor,), words = x.words, list(b.constant(value).words)
    first = next(i for i, word in enumerate(words) if word)
    result, carried = [b.limb(total, i)[0] for i in range(first)], ZERO
    for i in range(first, len(words)):
        word, word_hi = b.limb(total, i)
        # The bound is that of any two words, or a small constant would give a product with no high word.
        step = Number(b.multiply(factor, words[i], b.ones**2), b.ones**2)
        step = add(b, add(b, step, Number((word,), word_hi) if word_hi else ZERO), carried)
        result.append(step.words[0])
        carried = Number(step.words[1:], step.hi >> b.w)
    rest = add(b, Number(total.words[len(words) :], total.hi >> b.w * len(words)), carried)
    loose = b.number([*result, *rest.words], (rest.hi + 1 << b.w * len(words)) - 1)
    return narrow(b, loose, total.hi + x.hi * value)


def multiply_add(b: LimbBuilder, total: Number, x: Number, value: int) -> Number:
    """total + x * value. Words of the constant that are 0, 1 or all ones cost no multiplication."""
    if x.is_constant:
        return add(b, total, b.constant(x.hi * value))
    if value == 1:
        return add(b, total, x)
    if b.machine.is_vector:
        return add(b, total, _multiple_in_lanes(b, x, value))
    if b.machine.plain_rows and len(x.words) == 1 and b.size(value) > 1:
        return _plain_row(b, total, x, value)

    def times(start: Number, factor: int) -> Number:
        y = b.constant(factor)
        short, long = (y, x) if len(y.words) < len(x.words) else (x, y)
        return _accumulate(b, start, [_row(b, short, i, long) for i in range(len(short.words))])

    def doubled() -> Number:
        multiple = x
        for bit in bin(value)[3:]:
            multiple = add(b, multiple, multiple)
            multiple = add(b, multiple, x) if bit == "1" else multiple
        return add(b, total, multiple)

    plus, minus = _signed_words(b, value)
    methods: list[Callable[[], Number]] = [lambda: times(total, value)]
    if minus:
        methods.append(lambda: subtract(b, times(total, plus), times(ZERO, minus)))
    if value.bit_count() == 1 and len(x.words) > 1:
        methods.append(lambda: add(b, total, shift_left(b, x, value.bit_length() - 1)))
    if value <= 8:
        methods.insert(0, doubled)
    key = ("multiply-add", len(total.words), len(x.words), x.hi.bit_length(), value)
    return narrow(b, b.cheapest(key, methods), total.hi + x.hi * value)


def word_product(b: LimbBuilder, x: Number, y: Number) -> Number:
    """The product of two numbers of at most one word each."""
    return _value(b, Piece(0, x.words[0], y.words[0], x.hi * y.hi)) if x.hi and y.hi else ZERO
