"""A pure target: it writes a linked library as one source file of its language, and what makes that a package."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.limbs.machine import Costs, Machine
from mumford.compiler.features.parts import Constant, Macro, Table
from mumford.compiler.options import Options
from mumford.targets import text
from mumford.targets.names import Tags
from mumford.targets.package import ctext
from mumford.targets.package.bindings import Binding, shared_values
from mumford.targets.package.ctext import Code
from mumford.targets.package.library import Joined, Library
from mumford.targets.pure.answers import known_answers
from mumford.targets.pure.kernels import KernelPrinter
from mumford.targets.pure.routines import RoutinePrinter
from mumford.targets.pure.spelling import Speller

# Unlike those of C, both compilers keep a long chain of carries in the processor's flag.
COSTS = Costs(multiply=3, multiply_low=2, funnel=3, top=2)


class PureTarget(ABC):
    name: ClassVar[str]  # as in --target and --bindings, and of its folders in targets/ and runtime/
    suffix: ClassVar[str]  # of its source files
    taken: ClassVar[str]  # the names that its code uses, beside those that the bindings do
    machine: ClassVar[Machine]
    speller: ClassVar[type[Speller]]
    kernel_printer: ClassVar[type[KernelPrinter]]
    routine_printer: ClassVar[type[RoutinePrinter]]

    def __init__(self, library: Library, compiled: Mapping[str, Compiled]) -> None:
        """`compiled` has the library's kernels, by name."""
        self.library = library
        self.compiled = compiled
        self.spell = self.speller(library, Binding.to(self.name, library, self.taken))
        self.tags = Tags()

    @property
    @abstractmethod
    def source_file(self) -> str:
        """The one that a host can copy in."""

    @abstractmethod
    def files(self, options: Options, banner: str) -> dict[str, str]: ...

    def report(self) -> dict[str, Any]:
        """For the manifest."""
        kernels = {
            name: {"file": self.source_file, "symbol": self.spell.symbol(name), **compiled.counts()}
            for name, compiled in self.compiled.items()
        }
        return {"features": [], "files": [self.source_file], "kernels": kernels}

    def render(self, template: str, options: Options, banner: str) -> str:
        library, spell = self.library, self.spell
        values = {"library": library, "name": library.name, "banner": banner, "answers": known_answers(spell)}
        return text.render(
            template, target=self, spell=spell, b=spell.binding, **values, **shared_values(library, options)
        )

    def definitions(self) -> Iterator[str]:
        """The private ones."""
        for item in self.library.definitions:
            match item:
                case Code():
                    yield ctext.renamed(item.text, self.spell.spelled)
                case Joined():
                    yield from self._routine(item)
                case Macro(public=False) | Constant() | Table():
                    yield self._commented(self.spell.spelled(item.name), item.comment, self.spell.data(item))
        programs = (compiled.program for compiled in self.compiled.values())
        for subroutine in {each.name: each for program in programs for each in program.called()}.values():
            yield self.kernel_printer(subroutine, self.tags).subroutine()

    def _routine(self, joined: Joined) -> Iterator[str]:
        routine, spell = joined.routine, self.spell
        for leaf in joined.leaves:
            compiled, symbol = self.compiled[leaf.name], spell.symbol(leaf.name)
            shapes = [spell.shape(leaf, parameter, routine.type) for parameter in (*leaf.outputs, *leaf.inputs)]
            kernel = self.kernel_printer(compiled, self.tags, shapes).kernel(symbol)
            yield self._commented(symbol, text.banner(compiled), kernel)
        name = spell.spelled(routine.name)
        if name not in (spell.symbol(leaf.name) for leaf in joined.leaves):
            yield self._commented(name, routine.comment, self.routine_printer(joined, spell).function(name))

    def _commented(self, name: str, comment: str, code: str) -> str:
        return f"{self.spell.comment(name, comment)}\n{code}" if comment else code
