"""What specialises runtime/sums/few.h: interleaved windows, on scalars that are split if that holds for every point."""

from collections.abc import Iterator

from mumford.compiler.features.methods.endomorphism import images_for_every_point
from mumford.compiler.features.methods.glv_vartime import Glv
from mumford.compiler.features.methods.wnaf_vartime import SlidingWindow
from mumford.compiler.features.parts import Macro, Part, Runtime
from mumford.compiler.features.setting import Setting


class FewProducts:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.images = images_for_every_point(setting)

    @property
    def dimension(self) -> int:
        """The parts of a scalar."""
        return self.images.dimension if self.images else 1

    @property
    def width(self) -> int:
        width = self.setting.shared(Glv).width if self.images else None
        return width or self.setting.shared(SlidingWindow).width

    def parts(self) -> Iterator[Part]:
        yield from self.setting.shared(SlidingWindow).parts()
        if self.images:
            yield from self.setting.shared(Glv).parts()
        yield Macro("MF_GLV_EVERYWHERE", int(self.images is not None))
        yield Runtime("sums/few.h")
