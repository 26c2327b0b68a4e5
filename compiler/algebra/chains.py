"""Addition chains for fixed exponents.

The exponent is cut, from the top, into short odd windows and runs of ones. A run comes from two shorter ones by one
product, so the runs' lengths form an addition chain of their own, which we call a staircase. One that ends at the
leading run costs no squaring that the exponent would not need anyway, and its shorter runs are used further down. A few
staircases are tried with every window width, and the cheapest chain wins.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

WIDEST_WINDOW = 6
LONGER_RUNS = (8, 12, 16, 24, 32, 48, 64)  # those that may be worth their squarings, if the leading run is shorter
SEEDS = range(1, 32)  # the lengths through which a staircase is made to pass, one at a time

Staircase = tuple[int, ...]  # lengths that rise from 1, each the sum of the one before it and of that or an earlier one


class Link(NamedTuple):
    """slots[result] = slots[source]^(2^squarings) * slots[factor]. Slot 0 starts as the base."""

    source: int
    squarings: int
    factor: int | None
    result: int


@dataclass(frozen=True)
class Chain:
    """The last step yields the power."""

    steps: tuple[Link, ...]

    @property
    def slots(self) -> int:
        return 1 + max(step.result for step in self.steps)

    @property
    def operations(self) -> int:
        return sum(step.squarings + (step.factor is not None) for step in self.steps)


@lru_cache(maxsize=256)
def addition_chain(exponent: int) -> Chain:
    """Needs exponent >= 1."""
    bits = f"{exponent:b}"
    widths = range(1, WIDEST_WINDOW + 1)
    chains = (_chain(bits, width, staircase) for staircase in _staircases(bits) for width in widths)
    return min(chains, key=lambda chain: (chain.operations, chain.slots))


def _staircases(bits: str) -> Iterator[Staircase]:
    """For each length at which one might end, that which spells all the runs of ones in the fewest products."""
    lengths = [len(run) for run in bits.split("0") if run]
    leading, runs = lengths[0], Counter(lengths)
    longest = sorted(runs)[-3:]

    def products(staircase: Staircase) -> int:
        return len(staircase) + sum(times * _pieces(run, staircase) for run, times in runs.items())

    for top in sorted({1, leading, *(top for top in LONGER_RUNS if leading < top <= longest[-1] // 2)}):
        left_over = [run % top for run in longest]
        passing = [(), *((rest,) for rest in left_over), left_over]
        wanted = dict.fromkeys(frozenset({top, seed, *rests}) for seed in SEEDS[:top] for rests in passing)
        yield min(map(_through, wanted), key=products)


def _pieces(run: int, staircase: Staircase) -> int:
    """How many a run is cut into, the longest first."""
    total = 0
    for length in reversed(staircase):
        times, run = divmod(run, length)
        total += times
    return total


def _through(lengths: frozenset[int]) -> Staircase:
    """A short staircase with these lengths, by the continued fractions of Bergeron, Berstel, Brlek and Duboc."""
    *lower, top = sorted(lengths - {0} | {1})
    if len(lower) <= 1:
        return _up_to(top)
    quotient, remainder = divmod(top, lower[-1])
    below = _through(frozenset({*lower, remainder}))
    multiples = (lower[-1] * factor for factor in _up_to(quotient)[1:])
    return (*below, *multiples, top) if remainder else (*below, *multiples)


@cache
def _up_to(top: int) -> Staircase:
    if top <= 3:
        return tuple(range(1, top + 1))
    if top.bit_count() == 1:
        return (*_up_to(top // 2), top)
    return _through(frozenset({top, top >> top.bit_length() // 2}))


def _chain(bits: str, width: int, staircase: Staircase) -> Chain:
    slots = {1: 0}  # by the exponent that each holds
    steps: list[Link] = []

    def make(source: int, squarings: int, factor: int = 0) -> int:
        value = (source << squarings) + factor
        if value not in slots:
            slots[value] = len(slots)
            steps.append(Link(slots[source], squarings, slots.get(factor), slots[value]))
        return value

    pieces = _cut(bits, width, staircase)
    runs = {length: (1 << length) - 1 for length in staircase}
    windows = sorted({value for value, _ in pieces}.difference(runs.values()))
    if windows:
        make(1, 1)
        if 2 in runs:
            make(2, 0, 1)  # the first run, without squaring again
    for shorter, longer in pairwise(staircase):
        make(runs[shorter], longer - shorter, runs[longer - shorter])

    def make_window(odd: int) -> int:
        """As one sum if that is possible, and else from the odd number before it."""
        for term in slots:
            if odd - term in slots:
                return make(term, 0, odd - term)
        return make(make_window(odd - 2), 0, 2)

    for window in windows:
        make_window(window)

    first, done = pieces[0]
    source, result = slots[first], len(slots)
    for value, end in pieces[1:]:
        steps.append(Link(source, end - done, slots[value], result))
        source, done = result, end
    steps.append(Link(source, len(bits) - done, None, result))
    return Chain(tuple(steps))


def _cut(bits: str, width: int, staircase: Staircase) -> list[tuple[int, int]]:
    """Takes the longest window or run at each one bit. Gives each piece's value, and where it ends."""
    pieces = []
    runs = ["1" * length for length in reversed(staircase)]
    position = 0
    while (position := bits.find("1", position)) >= 0:
        window = bits[position : position + width].rstrip("0")
        piece = window if "0" in window else max(window, next(run for run in runs if bits.startswith(run, position)))
        position += len(piece)
        pieces.append((int(piece, 2), position))
    return pieces
