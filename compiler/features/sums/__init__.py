"""Sums of several products, for public scalars."""

from mumford.compiler.features.feature import Feature
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.features.sums.many import ManyProducts
from mumford.compiler.features.sums.two_scalar import TwoScalar


def sum_features(strategy: Strategy) -> list[Feature]:
    return [TwoScalar(strategy.setting), ManyProducts(strategy.setting)]
