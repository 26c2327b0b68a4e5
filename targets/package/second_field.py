"""Puts the definitions of a second field under names of their own, so that one library can hold two fields.

They are written as if that field were the only one. With the word `prime`,

    static int fe_from_bytes(fe *r, const uint8_t *in) { ... MF_WORDS ... mf_modulus ... }
    static int fe_prime_from_bytes(fe_prime *r, const uint8_t *in) { ... MF_PRIME_WORDS ... mf_prime_modulus ... }

What the second field uses and does not define, such as `mf_mask`, keeps its name and is shared.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from mumford.compiler.features.parts import Constant, Macro, Routine, SecondField, Table
from mumford.targets.package import ctext
from mumford.targets.package.ctext import Code


def renaming(field: SecondField, defined: Collection[str]) -> Callable[[str], str]:
    def rename(name: str) -> str:
        if name not in defined:
            return name
        prefix, separator, rest = name.partition("_")
        head = f"MF_{field.word.upper()}" if prefix.isupper() else f"{prefix}_{field.word}"
        return head + separator + rest

    return rename


def renamed(part: object, rename: Callable[[str], str]) -> Routine | Macro | Constant | Table | Code:
    """A public macro becomes private."""
    match part:
        case Routine(name, graph):
            return replace(part, name=rename(name), graph=replace(graph, name=rename(graph.name)), type=rename("fe"))
        case Macro(name, int()):
            return replace(part, name=rename(f"NAME_{name}" if part.public else name), public=False)
        case Constant(name) | Table(name):
            return replace(part, name=rename(name), type=rename(part.type))
    assert isinstance(part, Code), f"a second field cannot have {part}"
    return Code(ctext.renamed(part.text, rename))
