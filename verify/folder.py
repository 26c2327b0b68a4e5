"""Proves every assembly kernel that the manifests in some folders list."""

import dataclasses
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mumford import progress
from mumford.dsl.diagnostics import MumfordError
from mumford.parallel import in_parallel
from mumford.verify.contract import Field
from mumford.verify.failure import Unproved
from mumford.verify.kernel import MACHINES, prove_kernel
from mumford.verify.source import read_assembly

FORMATS = (1, 2)  # of a manifest
NEVER_COVERED = (
    "the C runtime around the kernels",
    "that the formulas are the ones you meant",
    "the time that instructions take",
)


@dataclass(frozen=True)
class Failure:
    file: str
    line: int | None
    kernel: str | None  # None if the whole file was refused
    claim: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: error: {f'in {self.kernel}, ' if self.kernel else ''}cannot prove that {self.claim}"


@dataclass(frozen=True)
class Variant:
    """The verdict on one target of one library. The prover covers no C and no output of llc."""

    library: str
    target: str
    covered: bool
    proved: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()
    folder: str = dataclasses.field(default="", compare=False)

    def __str__(self) -> str:
        outcome = f"{len(self.proved)} {'kernel' if len(self.proved) == 1 else 'kernels'} proved"
        if self.failures:
            outcome = f"FAILED, with {outcome}"
        return f"{self.library} {self.target}: {outcome if self.covered else 'not covered by the prover'}"


@dataclass(frozen=True)
class Verdict:
    variants: tuple[Variant, ...]

    @property
    def failures(self) -> list[Failure]:
        return [failure for variant in self.variants for failure in variant.failures] + self.untouched_folders

    @property
    def untouched_folders(self) -> list[Failure]:
        """To prove nothing of a folder is no success."""
        touched = {variant.folder for variant in self.variants if variant.covered}
        folders = dict.fromkeys(variant.folder for variant in self.variants if variant.folder not in touched)
        claim = "this folder is right: it holds no assembly that can be proved"
        return [Failure(folder, None, None, claim) for folder in folders if folder]

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def not_covered(self) -> list[str]:
        """A phrase for each part of the folders that the proof says nothing about."""
        libraries: dict[tuple[str, str], list[Variant]] = {}
        for variant in self.variants:
            libraries.setdefault((variant.folder, variant.library), []).append(variant)
        phrases = []
        for (_, library), variants in libraries.items():
            left = [variant.target for variant in variants if not variant.covered]
            if len(left) == len(variants):
                phrases.append(f"the whole library {library}")
            elif left:
                phrases.append(f"the {'variant' if len(left) == 1 else 'variants'} {', '.join(left)} of {library}")
        return [*phrases, *NEVER_COVERED]


@dataclass(frozen=True)
class Job:
    directory: Path
    library: str
    fields: Mapping[str, Field]  # by kernel
    target: str
    features: Sequence[str]
    files: Sequence[str]
    kernels: Mapping[str, Mapping[str, Any]]


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise MumfordError(f"cannot read {path}: {error.strerror}") from error


def _prove_file(job: Job, name: str) -> Iterator[str | Failure]:
    """The name of each kernel that is proved, and each failure."""
    path = job.directory / name
    entries = {entry["symbol"]: (kernel, entry) for kernel, entry in job.kernels.items() if entry["file"] == name}
    try:
        assembly = read_assembly(_read(path), lambda header: _read(job.directory / header))
        if unmatched := entries.keys() ^ assembly.functions.keys():
            raise Unproved(f"{min(unmatched)} is both in this file and in the manifest")
    except Unproved as failure:
        yield Failure(str(path), failure.line, None, failure.claim)
        return
    for symbol, (kernel, entry) in entries.items():
        progress.reach(f"Proving {kernel} of {job.library} for {job.target}")
        body = assembly.functions[symbol]
        field = job.fields[kernel]
        try:
            prove_kernel(field, job.target, job.features, entry, body, assembly.tables, assembly.subroutines)
            yield kernel
        except Unproved as failure:
            yield Failure(str(path), failure.line or (body[0].number if body else None), kernel, failure.claim)


