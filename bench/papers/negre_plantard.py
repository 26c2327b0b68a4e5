"""Negre and Plantard's divisor splitting. Their figures are thousands of cycles on a Xeon E5-2650 v4."""

from collections.abc import Mapping

from bench.cache import built, recipe
from bench.papers.ratios import Ratios, multiplication
from bench.tables import Table

# For each curve and system: the method that splitting is to beat, that method's time, and splitting's.
Published = Mapping[tuple[str, str], tuple[str, int, int]]

GENUS_2: Published = {
    ("g2_p94_3", "Affine2"): ("always", 931, 922),
    ("g2_p122_3", "Affine2"): ("always", 1455, 1450),
    ("g2_p150_3", "Affine2"): ("always", 2570, 2499),
    ("g2_p94_3", "ExtendedJacobian"): ("signed", 187, 180),
    ("g2_p122_3", "ExtendedJacobian"): ("signed", 257, 232),
    ("g2_p150_3", "ExtendedJacobian"): ("signed", 543, 528),
}
GENUS_3: Published = {
    ("g3_p73_715", "Affine3"): ("always", 1440, 1298),
    ("g3_p94_2283", "Affine3"): ("always", 1957, 1856),
    ("g3_p113_3993", "Affine3"): ("always", 2661, 2468),
    ("g3_p73_715", "Projective3"): ("always", 1091, 906),
    ("g3_p94_2283", "Projective3"): ("always", 1244, 1081),
    ("g3_p113_3993", "Projective3"): ("always", 1638, 1331),
}


def _table(published: Published, least_saving: float) -> Table:
    functions = {key: (f"point_mul_{rival}", "point_mul_split") for key, (rival, _, _) in published.items()}
    products = built(
        {key: recipe(key[0], coordinates=key[1], only=only, tuning="none") for key, only in functions.items()}
    )
    ratios = Ratios("Splitting over its rival")
    projective = {}
    for (curve, system), (rival, before, after) in published.items():
        theirs, split = ratios.race(
            multiplication(f, products[curve, system], f) for f in functions[curve, system]
        ).values()
        ratios.add(f"{curve}, {system}, {rival}", split, theirs.cycles, after / before)
        if not system.startswith("Affine"):
            projective[curve] = split.cycles <= (1 - least_saving) * theirs.cycles
    ratios.judge("splitting is the faster", {label: ratio < 1 for label, ratio in ratios.ours.items()})
    ratios.judge(f"in projective coordinates it saves at least {least_saving:.0%}", projective)
    return ratios.finish()


def genus_2() -> Table:
    return _table(GENUS_2, 0.04)


def genus_3() -> Table:
    return _table(GENUS_3, 0.13)
