"""Links a field and its formulas against the runtime of another language.

runtime/rust/ and runtime/go/ define the same private names as runtime/field/, each in a file of the same stem. So the
design keeps its routines, constants and tables, and the one linker serves.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import PurePosixPath

from mumford.compiler.features.parts import Design, Forward, Function, Part, Runtime, SecondField
from mumford.compiler.graph.cut import Call, Inversion, Operation
from mumford.compiler.graph.nodes import Op
from mumford.targets.package.library import Joined, Library
from mumford.targets.package.link import link

RUNTIME_FUNCTIONS = {  # each after the name of its field's type
    Op.POWER: "follow_chain",
    Op.SQRT: "sqrt",
    Op.FINISH_ROOT: "finish_root",
    Op.IS_ZERO: "is_zero",
    Op.IS_SQUARE: "is_square",
    Op.SGN0: "is_odd",
    Op.ADD: "add",
    Op.SUB: "sub",
    Op.MUL: "mul",
    Op.INVERT: "inv",
    Op.SELECT: "select",
    Op.CONJUGATE: "conj",
    Op.FROBENIUS: "frobenius_times",
    Op.RESTRICT: "restrict",
}
VARTIME = "_vartime"


def runtime_function(step: Inversion | Operation, joined: Joined) -> str | None:
    """What one of the routine's steps calls. None for the logic of flags."""
    function: str | None
    if isinstance(step, Inversion):
        function = "inv_many" if step.count > 1 else "inv"
    elif step.op is Op.POWER and joined.small:
        function = "power"
    else:
        function = RUNTIME_FUNCTIONS.get(step.op)
    return function and f"{joined.type}_{function}"


def callee(function: Function) -> str:
    return function.forward.callee if function.forward else function.name


def link_pure(design: Design, folder: str, suffix: str) -> Library:
    """`folder` and `suffix` are those of the language's files in runtime/."""
    runtime = _Runtime(folder, suffix)
    components = [replace(each, parts=list(runtime.translated(each.parts))) for each in design.components]
    return link(replace(design, components=components), runtime)


@dataclass(frozen=True)
class _Runtime:
    folder: str
    suffix: str

    def translated(self, parts: Iterable[Part]) -> Iterator[Part]:
        for part in parts:
            match part:
                case Runtime():
                    if resources.files("mumford.runtime").joinpath(self._counterpart(part).path).is_file():
                        yield self._counterpart(part)
                case SecondField():
                    inner = list(self.translated(part.parts))
                    yield replace(part, parts=inner, element=self._counterpart(part.element))
                case Function(name) if name.endswith(VARTIME) and not part.forward:
                    served_by = name.removesuffix(VARTIME)
                    yield replace(part, forward=Forward(served_by), comment=f"The same as NAME_{served_by}.")
                case _:
                    yield part

    def _counterpart(self, file: Runtime) -> Runtime:
        return Runtime(f"{self.folder}/{PurePosixPath(file.path).stem}{self.suffix}")

    # The linker reads only names, so these give it no more.

    def entry(self, function: Function) -> str:
        return callee(function)

    def routine(self, joined: Joined) -> str:
        graph = joined.routine.graph
        structs = [f"NAME_{item.system}" for item in (*graph.outputs, *graph.inputs) if item.system]
        calls = [runtime_function(step, joined) for step in joined.cut.steps if not isinstance(step, Call)]
        constants = [f"{joined.type}_zero", f"{joined.type}_one"] if joined.small else []
        coefficients = ["fe_split", "fe_join"] if joined.cut.in_coefficients else []
        return " ".join([joined.routine.type, *structs, *filter(None, calls), *constants, *coefficients])
