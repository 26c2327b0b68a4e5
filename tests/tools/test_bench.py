"""The benchmarks' own machinery: baselines, missing peers, and the tables' places in the docs."""

from dataclasses import replace

import click
import pytest

from bench import __main__ as driver
from bench import baselines, peers, tables, vectors
from bench.generic import generic_constants, generic_prime
from bench.papers.ratios import Ratios
from mumford import MumfordError
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.language.loader import load
from mumford.timing import measure
from tests.needs import ROOT, missing, tool


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(peers, "PEERS", tmp_path / "peers")
    monkeypatch.setattr(peers, "missing", {})


@pytest.mark.parametrize("bits", [64, 150])
def test_the_gmp_baseline_computes_the_formula(bits):
    tool("cc")
    p = generic_prime(bits)
    values = generic_constants(p, "a", "a2", "a3")
    graphs = {
        name: load([]).formula(name).bind(PrimeField(p), values=values) for name in ("jacobian_dbl", "affine_add")
    }
    contestants = baselines.on_gmp(graphs, p) or missing("needs libgmp-dev")
    assert len(measure(contestants, 0.01)) == 4  # which checks each against the graph's value


def test_a_missing_peer_says_what_to_install():
    tool("cc")
    peer = peers.Peer("libabsent", "apt install libabsent-dev", lambda: [peers.HERE / "gmp.c", "-labsent"])
    assert peers.load(peer) is None
    assert peers.absent("libabsent") == ["libabsent is missing: apt install libabsent-dev."]


def test_without_the_cpu_or_the_history_the_vector_tables_say_what_is_missing(monkeypatch):
    for module in (peers, vectors):
        monkeypatch.setattr(module, "runnable_targets", lambda: ("c",))
    monkeypatch.setattr(peers, "load", peers.load.__wrapped__)
    table = vectors.batches(["p256"])
    assert table.rows == []
    assert table.notes == [
        "The rows for avx512 are missing: this CPU cannot run it.",
        "Intel's crypto_mb is missing: it needs a CPU that runs avx512.",
    ]
    monkeypatch.setattr(peers, "RELEASE", "0000000")
    assert peers.load(replace(peers.RELEASED, like=None)) is None
    assert "the clone's history must reach" in peers.absent(peers.RELEASED.name)[0]


def test_every_table_has_its_place_in_the_docs():
    for page, names in (("performance.md", {**driver.TABLES, **driver.ON_REQUEST}), ("papers.md", driver.PAPERS)):
        for name in names:
            text = (ROOT / "docs" / driver.OTHER_PAGES.get(name, page)).read_text(encoding="utf-8")
            assert f"<!-- {name} -->\n" in text


def test_a_table_is_rewritten_in_place(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- one -->\nold\n<!-- end -->\n<!-- two -->\nkept\n<!-- end -->\nafter\n")
    table = tables.Table(["Ratio", "Peer"], [["0.9", "first"], ["1.25", "second"]])
    for _ in range(2):
        tables.rewrite(page, {"one": table}, "make bench")
    text = page.read_text()
    assert text.startswith("before\n<!-- one -->\n\n| Ratio | Peer |\n| --: | --- |\n| 0.9 | first |\n")
    assert text.count("| 1.25 | second |") == 1
    assert text.endswith("<!-- end -->\n<!-- two -->\nkept\n<!-- end -->\nafter\n")
    with pytest.raises(MumfordError, match="no place"):
        tables.rewrite(page, {"three": table}, "make bench")


def test_rows_are_selected_by_table_or_curve():
    assert list(driver.choose(["generic"], False, True)) == ["generic"]
    assert list(driver.choose(["p256"], False, False)) == ["multiplications", "batches", "kernels"]
    for only, write in ((["p257"], False), (["p256"], True)):
        with pytest.raises(click.UsageError):
            driver.choose(only, False, write)


def test_a_verdict_says_where_a_conclusion_fails():
    ratios = Ratios("title")
    for holds in ({"a": True, "b": True}, {"a": True, "b": False}, {"a": False, "b": False}):
        ratios.judge("it is so", holds)
    expected = ["**Holds:** it is so.", "**Holds in part:** it is so. Not for: b.", "**No longer holds:** it is so."]
    assert ratios.table.notes == expected
