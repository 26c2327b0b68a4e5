"""Duquesne, "Montgomery Scalar Multiplication for Genus 2 Curves". His figures are milliseconds on a Pentium 4."""

from bench.cache import built, recipe
from bench.papers.ratios import Ratios, multiplication
from bench.tables import Table

METHODS = {
    "sliding window": "point_mul_wnaf_vartime",
    "double and add": "point_mul_binary_vartime",
    "double and always add": "point_mul_always",
    "ladder": "kummer_mul",
}
PUBLISHED = {1: (13.4, 16, 21.5, 18.3), 2: (13.3, 16, 21.5, 13.6), 3: (12.9, 15.5, 21, 11.9)}


def ladder() -> Table:
    only = (*METHODS.values(), "kummer_from_point")
    products = built({n: recipe(f"duquesne{n}", only=only, coordinates="New", tuning="none") for n in PUBLISHED})
    ratios = Ratios("Time over double and add")
    timings = ratios.race(
        multiplication(f"C{n}, {method}", products[n], function)
        for n in PUBLISHED
        for method, function in METHODS.items()
    )
    for n, times in PUBLISHED.items():
        for method, time in zip(METHODS, times, strict=True):
            label = f"C{n}, {method}"
            ratios.add(label, timings[label], timings[f"C{n}, double and add"].cycles, time / times[1])

    def beats(method: str, *curves: int) -> dict[str, bool]:
        return {f"C{n}": ratios.ours[f"C{n}, ladder"] < ratios.ours[f"C{n}, {method}"] for n in curves}

    ratios.judge("the ladder beats double-and-always-add on every curve", beats("double and always add", 1, 2, 3))
    ratios.judge("with small coefficients it beats double-and-add", beats("double and add", 2, 3))
    ratios.judge("on the third curve it beats the sliding window", beats("sliding window", 3))
    return ratios.finish()
