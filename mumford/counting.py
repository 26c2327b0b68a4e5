"""`mumford count`: operations as they are written, or as they are compiled for a prime."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from random import Random

from mumford import latex, targets
from mumford.compiler.algebra.equations import Unsolvable
from mumford.compiler.algebra.field import Field
from mumford.compiler.backend.kernel import Choices, Kernel, Reduce
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.backend.representations.storage import Layout
from mumford.compiler.graph.cost import by_chain
from mumford.compiler.graph.cut import Call, Inversion, cut
from mumford.compiler.graph.nodes import Graph, Op
from mumford.compiler.graph.sketch import Sketch
from mumford.compiler.groups.definition import CurveDefinition, load_curve
from mumford.compiler.language.constants import Mismatch, Values
from mumford.compiler.language.formula import Formula
from mumford.compiler.language.loader import Definitions, formula_files, load
from mumford.compiler.options import Options, Schedule
from mumford.compiler.rewrite.expand import expand_kernel
from mumford.compiler.rewrite.forms import FormChooser
from mumford.compiler.roles.binding import instances_on
from mumford.compiler.sources import field_without_curve, read_field, read_values
from mumford.dsl.diagnostics import MumfordError
from mumford.paths import PathLike, Paths, or_shipped

GENERIC_ATTEMPTS = 200


@dataclass(frozen=True)
class Counted:
    """The counts for one formula. `--json` prints these fields."""

    name: str
    file: str
    M: int
    S: int
    D: int
    I: int  # noqa: E741 (inversions)
    a: int
    R: int | None = None  # modular reductions, when compiled
    E: int | None = None  # exponentiations whose length depends on the field, if it has any


def count(
    paths: Paths = (),
    *,
    only: Sequence[str] = (),
    prime: int | str | None = None,
    extension: Sequence[str] = (),
    curve: PathLike | None = None,
    schedule: Schedule | None = None,
    set: Mapping[str, int | str] | None = None,
    reduce: Reduce = "lazy",
    layout: Layout = "private",
    target: str | None = None,
) -> list[Counted]:
    """Count the formulas of files, of directories, or with no path the shipped formulas; or `only` some, by name.

    They are counted as written, unless any other argument asks how they compile. Then the prime is by default a generic
    one, constants without a value are generic too, and shipped formulas that do not apply are left out.
    Over an extension the compiled counts are of operations in the prime field, but for inversions and roots.
    """
    options = Options.of(
        prime=prime,
        extension=extension,
        set=set or {},
        target=target,
        layout=layout,
        reduce=reduce,
        schedule=schedule or "auto",
    )
    definition = None if curve is None else load_curve(str(curve))
    field = read_field(definition, prime, options.extension) if definition else field_without_curve(options)
    if only:
        definitions = load(or_shipped(paths) if paths else [], field)
        formulas = [(definitions.formula(name), definitions) for name in Options.of(only=only).only]
    else:
        loaded = [load([file], field) for file in formula_files(or_shipped(paths))]
        formulas = [(formula, definitions) for definitions in loaded for formula in definitions.formulas]
    if curve is None and schedule is None and options == Options():
        return [_row(formula, asdict(formula.cost)) for formula, _ in formulas]

    if options.set and definition:
        raise MumfordError("--set is for counts without a curve", hint="a curve's constants come from its equation")
    values = read_values(options.set, [formula for formula, _ in formulas], field)
    counted = []
    for formula, definitions in formulas:
        try:
            graph = _graph(formula, definitions, options.schedule, field, definition, values)
        except Mismatch:
            if paths or only:
                raise
            continue
        counted.append(_row(formula, _as_compiled(graph, field, options)))
    return counted


def counts_in_latex(counted: Sequence[Counted]) -> str:
    """The rows of `count` as a table for a paper, with a rule between files, and without the units that none uses."""
    units = [unit for unit in latex.UNITS if any(getattr(row, unit) for row in counted)]
    names = ["name"] if len({row.name for row in counted}) == len(counted) else ["name", "file"]

    def cells(row: Counted) -> list[str]:
        fields = asdict(row)
        return [*(latex.code(fields[key]) for key in names), *(str(fields[unit] or 0) for unit in units)]

    groups = [list(map(cells, rows)) for _, rows in groupby(counted, key=lambda row: row.file)]
    how = "as compiled" if any(row.R is not None for row in counted) else "as written"
    return latex.table([f"Field operations, {how}."], [*names, *units], groups, right=units)


def _row(formula: Formula, counts: Mapping[str, int]) -> Counted:
    row = Counted(formula.name, formula.span.source.path, **counts)
    return replace(row, E=row.E or None)


def _graph(
    formula: Formula,
    definitions: Definitions,
    schedule: Schedule,
    field: Field,
    curve: CurveDefinition | None,
    values: Values,
) -> Graph:
    """The formula's graph for the schedule, with its constants bound."""
    formula = FormChooser(schedule, field).public(formula, definitions)
    if curve:
        return instances_on(curve, [formula])[0].graph
    determined = formula.constants.solve(field, values=values)
    rng = Random(0)
    for _ in range(GENERIC_ATTEMPTS):
        try:
            return formula.bind(field, values=formula.constants.choose(field, rng, determined))
        except Unsolvable:
            continue
    return formula.bind(field, values=values)


def _as_compiled(graph: Graph, field: Field, options: Options) -> Counter[str]:
    target, storage = targets.find(options.target or "x86-64"), choose_storage(field.p, options.layout)

    def counts(leaf: Graph) -> dict[str, int]:
        return target.compile(expand_kernel(Kernel(leaf, Choices(options.reduce)), field), storage).counts()

    total = Counter(dict.fromkeys("MSDIEaR", 0))

    def add_products(number: int, is_square: bool = False) -> None:
        if number:
            total.update({unit: number * each for unit, each in counts(_product(field, is_square)).items()})

    for step in cut(graph, field).steps:
        if isinstance(step, Call):
            total.update(counts(step.leaf))
        elif isinstance(step, Inversion):
            total.update(I=1)
            add_products(step.products)
        elif step.op is Op.POWER:
            add_products(by_chain(step.exponent).M)
            add_products(by_chain(step.exponent).S, is_square=True)
        elif step.op in (Op.SQRT, Op.IS_SQUARE):
            total.update(E=1)
    return total


def _product(field: Field, is_square: bool) -> Graph:
    sketch = Sketch("product", field)
    a, b = sketch.read("factors", "ab")
    return sketch.returning("r", [a * (a if is_square else b)])
