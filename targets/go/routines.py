"""A routine in Go. Its temporaries are the array `mf_t`, and its flags are `mf_f`.

One that works on the coefficients of its parameter a has them in the array `mf_a_coefficients`.
"""

from collections.abc import Iterator, Sequence

from mumford.compiler.graph.cut import Flag, Inversion, Known, Member, Operation, Place
from mumford.targets.go.spelling import INDENT, head
from mumford.targets.pure.routines import RoutinePrinter, Run
from mumford.targets.pure.spelling import block


def _coefficients(parameter: str) -> str:
    return f"mf_{parameter}_coefficients"


class GoRoutine(RoutinePrinter):
    def argument(self, place: Place, count: int = 1) -> str:
        """An output is passed in the same way."""
        match place:
            case str():
                return self.names[place]
            case Flag(index):
                return f"mf_f[{index}]"
            case Member(parameter, position) if self.joined.cut.in_coefficients:
                return f"&{_coefficients(parameter)}[{position}]"
            case Member(parameter, position):
                member = self.shape(self.parameters[parameter]).member(position)
                return f"&{self.names[parameter]}{member}" if member else self.names[parameter]
            case Known():
                return f"&{self.constant(place)}"
            case int():
                return f"(*[{count}]{self.element})(mf_t[{place}:])" if count > 1 else f"&mf_t[{place}]"

    def call(self, kernel: str, outputs: Sequence[Run], inputs: Sequence[Run]) -> str:
        return f"{kernel}({', '.join(self.argument(*run) for run in (*outputs, *inputs))})"

    def invert(self, function: str, step: Inversion) -> str:
        starts = (step.result, step.source)
        arguments = (f"mf_t[{at}:{at + step.count}]" if step.count > 1 else self.argument(at) for at in starts)
        return f"{function}({', '.join(arguments)})"

    def operate(self, function: str, step: Operation, arguments: Sequence[str]) -> str:
        if isinstance(step.result, Flag):
            return self.set_flag(step.result, f"{function}({', '.join(arguments)})")
        return f"{function}({', '.join([self.argument(step.result), *arguments])})"

    def power(self, function: str, result: Place, base: str, rows: Sequence[str], slots: int | None) -> Iterator[str]:
        yield f"{function}({self.argument(result)}, {base}, []{'uint16' if slots else 'byte'}{{"
        yield from (f"{INDENT}{row}," for row in rows)
        yield f"}}, make([]{self.element}, {slots}))" if slots else "})"

    def set_flag(self, place: Place, value: str) -> str:
        return f"{'*' if isinstance(place, str) else ''}{self.argument(place)} = {value}"

    def function(self, name: str) -> str:
        graph, cut = self.graph, self.joined.cut
        opening = [f"var mf_t [{cut.temporaries}]{self.element}"] if cut.temporaries else []
        opening += [f"var mf_f [{cut.flags}]uint64"] if cut.flags else []
        closing = []
        if cut.in_coefficients:
            (output,) = (parameter.name for parameter in graph.outputs)
            opening += [f"{_coefficients(item.name)} := fe_split({self.names[item.name]})" for item in graph.inputs]
            opening.append(f"var {_coefficients(output)} [{self.joined.field.degree}]{self.element}")
            closing.append(f"fe_join({self.names[output]}, &{_coefficients(output)})")
        outputs = [(self.names[item.name], self.shape(item)) for item in graph.outputs]
        inputs = [(self.names[item.name], self.shape(item)) for item in graph.inputs]
        return block(head(name, outputs, inputs), [*opening, *self.body(), *closing], INDENT)
