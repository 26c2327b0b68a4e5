"""What `point_msm_vartime` must do on any curve, held to the reference law."""

import random
from collections import Counter
from functools import reduce

MSM = "point_msm_vartime"


def reference_sum(group, scalars, points):
    """Equal points share one product, so that thousands of terms cost little."""
    totals = Counter()
    for scalar, point in zip(scalars, points, strict=True):
        totals[point] += scalar
    return reduce(group.add, (group.mul(total, point) for point, total in totals.items()), group.identity)


def expect_sum(built, scalars, points, library=None, **options):
    group = built.group
    inputs = list(map(built.curve.encode_scalar, scalars)), list(map(group.encode, points))
    expected = group.encode(reference_sum(group, scalars, points))
    assert (library or built.native).call(MSM, *inputs, **options) == (0, expected), (scalars[:9], points[:9])


def sizes_around_the_change(built):
    few = built.plan["msm"]["most_interleaved"]
    return sorted({0, 1, 2, 3, few, few + 1})


def patterns(built, pool, n, rng):
    """Scalars and points: random ones, and then each way in which additions can meet their exceptions."""
    group, top = built.group, 256**built.curve.scalar_bytes
    scalars, points = [rng.randrange(top) for _ in range(n)], rng.choices(pool, k=n)
    yield scalars, points
    if n == 0:
        return
    yield scalars, points[:1] * n
    yield scalars[:1] * n, points
    yield scalars[:1] * n, points[:1] * n
    yield [rng.choice([0, 1, 2, top // 2, top - 1]) for _ in range(n)], points
    yield scalars, [rng.choice([point, group.identity]) for point in points]
    half = n // 2  # these cancel
    yield scalars[:half] * 2, [*points[:half], *map(group.neg, points[:half])]
    yield [*scalars[1:], 1], [*points[1:], group.neg(reference_sum(group, scalars[1:], points[1:]))]


def check_sums(built, pool, sizes, library=None):
    rng = random.Random(len(pool))
    for n in [*sizes_around_the_change(built), *sizes]:
        for scalars, points in patterns(built, pool, n, rng):
            expect_sum(built, scalars, points, library)
