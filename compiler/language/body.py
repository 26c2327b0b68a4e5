"""A straight-line body to a graph in single assignment, with calls inlined.

The graph is the body as written: only arithmetic on integer literals is folded. Every formula that the body calls
must be in the namespace already. The size of a call is checked against the limit before it is inlined.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from mumford.compiler.graph.builder import LEAST_LOOPED_POWER, Builder
from mumford.compiler.graph.nodes import SUPPLIED, Op, Parameter, reachable
from mumford.compiler.language.built_in import CHOICES, CONNECTIVES, OF_ELEMENTS, FlagNode
from mumford.compiler.language.constants import Constants, symbols_in
from mumford.compiler.language.formula import Assigned, Formula, Namespace, Operand
from mumford.compiler.language.scope import PRIME_HINT
from mumford.compiler.language.system import System
from mumford.dsl import limits, syntax
from mumford.dsl.diagnostics import MumfordError, Span, did_you_mean, warn
from mumford.dsl.expressions import calculate, exponent_in_p
from mumford.dsl.foreign import bare_number
from mumford.dsl.polynomial import Quotient
from mumford.dsl.syntax import CONDITIONS, Expr, Kind, text_of
from mumford.dsl.tokens import NOT


@dataclass(frozen=True)
class PointNodes:
    system: System
    nodes: tuple[int, ...]


Value = int | FlagNode | PointNodes  # a field element is the index of its node
Result = Value | tuple[Value, ...]

_OPS = {Kind.ADD: Op.ADD, Kind.SUB: Op.SUB, Kind.MUL: Op.MUL, Kind.NEG: Op.NEG}
POWER_IN_P = 64  # operations, as the limit counts them. Any other long power counts one for each bit.

# A header's `constant a` gives its coordinate that very name, which no body can spell, and the constant's value.
# Callers need not know, since every point that fits the header's numbers has the same value there.
CONSTANT = "constant "


class BodyReader:
    def __init__(self, name: str, constants: Constants, namespace: Namespace) -> None:
        self.builder = Builder(name)
        self.namespace = namespace
        self.visible = constants.names
        self.constants = constants  # grows with those of the formulas that are called
        self.values: dict[str, int] = {}
        self.flags: dict[str, int] = {}
        self.points: dict[str, PointNodes] = {}
        self.outputs: dict[str, Operand] = {}
        self.assignments: list[Assigned] = []
        self.size = 0
        self.depth = 0
        self._merged: dict[Formula, dict[str, str]] = {}

    def run(self, inputs: Sequence[Operand], outputs: Sequence[Operand], body: Sequence[syntax.Statement]) -> None:
        """The body has no `return`: see returns.py."""
        for operand in inputs:
            self._read(operand)
        self.outputs = {operand.name: operand for operand in outputs if operand.system}
        for operand in outputs:
            self._fix_constants(operand)
        for statement in body:
            if not isinstance(statement, syntax.Assignment):
                raise MumfordError("`->` belongs in a `coordinates` block", statement.span, "assign with `=`")
            self.assignment(statement)
        for operand in outputs:
            self.builder.output(operand.name, self._written(operand), operand.system.name if operand.system else None)

    def _read(self, operand: Operand) -> None:
        self.builder.span = operand.span
        if operand.is_flag:
            self.flags[operand.name] = self.builder.flag(operand.name)
            return
        read: list[int | None] = []
        for name in operand.coordinates:
            if isinstance(name, str) and name not in self.values:
                self.values[name] = self.builder.label(self.builder.operation(Op.INPUT), name)
                read.append(self.values[name])
            else:
                read.append(None)
        self.builder.inputs.append(
            Parameter(operand.name, tuple(read), operand.system.name if operand.system else None)
        )
        if operand.subfield:
            self.values[operand.name] = self.builder.restrict(self.values[operand.name], operand.subfield)
        if operand.system:
            self._fix_constants(operand)
            self.points[operand.name] = PointNodes(operand.system, self._written(operand))

    def _written(self, operand: Operand) -> tuple[int, ...]:
        """The values that an operand's names have now."""
        if operand.is_flag and operand.name in self.flags:
            return (self.flags[operand.name],)
        if operand.is_flag and operand.name in self.values:
            message = f"the output `{operand.name}` is a flag, and is given an element"
            raise MumfordError(message, operand.span, "a flag comes from a test, such as `a == b` or `is_zero(a)`")
        for name in operand.coordinates:
            if name in self.flags:
                hint = None if operand.system else f"declare it as `{name}: flag`"
                raise MumfordError(f"the output `{name}` is an element, and is given a flag", operand.span, hint)
            if isinstance(name, str) and name not in self.values:
                hint = did_you_mean(name, (assigned.name for assigned in self.assignments))
                if name in self.visible:
                    hint = f"to fix the coordinate to the constant, write `constant {name}`"
                raise MumfordError(f"the output `{name}` is never assigned", operand.span, hint)
        return tuple(self.values[c] if isinstance(c, str) else self.builder.literal(c) for c in operand.coordinates)

    def _fix_constants(self, operand: Operand) -> None:
        for position, symbol in operand.constants.items():
            self.values[str(operand.coordinates[position])] = self.builder.constant(symbol)

    def assignment(self, statement: syntax.Assignment) -> None:
        targets = _unbracketed(statement.targets)
        values: list[Value] = []
        for expr in statement.values:
            result = self._evaluate(expr)
            values.extend(result if isinstance(result, tuple) else [result])
        if len(values) != len(targets):
            hint = "write `_` for a result that is not needed"
            message = f"the left side has {len(targets)} and the right side {len(values)}"
            raise MumfordError(f"each value needs one name, but {message}", statement.span, hint)
        for target, value in zip(targets, values, strict=True):
            if target.kind is Kind.CALL:
                system = self.namespace.system(target, self.constants.family)
                for name, node in zip(target.args, _as_point(value, system, target.span), strict=True):
                    self._assign(_name_of(name), node, statement.span)
            elif isinstance(value, PointNodes):
                self._assign_point(_name_of(target), value, statement.span)
            elif isinstance(value, FlagNode):
                self._assign_flag(_name_of(target), value.node, statement.span)
            else:
                self._assign(_name_of(target), value, statement.span)

    def _assign(self, name: str, node: int, span: Span) -> None:
        self.flags.pop(name, None)
        self.values[name] = self.builder.label(node, name)
        self.assignments.append(Assigned(name, node, span))

    def _assign_flag(self, name: str, node: int, span: Span) -> None:
        self.values.pop(name, None)
        self.flags[name] = self.builder.label(node, name)
        self.assignments.append(Assigned(name, node, span))

    def _assign_point(self, name: str, point: PointNodes, span: Span) -> None:
        output = self.outputs.get(name)
        if output is None or output.system is None:
            self.points[name] = point
            return
        for coordinate, node in zip(output.coordinates, _as_point(point, output.system, span), strict=True):
            if isinstance(coordinate, str):
                self._assign(coordinate, node, span)
            elif self.literal_of(node) != coordinate:
                raise MumfordError(f"`{name}` has a coordinate fixed at {coordinate}, and this point does not", span)
        self._fix_constants(output)

    def element(self, expr: Expr) -> int:
        return _as_element(self._evaluate(expr), expr)

    def _evaluate(self, expr: Expr) -> Result:
        return syntax.fold(expr, self.combine, self._operands)

    def _operands(self, expr: Expr) -> tuple[Expr, ...]:
        """A name that is passed for a point or a flag is not a field value, and is looked up by the call."""
        if expr.kind is not Kind.CALL:
            return syntax.arithmetic_operands(expr)
        return tuple(arg for arg, by_name in zip(expr.args, self._by_name(expr), strict=True) if not by_name)

    def _by_name(self, call: Expr) -> list[bool]:
        callee = self.namespace.find(call.name, call.span)
        if isinstance(callee, System):
            return [False] * len(call.args)
        if isinstance(callee, Formula):
            wanted = [o.is_flag or o.system is not None for o in callee.inputs]
            signature = ", ".join(operand.name for operand in callee.inputs)
        elif call.name in CHOICES:
            wanted, signature = [name == "flag" for name in CHOICES[call.name]], ", ".join(CHOICES[call.name])
        elif built_in := OF_ELEMENTS.get(call.name):
            wanted, signature = [False] * len(built_in.parameters), ", ".join(built_in.parameters)
        elif call.name in NOT:
            wanted, signature = [False], "flag"
        elif call.name in self.values or call.name in self.visible:
            raise MumfordError("an operator is missing here", call.span, f"for a product, write `{call.name}*(...)`")
        else:
            raise self.namespace.unknown("formula", call.name, call.span)
        if len(call.args) != len(wanted):
            count = "1 argument" if len(wanted) == 1 else f"{len(wanted)} arguments"
            raise MumfordError(f"{call.name}({signature}) takes {count}, not {len(call.args)}", call.span)
        return [by_name and arg.kind is Kind.NAME for by_name, arg in zip(wanted, call.args, strict=True)]

    def combine(self, expr: Expr, results: list[Result]) -> Result:
        """The value of one expression, from those of its operands."""
        self.builder.span = expr.span
        if expr.kind is Kind.NAME:
            return self._lookup(expr)
        if expr.kind is Kind.CALL:
            return self._call(expr, results)
        if expr.kind is Kind.TUPLE:
            return tuple(_as_value(result, arg) for result, arg in zip(results, expr.args, strict=True))
        if expr.kind is Kind.RATIO:
            raise MumfordError("a ratio belongs in a `coordinates` block", expr.span)

        if expr.kind in CONDITIONS:
            return self._condition(expr, expr.kind, results)

        nodes = [_as_element(result, arg) for result, arg in zip(results, expr.args, strict=False)]
        numbers = [number for node in nodes if (number := self.literal_of(node)) is not None]
        power = []
        if expr.kind is Kind.POWER:
            exponent = self._exponent(expr)
            if not isinstance(exponent, int) or (abs(exponent) >= LEAST_LOOPED_POWER and self._varies(nodes[0])):
                self._spend(exponent.bit_length() if isinstance(exponent, int) else POWER_IN_P, expr.span)
                return self.builder.looped_power(nodes[0], exponent)
            power = [exponent]
        if expr.kind is Kind.DIV or (power and power[0] < 0):
            # Left unfolded even for literals, so that a divisor which is 0 modulo p is seen when p is known.
            if self.literal_of(nodes[-1]) == 0:
                raise MumfordError("division by zero", expr.span)
        elif len(numbers) == len(nodes):
            self._spend(bool(nodes), expr.span)
            return self.builder.literal(calculate(expr, numbers + [Fraction(n) for n in power]))

        before = len(self.builder.nodes)
        if power:
            result = self.builder.power(nodes[0], power[0])
        elif expr.kind is Kind.DIV:
            inverse = self.builder.invert(nodes[1])
            result = inverse if self.literal_of(nodes[0]) == 1 else self.builder.mul(nodes[0], inverse)
        else:
            result = self.builder.operation(_OPS[expr.kind], *nodes)
        self._spend(len(self.builder.nodes) - before, expr.span)
        return result

    def _varies(self, node: int) -> bool:
        """Whether it depends on an input. A power of anything else is found at build time, and needs no loop."""
        nodes = self.builder.nodes
        return any(nodes[index].op in SUPPLIED for index in reachable(nodes, [node]))

    def _exponent(self, power: Expr) -> int | Quotient:
        exponent = exponent_in_p(power)
        if not isinstance(exponent, int) and any("p" in names for names in (self.values, self.flags, self.visible)):
            hint = "in an exponent `p` is the prime, unless something else has that name, so rename this `p`"
            raise MumfordError("an exponent must be an integer, and here `p` is not one", power.args[1].span, hint)
        return exponent

    def _condition(self, expr: Expr, kind: Kind, results: Sequence[Result]) -> FlagNode:
        self._spend(1, expr.span)
        builder, operands = self.builder, list(zip(results, expr.args, strict=True))
        if kind in CONNECTIVES:
            return FlagNode(builder.operation(CONNECTIVES[kind], *(_as_flag(*operand) for operand in operands)))
        if any(isinstance(result, FlagNode) for result in results):
            differ = builder.operation(Op.XOR, *(self._compared_flag(*operand) for operand in operands))
            return FlagNode(differ if kind is Kind.DIFFERENT else builder.operation(Op.NOT, differ))
        left, right = (_as_element(*operand) for operand in operands)
        same = builder.operation(Op.IS_ZERO, left if self.literal_of(right) == 0 else builder.sub(left, right))
        return FlagNode(same if kind is Kind.SAME else builder.operation(Op.NOT, same))

    def _compared_flag(self, result: Result, expr: Expr) -> int:
        """A flag can be compared with 0 or 1 too, as in `sgn0(y) == 1`."""
        if isinstance(result, int) and (number := self.literal_of(result)) in (0, 1):
            return self.builder.operation(Op.TRUE if number else Op.FALSE)
        return _as_flag(result, expr)

    def literal_of(self, node: int) -> Fraction | None:
        return self.builder.nodes[node].value

    def _spend(self, operations: int, span: Span) -> None:
        self.size += operations
        if self.size > limits.OPERATIONS:
            message = f"`{self.builder.name}` has more operations and calls than the limit of {limits.OPERATIONS:,}"
            raise MumfordError(message, span)

    def _lookup(self, expr: Expr) -> Value:
        if expr.name in self.values:
            return self.values[expr.name]
        # An input flag leaves its name to a constant, except as the flag of a select or of a call.
        if expr.name in self.visible and (expr.name not in self.flags or self._is_input_flag(expr.name)):
            return self.builder.constant(expr.name)
        if expr.name in self.flags:
            return FlagNode(self.flags[expr.name])
        if expr.name in self.points or expr.name in self.outputs:
            return self._point(expr)
        hint = did_you_mean(expr.name, [*self.visible, *self.values, *self.flags])
        fallback = f"assign it first, or declare it with `constant {expr.name}`"
        if expr.name == "i":
            fallback += ', or adjoin it with --extension "i^2 + 1"'
        elif expr.name == "p":
            fallback = PRIME_HINT
        elif expr.name in NOT:
            fallback = f"to negate what follows, write `{expr.name}(...)`"
        raise bare_number(expr.span) or MumfordError(f"`{expr.name}` is not defined", expr.span, hint or fallback)

    def _is_input_flag(self, name: str) -> bool:
        return self.builder.nodes[self.flags[name]].op is Op.FLAG

    def _point(self, expr: Expr) -> PointNodes:
        output = self.outputs.get(expr.name)
        if output and output.system:
            if any(isinstance(name, str) and name not in self.values for name in output.coordinates):
                raise MumfordError(f"`{expr.name}` is not defined yet", expr.span, "assign it before it is read")
            return PointNodes(output.system, self._written(output))
        if expr.name not in self.points:
            raise MumfordError(f"there is no point `{expr.name}`", expr.span, did_you_mean(expr.name, self.points))
        return self.points[expr.name]

    def _flag(self, expr: Expr, evaluated: Iterator[Result]) -> int:
        """An argument that must be a flag. Any but a name is the next of `evaluated`."""
        if expr.kind is not Kind.NAME:
            return _as_flag(next(evaluated), expr)
        if expr.name not in self.flags:
            raise _no_flag(expr)
        return self.flags[expr.name]

    def _call(self, call: Expr, results: list[Result]) -> Result:
        callee = self.namespace.find(call.name, call.span)
        if isinstance(callee, System):
            self.namespace.system(call, self.constants.family)
            return PointNodes(callee, tuple(_as_element(r, arg) for r, arg in zip(results, call.args, strict=True)))
        if not isinstance(callee, Formula):
            return self._built_in(call, results)

        evaluated = iter(results)
        arguments: list[tuple[int, ...]] = []
        for operand, arg, by_name in zip(callee.inputs, call.args, self._by_name(call), strict=True):
            if operand.is_flag:
                arguments.append((self._flag(arg, evaluated),))
            elif operand.system:
                arguments.append(_as_point(self._point(arg) if by_name else next(evaluated), operand.system, arg.span))
            else:
                arguments.append((_as_element(next(evaluated), arg),))
                self._doubt_subfield(callee, operand, arguments[-1][0], arg.span)
        self.check_fixed_and_shared(callee, call, arguments)

        # Statements such as `t = 1` are no operations, but copies of them must not pile up without end.
        self._spend(1 + max(callee.size, len(callee.graph.nodes) // 8), call.span)
        self.depth = max(self.depth, 1 + callee.depth)
        if self.depth > limits.NESTING:
            raise MumfordError(f"calls nest deeper than the limit of {limits.NESTING}", call.span)
        outputs = self.inline(callee, arguments, self._symbols(callee, call.span))
        values = [_value_of(*output) for output in zip(callee.outputs, outputs, strict=True)]
        return values[0] if len(values) == 1 else tuple(values)

    def _built_in(self, call: Expr, results: list[Result]) -> Result:
        if call.name in NOT:
            return self._condition(call, Kind.NOT, results)
        if call.name in CHOICES:
            return self._choose(call, iter(results))
        self._spend(1, call.span)
        nodes = (_as_element(result, arg) for result, arg in zip(results, call.args, strict=True))
        return OF_ELEMENTS[call.name].build(self.builder, *nodes)

    def _doubt_subfield(self, callee: Formula, operand: Operand, argument: int, span: Span) -> None:
        """An argument that comes from a whole input is cut short. A conjugate on the way may make it a norm, though."""
        extension, degree = self.namespace.extension, operand.subfield
        if extension is None or degree is None or degree % extension.degree == 0:
            return
        reached, is_whole = {argument}, False
        for index in range(argument, -1, -1):
            node = self.builder.nodes[index]
            if index not in reached or (node.op is Op.RESTRICT and degree % node.degree == 0):
                continue
            if node.op in (Op.CONJUGATE, Op.FROBENIUS):
                return
            is_whole |= node.op is Op.INPUT
            reached.update(node.args)
        if is_whole:
            message = f"`{callee.name}` reads only the part of this that lies in the subfield of its `{operand.name}`"
            warn(message, span, "check the order of the arguments, or declare the subfield of your own input too")

    def inline(
        self, callee: Formula, arguments: list[tuple[int, ...]], symbols: dict[str, str]
    ) -> list[tuple[int, ...]]:
        return self.builder.inline(callee.graph, arguments, symbols)

    def _symbols(self, callee: Formula, span: Span) -> dict[str, str]:
        """Take on the callee's constants and assumptions."""
        if callee not in self._merged:
            self._merged[callee] = {}
            if symbols_in(callee.graph) or callee.constants.assumptions or self.constants.family is None:
                self.constants, self._merged[callee] = self.constants.merge(callee.constants, span)
        return self._merged[callee]

    def check_fixed_and_shared(self, callee: Formula, call: Expr, arguments: Sequence[Sequence[int]]) -> None:
        first_use: dict[str, int] = {}
        for operand, arg, nodes in zip(callee.inputs, call.args, arguments, strict=True):
            for position, (name, node) in enumerate(zip(operand.coordinates, nodes, strict=True)):
                if operand.system is None or position in operand.constants:
                    continue
                needs = f"`{callee.name}` needs the {operand.system.coordinates[position]} of this point to be"
                if isinstance(name, Fraction):
                    if self.literal_of(node) != name:
                        raise MumfordError(f"{needs} {name}", arg.span)
                elif (first := first_use.setdefault(name, node)) != node and (
                    self.literal_of(node) is None or self.literal_of(node) != self.literal_of(first)
                ):
                    raise MumfordError(f"{needs} the one that an earlier point has", arg.span)

    def _choose(self, call: Expr, evaluated: Iterator[Result]) -> Result:
        args = dict(zip(CHOICES[call.name], call.args, strict=True))
        choices: list[Value] = []
        for name, arg in args.items():
            if name == "flag":
                flag = self._flag(arg, evaluated)
            else:
                choices.append(_as_value(next(evaluated), arg))
        a, b = choices
        chosen: list[Value] = []
        for if_clear, if_set in [(a, b), (b, a)] if call.name == "swap" else [(a, b)]:
            if isinstance(if_clear, PointNodes):
                pairs = zip(if_clear.nodes, _as_point(if_set, if_clear.system, call.span), strict=True)
                chosen.append(PointNodes(if_clear.system, tuple(self._select(flag, *pair, call) for pair in pairs)))
            elif isinstance(if_clear, FlagNode):
                chosen.append(self._select_flag(flag, if_clear.node, _as_flag(if_set, args["b"]), call))
            else:
                chosen.append(self._select(flag, if_clear, _as_element(if_set, args["b"]), call))
        return chosen[0] if len(chosen) == 1 else tuple(chosen)

    def _select(self, flag: int, if_clear: int, if_set: int, call: Expr) -> int:
        self._spend(1, call.span)
        return self.builder.select(flag, if_clear, if_set)

    def _select_flag(self, flag: int, if_clear: int, if_set: int, call: Expr) -> FlagNode:
        self._spend(3, call.span)
        change = self.builder.operation(Op.AND, flag, self.builder.operation(Op.XOR, if_clear, if_set))
        return FlagNode(self.builder.operation(Op.XOR, if_clear, change))


def _value_of(operand: Operand, nodes: tuple[int, ...]) -> Value:
    if operand.system:
        return PointNodes(operand.system, nodes)
    return FlagNode(nodes[0]) if operand.is_flag else nodes[0]


def _unbracketed(exprs: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return exprs[0].args if len(exprs) == 1 and exprs[0].kind is Kind.TUPLE else exprs


def _name_of(target: Expr) -> str:
    if target.kind is not Kind.NAME:
        hint = "end each statement with `;` or a new line"
        raise MumfordError("only a name can be assigned", target.span, hint)
    return target.name


def _as_value(result: Result, expr: Expr) -> Value:
    if isinstance(result, tuple):
        raise MumfordError(f"this is {len(result)} values, where one is needed", expr.span)
    return result


def _as_element(result: Result, expr: Expr) -> int:
    if isinstance(result, int):
        return result
    if isinstance(_as_value(result, expr), FlagNode):
        hint = f"to make it 0 or 1, write `select({text_of(expr.span)}, 0, 1)`"
        raise MumfordError(f"`{text_of(expr.span)}` is a flag, where a field element is needed", expr.span, hint)
    hint = "compute with its coordinates, or call a formula"
    raise MumfordError(f"`{text_of(expr.span)}` is a point, where a field element is needed", expr.span, hint)


def _as_flag(result: Result, expr: Expr) -> int:
    if not isinstance(result, FlagNode):
        raise _no_flag(expr)
    return result.node


def _no_flag(expr: Expr) -> MumfordError:
    hint = "compute one, as with `a == b`, or declare one among the inputs, as `bit: flag`"
    return MumfordError("expected a flag", expr.span, hint)


def _as_point(result: Result, system: System, span: Span) -> tuple[int, ...]:
    if not isinstance(result, PointNodes):
        raise MumfordError(f"expected one point, in the coordinates {system}", span)
    if not result.system.means_the_same_as(system):
        message = f"expected a point in the coordinates {system}, and not {result.system}"
        raise MumfordError(message, span, f"they are defined at {system.span} and at {result.system.span}")
    return result.nodes
