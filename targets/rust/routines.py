"""A routine in Rust. Every place is a variable, which a later `let` may hide.

A temporary is `mf_t0`, and a flag `mf_f0`. In a small library, element 0 of the output R is `mf_R_0` until the end.
"""

from collections.abc import Iterator, Sequence

from mumford.compiler.graph.cut import Flag, Inversion, Known, Member, Operation, Place
from mumford.compiler.graph.nodes import Op
from mumford.targets.pure.routines import RoutinePrinter, Run
from mumford.targets.pure.spelling import block
from mumford.targets.rust.spelling import INDENT, assembled, head, tuple_of


class RustRoutine(RoutinePrinter):
    def _variable(self, place: Place, count: int = 1) -> str:
        """For several temporaries, an array of them, which is also the pattern that defines them."""
        match place:
            case str():
                return self.names[place]
            case Flag(index):
                return f"mf_f{index}"
            case Member(parameter, position):
                return f"mf_{parameter}_{position}"
            case Known():
                return self.constant(place)
            case int():
                temporaries = ", ".join(f"mf_t{place + offset}" for offset in range(count))
                return f"[{temporaries}]" if count > 1 else temporaries

    def argument(self, place: Place, count: int = 1) -> str:
        if isinstance(place, str | Flag):
            return self._variable(place)
        if isinstance(place, Member) and (parameter := self.parameters[place.parameter]) in self.graph.inputs:
            name, position = self.names[place.parameter], place.position
            member = f"[{position}]" if self.joined.cut.in_coefficients else self.shape(parameter).member(position)
            return f"&{name}{member}" if member else name
        return f"&{self._variable(place, count)}"

    def call(self, kernel: str, outputs: Sequence[Run], inputs: Sequence[Run]) -> str:
        results = tuple_of([self._variable(*run) for run in outputs])
        return f"let {results} = {kernel}({', '.join(self.argument(*run) for run in inputs)});"

    def invert(self, function: str, step: Inversion) -> str:
        return self.call(function, [(step.result, step.count)], [(step.source, step.count)])

    def operate(self, function: str, step: Operation, arguments: Sequence[str]) -> str:
        result = self._variable(step.result)
        return f"let {f'({result}, _)' if step.op is Op.SQRT else result} = {function}({', '.join(arguments)});"

    def power(self, function: str, result: Place, base: str, rows: Sequence[str], slots: int | None) -> Iterator[str]:
        yield f"let {self._variable(result)} = {function}{f'::<{slots}>' if slots else ''}({base}, &["
        yield from (f"{INDENT}{row}," for row in rows)
        yield "]);"

    def set_flag(self, place: Place, value: str) -> str:
        return f"let {self._variable(place)} = {value};"

    def _opening(self) -> Iterator[str]:
        if self.joined.cut.in_coefficients:
            for name in (self.names[parameter.name] for parameter in self.graph.inputs):
                yield f"let {name} = {self.speller.spelled('fe_split')}({name});"

    def _closing(self) -> Iterator[str]:
        """Puts together the outputs that were computed element by element."""
        in_coefficients = self.joined.cut.in_coefficients
        for output in self.graph.outputs:
            if self.joined.small and not self.graph.is_flag(output):
                count = self.joined.field.degree if in_coefficients else len(output.nodes)
                elements = [self._variable(Member(output.name, position)) for position in range(count)]
                if in_coefficients:
                    elements = [f"{self.speller.spelled('fe_join')}(&[{', '.join(elements)}])"]
                yield from assembled(self.names[output.name], self.shape(output), elements)
        yield tuple_of([self.names[output.name] for output in self.graph.outputs])

    def function(self, name: str) -> str:
        unread = self.joined.unread
        inputs = [("_" if item in unread else self.names[item.name], self.shape(item)) for item in self.graph.inputs]
        signature = head(name, inputs, map(self.shape, self.graph.outputs))
        return block(signature, [*self._opening(), *self.body(), *self._closing()], INDENT)
