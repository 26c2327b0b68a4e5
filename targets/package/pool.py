"""All that a library could define, as members that the linker can keep or drop one by one.

A file of runtime/ gives a member for each of its definitions, once the conditionals that the macros decide are gone.
A second field gives those of its own parts, renamed. Any other part but a public function is one member.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from mumford.compiler.features.parts import (
    Constant,
    Function,
    LaneForm,
    Lifted,
    Macro,
    Mapped,
    Part,
    Routine,
    Runtime,
    SecondField,
    Struct,
    Table,
)
from mumford.compiler.language.c_names import is_private
from mumford.targets.package import ctext, second_field
from mumford.targets.package.ctext import Code
from mumford.targets.package.exports import is_repeat
from mumford.targets.package.lanes import LANE_FORM, lanes_name
from mumford.targets.text import runtime_text

FOREIGN_DEFINITION = re.compile(r"^(?:const fn|struct|func|type) (\w+)", re.MULTILINE)  # in Rust or Go
LOOP_SUFFIXES = ("_loop", "_begin", "_next", "_end")  # what a looped Routine promises beside its own name


@dataclass(eq=False)
class Member:
    part: Routine | Struct | Macro | Constant | Table | LaneForm | Lifted | Mapped | Code
    names: Sequence[str]  # what it defines, with `NAME_` before a public name
    heading: str = ""  # the comment at the top of its file


def pool(parts: Sequence[Part | Code]) -> dict[str, Member]:
    """The member that defines each name, in the order in which they are offered."""
    providers: dict[str, Member] = {}
    for member in _members(parts):
        for name in member.names:
            assert is_private(name), f"{name} could be a user's name: it has no private prefix"
            first = providers.setdefault(name, member)
            assert is_repeat(first.part, member.part), f"{name} is defined twice"
    return providers


def c_name(part: Routine | Struct | Macro | Constant | Table | Mapped) -> str:
    is_public = isinstance(part, Struct) or (isinstance(part, Macro) and part.public)
    return f"NAME_{part.name}" if is_public else part.name


def _members(parts: Sequence[Part | Code]) -> Iterator[Member]:
    macros = {c_name(part): part.value for part in parts if isinstance(part, Macro) and isinstance(part.value, int)}
    for part in parts:
        match part:
            case Function():
                continue
            case Code(text):
                yield from _definitions(text, macros, ctext.defined_names)
            case Runtime(path, system):
                text = runtime_text(path)
                names_in = ctext.defined_names if path.endswith(".h") else FOREIGN_DEFINITION.findall
                yield from _definitions(text.replace("SYSTEM", system) if system else text, macros, names_in)
            case SecondField():
                members = list(_members([part.element, *part.parts]))
                rename = second_field.renaming(part, {name for member in members for name in member.names})
                for member in members:
                    names = [rename(name) for name in member.names]
                    yield Member(second_field.renamed(member.part, rename), names, member.heading)
            case Routine(name, looped=True):
                yield Member(part, [name, *(name + suffix for suffix in LOOP_SUFFIXES)])
            case LaneForm():
                yield Member(part, LANE_FORM.split())
            case Lifted(name):
                yield Member(part, [lanes_name(name)])
            case _:
                yield Member(part, [c_name(part)])


def _definitions(text: str, macros: Mapping[str, int], names_in: Callable[[str], list[str]]) -> Iterator[Member]:
    heading = ""
    for paragraph in ctext.paragraphs(ctext.resolve_conditionals(text, macros)):
        if names := names_in(paragraph):
            yield Member(Code(paragraph), names, heading)
        else:
            heading = paragraph
