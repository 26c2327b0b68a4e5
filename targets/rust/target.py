"""`--target rust`: a crate without the standard library, a build script or `unsafe`."""

from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.options import Options
from mumford.targets.package.bindings import crate_files
from mumford.targets.pure.target import COSTS, PureTarget
from mumford.targets.rust.kernels import RustKernel
from mumford.targets.rust.routines import RustRoutine
from mumford.targets.rust.spelling import RustSpeller

INLINE_PRODUCTS = 1200  # rustc is slow on longer functions, as a C compiler is


class Rust(PureTarget):
    name = "rust"
    suffix = ".rs"
    taken = "bool mf u16 u32"
    machine = Machine(64, COSTS, inline_products=INLINE_PRODUCTS)
    speller = RustSpeller
    kernel_printer = RustKernel
    routine_printer = RustRoutine

    @property
    def source_file(self) -> str:
        return f"{self.library.name}.rs"

    def files(self, options: Options, banner: str) -> dict[str, str]:
        root = f"{self.library.name}_crate.rs"
        return {
            **crate_files(self.library, options, banner, root, compiles_c=False),
            root: self.render("rust/crate.rs.j2", options, banner),
            self.source_file: self.render("rust/module.rs.j2", options, banner),
        }
