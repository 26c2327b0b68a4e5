"""One back end per subfolder: its instructions, ABI, costs and templates."""

from mumford.dsl.diagnostics import MumfordError
from mumford.targets.aarch64.target import AArch64
from mumford.targets.avx2.target import AVX2
from mumford.targets.avx512.target import AVX512
from mumford.targets.c.target import C
from mumford.targets.c_lanes.target import CLanes
from mumford.targets.llvm.target import LLVM
from mumford.targets.target import Target
from mumford.targets.x86_64.target import X86

_ADX = X86(adx=True)
_AVX2 = AVX2(_ADX)
_AVX512 = AVX512(_AVX2)
_C = C(64)
_PREFERRED_FIRST = (_AVX512, _AVX2, _ADX, X86(adx=False), AArch64(), _C, C(32))
_FIXED = {target.name: target for target in (*_PREFERRED_FIRST, CLanes(_C, like=_AVX512))}

DEFAULT = tuple(target.name for target in _PREFERRED_FIRST)  # the variants of a default folder
NAMES = (*_FIXED, LLVM.name)
PURE = ("rust", "go")  # they write no C, so only `build` takes them


def find(name: str, triple: str | None = None) -> Target:
    if name in PURE:
        raise MumfordError(f"only `build` takes the target {name}", hint="the target c comes nearest to it")
    if name not in NAMES:
        raise MumfordError(f"there is no target {name!r}", hint=f"the targets are {', '.join((*NAMES, *PURE))}")
    return LLVM(triple) if name == LLVM.name else _FIXED[name]
