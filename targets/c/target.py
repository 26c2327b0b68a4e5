"""The C targets."""

from mumford.compiler.backend.limbs.machine import Costs, Machine
from mumford.targets import text
from mumford.targets.c.printer import CFunction, CPrinter, Preamble
from mumford.targets.names import subroutine_names, value_words, word_names
from mumford.targets.target import Emitted, Target, Unit

# Compilers find a two-word addition, and do badly with longer chains.
COSTS = Costs(multiply=3, multiply_low=2, add_with_carry=4, funnel=3, top=2)

# By word size. gcc's time grows quickly with the size of a function, and 32-bit machines are short of cache as well.
INLINE_PRODUCTS = {64: 1200, 32: 70}


class C(Target):
    condition = "1"

    def __init__(self, word: int) -> None:
        self.name = "c" if word == 64 else "c32"
        self.machine = Machine(word, COSTS, inline_products=INLINE_PRODUCTS[word])

    def emit(self, unit: Unit) -> Emitted:
        name, w = f"{unit.name}_{self.identifier}.c", self.machine.word
        preamble = Preamble(self.symbol(unit.name, "mf_"))
        subroutines: dict[tuple[int, str], CFunction] = {}
        kernels, reports, small = [], {}, False
        for kernel in unit.kernels:
            small |= kernel.small
            compiled, symbol = self.compile(kernel, unit.storage_of(kernel)), self.symbol(unit.name, kernel.graph.name)
            printer = CPrinter(compiled.program, word_names(compiled), value_words(compiled), preamble)
            kernels.append(printer.kernel(compiled, symbol))
            for subroutine in compiled.program.called():
                # It stands after those that it calls, and where does not depend on which kernel calls it first.
                place = len(subroutine.called()), subroutine.name
                if place not in subroutines:
                    subroutines[place] = CPrinter(subroutine, subroutine_names(subroutine), (), preamble).subroutine()
            reports[kernel.graph.name] = {"file": name, "symbol": symbol, **compiled.counts()}
        bounds = {
            tag: [hi >> shift & (1 << w) - 1 for shift in range(0, hi.bit_length(), w)]
            for tag, hi in sorted(preamble.bounds.items())
        }
        source = text.render(
            "c/file.c.j2",
            unit=unit,
            core=text.core(unit.name),
            w=w,
            prefix=preamble.prefix,
            lengths=sorted(preamble.lengths),
            kernels=kernels,
            subroutines=[subroutines[place] for place in sorted(subroutines)],
            bounds=bounds,
            small=small,
        )
        return Emitted({name: source}, reports)
