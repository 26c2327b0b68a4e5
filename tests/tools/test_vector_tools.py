"""Tuning, comparing and explaining vector kernels. The target c-lanes has those of avx512, and runs anywhere."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import mumford
from mumford import targets
from mumford.building.library import link_library
from mumford.cli import main
from mumford.compiler.backend.kernel import Choices, Kernel
from mumford.compiler.options import Options
from mumford.compiler.tuning_file import Tuned, Tuning, read_tuning
from mumford.timing import host, measure, of_kernels
from mumford.tuner import kernels, session
from tests.needs import tool

P = 2**89 - 1
CURVE = 'name = "toy"\np = "2^89 - 1"\nequation = "y^2 = x^3 + 10*x^2 + x"\n'
FORMULAS = """formula det(a, b, c, d) -> (r) { r = a*d - b*c }
formula pick(bit: flag, x, y) -> (u, v) { u = select(bit, x^2/y, y); v = x*y }
"""
STEP = "mf_ladder_step"
ONLY = "point_mul_ladder"


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    tool("cc")
    monkeypatch.chdir(tmp_path)
    Path("toy.toml").write_text(CURVE)
    Path("f.law").write_text(FORMULAS)


def runnable(name):
    if name != "c-lanes" and name not in host.runnable_targets():
        pytest.skip(f"needs a CPU that runs {name}")
    return targets.find(name)


def tune_once(monkeypatch, source, rival=None, **options):
    """Each kernel meets one rival, which gives right results and wins. Returns the tuning and the kernels' names."""
    raced = []

    def rival_wins(incumbent, rivals, seconds, margin):
        if incumbent.name.partition(" with ")[0] in raced:
            raise KeyboardInterrupt
        raced.append(incumbent.name.partition(" with ")[0])
        measure(rivals, 0.001, patience=1)
        return session.Win(len(rivals) - 1, 0.9)

    monkeypatch.setattr(kernels, "RIVALS", 1)
    monkeypatch.setattr(kernels, "winner", rival_wins)
    if rival:
        monkeypatch.setattr(kernels, "neighbour", lambda *_: rival)
    with pytest.raises(KeyboardInterrupt):
        mumford.tune(source, Path(source).with_suffix(".tune"), seconds=600, vector_only=True, **options)
    return read_tuning(Path(source).with_suffix(".tune")), raced


@pytest.mark.slow
@pytest.mark.parametrize("target", ["c-lanes", "avx2", "avx512"])
def test_a_tuned_step_is_what_is_built_and_explained(monkeypatch, target):
    runnable(target)
    kept = {"x86-64": {"mf_double": Tuned("0123abcd", Choices(order=5))}}
    Path("toy.tune").write_text(str(Tuning(P, "elsewhere", windows={"window": 3}, kernels=kept)))
    rival = Choices(placement=1, order=2, representation=1)
    tuning, raced = tune_once(monkeypatch, "toy.toml", rival, target=target, only=ONLY)
    assert raced == [f"{STEP} for {target}"]
    assert tuning.kernels[target][STEP].choices == rival
    assert (tuning.kernels["x86-64"], tuning.windows) == (kept["x86-64"], {"window": 3})
    assert tuning.cpu == f"elsewhere; vector kernels on {host.cpu_name()}"

    tuned, untuned = (mumford.explain("toy.toml", STEP, target=target, tuning=file) for file in (None, "none"))
    assert tuned.text("limbs") != untuned.text("limbs")
    limbs = re.search(r"Limbs are at bits ([\d, ]+)\.", tuned.text())[1]
    folder = mumford.build("toy.toml", target=target, only=ONLY)
    assert f"with limbs at bits {limbs}." in "".join(folder.files.values())
    # This holds the whole ladder to the reference, so the loop's layout must be that of the tuned step.
    rows = mumford.compare("toy.toml", target=target, only=ONLY, schedule="auto", reduce="lazy", seconds=0.01).rows
    assert {row.operation for row in rows} >= {"ladder_step", ONLY}


def test_without_a_target_every_vector_variant_that_runs_here_is_searched(monkeypatch):
    searched = {}

    def note(session, vector_only):
        library = session.library(session.tuning)
        searched.update(scalar=list(session.hot_kernels(library)), vector=session.hot_vector_kernels(library))

    monkeypatch.setattr("mumford.tuner.tune.runnable_targets", lambda: ("avx512", "avx2", "c"))
    monkeypatch.setattr("mumford.tuner.tune.tune_kernels", note)
    mumford.tune("x25519", only="dh", vector_only=True)
    # A default folder has no AVX2 step for this curve, and so still needs the scalar one.
    assert [(hot.kernel.graph.name, hot.target.name) for hot in searched["vector"]] == [(STEP, "avx512")]
    assert STEP in searched["scalar"]


