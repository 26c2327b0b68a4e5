"""Rust's names, types and values. A function returns its outputs, and takes its elements by reference."""

from collections.abc import Iterable, Sequence
from typing import Any

from mumford.compiler.algebra.field import Element
from mumford.compiler.features.parts import Argument, Constant, Macro, Table
from mumford.targets import text
from mumford.targets.pure.spelling import Shape, Speller

INDENT = " " * 4


def tuple_of(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"


def type_of(shape: Shape) -> str:
    if shape.is_flag:
        return "u64"
    return shape.struct or (f"[{shape.element}; {shape.count}]" if shape.count > 1 else shape.element)


def head(name: str, inputs: Iterable[tuple[str, Shape]], outputs: Iterable[Shape]) -> str:
    parameters = (f"{parameter}: {'' if shape.is_flag else '&'}{type_of(shape)}" for parameter, shape in inputs)
    return f"const fn {name}({', '.join(parameters)}) -> {tuple_of([type_of(shape) for shape in outputs])}"


def assembled(name: str, shape: Shape, elements: Sequence[str]) -> list[str]:
    """The lines of a `let` that puts an output together."""
    if shape.struct:
        members = (f"{INDENT}{member}: {value}," for member, value in zip(shape.members, elements, strict=True))
        return [f"let {name} = {shape.struct} {{", *members, "};"]
    if shape.count > 1:
        return [f"let {name} = [", *(f"{INDENT}{element}," for element in elements), "];"]
    return [f"let {name} = {elements[0]};"]


class RustSpeller(Speller):
    def private(self, name: str) -> str:
        return f"mf_{name}" if name.startswith("fe_") else name

    def element(self, value: Element, type: str = "fe") -> str:
        return f"{self.spelled(type)} {{ v: [{self.words(value, type)}] }}"

    def literal(self, argument: Argument, value: Any) -> str:
        if argument.type == "fe":
            return self.element(value)
        if not argument.is_element:
            return str(list(value))
        members = (f"{name}: {self.element(x)}" for name, x in zip(self.members[argument.type], value, strict=True))
        return f"{self.binding.rust_type(argument)} {{ {', '.join(members)} }}"

    def data(self, item: Macro | Constant | Table) -> str:
        start = f"const {self.spelled(item.name)}"
        match item:
            case Macro():
                return f"{start}: usize = {item.value};"
            case Constant():
                return f"{start}: {self.spelled(item.type)} = {self.element(item.value, item.type)};"
            case Table():
                entry = self.spelled(item.type).replace("uint", "u").removesuffix("_t")
                return "\n".join([f"{start}: &[{entry}] = &[", *(INDENT + row for row in self.table_rows(item)), "];"])

    def comment(self, name: str, comment: str) -> str:
        return text.line_comment(self.binding.named(comment), "//")
