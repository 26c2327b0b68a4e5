"""Tuning files: what `mumford tune` found fastest, as TOML that a build reads.

Every entry is advice that cannot make a result wrong, and a stale one is passed over: a kernel's choices apply only
while its fingerprint matches, and names that this version does not know are ignored.
"""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from mumford.compiler.field.storage import Storage
from mumford.compiler.kernel import Choices, Kernel, Reduce
from mumford.compiler.library.options import Schedule
from mumford.dsl.diagnostics import MumfordError, did_you_mean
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
}


@dataclass(frozen=True)
class Tuned:
    fingerprint: str
    choices: Choices


@dataclass(frozen=True)
class Tuning:
    prime: int | None = None
    cpu: str = ""
    montgomery: bool = False  # elements are in Montgomery form, although the prime has a special shape
    coordinates: str | None = None  # the system that `windows` are for, if not the default
    formulas: Mapping[str, Schedule] = field(default_factory=dict)  # what `--schedule auto` means for each
    windows: Mapping[str, int] = field(default_factory=dict)  # by method
    kernels: Mapping[str, Mapping[str, Tuned]] = field(default_factory=dict)  # by target, and then by name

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
        def line(key: str, value: object) -> str:
            bare = key.isascii() and key.isidentifier()
            return f"{key if bare else json.dumps(key, ensure_ascii=False)} = {json.dumps(value, ensure_ascii=False)}"

        lines = ["# Found by `mumford tune`. These choices change speed, and never a result."]
        lines += [line("prime", str(self.prime)), line("cpu", self.cpu), *[line("montgomery", True)] * self.montgomery]
        lines += [line("coordinates", self.coordinates)] if self.coordinates else []
        for title, table in (("formulas", self.formulas), ("windows", self.windows)):
            lines += ["", f"[{title}]", *(line(key, table[key]) for key in sorted(table))] if table else []
        for target, entries in sorted(self.kernels.items()):
            lines += ["", f"[kernels.{json.dumps(target)}]"] if entries else []
            for name, tuned in sorted(entries.items()):
                changed = [item for item in asdict(tuned.choices).items() if item not in asdict(Choices()).items()]
                settings = ", ".join(line(*item) for item in [("graph", tuned.fingerprint), *changed])
                lines.append(f"{line(name, 0).removesuffix('0')}{{ {settings} }}")
        return "\n".join(lines) + "\n"


UNTUNED = Tuning()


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

    try:
        data = tomllib.loads(read_source(path).text)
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
    for method, width in data.get("windows", {}).items():
        if type(width) is not int or width not in WIDTHS:
            raise wrong(f"the window of `{method}` must be from {WIDTHS[0]} to {WIDTHS[-1]}")
    kernels = {
        target: {name: tuned(table(entry, name), name) for name, entry in table(entries, target).items()}
        for target, entries in data.get("kernels", {}).items()
    }
    data.update(prime=int(prime), kernels=kernels)
    return Tuning(**data)
