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
        # The method whose doublings further products can share, whatever the points.
        self.method = setting.shared(Glv) if self.images else setting.shared(SlidingWindow)

    @property
    def eigenvalues(self) -> list[int]:
        """One for each part of a scalar."""
        return self.images.splitting.eigenvalues if self.images else [1]

    @property
    def dimension(self) -> int:
        return len(self.eigenvalues)

    @property
    def part_bits(self) -> int:
        if self.images:
            return self.images.lattice.bound(odd=False).bit_length()
        return 8 * self.setting.curve.scalar_bytes

    @property
    def width(self) -> int:
        assert self.method.width
        return self.method.width

    @property
    def doublings_cost(self) -> float:
        """In products, for those that are shared."""
        return self.part_bits * self.setting.roles.double.cost

    def parts(self) -> Iterator[Part]:
        yield from self.setting.shared(SlidingWindow).parts()  # for when a formula fails
        yield from self.method.parts()
        yield Macro("MF_GLV_EVERYWHERE", int(self.images is not None))
        yield Runtime("sums/few.h")
