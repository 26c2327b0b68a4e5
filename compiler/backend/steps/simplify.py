"""From a graph to steps: each run of additions and small multiples becomes one linear form.

Needs a graph whose curve constants are bound and that inverts only constants. Afterwards every coefficient is at
most `largest`, no step is computed twice (even negated), and every step has a name of its own.

    t = a - b                                 t = a - b
    r = t*(b - a) + 3*c - c       becomes     r.a = t^2
                                              r = 2*c - r.a
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from mumford.compiler.algebra.field import PrimeField, centred
from mumford.compiler.backend.steps.naming import named
from mumford.compiler.backend.steps.program import Kind, Step, Steps
from mumford.compiler.graph.nodes import SUPPLIED, Graph, Node, Op, use_counts
from mumford.compiler.graph.optimise import optimise

MOST_TERMS = 8  # in one fused sum, all of which are alive at once
MOST_HALVINGS = 3  # beyond this, a product with the constant is cheaper


@dataclass(frozen=True)
class Linear:
    """constant + the sum of coefficient * step: a value that has not been made a step yet."""

    terms: dict[int, int] = field(default_factory=dict)
    constant: int = 0
    name: str = ""

    @property
    def is_step(self) -> bool:
        return list(self.terms.values()) == [1] and not self.constant


class Simplifier:
    def __init__(self, p: int, largest: int) -> None:
        self.p = p
        self.largest = largest
        self.steps: list[Step] = []
        self._indices: dict[Step, int] = {}  # of each step, without its name

    def visit(self, node: Node, args: list[Linear]) -> Linear:
        match node.op:
            case Op.INPUT | Op.FLAG:
                self.steps.append(Step(Kind.INPUT if node.op is Op.INPUT else Kind.FLAG))
                return Linear({len(self.steps) - 1: 1})
            case Op.LITERAL if node.value is not None:
                return Linear(constant=int(node.value) % self.p)
            case Op.ADD | Op.SUB:
                return self._add(args[0], args[1], sign=1 if node.op is Op.ADD else -1)
            case Op.NEG:
                return self._scale(args[0], -1)
            case Op.MUL | Op.SQUARE:
                return self._multiply(args[0], args[-1])
            case Op.SELECT:
                flag, if_clear, if_set = map(self.step_for, args)
                if if_clear == if_set:
                    return args[1]
                return Linear({self._step(Kind.SELECT, (flag, if_clear, if_set)): 1})
        raise ValueError(f"a kernel cannot hold this {node.op.value}")

    def step_for(self, value: Linear) -> int:
        """A step that equals the value."""
        if not value.terms:
            return self._constant(value.constant)
        terms = sorted(value.terms.items())
        if value.constant:
            terms.append((self._constant(value.constant), 1))
        if len(terms) == 1 and terms[0][1] == 1:
            return terms[0][0]
        selection = self._as_selection(terms)
        step = self._step(Kind.SELECT, selection) if selection else self._share(_sum(terms))
        self.label(step, value.name)
        return step

    def as_one_term(self, value: Linear) -> Linear:
        """The value as plus or minus one step, so that using it twice repeats no work. A constant stays as it is."""
        if not value.terms:
            return value
        sign, step = self._signed_step(value)
        return Linear({step: sign}, name=value.name)

    def label(self, step: int, name: str) -> None:
        """A step keeps the first name that the source has for it."""
        if name and not self.steps[step].name:
            self.steps[step] = replace(self.steps[step], name=name)

    def _add(self, x: Linear, y: Linear, sign: int) -> Linear:
        if len(x.terms) + len(y.terms) > MOST_TERMS:
            x, y = self.as_one_term(x), self.as_one_term(y)
        terms = {
            step: centred(x.terms.get(step, 0) + sign * y.terms.get(step, 0), self.p) for step in x.terms | y.terms
        }
        total = Linear({step: c for step, c in terms.items() if 0 < abs(c) <= self.largest})
        for step, coefficient in terms.items():
            if abs(coefficient) > self.largest:
                total = self._add(total, self._multiple(step, coefficient), sign=1)
        return Linear(total.terms, (x.constant + sign * y.constant) % self.p)

    def _scale(self, x: Linear, factor: int) -> Linear:
        factor = centred(factor, self.p)
        if not factor:
            return Linear()
        if abs(factor) == 1 or not x.terms:
            return Linear({step: factor * c for step, c in x.terms.items()}, factor * x.constant % self.p)
        if len(x.terms) > 1 or x.constant:
            x = self.as_one_term(x)
        ((step, coefficient),) = x.terms.items()
        return self._multiple(step, factor * coefficient)

    def _multiple(self, step: int, factor: int) -> Linear:
        """By a small coefficient and the fewest halvings, or else by a product with the constant."""
        for halvings in range(MOST_HALVINGS + 1):
            small = centred(factor << halvings, self.p)
            if abs(small) > self.largest:
                continue
            if halvings == 1 and abs(small) == 3:  # x + x/2 is one addition, where three halves are two
                sign = small // 3
                return Linear({step: sign, self._step(Kind.HALF, (step,)): sign})
            for _ in range(halvings):
                step = self._step(Kind.HALF, (step,))
            return Linear({step: small})
        return Linear({self._product(step, self._constant(factor)): 1})

    def _multiply(self, x: Linear, y: Linear) -> Linear:
        if not x.terms:
            return self._scale(y, x.constant)
        if not y.terms:
            return self._scale(x, y.constant)
        x_sign, x_step = self._signed_step(x)
        y_sign, y_step = self._signed_step(y)
        return Linear({self._product(x_step, y_step): x_sign * y_sign})

    def _signed_step(self, value: Linear) -> tuple[int, int]:
        """A sign and a step whose product is the value. The sign is free to travel on, and often cancels."""
        if value.terms and not value.constant:
            negated = {step: -c for step, c in sorted(value.terms.items())}
            if min(negated.values()) > 0 or _sum(negated.items()) in self._indices:
                return -1, self.step_for(Linear(negated))
        return 1, self.step_for(value)

    def _as_selection(self, terms: Sequence[tuple[int, int]]) -> tuple[int, int, int] | None:
        """A sum of selections is a selection between sums, which is cheaper if both of those exist already."""
        selects = [(self.steps[step], coefficient) for step, coefficient in terms]
        if any(select.kind is not Kind.SELECT for select, _ in selects):
            return None
        flag, *other_flags = {select.args[0] for select, _ in selects}

        def sum_of_arm(arm: int) -> int | None:
            return self._indices.get(_sum(sorted((select.args[arm], c) for select, c in selects)))

        if_clear, if_set = sum_of_arm(1), sum_of_arm(2)
        return None if other_flags or if_clear is None or if_set is None else (flag, if_clear, if_set)

    def _constant(self, value: int) -> int:
        return self._share(Step(Kind.CONSTANT, coefficients=(value % self.p,)))

    def _product(self, x: int, y: int) -> int:
        return self._step(Kind.PRODUCT, (min(x, y), max(x, y)))

    def _step(self, kind: Kind, args: tuple[int, ...]) -> int:
        return self._share(Step(kind, args))

    def _share(self, step: Step) -> int:
        """Two sums can turn out equal only once they are fused, and so can the products of them."""
        index = self._indices.setdefault(step, len(self.steps))
        if index == len(self.steps):
            self.steps.append(step)
        return index


def _sum(terms: Iterable[tuple[int, int]]) -> Step:
    args, coefficients = zip(*terms, strict=True)
    return Step(Kind.SUM, args, coefficients)


def simplify(graph: Graph, p: int, largest: int, fuse: bool = True) -> Steps:
    """Without `fuse`, each addition of the source stays a step of its own."""
    graph = optimise(graph, PrimeField(p), share_sums=False)
    uses, results = use_counts(graph), set(graph.results)

    simplifier = Simplifier(p, largest)
    values: dict[int, Linear] = {}
    stored: dict[int, int] = {}  # the step for each node that a parameter holds
    for index, node in enumerate(graph.nodes):
        if not uses[index] and node.op is not Op.FLAG:  # an unread flag still decides its parameter's type
            continue
        value = simplifier.visit(node, [values[arg] for arg in node.args])
        value = Linear(value.terms, value.constant, node.name or "")
        if value.is_step:
            simplifier.label(simplifier.step_for(value), value.name)
        if index in results or node.op in SUPPLIED:
            stored[index] = simplifier.step_for(value)
        values[index] = value if fuse and uses[index] <= 1 else simplifier.as_one_term(value)

    inputs = tuple(parameter.renumbered(stored) for parameter in graph.inputs)
    outputs = tuple(parameter.renumbered(stored) for parameter in graph.outputs)
    steps = Steps(graph.name, p, tuple(simplifier.steps), inputs, outputs)
    return named(steps.pruned())  # terms may have cancelled
