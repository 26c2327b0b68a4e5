"""Zcash's compressed encoding, for the groups of BLS12-381 and any other cubic whose prime leaves three bits free."""

from collections.abc import Iterator

from mumford.compiler.features.encodings.keyed import KeyedEncoding
from mumford.compiler.features.parts import Macro, Part, Runtime
from mumford.compiler.groups.group import Point

COMPRESSED, IDENTITY, LARGER_Y = 0x80, 0x40, 0x20


class Zcash(KeyedEncoding):
    key = "zcash"
    title = "Zcash, compressed"
    optional_functions = ("point_to_zcash", "point_from_zcash")

    def encode(self, point: Point) -> bytes:
        group, field = self.curve.group, self.curve.field
        x, y = group.coordinates(point)
        x_bytes, y_bytes, negative = (field.encode(field.reduce(value))[::-1] for value in (x, y, -y))
        flags = COMPRESSED | IDENTITY * (point == group.identity) | LARGER_Y * (y_bytes > negative)
        return bytes([x_bytes[0] | flags]) + x_bytes[1:]

    def parts(self) -> Iterator[Part]:
        comment = "A point as Zcash compresses it: three flags, and x."
        yield Macro(self.length_macro, self.curve.fe_bytes, comment, public=True)
        yield Runtime("encodings/big_endian.h")
        yield Runtime("encodings/zcash.h")
