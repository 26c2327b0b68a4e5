"""The folder of a pure target: the field and the formulas in Rust or Go, without any C."""

from collections.abc import Mapping
from dataclasses import replace

from mumford import progress
from mumford.building.assemble import banner_of, with_manifest
from mumford.building.write import Folder
from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.kernel import Choices
from mumford.compiler.features.parts import Design, Function
from mumford.compiler.options import Options
from mumford.compiler.pipeline import compile_kernel, design_library
from mumford.compiler.sources import Sources
from mumford.dsl.diagnostics import MumfordError
from mumford.targets.go.target import Go
from mumford.targets.package.library import Library
from mumford.targets.pure.link import link_pure
from mumford.targets.pure.target import PureTarget
from mumford.targets.rust.target import Rust

LANGUAGES: Mapping[str, type[PureTarget]] = {language.name: language for language in (Rust, Go)}
ONLY_FOR_C = ("triple", "batch", "frame_pointer", "single_header", "bindings")


def build_pure(sources: Sources, options: Options, command: str) -> Folder:
    language = LANGUAGES[options.target or ""]
    _refuse_options(options, language.name)
    design = _without_points(design_library(sources, options), language.name)
    return assemble_pure(design, options, command)


def assemble_pure(design: Design, options: Options, command: str) -> Folder:
    language = LANGUAGES[options.target or ""]
    library = link_pure(design, language.name, language.suffix)
    target = language(library, _compile(library, language, options))
    files = target.files(options, banner_of(library, options, command))
    contents = {"variants": [target.name], "targets": {target.name: target.report()}}
    return with_manifest(library, options, command, files, contents)


def _compile(library: Library, language: type[PureTarget], options: Options) -> dict[str, Compiled]:
    kernels, compiled = library.kernels(Choices(options.reduce)), {}
    progress.begin(len(kernels))
    for kernel in kernels:
        progress.reach(f"Compiling {kernel.graph.name} for {language.name}")
        compiled[kernel.graph.name] = compile_kernel(kernel, library.storage_of(kernel), language.machine)
    return compiled


def _refusal(asked_for: str, language: str) -> MumfordError:
    message = f"--target {language} holds only the field and formulas, and not {asked_for}"
    return MumfordError(message, hint=f"for that, use --bindings {language} in its place, which calls the C")


def _refuse_options(options: Options, language: str) -> None:
    for option, _ in options.given():
        if option.about.needs_curve:
            raise _refusal(f"the scalar multiplications that {option.flag} is for", language)
        if option.name in ONLY_FOR_C:
            message = f"{option.flag} is for a folder of C, and --target {language} writes none"
            raise MumfordError(message, hint="leave out one of the two")


def _without_points(design: Design, language: str) -> Design:
    """The field and the formulas come first. What follows is the curve's own, and any batches."""
    field, formulas, *others = design.components
    offered = {part.name for part in (*field.parts, *formulas.parts) if isinstance(part, Function)}
    for part in (part for component in others for part in component.parts):
        if isinstance(part, Function) and part.name in design.only and part.name not in offered:
            raise _refusal(f"`{part.name}`", language)
    return replace(design, components=[field, formulas])
