"""Curve files: TOML text to integers, and to expressions for what lies in the field.

This checks a file's shape. compiler/groups/ evaluates the expressions, and verifies the mathematics.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

from mumford.dsl import limits
from mumford.dsl.diagnostics import MumfordError, Source, Span, did_you_mean
from mumford.dsl.expressions import rational, uses_only
from mumford.dsl.files import read_source
from mumford.dsl.foreign import refuse_other_formats
from mumford.dsl.maps import Stage, stages_of
from mumford.dsl.parser import parse_lone_equation, parse_lone_expression
from mumford.dsl.syntax import Equation, Expr, Kind, one_line, walk

T = TypeVar("T")

# The keys of each table. Those of [constants], [endomorphisms] and [maps] are the user's own.
KEYS = {
    "": (
        *("name", "p", "extension", "equation", "order", "cofactor", "generator", "scalar_bytes", "constants"),
        *("endomorphism", "endomorphisms", "maps", "kummer", "dh", "encoding", "description", "insecure"),
    ),
    "generator": ("x", "y", "u", "v"),
    "endomorphism": ("x", "y", "eigenvalue"),
    "endomorphisms.*": ("map", "eigenvalue"),
    "kummer": ("surface", "theta"),
}
# A file of version 0.1.0 may have a constant of such a name.
NEWER_KEYS = ("extension", "endomorphisms", "maps", "encoding")
ENCODINGS = ("rfc8032", "zcash")


@dataclass(frozen=True)
class Generator:
    """A point (x, y), or the Mumford coefficients u and v."""

    first: tuple[Expr, ...]
    second: tuple[Expr, ...]
    is_point: bool


@dataclass(frozen=True)
class WrittenEndomorphism:
    key: str  # where the file gives it, such as "endomorphisms.psi"
    name: str
    stages: tuple[Stage, ...]
    eigenvalue: int | None

    @property
    def subject(self) -> str:
        """For a message."""
        return "the endomorphism" if self.key == "endomorphism" else f"`{self.name}`"


@dataclass(frozen=True)
class CurveFile:
    source: Source
    name: str
    p: int
    extension: tuple[Expr, ...]  # the polynomials of a tower, the lowest first
    equation: Equation
    constants: Mapping[str, Fraction]  # those that are rational numbers
    elements: Mapping[str, Expr]  # the other constants, each after those that it uses
    order: int | None
    cofactor: int | None
    generator: Generator | None
    scalar_bytes: int | None
    endomorphisms: tuple[WrittenEndomorphism, ...]
    surface: str | None
    theta: tuple[Expr, ...] | None
    dh: str | None
    encoding: str | None
    description: str
    insecure: bool

    def error(self, key: str, message: str, hint: str | None = None) -> MumfordError:
        return _error(self.source, key, message, hint)


def read_curve_file(path: Path) -> CurveFile:
    return parse_curve_file(read_source(path))


def parse_curve_file(source: Source) -> CurveFile:
    refuse_other_formats(source)
    top = Table(source, "", _parse_toml(source), {})
    for key in ("name", "p", "equation"):
        if key not in top.values:
            raise MumfordError(f"{source.path} has no `{key}`", hint="a curve file needs `name`, `p` and `equation`")
    elements = _evaluate_constants(top)
    kummer = top.optional("kummer", top.table)
    return CurveFile(
        source=source,
        name=top.text("name"),
        p=top.whole("p", top.names["p"]),
        extension=top.optional("extension", top.polynomials) or (),
        equation=parse_lone_equation(Source(f"{source.path}: equation", top.text("equation"))),
        constants={name: value for name, value in top.names.items() if name != "p"},
        elements=elements,
        order=top.optional("order", top.integer),
        cofactor=top.optional("cofactor", top.integer),
        generator=_generator(top.optional("generator", top.table)),
        scalar_bytes=top.optional("scalar_bytes", top.integer),
        endomorphisms=(*_scaling(top), *_endomorphisms(top)),
        surface=kummer.choice("surface", "gaudry", "duquesne") if kummer else None,
        theta=kummer.optional("theta", kummer.elements) if kummer else None,
        dh=top.optional("dh", lambda key: top.choice(key, "rfc7748")),
        encoding=top.optional("encoding", lambda key: top.choice(key, *ENCODINGS)),
        description=top.optional("description", top.text) or "",
        insecure=bool(top.optional("insecure", lambda key: top.get(key, bool, "true or false"))),
    )


def _evaluate_constants(top: "Table") -> dict[str, Expr]:
    """Puts p and the rational constants into `top.names`, and returns those that need the variables of an extension.

    They may use each other, so each comes after those that it uses.
    """
    tables = {"p": top}
    if table := top.optional("constants", top.table):
        for name in table.values:
            if name in ("x", "y", "p"):
                raise table.error(name, f"a constant cannot be called `{name}`")
            tables[name] = table
    trees = {name: table.expression(name, table.values[name]) for name, table in tables.items()}
    uses = {name: [part.name for part in walk(tree) if part.name in trees] for name, tree in trees.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        name, *others = error.args[1][::-1]
        through = f", through `{others[0]}`" if others[0] != name else ""
        raise tables[name].error(name, f"`{name}` is defined in terms of itself{through}") from None
    elements = {}
    for name in order:
        if name == "p" or "extension" not in top.values or uses_only(trees[name], top.names):
            top.names[name] = rational(trees[name], top.names)
        else:
            elements[name] = trees[name]
    return elements


def _parse_toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text.replace("\N{NO-BREAK SPACE}", " "))
    except tomllib.TOMLDecodeError as error:
        cause, span = str(error), Span(source, len(source.text.rstrip()), len(source.text.rstrip()))
        if place := re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", cause):
            start = sum(len(line) + 1 for line in source.text.split("\n")[: int(place[2]) - 1]) + int(place[3]) - 1
            cause, span = place[1], Span(source, start, start + 1)
        hint = 'names and expressions go in straight quotes: p = "2^127 - 1"'
        if "Illegal character '\\n'" in cause:
            hint = 'close the quotes on this line, or put a value of several lines between """ and """'
        raise MumfordError(f"this is not valid TOML: {cause}", span, hint) from None
    except ValueError:
        raise MumfordError(f"{source.path} has an integer above the limit of {limits.INTEGER_BITS:,} bits") from None
    except RecursionError:
        raise MumfordError(f"{source.path} nests its brackets too deeply") from None


def _error(source: Source, key: str, message: str, hint: str | None) -> MumfordError:
    """An error at the place where a key, such as "generator.x", is set."""
    text = re.sub(r"#.*", lambda comment: " " * len(comment[0]), source.text)
    span = None
    for part in key.split("."):
        pattern = re.compile(rf"""(?:^|[{{,.\[])[^\S\n]*["']?({re.escape(part)})["']?\s*[=.\]]""", re.MULTILINE)
        if found := pattern.search(text, span.end if span else 0):
            span = Span(source, *found.span(1))
    return MumfordError(message if span else f"{source.path}: {message}", span, hint)


class Table:
    """One TOML table, whose values are read by type. `names` are those that its expressions may use."""

    def __init__(self, source: Source, path: str, values: dict[str, Any], names: dict[str, Fraction]) -> None:
        self.source = source
        self.prefix = f"{path}." if path else ""
        self.values = values
        self.names = names
        keys = KEYS.get(re.sub(r"\..*", ".*", path, flags=re.DOTALL))
        for key in values:
            if keys and key not in keys:
                hint = did_you_mean(key, keys) or f"the keys here are {', '.join(keys)}"
                if key in KEYS[""]:
                    hint = "in TOML a key belongs to the table above it, so move it above the first table"
                raise self.error(key, f"unknown key `{self.prefix}{key}`", hint)
            if not keys and key in KEYS[""] and key != "p" and not (path == "constants" and self._may_be_constant(key)):
                raise self.error(key, f"`{key}` is inside [{path}]", "move it above the first table")

    def _may_be_constant(self, key: str) -> bool:
        """Whether a key of the top level, found in [constants], is meant to be there."""
        value = self.values[key]
        return key in NEWER_KEYS and (value not in ENCODINGS or value in self.values)

    def error(self, key: str, message: str, hint: str | None = None) -> MumfordError:
        return _error(self.source, self.prefix + key, message, hint)

    def optional(self, key: str, read: Callable[[str], T]) -> T | None:
        return read(key) if key in self.values else None

    def get(self, key: str, kind: type[T], described: str) -> T:
        if key not in self.values:
            raise self.error(key, f"`{self.prefix}{key}` is missing")
        value = self.values[key]
        if not isinstance(value, kind):
            raise self.error(key, f"`{self.prefix}{key}` must be {described}")
        return value

    def text(self, key: str) -> str:
        return self.get(key, str, "a string")

    def choice(self, key: str, *choices: str) -> str:
        value = self.text(key).lower()
        if value not in choices:
            raise self.error(key, f"`{self.prefix}{key}` must be " + " or ".join(f'"{choice}"' for choice in choices))
        return value

    def table(self, key: str) -> "Table":
        return Table(self.source, self.prefix + key, self.get(key, dict, "a table"), self.names)

    def element(self, key: str) -> Expr:
        return self.expression(key, self.get(key, object, "a number"))

    def elements(self, key: str) -> tuple[Expr, ...]:
        return tuple(self.expression(key, value) for value in self.get(key, list, "a list of numbers"))

    def polynomials(self, key: str) -> tuple[Expr, ...]:
        """One, or a list of them."""
        texts = self.values[key] if isinstance(self.values[key], list) else [self.values[key]]
        if not all(isinstance(text, str) for text in texts):
            raise self.error(key, f'`{self.prefix}{key}` must be a polynomial such as "i^2 + 1", or a list of them')
        return tuple(self.expression(key, text) for text in texts)

    def map(self, key: str) -> Expr:
        return self.expression(key, self.get(key, str, 'a map in quotes, such as "(c*x, -y)"'))

    def integer(self, key: str) -> int:
        return self.whole(key, rational(self.element(key), self.names))

    def whole(self, key: str, value: Fraction) -> int:
        if value.denominator != 1:
            raise self.error(key, f"`{self.prefix}{key}` must be an integer")
        return value.numerator

    def expression(self, key: str, value: object) -> Expr:
        if isinstance(value, str):
            return parse_lone_expression(Source(f"{self.source.path}: {self.prefix}{key}", value))
        if type(value) is not int:
            hint = 'an element of an extension is written as "3 + 4*i"' if isinstance(value, list) else None
            raise self.error(key, f"`{self.prefix}{key}` must be an integer, or an expression in quotes", hint)
        if value.bit_length() > limits.INTEGER_BITS:
            raise self.error(key, f"`{self.prefix}{key}` is above the limit of {limits.INTEGER_BITS:,} bits")
        return Expr(Kind.NUMBER, Span(self.source, 0, 0), number=value)


def _generator(table: Table | None) -> Generator | None:
    if table is None:
        return None
    if set(table.values) == {"x", "y"}:
        return Generator((table.element("x"),), (table.element("y"),), is_point=True)
    if set(table.values) == {"u", "v"}:
        return Generator(table.elements("u"), table.elements("v"), is_point=False)
    raise _error(table.source, "generator", "a generator has either `x` and `y`, or `u` and `v`", None)


def _scaling(top: Table) -> Iterator[WrittenEndomorphism]:
    """[endomorphism] gives the two constants of the map (x, y) -> (c*x, c'*y)."""
    if table := top.optional("endomorphism", top.table):
        factors = table.element("x"), table.expression("y", table.values.get("y", 1))
        for part in (part for factor in factors for part in walk(factor) if part.name in ("x", "y")):
            raise MumfordError("this must be a constant", part.span, "a whole map goes in [endomorphisms]")
        x, y = (
            Expr(Kind.MUL, factor.span, (factor, Expr(Kind.NAME, factor.span, name=name)))
            for factor, name in zip(factors, "xy", strict=True)
        )
        yield WrittenEndomorphism("endomorphism", "the scaling", ((x, y),), table.optional("eigenvalue", table.integer))


def _endomorphisms(top: Table) -> Iterator[WrittenEndomorphism]:
    """Each is a map, or a table with a map and its eigenvalue. A map may call those of [maps], and the others here."""
    helpers, table = (top.optional(key, top.table) for key in ("maps", "endomorphisms"))
    maps = {name: helpers.map(name) for name in helpers.values} if helpers else {}
    if table is None:
        if helpers:
            raise top.error("maps", "nothing uses [maps], since there is no table [endomorphisms]")
        return
    if len(table.values) > limits.ENDOMORPHISMS:
        raise top.error("endomorphisms", f"there are more endomorphisms than the limit of {limits.ENDOMORPHISMS}")
    eigenvalues = {}
    for name, value in table.values.items():
        if name in maps:
            raise table.error(name, f"`{name}` is in [maps] too")
        own = table.table(name) if isinstance(value, dict) else None
        maps[name] = own.map("map") if own else table.map(name)
        eigenvalues[name] = own.optional("eigenvalue", own.integer) if own else None
    for name, eigenvalue in eigenvalues.items():
        yield WrittenEndomorphism(table.prefix + name, one_line(name), stages_of(maps[name], maps), eigenvalue)
