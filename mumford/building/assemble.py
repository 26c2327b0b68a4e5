"""Compiles a library's kernels for each target, and gathers every file of its folder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mumford import targets as back_ends
from mumford.building.workers import emit_all
from mumford.building.write import Folder, manifest_name, stamp
from mumford.compiler.backend.kernel import Choices, Kernel
from mumford.compiler.backend.lanes.storage import Loop
from mumford.compiler.options import Options
from mumford.dsl.diagnostics import MumfordError
from mumford.targets import text
from mumford.targets.package import manifest, render
from mumford.targets.package.bindings import render_bindings
from mumford.targets.package.library import Library
from mumford.targets.package.single_header import single_header
from mumford.targets.target import Target, Unit
from mumford.version import VERSION

PORTABLE = ("c", "c32")


def choose_targets(options: Options) -> list[Target]:
    """The variants of the folder, most preferred first."""
    if options.triple is not None and options.target != "llvm":
        raise MumfordError("--triple applies only to --target llvm")
    if options.single_header:
        if options.target not in (None, *PORTABLE):
            raise MumfordError("a single header holds C alone", hint="use --target c or --target c32")
        if options.bindings:
            raise MumfordError("bindings need a folder, and not a single header")
        return [back_ends.find(options.target or "c")]
    return [
        back_ends.find(name, options.triple) for name in ([options.target] if options.target else back_ends.DEFAULT)
    ]


def unit_for(library: Library, target: Target, options: Options, banner: str = "") -> Unit:
    """What one target is asked to compile. Each kernel gets its Choices here."""
    choices = Choices(options.reduce)
    kernels = [
        replace(kernel, comment="\n".join(text.comment_lines(kernel.comment)))
        for kernel in (*library.kernels(choices), *_lane_kernels(library, target, choices))
    ]
    kernels = [library.tuning.applied(kernel, library.storage_of(kernel), target.name) for kernel in kernels]
    storages = {kernel.graph.name: library.storage_of(kernel) for kernel in kernels}
    guard, header = render.guard(library.name, target), render.config_header(library.name)
    banner = "\n".join(text.comment_lines(banner))
    return Unit(library.name, library.storage, kernels, banner, guard, header, options.frame_pointer, storages)


def _lane_kernels(library: Library, target: Target, choices: Choices) -> list[Kernel]:
    kernels = library.lane_kernels(choices)
    return kernels if kernels and target.lane_storage(library.storage) else []


def assemble(library: Library, options: Options, command: str, targets: Sequence[Target], jobs: int = 1) -> Folder:
    _require_distinct_symbols(library, targets)
    banner = banner_of(library, options, command)
    loops = _vector_loops(library, targets, options)
    targets = _useful(library, targets, loops)
    units = list(_units(library, targets, loops, options, banner))
    emitted = list(zip((target for target, _ in units), emit_all(units, jobs), strict=True))

    files = {name: content for _, output in emitted for name, content in output.files.items()}
    files |= render.render_c(library, targets, loops, banner, back_ends.NAMES, options.self_test)
    if options.single_header:
        files = {f"{library.name}.h": single_header(library, files, banner)}
    files |= render_bindings(library, options, targets, sorted(files), banner)

    reports = {target.name: manifest.report(library, target, output, files) for target, output in emitted}
    contents = {"variants": [target.name for target in targets], **manifest.without_repeats(reports)}
    return with_manifest(library, options, command, files, contents)


def _generator(library: Library) -> str:
    return f"{stamp(library.name)} {VERSION}"


def banner_of(library: Library, options: Options, command: str) -> str:
    """What every file starts with."""
    again = f"Do not edit it, but run again:\n\n    {command}"
    if options.spdx:  # before the command, which may be longer than a scanner reads
        return f"{_generator(library)}.\n{text.SPDX_TAG}{options.spdx}\n\n{again}"
    return f"{_generator(library)}. {again}\n\nIt is yours, to use under any licence."


def with_manifest(
    library: Library, options: Options, command: str, files: Mapping[str, str], contents: Mapping[str, Any]
) -> Folder:
    """`contents` is what the manifest says of the variants and their kernels."""
    description = {
        "generator": _generator(library),
        **manifest.licence(options.spdx),
        "version": VERSION,
        "format": manifest.FORMAT,
        "command": command,
        "name": library.name,
        "sources": manifest.source_hashes(library),
        "files": sorted(files),
        **manifest.interface(library, options.layout),
        **library.manifest,
        **contents,
    }
    files = {**files, manifest_name(library.name): manifest.as_json(description) + "\n"}
    return Folder(library.name, dict(sorted(files.items())))


def _vector_loops(library: Library, targets: Sequence[Target], options: Options) -> render.Loops:
    """A target that was asked for by name uses its vector kernel even where the scalar one is estimated faster."""
    loops: dict[str, list[tuple[Target, Loop]]] = {routine.graph.name: [] for routine in library.looped}
    for target in (target for target in targets if target.machine.is_vector):
        for step in (kernel for kernel in unit_for(library, target, options).kernels if kernel.graph.name in loops):
            if loop := target.vector_loop(step, library.storage, always=options.target is not None):
                loops[step.graph.name].append((target, loop))
    return loops


def _useful(library: Library, targets: Sequence[Target], loops: render.Loops) -> list[Target]:
    """A vector variant without a vector kernel still has wider table look-ups, but the next one has those too."""
    with_kernels = {target for variants in loops.values() for target, _ in variants}
    with_kernels.update(target for target in targets if _lane_kernels(library, target, Choices()))
    following = [*targets[1:], None]
    return [
        target
        for target, after in zip(targets, following, strict=True)
        if target in with_kernels or not (target.machine.is_vector and after and after.machine.is_vector)
    ]


def _units(
    library: Library, targets: Sequence[Target], loops: render.Loops, options: Options, banner: str
) -> Iterator[tuple[Target, Unit]]:
    """A vector variant has kernels only for its loops and batches, and shares the others with a scalar one."""
    for name, scalar in {target.scalar.name: target.scalar for target in targets}.items():
        users = " || ".join(render.guard(library.name, target) for target in targets if target.scalar.name == name)
        yield scalar, replace(unit_for(library, scalar, options, banner), guard=users)
    for target in targets:
        steps = [name for name, variants in loops.items() if target in dict(variants)]
        unit = unit_for(library, target, options, banner)
        if kernels := [kernel for kernel in unit.kernels if kernel.batched or kernel.graph.name in steps]:
            yield target, replace(unit, kernels=kernels)


def _require_distinct_symbols(library: Library, targets: Sequence[Target]) -> None:
    """One target's name can start with another's: `base_add` for x86-64 would be `add` for x86-64-base."""
    owners: dict[str, str] = {}
    kernels = [kernel.graph.name for kernel in library.kernels(Choices())]
    for name in (*kernels, *(f"mf_entry_{function.name}" for function in library.functions)):
        for symbol in (target.symbol(library.name, name) for target in targets):
            if owners.setdefault(symbol, name) != name:
                raise MumfordError(f"{owners[symbol]} and {name} both need the C name {symbol}", hint="rename one")
