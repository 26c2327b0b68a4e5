"""Polynomials with integer coefficients, as dictionaries. A monomial is a sorted tuple of variables."""

Monomial = tuple[int, ...]
Polynomial = dict[Monomial, int]  # no coefficient is zero, and no one changes a polynomial that is shared


def constant(value: int) -> Polynomial:
    return {(): value} if value else {}


def variable(index: int) -> Polynomial:
    return {(index,): 1}


def combine(*terms: tuple[int, Polynomial]) -> Polynomial:
    """The sum of each factor times its polynomial."""
    total: Polynomial = {}
    for factor, polynomial in terms:
        for monomial, coefficient in polynomial.items():
            total[monomial] = total.get(monomial, 0) + factor * coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def minus(x: Polynomial, y: Polynomial) -> Polynomial:
    return combine((1, x), (-1, y))


def times(x: Polynomial, y: Polynomial) -> Polynomial:
    rows = ((c, {tuple(sorted(left + right)): d for right, d in y.items()}) for left, c in x.items())
    return combine(*rows)


def mix(bit: Polynomial, if_set: Polynomial, if_clear: Polynomial) -> Polynomial:
    return combine((1, if_clear), (1, times(bit, minus(if_set, if_clear))))


def variables(x: Polynomial) -> set[int]:
    return {index for monomial in x for index in monomial}


def lone_variable(x: Polynomial) -> int | None:
    """The variable that x is, if it is one."""
    if len(x) == 1:
        ((monomial, coefficient),) = x.items()
        if coefficient == 1 and len(monomial) == 1:
            return monomial[0]
    return None
