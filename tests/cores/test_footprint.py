"""What a small library may cost on a small core."""

import pytest

from bench.small import footprint


@pytest.mark.slow
def test_p256_fits_a_cortex_m4():
    """The lower limits are far below any P-256, and would show a count that has gone wrong."""
    counts = footprint("p256", "point_mul", "cortex-m4", "size")
    assert 2000 < counts.flash <= 3700
    assert 400 < counts.stack <= 1000
    assert 1_000_000 < counts.instructions <= 6_500_000
