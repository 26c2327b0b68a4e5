"""The harness checks results and sifts batches. No test here depends on how fast anything runs."""

import ctypes
import os

import pytest

from mumford import MumfordError
from mumford.native import Toolchain
from mumford.timing import Case, Contestant, Same, Timing, measure
from mumford.timing.statistics import Sample, summarise
from tests.needs import tool

SOURCE = """
#include <stdint.h>
void add(uint64_t *r, const uint64_t *a, uint64_t b) { *r = *a + b; }
void many(uint64_t *r, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g) {
    *r = a + b + c + d + e + f + 10 * g;
}
void wears_out(uint64_t *r) { static int calls; *r = ++calls > 5; }
"""


def word(value):
    return value.to_bytes(8, "little")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    tool("cc")
    directory = tmp_path_factory.mktemp("timed")
    (directory / "timed.c").write_text(SOURCE)
    return ctypes.CDLL(str(Toolchain().shared_library(directory, directory / "timed.so")))


@pytest.mark.parametrize("flags", [(), ("-DMF_PORTABLE_CLOCK",)])
def test_every_kind_of_argument_arrives(library, flags):
    contestants = [
        Contestant("apart", library.add, [Case([word(0), word(n), 2], word(n + 2)) for n in range(5)]),
        Contestant("in place", library.add, [Case([Same(1), word(40), 2], word(42))]),
        Contestant("on the stack", library.many, [Case([word(0), *range(1, 8)], word(91))]),
    ]
    affinity = getattr(os, "sched_getaffinity", lambda _: None)
    before = affinity(0)
    timings = measure(contestants, 0.02, Toolchain(flags=flags))
    assert [timing.name for timing in timings] == ["apart", "in place", "on the stack"]
    assert all(timing.cycles > 0 and 0 < timing.kept <= timing.taken for timing in timings)
    assert affinity(0) == before


def test_a_wrong_result_is_refused_before_and_after(library):
    cases = [Case([word(0), word(1), 1], word(2)), Case([word(0), word(1), 1], word(3))]
    with pytest.raises(MumfordError, match="sum gives a wrong result on input 2"):
        measure([Contestant("sum", library.add, cases)], 0.01)
    with pytest.raises(MumfordError, match="tired gives a wrong result"):
        measure([Contestant("tired", library.wears_out, [Case([word(9)], word(0))])], 0.01)


QUIET, SHARED, DRIFTING = Sample(100, 0.001, 0.27), Sample(170, 0.001, 0.55), Sample(60, 0.2, 0.27)


def test_disturbed_batches_are_dropped_even_if_they_are_most():
    (timing,) = summarise(["f"], [[QUIET] * 20 + [SHARED] * 200 + [DRIFTING] * 200])
    assert (timing.cycles, timing.kept, timing.noisy) == (100, 20, False)


@pytest.mark.parametrize(
    "samples",
    [
        [SHARED] * 100,
        [QUIET] * 3 + [SHARED] * 100,
        [DRIFTING] * 100,
        [QUIET._replace(cycles=100 + i) for i in range(50)],
    ],
    ids=["never alone", "seldom alone", "no steady clock", "scattered"],
)
def test_a_busy_machine_is_reported(samples):
    (timing,) = summarise(["f"], [samples])
    assert timing.noisy
    assert "noisy" in str(timing)


def test_a_difference_must_exceed_the_spread():
    def timing(cycles, spread):
        return Timing("f", cycles, spread, 50, 50, False)

    assert timing(103, 0.01).differs_from(timing(100, 0.01))
    assert not timing(103, 0.04).differs_from(timing(100, 0.04))
    assert not timing(100.5, 0).differs_from(timing(100, 0))
