"""Reading a formula's `computes` and `given` clauses.

Each right side becomes a sum of terms: `2*P - phi(Q)` is 2 times P, and -1 times Q after the map phi. Only
`given degree(Q) = ...` is of another kind, and becomes a number for each setting of the flags. What is said of
field elements is read in meanings.py.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from mumford.compiler.language.formula import Degree, Map, Namespace, Operand, Term
from mumford.compiler.language.meanings import Meaning, members, read_meaning
from mumford.dsl import limits, syntax
from mumford.dsl.diagnostics import MumfordError, did_you_mean
from mumford.dsl.expressions import integer
from mumford.dsl.polynomial import ZERO, Quotient, check_bits
from mumford.dsl.syntax import Expr, Kind, text_of

Terms = tuple[Term, ...]

SOME_POINT = "some_point"  # in `computes`, it says only that an output is on the curve


class Claims:
    """The `computes` and `given` clauses, as integer combinations of the input points."""

    def __init__(
        self,
        block: syntax.Formula,
        inputs: Sequence[Operand],
        outputs: Sequence[Operand],
        namespace: Namespace,
        constants: Sequence[str],
    ) -> None:
        self.namespace = namespace
        self.points = [operand.name for operand in inputs if operand.system]
        self.flags = [operand.name for operand in inputs if operand.is_flag]
        self.maps: list[Map] = []
        self.given: dict[str, Terms] = {}
        self.degrees: dict[str, tuple[Degree, ...]] = {}
        self.computes: dict[str, Terms] = {}
        self.on_curve: list[str] = []
        self.given_elements: list[Meaning] = []
        self.computed_elements: list[Meaning] = []

        given = [e for clause in block.clauses if isinstance(clause, syntax.Given) for e in clause.equations]
        elements = [operand.name for operand in inputs if not (operand.system or operand.is_flag)]
        of_elements = [equation for equation in given if _is_about(equation, elements, self.points)]
        for equation in of_elements:
            left = _without(elements, self.given_elements)
            self.given_elements.append(read_meaning(equation, left, "a field input", constants))
        combinations = [equation for equation in given if not _is_degree(equation.left) and equation not in of_elements]
        for equation in combinations:
            name = _subject(equation.left, self._undescribed(), "an input point")
            self.given[name] = self._terms(equation.right)
        highest = {operand.name: operand.system.degree for operand in inputs if operand.system}
        for equation in (equation for equation in given if _is_degree(equation.left)):
            name = _subject(equation.left.args[0], self._undescribed(), "an input point")
            self.degrees[name] = self._degrees(equation.right, highest[name])
        for equation in combinations:
            if any(term.point in self.given or _leaves_curve(term) for term in self.given[equation.left.name]):
                raise MumfordError("a `given` point is a combination of points that are not `given`", equation.span)

        computes = [e for clause in block.clauses if isinstance(clause, syntax.Computes) for e in clause.equations]
        output_points = [operand.name for operand in outputs if operand.system]
        elements = [operand.name for operand in outputs if not (operand.system or operand.is_flag)]
        for equation in computes:
            left = _without(elements, self.computed_elements)
            if _is_about(equation, elements, output_points) and not self._names_a_point(equation.right, constants):
                self.computed_elements.append(read_meaning(equation, left, "a field output", constants))
                continue
            described = [*self.computes, *self.on_curve]
            if equation.right.kind is Kind.NAME and equation.right.name == SOME_POINT and SOME_POINT not in self.points:
                name = _subject(equation.left, [o for o in output_points if o not in described], "an output point")
                _require_faithful(next(o for o in outputs if o.system and o.name == name), equation)
                self.on_curve.append(name)
                continue
            name = _subject(equation.left, [o for o in output_points + left if o not in described], "an output")
            terms = self._terms(equation.right)
            if any(_leaves_curve(term) for term in terms) and len({term.maps for term in terms}) > 1:
                raise MumfordError("a map onto another curve must apply to the whole combination", equation.span)
            if name in output_points:
                self.computes[name] = terms
            elif terms:
                hint = f"give it a coordinate system, as in `{name}: Jacobian(X3, Y3, Z3)`"
                raise MumfordError(f"`{name}` is a field element, so it cannot be a point", equation.span, hint)
            else:
                self.computed_elements.append(Meaning((name,), (Quotient(ZERO),), is_ratio=False))
        for operand in outputs:
            if operand.system and operand.name not in (*self.computes, *self.on_curve):
                hint = f"add a clause such as `computes {operand.name} = {' + '.join(self.points[:2]) or SOME_POINT}`"
                raise MumfordError(f"nothing says which point `{operand.name}` is", operand.span, hint)

        self.text = ", ".join(text_of(equation.span) for equation in computes)
        if given and (computes or given != of_elements):  # a meaning alone leaves nothing to check
            self.text += ", given " + ", ".join(text_of(equation.span) for equation in given)

    def _names_a_point(self, root: Expr, constants: Sequence[str]) -> bool:
        return any(expr.name in self.points and expr.name not in constants for expr in syntax.walk(root))

    def _undescribed(self) -> list[str]:
        return [point for point in self.points if point not in self.given and point not in self.degrees]

    def _degrees(self, expr: Expr, highest: int) -> tuple[Degree, ...]:
        if expr.kind is Kind.NUMBER and integer(expr) <= highest:
            return (Degree(integer(expr)),)
        if expr.kind is Kind.CALL and expr.name == "select" and len(expr.args) == 3:
            flag, *choices = expr.args
            if flag.kind is Kind.NAME and flag.name in self.flags:
                cases = [(case, bit) for bit, choice in enumerate(choices) for case in self._degrees(choice, highest)]
                return tuple(replace(case, when=(*case.when, (flag.name, bit))) for case, bit in cases)
        hint = "a flag can choose between two, as in `select(low, 2, 1)`"
        raise MumfordError(f"expected a degree from 0 to {highest}", expr.span, hint)

    def _terms(self, root: Expr) -> Terms:
        def operands(expr: Expr) -> tuple[Expr, ...]:
            if expr.kind is Kind.CALL and expr.name == "select":
                return expr.args[1:]
            return () if expr.kind is Kind.POWER else expr.args

        return _as_terms(syntax.fold(root, self._combine, operands), root)

    def _combine(self, expr: Expr, values: list[int | Terms]) -> int | Terms:
        match expr.kind, values:
            case Kind.NUMBER | Kind.POWER, _:
                return integer(expr)
            case Kind.NAME, _ if expr.name in self.points:
                return (Term(1, expr.name),)
            case Kind.NAME, _:
                hint = (
                    did_you_mean(expr.name, self.points) or f"the input points are {', '.join(self.points) or 'none'}"
                )
                raise MumfordError(f"`{expr.name}` is not an input point", expr.span, hint)
            case Kind.NEG, [value]:
                return _times(-1, value, expr)
            case (Kind.MUL, [int(factor), value]) | (Kind.MUL, [value, int(factor)]):
                return _times(factor, value, expr)
            case Kind.ADD | Kind.SUB, [int(a), int(b)]:
                return a + b if expr.kind is Kind.ADD else a - b
            case Kind.ADD | Kind.SUB, [a, b]:
                second = _times(1 if expr.kind is Kind.ADD else -1, b, expr)
                return _collected(_as_terms(a, expr.args[0]) + _as_terms(second, expr.args[1]), expr)
            case Kind.CALL, [_, _] if expr.name == "select" and expr.args[0].name in self.flags:
                flag = expr.args[0].name
                cases = [(term, bit) for bit, value in enumerate(values) for term in _as_terms(value, expr)]
                return _collected([replace(term, when=(*term.when, (flag, bit))) for term, bit in cases], expr)
            case Kind.CALL, [value] if isinstance(found := self.namespace.find(expr.name, expr.span), Map):
                self.maps.append(found)
                terms = _as_terms(value, expr)
                if any(_leaves_curve(term) or (found.onto and term.maps) for term in terms):
                    raise MumfordError("a map onto another curve cannot be composed with other maps", expr.span)
                return tuple(replace(term, maps=(*term.maps, found)) for term in terms)
        raise _not_a_combination(expr)


def _require_faithful(output: Operand, equation: syntax.Equation) -> None:
    if output.system and not output.system.is_faithful:
        message = f"`{SOME_POINT}` needs coordinates that determine the point, and those of {output.system} do not"
        raise MumfordError(message, equation.span)


def _not_a_combination(expr: Expr) -> MumfordError:
    hint = "write something like `2*P + Q`, `phi(P)` for a declared map, or `select(bit, P, Q)`"
    return MumfordError("this is not an integer combination of the input points", expr.span, hint)


def _is_about(equation: syntax.Equation, elements: Sequence[str], points: Sequence[str]) -> bool:
    """Whether its subject is field elements, and not a point."""
    subject = equation.left
    return len(members(subject)) > 1 or (subject.kind is Kind.NAME and subject.name in set(elements) - set(points))


def _without(elements: Sequence[str], described: Sequence[Meaning]) -> list[str]:
    return [name for name in elements if not any(name in meaning.names for meaning in described)]


def _is_degree(expr: Expr) -> bool:
    return expr.kind is Kind.CALL and expr.name == "degree" and len(expr.args) == 1


def _subject(expr: Expr, allowed: Collection[str], what: str) -> str:
    if expr.kind is not Kind.NAME or expr.name not in allowed:
        hint = f"here that can be {', '.join(allowed)}" if allowed else None
        raise MumfordError(f"expected {what} that has not been described yet", expr.span, hint)
    return expr.name


def _leaves_curve(term: Term) -> bool:
    return any(step.onto for step in term.maps)


def _as_terms(value: int | Terms, expr: Expr) -> Terms:
    if isinstance(value, tuple):
        return value
    if value != 0:
        raise _not_a_combination(expr)
    return ()


def _times(factor: int, value: int | Terms, expr: Expr) -> int | Terms:
    if isinstance(value, tuple):
        return _collected([replace(term, coefficient=factor * term.coefficient) for term in value], expr)
    check_bits((factor * value).bit_length(), expr.span)
    return factor * value


def _collected(terms: Sequence[Term], expr: Expr) -> Terms:
    totals: dict[Term, int] = {}
    for term in terms:
        unit = replace(term, coefficient=1)
        totals[unit] = totals.get(unit, 0) + term.coefficient
        check_bits(totals[unit].bit_length(), expr.span)
    if len(totals) > limits.NAMES:
        raise MumfordError(f"this has more terms than the limit of {limits.NAMES}", expr.span)
    return tuple(replace(unit, coefficient=total) for unit, total in totals.items() if total)
