"""The encoding of RFC 8032, for Edwards curves."""

from collections.abc import Iterator

from mumford.compiler.features.encodings.keyed import KeyedEncoding
from mumford.compiler.features.parts import Macro, Part, Runtime
from mumford.compiler.features.role_routines import routine
from mumford.compiler.graph.sketch import Sketch
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.group import Point


class Rfc8032(KeyedEncoding):
    key = "rfc8032"
    title = "RFC 8032"
    optional_functions = ("point_to_rfc8032", "point_from_rfc8032")

    @property
    def length(self) -> int:
        """The bytes for y and one more bit."""
        return self.curve.p.bit_length() // 8 + 1

    def encode(self, point: Point) -> bytes:
        x, y = map(int, self.curve.group.affine(point))
        return (y | (x % 2) << (8 * self.length - 1)).to_bytes(self.length, "little")

    def parts(self) -> Iterator[Part]:
        group = self.curve.group
        assert isinstance(group, Edwards)
        yield Macro(self.length_macro, self.length, "A point as RFC 8032 writes it: y, and a bit of x.", public=True)

        sketch = Sketch("mf_x_squared", group.field)
        (y,) = sketch.read("y", ["y"])
        fraction = [y**2 - 1, y**2 * group.d - group.a]
        yield routine(sketch.returning("r", fraction), "x^2 as a fraction u/v. v is not 0, since a/d is no square.")
        yield Runtime("encodings/rfc8032.h")
