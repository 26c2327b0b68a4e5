"""`--target go`: a package of one file, which needs no C compiler and allocates nothing."""

from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.options import Options
from mumford.targets.go.kernels import GoKernel
from mumford.targets.go.routines import GoRoutine
from mumford.targets.go.spelling import GoSpeller
from mumford.targets.pure.target import COSTS, PureTarget

# Go's code is long for what it does, so it soon misses the cache of micro-operations. Calls of products and reductions
# mend that. A call of a whole step would copy its words once more, and pays only to spare the compiler.
INLINE_PRODUCTS = 150
INLINE_STEPS = 1200


class Go(PureTarget):
    name = "go"
    suffix = ".go"
    taken = "make uint16"
    machine = Machine(64, COSTS, inline_products=INLINE_PRODUCTS, inline_steps=INLINE_STEPS)
    speller = GoSpeller
    kernel_printer = GoKernel
    routine_printer = GoRoutine

    @property
    def source_file(self) -> str:
        """Without the suffix, Go would take the end of a name such as `my_arm` or `my_test` for a condition."""
        return f"{self.library.name}_pure.go"

    def files(self, options: Options, banner: str) -> dict[str, str]:
        return {self.source_file: self.render("go/package.go.j2", options, banner)}
