"""The constants that a formula can see, the conditions on them, and how they get their values at build time.

For `curve y^2 = x^3 + A*x^2 + x` and `constant a24 = (A + 2)/4`, the actual curve gives A by its coefficient of
x^2, the definition then gives a24, and `bind` puts that value into the graph.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

from mumford.compiler.algebra.equations import Condition, Unsolvable, solve, solving_order
from mumford.compiler.algebra.field import Element, Field
from mumford.compiler.algebra.tower import Tower
from mumford.compiler.graph.cost import Known, when_known
from mumford.compiler.graph.evaluate import NoInteger, exponent_of, recompute
from mumford.compiler.graph.nodes import FLAGS, Graph, Node, Op
from mumford.compiler.groups.family import Family
from mumford.compiler.groups.group import Group, Match, NotInFamily, Point
from mumford.compiler.language.scope import expand_over, variable_among
from mumford.compiler.language.searches import TESTS, NotFound, Search
from mumford.dsl import limits, syntax
from mumford.dsl.diagnostics import MumfordError, Source, Span
from mumford.dsl.expressions import difference, expand
from mumford.dsl.parser import parse_lone_expression
from mumford.dsl.polynomial import ZERO, Polynomial, Quotient
from mumford.dsl.syntax import Kind, text_of

Values = Mapping[str, Fraction | Element]
_Matches = dict[Condition, tuple[str, Match]]  # with the symbol that stands in the condition for the curve's value


class Mismatch(MumfordError):
    """A formula does not apply to the curve, or to the constants, that it was given."""


@dataclass(frozen=True)
class Adjunction(Condition):
    """Defines a constant as a variable of the extension. In any other field it is some root of the same polynomial."""

    variable: str = ""


@dataclass(frozen=True, eq=False)
class Constants:
    family: Family | None = None
    names: tuple[str, ...] = ()  # each after those that its definition uses
    conditions: tuple[Condition, ...] = ()  # definitions and assumptions
    searches: tuple[Search, ...] = ()  # no condition and no other search uses what one finds

    @property
    def assumptions(self) -> tuple[Condition, ...]:
        return tuple(condition for condition in self.conditions if not condition.is_definition)

    @property
    def adjoined(self) -> dict[str, str]:
        """The variable of the extension that each such constant is."""
        return {c.determines[0]: c.variable for c in self.conditions if isinstance(c, Adjunction)}

    @staticmethod
    def of_field(field: Field) -> "Constants":
        """Its variables."""
        conditions: list[Condition] = []
        for text in field.written_polynomials if isinstance(field, Tower) else ():
            polynomial = parse_lone_expression(Source("the extension", text))
            variable = list(field.variables)[len(conditions)]
            value = expand(polynomial, lambda name: Polynomial.variable(name.name))
            conditions.append(Adjunction(value, polynomial.span, (variable,), is_definition=True, variable=variable))
        return Constants(None, tuple(field.variables), tuple(conditions))

    def declare(self, line: syntax.Constant | syntax.Assume) -> "Constants":
        """These constants, with one more `constant` or `assume` line."""
        names, conditions = list(self.names), list(self.conditions)
        for name in line.names if isinstance(line, syntax.Constant) else ():
            if name.text in self.adjoined:
                return self._hiding(name.text).declare(line)
            if name.text in names:
                hint = f"to restrict it, write `assume {name.text} = ...`"
                raise MumfordError(f"the constant `{name.text}` is declared already", name.span, hint)
            names.append(name.text)
            _check_size(names, name.span)
        if search := self._search_in(line):
            return replace(self, names=tuple(names), searches=(*self.searches, search))
        for equation in line.equations:
            value = difference(equation, lambda expr: variable_among(expr, names))
            self._refuse_found(value.names, equation.span)
            if isinstance(line, syntax.Constant):
                conditions.append(Condition(value, equation.span, tuple(names[len(self.names) :]), is_definition=True))
            else:
                alone = (equation.left.name,) if equation.left.kind is Kind.NAME else ()
                conditions.append(Condition(value, equation.span, alone))
            _check_size(conditions, equation.span)
        return replace(self, names=tuple(names), conditions=tuple(conditions))

    def _search_in(self, line: syntax.Constant | syntax.Assume) -> Search | None:
        """If the line is `constant Z = find_z_sswu(a, b)`, or the like."""
        if not isinstance(line, syntax.Constant) or len(line.names) != 1 or len(line.equations) != 1:
            return None
        name, call = line.names[0].text, line.equations[0].right
        if line.equations[0].left.name != name or call.kind is not Kind.CALL or call.name not in TESTS:
            return None
        test = TESTS[call.name]
        if len(call.args) != len(test.parameters):
            raise MumfordError(f"expected {call.name}({', '.join(test.parameters)})", call.span)
        search = Search(name, test, tuple(expand_over(arg, self.names) for arg in call.args), call.span)
        self._refuse_found(search.needs, call.span)
        return search

    def _refuse_found(self, used: Collection[str], span: Span) -> None:
        for search in (search for search in self.searches if search.name in used):
            hint = "compute with it in the body, where arithmetic on constants is free"
            raise MumfordError(f"`{search.name}` is found by a search, so only a body can use it", span, hint)

    def _hiding(self, name: str) -> "Constants":
        """With a variable of the extension under another name, so that it yields to the user's own constant."""
        hidden = name
        while hidden in self.names:
            hidden += "'"
        names = tuple(hidden if other == name else other for other in self.names)
        conditions = tuple(condition.rename({name: hidden}) for condition in self.conditions)
        searches = tuple(search.rename({name: hidden}) for search in self.searches)
        return Constants(self.family, names, conditions, searches)

    def keeping(self, used: Iterable[str]) -> "Constants":
        """Without the declared constants that neither `used` nor an assumption needs."""
        needed = {*used, *(self.family.constants if self.family else ())}
        needed.update(name for condition in self.assumptions for name in condition.names)
        searches = tuple(search for search in self.searches if search.name in needed)
        needed.update(name for search in searches for name in search.needs)
        for condition in reversed(self.conditions):
            if condition.is_definition and needed.intersection(condition.determines):
                needed.update(condition.names)
        conditions = (c for c in self.conditions if not c.is_definition or needed.intersection(c.determines))
        return Constants(self.family, tuple(name for name in self.names if name in needed), tuple(conditions), searches)

    def merge(self, other: "Constants", span: Span) -> tuple["Constants", dict[str, str]]:
        """Take in the constants and assumptions of something defined elsewhere. Also returns their new names.

        Constants with one name and one definition are the same. Two curves are matched by coefficient.
        """
        ours, theirs = self.family, other.family
        foreign = theirs if ours and theirs and ours.equations != theirs.equations else None
        names, symbols = list(self.names), dict[str, str]()
        for name in other.names:
            same = name in self.names and self._definition(name, {}) == other._definition(name, symbols)
            if same and self.family and foreign:
                same = name not in self.family.constants and name not in foreign.constants
            symbols[name] = name
            if not same:
                while symbols[name] in names or (symbols[name] != name and symbols[name] in other.names):
                    symbols[name] += "'"
                names.append(symbols[name])

        incoming = [condition.rename(symbols) for condition in other.conditions]
        if self.family and foreign:
            incoming = [*_equal_coefficients(self.family, foreign, symbols, span), *incoming]
        present = {condition.value for condition in self.conditions}
        conditions = (*self.conditions, *(condition for condition in incoming if condition.value not in present))
        _check_size(max(names, conditions, key=len), span)
        searches = tuple(dict.fromkeys([*self.searches, *(search.rename(symbols) for search in other.searches)]))
        return Constants(self.family or other.family, tuple(names), conditions, searches), symbols

    def _definition(self, name: str, symbols: Mapping[str, str]) -> list[Quotient | Search]:
        values = (c.value.rename(symbols) for c in self.conditions if c.is_definition and name in c.determines)
        return [*values, *(search.rename(symbols) for search in self.searches if search.name == name)]

    def solve(
        self, field: Field, curve: Group[Point] | None = None, values: Values | None = None
    ) -> dict[str, Element]:
        """Every constant that the curve and the values determine. Raises Mismatch if they break a condition."""
        known = {name: field.of(value) for name, value in (values or {}).items() if name in self.names}
        known = self._variables_in(field) | known
        matches = self._matches(curve) if curve else {}
        unknowns = tuple(name for name in self.names if name not in known)
        steps = solving_order((*matches, *self.conditions), unknowns, may_choose=False)
        of_curve = {symbol: match.value for symbol, match in matches.values()}
        try:
            solution = solve(steps, known | of_curve, field)
        except Unsolvable as error:
            raise self._blame(error.condition, matches, field) from None
        return self.with_found({name: value for name, value in solution.items() if name not in of_curve}, field, known)

    def with_found(
        self, values: Mapping[str, Element], field: Field, given: Collection[str] = ()
    ) -> dict[str, Element]:
        """With what each search finds from these values, unless that is one of the `given`. Raises Mismatch."""
        found = dict(values)
        for search in (search for search in self.searches if search.needs <= values.keys()):
            try:
                found[search.name] = search.value(field, values, values[search.name] if search.name in given else None)
            except NotFound as error:
                raise Mismatch(error.message, error.span, error.hint) from None
        return found

    def _variables_in(self, field: Field) -> dict[str, Element]:
        """The constants that are its variables. So is one of the same name that nothing else would give a value."""
        variables = field.variables
        settled = {name for condition in self.conditions for name in condition.determines}
        settled.update(self.family.constants if self.family else ())
        meant = {name: name for name in self.names if name not in settled} | self.adjoined
        return {name: variables[variable] for name, variable in meant.items() if variable in variables}

    @staticmethod
    def _blame(failed: Condition, matches: _Matches, field: Field) -> Mismatch:
        if failed in matches:
            _, match = matches[failed]
            cause = f"{match.place} is {field.show(match.value)}"
            return Mismatch(f"the curve does not have this form: {cause}", failed.span)
        if failed.is_definition:
            hint = "it has no root, divides by zero, or disagrees with a value that was given"
            return Mismatch(f"`{text_of(failed.span)}` cannot be met modulo p", failed.span, hint)
        return Mismatch(f"the assumption `{text_of(failed.span)}` does not hold", failed.span)

    def _matches(self, curve: Group[Point]) -> _Matches:
        """The conditions under which the family's member is this curve.

        A polynomial has rational coefficients, so each of the curve's values is a symbol, which no file can spell.
        """
        if self.family is None:
            return {}
        try:
            matches = curve.matches(self.family)
        except NotInFamily as error:
            raise Mismatch(str(error), self.family.span) from None
        conditions: _Matches = {}
        for position, match in enumerate(matches):
            symbol = f"value {position}"
            gap = match.written - Quotient(Polynomial.variable(symbol))
            conditions[Condition(gap, self.family.span)] = symbol, match
        return conditions

    def choose(self, field: Field, rng: Random, known: Mapping[str, Element] | None = None) -> dict[str, Element]:
        """Random values for the rest that meet every condition. Raises Unsolvable if this draw has none."""
        known = known or {}
        unknowns = tuple(name for name in self.names if name not in known)
        return self.with_found(solve(solving_order(self.conditions, unknowns), known, field, rng), field, known)

    def bind(
        self,
        graph: Graph,
        field: Field,
        curve: Group[Point] | None = None,
        values: Values | None = None,
        may_invert_zero: bool = False,
    ) -> Graph:
        """The graph with a LITERAL for every value that is known at build time."""
        constants = self.solve(field, curve, values)
        nodes = list(graph.nodes)
        known: list[Element] = [0] * len(nodes)
        for index, (node, when) in enumerate(zip(graph.nodes, when_known(graph), strict=True)):
            if node.op is Op.RESTRICT:
                _require_subfield(field, node)
            if node.op is Op.POWER:
                nodes[index] = node = _with_integer_exponent(field, node)
            if node.op is Op.SQRT_RATIO:
                _require_non_square(field, nodes[node.args[2]], node)
            if when is Known.AT_RUN_TIME:
                continue
            if node.symbol is not None and node.symbol not in constants:
                raise self._unbound(node.symbol, constants, node.span)
            if node.op is Op.INVERT and known[node.args[0]] == 0 and not may_invert_zero:
                raise Mismatch(f"this divides by a constant that is 0 modulo p = {field.p}", node.span)
            recompute([(index, node)], known, field, constants)
            if node.op in FLAGS:
                nodes[index] = Node(Op.FALSE if known[index] == 0 else Op.TRUE, name=node.name, span=node.span)
            elif node.op is not Op.LITERAL:
                # The inverse of a written number stays a fraction, since halving is cheaper than a product.
                divisor = graph.nodes[node.args[0]].value if node.op is Op.INVERT else None
                value = 1 / divisor if divisor is not None and known[index] != 0 else field.literal(known[index])
                nodes[index] = Node(Op.LITERAL, value=value, name=node.name, span=node.span)
        return replace(graph, nodes=tuple(nodes))

    def _unbound(self, symbol: str, solved: Collection[str], span: Span | None) -> Mismatch:
        """Blame the undefined constants from which `symbol` would be derived."""
        derived = {name for condition in self.conditions if condition.is_definition for name in condition.determines}
        derived.update(search.name for search in self.searches)
        definitions = tuple(condition for condition in self.conditions if condition.is_definition)
        sources = Constants(None, self.names, definitions, self.searches).keeping([symbol])
        missing = [name for name in sources.names if name not in solved and name not in derived] or [symbol]
        options = " ".join(f"--set {name}=VALUE" for name in missing)
        return Mismatch(f"the constant `{missing[0]}` has no value", span, f"give a curve file, or {options}")


