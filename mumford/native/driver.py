"""Calls a folder through a program, for another architecture, Valgrind or the sanitizers. driver.c has the protocol."""

import io
import os
import struct
import tempfile
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from mumford.compiler.features.parts import Argument
from mumford.native.calls import Call, Interface
from mumford.native.toolchain import Toolchain


class Driver:
    """Offers what Native does. Each `run` is one process, so give it many calls at a time."""

    def __init__(self, directory: str | os.PathLike[str], toolchain: Toolchain | None = None) -> None:
        self.interface = Interface(Path(directory))
        self.toolchain = toolchain or Toolchain()
        self._scratch = tempfile.TemporaryDirectory()
        self.program = self.toolchain.program(Path(directory), self._source(), Path(self._scratch.name, "driver.exe"))

    @property
    def variant(self) -> str:
        return self.toolchain.run(self.program).decode().strip()

    def call(self, function: str, *inputs: Any, raw: bool = False, alias: Mapping[str, str] | None = None) -> Any:
        return self.run([Call(function, inputs, raw, alias or {})])[0]

    def run(self, calls: Sequence[Call]) -> list[Any]:
        interface = self.interface
        numbers = {name: number for number, name in enumerate(interface.arguments)}
        request = bytearray()
        packed = [interface.pack(call) for call in calls]
        for call, memory in zip(calls, packed, strict=True):
            arguments = interface.arguments[call.function]
            if unknown := set(call.secret) - {argument.name for argument in arguments}:
                raise ValueError(f"{call.function} has no argument {min(unknown)}")
            request += struct.pack("<2Q", numbers[call.function], len(arguments))
            for argument, home, content in zip(arguments, interface.homes(call, memory), memory, strict=True):
                is_words = argument.type != "bytes" and not argument.is_optional  # an int is 0 or -1, in any byte order
                is_secret = argument.name in call.secret
                request += struct.pack("<4Q", len(content), is_words, is_secret, home) + content

        reply = io.BytesIO(self.toolchain.run(self.program, bytes(request)))
        reply.readline()
        results = []
        for call, sent in zip(calls, packed, strict=True):
            status = int.from_bytes(reply.read(8), "little", signed=True)
            memory = [reply.read(len(content)) for content in sent]
            results.append(interface.unpack(call, status, [memory[home] for home in interface.homes(call, sent)]))
        return results

    def _source(self) -> str:
        def passed(position: int, argument: Argument) -> str:
            if argument.is_scratch:
                return f"scratch({name}_{argument.length}((size_t)*(uint64_t *)a[{position - 1}]))"
            return f"({argument.type})*(uint64_t *)a[{position}]" if argument.is_integer else f"a[{position}]"

        name = self.interface.name
        cases = []
        for number, (function, arguments) in enumerate(self.interface.arguments.items()):
            call = f"{name}_{function}({', '.join(passed(*item) for item in enumerate(arguments))})"
            is_void = self.interface.manifest["functions"][function]["returns"] == "void"
            cases.append(f"case {number}: return {'' if is_void else '(int64_t)'}{call}{', 0' if is_void else ''};")
        lines = [
            f'#include "{name}.h"',
            f"#define VARIANT {name}_variant()",
            f"#define CASES {' '.join(cases)}",
            f"#define MARK_SECRETS {int(any('valgrind' in word for word in self.toolchain.runner))}",
        ]
        return "\n".join([*lines, resources.files(__package__).joinpath("driver.c").read_text(encoding="utf-8")])