def test_tuning_never_takes_a_step_off_the_lanes(monkeypatch):
    library, target = link_library("x25519", Options(only=("dh",))), targets.find("avx512")
    kernel = Kernel(library.looped[0].graph)
    usual = target.vectorise(kernel, library.storage)
    monkeypatch.setattr(target, "vectorise", lambda each, _: usual if each == kernel else replace(usual, cycles=10**6))
    assert target.vector_loop(replace(kernel, choices=Choices(order=1)), library.storage) == usual.loop


def test_a_batched_kernel_has_only_its_order_tuned(monkeypatch):
    options = {"prime": P, "target": "c-lanes", "batch": True}
    tuning, _ = tune_once(monkeypatch, "f.law", only="det", **options)
    choices = tuning.kernels["c-lanes"]["mf_lanes_det"].choices
    assert (list(tuning.kernels), replace(choices, order=0)) == (["c-lanes"], Choices())
    assert mumford.explain("f.law", "det", **options).kernels[0].choices == choices


def test_a_wrong_vector_kernel_is_refused():
    library = link_library("toy.toml", Options(only=(ONLY,)))
    step = Kernel(library.looped[0].graph)
    for kernel in (step, replace(step, batched=True)):
        (built,) = of_kernels({"step": kernel}, library.storage, targets.find("c-lanes"))
        assert built.contestant.operations == (8 if kernel.batched else 1)
        (case,) = built.contestant.cases
        *memory, flags = case.arguments
        last_lane = 1 << built.contestant.operations - 1
        with pytest.raises(mumford.MumfordError, match="wrong result"):
            measure([replace(built.contestant, cases=[replace(case, arguments=[*memory, flags ^ last_lane])])], 0.001)


@pytest.mark.parametrize("target", ["c-lanes", "c"])
def test_batches_of_formulas_are_compared_for_each_operation(target):
    options = {"schedule": "plain", "reduce": "lazy", "seconds": 0.01}
    comparison = mumford.compare("f.law", prime=P, target=target, batch=True, **options)
    counts = [(record["operation"], record["n"], record["M"]) for record in comparison.records()]
    assert counts == [("det", 1, 2), ("det_batch", 64, 2), ("pick", 1, 2), ("pick_batch", 64, 2)]
    assert all("divided by the n operations" in text for text in (str(comparison), comparison.html()))


def test_batches_of_multiplications_are_compared_with_their_kernels():
    options = {"schedule": "plain", "reduce": "lazy", "seconds": 0.01}
    rows = mumford.compare("toy.toml", target="c-lanes", only="point_mul_batch", **options).rows
    counts = {row.operation: row.n for row in rows}
    assert (counts["point_mul_batch"], "point_mul" in counts) == (64, False)
    assert {n for operation, n in counts.items() if operation.endswith("_lanes")} == {8}


def test_a_target_that_would_crash_is_not_timed(monkeypatch):
    monkeypatch.setattr(host, "runnable_targets", lambda: ("c",))
    for command in (mumford.compare, mumford.tune):
        with pytest.raises(mumford.MumfordError, match="cannot run avx512"):
            command("toy.toml", target="avx512")


@pytest.mark.parametrize("target", [[], ["--target", "c-lanes"]])
def test_every_stage_and_the_picture_of_a_batch(target):
    arguments = ["f.law", "--prime", str(P), "--batch", "--formula", "pick", "--stage", "all", "--svg", "f.svg"]
    output = CliRunner().invoke(main, ["explain", *arguments, *target], catch_exceptions=False).stdout
    estimates = re.findall(r"8 instances in an estimated (\d+) cycles, or ([\d.]+) each", output)
    assert len(estimates) == 2 * 3  # parts around the inversion, and stages
    assert all(float(each) == round(int(cycles) / 8, 1) for cycles, each in estimates)
    assert ("vpmadd52luq" in output) == (not target)
    assert "mf_lanes_" in ElementTree.parse("f.svg").findtext("{http://www.w3.org/2000/svg}title")


def test_it_shows_where_a_vector_kernel_carries():
    table = mumford.explain("f.law", "det", prime=P, batch=True).text()
    assert table.count("product, in its sum") == 2
    computed, carried = re.search(r"r = sum  limbs < 2\^(\d+) +\d, \d +< 2\^(\d+)", table).groups()
    assert int(carried) < int(computed)
    assert "one instance on 8 lanes" in mumford.explain("toy.toml", STEP, target="avx512").text()


def test_mistakes_are_named():
    with pytest.raises(mumford.MumfordError, match="call the ordinary kernels"):
        mumford.explain("f.law", prime=P, batch=True, target="avx2")
    with pytest.raises(mumford.MumfordError, match="no batch runs `mf_residue` on lanes"):
        mumford.explain("toy.toml", "mf_residue", batch=True)
    with pytest.raises(mumford.MumfordError, match="c has no vector kernels"):
        mumford.tune("f.law", prime=P, target="c", vector_only=True)
