"""The points and routines with which a comb works: the curve's own, or those of its Edwards form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mumford.compiler.features.parts import Constant, Macro, Part, Runtime, Table
from mumford.compiler.features.role_routines import role_routine, routine
from mumford.compiler.features.setting import Setting
from mumford.compiler.graph.sketch import Sketch
from mumford.compiler.groups.edwards_form import EdwardsForm
from mumford.compiler.groups.group import Group, Point
from mumford.compiler.language.loader import load
from mumford.compiler.roles.assign import Roles
from mumford.compiler.roles.pairs import EDWARDS_COORDINATES
from mumford.compiler.roles.pool import FilledRole


@dataclass(frozen=True)
class CombArithmetic:
    """That of every other method, but for entries that are affine."""

    setting: Setting
    roles: Roles

    @property
    def group(self) -> Group[Point]:
        return self.setting.curve.group

    @property
    def generator(self) -> Point:
        return self.setting.curve.generator

    @property
    def add(self) -> FilledRole:
        return self.roles.comb_entries.add

    @property
    def entry_size(self) -> int:
        return self.roles.comb_entries.size

    @property
    def entry_bytes(self) -> int:
        return 8 * self.entry_size * self.group.field.degree * self.roles.pool.prices.words

    @property
    def filled(self) -> dict[str, FilledRole]:
        """The roles that no other method has. The addition also takes the entry's sign, to spare it a copy."""
        if not self.roles.never_fails:
            return {}
        sketch = Sketch("mf_comb_add", self.group.field)
        p, q = self.roles.coordinates.read(sketch, "p", "1"), self.roles.comb_entries.read_signed(sketch, "q", "2")
        return {"comb_add": self.roles.pool.fill(sketch, self.add.formulas, r=sketch.call(self.add.graph, p, q)[0])}

    @property
    def remark(self) -> str:
        """For the public header."""
        return ""

    def is_special(self, point: Point) -> bool:
        return not self.roles.never_fails and self.setting.points.is_special(point)

    def table(self, name: str, points: Sequence[Point], comment: str) -> Table:
        return Table(name, self.roles.comb_entries.values_of(points), "fe", comment)

    def parts(self) -> Iterator[Part]:
        """runtime/methods/comb.h takes the ordinary routines where formulas can fail."""
        yield Macro("MF_COMB_NEVER_FAILS", int(self.roles.never_fails))
        if not self.roles.never_fails:
            return
        entries, sketch = self.roles.comb_entries, Sketch("mf_comb_start", self.group.field)
        yield Macro("MF_COMB_ENTRY", entries.size, "The elements of a comb's entry.")
        yield Macro("MF_COMB_WORKING", self.roles.coordinates.size)
        start = entries.to_working(entries.read_signed(sketch, "q"))
        yield routine(sketch.returning("r", start), "An entry as a working point, negated if the flag is set.")
        yield role_routine(self.filled["comb_add"], "r = p + q, or p - q if the flag is set, for a comb's entry q")
        yield from self._doubling_and_ending()

    def _doubling_and_ending(self) -> Iterator[Part]:
        yield Macro("mf_comb_double", "mf_double")
        yield Macro("mf_comb_denominator", "mf_denominator")
        yield Macro("mf_point_from_comb", "mf_point_from_working")


@dataclass(frozen=True)
class OnEdwardsForm(CombArithmetic):
    """For a Montgomery curve, whose own additions are dearer and have exceptional inputs."""

    form: EdwardsForm

    @property
    def group(self) -> Group[Point]:
        return self.form.curve

    @property
    def generator(self) -> Point:
        return self.form.image(super().generator)

    @property
    def filled(self) -> dict[str, FilledRole]:
        double = self.roles.double
        return {"comb_double": replace(double, graph=replace(double.graph, name="mf_comb_double")), **super().filled}

    @property
    def remark(self) -> str:
        return " on the curve's Edwards form"

    def _doubling_and_ending(self) -> Iterator[Part]:
        model = self.roles.coordinates.model
        yield role_routine(self.filled["comb_double"], f"r = 2*p, on {model.curve.equation}")
        yield Macro("MF_EDWARDS_NEGATES", int(self.form.sign < 0))
        yield Constant("mf_edwards_scale", model.scale, "What x is multiplied by, to give the Edwards form a small a.")
        yield Runtime("models/edwards_form.h")


def comb_arithmetics(setting: Setting) -> Iterator[CombArithmetic]:
    """Those to choose from. One who names coordinates gets them."""
    yield CombArithmetic(setting, setting.roles)
    if setting.options.coordinates is None and (form := EdwardsForm.of(setting.curve.group)):
        system = load([]).system(EDWARDS_COORDINATES)
        yield OnEdwardsForm(setting, setting.roles_on(form.curve, system, load([])), form)
