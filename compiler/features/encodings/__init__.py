"""The encodings of points that other libraries use."""

from mumford.compiler.features.encodings.sec1 import Sec1
from mumford.compiler.features.feature import Feature
from mumford.compiler.features.setting import Setting


def encoding_features(setting: Setting) -> list[Feature]:
    return [Sec1(setting)]
