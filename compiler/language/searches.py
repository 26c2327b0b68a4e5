"""Constants that are the first candidate to pass a test, as in `constant Z = find_z_sswu(a, b)`.

The candidates, the tests and their names are those of RFC 9380, appendix H. A value that the user gives takes the
place of the search, and must pass the same test.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from mumford.compiler.algebra.field import Element, Field
from mumford.dsl.diagnostics import MumfordError, Span
from mumford.dsl.polynomial import Quotient

MOST_CANDIDATES = 1000  # pairs of them. About one candidate in twelve passes the hardest test.


class NotFound(MumfordError):
    """The curve admits no such constant, or the given one will not do."""


def _square_flaw(field: Field, z: Element, *_: Element) -> str | None:
    return "it is a square" if field.is_square(z) else None


def _sswu_flaw(field: Field, z: Element, a: Element, b: Element) -> str | None:
    if field.is_square(z):
        return "it is a square"
    if field.reduce(z + 1) == 0:
        return "the map excludes that value"
    if field.roots([field.reduce(b - z), a, 0, 1]):
        return "it is a value of x^3 + a*x + b"
    x = field.divide(b, field.reduce(z * a))
    return None if field.is_square(x * x * x + a * x + b) else "no point has x = b/(Z*a)"


@dataclass(frozen=True)
class Test:
    parameters: tuple[str, ...]  # none of which may be 0
    flaw: Callable[..., str | None]  # of a candidate, given the field, the candidate and the arguments
    purpose: str = ""
    hint: str | None = None  # for a parameter that is 0


TESTS = {
    "non_square": Test((), _square_flaw),
    "find_z_ell2": Test(("A",), _square_flaw, "Elligator 2"),
    "find_z_sswu": Test(
        ("a", "b"),
        _sswu_flaw,
        "the simplified SWU map",
        "map to an isogenous curve first, as in section 6.6.3 of RFC 9380",
    ),
}


@dataclass(frozen=True)
class Search:
    name: str  # of the constant
    test: Test
    arguments: tuple[Quotient, ...]
    span: Span = field(compare=False)

    @property
    def needs(self) -> set[str]:
        return {name for argument in self.arguments for name in argument.names}

    def rename(self, names: Mapping[str, str]) -> "Search":
        arguments = tuple(argument.rename(names) for argument in self.arguments)
        return replace(self, name=names.get(self.name, self.name), arguments=arguments)

    def value(self, field: Field, constants: Mapping[str, Element], given: Element | None = None) -> Element:
        """Raises NotFound."""
        test = self.test
        try:
            arguments = [field.value_of(argument, constants) for argument in self.arguments]
        except ZeroDivisionError:
            raise NotFound(f"this divides by a constant that is 0 modulo p = {field.p}", self.span) from None
        for name, argument in zip(test.parameters, arguments, strict=True):
            if argument == 0:
                raise NotFound(f"this curve does not admit {test.purpose}, since its {name} is 0", self.span, test.hint)
        if given is None:
            found = next((z for z in _candidates(field) if not test.flaw(field, z, *arguments)), None)
            if found is None:
                raise NotFound(f"the search finds no value for `{self.name}` in this field", self.span)
            return found
        if flaw := test.flaw(field, given, *arguments):
            hint = "leave its value out, and one is found"
            raise NotFound(f"`{self.name}` cannot be {field.show(given)}: {flaw}", self.span, hint)
        return given


def _candidates(field: Field) -> Iterator[Element]:
    """1, -1, 2, -2 and so on. An extension starts from its last variable in the place of 1."""
    first = [field.from_coefficients([0, 1]), *field.variables.values()][-1] if field.degree > 1 else 1
    for step in range(min(field.p, MOST_CANDIDATES)):
        yield from (field.reduce(first + step), field.reduce(-first - step))
