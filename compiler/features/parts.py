"""The parts that a library is put together from.

A part is data, which `targets/package/` writes as C. A component (the field, a user's formulas, a curve) offers a pool
of parts. The linker starts from the public functions that were asked for and keeps what they reach, so offering a
part costs nothing. It is an error for a kept part to use a private name that no part defines.

In any name or comment here, `NAME_` stands for the library's prefix. A private name starts with one of
`c_names.PRIVATE_PREFIXES`, and the name of a local variable in runtime/ does not.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.tuning_file import UNTUNED, Tuning
from mumford.dsl.diagnostics import MumfordWarning, Source, Span


@dataclass(frozen=True)
class Routine:
    """A graph without CONSTANT nodes, as the private C function `name(outputs..., inputs...)`.

    A flag is a `uint64_t`, or as an output a pointer to one. A parameter with a system points to the Struct of that
    name, and any other to one or more `fe`. Any output may alias any input.

    A `looped` routine is a step, state = name(state, invariant, flag), that a variant may run in a form of its own.
    Declare a `name_loop`, and call `name_begin(&loop, state, invariant)`, `name_next(&loop, flag)` for each step,
    and `name_end(&loop, state)`. Leave the state and the invariant alone in between.
    """

    name: str
    graph: Graph  # its name, a C identifier that no other routine's graph has, names the kernels
    comment: str = ""
    canonical: bool = False  # outputs are below p
    vartime: bool = False  # its inversions may take variable time
    looped: bool = False
    rare: bool = False  # as in Kernel
    basic: bool = False  # one of the field's functions, which the other routines of a small library call
    type: str = "fe"  # of its elements, which differs in a SecondField


@dataclass(frozen=True)
class Struct:
    """The public type `NAME_name`, a struct of field elements."""

    name: str
    members: tuple[str, ...]
    comment: str = ""
    span: Span | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Macro:
    """A name for a number or for another part. A public one is `NAME_name`, and is in the header even if unused.

    An `#if` in runtime/ that only tests integer macros is decided while linking, and its dead branches are dropped.
    """

    name: str
    value: int | str
    comment: str = ""
    public: bool = False
    describes: str | None = None  # the Function that a public one makes a promise about, and is left out with


@dataclass(frozen=True)
class Constant:
    """`const type name`, the field element `value`."""

    name: str
    value: Element
    comment: str = ""
    type: str = "fe"


@dataclass(frozen=True)
class Table:
    """`const type name[]`, of field elements or of a C integer type. All variants share one copy of a large one."""

    name: str
    values: Sequence[Element]  # not empty, and not read unless the table is kept, so it may compute them on demand
    type: str = "fe"
    comment: str = ""


@dataclass(frozen=True)
class Runtime:
    """A file of runtime/, such as "field/select.h". Each of its definitions is kept or dropped by itself."""

    path: str
    system: str | None = None  # for a file that is written once for any coordinate system


@dataclass(frozen=True)
class SecondField:
    """The private parts of another field, written as if it were the only one. The linker puts `word` into their names.

    With the word `prime`, an element is a `fe_prime`, `fe_mul` is `fe_prime_mul`, and MF_WORDS is MF_PRIME_WORDS.
    """

    word: str
    field: Field
    storage: Storage
    parts: Sequence["Part"]
    element: Runtime = Runtime("field/element.h")  # defines its type

    @property
    def type(self) -> str:
        return f"fe_{self.word}"


@dataclass(frozen=True)
class LaneForm:
    """The type `fe_lanes`, which holds an element in each of the variant's MF_LANES lanes, and what depends on its
    layout. A variant without vector kernels for batches has one lane."""


@dataclass(frozen=True)
class Lifted:
    """`name_lanes`, which does in each lane what the routine, macro or definition of runtime/ called `name` does."""

    name: str


@dataclass(frozen=True)
class Mapped:
    """The private function `name`, which runs a Routine on arrays and shares its inversions across them."""

    name: str
    routine: str
    length: str  # the name of its last parameter


@dataclass(frozen=True)
class Forward:
    """What a public function does: it passes its arguments to a private one, and returns what that returns."""

    callee: str
    before: tuple[str, ...] = ()  # names to pass before the arguments, such as that of a method
    after: tuple[str, ...] = ()


SCRATCH = "void"  # no Struct has this name


@dataclass(frozen=True)
class Argument:
    """An argument of a public function.

    Scratch is memory that the function may overwrite. Its `length` names the function that gives its size in bytes,
    from the argument before it.
    """

    name: str
    type: str  # "fe", the name of a Struct, "bytes", SCRATCH, or a C integer type; an input of that is by value
    output: bool = False
    length: str | None = None  # of "bytes": the name of a public Macro, a number, or None if the next argument says
    in_place: bool = False  # an output that is also read
    many: bool = False  # points to an array of these, whose length is the function's one integer argument

    @property
    def holds_integers(self) -> bool:
        return re.fullmatch(r"u?int(8|16|32|64)_t|int|unsigned|size_t", self.type) is not None

    @property
    def is_integer(self) -> bool:
        """Whether it is passed by value."""
        return self.holds_integers and not self.many and not self.output

    @property
    def is_optional(self) -> bool:
        """Whether it may be NULL, as the `results` of a batch may."""
        return self.type == "int" and self.output and self.many

    @property
    def is_slice(self) -> bool:
        """Whether it is an input of bytes whose length is the next argument."""
        return self.type == "bytes" and self.length is None

    @property
    def is_element(self) -> bool:
        """Whether it points to a field element, or a struct of them."""
        return self.type != "bytes" and not self.holds_integers and not self.is_scratch

    @property
    def is_scratch(self) -> bool:
        return self.type == SCRATCH


@dataclass(frozen=True)
class Function:
    """The public function `NAME_name`, which chooses a variant and forwards its arguments there."""

    name: str
    arguments: tuple[Argument, ...]
    comment: str  # its entry in the manual: mathematics, cost, aliasing and timing
    returns: str = "void"  # or "int", or "size_t"
    forward: Forward | None = None  # by default, to the private function with the same name
    fallible: bool = True  # an "int" is 0 or -1, for success or failure, and not an answer
    span: Span | None = field(default=None, compare=False)
    warnings: tuple[MumfordWarning, ...] = field(default=(), compare=False)  # given if the function is built
    on_request: bool = False  # it is left out unless `--only` names it, or a function that needs it

    @property
    def is_batch(self) -> bool:
        """Whether it gives an output for each of many inputs."""
        return any(argument.many and argument.output for argument in self.arguments)


Value = bytes | int | Element | tuple[Element, ...]


def vartime_on_request(function: Function) -> Function:
    """As a small library offers it."""
    return replace(function, on_request=True) if function.name.endswith("_vartime") else function


@dataclass(frozen=True)
class Example:
    """A known answer for the self-test: the reference's outputs for one call of a Function.

    A value is `bytes`, an integer, an element, or a tuple of elements for a struct. An array of many is a list of them.
    That of scratch is a number of bytes that is enough.
    """

    function: str
    values: tuple[Value | list[Any], ...]  # one for each argument, outputs included; none is in place
    result: int | None = None


Part = Routine | Struct | Macro | Constant | Table | Runtime | SecondField | LaneForm | Lifted | Mapped | Function


@dataclass(frozen=True)
class Component:
    title: str  # heads its functions in the public header
    parts: Sequence[Part]
    manifest: Mapping[str, Any] = field(default_factory=dict)  # JSON, merged into the manifest's top level
    examples: Sequence[Example] = ()  # not read unless a self-test is asked for


@dataclass(frozen=True)
class Design:
    """All that a library could hold, and what of it is wanted."""

    name: str
    field: Field
    storage: Storage  # of each coefficient
    components: Sequence[Component]
    only: Sequence[str] = ()  # the functions that are wanted; none means all
    known: Sequence[str] = ()  # further names that `only` could have asked for, to suggest for a misspelt one
    tuning: Tuning = UNTUNED
    sources: Collection[Source] = ()  # the files that the build was given, and those that they reach
    small: bool = False  # routines are cut into calls, and nothing is inlined by force

    @property
    def parts(self) -> list[Part]:
        return [part for component in self.components for part in component.parts]

    @property
    def fields(self) -> dict[str, Field]:
        """By the C type of an element."""
        return {"fe": self.field} | {part.type: part.field for part in self.parts if isinstance(part, SecondField)}

    @property
    def storages(self) -> dict[str, Storage]:
        """Likewise."""
        return {"fe": self.storage} | {part.type: part.storage for part in self.parts if isinstance(part, SecondField)}
