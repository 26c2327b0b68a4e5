"""`point_msm_vartime`: the sum of any number of products, and the counts at which its method changes."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from math import ceil
from typing import Any

from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.header import OUT, REFUSES, VARIABLE, point_argument, scalar_argument
from mumford.compiler.features.parts import SCRATCH, Argument, Example, Function, Lifted, Macro, Part, Runtime, Table
from mumford.compiler.features.scalars import scalar_words
from mumford.compiler.features.sums.few import FewProducts
from mumford.compiler.features.sums.summands import Summands
from mumford.compiler.roles.pairs import pair_role

NARROWEST = 2  # bits in a digit
WIDEST = 20
MOST_BUCKET_BYTES = 1 << 28
MOST_INTERLEAVED = 256  # points, however dear the buckets are

QUEUE = 512  # pairs that share an inversion. Twice as many would save 1%, and crowd the second-level cache.
MOVING = 0.5  # the products that it is worth to carry a pair to the queue, and its sum back
ROUNDS_PER_BIT = 3  # the queues that are run half empty, for each bit of a digit
LANE_GAIN = 3  # how many pairs eight lanes add in the time of one, with the moves in and out

ALIGNMENT_SLACK = 512  # bytes, more than the pieces of the scratch lose by starting on cache lines
SCRATCH_BYTES = "point_msm_scratch_bytes"


class ManyProducts(Feature):
    optional_functions = ("point_msm_vartime", SCRATCH_BYTES)

    @cached_property
    def _summands(self) -> Summands | None:
        role = pair_role(self.curve.group, self.curve.genus, self.setting.prices)
        return Summands(role) if role else None

    @property
    def summands(self) -> Summands:
        assert self._summands
        return self._summands

    def obstacle(self) -> Obstacle | None:
        return None if self._summands else Obstacle("a curve on which the shipped affine formulas hold")

    def functions(self) -> Iterator[Function]:
        n = Argument("n", "size_t")
        comment = "The bytes of scratch that NAME_point_msm_vartime needs for n products, or for any fewer."
        yield Function(SCRATCH_BYTES, (n,), comment, "size_t", fallible=False, on_request=self.setting.options.is_small)

        scratch = Argument("scratch", SCRATCH, length=SCRATCH_BYTES)
        arguments = (OUT, scalar_argument("scalars", many=True), point_argument("points", many=True), n, scratch)
        comment = (
            "out = the sum of n products. Scalars and points lie end to end, and n may be 0. It allocates nothing: "
            f"`scratch` has NAME_{SCRATCH_BYTES}(n) bytes, in any alignment, and overlaps no other argument."
        )
        yield Function("point_msm_vartime", arguments, f"{comment}\n{VARIABLE}\n{REFUSES}", "int")

    def parts(self) -> Iterator[Part]:
        on_lanes = self.setting.options.offers_batches
        yield from self.setting.shared(FewProducts).parts()
        yield from self.summands.parts()
        yield Macro("MF_SUMS_ON_LANES", int(on_lanes))
        yield Macro("MF_QUEUE", QUEUE, "The pairs that share an inversion.")
        yield Macro("MF_NARROWEST_DIGIT", NARROWEST)
        yield Macro("MF_WIDEST_DIGIT", self._widest)
        widths = range(NARROWEST, self._widest)
        comment = "The most points for which each width of digit is the cheapest, from the narrowest on."
        yield Table("mf_points_by_width", [self._most_points(width) for width in widths], "uint32_t", comment)
        few = self._most_interleaved(1)
        value = f"(MF_LANES > 1 ? {self._most_interleaved(LANE_GAIN)} : {few})" if on_lanes else few
        yield Macro("MF_MOST_INTERLEAVED", value, "For more points than these, buckets are cheaper.")
        for name in ("room", "pairs", "summands", "queue", "buckets", "many"):
            yield Runtime(f"sums/{name}.h")
        if on_lanes:
            names = ("mf_pairs", "mf_add_pairs", *(each.name for each in self.summands.additions))
            yield from map(Lifted, names)

    def manifest(self) -> dict[str, Any]:
        add = self.summands.role.add
        formulas = [formula.name for formula in add.formulas]
        return {"msm": {"most_interleaved": self._most_interleaved(1), "formulas": formulas, "cost": str(add.counts)}}

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        """Of few points, since buckets would take more memory than a small machine has."""
        group, encode = self.curve.group, self.curve.group.encode
        total = group.add(samples.product, group.mul(samples.b, samples.q))
        scalars = [self.curve.encode_scalar(scalar) for scalar in (samples.a, samples.b)]
        points = [encode(samples.p), encode(samples.q)]
        yield Example("point_msm_vartime", (encode(total), scalars, points, 2, self._enough_scratch(2)), 0)

    def _enough_scratch(self, n: int) -> int:
        """In bytes, for few points. The self-test checks that it is no less than the library asks for."""
        few, roles = self.setting.shared(FewProducts), self.setting.roles
        each_entry = roles.coordinates.size + 1 + few.dimension * roles.entries.size
        elements = (each_entry << few.width - 2) + 2 * self.curve.genus + 1
        scalars = (1 + 9 * few.dimension) * 8 * scalar_words(self.curve)  # a part's digits take eight times its bytes
        return n * (elements * self._element_bytes + scalars) + ALIGNMENT_SLACK

    # Costs, in products of the field

    @property
    def _bits(self) -> int:
        """Of a typical scalar."""
        most = 8 * self.curve.scalar_bytes
        return min(self.curve.order.bit_length(), most) if self.curve.order else most

    @cached_property
    def _pair_cost(self) -> float:
        prices = self.setting.prices
        inversion = prices.inversion / QUEUE if self.summands.role.inverts else 0
        return sum(prices.of(each.graph) for each in self.summands.additions) + inversion + MOVING

    def _pairs(self, width: int, n: int) -> int:
        """In a window, the first point in each bucket is free, and then each bucket is added twice."""
        return ceil((self._bits + 1) / width) * (n + (1 << width - 1))

    @property
    def _element_bytes(self) -> int:
        return 8 * self.setting.prices.words * self.curve.field.degree

    @cached_property
    def _widest(self) -> int:
        summand_bytes = self._element_bytes * self.summands.size

        def fits(width: int) -> bool:
            windows = 8 * self.curve.scalar_bytes // width + 1
            return (windows << width - 1) * summand_bytes <= MOST_BUCKET_BYTES

        return max(filter(fits, range(NARROWEST, WIDEST + 1)))

    def _best_width(self, n: int) -> int:
        return min(range(NARROWEST, self._widest + 1), key=lambda width: self._pairs(width, n))

    def _most_points(self, width: int) -> int:
        return bisect_left(range(1, 2**32 - 1), True, key=lambda n: self._best_width(n) > width)

    def _bucket_cost(self, n: int, gain: int) -> float:
        width, setting = self._best_width(n), self.setting
        rounds = ROUNDS_PER_BIT * width if self.summands.role.inverts else 1
        ending = self._bits * (setting.roles.double.cost + setting.roles.step_cost + setting.points.entry_cost)
        return self._pairs(width, n) * self._pair_cost / gain + rounds * setting.prices.inversion + ending

    def _most_interleaved(self, gain: int) -> int:
        few = self.setting.shared(FewProducts)
        each = few.method.public_cost - few.doublings_cost
        counts = range(2, MOST_INTERLEAVED + 1)
        cheaper = (n for n in counts if few.doublings_cost + n * each <= self._bucket_cost(n, gain))
        return max(cheaper, default=2)
