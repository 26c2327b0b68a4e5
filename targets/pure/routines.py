"""Prints a routine that is more than one kernel: the calls of its kernels and of the runtime, in order."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from mumford.compiler.algebra.chains import addition_chain
from mumford.compiler.graph.cut import Call, Inversion, Known, Operation, Place
from mumford.compiler.graph.nodes import Op, Parameter
from mumford.targets.package.bindings import distinct
from mumford.targets.package.library import Joined
from mumford.targets.package.operations import chain_rows, exponent_rows
from mumford.targets.pure.link import runtime_function
from mumford.targets.pure.spelling import Shape, Speller

LOGIC = {  # alike in both languages
    Op.FLAG: "{0} & 1",
    Op.TRUE: "1",
    Op.FALSE: "0",
    Op.NOT: "{0} ^ 1",
    Op.AND: "{0} & {1}",
    Op.OR: "{0} | {1}",
    Op.XOR: "{0} ^ {1}",
}

Run = tuple[Place, int]  # a place, and how many elements lie there


class RoutinePrinter(ABC):
    def __init__(self, joined: Joined, speller: Speller) -> None:
        self.joined = joined
        self.speller = speller
        self.graph = graph = joined.routine.graph
        self.element = speller.spelled(joined.type)  # the type of its temporaries
        self.parameters = {parameter.name: parameter for parameter in (*graph.outputs, *graph.inputs)}
        names = distinct(self.parameters, " ".join([speller.binding.taken, *speller.binding.names.values()]))
        self.names = dict(zip(self.parameters, names, strict=True))

    def shape(self, parameter: Parameter) -> Shape:
        return self.speller.shape(self.graph, parameter, self.joined.routine.type)

    def constant(self, known: Known) -> str:
        if known.value in self.joined.constants:
            return self.speller.element(known.value, self.joined.type)
        return self.speller.spelled(f"{self.joined.type}_{'zero' if known.value == 0 else 'one'}")

    def body(self) -> Iterator[str]:
        for step in self.joined.cut.steps:
            if isinstance(step, Call):
                leaf = step.leaf
                counts = (len(parameter.nodes) for parameter in (*leaf.outputs, *leaf.inputs))
                runs = list(zip(step.arguments, counts, strict=True))
                yield self.call(self.speller.symbol(leaf.name), runs[: len(leaf.outputs)], runs[len(leaf.outputs) :])
            elif function := runtime_function(step, self.joined):
                yield from self._runtime_call(self.speller.spelled(function), step)
            else:
                assert isinstance(step, Operation)
                yield self.set_flag(step.result, LOGIC[step.op].format(*map(self.argument, step.arguments)))

    def _runtime_call(self, function: str, step: Inversion | Operation) -> Iterable[str]:
        if isinstance(step, Inversion):
            return [self.invert(function, step)]
        places = step.arguments
        if step.op is Op.SELECT:
            places = (*places[1:], places[0])  # the flag goes last
        arguments = [self.argument(place) for place in places]
        if step.op is Op.POWER and self.joined.small:
            return self.power(function, step.result, arguments[0], exponent_rows(step.exponent), None)
        if step.op is Op.POWER:
            chain = addition_chain(step.exponent)
            return self.power(function, step.result, arguments[0], chain_rows(chain, ", "), chain.slots)
        if step.op in (Op.FROBENIUS, Op.RESTRICT):
            arguments.append(str(step.degree))
        return [self.operate(function, step, arguments)]

    @abstractmethod
    def argument(self, place: Place, count: int = 1) -> str:
        """How it is passed to a function that reads it."""

    @abstractmethod
    def call(self, kernel: str, outputs: Sequence[Run], inputs: Sequence[Run]) -> str: ...

    @abstractmethod
    def invert(self, function: str, step: Inversion) -> str: ...

    @abstractmethod
    def operate(self, function: str, step: Operation, arguments: Sequence[str]) -> str: ...

    @abstractmethod
    def power(self, function: str, result: Place, base: str, rows: Sequence[str], slots: int | None) -> Iterable[str]:
        """The rows spell an addition chain with so many slots, or else the bytes of the exponent."""

    @abstractmethod
    def set_flag(self, place: Place, value: str) -> str: ...

    @abstractmethod
    def function(self, name: str) -> str: ...
