"""Calls a folder's public functions on Python values, as its manifest describes them.

A field element is an integer, or in an extension the tuple of its coefficients. A struct is a tuple of elements, and a
byte array is `bytes`. A call takes the inputs in order. It gives the C function's result, if it has one, and then its
outputs: a tuple of them, or the only one.

An array, as of a batch, is a list of such values. Their number may be left out, and scratch always is.
"""

import ctypes
import json
import operator
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mumford.building.write import manifest_name
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.features.parts import Argument
from mumford.dsl.diagnostics import MumfordError
from mumford.native.toolchain import Toolchain
from mumford.targets.package.manifest import field_of

INT_BYTES = 4


@dataclass(frozen=True)
class Call:
    function: str  # without the prefix
    inputs: Sequence[Any]
    raw: bool = False  # an element is the integer in its words, going in and coming out, and not its value
    alias: Mapping[str, str] = field(default_factory=dict)  # for an output, the input whose memory it shares
    secret: Sequence[str] = ()  # the inputs that a Driver marks as undefined for Valgrind


class Interface:
    """Turns values into the memory of a call's arguments, with little-endian words, and back."""

    def __init__(self, directory: Path) -> None:
        paths = list(directory.glob(manifest_name("*")))
        if len(paths) != 1:
            raise MumfordError(f"{directory} should hold one library's manifest, and holds {len(paths)}")
        self.manifest = json.loads(paths[0].read_bytes())
        self.name: str = self.manifest["name"]
        storage = self.manifest["storage"]
        self.storage = Storage(int(self.manifest["prime"]), storage["montgomery"], int(storage["bound"]))
        self.field = field_of(self.manifest)
        self._element_bytes = 8 * self.storage.words * self.field.degree
        self.arguments = {
            name: [Argument(**argument) for argument in function["arguments"]]
            for name, function in self.manifest["functions"].items()
        }
        self._r_inverse = pow(self.storage.r, -1, self.storage.p)

    def size(self, argument: Argument) -> int:
        """In bytes, of anything but a slice. For an array, that of each item. The callers make scratch themselves."""
        if argument.is_scratch:
            return 0
        if argument.length is not None:
            return int(self.manifest["macros"].get(argument.length, argument.length))
        if argument.holds_integers:
            return INT_BYTES if argument.many and argument.type == "int" else 8
        return self._element_bytes * (1 if argument.type == "fe" else len(self.manifest["structs"][argument.type]))

    def pack(self, call: Call) -> list[bytes]:
        """The memory of each argument. That of a pure output is filled with a pattern."""
        arguments = self.arguments[call.function]
        inputs = [
            argument for argument in arguments if argument.in_place or not (argument.output or argument.is_scratch)
        ]
        values = list(call.inputs)
        has_arrays = any(argument.many for argument in arguments)
        for argument, value in zip(inputs, values, strict=False):
            if argument.many and (not isinstance(value, Sized) or isinstance(value, bytes | bytearray | str)):
                raise TypeError(f"{call.function} needs a list for {argument.name}, and got {type(value).__name__}")
        if has_arrays and len(values) == len(inputs) - 1 > 0:
            values.append(len(values[0]))
        if len(values) != len(inputs):
            names = ", ".join(argument.name for argument in inputs)
            raise TypeError(f"{call.function}({names}) takes {len(inputs)} arguments, and got {len(values)}")

        count = operator.index(values[-1]) if has_arrays else 1
        if count < 0:
            raise ValueError(f"{call.function} cannot take {count} inputs")
        memory = {}
        for position, (argument, value) in enumerate(zip(inputs, values, strict=True)):
            if argument.many and len(value) != count:
                raise ValueError(f"{call.function} needs a list of {count} for {argument.name}, and got {len(value)}")
            items = value if argument.many else [value]
            memory[argument] = b"".join(self._checked(call, argument, item) for item in items)
            if argument.is_slice and not 0 <= values[position + 1] <= (size := len(memory[argument])):
                raise ValueError(f"{call.function} was given only {size} bytes for {argument.name}")
        sizes = {item: self.size(item) * (count if item.many else 1) for item in arguments if item not in memory}
        return [memory[item] if item in memory else b"\xa5" * sizes[item] for item in arguments]

    def _checked(self, call: Call, argument: Argument, value: Any) -> bytes:
        content = self._encode(argument, value, call.raw)
        if not argument.is_slice and len(content) != self.size(argument):
            unit, size = ("elements", self._element_bytes) if argument.is_element else ("bytes", 1)
            wanted, given = self.size(argument) // size, len(content) // size
            raise ValueError(f"{call.function} needs {wanted} {unit} for {argument.name}, and got {given}")
        return content

    def homes(self, call: Call, memory: Sequence[bytes]) -> list[int]:
        """For each argument, the position of the one whose memory it uses."""
        sizes = {item.name: len(content) for item, content in zip(self.arguments[call.function], memory, strict=True)}
        for output, shared in call.alias.items():
            if sizes[output] > sizes[shared]:
                raise ValueError(f"{output} does not fit in the memory of {shared}")
        return [list(sizes).index(call.alias.get(name, name)) for name in sizes]

    def unpack(self, call: Call, status: int, memory: Sequence[bytes]) -> Any:
        results: list[Any] = [] if self.manifest["functions"][call.function]["returns"] == "void" else [status]
        contents = dict(zip(self.arguments[call.function], memory, strict=True))
        for argument, content in contents.items():
            if not argument.output:
                continue
            size = self.size(argument)
            if argument.many:
                count = next(int.from_bytes(contents[item], "little") for item in contents if item.is_integer)
                results.append(
                    [self._decode(argument, content[i * size : (i + 1) * size], call.raw) for i in range(count)]
                )
            else:
                results.append(self._decode(argument, content[:size], call.raw))
        return results[0] if len(results) == 1 else tuple(results)

    def coefficients(self, element: Any) -> Sequence[int]:
        """Of an element as a caller may give it. In an extension, an integer is one of the prime field."""
        degree = self.field.degree
        if degree > 1 and isinstance(element, Sequence):
            if len(element) != degree:
                raise ValueError(f"an element of this field has {degree} coefficients, and not {len(element)}")
            return list(map(operator.index, element))
        if degree > 1 and isinstance(element, type(self.field.reduce(0))):
            return self.field.coefficients(element)
        return [operator.index(element), *[0] * (degree - 1)]

    def grouped(self, coefficients: Sequence[int]) -> tuple[Any, ...]:
        """The elements whose coefficients lie end to end, as a caller gets them."""
        degree = self.field.degree
        elements = (tuple(coefficients[start : start + degree]) for start in range(0, len(coefficients), degree))
        return tuple(elements if degree > 1 else coefficients)

    def _encode(self, argument: Argument, value: Any, raw: bool) -> bytes:
        if argument.holds_integers:
            return operator.index(value).to_bytes(8, "little", signed=value < 0)
        if not argument.is_element:
            return bytes(memoryview(value))
        elements = [value] if argument.type == "fe" else value
        coefficients = (x for element in elements for x in self.coefficients(element))
        stored = coefficients if raw else (x * self.storage.r % self.storage.p for x in coefficients)
        return b"".join(x.to_bytes(8 * self.storage.words, "little") for x in stored)

    def _decode(self, argument: Argument, content: bytes, raw: bool) -> Any:
        if argument.holds_integers:
            return int.from_bytes(content, "little", signed=True)
        if not argument.is_element:
            return content
        size = 8 * self.storage.words
        stored = (int.from_bytes(content[start : start + size], "little") for start in range(0, len(content), size))
        elements = self.grouped(list(stored if raw else (x * self._r_inverse % self.storage.p for x in stored)))
        return elements[0] if argument.type == "fe" else elements


