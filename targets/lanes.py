"""What every target with lanes shares. Its variant has vector kernels for loop steps and batches, and a scalar target's
for the rest.
"""

from collections.abc import Iterator
from dataclasses import replace

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.kernel import Choices, Kernel
from mumford.compiler.backend.lanes.batch import batch_storage
from mumford.compiler.backend.lanes.compile import Vectorised, vectorise
from mumford.compiler.backend.lanes.storage import LaneStorage, Loop
from mumford.compiler.backend.lanes.timing import Timing
from mumford.compiler.backend.representations.storage import Storage
from mumford.targets.target import Target, Unit


class LaneTarget(Target):
    """Its `emit` needs loop steps for which `vector_loop` gave a layout, and batches only with a `lane_storage`."""

    timing: Timing

    def __init__(self, scalar: Target) -> None:
        self._scalar = scalar
        self.condition = scalar.condition
        self.architectures = scalar.architectures
        self.windows_abi = scalar.windows_abi

    @property
    def scalar(self) -> Target:
        return self._scalar

    def compile(self, kernel: Kernel, storage: Storage) -> Compiled:
        return self.scalar.compile(kernel, storage)

    def vectorise(self, kernel: Kernel, storage: Storage) -> Vectorised | None:
        return vectorise(kernel, storage.p, self.machine, self.timing)

    def lane_storage(self, storage: Storage) -> LaneStorage | None:
        return batch_storage(storage.p, self.machine, self.timing)

    def vector_loop(self, kernel: Kernel, storage: Storage, always: bool = False) -> Loop | None:
        # The C around a loop moves whole elements into lanes, and an extension's kernel wants coefficients there.
        vectorised = None if kernel.unexpanded else self.vectorise(kernel, storage)
        if vectorised is None:
            return None
        if always:
            return vectorised.loop
        scalar_cycles = self.scalar.compile(Kernel(kernel.graph), storage).cost / self.scalar.machine.costs.per_cycle
        # Tuning goes by the clock, and may raise the estimate. That must not cost the kernel its place.
        untuned = self.vectorise(replace(kernel, choices=Choices(kernel.choices.reduce)), storage)
        return vectorised.loop if untuned and untuned.cycles < scalar_cycles else None

    def vector_kernels(self, unit: Unit) -> Iterator[tuple[str, Vectorised]]:
        """Each with its name."""
        for kernel in unit.kernels:
            vectorised = self.vectorise(kernel, unit.storage_of(kernel))
            assert vectorised is not None
            yield kernel.graph.name, vectorised


def banner(vectorised: Vectorised, symbol: str) -> str:
    """What stands above a vector kernel in every language."""
    storage = vectorised.storage
    shape = f"[{len(storage.weights)}][{storage.lanes}]"
    declared = (
        f"{'' if x.output else 'const '}uint64_t {x.name}[{x.elements}]{shape}" if x.elements else f"uint64_t {x.name}"
        for x in vectorised.program.arguments
    )
    instances = "An instance in each of" if vectorised.kernel.batched else "One instance on"
    factor = f", times 2^{storage.r.bit_length() - 1}" if storage.r != 1 else ""
    return (
        f"{vectorised.kernel.comment.strip()}\n"
        f"{instances} {storage.lanes} lanes, with limbs at bits {', '.join(map(str, storage.weights))}{factor}.\n\n"
        f"void {symbol}({', '.join(declared)})"
    )
