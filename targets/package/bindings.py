"""Bindings for other languages and build systems. They lie in the folder, beside the C that they compile."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from mumford.compiler.features.parts import Argument, Function
from mumford.compiler.options import Options
from mumford.dsl.diagnostics import MumfordError
from mumford.targets.c.target import C
from mumford.targets.package.library import Library
from mumford.targets.package.render import render
from mumford.targets.target import Target
from mumford.targets.text import comment_lines, line_comment

LANGUAGES = ("cmake", "go", "rust")

RUST_KEYWORDS = """
    Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen
    if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try
    type typeof unsafe unsized use virtual where while yield
"""
# The names that the bindings themselves use, and those that a parameter or type could shadow.
RUST_TAKEN = RUST_KEYWORDS + " Err Error Fe None Ok Option Result Some core ffi i32 status std str test u8 u64 usize"
GO_KEYWORDS = """
    break case chan const continue default defer else fallthrough for func go goto if import interface map package
    range return select struct switch type var
"""
GO_TAKEN = f"""{GO_KEYWORDS}
    C ErrInvalid Fe SelfTest Variant byte documentation err error errors init int len main nil status uint64 unsafe
"""
ARRAYS_TAKEN = "make panic"  # what a function on arrays calls too, in Go
GO_UNDERALIGNED = "arm || mips || mipsle"  # where C needs a 64-bit word on a multiple of 8, and Go gives it 4


def distinct(names: Iterable[str], taken: str) -> list[str]:
    used = set(taken.split())
    result = []
    for name in names:
        while name in used:
            name += "_"
        used.add(name)
        result.append(name)
    return result


def _exported(name: str) -> str:
    """`point_mul` as `PointMul`, and `FE_BYTES` as `FeBytes`."""
    words = name.lower().split("_") if name.isupper() and "_" in name else name.split("_")
    exported = "".join(word[:1].upper() + word[1:] for word in words)
    return exported if exported[:1].isalpha() else f"X{exported}"


class Binding:
    """The names and types of a library in another language. Outputs become results, and -1 becomes an error."""

    def __init__(self, library: Library, taken: str, exported: bool) -> None:
        self.prefix = library.name
        self.taken = taken
        self.exported = exported
        items = [item.name for item in library.public_macros + library.structs + library.functions]
        self.names = {"fe": "Fe", **dict(zip(items, self._spell(items), strict=True))}
        self.package = distinct([library.name.lower()], taken)[0]

    @staticmethod
    def to(language: str, library: Library, also_taken: str = "") -> "Binding":
        """For "go" or "rust"."""
        taken = GO_TAKEN if language == "go" else RUST_TAKEN
        return Binding(library, f"{taken} {also_taken}", exported=language == "go")

    def named(self, comment: str) -> str:
        """With this language's names in place of those of C."""
        return re.sub(r"\bNAME_(\w+)", lambda name: self.names.get(name[1], name[1]), comment)

    def rust_comment(self, comment: str) -> str:
        """As a block of text, so that a user's words are not read as Markdown."""
        return "\n".join(["/// ```text", line_comment(self.named(comment).replace("`", ""), "///"), "/// ```"])

    def go_comment(self, name: str, comment: str) -> str:
        """As a block of code, which gofmt leaves as it is. Even there, Go would take `+build` for a directive."""
        lines = comment_lines(self.named(comment).replace("+build", "+ build"))
        return "\n".join([f"// {name}:", "//", *(f"//\t{line}".rstrip() for line in lines)])

    def _spell(self, names: Sequence[str]) -> list[str]:
        return distinct(map(_exported, names) if self.exported else names, self.taken)

    def members(self, names: Sequence[str]) -> list[str]:
        return self._spell(names)

    def arguments(self, function: Function) -> dict[str, Argument]:
        has_arrays = any(argument.many for argument in function.arguments)
        taken = " ".join([self.taken, *self.names.values(), ARRAYS_TAKEN if has_arrays else ""])
        names = distinct((argument.name for argument in function.arguments), taken)
        return dict(zip(names, function.arguments, strict=True))

    def results(self, function: Function) -> dict[str, Argument]:
        return {name: item for name, item in self.arguments(function).items() if item.output and not item.in_place}

    def arrays(self, function: Function) -> dict[str, Argument]:
        """Those that hold many items, and must be equally long."""
        return {name: item for name, item in self.arguments(function).items() if item.many}

    def scratch(self, function: Function) -> dict[str, Argument]:
        return {name: item for name, item in self.arguments(function).items() if item.is_scratch}

    def inputs(self, function: Function) -> dict[str, Argument]:
        hidden = {*self.results(function), *self.slices(function)}
        return {name: item for name, item in self.arguments(function).items() if name not in hidden}

    def slices(self, function: Function) -> dict[str, str]:
        """For each argument that is the length of a slice, the slice."""
        arguments = self.arguments(function)
        if arrays := self.arrays(function):
            first = min(arrays, key=lambda name: arrays[name].output)  # an input, unless a formula has none
            return {name: first for name, item in arguments.items() if item.is_integer}
        return {length: name for name, length in pairwise(arguments) if arguments[name].is_slice}

    def length(self, argument: Argument) -> str:
        return self.names.get(argument.length, argument.length) if argument.length else ""

    def rust_type(self, argument: Argument) -> str:
        """For an array of a batch, that of each item."""
        if argument.holds_integers:
            named = {"int": "core::ffi::c_int", "unsigned": "core::ffi::c_uint", "size_t": "usize"}
            return named.get(argument.type) or re.sub(r"(.)\D*(\d+)_t", r"\1\2", argument.type)
        if argument.is_slice or argument.is_scratch:
            return "[u8]"
        return self.names[argument.type] if argument.is_element else f"[u8; {self.length(argument)}]"

    def rust_types(self, arguments: Mapping[str, Argument]) -> list[str]:
        return [self.rust_type(argument) for argument in arguments.values()]

    def go_declarations(self, arguments: Mapping[str, Argument], pointer: str) -> list[str]:
        return [
            f"{name} {'[]' if item.many else '' if item.is_integer or item.is_slice else pointer}{self.go_type(item)}"
            for name, item in arguments.items()
            if not item.is_scratch  # Go allocates that itself
        ]

    def go_operands(self, function: Function) -> list[str]:
        """What Go passes to C."""
        operands = []
        for name, argument in self.arguments(function).items():
            if argument.is_integer:
                value = f"len({slice_name})" if (slice_name := self.slices(function).get(name)) else name
                operands.append(f"C.{argument.type.replace('unsigned', 'uint')}({value})")
                continue
            if argument.is_scratch:
                operands.append(f"unsafe.Pointer(unsafe.SliceData({name}))")
                continue
            kind = f"{self.prefix}_{argument.type}" if argument.is_element else "uint8_t"
            address = f"&{name}" if name in self.results(function) else name
            if argument.is_slice or argument.many:
                address = f"unsafe.SliceData({name})"
            operands.append(f"(*C.{argument.type if argument.holds_integers else kind})(unsafe.Pointer({address}))")
        return operands

    def rust_operands(self, function: Function) -> list[str]:
        """What Rust passes to C."""
        changed = {name: f"&mut {name}" for name in self.results(function)}
        for length, name in self.slices(function).items():
            changed |= {name: f"{name}.as_ptr()", length: f"{name}.len()"}
        for name, item in self.arrays(function).items():
            changed[name] = f"{name}.as_mut_ptr()" if item.output else f"{name}.as_ptr()"
            if item.is_optional:
                changed[name] = f"{name}.map_or(core::ptr::null_mut(), <[_]>::as_mut_ptr)"
        changed |= {name: f"{name}.as_mut_ptr().cast()" for name in self.scratch(function)}
        return [changed.get(name, name) for name in self.arguments(function)]

    def go_type(self, argument: Argument) -> str:
        if argument.many and argument.type == "int":
            return "int32"  # as C's, where Go's own is wider
        if argument.holds_integers:
            return {"unsigned": "uint", "size_t": "uint"}.get(argument.type, argument.type.removesuffix("_t"))
        return self.names[argument.type] if argument.is_element else f"[{self.length(argument)}]byte"


