"""`point_in_subgroup`: multiplication by the order, or a shorter combination of images where that is shown sound.

Every vector of a splitting's lattice annihilates the subgroup, but it may annihilate points of the cofactor too. See
Scott, "A note on group membership tests for G1, G2 and GT on BLS pairing-friendly curves", and El Housni, Guillevic and
Piellard, "Co-factor clearing and subgroup membership testing on pairing-friendly curves".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mumford.compiler.algebra.lattice import Vector, to_words
from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.header import POINT
from mumford.compiler.features.methods.endomorphism import Images, images_of
from mumford.compiler.features.methods.tables import table_cost
from mumford.compiler.features.methods.wnaf_vartime import SlidingWindow
from mumford.compiler.features.parts import Example, Function, Macro, Part, Runtime, Table
from mumford.compiler.features.scalars import scalar_words
from mumford.compiler.tuning_file import WIDTHS


@dataclass(frozen=True)
class ImageTest:
    """A point is in the subgroup exactly if this combination of its images is its negative."""

    images: Images
    vector: Vector
    width: int


class Subgroup(Feature):
    optional_functions = ("point_in_subgroup",)

    def obstacle(self) -> Obstacle | None:
        return None if self.curve.order else Obstacle("an `order` in the curve file")

    @cached_property
    def image_test(self) -> ImageTest | None:
        """The cheapest that is sound, if it beats a multiplication by the order."""
        order, cofactor = self.curve.order, self.curve.cofactor
        assert order and cofactor
        images = images_of(self.setting) if cofactor > 1 and not self.setting.options.is_small else None
        if images is None:
            return None
        sound = (each for each in images.lattice.short_vectors() if images.splitting.tests_membership(each, cofactor))
        tests = [ImageTest(images, (first - 1, *rest), width) for first, *rest in sound for width in WIDTHS]
        best = min(tests, key=self._cost, default=None)
        width = self.setting.shared(SlidingWindow).width
        by_order = table_cost(self.setting, 1 << width - 2) + self._loop_cost((order - 1,), width)
        return best if best and self._cost(best) < by_order else None

    def _cost(self, test: ImageTest) -> float:
        """In products."""
        images, entries = test.images, 1 << test.width - 2
        tables = images.tables_cost(entries) if entries > 1 else images.entries_cost
        return tables + self._loop_cost(test.vector, test.width)

    def _loop_cost(self, scalars: Vector, width: int) -> float:
        roles, doublings = self.setting.roles, max(scalar.bit_length() for scalar in scalars)
        return doublings * roles.double.cost + sum(_weight(scalar, width) for scalar in scalars) * roles.step_cost

    def functions(self) -> Iterator[Function]:
        order, cofactor = self.curve.order, self.curve.cofactor
        assert order and cofactor
        lines = [f"1 if this encodes a point of the subgroup of order {order}, and else 0. Variable time."]
        if cofactor % order == 0:
            lines.append(
                "The order divides the cofactor, so there may be SEVERAL SUCH SUBGROUPS. This accepts them all."
            )
        yield Function("point_in_subgroup", (POINT,), "\n".join(lines), "int", fallible=False)

    def parts(self) -> Iterator[Part]:
        curve = self.curve
        assert curve.order
        yield from self.setting.shared(SlidingWindow).parts()
        yield Macro("MF_PRIME_ORDER", int(curve.cofactor == 1))
        yield Table("mf_order_less_one", to_words(curve.order - 1, scalar_words(curve)), "uint64_t")
        fits_a_scalar = curve.order <= 256**curve.scalar_bytes
        yield Macro("MF_TESTS_COMPACTLY", int(self.setting.options.is_small and fits_a_scalar))
        yield Macro("MF_TESTS_BY_IMAGES", int(self.image_test is not None))
        if test := self.image_test:
            words = [word for entry in test.vector for word in to_words(entry, scalar_words(curve))]
            comment = "With 1 added to its first entry, a vector of the lattice whose norm is coprime to the cofactor."
            yield from test.images.parts()
            yield Macro("MF_TEST_WIDTH", test.width)
            yield Table("mf_test_vector", words, "uint64_t", comment)
        yield Runtime("methods/subgroup.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group = self.curve.group
        yield Example("point_in_subgroup", (group.encode(group.mul(self.curve.cofactor or 1, samples.p)),), 1)

    def manifest(self) -> dict[str, Any]:
        return {"subgroup_test": "endomorphisms" if self.image_test else "order"}


def _weight(scalar: int, width: int) -> int:
    """The digits of its non-adjacent form that are not 0."""
    rest, weight = abs(scalar), 0
    while rest:
        rest //= rest & -rest
        rest, weight = (rest + (1 << width - 1)) >> width, weight + 1
    return weight