def prove_variant(job: Job) -> Variant:
    variant = Variant(job.library, job.target, job.target in MACHINES, folder=str(job.directory))
    outcomes = [outcome for name in job.files for outcome in _prove_file(job, name)] if variant.covered else []
    return replace(
        variant,
        proved=tuple(outcome for outcome in outcomes if isinstance(outcome, str)),
        failures=tuple(outcome for outcome in outcomes if isinstance(outcome, Failure)),
    )


def _field(described: Mapping[str, Any]) -> Field:
    p, storage = int(described["prime"]), described["storage"]
    words = -(-p.bit_length() // 64)
    bound, capacity = int(storage["bound"]), 1 << (64 * words)
    if storage["words"] != words or not p - 1 <= bound < capacity or p < 3:
        raise ValueError("its storage format does not suit its prime")
    return Field(p, words, capacity if storage["montgomery"] else 1, bound)


def _entry(manifest: Mapping[str, Any], kernel: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    """All that is said of one kernel. Since format 2, its contract and its bounds lie in tables that targets share."""
    whole = {"symbol": str(entry["symbol"]), **entry}
    if manifest.get("format", 1) == 1 or "hints" not in entry:
        return whole
    bounds = [manifest["bounds"][index] for index in entry["hints"]["bounds"]]
    return {**manifest["contracts"][kernel], **whole, "hints": entry["hints"] | {"bounds": bounds}}


def _jobs(path: Path) -> list[Job]:
    try:
        manifest = json.loads(_read(path))
        if manifest.get("format", 1) not in FORMATS:
            raise ValueError(f"its format is {manifest['format']}")
        own = _field(manifest)
        others = {name: _field(described) for name, described in manifest.get("other_fields", {}).items()}
        if not manifest["targets"]:
            raise ValueError("it lists no target")
        jobs = []
        for target, variant in manifest["targets"].items():
            kernels = {name: _entry(manifest, name, entry) for name, entry in variant["kernels"].items()}
            files = sorted({*variant["files"], *(entry["file"] for entry in kernels.values())})
            if any(Path(name).name != name for name in files):
                raise ValueError("it names a file in another folder")
            fields = {name: others[entry["field"]] if "field" in entry else own for name, entry in kernels.items()}
            jobs.append(Job(path.parent, manifest["name"], fields, target, variant["features"], files, kernels))
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        message = f"{path} is not a manifest that this version can read ({type(error).__name__}: {error})"
        raise MumfordError(message, hint="build the folder again") from error
    return jobs


def prove(directory: str | os.PathLike[str], *others: str | os.PathLike[str], jobs: int = 1) -> Verdict:
    """Proves the assembly of every library in the folders, as `mumford verify` does, in `jobs` processes.

    A kernel that cannot be proved is a failure in the verdict, and so is a folder without assembly beside others that
    have some. MumfordError is raised if a folder cannot be read, or if there is nothing at all to prove.
    """
    work = [job for each in (directory, *others) for path in _manifests(Path(each)) for job in _jobs(path)]
    if not any(job.target in MACHINES for job in work):
        message = f"there is no assembly that can be proved in {', '.join(map(str, (directory, *others)))}"
        raise MumfordError(message, hint=f"the prover covers {', '.join(MACHINES)}; other targets are only tested")
    progress.begin(sum(len(job.kernels) for job in work if job.target in MACHINES))
    return Verdict(tuple(in_parallel(prove_variant, work, jobs)))


def _manifests(directory: Path) -> Iterable[Path]:
    if found := sorted(directory.glob("*_manifest.json")):
        return found
    problem = "holds no manifest" if directory.is_dir() else "is not a folder"
    raise MumfordError(f"{directory} {problem}", hint="name a folder that `mumford build` wrote")
