"""Builds whole libraries to be timed, many at once, and makes contestants of their functions and kernels."""

import hashlib
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from mumford.building.assemble import assemble, choose_targets, unit_for
from mumford.building.library import link_library
from mumford.compiler.backend.lanes.storage import LaneStorage
from mumford.compiler.features.parts import Routine
from mumford.compiler.graph.cost import by_chain
from mumford.compiler.graph.cut import Inversion, Operation, cut, needs_runtime
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Graph, Op, Parameter
from mumford.compiler.language.constants import Constants
from mumford.compiler.options import BATCH_SUFFIX, Options
from mumford.compiler.rewrite.expand import in_variables
from mumford.compiler.tuning_file import Tuning
from mumford.dsl.diagnostics import MumfordError
from mumford.native.calls import Interface, Native
from mumford.native.toolchain import Toolchain
from mumford.parallel import in_parallel
from mumford.targets.package.library import Library
from mumford.targets.target import Target
from mumford.timing.chaining import random_inputs
from mumford.timing.contestants import addresses_in, of_batch, of_graph, table_of
from mumford.timing.harness import Contestant
from mumford.timing.host import runnable_target
from mumford.timing.lanes import Layout, layout_of, of_lanes

Progress = Callable[[str], None]

LIBRARY = "library.so"
GRAPHS = "graphs.pickle"  # written last, so it also marks a build as complete
JOINED = "mf_joined"  # the C table of the routines that are more than one kernel


def silent(message: str) -> None:
    """The Progress of the Python API, unless it is given another."""


@dataclass(frozen=True)
class Recipe:
    sources: tuple[str, ...]
    options: Options  # without a target, it is the one variant that a default folder would run here
    toolchain: Toolchain = field(default_factory=Toolchain)
    tuning: Tuning | None = None  # in place of the tuning file

    def directory(self, root: Path) -> Path:
        return root / hashlib.sha256(repr(self).encode()).hexdigest()[:16]


class VectorKernel(NamedTuple):
    graph: Graph
    layout: Layout
    report: Mapping[str, Any]


class BuiltLibrary:
    """A library that has been built and loaded."""

    def __init__(self, recipe: Recipe, directory: Path) -> None:
        self.recipe = recipe
        self.directory = directory
        self.native = Native(directory, shared_library=directory / LIBRARY)
        self.manifest = self.native.interface.manifest
        self.storage = self.native.interface.storage
        self.reports = _scalar_kernels(self.manifest)
        self.target: str = list(self.manifest["targets"])[-1]  # a vector variant counts only if it has a kernel
        self.field = self.native.interface.field
        self.graphs: Mapping[str, Graph]  # of its routines
        self.vector_kernels: Mapping[str, VectorKernel]
        self.graphs, self.vector_kernels = pickle.loads((directory / GRAPHS).read_bytes())
        if self.field.variables:
            bind = Constants.of_field(self.field).bind
            self.graphs = {name: bind(graph, self.field, may_invert_zero=True) for name, graph in self.graphs.items()}

    @cached_property
    def addresses(self) -> dict[str, int]:
        """Of every routine, and of every batched kernel. A loop step's is that of its vector form, if it has one."""
        joined = [name for name, graph in self.graphs.items() if needs_runtime(graph)]
        kernels = [*self.reports, *self.vector_kernels]
        addresses = dict(zip(kernels, addresses_in(self.native.library, len(kernels)), strict=True))
        return addresses | dict(zip(joined, addresses_in(self.native.library, len(joined), JOINED), strict=True))

    def kernel(self, name: str, label: str) -> Contestant:
        """A routine, called directly: its one kernel, or the C that joins its kernels and inversions."""
        if vector := self.vector_kernels.get(name):
            return of_lanes(label, self.addresses[name], vector.graph, vector.layout)
        return of_graph(label, self.addresses[name], self.graphs[name], self.storage, self.field)

    def formula(self, name: str, label: str) -> Contestant:
        """A formula's public function."""
        function = self.native.library[f"{self.manifest['name']}_{name}"]
        return of_graph(label, function, self.graphs[name], self.storage, self.field)

    def formula_batch(self, name: str, label: str, count: int) -> Contestant:
        """The public function that takes `count` instances of a formula."""
        graph, interface, rng = self.graphs[name], self.native.interface, Random(0)
        singles = []
        for _ in range(count):
            inputs = random_inputs(graph, self.field, rng)
            pairs = zip(graph.outputs, evaluate(graph, self.field, inputs), strict=True)
            results = [values if graph.is_flag(item) else _as_returned(interface, values) for item, values in pairs]
            outputs = _as_arguments(graph.outputs, results)
            singles.append((_as_arguments(graph.inputs, inputs), outputs if len(outputs) > 1 else outputs[0]))
        return of_batch(label, self.native, name + BATCH_SUFFIX, [singles])

    def counts(self, name: str, batched: bool = False) -> dict[str, int]:
        """What the manifest says of a routine's kernels, added up over its parts, and with its powers.

        With `batched`, they are those that a batch calls, which are the same in a variant without lanes.
        """
        vectors = [x for x in self.vector_kernels.values() if isinstance(x.layout, LaneStorage) == batched]
        parts = [x.report for x in vectors if x.report["routine"] == name]
        parts = parts or [report for report in self.reports.values() if report["routine"] == name]
        steps = cut(self.graphs[name], self.field).steps if name in self.graphs else ()
        inversions = [step for step in steps if isinstance(step, Inversion)]
        if shared := sum(step.products for step in inversions):
            parts += [self.reports["fe_mul"]] * shared
        for cost in (by_chain(step.exponent) for step in steps if isinstance(step, Operation) and step.op is Op.POWER):
            parts += [self.reports["fe_mul"]] * cost.M + [self.reports["fe_sqr"]] * cost.S
        keys = ("M", "S", "D", "a", "R", "instructions", "spills")
        counts = {key: sum(part[key] for part in parts) for key in keys if parts and key in parts[0]}
        roots = sum(isinstance(step, Operation) and step.op in (Op.SQRT, Op.IS_SQUARE) for step in steps)
        return counts | {unit: number for unit, number in (("I", len(inversions)), ("E", roots)) if number}


