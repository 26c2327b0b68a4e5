"""Loading formula files, with their imports and the shipped formulas behind them.

Shipped names are unique, so a scan for `formula NAME` finds the one file to parse when a name is first wanted.
"""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cache
from importlib.resources import files
from pathlib import Path

from mumford.compiler.algebra.field import Field
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.graph.nodes import BEYOND_ARITHMETIC
from mumford.compiler.language.formula import Definition, Formula, Namespace
from mumford.compiler.language.module import define
from mumford.compiler.language.system import System
from mumford.dsl import limits, syntax
from mumford.dsl.diagnostics import MumfordError, MumfordWarning, Source, Span
from mumford.dsl.files import read_source
from mumford.dsl.parser import parse_file

SHIPPED = Path(str(files("mumford.formulas"))).resolve()
SHOWN_FOLDER = "formulas/"  # stands for SHIPPED in messages


class Definitions:
    """The definitions of some files. They shadow those that the files import, and then the shipped ones."""

    def __init__(self, namespaces: Iterable[Namespace]) -> None:
        namespaces = list(dict.fromkeys(namespaces))
        own = dict.fromkeys(definition for namespace in namespaces for definition in namespace.own.values())
        imported = [d for namespace in namespaces for found in namespace.imported.values() for d in found]
        self.formulas = tuple(definition for definition in own if isinstance(definition, Formula))
        self.systems = tuple(definition for definition in own if isinstance(definition, System))
        self.sources = frozenset(source for namespace in namespaces for source in namespace.sources)
        self._names = Namespace(Path(), _shipped_definition, _shipped_index)
        shadowing = {definition.name for definition in own}
        for definition in dict.fromkeys([*own, *(d for d in imported if d.name not in shadowing)]):
            self._names.imported.setdefault(definition.name, []).append(definition)

    def formula(self, name: str) -> Formula:
        found = self._names.find(name)
        if not isinstance(found, Formula):
            raise self._names.unknown("formula", name, None)
        return found

    def has_formula(self, name: str) -> bool:
        return isinstance(self._names.find(name), Formula)

    def system(self, name: str) -> System:
        found = self._names.find(name)
        if not isinstance(found, System):
            raise self._names.unknown("coordinate system", name, None)
        return found

    def formulas_over(self, system: System) -> tuple[Formula, ...]:
        """The formulas with a point in this very system: the user's, then the shipped ones that they do not shadow.

        Only those of plain arithmetic, since no other can fill a role or stand in for another.
        """
        candidates = [definition for found in self._names.imported.values() for definition in found]
        if system.span.source.path in map(_shown, _shipped_texts()):
            mention = re.compile(rf":\s*{re.escape(system.name)}\(")
            for path in (path for path, text in _shipped_texts().items() if mention.search(text)):
                candidates += [d for name, d in _shipped_file(path).own.items() if name not in self._names.imported]
        formulas = (d for d in candidates if isinstance(d, Formula) and system in d.symbols)
        return tuple(formula for formula in formulas if not formula.graph.has(*BEYOND_ARITHMETIC))

    def shipped(self, folder: str = "") -> tuple[Formula, ...]:
        return load([SHIPPED / folder]).formulas


def load(paths: Sequence[Path], field: Field | None = None) -> Definitions:
    """Files, and every formula file under folders. They may use the variables of the field."""
    loader = _Loader(field)
    return Definitions(loader.file(path) for path in formula_files(paths))


def is_shipped(formula: Formula) -> bool:
    return load([]).has_formula(formula.name) and load([]).formula(formula.name) is formula


def shipped_sources(source: Source) -> frozenset[Source]:
    """A shipped formula file and those that it needs, or nothing for any other text."""
    path = SHIPPED / source.path.removeprefix(SHOWN_FOLDER)
    return _shipped_file(path).sources if _shipped_texts().get(path) == source.text else frozenset()


