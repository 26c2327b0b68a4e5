"""A comparison's results as a table, JSON, CSV, LaTeX or a page."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mumford import latex
from mumford.compiler.options import Options
from mumford.pictures import Bar, bar_chart, render
from mumford.tables import columns
from mumford.timing.statistics import Timing

COUNTS = ("M", "S", "D", "I", "E", "a", "R", "instructions", "spills")
SETTINGS = ("coordinates", "target", "reduce", "schedule")
EACH = "Cycles are for each operation: the time of one call, divided by the n operations that it does."
NOISY = (
    "The machine was too busy for the figures marked noisy. Their cycles are 10th percentiles, and only a guide.\n"
    "Their spreads and verdicts come from ratios within each round."
)
MARKS = {  # in LaTeX
    "within_noise": r"$\dagger$: within noise of the fastest.",
    "noisy": "$*$: taken on a busy machine, and only a guide.",
}


@dataclass(frozen=True)
class Row:
    curve: str
    operation: str
    coordinates: str | None
    options: Options
    counts: Mapping[str, int]  # as compiled; instructions and spills only for assembly
    timing: Timing  # for each operation
    n: int = 1  # operations in one call


@dataclass(frozen=True)
class Comparison:
    name: str
    cpu: str
    rows: Sequence[Row]

    def fastest(self, operation: str) -> Row:
        return min((row for row in self.rows if row.operation == operation), key=lambda row: row.timing.cycles)

    def records(self) -> list[dict[str, Any]]:
        """What `--json` prints. `ratio` and `within_noise` compare a row with the fastest for its operation."""
        records = []
        for row in self.rows:
            timing, best = row.timing, self.fastest(row.operation).timing
            records.append(
                {
                    "curve": row.curve,
                    "operation": row.operation,
                    "coordinates": row.coordinates,
                    "schedule": row.options.schedule,
                    "reduce": row.options.reduce,
                    "target": row.options.target,
                    **{key: row.counts.get(key) for key in COUNTS if key not in ("I", "E")},
                    "cycles": round(timing.cycles, 1),
                    "spread": round(timing.spread, 4),
                    "ratio": round(timing.cycles / best.cycles, 4),
                    "fastest": timing is best,
                    "within_noise": timing is not best and not timing.differs_from(best),
                    "noisy": timing.noisy,
                    "I": row.counts.get("I"),  # new keys go last, since programs may read the CSV by position
                    "n": row.n,
                    "E": row.counts.get("E"),
                }
            )
        return records

    def json(self) -> str:
        return json.dumps(self.records(), indent=2) + "\n"

    def csv(self) -> str:
        records, text = self.records(), io.StringIO()
        writer = csv.DictWriter(text, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
        return text.getvalue()

    def __str__(self) -> str:
        heading, rows = self._cells(self.records())
        lines = [f"{self._title}, in core cycles on {self.cpu}", *filter(None, [self._each])]
        lines += ["", columns(heading, rows, right=self._numbers)]
        return "\n".join([*lines, "", NOISY] if self._noisy else lines)

    def html(self) -> str:
        sections = []
        for operation, records in self._by_operation.items():
            heading, rows = self._cells(records)
            chart = bar_chart(f"{operation}, in cycles", [self._bar(record) for record in records])
            sections.append({"operation": operation, "chart": chart, "heading": heading, "rows": rows})
        note = NOISY if self._noisy else ""
        page = {"title": self._title, "cpu": self.cpu, "note": note, "sections": sections, "numbers": self._numbers}
        return str(render("comparison.html.j2", each=self._each, **page))

    def latex(self) -> str:
        """A table for a paper. It leaves out the counts that are 0 in every row."""
        records = self.records()
        counts = [key for key in COUNTS if any(record[key] for record in records)] + ["n"] * bool(self._each)

        def cells(record: Mapping[str, Any], is_first: bool) -> list[str]:
            cycles = f"{record['cycles']:,.0f}"
            marks = r"\dagger" * record["within_noise"] + "*" * record["noisy"]
            return [
                latex.code(record["operation"]) if is_first else "",
                *(latex.code(record[key] or "") for key in self._varied),
                *("" if record[key] is None else str(record[key]) for key in counts),
                (latex.bold(cycles) if record["fastest"] else cycles) + (marks and rf"\rlap{{$^{{{marks}}}$}}"),
                latex.text(f"{record['spread']:.1%}"),
                f"{record['ratio']:.3f}",
            ]

        caption = [latex.text(f"{self._title}, in core cycles on {self.cpu}."), self._each, "The fastest is in bold."]
        caption += [sentence for key, sentence in MARKS.items() if any(record[key] for record in records)]
        groups = [[cells(record, record is own[0]) for record in own] for own in self._by_operation.values()]
        keys = ["operation", *self._varied, *counts, "cycles", "spread", "ratio"]
        return latex.table(caption, keys, groups, right=self._numbers)

    @property
    def _by_operation(self) -> dict[str, list[dict[str, Any]]]:
        grouped: dict[str, list[dict[str, Any]]] = {}
        for record in self.records():
            grouped.setdefault(record["operation"], []).append(record)
        return grouped

    @property
    def _numbers(self) -> tuple[str, ...]:
        return (*COUNTS, "n", "cycles", "spread", "ratio")

    @property
    def _each(self) -> str:
        return EACH if any(row.n > 1 for row in self.rows) else ""

    @property
    def _noisy(self) -> bool:
        return any(row.timing.noisy for row in self.rows)

    @property
    def _varied(self) -> list[str]:
        records = self.records()
        return [key for key in SETTINGS if len({record[key] for record in records}) > 1] or ["schedule"]

    @property
    def _title(self) -> str:
        first = self.records()[0]
        return ", ".join([self.name, *(first[key] for key in SETTINGS if key not in self._varied and first[key])])

    def _bar(self, record: Mapping[str, Any]) -> Bar:
        label, cycles = ", ".join(filter(None, (record[key] for key in self._varied))), record["cycles"]
        among_best = record["fastest"] or record["within_noise"]
        return Bar(label, cycles, f"{cycles:,.0f}", 2 if among_best else 0, cycles * record["spread"] / 2)

    def _cells(self, records: Sequence[Mapping[str, Any]]) -> tuple[list[str], list[list[str]]]:
        keys = [key for key in ("operation", *self._varied, *COUNTS) if any(r[key] is not None for r in records)]
        keys += ["n"] if self._each else []
        rows = [
            [
                *("" if record[key] is None else str(record[key]) for key in keys),
                f"{record['cycles']:,.0f}",
                f"{record['spread']:.1%}",
                f"{record['ratio']:.3f}",
                ", ".join(key.replace("_", " ") for key in ("fastest", "within_noise", "noisy") if record[key]),
            ]
            for record in records
        ]
        return [*keys, "cycles", "spread", "ratio", ""], rows