def _as_arguments(parameters: Sequence[Parameter], values: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    """As `Native.call` has them: only a point is a tuple."""
    return tuple(value if item.system else value[0] for item, value in zip(parameters, values, strict=True))


def _as_returned(interface: Interface, elements: Sequence[Any]) -> tuple[Any, ...]:
    return interface.grouped([x for element in elements for x in interface.coefficients(element)])


def _export_joined(routines: Sequence[Routine], runtime: Path) -> None:
    """They are static functions, so the table of their addresses has to be in their own file."""
    addresses = [f"(void (*)(void)){routine.name}" for routine in routines if needs_runtime(routine.graph)]
    with runtime.open("a", encoding="utf-8") as file:
        file.write(f"void (*{JOINED}[])(void) = {{{', '.join([*addresses, '0'])}}};\n")


def _scalar_kernels(manifest: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Without those that run in vector form, which have a layout of their own."""
    scalar, *vector = (report["kernels"] for report in manifest["targets"].values())
    return {name: report for name, report in scalar.items() if not any(name in loops for loops in vector)}


def _vector_kernels(
    library: Library, target: Target, options: Options, manifest: Mapping[str, Any]
) -> dict[str, VectorKernel]:
    reports = manifest["targets"].get(target.name, {}).get("kernels", {})
    found = {}
    for kernel in unit_for(library, target, options).kernels:
        if (name := kernel.graph.name) in reports and (vectorised := target.vectorise(kernel, library.storage)):
            found[name] = VectorKernel(kernel.graph, layout_of(vectorised), reports[name])
    return found


def _build(root: Path, recipe: Recipe) -> MumfordError | None:
    directory, options = recipe.directory(root), recipe.options
    try:
        library = link_library(recipe.sources, options, recipe.tuning)
        variants = choose_targets(options) if options.target else [runnable_target()]
        folder = assemble(library, options, "(built only to be timed)", variants)
        folder.write(directory)
        vectors = _vector_kernels(library, variants[0], options, folder.manifest)
        reports = [*_scalar_kernels(folder.manifest).values(), *(vector.report for vector in vectors.values())]
        (directory / "table.c").write_text(table_of([report["symbol"] for report in reports]), encoding="utf-8")
        routines = [joined.routine for joined in library.joined if joined.routine.type == "fe"]
        _export_joined(routines, directory / f"{library.name}_runtime_{variants[0].identifier}.c")
        recipe.toolchain.shared_library(directory, directory / LIBRARY)
    except MumfordError as error:
        return error
    # An element outside the prime field cannot be pickled.
    graphs = {routine.graph.name: in_variables(routine.graph, library.field) for routine in routines}
    (directory / GRAPHS).write_bytes(pickle.dumps((graphs, vectors)))
    return None


def build_all(recipes: Sequence[Recipe], root: Path, progress: Progress = silent) -> list[BuiltLibrary]:
    """Builds each under `root`, unless it is there already. Raises the first MumfordError."""
    pending = {recipe.directory(root): recipe for recipe in recipes}
    missing = [recipe for directory, recipe in pending.items() if not (directory / GRAPHS).exists()]
    runnable_target()  # asked once, and not in each worker
    for done, error in enumerate(in_parallel(partial(_build, root), missing), 1):
        if error:
            raise error
        progress(f"built {done} of {len(missing)}")
    return [BuiltLibrary(recipe, recipe.directory(root)) for recipe in recipes]
