"""A curve as its file defines it. Loading one verifies every claim of the file: see verification.py."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from importlib import resources
from pathlib import Path

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.groups import verification
from mumford.compiler.groups.counting import hasse_weil_interval
from mumford.compiler.groups.endomorphisms.derived import derived_endomorphisms
from mumford.compiler.groups.endomorphisms.endomorphism import Endomorphism
from mumford.compiler.groups.endomorphisms.splitting import Splitting, best_splitting
from mumford.compiler.groups.endomorphisms.verification import verified_endomorphism
from mumford.compiler.groups.equation import verified_equation
from mumford.compiler.groups.group import Group, Point
from mumford.compiler.groups.long_form import CompletedSquare, LongCurve
from mumford.compiler.groups.models import Model, faithful_models
from mumford.compiler.groups.reader import Reader
from mumford.compiler.groups.surfaces import Surface
from mumford.dsl import limits
from mumford.dsl.curvefile import CurveFile, read_curve_file
from mumford.dsl.diagnostics import MumfordError, Source, did_you_mean

MOST_SCALAR_BYTES = limits.INTEGER_BITS // 8


@dataclass(frozen=True)
class CurveDefinition:
    name: str
    group: Group[Point]  # in which a library computes: `written`, but with the square completed if it has an h(x)
    scalar_bytes: int
    constants: Mapping[str, Fraction | Element]
    order: int | None = None
    cofactor: int | None = None  # given exactly when the order is
    generator: Point | None = None
    endomorphisms: tuple[Endomorphism, ...] = ()  # those that the file gives
    surface: Surface | None = None
    rfc7748: bool = False
    encoding: str | None = None  # "rfc8032" or "zcash"
    description: str = ""
    insecure: bool = False
    source: Source | None = dataclasses.field(default=None, compare=False)  # its file

    @property
    def field(self) -> Field:
        return self.group.field

    @property
    def p(self) -> int:
        return self.field.p

    @property
    def written(self) -> Group[Point]:
        """That of the file's equation, which encoded points satisfy."""
        return self.group.written if isinstance(self.group, CompletedSquare) else self.group

    @property
    def genus(self) -> int:
        return self.group.genus

    @cached_property
    def kernel_models(self) -> list[Model]:
        """Those on which a formula may become a kernel of its own, the most faithful first."""
        of_surface = [self.surface.model] if self.surface and self.surface.twist == 1 else []
        return list(dict.fromkeys([Model(self.written), *faithful_models(self.group), *of_surface]))

    def change_to(self, model: Model) -> str | None:
        """In words, how one of `kernel_models` comes from the written curve, unless it is that curve."""
        if not isinstance(self.group, CompletedSquare) or model.curve == self.written:
            return model.change
        completing = f"the image under {self.group.written.completion}"
        return f"{completing}, and then {model.change}" if model.change else f"{completing}, on {self.group.equation}"

    @cached_property
    def splitting(self) -> Splitting | None:
        """The best way to split a scalar, by the file's endomorphisms and by those that the equation shows."""
        if self.order is None or self.cofactor is None or self.cofactor % self.order == 0:
            return None
        given = best_splitting(self.order, self.endomorphisms)
        if given and given.dimension == 2 * self.field.degree:  # the most that an elliptic curve can have
            return given
        derived = derived_endomorphisms(self.group, self.order, self.cofactor, self.generator)
        return best_splitting(self.order, [*self.endomorphisms, *derived])

    @property
    def fe_bytes(self) -> int:
        return self.field.element_bytes

    @property
    def group_order(self) -> int | None:
        return self.order * self.cofactor if self.order and self.cofactor else None

    def encode_elements(self, values: Iterable[Element]) -> bytes:
        return b"".join(map(self.field.encode, values))

    def encode_scalar(self, scalar: int) -> bytes:
        return scalar.to_bytes(self.scalar_bytes, "little")


def shipped_curves() -> list[str]:
    return sorted(path.stem for path in _shipped_folder().glob("*.toml"))


def load_curve(source: str | Path) -> CurveDefinition:
    """A shipped curve by its name, or a curve file by its path."""
    name = str(source).lower().replace("-", "_")
    if name in shipped_curves():
        return _load_shipped(name)
    path = Path(source)
    if not path.suffix and not path.exists():
        hint = did_you_mean(name, shipped_curves()) or "`mumford list` shows the shipped curves"
        raise MumfordError(f"there is no shipped curve or file called {str(source)!r}", hint=hint)
    return define_curve(read_curve_file(path))


@cache
def _load_shipped(name: str) -> CurveDefinition:
    return define_curve(shipped_curve_file(name))


def shipped_curve_file(name: str) -> CurveFile:
    return read_curve_file(_shipped_folder() / f"{name}.toml")


def _shipped_folder() -> Path:
    return Path(str(resources.files("mumford.formulas"))) / "curves"


def define_curve(file: CurveFile) -> CurveDefinition:
    reader = Reader.of(file)
    written, cofactor = verified_equation(reader), verification.cofactor_of(file)
    group = written.completed if isinstance(written, LongCurve) else written
    if file.order is not None and cofactor is not None:
        verification.verify_order(file, group, file.order, cofactor)

    largest = file.order * cofactor if file.order and cofactor else hasse_weil_interval(group)[1]
    scalar_bytes = -(-largest.bit_length() // 8) if file.scalar_bytes is None else file.scalar_bytes
    if not 1 <= scalar_bytes <= MOST_SCALAR_BYTES:
        raise file.error("scalar_bytes", f"`scalar_bytes` must be from 1 to {MOST_SCALAR_BYTES}")

    generator = verification.verified_generator(reader, written, file.generator) if file.generator else None
    if generator and isinstance(written, LongCurve):
        generator = written.complete(generator)
    surface = verification.verified_surface(reader, group, file.surface) if file.surface else None
    if file.dh is not None:
        verification.verify_dh(file, written, scalar_bytes)
    if file.encoding is not None:
        verification.verify_encoding(file, written)
    endomorphisms = tuple(verified_endomorphism(reader, group, generator, each) for each in file.endomorphisms)

    return CurveDefinition(
        name=file.name,
        group=group,
        scalar_bytes=scalar_bytes,
        constants=reader.constants,
        order=file.order,
        cofactor=cofactor,
        generator=generator,
        endomorphisms=endomorphisms,
        surface=surface,
        rfc7748=file.dh is not None,
        encoding=file.encoding,
        description=re.sub(r"\s+", " ", file.description).strip(),
        insecure=file.insecure,
        source=file.source,
    )
