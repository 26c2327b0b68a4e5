"""What the encodings have in common that a curve file asks for with its key `encoding`."""

from collections.abc import Iterator
from typing import ClassVar

from mumford.compiler.features.feature import Feature, Obstacle, Samples
from mumford.compiler.features.header import OUT, POINT, REFUSES
from mumford.compiler.features.parts import Argument, Example, Function
from mumford.compiler.groups.group import Point


class KeyedEncoding(Feature):
    """Every point has just one encoding, and all have one length. Reading the file has verified that the key fits."""

    key: ClassVar[str]
    title: ClassVar[str]  # ends the sentence "point, in the encoding of ..."

    @property
    def length_macro(self) -> str:
        return f"{self.key.upper()}_BYTES"

    @property
    def yields_to_the_user(self) -> bool:
        """Whether their definitions need one of its names, as the conversions of a system called `zcash` do."""
        formulas = self.setting.formulas
        systems = {item.system.name for each in formulas for item in (*each.inputs, *each.outputs) if item.system}
        return self.key in systems or self.length_macro in systems.union(formula.name for formula in formulas)

    def encode(self, point: Point) -> bytes:
        raise NotImplementedError

    def obstacle(self) -> Obstacle | None:
        return None if self.curve.encoding == self.key else Obstacle(f'`encoding = "{self.key}"` in the curve file')

    def functions(self) -> Iterator[Function]:
        out = Argument("out", "bytes", output=True, length=self.length_macro)
        comment = (
            f"out = point, in the encoding of {self.title}. "
            f"Its time shows only whether the point is valid, and whether it is the identity.\n{REFUSES}"
        )
        yield Function(f"point_to_{self.key}", (out, POINT), comment, "int")
        comment = (
            f"out = the point that `in` holds, in the encoding of {self.title}. Only the bytes that "
            f"NAME_point_to_{self.key} writes are accepted. It does NOT check the subgroup. Variable time.\n{REFUSES}"
        )
        encoded = Argument("in", "bytes", length=self.length_macro)
        yield Function(f"point_from_{self.key}", (OUT, encoded), comment, "int")

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        group = self.curve.group
        for point in (samples.p, group.neg(samples.p)):
            yield Example(f"point_to_{self.key}", (self.encode(point), group.encode(point)), 0)
            yield Example(f"point_from_{self.key}", (group.encode(point), self.encode(point)), 0)
