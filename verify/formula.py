"""Expressions over field elements, and a normal form that shows two straight-line programs to be equal modulo p.

A form is a linear combination of atoms: 1, the inputs, and products of two forms scaled to a leading coefficient of 1.
Equal forms are equal polynomials, so the comparison is a proof and not a sample. It sees through whatever regroups
sums or moves a constant, a sign or a power of R. It would not see through the expansion of a product.
"""

import re
from collections.abc import Mapping

Form = dict[int, int]  # a coefficient for each atom; atom 0 is the number 1
Terms = list[tuple[int, list[str]]]  # each a coefficient, and the names of its factors

FACTOR = r"(?:\d+|R|[nvx]\d+)"
PRODUCT = rf"{FACTOR}(?:\*{FACTOR}|/(?:\d+|R))*"
SUM = re.compile(rf"-?{PRODUCT}(?: [+-] {PRODUCT})*")


def parse_terms(text: str, p: int, r: int) -> Terms:
    """Reads the like of `3*v1*v2/R - v4/2 + 7`."""
    if not SUM.fullmatch(text):
        raise ValueError(f"cannot read the expression {text!r}")
    terms = []
    for sign, product in re.findall(r"([+-]?) ?([^ +-]+)", text):
        coefficient, names = -1 if sign == "-" else 1, []
        for operator, factor in re.findall(r"([*/]?)(\w+)", product):
            if factor == "R" or factor.isdigit():
                coefficient *= pow(r if factor == "R" else int(factor), -1 if operator == "/" else 1, p)
            else:
                names.append(factor)
        terms.append((coefficient % p, names))
    return terms


class Algebra:
    def __init__(self, p: int) -> None:
        self.p = p
        self.atoms: dict[object, int] = {}

    def atom(self, key: object) -> Form:
        return {self.atoms.setdefault(key, len(self.atoms) + 1): 1}

    def scaled(self, x: Form, factor: int) -> Form:
        return {atom: c * factor % self.p for atom, c in x.items() if c * factor % self.p}

    def inverse(self, x: Form) -> Form:
        if x.keys() != {0}:
            raise ValueError("a kernel inverts only nonzero constants")
        return {0: pow(x[0], -1, self.p)}

    def product(self, x: Form, y: Form) -> Form:
        for first, second in ((x, y), (y, x)):
            if first.keys() <= {0}:
                return self.scaled(second, first.get(0, 0))
        leads = x[max(x)], y[max(y)]
        monic = (self.scaled(form, pow(lead, -1, self.p)) for form, lead in zip((x, y), leads, strict=True))
        return self.scaled(self.atom(frozenset(frozenset(form.items()) for form in monic)), leads[0] * leads[1])

    def evaluate(self, terms: Terms, forms: Mapping[str, Form]) -> Form:
        total: Form = {}
        for coefficient, names in terms:
            product = {0: coefficient}
            for name in names:
                product = self.product(product, forms[name])
            for atom, c in product.items():
                total[atom] = total.get(atom, 0) + c
        return self.scaled(total, 1)
