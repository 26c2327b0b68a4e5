"""Tuning files: what `mumford tune` found fastest, as TOML that a build reads.

Every entry is advice that cannot make a result wrong, and a stale one is passed over: a kernel's choices apply only
while its fingerprint matches, and names that this version does not know are ignored.
"""

import hashlib
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from mumford.compiler.backend.kernel import Choices, Kernel, Reduce
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.options import Schedule
from mumford.dsl.diagnostics import MumfordError, Source, did_you_mean
from mumford.dsl.files import read_source

SUFFIX = ".tune"
WIDTHS = range(2, 9)
KEYS = {
    "prime": str,
    "cpu": str,
    "montgomery": bool,
    "coordinates": str,
    "formulas": dict,
    "windows": dict,
    "kernels": dict,
    "systems": dict,
}


@dataclass(frozen=True)
class Tuned:
    fingerprint: str
    choices: Choices


Kernels = Mapping[str, Mapping[str, Tuned]]  # by target, and then by name


@dataclass(frozen=True)
class SystemTuning:
    """The choices that depend on the coordinate system."""

    windows: Mapping[str, int] = field(default_factory=dict)
    kernels: Kernels = field(default_factory=dict)


@dataclass(frozen=True)
class Tuning:
    prime: int | None = None
    cpu: str = ""
    montgomery: bool = False  # elements are in Montgomery form, although the prime has a special shape
    coordinates: str | None = None  # the system that `windows` are for, if not the default
    formulas: Mapping[str, Schedule] = field(default_factory=dict)  # what `--schedule auto` means for each
    windows: Mapping[str, int] = field(default_factory=dict)  # by method
    kernels: Kernels = field(default_factory=dict)
    systems: Mapping[str, SystemTuning] = field(default_factory=dict)  # for systems other than `coordinates`
    source: Source | None = field(default=None, compare=False)  # the file that it was read from

    def for_coordinates(self, coordinates: str | None) -> "Tuning":
        """What a build in that system uses. Any system's kernels may serve, since each has its fingerprint."""
        if coordinates == self.coordinates:
            return replace(self, systems={})
        own = self.systems.get(coordinates or "", SystemTuning())
        kernels = _overlaid(self.kernels, own.kernels)
        return replace(self, coordinates=coordinates, windows=own.windows, kernels=kernels, systems={})

    def updated(self, found: "Tuning") -> "Tuning":
        """With the choices `found` for one system in place of those that they rival. Every other entry stays."""
        formulas = {**self.formulas, **found.formulas}
        shared = replace(self, prime=found.prime, cpu=found.cpu, montgomery=found.montgomery, formulas=formulas)
        if found.coordinates == self.coordinates:
            windows, kernels = {**self.windows, **found.windows}, _overlaid(self.kernels, found.kernels)
            return replace(shared, windows=windows, kernels=kernels)
        if found.coordinates is None:
            # The default system has no name to go under, so it takes the top level, and the named one moves down.
            systems = {**self.systems, str(self.coordinates): SystemTuning(self.windows, self.kernels)}
            return replace(shared, coordinates=None, windows={}, systems=systems).updated(found)
        old = self.systems.get(found.coordinates, SystemTuning())
        gains = _without(found.kernels, self.for_coordinates(found.coordinates).kernels)
        new = SystemTuning({**old.windows, **found.windows}, _overlaid(old.kernels, gains))
        return replace(shared, systems={**self.systems, found.coordinates: new})

    def applied(self, kernel: Kernel, storage: Storage, target: str) -> Kernel:
        """`--reduce eager` is a baseline, and stays untuned."""
        tuned = self.kernels.get(target, {}).get(kernel.graph.name)
        if tuned and kernel.choices.reduce == "lazy" and tuned.fingerprint == fingerprint(kernel, storage):
            return replace(kernel, choices=tuned.choices)
        return kernel

    def with_kernel(self, target: str, kernel: Kernel, storage: Storage) -> "Tuning":
        entries = {
            **self.kernels.get(target, {}),
            kernel.graph.name: Tuned(fingerprint(kernel, storage), kernel.choices),
        }
        return replace(self, kernels={**self.kernels, target: entries})

    def __str__(self) -> str:
        """The text of its file."""
        import tomlkit  # slow to import, and a build only reads

        document = tomlkit.document()
        document.add(tomlkit.comment("Found by `mumford tune`. These choices change speed, and never a result."))
        document.update(prime=str(self.prime), cpu=self.cpu)
        optional = {
            "montgomery": self.montgomery,
            "coordinates": self.coordinates,
            "formulas": dict(sorted(self.formulas.items())),
            **_system_tables(SystemTuning(self.windows, self.kernels)),
            "systems": {name: _system_tables(system) for name, system in sorted(self.systems.items())},
        }
        document.update({key: value for key, value in optional.items() if value})
        return tomlkit.dumps(document)