def symbols_in(graph: Graph) -> list[str]:
    return [node.symbol for node in graph.nodes if node.symbol is not None]


def _require_subfield(field: Field, node: Node) -> None:
    """A formula also compiles over a field so small that all of it lies in the declared one."""
    if node.degree not in field.subfield_degrees and node.degree % field.degree:
        levels = ", ".join(f"Fp{degree if degree > 1 else ''}" for degree in field.subfield_degrees)
        raise Mismatch(f"the extension has no level of degree {node.degree}", node.span, f"its levels are {levels}")


def _with_integer_exponent(field: Field, power: Node) -> Node:
    try:
        return replace(power, exponent=exponent_of(power, field.p))
    except NoInteger as error:
        raise Mismatch(error.message, error.span, error.hint) from None


def _require_non_square(field: Field, z: Node, root: Node) -> None:
    if z.value is None or field.is_square(field.of(z.value, z.span)):
        hint = "`constant Z = non_square()` declares one"
        raise Mismatch("the last argument of `sqrt_ratio` must be a constant that is no square", root.span, hint)


def _check_size(items: Collection[object], span: Span) -> None:
    if len(items) > limits.NAMES:
        raise MumfordError(f"more constants or assumptions than the limit of {limits.NAMES}", span)


def _equal_coefficients(ours: Family, theirs: Family, symbols: Mapping[str, str], span: Span) -> list[Condition]:
    incompatible = MumfordError(f"this is for curves {theirs}, and not for {ours}", span)
    if ours.variables != theirs.variables:
        raise incompatible
    determines = tuple(symbols[name] for name in theirs.constants)
    conditions = []
    for our_equation, their_equation in zip(ours.equations, theirs.equations, strict=True):
        left, right = our_equation.collect(ours.variables), their_equation.collect(ours.variables)
        for monomial in sorted(left.keys() | right.keys()):
            gap = left.get(monomial, ZERO) - right.get(monomial, ZERO).rename(symbols)
            if gap.value:
                raise incompatible
            if gap:
                conditions.append(Condition(Quotient(gap), theirs.span, determines))
    return conditions