def portable_name(source: Source) -> str:
    """Without any directory of this machine: `mumford/formulas/genus1/affine.law` if shipped, and else `my.law`."""
    if source in shipped_sources(source):
        return f"mumford/{source.path}"
    real = Path(os.path.realpath(source.path))
    return f"mumford/{_shown(real)}" if real.is_relative_to(SHIPPED) else Path(source.path).name


def load_text(
    text: str, label: str = "<text>", reserved: bool = False, folder: Path = Path(), field: Field | None = None
) -> Definitions:
    """A file that is in memory. With `reserved` the compiler wrote it, so it may define `fe_mul` and never warns."""
    with warnings.catch_warnings(action="ignore", category=MumfordWarning) if reserved else nullcontext():
        return Definitions([_Loader(field).source(Source(label, text), folder, reserved)])


def formula_files(paths: Sequence[Path]) -> list[Path]:
    found: dict[str, Path] = {}
    for path in paths:
        inside = sorted(file for file in path.rglob("*.law") if os.path.isfile(file)) if os.path.isdir(path) else [path]
        if not inside:
            raise MumfordError(f"there is no formula file (*.law) in {path}")
        for file in inside:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


class _Loader:
    def __init__(self, field: Field | None = None) -> None:
        self.extension = field if isinstance(field, Tower) else None
        self.loaded: dict[Path, Namespace] = {}
        self.open: dict[Path, str] = {}  # the chain of imports that is being followed
        self.imported: set[Path] = set()
        self.systems: dict[str, System] = {}

    def file(self, path: Path, wanted_at: Span | None = None) -> Namespace:
        real = Path(os.path.realpath(path))
        if real in _shipped_texts():
            return _shipped_file(real)
        if real in self.open:
            chain = [*list(self.open.values())[list(self.open).index(real) :], str(path)]
            raise MumfordError(f"a cycle of imports: {' -> '.join(chain)}", wanted_at)
        if wanted_at:
            self.imported.add(real)
            if len(self.imported) > limits.IMPORTED_FILES:
                raise MumfordError(f"more imported files than the limit of {limits.IMPORTED_FILES}", wanted_at)
        if real not in self.loaded:
            self.open[real] = str(path)
            self.loaded[real] = self.source(read_source(path, wanted_at), path.parent, reserved=False)
            del self.open[real]
        return self.loaded[real]

    def source(self, source: Source, folder: Path, reserved: bool) -> Namespace:
        declarations = parse_file(source)
        imports = []
        for line in declarations:
            if isinstance(line, syntax.Import):
                places = [place for place in (folder / line.path, SHIPPED / line.path) if os.path.isfile(place)]
                if not places:
                    hint = "a path is relative to the file that imports it, or to the shipped formulas"
                    raise MumfordError("there is no such file", line.span, hint)
                imports.append((self.file(places[0], line.span), line.span))
        reached = {source}.union(*(imported.sources for imported, _ in imports))

        def shipped(name: str) -> Definition | None:
            if definition := _shipped_definition(name):
                reached.update(shipped_sources(definition.span.source))
            return definition

        namespace = Namespace(folder, shipped, _shipped_index, self.extension)
        define(namespace, declarations, imports, reserved, self.systems)
        namespace.sources = frozenset(reached)  # a copy, so that one build's later look-ups do not reach the next
        return namespace


def _shown(shipped_path: Path) -> str:
    """A path that is the same wherever the package is installed."""
    return SHOWN_FOLDER + shipped_path.relative_to(SHIPPED).as_posix()


@cache
def _shipped_texts() -> dict[Path, str]:
    return {path: read_source(path).text for path in sorted(SHIPPED.rglob("*.law"))}


@cache
def _shipped_index() -> dict[str, Path]:
    declaration = re.compile(r"^(?:formula|coordinates|map) ([\w']+)", re.MULTILINE)
    return {name: path for path, text in _shipped_texts().items() for name in declaration.findall(text)}


@cache
def _shipped_file(path: Path) -> Namespace:
    return _Loader().source(Source(_shown(path), _shipped_texts()[path]), path.parent, reserved=True)


def _shipped_definition(name: str) -> Definition | None:
    path = _shipped_index().get(name)
    return _shipped_file(path).own[name] if path else None
