"""The encodings of points that other libraries use."""

from mumford.compiler.features.encodings.rfc8032 import Rfc8032
from mumford.compiler.features.encodings.sec1 import Sec1
from mumford.compiler.features.encodings.zcash import Zcash
from mumford.compiler.features.feature import Feature
from mumford.compiler.features.setting import Setting


def encoding_features(setting: Setting) -> list[Feature]:
    keyed = (Rfc8032(setting), Zcash(setting))
    return [Sec1(setting), *(encoding for encoding in keyed if not encoding.yields_to_the_user)]
