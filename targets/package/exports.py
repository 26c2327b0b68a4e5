"""The public names of a library: which functions and macros it has, and that no two things claim one name."""

from collections.abc import Sequence

from mumford.compiler.features.parts import Design, Function, Macro, Struct
from mumford.compiler.language.c_names import is_reserved, spell
from mumford.compiler.options import BATCH_SUFFIX
from mumford.dsl.diagnostics import MumfordError, did_you_mean

# Public names, without the prefix, that every folder has or reads.
BUILT_IN = (
    "fe",
    "variant",
    "self_test",
    "H",
    "API",
    "CHECK",
    "IMPLEMENTATION",
    "NO_INT128",
    "DECLASSIFY",
    "ON_FALLBACK",
)
BUILT_IN_PREFIXES = ("mf_", "MF_", "FORCE_", "SELF_TEST_")

# Without these there would be no way to make or read an element, so `--only` keeps them wherever one is passed.
CONVERSIONS = ("fe_from_bytes", "fe_to_bytes")


def is_built_in(name: str) -> bool:
    return name in BUILT_IN or name.startswith(BUILT_IN_PREFIXES)


def choose_functions(design: Design) -> dict[str, list[Function]]:
    """The functions that are wanted, by their component's title."""
    offered = {part.name: part for part in design.parts if isinstance(part, Function)}
    only = [spell(name) for name in design.only]
    for name in only:
        if name not in offered:
            hint = did_you_mean(name, [*offered, *design.known]) or f"this build offers {', '.join(offered)}"
            raise MumfordError(f"--only names `{name}`, which is no function or formula here", hint=hint)
    wanted = set(only) or {name for name, function in offered.items() if not function.on_request}
    if any(argument.is_element for name in wanted for argument in offered[name].arguments):
        wanted.update(CONVERSIONS)
    wanted |= {item.length for name in wanted for item in offered[name].arguments if item.is_scratch and item.length}

    sections: dict[str, list[Function]] = {}
    for component in design.components:
        for part in component.parts:
            if isinstance(part, Function) and part.name in wanted:
                sections.setdefault(component.title, []).append(part)
    return sections


def choose_macros(design: Design, functions: Sequence[Function]) -> list[Macro]:
    """The public macros, but for those that describe a function that is left out, with its batch."""
    kept = {item.name.removesuffix(BATCH_SUFFIX) if item.is_batch else item.name for item in functions}
    macros = [part for part in design.parts if isinstance(part, Macro) and part.public]
    return [macro for macro in macros if macro.describes is None or macro.describes in kept]


def require_distinct_names(design: Design) -> None:
    seen: dict[str, Function | Struct | Macro] = {}
    for part in design.parts:
        if not (isinstance(part, Function | Struct) or (isinstance(part, Macro) and part.public)):
            continue
        first = seen.setdefault(part.name, part)
        clashes = not is_repeat(part, first)
        if clashes or is_built_in(part.name) or is_reserved(f"{design.name}_{part.name}"):
            spans = [item.span for item in (part, first) if not isinstance(item, Macro) and item.span]
            rival = f"the definition at {spans[1]}" if len(spans) == 2 and clashes else "the generated code"
            message = f"the C name {design.name}_{part.name} is also needed by {rival}"
            raise MumfordError(message, spans[0] if spans else None, "give this one another name")


def is_repeat(a: object, b: object) -> bool:
    """Whether two parts of one name are one thing offered twice, as a struct is by each formula that takes it."""
    if isinstance(a, Struct) and isinstance(b, Struct):
        return a.members == b.members
    return a is b if isinstance(a, Function) else a == b
