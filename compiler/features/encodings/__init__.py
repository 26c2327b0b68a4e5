"""The encodings of points that other libraries use."""

from mumford.compiler.features.encodings.rfc8032 import Rfc8032
from mumford.compiler.features.encodings.sec1 import Sec1
from mumford.compiler.features.encodings.zcash import Zcash
from mumford.compiler.features.feature import Feature
from mumford.compiler.features.setting import Setting


def encoding_features(setting: Setting) -> list[Feature]:
    return [Sec1(setting), Rfc8032(setting), Zcash(setting)]
