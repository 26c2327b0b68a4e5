"""Contestants made of our own code: a folder's public functions, or bare kernels."""

import ctypes
import random
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from mumford.compiler.algebra.field import Element, Field, PrimeField
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Graph, Parameter
from mumford.native.calls import Call, Native
from mumford.native.toolchain import Toolchain
from mumford.parallel import in_parallel
from mumford.targets.target import Emitted, Target, Unit
from mumford.timing.chaining import output_arguments, random_inputs
from mumford.timing.harness import Case, Contestant, Same
from mumford.timing.lanes import Layout, layout_of, of_lanes

Answer = tuple[Sequence[Any], Any]  # a function's inputs, and its output or a tuple of outputs


def of_function(
    name: str,
    native: Native,
    function: str,
    answers: Sequence[Answer],
    alias: Mapping[str, str] | None = None,
) -> Contestant:
    """A public function. Its answers hold values as `Native.call` has them."""
    interface = native.interface
    arguments = interface.arguments[function]
    calls = [Call(function, inputs, alias=alias or {}) for inputs, _ in answers]
    first = interface.pack(calls[0])
    homes = interface.homes(calls[0], first)

    def passed(position: int, content: bytes) -> bytes | int | Same:
        if arguments[position].is_integer:
            return int.from_bytes(content, "little")
        return content if homes[position] == position else Same(homes[position])

    def read(memory: Sequence[bytes]) -> Any:
        # An integer has no memory, but a batch's length says how much of the rest to read.
        results = interface.unpack(calls[0], 0, [after or before for after, before in zip(memory, first, strict=True)])
        if interface.manifest["functions"][function]["returns"] == "void":
            return results
        return results[1] if len(results) == 2 else results[1:]

    cases = [
        Case([passed(*item) for item in enumerate(interface.pack(call))], expected)
        for call, (_, expected) in zip(calls, answers, strict=True)
    ]
    return Contestant(name, native.library[f"{interface.name}_{function}"], cases, read)


def of_batch(name: str, native: Native, function: str, batches: Sequence[Sequence[Answer]]) -> Contestant:
    """A public batch function. Each call is given as answers of its single function, and all have as many."""
    arguments = native.interface.arguments[function]
    outputs = sum(argument.output and not argument.is_optional for argument in arguments)

    def joined(singles: Sequence[Answer]) -> Answer:
        inputs = [list(array) for array in zip(*(given for given, _ in singles), strict=True)]
        by_call = (result if outputs > 1 else (result,) for _, result in singles)
        arrays = [list(array) for array in zip(*by_call, strict=True)]
        arrays += [[0] * len(singles) for argument in arguments if argument.is_optional]  # every one succeeds
        return [*inputs, len(singles)], tuple(arrays) if len(arrays) > 1 else arrays[0]

    contestant = of_function(name, native, function, [joined(singles) for singles in batches])
    return replace(contestant, operations=len(batches[0]))


def of_graph(name: str, function: Any, graph: Graph, storage: Storage, field: Field | None = None) -> Contestant:
    """Any function that computes the graph on elements stored so, called in place and checked by evaluation.

    Without `field`, the graph is over the prime field.
    """
    p, size = storage.p, 8 * storage.words
    field = field or PrimeField(p)
    inputs, r_inverse = random_inputs(graph, field, random.Random(0)), pow(storage.r, -1, p)

    def flat(elements: Sequence[Element]) -> tuple[int, ...]:
        return tuple(x for element in elements for x in field.coefficients(element))

    arguments = output_arguments(graph, size * field.degree)
    for item, values in zip(graph.inputs, inputs, strict=True):
        if graph.is_flag(item):
            arguments.append(values[0])
        else:
            arguments.append(b"".join((x * storage.r % p).to_bytes(size, "little") for x in flat(values)))

    def decode(output: Parameter, data: bytes) -> tuple[int, ...]:
        """A flag fills the first word of its zeroed memory, and so reads as the element 0 or 1."""
        factor = 1 if graph.is_flag(output) else r_inverse
        return tuple(int.from_bytes(data[i : i + size], "little") * factor % p for i in range(0, len(data), size))

    def read(memory: Sequence[bytes]) -> list[tuple[int, ...]]:
        return [decode(output, data) for output, data in zip(graph.outputs, memory, strict=False)]

    return Contestant(name, function, [Case(arguments, list(map(flat, evaluate(graph, field, inputs))))], read)


@dataclass(frozen=True)
class BuiltKernel:
    contestant: Contestant
    report: Mapping[str, Any]  # as in a manifest: M, S, D, a and R, and for assembly `instructions` and `spills`
    text: str  # of the files that hold it


def of_kernels(
    kernels: Mapping[str, Kernel], storage: Storage, target: Target, toolchain: Toolchain | None = None
) -> list[BuiltKernel]:
    """Compiles kernels by themselves, with no folder around them. The keys name the contestants.

    A vector target takes only loop steps and batched kernels.
    """
    units = [Unit(f"timed{number}", storage, [kernel]) for number, kernel in enumerate(kernels.values())]
    results = list(in_parallel(partial(_emit, target), units))
    emitted = [output for output, _ in results]
    reports = [output.kernels[unit.kernels[0].graph.name] for unit, output in zip(units, emitted, strict=True)]
    files = {name: text for output in emitted for name, text in output.files.items()}
    files["table.c"] = table_of([report["symbol"] for report in reports])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, text in files.items():
            Path(scratch, name).write_text(text, encoding="utf-8")
        library = ctypes.CDLL(str((toolchain or Toolchain()).shared_library(Path(scratch), Path(scratch, "k.so"))))
    built = []
    parts = zip(kernels.items(), addresses_in(library, len(units)), reports, results, strict=True)
    for (name, kernel), address, report, (output, layout) in parts:
        graph = kernel.graph
        contestant = of_lanes(name, address, graph, layout) if layout else of_graph(name, address, graph, storage)
        built.append(BuiltKernel(contestant, report, "".join(output.files.values())))
    return built


def _emit(target: Target, unit: Unit) -> tuple[Emitted, Layout | None]:
    """The layout of a vector kernel depends on its choices, so it comes from the process that compiles it."""
    vectorised = target.vectorise(unit.kernels[0], unit.storage)
    return target.emit(unit), layout_of(vectorised) if vectorised else None


def table_of(symbols: Sequence[str]) -> str:
    """C that exports the addresses of kernels, whose own symbols are hidden."""
    declarations = "".join(f"void {symbol}(void);\n" for symbol in symbols)
    return f"{declarations}void (*mf_table[])(void) = {{{', '.join([*symbols, '0'])}}};\n"


def addresses_in(library: ctypes.CDLL, count: int, table: str = "mf_table") -> list[int]:
    return list((ctypes.c_void_p * count).in_dll(library, table))
