"""What all scalar multiplications have in common. A simple one only has to give its `name` and `summary`."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from math import inf
from typing import ClassVar

from mumford.compiler.features.feature import Feature, Samples
from mumford.compiler.features.header import CONSTANT, ONE_BRANCH, OUT, POINT, REFUSES, SCALAR, VARIABLE
from mumford.compiler.features.parts import Example, Forward, Function, Part, Runtime
from mumford.dsl.diagnostics import MumfordWarning


class Preference(IntEnum):
    """A method's claim to serve `point_mul` or `point_mul_vartime`. The highest wins."""

    ON_REQUEST = 0
    LAST_RESORT = 1
    ANY_CURVE = 2
    FORM_OF_CURVE = 3
    ENDOMORPHISM = 4
    SMALLEST = 5


class Method(Feature):
    name: ClassVar[str]
    summary: ClassVar[str]  # ends the sentence "out = scalar*point, by ..."
    variable_time: ClassVar[bool] = False  # for public scalars only
    has_window: ClassVar[bool] = False  # whose width `--window` or a tuning file can set
    adds_halves: ClassVar[bool] = False  # needs the roles that add a divisor of degree g - 1

    @classmethod
    def function_name(cls) -> str:
        return f"point_mul_{cls.name}"

    @property
    def routine(self) -> str:
        """Its `mf_method`."""
        return f"mf_mul_{self.name}"

    @property
    def preference(self) -> Preference:
        """ON_REQUEST wherever there is an obstacle."""
        return Preference.ON_REQUEST

    @property
    def is_constant_time(self) -> bool:
        """For every point and every scalar."""
        return self.setting.roles.never_fails and not self.variable_time

    @property
    def subgroup_only(self) -> bool:
        """Whether it is wrong for some points outside the subgroup of prime order."""
        return False

    @property
    def width(self) -> int | None:
        """Of its window, if it has one on this curve."""
        return None

    @property
    def public_cost(self) -> float:
        """In products, without the last inversion. Only those that can serve `point_mul_vartime` have an estimate."""
        return inf

    def fallback(self, secret: bool) -> str:
        """The `mf_method` that takes over for a special point, and where this one has failed."""
        if self.is_constant_time and not self.setting.points.has_special_points:
            return self.routine  # nothing is left to take over, so the library needs no other
        return "mf_fall_back" if secret else "mf_fall_back_vartime"

    def support(self) -> Iterable[Part]:
        """The macros, tables, routines and shared files that its own C file uses."""
        return ()

    def parts(self) -> Iterator[Part]:
        yield from self.support()
        yield Runtime(f"methods/{self.name}.h")

    def functions(self) -> Iterator[Function]:
        yield self.function(self.function_name(), secret=not self.variable_time)

    def known_answers(self, samples: Samples) -> Iterator[Example]:
        yield self.known_answer(self.function_name(), samples)

    def function(self, name: str, secret: bool) -> Function:
        """A public function that runs this method. Only one for `secret` scalars promises anything of its timing."""
        lines = [f"out = scalar*point, by {', '.join([self.summary, *self.details()])}."]
        if self.subgroup_only:
            lines.append(
                "RIGHT ONLY IN THE SUBGROUP of prime order, which this does not check: see NAME_point_in_subgroup."
            )
        lines += [self.timing() if secret else VARIABLE, REFUSES]
        forward = Forward("mf_multiply_bytes", before=(self.routine, self.fallback(secret)))
        return Function(name, (OUT, SCALAR, POINT), "\n".join(lines), "int", forward, warnings=tuple(self.warnings()))

    def known_answer(self, function: str, samples: Samples) -> Example:
        curve, group = self.curve, self.curve.group
        point, product = samples.p, samples.product
        if self.subgroup_only:
            point, product = (group.mul(curve.cofactor or 1, each) for each in (point, product))
        return Example(function, (group.encode(product), curve.encode_scalar(samples.a), group.encode(point)), 0)

    def details(self) -> list[str]:
        """Phrases that follow the summary in the header."""
        width = [f"{self.width} bits wide"] if self.has_window else []
        return [*width, f"in {self.setting.system.name} coordinates"]

    def timing(self) -> str:
        """What the header promises for a secret scalar."""
        return CONSTANT if self.is_constant_time else ONE_BRANCH

    def warnings(self) -> Iterator[MumfordWarning]:
        """What the user's coordinates cost it, though their formulas do not show that."""
        system, add = self.setting.system, self.setting.roles.add
        hidden = add.counts.I - sum(formula.cost.I for formula in add.formulas)
        if hidden > 0:
            count = "an inversion" if hidden == 1 else f"{hidden} inversions"
            message = f"each addition pays {count} to bring an affine point into `{system.name}` coordinates"
            yield MumfordWarning(message, system.span, "tables hold affine points, so leave out --coordinates")
