"""What a user can ask of a build.

Each field of `Options` declares one option. Its flag, the flag's help and parsing, and its Python keyword follow.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, TypedDict, Unpack, get_args, get_origin

from mumford.compiler.backend.kernel import Reduce
from mumford.compiler.backend.representations.storage import Layout
from mumford.dsl.diagnostics import MumfordError

Schedule = Literal["auto", "plain", "tradeoff", "products"]
Optimize = Literal["speed", "size"]
Names = tuple[str, ...]
Texts = Sequence[str]  # in order, and not split at commas
Assignments = Mapping[str, int | str]

BATCH_SUFFIX = "_batch"  # after the name of a function, it gives that of the form for many inputs


@dataclass(frozen=True)
class About:
    """What an option's type and default do not say."""

    help: str
    metavar: str | None = None
    least: int | None = None  # of a number
    needs_curve: bool = False


@dataclass(frozen=True)
class Options:
    """The options of `mumford build`, under the same names. A number may be given as an expression."""

    prime: Annotated[
        int | str | None,
        About("The modulus when there is no curve: decimal, hex or an expression.", "P"),
    ] = None
    extension: Annotated[
        Texts,
        About("Adjoins a root of this polynomial to the field. Repeat it for a tower.", "POLYNOMIAL"),
    ] = ()
    name: Annotated[
        str | None,
        About("The prefix of every C symbol.  [default: the curve's or first file's name]", "NAME"),
    ] = None
    set: Annotated[
        Assignments,
        About("Binds a curve constant when there is no curve. Repeatable.", "NAME=VALUE"),
    ] = field(default_factory=dict)
    target: Annotated[
        str | None,
        About("The one variant to emit. Without it: all but c-lanes and llvm, chosen when compiled and when run."),
    ] = None
    triple: Annotated[
        str | None,
        About("What --target llvm compiles for.  [default: this machine]", "TRIPLE"),
    ] = None
    coordinates: Annotated[
        str | None,
        About("The coordinate system that scalar multiplications use.", "NAME", needs_curve=True),
    ] = None
    only: Annotated[
        Names,
        About("Just these functions or formulas, shipped ones included.", "NAME,..."),
    ] = ()
    layout: Annotated[
        Layout,
        About("How an element lies in memory: as suits the prime, or as a host library has it."),
    ] = "private"
    optimize: Annotated[
        Optimize,
        About("The fastest code, or the smallest code and stack."),
    ] = "speed"
    reduce: Annotated[
        Reduce,
        About("Where it pays, or after each step."),
    ] = "lazy"
    schedule: Annotated[
        Schedule,
        About("Formulas as written (plain), with products traded for squares (tradeoff), or back (products)."),
    ] = "auto"
    tuning: Annotated[
        str | os.PathLike[str] | None,
        About("From `mumford tune`, or `none`.  [default: NAME.tune beside the source]", "FILE"),
    ] = None
    methods: Annotated[
        Names,
        About("Extra scalar multiplications to emit, or `all`.", "NAME,...", needs_curve=True),
    ] = ()
    window: Annotated[
        int | None,
        About("The window of scalar multiplications, in bits.", "N", least=1, needs_curve=True),
    ] = None
    table_size: Annotated[
        int | None,
        About("The size of the generator's tables.", "BYTES", least=0, needs_curve=True),
    ] = None
    batch: Annotated[
        bool,
        About("Add _batch forms of the formulas and multiplications, for many inputs at once."),
    ] = False
    frame_pointer: Annotated[
        bool,
        About("Keep the frame pointer in assembly, for profilers that walk it."),
    ] = False
    single_header: Annotated[
        bool,
        About("Put the whole library, as portable C, in NAME.h."),
    ] = False
    self_test: Annotated[
        bool,
        About("Add NAME_self_test(), with known answers from the reference."),
    ] = False
    bindings: Annotated[
        Names,
        About("Also make the folder a CMake target, a Go package or a Rust crate. Repeatable."),
    ] = ()
    spdx: Annotated[
        str | None,
        About("Stamps each file with this licence, such as MIT or 'MIT OR Apache-2.0'.", "IDENTIFIER"),
    ] = None

    def __post_init__(self) -> None:
        for option in OPTIONS.values():
            if option.choices and (value := getattr(self, option.name)) not in option.choices:
                hint = f"choose from {', '.join(option.choices)}"
                raise MumfordError(f"there is no {option.name} {value!r}", hint=hint)
        if self.spdx is not None:
            object.__setattr__(self, "spdx", _licence_expression(self.spdx))  # the class is frozen
        if self.is_small and self.offers_batches:
            raise MumfordError("batches trade size for speed, so --optimize size has none")
        if self.is_small and self.tuning not in (None, "none"):
            raise MumfordError("a tuning file holds choices for speed, so --optimize size reads none")

    @classmethod
    def of(cls, **keywords: Unpack["Keywords"]) -> "Options":
        """From the keywords of the Python API, where a list of names may also be one string, with commas."""
        values: dict[str, Any] = dict(keywords)
        for name in values.keys() & OPTIONS.keys():
            value = values[name]
            if OPTIONS[name].type == Names:
                values[name] = tuple(map(str.strip, value.split(",") if isinstance(value, str) else value))
            elif OPTIONS[name].type == Texts:
                values[name] = (value,) if isinstance(value, str) else tuple(value or ())
            elif OPTIONS[name].type == Assignments:
                values[name] = dict(value)
        return cls(**values)

    @property
    def is_small(self) -> bool:
        return self.optimize == "size"

    @property
    def offers_batches(self) -> bool:
        """Naming one in `--only` is enough."""
        return self.batch or any(name.endswith(BATCH_SUFFIX) for name in self.only)

    def given(self) -> list[tuple["Option", Any]]:
        """Each option that differs from its default, with its value."""
        defaults = Options()
        return [
            (option, getattr(self, name))
            for name, option in OPTIONS.items()
            if getattr(self, name) != getattr(defaults, name)
        ]


def _licence_expression(text: str) -> str:
    """In its canonical spelling, which is one line of letters, digits and a few harmless marks."""
    # Only now, since it loads the whole list of licences.
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    try:
        return canonicalize_license_expression(text)
    except InvalidLicenseExpression:
        hint = "join identifiers from spdx.org/licenses with AND, OR and WITH, or call your own licence LicenseRef-NAME"
        raise MumfordError(f"--spdx {text!r} is not an SPDX licence expression", hint=hint) from None


@dataclass(frozen=True)
class Option:
    """One field of `Options`, for code that treats them all alike."""

    name: str
    type: object
    about: About

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def choices(self) -> tuple[str, ...]:
        """Empty unless its type lists them."""
        return get_args(self.type) if get_origin(self.type) is Literal else ()


OPTIONS = {item.name: Option(item.name, *get_args(item.type)) for item in fields(Options)}


class Keywords(TypedDict, total=False):
    """`Options` for type checkers, which cannot derive keywords from a dataclass. A test holds the two together."""

    prime: int | str | None
    extension: Sequence[str]
    name: str | None
    set: Assignments
    target: str | None
    triple: str | None
    coordinates: str | None
    only: Sequence[str]
    layout: Layout
    optimize: Optimize
    reduce: Reduce
    schedule: Schedule
    tuning: str | os.PathLike[str] | None
    methods: Sequence[str]
    window: int | None
    table_size: int | None
    batch: bool
    frame_pointer: bool
    single_header: bool
    self_test: bool
    bindings: Sequence[str]
    spdx: str | None
