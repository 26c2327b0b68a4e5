"""From batches to one figure: drops those that were disturbed, and says when too few are left to trust."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

MOST_DRIFT = 0.005  # between the two calibrations of a batch
MOST_CROWDING = 1.08  # of the no-ops' time, over the best that they reach in the run
ALWAYS_SHARED = 0.42  # cycles a no-op: a core to itself issues at least three a cycle, and half a core two or three
LEAST_KEPT = 10
MOST_SPREAD = 0.05
MOST_SPREAD_OVER_INPUTS = 0.12  # variable-time code has a spread of its own
RESOLUTION = 0.01  # where code and data happen to lie moves a figure by this much, however quiet the machine


class Sample(NamedTuple):
    cycles: float  # for one call
    drift: float  # by how much the calibrations before and after differ
    crowding: float  # cycles for a no-op, before or after, whichever is more


@dataclass(frozen=True)
class Timing:
    name: str
    cycles: float  # the median of the undisturbed batches, or the 10th percentile if `noisy`
    spread: float  # their interquartile range, as a fraction of the median
    kept: int  # batches
    taken: int
    noisy: bool

    def __str__(self) -> str:
        return f"{self.name}: {self.cycles:,.0f} cycles, spread {self.spread:.1%}{', noisy' if self.noisy else ''}"

    def differs_from(self, other: "Timing") -> bool:
        """Whether the difference is more than noise."""
        return abs(self.cycles / other.cycles - 1) > max(RESOLUTION, (self.spread + other.spread) / 2)


def _quantile(values: Sequence[float], fraction: float) -> float:
    return sorted(values)[int(fraction * len(values))]


def summarise(names: Sequence[str], samples: Sequence[Sequence[Sample]], varied: Collection[str] = ()) -> list[Timing]:
    """The samples of each contestant, all from one run. Those named in `varied` ran on several inputs."""
    steady = [[sample for sample in own if sample.drift <= MOST_DRIFT] for own in samples]
    alone = _quantile([sample.crowding for own in steady for sample in own] or [ALWAYS_SHARED], 0.01)
    timings = []
    for name, taken, calibrated in zip(names, samples, steady, strict=True):
        quiet = [sample for sample in calibrated if sample.crowding <= MOST_CROWDING * alone]
        kept = next((group for group in (quiet, calibrated) if len(group) >= LEAST_KEPT), taken)
        low, first, median, third = (_quantile([s.cycles for s in kept], q) for q in (0.1, 0.25, 0.5, 0.75))
        spread = (third - first) / median
        most_spread = MOST_SPREAD_OVER_INPUTS if name in varied else MOST_SPREAD
        noisy = kept is not quiet or alone >= ALWAYS_SHARED or spread > most_spread
        timings.append(Timing(name, low if noisy else median, spread, len(kept), len(taken), noisy))
    return timings
