"""Go's names, types and values. A private function writes its outputs through pointers, as in C."""

from collections.abc import Iterable
from typing import Any

from mumford.compiler.algebra.field import Element
from mumford.compiler.features.parts import Argument, Constant, Macro, Table
from mumford.targets.pure.spelling import Shape, Speller

INDENT = "\t"


def type_of(shape: Shape, is_output: bool) -> str:
    if shape.is_flag:
        return "*uint64" if is_output else "uint64"
    if shape.struct:
        return f"*{shape.struct}"
    return f"*[{shape.count}]{shape.element}" if shape.count > 1 else f"*{shape.element}"


def head(name: str, outputs: Iterable[tuple[str, Shape]], inputs: Iterable[tuple[str, Shape]]) -> str:
    parameters = [f"{parameter} {type_of(shape, is_output=True)}" for parameter, shape in outputs]
    parameters += [f"{parameter} {type_of(shape, is_output=False)}" for parameter, shape in inputs]
    return f"func {name}({', '.join(parameters)})"


class GoSpeller(Speller):
    def private(self, name: str) -> str:
        return name.lower() if name.startswith("MF_") else name

    def element(self, value: Element, type: str = "fe") -> str:
        return f"{self.spelled(type)}{{v: [...]uint64{{{self.words(value, type)}}}}}"

    def literal(self, argument: Argument, value: Any) -> str:
        if argument.type == "fe":
            return self.element(value)
        items = map(self.element if argument.is_element else str, value)
        return f"{self.binding.go_type(argument)}{{{', '.join(items)}}}"

    def data(self, item: Macro | Constant | Table) -> str:
        name = self.spelled(item.name)
        match item:
            case Macro():
                return f"const {name} = {item.value}"
            case Constant():
                return f"var {name} = {self.element(item.value, item.type)}"
            case Table():
                start = f"var {name} = [...]{self.spelled(item.type).removesuffix('_t')}{{"
                return "\n".join([start, *(INDENT + row for row in self.table_rows(item)), "}"])

    def comment(self, name: str, comment: str) -> str:
        return self.binding.go_comment(name, comment)
