"""Links a design into a library, as a static linker would.

Starts from the public functions that were asked for, follows the identifiers in the C text that will be written, and
keeps the definitions that it reaches. Afterwards each definition comes after those that it uses, each C name has one
meaning, and each private name that is used is defined.

With `--only fe_equal`, say, it keeps `fe_equal` from runtime/field/select.h, then the routine `fe_sub` which that
calls, and nothing of the inversions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Protocol

from mumford.compiler.features.parts import (
    Constant,
    Design,
    Function,
    LaneForm,
    Lifted,
    Macro,
    Mapped,
    Routine,
    Struct,
    Table,
)
from mumford.compiler.features.small import cut_small
from mumford.compiler.graph.cut import cut
from mumford.compiler.language.c_names import is_private, local_names
from mumford.dsl.diagnostics import warn
from mumford.targets import text
from mumford.targets.package import ctext, exports, lanes
from mumford.targets.package.ctext import Code
from mumford.targets.package.library import Definition, Joined, LaneCode, Library
from mumford.targets.package.mapped import map_over_arrays
from mumford.targets.package.pool import Member, c_name, pool
from mumford.targets.package.sharing import VARIANT_MACRO
from mumford.targets.package.spelling import Speller, template


class Language(Protocol):
    """What the linker reads of a library that is not written in C."""

    def entry(self, function: Function) -> str: ...

    def routine(self, joined: Joined) -> str: ...


def link(design: Design, language: Language | None = None) -> Library:
    exports.require_distinct_names(design)
    sections = exports.choose_functions(design)
    functions = [function for section in sections.values() for function in section]

    linker = _Linker(design, language)
    for function in functions:
        linker.reach(ctext.identifiers(linker.language.entry(function)), function.name)
    for macro in exports.choose_macros(design, functions):
        linker.reach([c_name(macro)], macro.name)

    warnings = {warning.message: warning for function in functions for warning in function.warnings}
    for warning in warnings.values():
        warn(warning.message, warning.span, warning.hint)
    return Library(
        design.name,
        design.fields,
        design.storages,
        design.components,
        sections,
        linker.ordered(),
        design.tuning,
        design.sources,
    )


class _Linker:
    def __init__(self, design: Design, language: Language | None) -> None:
        self.design = design
        self.providers = pool(design.parts)
        structs = [part for part in design.parts if isinstance(part, Struct)]
        self.speller = Speller("NAME", design.fields, design.storages, [self._in_c(struct) for struct in structs])
        self.language: Language = language or self.speller
        self.kept: dict[Member, Definition] = {}
        self.needs: dict[Member, list[Member]] = {}

    def reach(self, identifiers: Iterable[str], user: str) -> list[Member]:
        """Keeps and returns the members that define these identifiers, and keeps all that they use in turn."""
        found = []
        for identifier in identifiers:
            if identifier in self.providers:
                found.append(self.providers[identifier])
            else:
                assert _needs_no_part(identifier), f"{user} uses {identifier}, which nothing defines"
        for member in found:
            if member not in self.kept:
                self.kept[member] = self._definition(member)
                self.needs[member] = self.reach(self._uses(self.kept[member]), member.names[0])
        return found

    def ordered(self) -> list[Definition]:
        """What is kept, as it was offered, except that a definition is moved up before its first user."""
        ordered: list[Definition] = []
        placed: set[Member] = set()
        headings = {""}

        def place(member: Member) -> None:
            if member in placed:
                return
            placed.add(member)
            for needed in self.needs[member]:
                place(needed)
            if member.heading not in headings:
                headings.add(member.heading)
                ordered.append(Code(member.heading))
            ordered.append(self.kept[member])

        for member in self.providers.values():
            if member in self.kept:
                place(member)
        return ordered

    def _definition(self, member: Member) -> Definition:
        part = member.part
        match part:
            case Routine():
                field = self.speller.fields[part.type]
                steps = cut_small(part, field) if self.design.small else cut(part.graph, field)
                return Joined(part, steps, field, self.design.small)
            case Code(code) if self.design.small:
                return Code(ctext.renamed(code, lambda name: "MF_MAY_INLINE" if name == "MF_INLINE" else name))
            case Struct():
                return self._in_c(part)
            case Lifted(name):
                return lanes.lift(self._definition(self.providers[name]), self.speller, self.providers)
            case Mapped():
                joined = self._definition(self.providers[part.routine])
                assert isinstance(joined, Joined)
                return map_over_arrays(part, joined, self.speller)
        return part

    def _in_c(self, struct: Struct) -> Struct:
        return replace(struct, members=local_names(struct.members, self.design.name))

    def _uses(self, definition: Definition) -> Iterator[str]:
        """Tables and constants hold only numbers. They are not written out here, since a table may be slow to fill."""
        match definition:
            case LaneCode(code, joined):
                yield joined.routine.name  # whose kernels it calls in a variant with one lane
                yield from ctext.identifiers(code)
            case Constant() | Table():
                yield definition.type
            case LaneForm():
                yield from ctext.identifiers(text.literal_text(template("limbs.h")))
            case Code(code) | Macro(value=str(code)):
                yield from ctext.identifiers(code)
            case Joined(routine):
                yield from ctext.identifiers(self.language.routine(definition))
                if routine.looped:
                    # Which variants run it in vector form is not known yet, so keep what any form of the loop calls.
                    yield from ctext.identifiers(text.literal_text(template("loop.h")))
                    yield from ctext.identifiers(text.literal_text(template("limbs.h")))


def _needs_no_part(identifier: str) -> bool:
    """Whether it is C's own, a local name, or one that the rest of the folder defines."""
    if identifier.startswith("NAME_"):
        return exports.is_built_in(identifier.removeprefix("NAME_"))
    return not is_private(identifier) or identifier.startswith(VARIANT_MACRO) or identifier in _predefined()


@cache
def _predefined() -> frozenset[str]:
    """The names that are defined ahead of the linked C."""
    texts = text.runtime_text("core.h"), text.literal_text(template("variant.c"))
    return frozenset(name for code in texts for name in ctext.defined_names(code))
