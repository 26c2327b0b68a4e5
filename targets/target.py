"""What a back end takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.lanes.compile import Vectorised
from mumford.compiler.backend.lanes.storage import LaneStorage, Loop
from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.pipeline import compile_kernel
from mumford.targets import text


@dataclass(frozen=True)
class Unit:
    """The kernels of one folder, for one target."""

    name: str  # the folder's prefix
    storage: Storage
    kernels: Sequence[Kernel]
    banner: str = ""  # plain text for the head of each file
    guard: str = "1"  # the preprocessor condition under which the kernels exist
    header: str | None = None  # included first, by C and assembly alike; it defines what `guard` reads
    frame_pointer: bool = False  # whether assembly leaves the frame pointer's register to that job
    storages: Mapping[str, Storage] = field(default_factory=dict)  # by kernel name, in place of `storage`

    def storage_of(self, kernel: Kernel) -> Storage:
        return self.storages.get(kernel.graph.name, self.storage)


@dataclass(frozen=True)
class Emitted:
    files: Mapping[str, str]  # text by file name
    kernels: Mapping[str, Mapping[str, Any]]  # by kernel name, JSON for the manifest: counts, and the prover's hints


@dataclass(frozen=True)
class CpuFeature:
    """An extension of x86-64, and how a program finds out that it may use it."""

    name: str  # as in the manifest
    bit: int  # in EBX of CPUID leaf 7
    state: int = 0  # the bits of XCR0 for the registers that the operating system must save


class Target(ABC):
    """A back end. Its kernels are `void symbol(void *output, ..., const void *input or uint64_t flag, ...)`.

    They have hidden visibility, read only a flag's low bit, and allow any output to alias any input.
    """

    name: str  # as in --target
    condition: str  # the preprocessor condition under which its code can be built
    architectures: tuple[str, ...] = ()  # what platform.machine() says where it runs, in lower case; none if portable
    needs: tuple[CpuFeature, ...] = ()  # what such a processor must also have
    machine: Machine
    windows_abi = ""  # the attribute that a kernel's C prototype needs on Windows

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.needs)

    def probe(self, function: str) -> str:
        """C that defines `int function(void)`, which says whether this target's code can be built and run."""
        return text.render("probe.c.j2", target=self, function=function)

    @property
    def identifier(self) -> str:
        return self.name.replace("-", "_")

    def symbol(self, prefix: str, kernel: str) -> str:
        return f"{prefix}_mf_{self.identifier}_{kernel}"

    @property
    def scalar(self) -> "Target":
        """The target whose kernels this one's variant calls, apart from its vector kernels."""
        return self

    def vectorise(self, kernel: Kernel, storage: Storage) -> Vectorised | None:
        """The vector kernel of a loop step or a batch, if it can have one."""
        return None

    def lane_storage(self, storage: Storage) -> LaneStorage | None:
        """How its batched kernels keep their elements, if it has such kernels."""
        return None

    def vector_loop(self, kernel: Kernel, storage: Storage, always: bool = False) -> Loop | None:
        """The memory layout of a loop step's vector kernel, if it has one and that is faster or `always` wanted."""
        return None

    def compile(self, kernel: Kernel, storage: Storage) -> Compiled:
        return compile_kernel(kernel, storage, self.machine)

    @abstractmethod
    def emit(self, unit: Unit) -> Emitted: ...
