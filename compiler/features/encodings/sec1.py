"""The encodings of SEC 1, for short Weierstrass curves."""

from collections.abc import Iterator

from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.header import OUT, POINT, REFUSES
from mumford.compiler.features.parts import Argument, Example, Forward, Function, Macro, Part, Runtime
from mumford.compiler.groups.models import is_cubic


class Sec1(Feature):
    optional_functions = ("point_to_sec1", "point_to_sec1_compressed", "point_from_sec1")

    def obstacle(self) -> Obstacle | None:
        group = self.curve.written
        if not (is_cubic(group) and group.B == 1 and tuple(group.f[2:]) == (0, 1)):
            return Obstacle("a curve y^2 = x^3 + a*x + b")
        if group.field.degree > 1:
            return Obstacle("a prime field", "SEC 1 defines no encoding over an extension of odd characteristic")
        return None

    def functions(self) -> Iterator[Function]:
        comment = (
            f"out = point, as SEC 1 writes it. The identity gives zeros, of which only the first counts.\n{REFUSES}"
        )
        for name, size in (("point_to_sec1", "SEC1_BYTES"), ("point_to_sec1_compressed", "SEC1_COMPRESSED_BYTES")):
            out = Argument("out", "bytes", output=True, length=size)
            yield Function(name, (out, POINT), comment, "int", Forward("mf_to_sec1", after=(f"NAME_{size}",)))
        comment = (
            "out = the point that `length` bytes encode in SEC 1: compressed, uncompressed, or one zero for the "
            f"identity. Variable time.\n{REFUSES}"
        )
        yield Function("point_from_sec1", (OUT, Argument("in", "bytes"), Argument("length", "size_t")), comment, "int")

    def parts(self) -> Iterator[Part]:
        element = self.curve.fe_bytes
        yield Macro("SEC1_BYTES", 1 + 2 * element, "A point as SEC 1 writes it: 4, x and y.", public=True)
        yield Macro("SEC1_COMPRESSED_BYTES", 1 + element, "A point as SEC 1 writes it: 2 or 3, and x.", public=True)
        yield Runtime("encodings/big_endian.h")
        yield Runtime("encodings/sec1.h")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group, size = self.curve.group, self.curve.fe_bytes
        if samples.p == group.identity:
            return
        point, (x, y) = group.encode(samples.p), group.coordinates(samples.p)
        whole = b"\4" + x.to_bytes(size, "big") + y.to_bytes(size, "big")
        compressed = bytes([2 + y % 2]) + x.to_bytes(size, "big")
        yield Example("point_to_sec1", (whole, point), 0)
        yield Example("point_to_sec1_compressed", (compressed, point), 0)
        yield Example("point_from_sec1", (point, compressed, len(compressed)), 0)
