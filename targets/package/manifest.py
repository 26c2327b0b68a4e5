"""What a folder's manifest says of its interface and its kernels, for the prover and for callers in Python."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from mumford.compiler.algebra.field import Field, PrimeField
from mumford.compiler.algebra.tower import Tower, adjoin
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.features.parts import Routine
from mumford.compiler.language.loader import portable_name, shipped_sources
from mumford.targets.package.library import Library
from mumford.targets.target import Emitted, Target
from mumford.targets.text import SPDX_TAG

FORMAT = 2  # In the first, which had no number, every target repeated its kernels' contracts and bounds.
CONTRACT = ("arguments", "canonical", "formula", "extension")
SPREAD_DEPTH = 4  # Below this lie the prover's hints, which are many and small, so each stays on one line.


@dataclass(frozen=True)
class OwnLine:
    """A list of one string, which stands alone on its line. A scanner would take a comma after it for part of it."""

    text: str


def licence(spdx: str | None) -> dict[str, Any]:
    return {"licence": OwnLine(SPDX_TAG + spdx)} if spdx else {}


def source_hashes(library: Library) -> dict[str, str]:
    """The SHA-256 of each file's text as it was read, without a byte-order mark and with Unix line ends.

    Among shipped formulas, those count that a file names or that a linked routine has operations from.
    """
    origins = {span.source for joined in library.joined for span in joined.routine.graph.spans()}
    sources = set(library.sources).union(*map(shipped_sources, origins))
    entries = {(portable_name(source), hashlib.sha256(source.text.encode()).hexdigest()) for source in sources}
    hashes: dict[str, str] = {}
    namesakes: Counter[str] = Counter()  # files in different directories
    for name, digest in sorted(entries):
        namesakes[name] += 1
        hashes[name if namesakes[name] == 1 else f"{name}/{namesakes[name]}"] = digest  # no file's name has a slash
    return hashes


def interface(library: Library, layout: str) -> dict[str, Any]:
    storage = library.storage
    return {
        "prime": str(storage.p),
        **_extension(library.field),
        "storage": {"layout": layout, **_storage(storage)},
        "other_fields": {
            type: {"prime": str(other.p), "storage": _storage(other)}
            for type, other in _other_storages(library).items()
        },
        "macros": {macro.name: macro.value for macro in library.public_macros},
        "structs": {struct.name: struct.members for struct in library.structs},
        "functions": {
            function.name: {"returns": function.returns, "arguments": [asdict(item) for item in function.arguments]}
            for function in library.functions
        },
    }


def _storage(storage: Storage) -> dict[str, Any]:
    return {"words": storage.words, "montgomery": storage.montgomery, "bound": str(storage.bound)}


def _other_storages(library: Library) -> dict[str, Storage]:
    """By the C type of an element, those that some kernel has in place of the library's own."""
    types = (joined.routine.type for joined in library.joined)
    return {type: library.storages[type] for type in types if library.storages[type] != library.storage}


def _extension(field: Field) -> dict[str, Any]:
    """Each level's polynomial has its constant term first, and each term is its coefficients over the prime field."""
    if not isinstance(field, Tower):
        return {}
    levels = (
        {"variable": level.variable, "equation": [list(map(str, term)) for term in level.equation]}
        for level in field.levels
    )
    return {"extension": list(levels)}


def field_of(manifest: Mapping[str, Any]) -> Field:
    field: Field = PrimeField(int(manifest["prime"]))
    for level in manifest.get("extension", ()):
        terms = [field.from_coefficients(list(map(int, term))) for term in level["equation"]]
        field = adjoin(field, level["variable"], terms)
    return field


def report(library: Library, target: Target, emitted: Emitted, files: Collection[str]) -> dict[str, Any]:
    """`files` are those of the folder. A single header has swallowed the target's own."""
    routines, others = library.routine_by_kernel, _other_storages(library)

    def origin(routine: Routine) -> dict[str, str]:
        return {"routine": routine.graph.name} | ({"field": routine.type} if routine.type in others else {})

    kernels = {name: {**origin(routines[name]), **facts} for name, facts in emitted.kernels.items()}
    return {"features": target.features, "files": [name for name in emitted.files if name in files], "kernels": kernels}


def without_repeats(reports: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The targets' reports, beside one table of the kernels' contracts and one of the bounds that their hints name.

    A kernel's entry keeps what differs from the contract of that name, as a vector kernel's arguments do.
    """
    contracts: dict[str, dict[str, Any]] = {}
    bounds: dict[str, int] = {}

    def shortened(name: str, entry: Mapping[str, Any]) -> Mapping[str, Any]:
        if "hints" not in entry:
            return entry
        contract = contracts.setdefault(name, {key: entry[key] for key in CONTRACT if key in entry})
        own = {key: value for key, value in entry.items() if key not in contract or contract[key] != value}
        indices = [bounds.setdefault(bound, len(bounds)) for bound in entry["hints"]["bounds"]]
        return own | {"hints": entry["hints"] | {"bounds": indices}}

    targets = {
        target: {**report, "kernels": {name: shortened(name, entry) for name, entry in report["kernels"].items()}}
        for target, report in reports.items()
    }
    return {"contracts": contracts, "targets": targets, "bounds": list(bounds)}


def as_json(value: Any, depth: int = 0) -> str:
    indent = "  " * depth
    if isinstance(value, OwnLine):
        return f"[\n{indent}  {json.dumps(value.text)}\n{indent}]"
    if depth == SPREAD_DEPTH or not isinstance(value, Mapping) or not value:
        return json.dumps(value, separators=(",", ":"))
    lines = (f"{indent}  {json.dumps(key)}: {as_json(item, depth + 1)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
