"""Finds the formula or routine to explain, and prints it after a stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Unpack, get_args

from mumford import targets
from mumford.building.library import link_library
from mumford.compiler.backend.kernel import Choices, Kernel
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.graph.printer import format_graph
from mumford.compiler.language.c_names import spell
from mumford.compiler.options import Keywords, Options
from mumford.compiler.rewrite.expand import in_variables
from mumford.compiler.sources import Sources, read_inputs
from mumford.dsl.diagnostics import MumfordError, did_you_mean
from mumford.explaining.drawing import draw
from mumford.explaining.packs import PackTrace
from mumford.explaining.trace import Trace, Traced
from mumford.targets.package.library import Joined, Library
from mumford.targets.package.spelling import Speller
from mumford.targets.target import Target, Unit

Stage = Literal["source", "graph", "simplified", "bounds", "limbs", "code"]
STAGES: tuple[Stage, ...] = get_args(Stage)

DEFAULT_TARGET = "x86-64"
DEFAULT_BATCH_TARGET = "avx512"
DEFAULT_ROUTINE = "mf_double"


@dataclass(frozen=True)
class Explanation:
    name: str
    others: Sequence[str]  # what else the same sources could explain
    source: str  # the formula as it is written, or what a routine is for
    graph: Graph
    kernels: Sequence[Kernel]  # more than one if it is cut at inversions
    library: Library
    target: Target  # a vector target only for a batch, or for a loop step that it has a kernel for
    frame_pointer: bool = False
    calls: str = ""  # its C, if a small library has cut it into calls

    @property
    def _storage(self) -> Storage:
        return self.library.storage_of(self.kernels[0])

    @cached_property
    def traces(self) -> list[Trace]:
        """Those of the scalar kernels, which a vector variant has too."""
        scalar = self.target.scalar
        return [Trace(scalar.compile(kernel, self._storage), scalar, self.frame_pointer) for kernel in self.kernels]

    def text(self, stage: Stage = "bounds") -> str:
        if stage not in STAGES:
            raise MumfordError(f"there is no stage {stage!r}", hint=f"the stages are {', '.join(STAGES)}")
        if stage == "source":
            return self.source
        if stage == "graph":
            return format_graph(in_variables(self.graph, self.library.field))
        if self.calls:
            return f"/* With --optimize size it has no kernel, and each later stage is these calls. */\n{self.calls}"
        self._require_kernel()
        if stage == "code":
            unit = Unit(self.library.name, self._storage, self.kernels, self.name, frame_pointer=self.frame_pointer)
            return "\n".join(self.target.emit(unit).files.values()).rstrip()
        return "\n\n".join(f"{trace.title}: {trace.summary}\n{getattr(trace, stage)()}" for trace in self._shown)

    def svg(self) -> str:
        """The graph with its bounds, and register pressure over time. Of several parts, it draws the longest."""
        self._require_kernel()
        return draw(max(self._shown, key=lambda trace: len(trace.pressure)))

    def _require_kernel(self) -> None:
        if self.calls:
            raise MumfordError(f"`{self.name}` has no kernel to draw", hint="with --optimize size, fe_mul has one")
        if not self.kernels:
            hint = "it computes only flags, which the C does by itself; `--stage graph` shows them"
            raise MumfordError(f"`{self.name}` has no kernel", hint=hint)

    @cached_property
    def _shown(self) -> Sequence[Traced]:
        vectorised = (self.target.vectorise(kernel, self._storage) for kernel in self.kernels)
        return [PackTrace(each, self.target) for each in vectorised if each] or self.traces


def explain(sources: Sources, formula: str | None = None, **keywords: Unpack[Keywords]) -> Explanation:
    """One formula of the sources, a shipped one, or a routine of a curve's library such as `mf_double`.

    By default it is the first formula of the files, or else the curve's doubling. The options are those of `build`.
    With `batch`, it is the form that has an instance in each lane.
    """
    options = Options.of(**keywords)
    if len(names := {*options.only, *filter(None, [formula])}) > 1:
        raise MumfordError(f"explain takes one formula, and {' and '.join(sorted(names))} are named")
    inputs = read_inputs(sources, replace(options, only=tuple(names)))
    others = [item.name for item in inputs.definitions.formulas]
    if not (names or others or inputs.curve):
        raise MumfordError("these sources hold no formula to explain", hint="name a shipped one with --only")
    name = next(iter([*names, *others, DEFAULT_ROUTINE]))
    written = inputs.definitions.formula(name) if inputs.definitions.has_formula(name) else None

    library = link_library(sources, replace(options, only=(name,) if written else ()))
    routines = {item.routine.graph.name: item for item in library.definitions if isinstance(item, Joined)}
    if spell(name) not in routines:
        known = [*others, *routines, *(item.name for item in inputs.definitions.shipped())]
        hint = did_you_mean(name, known) or f"this build has {', '.join(routines)}"
        raise MumfordError(f"there is no formula or routine `{name}` to explain", hint=hint)
    joined = routines[spell(name)]
    graph, storage = joined.routine.graph, library.storages[joined.routine.type]
    target = targets.find(options.target or (DEFAULT_BATCH_TARGET if options.batch else DEFAULT_TARGET), options.triple)
    if options.batch:
        untuned = _batched_kernels(library, joined, target, Choices(options.reduce))
    else:
        untuned = joined.kernels(Choices(options.reduce))
        if not (joined.routine.looped and untuned and target.vector_loop(untuned[0], storage, always=True)):
            target = target.scalar
    kernels = [library.tuning.applied(kernel, storage, target.name) for kernel in untuned]
    others = [other for other in others or ([] if written else routines) if other != name]
    source = written.text if written else joined.routine.comment
    speller = Speller(library.name, library.fields, library.storages, library.structs)
    calls = speller.routine(joined) if joined.small and not kernels else ""
    return Explanation(name, others, source, graph, kernels, library, target, options.frame_pointer, calls)


def _batched_kernels(library: Library, joined: Joined, target: Target, choices: Choices) -> list[Kernel]:
    name, routines = joined.routine.graph.name, library.routine_by_kernel
    if target.lane_storage(library.storage) is None:
        message = f"on {target.name}, batches modulo this prime call the ordinary kernels"
        raise MumfordError(message, hint="explain those without --batch")
    on_lanes = {kernel.graph.name: kernel for kernel in library.lane_kernels(choices)}
    if kernels := [kernel for key, kernel in on_lanes.items() if routines[key].graph.name == name]:
        return kernels
    others = ", ".join(dict.fromkeys(routines[key].graph.name for key in on_lanes))
    raise MumfordError(f"no batch runs `{name}` on lanes", hint=f"those of this build run {others or 'nothing'}")
