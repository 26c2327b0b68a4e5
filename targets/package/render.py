"""Writes out a linked library as the text of a folder's files.

    NAME.h                  the public interface
    NAME.c                  the public functions, each of which chooses a variant and calls it
    NAME_config.h           which variants the C compiler builds
    NAME_runtime.h          the private C
    NAME_runtime_VARIANT.c  includes that for the variant, and for its guests (see sharing.py)
    NAME_tables.c           large tables

Each target adds the files of its kernels.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from mumford.compiler.backend.lanes.storage import Loop
from mumford.compiler.features.parts import LaneForm, Macro, Struct, Table
from mumford.targets.c.target import C
from mumford.targets.package import sharing
from mumford.targets.package.library import LANE_PREFIX, Joined, Library
from mumford.targets.package.spelling import Speller
from mumford.targets.target import Target
from mumford.targets.text import core

Loops = Mapping[str, Sequence[tuple[Target, Loop]]]  # by kernel name, the variants that run it in vector form

# WebAssembly has 64-bit words, but not the high half of their product.
HAS_WIDE_PRODUCTS = "(defined(__SIZEOF_INT128__) || defined(_WIN64) || defined(__LP64__)) && !defined(__wasm__)"


def render(template: str, library: Library, banner: str, **values: Any) -> str:
    return _speller(library).render(template, library=library, banner=banner, **values)


def _speller(library: Library) -> Speller:
    return Speller(library.name, library.fields, library.storages, library.structs)


def config_header(name: str) -> str:
    return f"{name}_config.h"


def guard(name: str, target: Target) -> str:
    """The macro that is 1 where the target's variant is built, and else 0."""
    return f"{name}_MF_BUILDS_{target.identifier.upper()}"


def render_c(
    library: Library, targets: Sequence[Target], loops: Loops, banner: str, known: Sequence[str], self_test: bool
) -> dict[str, str]:
    """`targets` has the most preferred first. `known` names every target that a user might try to force."""
    name, speller = library.name, _speller(library)
    file = partial(render, library=library, banner=banner, targets=targets, guard=partial(guard, name))

    absent = [other for other in known if other not in (target.name for target in targets)]
    features = sorted({feature for target in targets for feature in target.needs}, key=lambda feature: feature.name)
    hosts = {target: sharing.host(target, targets) for target in targets}
    sections = sharing.sections(_private_definitions(library, targets, loops))
    files = {
        f"{name}.h": file("header.h", self_test=self_test),
        config_header(name): file("config.h", absent=absent, preferred=partial(_preferred, name, targets)),
        f"{name}_runtime.h": file("runtime.h", core=core(name), sections=sections, has_guests=any(hosts.values())),
        f"{name}.c": file("dispatch.c", features=features),
    }
    for target, host in hosts.items():
        guests, portable = sharing.guests(target, targets), isinstance(target.scalar, C)
        source = file("variant.c", target=target, host=host, guests=guests, portable=portable)
        files[f"{name}_runtime_{target.identifier}.c"] = source
    if tables := [item for item in library.definitions if isinstance(item, Table) and speller.is_large(item)]:
        files[f"{name}_tables.c"] = file("tables.c", tables=tables)
    if self_test:
        functions = {function.name: function for function in library.functions}
        files[f"{name}_self_test.c"] = file("self_test.c", examples=library.examples, functions=functions)
    return files


def _private_definitions(library: Library, targets: Sequence[Target], loops: Loops) -> Iterator[str]:
    speller = _speller(library)
    for item in library.definitions:
        if isinstance(item, Struct) or (isinstance(item, Macro) and item.public):
            continue
        if isinstance(item, LaneForm):
            forms = [(target, layout) for target in targets if (layout := target.lane_storage(library.storage))]
            yield speller.render("lanes.h", forms=forms, lane_prefix=LANE_PREFIX).strip()
            continue
        yield speller.definition(item)
        if isinstance(item, Joined) and item.routine.looped:
            vectors = loops.get(item.routine.graph.name, ())
            yield speller.render("looped.h", library=library, routine=item.routine, vectors=vectors).strip()


def _preferred(name: str, targets: Sequence[Target], target: Target) -> str:
    """The condition for building a variant that suits the compiler's target, when none is forced."""
    position = targets.index(target)
    earlier, later = targets[:position], targets[position + 1 :]
    terms = [f"!{guard(name, other)}" for other in earlier if not other.features]
    if not isinstance(target, C) and any(isinstance(other, C) for other in later):
        terms.append(f"!{name}_MF_PREFERS_C")
    if isinstance(target, C) and any(other.machine.word < target.machine.word for other in later):
        terms.append(HAS_WIDE_PRODUCTS)
    return " && \\\n     ".join(terms) or "1"