UNTUNED = Tuning()


def _overlaid(below: Kernels, above: Kernels) -> Kernels:
    return {target: {**below.get(target, {}), **above.get(target, {})} for target in {**below, **above}}


def _without(kernels: Kernels, others: Kernels) -> Kernels:
    """The entries that `others` does not hold too."""
    distinct = {
        target: {name: tuned for name, tuned in entries.items() if others.get(target, {}).get(name) != tuned}
        for target, entries in kernels.items()
    }
    return {target: entries for target, entries in distinct.items() if entries}


def _system_tables(system: SystemTuning) -> dict[str, Any]:
    kernels = {
        target: {name: _kernel_line(tuned) for name, tuned in sorted(entries.items())}
        for target, entries in sorted(system.kernels.items())
        if entries
    }
    tables = {"windows": dict(sorted(system.windows.items())), "kernels": kernels}
    return {key: table for key, table in tables.items() if table}


def _kernel_line(tuned: Tuned) -> Mapping[str, Any]:
    """An inline table of the fingerprint, and of the choices that differ from the default."""
    import tomlkit

    defaults = asdict(Choices())
    line = tomlkit.inline_table()
    line["graph"] = tuned.fingerprint
    line.update({key: value for key, value in asdict(tuned.choices).items() if value != defaults[key]})
    return line


def fingerprint(kernel: Kernel, storage: Storage) -> str:
    """Of the operations and the storage format. Names and comments do not count."""
    graph = kernel.graph
    nodes = [(node.op.value, node.args, str(node.value)) for node in graph.nodes]
    parameters = [item.nodes for item in (*graph.outputs, *graph.inputs)]
    text = repr((nodes, parameters, kernel.canonical, storage.p, storage.montgomery, storage.bound))
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def read_tuning(path: Path) -> Tuning:
    def wrong(message: str, hint: str | None = None) -> MumfordError:
        return MumfordError(f"{path}: {message}", hint=hint or "correct it, or delete it and run `mumford tune` again")

    def table(value: Any, name: str) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise wrong(f"`{name}` must be a table")
        return value

    def tuned(entry: dict[str, Any], name: str) -> Tuned:
        defaults = asdict(Choices())
        choices = {key: value for key, value in entry.items() if key in defaults}
        for key, value in choices.items():
            if type(value) is not type(defaults[key]) or (key == "reduce" and value not in get_args(Reduce)):
                raise wrong(f"`{key}` of the kernel `{name}` cannot be {value!r}")
        return Tuned(str(entry.get("graph")), Choices(**choices))

    def system(tables: dict[str, Any]) -> SystemTuning:
        windows = table(tables.get("windows", {}), "windows")
        for method, width in windows.items():
            if type(width) is not int or width not in WIDTHS:
                raise wrong(f"the window of `{method}` must be from {WIDTHS[0]} to {WIDTHS[-1]}")
        kernels = {
            target: {name: tuned(table(entry, name), name) for name, entry in table(entries, target).items()}
            for target, entries in table(tables.get("kernels", {}), "kernels").items()
        }
        return SystemTuning(windows, kernels)

    source = read_source(path)
    try:
        data = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise wrong(f"this is not TOML: {error}") from None
    for key, value in data.items():
        if key not in KEYS:
            raise wrong(f"a tuning file has no key `{key}`", did_you_mean(key, KEYS))
        if not isinstance(value, KEYS[key]):
            raise wrong(f"`{key}` cannot be {value!r}")
    prime = data.get("prime", "").strip()
    if not (prime.isascii() and prime.isdigit() and len(prime) < 400):
        raise wrong("`prime` must give the modulus in decimal")
    for name, schedule in data.get("formulas", {}).items():
        if schedule not in get_args(Schedule):
            raise wrong(f"the schedule of `{name}` must be one of {', '.join(get_args(Schedule))}")
    systems = {name: system(table(tables, name)) for name, tables in data.get("systems", {}).items()}
    data.update(prime=int(prime), kernels=system(data).kernels, systems=systems)
    return Tuning(**data, source=source)
