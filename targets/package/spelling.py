"""Parts as C text: prototypes, initialisers, and whole definitions."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.features.parts import Argument, Constant, Forward, Function, Macro, Routine, Struct, Table
from mumford.compiler.graph.cut import Call, Known, Member, Operation, Place, Step
from mumford.compiler.graph.nodes import Graph, Parameter
from mumford.targets import text
from mumford.targets.package import limbs
from mumford.targets.package.ctext import Code
from mumford.targets.package.library import Joined
from mumford.targets.package.operations import operation, place, small_operation
from mumford.targets.text import WIDTH

LARGE_TABLE_BYTES = 1024  # A larger table is kept out of the runtime, in a file of its own.
INT_MAX = 2**31 - 1


def template(name: str) -> str:
    return f"package/templates/{name}.j2"


def wrapped(head: str, items: Sequence[str], tail: str) -> str:
    """`head(items)tail`, with its continuation lines under the first item."""
    lines = [f"{head}("]
    for number, item in enumerate(items, 1):
        piece = item + ("," if number < len(items) else f"){tail}")
        if number > 1 and len(lines[-1]) + 1 + len(piece) > WIDTH:
            lines.append(" " * (len(head) + 1) + piece)
        else:
            lines[-1] += piece if number == 1 else f" {piece}"
    return "\n".join(lines) if items else f"{head}(){tail}"


def rows(items: Sequence[str]) -> list[str]:
    """The lines of an initialiser."""
    per_row = max(1, (WIDTH - 4) // (max(map(len, items)) + 2))
    if per_row > 4:
        per_row -= per_row % 4
    return [", ".join(items[start : start + per_row]) + "," for start in range(0, len(items), per_row)]


def integer_rows(table: Table) -> list[str]:
    """The lines of a table of integers, which every language writes alike."""
    return rows([f"{value:#018x}" if table.type == "uint64_t" else str(value) for value in table.values])


def element_words(value: Element, field: Field, storage: Storage) -> str:
    """The words that store an element, likewise."""
    words = (word for c in field.coefficients(field.reduce(value)) for word in storage.encode(c))
    return ", ".join(f"{word:#018x}" for word in words)


class Speller:
    """Spells the parts of one library in C. The templates know it as `c`."""

    def __init__(
        self, prefix: str, fields: Mapping[str, Field], storages: Mapping[str, Storage], structs: Iterable[Struct]
    ) -> None:
        self.prefix = prefix
        self.fields = fields  # by the C type of an element
        self.storages = storages  # likewise
        self.storage = storages["fe"]
        self.members = {struct.name: struct.members for struct in structs}

    def render(self, name: str, **values: Any) -> str:
        return text.render(template(name), c=self, name=self.prefix, wrapped=wrapped, limbs=limbs, **values)

    def named(self, code: str) -> str:
        return re.sub(r"\bNAME_", f"{self.prefix}_", code)

    # Whole definitions

    def definition(self, item: Joined | Macro | Constant | Table | Code) -> str:
        """A private definition, under its comment."""
        match item:
            case Code():
                return self.named(item.text)
            case Joined(routine):
                return self._commented(routine.comment.partition("\n")[0], self.routine(item))
            case Macro():
                code = f"#define {item.name} {self.macro_value(item)}"
            case Constant():
                code = f"static const {item.type} {item.name} = {self.element(item.value, item.type)};"
            case Table():
                code = self.render("table.h", table=item).rstrip()
        return self._commented(item.comment, code)

    def _commented(self, comment: str, code: str) -> str:
        return f"{text.prose(self.named(comment))}\n{code}" if comment else code

    def routine(self, joined: Joined) -> str:
        return self.render("routine.h", joined=joined).rstrip()

    def entry(self, function: Function) -> str:
        """What a public function calls, once it has chosen a variant."""
        forward = function.forward or Forward(function.name)
        arguments = [*forward.before, *(argument.name for argument in function.arguments), *forward.after]
        call = self.named(f"{forward.callee}({', '.join(arguments)})")
        return self.render("entry.h", function=function, call=call).rstrip()

    # Public functions

    def length(self, argument: Argument) -> str:
        if argument.length is None:
            return ""
        return argument.length if argument.length.isdigit() else f"{self.prefix}_{argument.length}"

    def parameters(self, function: Function) -> list[str]:
        return [self._parameter(argument) for argument in function.arguments] or ["void"]

    def _parameter(self, argument: Argument) -> str:
        if argument.is_integer:
            return f"{argument.type} {argument.name}"
        if argument.is_scratch:
            return f"void *{argument.name}"
        const = "" if argument.output else "const "
        if argument.holds_integers or (argument.many and not argument.is_element):
            return f"{const}{'uint8_t' if argument.type == 'bytes' else argument.type} *{argument.name}"
        if argument.is_element:
            return f"{const}{self.prefix}_{argument.type} *{argument.name}"
        return f"{const}uint8_t {argument.name}[{self.length(argument)}]"

    # Routines

    def routine_parameters(self, routine: Routine, flag: str = "uint64_t ") -> list[str]:
        graph = routine.graph

        def pointer(parameter: Parameter) -> str:
            pointee = f"{self.prefix}_{parameter.system}" if parameter.system else routine.type
            return f"{pointee} *{parameter.name}"

        inputs = (flag + item.name if graph.is_flag(item) else f"const {pointer(item)}" for item in graph.inputs)
        outputs = (f"uint64_t *{item.name}" if graph.is_flag(item) else pointer(item) for item in graph.outputs)
        return [*outputs, *inputs]

    @staticmethod
    def kernel_parameters(graph: Graph) -> list[str]:
        inputs = ["uint64_t" if graph.is_flag(parameter) else "const void *" for parameter in graph.inputs]
        return ["void *"] * len(graph.outputs) + inputs

    def statement(self, step: Step, joined: Joined) -> str:
        """One step of a routine."""
        routine = joined.routine
        if isinstance(step, Operation) and joined.small:
            return textwrap.indent(small_operation(step, joined.type, partial(self._place, joined)), "    ")
        if isinstance(step, Operation):
            return textwrap.indent(operation(step, routine.type), "    ")
        arguments: Sequence[Place]
        timing = "_vartime" if routine.vartime else ""
        if isinstance(step, Call):
            callee, arguments = f"MF_KERNEL({step.leaf.name})", step.arguments
        elif step.count > 1:
            callee = f"{routine.type}_inv_many{timing}"
            arguments = step.result, step.source, str(step.count)
        else:
            callee, arguments = f"{routine.type}_inv{timing}", (step.result, step.source)
        return wrapped(f"    {callee}", list(map(place, arguments)), ";")

    def _place(self, joined: Joined, item: Place) -> str:
        """As an argument of a step in a small library."""
        if isinstance(item, Known):
            if item.value in joined.constants:
                return f"&_c[{joined.constants.index(item.value)}]"
            return f"&{joined.type}_{'zero' if item.value == 0 else 'one'}"
        if not isinstance(item, Member):
            return place(item)
        graph = joined.routine.graph
        parameter = next(each for each in (*graph.outputs, *graph.inputs) if each.name == item.parameter)
        if joined.cut.in_coefficients:
            # Only kernels follow this pointer, and they read it as words.
            const = "" if parameter in graph.outputs else "const "
            return f"({const}{joined.type} *){parameter.name} + {item.position}"
        return self._element_of(parameter, item.position)

    def _element_of(self, parameter: Parameter, position: int) -> str:
        if parameter.system:
            return f"&{parameter.name}->{self.members[parameter.system][position]}"
        return f"&{parameter.name}[{position}]" if len(parameter.nodes) > 1 else parameter.name

    def elements(self, graph: Graph, parameters: Sequence[Parameter]) -> Iterator[str]:
        """A pointer to each element of the parameters that is read or written."""
        for parameter in parameters:
            if graph.is_flag(parameter):
                continue
            for position, node in enumerate(parameter.nodes):
                if node is not None:
                    yield self._element_of(parameter, position)

    # Values

    def macro_value(self, macro: Macro) -> str:
        if isinstance(macro.value, str):
            return self.named(macro.value)
        return f"UINT64_C({macro.value:#x})" if macro.value > INT_MAX else str(macro.value)

    def size(self, type: str) -> int:
        """The bytes of an element in memory."""
        return 8 * self.storages[type].words * self.fields[type].degree

    def element(self, value: Element, type: str = "fe") -> str:
        return "{{" + element_words(value, self.fields[type], self.storages[type]) + "}}"

    def value_rows(self, value: bytes | Sequence[Element]) -> list[str]:
        """The initialiser of an array of bytes, or of an array or struct of elements."""
        return rows([f"{byte:#04x}" for byte in value] if isinstance(value, bytes) else list(map(self.element, value)))

    def array_rows(self, argument: Argument, values: Sequence[Any]) -> list[str]:
        """The initialiser of an argument of a batch."""
        if argument.holds_integers:
            return rows([str(value) for value in values])
        if argument.type == "bytes":
            return self.value_rows(b"".join(values))
        if argument.type == "fe":
            return self.value_rows(values)
        return [row for value in values for row in ("{", *(f"    {row}" for row in self.value_rows(value)), "},")]

    @staticmethod
    def word_rows(words: Sequence[int]) -> list[str]:
        return rows([f"{word:#x}" for word in words])

    def table_rows(self, table: Table) -> list[str]:
        if table.type in self.fields:
            return rows([self.element(value, table.type) for value in table.values])
        return integer_rows(table)

    def is_large(self, table: Table) -> bool:
        if table.type in self.fields and table.type != "fe":
            return False  # the file of tables knows no type for a second field
        bits = re.fullmatch(r"u?int(\d+)_t", table.type)
        entry_bytes = int(bits[1]) // 8 if bits else self.size(table.type)
        return len(table.values) * entry_bytes > LARGE_TABLE_BYTES