class Native:
    """A folder loaded into this process. It is compiled first, unless `shared_library` has its compiled form."""

    def __init__(
        self, directory: str | os.PathLike[str], toolchain: Toolchain | None = None, shared_library: Path | None = None
    ) -> None:
        if sys.byteorder != "little":
            raise MumfordError("calling a library from Python needs a little-endian machine")
        self.interface = Interface(Path(directory))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            path = shared_library or (toolchain or Toolchain()).shared_library(Path(directory), Path(scratch, "lib.so"))
            self.library = ctypes.CDLL(str(path.absolute()))

    @property
    def variant(self) -> str:
        function = self.library[f"{self.interface.name}_variant"]
        function.restype = ctypes.c_char_p
        return str(function().decode())

    def call(self, function: str, *inputs: Any, raw: bool = False, alias: Mapping[str, str] | None = None) -> Any:
        call = Call(function, inputs, raw, alias or {})
        packed = self.interface.pack(call)
        own = [ctypes.create_string_buffer(content, len(content)) for content in packed]
        memory = [own[home] for home in self.interface.homes(call, packed)]
        arguments: list[Any] = []
        for argument, buffer in zip(self.interface.arguments[function], memory, strict=True):
            if argument.is_scratch:
                arguments.append(ctypes.create_string_buffer(self.call(str(argument.length), arguments[-1].value)))
            else:
                arguments.append(ctypes.c_uint64.from_buffer(buffer) if argument.is_integer else buffer)
        callee = getattr(self.library, f"{self.interface.name}_{function}")
        if self.interface.manifest["functions"][function]["returns"] == "size_t":
            callee.restype = ctypes.c_size_t
        status = callee(*arguments)
        return self.interface.unpack(call, status, [buffer.raw for buffer in memory])

    def run(self, calls: Sequence[Call]) -> list[Any]:
        return [self.call(call.function, *call.inputs, raw=call.raw, alias=call.alias) for call in calls]
