"""The names, types and values of a library in another language. A subclass gives that language's syntax."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mumford.compiler.algebra.field import Element
from mumford.compiler.features.parts import Argument, Constant, Function, Macro, Table
from mumford.compiler.graph.nodes import Graph, Parameter
from mumford.compiler.language.c_names import is_private
from mumford.targets.package.bindings import Binding
from mumford.targets.package.library import Library
from mumford.targets.package.spelling import element_words, integer_rows, rows
from mumford.targets.pure.link import callee


@dataclass(frozen=True)
class Shape:
    """The type of a parameter: a flag, one element, an array of them, or a struct."""

    element: str  # the name of an element's type
    words: int  # of an element
    count: int  # of elements; 0 for a flag
    struct: str | None = None
    members: Sequence[str] = ()

    @property
    def is_flag(self) -> bool:
        return self.count == 0

    def member(self, position: int) -> str:
        """What follows the parameter's name, to reach one of its elements."""
        if self.struct:
            return f".{self.members[position]}"
        return f"[{position}]" if self.count > 1 else ""

    def word(self, index: int) -> str:
        """The same, for one of all its words."""
        position, word = divmod(index, self.words)
        return f"{self.member(position)}.v[{word}]"


def block(head: str, lines: Sequence[str], indent: str) -> str:
    return "\n".join([f"{head} {{", *(f"{indent}{line}".rstrip() for line in lines), "}"])


class Speller(ABC):
    """The templates know it as `spell`."""

    def __init__(self, library: Library, binding: Binding) -> None:
        self.library = library
        self.binding = binding
        self.members = {struct.name: binding.members(struct.members) for struct in library.structs}

    def spelled(self, name: str) -> str:
        """An identifier of the design or of the runtime."""
        if name == "fe" or name.startswith("NAME_"):
            return self.binding.names[name.removeprefix("NAME_")]
        return self.private(name) if is_private(name) else name

    def symbol(self, kernel: str) -> str:
        """A kernel that is a whole routine takes the routine's name, and needs no function around it."""
        routine = self.library.routine_by_kernel[kernel]
        return self.spelled(routine.name if kernel == routine.graph.name else kernel)

    def callee(self, function: Function) -> str:
        return self.spelled(callee(function))

    def shape(self, graph: Graph, parameter: Parameter, type: str) -> Shape:
        """The graph is over the field of the type, as it was before any extension was expanded."""
        words = self.library.fields[type].degree * self.library.storages[type].words
        count = 0 if graph.is_flag(parameter) else len(parameter.nodes)
        if parameter.system:
            struct = self.binding.names[parameter.system]
            return Shape(self.spelled(type), words, count, struct, self.members[parameter.system])
        return Shape(self.spelled(type), words, count)

    def words(self, value: Element, type: str) -> str:
        return element_words(value, self.library.fields[type], self.library.storages[type])

    def table_rows(self, table: Table) -> list[str]:
        if table.type in self.library.fields:
            return rows([self.element(value, table.type) for value in table.values])
        return integer_rows(table)

    @abstractmethod
    def private(self, name: str) -> str:
        """A private name of the runtime, so that it is neither exported nor in the way of a public one."""

    @abstractmethod
    def element(self, value: Element, type: str = "fe") -> str: ...

    @abstractmethod
    def literal(self, argument: Argument, value: Any) -> str:
        """Bytes, an element or a struct, as a value of the argument's type."""

    @abstractmethod
    def data(self, item: Macro | Constant | Table) -> str:
        """Its definition."""

    @abstractmethod
    def comment(self, name: str, comment: str) -> str:
        """What stands above a definition. It may hold a user's text."""
