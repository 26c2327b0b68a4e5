"""The roles of Montgomery's ladder: on the x-line in genus 1, and on a Kummer surface in genus 2.

A ladder works on images, which are points up to their sign. Each role goes to the cheapest formula that holds on the
curve and has this header and these claims, where no coordinate is fixed unless the step fixes it in D:

    project   (P: a point) -> image                   computes P
    prepare   (P: image) -> D's system                computes P
    step      (P: image, Q: image, D) -> two images   computes 2*P and P + Q, given D = P - Q
    double    (P: image) -> image                     computes 2*P
    residue   (P: image) -> element                   computes 0
    recover   (P: a point, Q: image, S: image)        computes Q as a point, given S = P + Q

On a surface, `recover` takes P in a system of its own, the anchor, and before it four flags. They say that Q has a
degree below 2, that it is the identity, and that the first and that the second coordinate of S is 0. It then needs:

    anchor    (P: a point) -> anchor                  computes P
    project   (P: anchor) -> image                    computes P
    unmix     (P: image) -> Cassels and Flynn's       computes P, unless the images are theirs already

Constant time rests on formulas without exceptional inputs, and on that order of the flags, which no clause states.
So only shipped ones are used.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mumford.compiler.check.on_curve import ONLY_EXCEPTIONS, flaw_of
from mumford.compiler.graph.estimate import Prices
from mumford.compiler.graph.evaluate import evaluate
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.graph.sketch import Sketch, Term, Value, Values, select
from mumford.compiler.groups.affine import enter, leave, of_degree, padded
from mumford.compiler.groups.cantor import Curve, Divisor
from mumford.compiler.groups.definition import CurveDefinition
from mumford.compiler.groups.edwards import Edwards
from mumford.compiler.groups.models import Model, cheapest, is_cubic, montgomery_form, substituted
from mumford.compiler.language.formula import Formula, Operand
from mumford.compiler.language.instance import Instance
from mumford.compiler.language.loader import load
from mumford.compiler.language.system import System
from mumford.compiler.rewrite.forms import FormChooser
from mumford.compiler.roles.coordinates import Coordinates
from mumford.compiler.roles.pool import FilledRole

# The shipped coordinates of an image: on the x-line, and on each kind of surface that a curve file can name.
LINE = "XZ"
SURFACES = {"gaudry": "Gaudry", "duquesne": "Flynn"}
RECOVERED = {1: "Projective", 2: "Encoded2"}  # those of a recovered point, by genus


@dataclass(frozen=True)
class LadderRoles:
    """The methods that take values apply a role inside their sketch. Points are on the curve as it is written."""

    curve: CurveDefinition
    system: System
    model: Model
    constants: Mapping[str, int]
    prices: Prices
    chooser: FormChooser
    _tested: dict[Formula, Graph] = field(default_factory=dict, compare=False)

    @staticmethod
    def of(curve: CurveDefinition, prices: Prices, chooser: FormChooser) -> "LadderRoles | None":
        if surface := curve.surface:
            system = load([]).system(SURFACES[surface.kind])
            return LadderRoles(curve, system, surface.model, surface.constants, prices, chooser)
        if isinstance(curve.group, Edwards):  # the callers move points to that form and back
            return LadderRoles(curve, load([]).system(LINE), Model(curve.group.montgomery_form), {}, prices, chooser)
        if not is_cubic(curve.group):
            return None
        model = Model(curve.group) if montgomery_form(curve.group) else cheapest(curve.group)
        return LadderRoles(curve, load([]).system(LINE), model, {}, prices, chooser)

    @cached_property
    def identity(self) -> tuple[int, ...]:
        if self.system.identity is None:
            return 1, 0  # the x-line's point at infinity
        graph = self.system.bind(self.system.identity, self.curve.field, self.model.curve, self.constants)
        return evaluate(graph, self.curve.field, [])[0]

    @cached_property
    def step(self) -> FilledRole:
        """r = (2a, a + b), where (a, b) is the pair, exchanged if a flag is set."""
        forms = self.chooser.private(self._holding(self._is_step))
        return min(map(self._exchanging, forms), key=lambda filled: filled.cost)

    def project(self, coordinates: Values, degree: int) -> list[Value]:
        """The image of a point of this degree, from the coordinates of its encoding."""
        affine = enter(of_degree(coordinates, degree), self.model)
        image = self._from_point(affine)
        twist = self.curve.surface.twist if self.curve.surface else 1
        if twist == 1:
            return image

        # The map is rest + c*v^2, and on a twisted model it needs v^2 multiplied by the twist.
        zero = affine[0].sketch.value(0)
        rest = self._from_point([*affine[:degree], *[zero] * degree])
        return [part + twist * (whole - part) for whole, part in zip(image, rest, strict=True)]

    def prepare(self, image: Values) -> list[Value]:
        """The difference of the pair, where the step wants it in a system of its own."""
        wanted = self.step.formulas[0].inputs[2].system
        return self._call(self._cheapest(lambda f: _multiplies(f, 1, self.system, wanted)), image)

    def double(self, image: Values) -> list[Value]:
        return self._call(self._cheapest(lambda f: _multiplies(f, 2, self.system, self.system)), image)

    def residue(self, image: Values) -> list[Value]:
        """Zero exactly on the surface."""
        return self._call(self._cheapest(lambda f: bool(f.vanishing) and _are_any(f.inputs, self.system)), image)

    @cached_property
    def recovery(self) -> Formula:
        """Its result is a projective point of the model in genus 1, and an encoded divisor of it in genus 2."""
        into = load([]).system(RECOVERED[self.curve.genus])

        def is_recovery(formula: Formula) -> bool:
            images = formula.points[1:]
            return (
                _are_any(images, self.system, self.system)
                and _are_any(formula.outputs, into)
                and formula.multiples(images[1].name) == (1, 1, 0)
                and _claims(formula) == [(0, 1, 0)]
            )

        return self._cheapest(is_recovery)

    @property
    def recovery_cost(self) -> float:
        """In products, without the last inversion."""
        recovery = self._bind(self.recovery)
        return self.prices.of(recovery) - min(self.prices.count(recovery).I, 1) * self.prices.inversion

    def recover_point(self, base: Values, first: Values, second: Values) -> list[Value]:
        """The (X : Y : Z) whose image is `first`, given that adding the affine `base` gives `second`."""
        X, Y, Z = self._call(self.recovery, self._as_input(self.recovery, enter(base, self.model)), first, second)
        scale, shift, y_scale = self.model.inverse
        return [scale * X + shift * Z, y_scale * Y, Z]

    def recover_divisor(self, flags: Values, base: Values, first: Values, second: Values) -> list[Value]:
        """The same on a surface, as the coordinates of an encoding."""
        divisor = self._call(self.recovery, *([flag] for flag in flags), self._anchor(base), first, second)
        low, none = flags[:2]
        as_pair, as_point = (padded(leave(of_degree(divisor, degree), self.model), 2) for degree in (2, 1))
        return select(none, select(low, as_pair, as_point), [0] * len(divisor))

    def project_anchor(self, base: Values) -> list[Value]:
        """The image of a divisor of degree 2, by the operations that its recovery has too."""
        formula = self._cheapest(lambda f: _multiplies(f, 1, self._anchors, self.system))
        return self._call(formula, self._anchor(base))

    def unmix(self, image: Values) -> list[Value]:
        """Cassels and Flynn's coordinates, which start with one zero in degree 1, and with more for the identity."""
        mixed_from = self.system.images[0].source
        if mixed_from.is_faithful:
            return list(image)
        return self._call(self._cheapest(lambda f: _multiplies(f, 1, self.system, mixed_from)), image)

    def image(self, divisor: Divisor) -> tuple[int, ...]:
        """A divisor's point of the surface, with its first nonzero coordinate 1."""
        p, point = self.curve.p, self.identity
        if divisor.degree:
            sketch = Sketch("image", self.curve.field)
            coordinates = [sketch.value(value) for value in self.curve.group.coordinates(divisor)]
            point = tuple(value.known or 0 for value in self.project(coordinates, divisor.degree))
        inverse = pow(next(filter(None, point)), -1, p)
        return tuple(value * inverse % p for value in point)

    @property
    def _anchors(self) -> System:
        system = self.recovery.points[0].system
        assert system is not None
        return system

    def _anchor(self, base: Values) -> list[Value]:
        """Its formula is not the surface's, and is bound to the curve that the points are really on: maybe a twist."""
        assert isinstance(self.curve.group, Curve)
        model = substituted(self.curve.group, self.model.scale, self.model.shift, self.model.y_scale)
        roles = replace(self, system=self._anchors, model=model)
        return roles._from_point(enter(base, model))

    def _from_point(self, affine: Values) -> list[Value]:
        """From a point of the model."""
        # A system that the definition of the images does not start from may have points that its map misses.
        degree = len(affine) // 2
        sources = [source for source in _sources(self.system) if source.is_faithful and source.degree == degree]
        formula = self._cheapest(lambda f: any(_multiplies(f, 1, source, self.system) for source in sources))
        return self._call(formula, self._as_input(formula, affine))

    def _is_step(self, formula: Formula) -> bool:
        return (
            _claims(formula) == [(2, 0, 0), (1, 1, 0)]
            and formula.multiples(formula.inputs[2].name) == (1, -1, 0)
            and _are_any(formula.inputs[:2], self.system, self.system)
            and _are_any(formula.outputs, self.system, self.system)
        )

    def _exchanging(self, formula: Formula) -> FilledRole:
        """A step's formula, after a conditional exchange of its first two inputs."""
        sketch, names = Sketch("mf_ladder_step", self.curve.field), self.system.coordinates
        pair = sketch.read("pair", [f"{name}_{half}" for half in "ab" for name in names])
        wanted = formula.inputs[2]
        free = [name for name in wanted.coordinates if isinstance(name, str)]
        difference: list[Term] = [*sketch.read("difference", free), *map(int, wanted.fixed.values())]
        exchange = sketch.read_flag("exchange")
        a, b = pair[: len(names)], pair[len(names) :]
        first, second = select(exchange, a, b), select(exchange, b, a)
        step = self._bind(formula)
        # The sum is the same either way round, so on the x-line it does not wait for the exchange. On a surface it
        # does, to share the doubling's products with constants.
        summands = (a, b) if self.curve.group.is_elliptic else (first, second)
        _, total = sketch.call(step, *summands, difference)
        twice, _ = sketch.call(step, first, second, difference)
        return FilledRole.of(sketch.returning("r", [*twice, *total]), (formula,), self.prices)

    @cached_property
    def _shipped(self) -> tuple[Formula, ...]:
        return load([]).formulas_over(self.system)

    def _holding(self, fits: Callable[[Formula], bool]) -> list[Formula]:
        fitting = filter(fits, self._shipped)
        return [formula for formula in fitting if formula.applies(self.curve.field, self.model.curve, self.constants)]

    def _cheapest(self, fits: Callable[[Formula], bool]) -> Formula:
        candidates = self._holding(fits)
        assert candidates, f"the shipped formulas over `{self.system.name}` leave a role of the ladder empty"
        return min(candidates, key=lambda formula: self.prices.of(self._bind(formula)))

    def _bind(self, formula: Formula) -> Graph:
        """Its graph on this curve, once that has been tested."""
        if formula not in self._tested:
            instance = Instance(formula, self.curve.field, self.model.curve, self.constants)
            flaw = flaw_of(instance)
            if flaw and flaw is not ONLY_EXCEPTIONS:  # the ladders handle those themselves
                raise flaw.error(formula.name, formula.span)
            self._tested[formula] = instance.graph
        return self._tested[formula]

    def _call(self, formula: Formula, *arguments: Values) -> list[Value]:
        (output,) = arguments[0][0].sketch.call(self._bind(formula), *arguments)
        return output

    def _as_input(self, formula: Formula, affine: Values) -> list[Value]:
        """An affine point, in the system of a formula's first input."""
        system = formula.inputs[0].system
        assert system is not None
        return Coordinates(system, self.model).from_affine(affine)


def _claims(formula: Formula) -> list[tuple[int, ...] | None]:
    """Each output as a multiple of each input point."""
    return [formula.multiples(output.name) for output in formula.outputs]


def _are_any(operands: Sequence[Operand], *systems: System | None) -> bool:
    """Whether these are points of just those systems, with no coordinate fixed."""
    return [operand.system for operand in operands] == list(systems) and not any(operand.fixed for operand in operands)


def _multiplies(formula: Formula, factor: int, source: System, target: System | None) -> bool:
    return _are_any(formula.inputs, source) and _are_any(formula.outputs, target) and _claims(formula) == [(factor,)]


def _sources(system: System) -> Iterator[System]:
    """The systems of which this one is defined as an image, directly or not."""
    for image in system.images:
        yield image.source
        yield from _sources(image.source)
