"""A formula as one call for each field operation: on GMP's mpn functions, and on fiat-crypto's fields.

Both get the graph that our compiler gets, with constants folded, repeats shared and small multiples as additions.
"""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bench import peers
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.graph.nodes import Graph, Op
from mumford.compiler.graph.sketch import Sketch
from mumford.native import Toolchain
from mumford.timing import Contestant, of_graph

GMP, FIAT = "GMP", "fiat-crypto"
SMALL = 16  # a multiple up to this is made by additions


@dataclass
class Calls:
    """Every operand is `argument[element]`, a constant `k<n>` or a temporary `t<n>`."""

    constants: dict[str, int]
    calls: list[tuple[str, ...]]  # the operation, its result and its operands
    stores: list[tuple[str, str]]  # made last, since an output may be an input


def as_calls(graph: Graph, p: int) -> Calls:
    sketch = Sketch(graph.name, PrimeField(p))
    inputs = [sketch.read(f"a{i}", ["x"] * len(item.nodes)) for i, item in enumerate(graph.inputs)]
    for number, output in enumerate(sketch.call(graph, *inputs)):
        sketch.write(f"r{number}", output)
    graph = sketch.finish()
    names = {node: f"{item.name}[{i}]" for item in graph.inputs for i, node in enumerate(item.nodes)}
    result = Calls({"zero": 0}, [], [])

    def call(operation: str, *operands: str) -> str:
        result.calls.append((operation, f"t{len(result.calls)}", *operands))
        return result.calls[-1][1]

    def multiple(name: str, factor: int) -> str:
        total = name
        for bit in f"{abs(factor):b}"[1:]:
            total = call("add", total, total)
            total = call("add", total, name) if bit == "1" else total
        return total if factor > 0 else call("sub", "zero", total)

    for index, node in enumerate(graph.nodes):
        operands = [names[arg] for arg in node.args]
        small = {i: int(v) for i, arg in enumerate(node.args) if (v := graph.nodes[arg].value) and abs(v) <= SMALL}
        if node.value is not None:
            names[index] = f"k{index}"
            result.constants[f"k{index}"] = int(node.value) % p
        elif node.op is Op.MUL and small:
            position, factor = small.popitem()
            names[index] = multiple(operands[1 - position], factor)
        elif node.op is Op.NEG:
            names[index] = call("sub", "zero", *operands)
        elif node.args:
            names[index] = call(node.op.value, *operands)
    for item in graph.outputs:
        for i, source in enumerate(item.nodes):
            name = names[source]
            result.stores.append((f"{item.name}[{i}]", call("copy", name) if "[" in name else name))
    return result


def _words(storage: Storage, value: int) -> str:
    return ", ".join(f"{value >> 64 * i & 2**64 - 1:#x}" for i in range(storage.words))


def _parameters(graph: Graph, output: str, given: str) -> str:
    outputs = [output.format(f"r{i}", len(item.nodes)) for i, item in enumerate(graph.outputs)]
    return ", ".join(outputs + [given.format(f"a{i}", len(item.nodes)) for i, item in enumerate(graph.inputs)])


def on_gmp(graphs: Mapping[str, Graph], p: int) -> list[Contestant]:
    """Two for each graph, named `NAME, GMP 0` and `NAME, GMP 1`: with each way to reduce. None without GMP."""
    storage = choose_storage(p, "montgomery64")
    lines = [
        f"#define WORDS {storage.words}",
        f"#define P {{{_words(storage, p)}}}",
        f"#define R_CUBED {{{_words(storage, storage.r**3 % p)}}}",
        f"#define MINUS_INVERSE {-pow(p, -1, 2**64) % 2**64:#x}u",
        (peers.HERE / "gmp.c").read_text(encoding="utf-8"),
    ]
    for number, graph in enumerate(graphs.values()):
        body = as_calls(graph, p)
        lines.append(f"void formula{number}({_parameters(graph, 'fe {}[{}]', 'const fe {}[{}]')}) {{")
        lines += [f"static const fe {k} = {{{_words(storage, x * storage.r % p)}}};" for k, x in body.constants.items()]
        lines += [f"fe {call[1]}; {call[0]}({', '.join(call[1:])});" for call in body.calls]
        lines += [*(f"copy({place}, {name});" for place, name in body.stores), "}"]
    text = "\n".join(lines)

    def library(own_redc: int) -> ctypes.CDLL | None:
        def make(path: Path) -> None:
            path.with_suffix(".c").write_text(text, encoding="utf-8")
            flags = ("-shared", "-fPIC", "-fno-plt", f"-DOWN_REDC={own_redc}")
            Toolchain().compile(*flags, path.with_suffix(".c"), "-lgmp", "-o", path)

        return peers.cached(GMP, f"{own_redc}{text}".encode(), "apt install libgmp-dev", make)

    return [
        of_graph(f"{name}, {GMP} {way}", loaded[f"formula{number}"], graph, storage)
        for way in (0, 1)
        if (loaded := library(way))
        for number, (name, graph) in enumerate(graphs.items())
    ]


def rustc(cpu: str | None) -> list[str]:
    return ["rustc", "--edition=2021", "--cap-lints=allow", "-Copt-level=3", *([f"-Ctarget-cpu={cpu}"] if cpu else [])]


def on_fiat(name: str, graph: Graph, field: str, p: int, cpu: str | None = "native") -> list[Contestant]:
    """One, compiled with its field, such as p256, inlined as far as rustc sees fit. None without Rust."""
    storage, body = choose_storage(p, "montgomery64"), as_calls(graph, p)
    lines = [
        f"use fiat_crypto::{field}_64::{{fiat_{field}_montgomery_domain_field_element as Fe, *}};",
        '#[no_mangle] pub unsafe extern "C"',
        f"fn formula({_parameters(graph, '{}: *mut [Fe; {}]', '{}: *const [Fe; {}]')}) {{",
        *(f"let a{i} = &*a{i};" for i in range(len(graph.inputs))),
        *(f"let {k} = Fe([{_words(storage, x * storage.r % p)}]);" for k, x in body.constants.items()),
    ]
    for operation, result, *operands in body.calls:
        lines.append(f"let mut {result} = zero; fiat_{field}_{operation}(&mut {result}, &{', &'.join(operands)});")
    lines += [*(f"(*{place.replace('[', ')[')} = {value};" for place, value in body.stores), "}"]
    text = "\n".join(lines)

    def make(path: Path) -> None:
        crate = peers.PEERS / f"libfiat_crypto_{cpu}.rlib"
        source = peers.crate("fiat-crypto") / "src/lib.rs"
        if not crate.exists():
            peers.run(*rustc(cpu), "--crate-type=rlib", "--crate-name=fiat_crypto", source, "-o", crate)
        linked = ("--crate-type=cdylib", "-Clto", f"--extern=fiat_crypto={crate}")
        peers.run(*rustc(cpu), *linked, "-", "-o", path, stdin=text)

    library = peers.cached(FIAT, f"{cpu}{text}".encode(), peers.NEEDS_CARGO, make)
    return [of_graph(name, library.formula, graph, storage)] if library else []
