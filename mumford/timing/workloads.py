"""Inputs for timing scalar multiplications, with the reference law's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from random import Random
from typing import TypeVar

from mumford.compiler.features.methods import METHODS
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.groups.group import Point
from mumford.compiler.options import BATCH_SUFFIX
from mumford.native.calls import Native
from mumford.timing.contestants import Answer, of_batch, of_function
from mumford.timing.harness import Contestant

CASES = 24  # more branches than a predictor can learn, in a variable-time multiplication
BATCH = 64  # inputs in one call of a batch
BATCHES = 3  # calls with different inputs
FIXED_BASE = ("point_mul_base", "point_mul_base_vartime")
WITH_GENERATOR = "point_mul2_base_vartime"
FUNCTIONS = (  # those that a workload has inputs for
    *("point_mul", "point_mul_vartime", "kummer_mul", "dh"),
    *(method.function_name() for method in METHODS.values()),
    *FIXED_BASE,
    WITH_GENERATOR,
)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Workload:
    """Scalars are below the order, and points in its subgroup, where the curve states one."""

    curve: CurveDefinition
    size: int = CASES

    @cached_property
    def scalars(self) -> list[int]:
        rng = Random(0)
        return [rng.randrange(1, self.curve.order or 256**self.curve.scalar_bytes) for _ in range(self.size)]

    @cached_property
    def points(self) -> list[Point]:
        group = self.curve.group
        step = group.mul(self.curve.cofactor or 1, next(group.samples(1), group.identity))
        points = [group.mul(0x9E3779B9, step)]
        while len(points) < self.size:
            points.append(group.add(points[-1], step))
        return points

    @cached_property
    def products(self) -> list[Point]:
        return list(map(self.curve.group.mul, self.scalars, self.points))

    @cached_property
    def base_products(self) -> list[Point]:
        group = self.curve.group
        return [group.mul(scalar, self.curve.generator or group.identity) for scalar in self.scalars]

    @cached_property
    def sums(self) -> list[tuple[int, int, Point, Point]]:
        """a, b, a point, and a*generator + b*point. Each a is the b of the next."""
        later = [*range(1, self.size), 0]
        return [
            (self.scalars[j], b, point, self.curve.group.add(self.base_products[j], product))
            for j, b, point, product in zip(later, self.scalars, self.points, self.products, strict=True)
        ]

    @cached_property
    def exchanges(self) -> list[tuple[tuple[bytes, bytes], bytes]]:
        """For RFC 7748's function: a clamped scalar and a u-coordinate, and the product's."""
        curve, top = self.curve, 1 << (self.curve.p.bit_length() - 1)
        answers = []
        for scalar, point in zip(self.scalars, self.points, strict=True):
            clamped = scalar * (curve.cofactor or 1) % top | top
            inputs = curve.encode_scalar(clamped), self._u_coordinate(point)
            answers.append((inputs, self._u_coordinate(curve.group.mul(clamped, point))))
        return answers

    def _u_coordinate(self, point: Point) -> bytes:
        return self.curve.encode_elements(self.curve.group.coordinates(point)[:1])

    def contestant(self, label: str, native: Native, function: str, count: int = BATCH) -> Contestant:
        """`function` is one of FUNCTIONS, or its batch, which gets `count` inputs. The library has `needed_by` it."""
        answers = self._answers(native, function.removesuffix(BATCH_SUFFIX))
        if function.endswith(BATCH_SUFFIX):
            return of_batch(label, native, function, self.batches(answers, count))
        return of_function(label, native, function, answers)

    def batches(self, items: Sequence[Item], count: int) -> list[list[Item]]:
        """Each goes on round the items from where the one before ended."""
        endless = cycle(items)
        return [list(islice(endless, count)) for _ in range(BATCHES)]

    def _answers(self, native: Native, function: str) -> Sequence[Answer]:
        if function == "dh":
            return self.exchanges
        encode, scalars = self.curve.group.encode, [self.curve.encode_scalar(scalar) for scalar in self.scalars]
        if function in FIXED_BASE:
            return [((k,), encode(product)) for k, product in zip(scalars, self.base_products, strict=True)]
        if function == WITH_GENERATOR:
            scalar = self.curve.encode_scalar
            return [((scalar(a), scalar(b), encode(point)), encode(total)) for a, b, point, total in self.sums]
        points, products = ([encode(point) for point in each] for each in (self.points, self.products))
        if function == "kummer_mul":
            points, products = ([native.call("kummer_from_point", x)[1] for x in xs] for xs in (points, products))
        return [((k, point), product) for k, point, product in zip(scalars, points, products, strict=True)]


def needed_by(function: str) -> tuple[str, ...]:
    """What to build so as to time it: itself, and what makes its inputs."""
    return (function, "kummer_from_point") if function.removesuffix(BATCH_SUFFIX) == "kummer_mul" else (function,)