def shared_values(library: Library, options: Options) -> dict[str, Any]:
    """For the templates that bindings share with the pure targets."""
    modulus = [f"{library.storage.p >> 64 * i & (1 << 64) - 1:#018x}" for i in range(library.storage.words)]
    return {"self_test": options.self_test, "layout": options.layout, "modulus": ", ".join(modulus)}


def crate_files(library: Library, options: Options, banner: str, root: str, compiles_c: bool) -> dict[str, str]:
    """What makes a folder a Rust crate, whose code starts in the file `root`."""
    binding, spdx = Binding.to("rust", library), options.spdx
    files = {
        "Cargo.toml": render("Cargo.toml", library, banner, b=binding, root=root, compiles_c=compiles_c, spdx=spdx)
    }
    if not spdx:  # a published crate needs a licence, or else a file that stands for one
        files[f"{library.name}_licence.txt"] = render("licence.txt", library, banner)
    return files


def render_bindings(
    library: Library, options: Options, targets: Sequence[Target], files: Sequence[str], banner: str
) -> dict[str, str]:
    """`files` names the folder's C and assembly. The assembly is optional if a variant in C can stand in for it."""
    for language in options.bindings:
        if language not in LANGUAGES:
            raise MumfordError(f"there are no bindings for {language!r}", hint=f"choose from {', '.join(LANGUAGES)}")
    name = library.name
    has_c = any(isinstance(target, C) for target in targets)
    optional = [file for file in files if file.endswith(".S") and has_c]
    essential = [file for file in files if file.endswith((".c", ".S")) and file not in optional]
    needs_assembler = any(file.endswith(".S") for file in essential)
    shared = {"files": files, "essential": essential, "optional": optional, **shared_values(library, options)}
    rust = {"b": Binding.to("rust", library)}
    go = {"b": Binding.to("go", library), "underaligned": GO_UNDERALIGNED}
    offered: tuple[tuple[str, str, str, Mapping[str, object]], ...] = (
        ("cmake", "CMakeLists.txt", "CMakeLists.txt", {"needs_assembler": needs_assembler}),
        ("go", f"{name}_cgo.go", "package.go", go),
        ("go", f"{name}_noescape.go", "noescape.go", go),
        ("go", f"{name}_align_forced.go", "align.go", {**go, "forced": True}),
        ("go", f"{name}_align_natural.go", "align.go", {**go, "forced": False}),
        ("rust", f"{name}_build.rs", "build.rs", rust),
        ("rust", f"{name}.rs", "lib.rs", rust),
    )
    rendered = {
        file: render(template, library, banner, **shared, **context)
        for language, file, template, context in offered
        if language in options.bindings
    }
    if "rust" in options.bindings:
        rendered |= crate_files(library, options, banner, f"{name}.rs", compiles_c=True)
    return rendered
