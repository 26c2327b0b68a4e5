"""A doubling from `--target rust` and `--target go`, against the same formula on fiat-crypto's fields."""

import ctypes
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import mumford
from bench import baselines, peers
from bench.tables import Table, cycles
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.graph.nodes import Graph
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load
from mumford.compiler.roles.binding import instances_on
from mumford.timing import Contestant, of_graph

FORMULA = "jacobian_dbl_a3_t"  # fiat-crypto has no halving, which the plain form needs
SECONDS = 4
NEEDS_GO = "install Go 1.24 or later, with cgo"
FIAT_IN_GO = "src/crypto/internal/fips140/nistec/fiat"  # Go's own library is built on it

RUST_ENTRY = f"""
#[no_mangle] pub unsafe extern "C" fn formula(r: *mut Jacobian, p: *const Jacobian) {{ *r = {FORMULA}(&*p) }}
"""

# Entering Go from C takes longer than a doubling. So a call runs a chain of them, and then the one that is checked.
CHAIN = 500
GO_ENTRY = f"""package main

import "C"
import "unsafe"

var chained point

//export formula
func formula(r, p unsafe.Pointer) {{
	chained = *(*point)(p)
	for i := 1; i < {CHAIN}; i++ {{
		double(&chained, &chained)
	}}
	double((*point)(r), (*point)(p))
}}

func main() {{}}
"""
OURS_IN_GO = """package main

type point = Jacobian

func double(r, p *point) { *r = JacobianDblA3T(p) }
"""


@dataclass(frozen=True)
class Subject:
    curve: str
    language: str
    goal: float | None = None
    cpu: str | None = None  # as rustc names it; without one, code for any processor of the architecture

    @property
    def label(self) -> str:
        return f"{self.curve} {self.language} {self.cpu}"

    @property
    def storage(self) -> Storage:
        return choose_storage(load_curve(self.curve).p, "montgomery64")

    @property
    def graph(self) -> Graph:
        return instances_on(load_curve(self.curve), [load([]).formula(FORMULA)])[0].graph

    @property
    def source(self) -> str:
        """Ours, in the layout that fiat-crypto has."""
        only = [FORMULA]
        folder = mumford.build(self.curve, name="f", target=self.language, only=only, layout="montgomery64")
        return folder.files["f.rs" if self.language == "rust" else "f_pure.go"]


SUBJECTS = (
    Subject("p256", "rust", 0.55),
    Subject("p256", "rust", 0.55, cpu="native"),
    Subject("p384", "rust"),
    Subject("p256", "go"),
    Subject("p384", "go", 0.70),
)


def _in_rust(subject: Subject) -> list[Contestant]:
    text, graph = subject.source + RUST_ENTRY, subject.graph

    def make(path: Path) -> None:
        peers.run(*baselines.rustc(subject.cpu), "--crate-type=cdylib", "-Clto", "-", "-o", path, stdin=text)

    library = peers.cached("Rust", f"{subject.cpu}{text}".encode(), peers.NEEDS_CARGO, make)
    ours = [of_graph(f"{subject.label} ours", library.formula, graph, subject.storage)] if library else []
    return ours + baselines.on_fiat(f"{subject.label} fiat", graph, subject.curve, subject.storage.p, subject.cpu)


def _fiat_in_go(subject: Subject) -> str:
    """The formula, as one call for each operation."""
    curve, body = subject.curve, baselines.as_calls(subject.graph, subject.storage.p)
    lines = ["package main", f"type point = [3]{curve}MontgomeryDomainFieldElement", "func double(r0, a0 *point) {"]
    lines.append(f"var {', '.join(call[1] for call in body.calls)} {curve}MontgomeryDomainFieldElement")
    lines += [f"{curve}{operation.title()}(&{', &'.join(operands)})" for operation, *operands in body.calls]
    return "\n".join([*lines, *(f"{place} = {value}" for place, value in body.stores), "}"])


def _go_library(glue: str, field: str) -> ctypes.CDLL | None:
    """`field` is a file of any package."""

    def make(path: Path) -> None:
        header, _, rest = field.partition("\npackage ")
        files = {"go.mod": "module timed\n\ngo 1.24\n", "entry.go": GO_ENTRY, "glue.go": glue}
        files["field.go"] = f"{header}\npackage main\n" + rest.partition("\n")[2]
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text, encoding="utf-8")
            peers.run("go", "build", "-C", folder, "-buildmode=c-shared", "-o", path)

    return peers.cached("Go", (GO_ENTRY + glue + field).encode(), NEEDS_GO, make)


def _in_go(subject: Subject) -> list[Contestant]:
    try:
        root = Path(peers.run("go", "env", "GOROOT").strip())
        fiat = (root / FIAT_IN_GO / f"{subject.curve}_fiat64.go").read_text(encoding="utf-8")
    except (mumford.MumfordError, OSError):
        peers.missing["Go"] = f"Go is missing: {NEEDS_GO}."
        return []
    libraries = {"ours": _go_library(OURS_IN_GO, subject.source), "fiat": _go_library(_fiat_in_go(subject), fiat)}
    return [
        replace(of_graph(f"{subject.label} {who}", library.formula, subject.graph, subject.storage), operations=CHAIN)
        for who, library in libraries.items()
        if library
    ]


def table() -> Table:
    contestants = [
        each for subject in SUBJECTS for each in (_in_rust if subject.language == "rust" else _in_go)(subject)
    ]
    result = Table(["Curve", "Language", "Compiled for", "mumford", "fiat-crypto", "Ratio", "Goal"])
    timings = result.race(contestants, SECONDS)
    for subject in SUBJECTS:
        ours, fiat = (timings.get(f"{subject.label} {who}") for who in ("ours", "fiat"))
        ratio = f"{ours.cycles / fiat.cycles:.3f}" if ours and fiat else "-"
        goal, cpu = f"{subject.goal:.2f}" if subject.goal else "-", "this CPU" if subject.cpu else "any CPU"
        result.rows.append([subject.curve, subject.language.title(), cpu, cycles(ours), cycles(fiat), ratio, goal])
    result.notes += peers.absent("Rust", "Go", baselines.FIAT)
    return result
