"""`--spdx`, and the hashes of a build's sources."""

import hashlib
import re
import tomllib

import pytest

import mumford
from mumford.building.library import link_library
from mumford.building.write import STAMP_WITHIN_BYTES, stamp
from mumford.compiler.language.loader import SHIPPED
from mumford.compiler.options import Options
from mumford.compiler.roles.derived import Note
from mumford.targets.package.manifest import source_hashes
from tests.needs import tool

LONG = " OR ".join(f"LicenseRef-one-of-many-{number}" for number in range(30))
MAIN = 'import "parts/main.law"\nformula f(a, b) -> (r) { r = g(a)*b }\n'
PART = "formula g(a) -> (r) { r = a + 1 }\n"
TUNING = 'prime = "101"\n'
SYSTEM = "curve y^2 = x^3 + a*x + b\ncoordinates Mine(X, Y, Z) { x = X/Z^2;  y = Y/Z^3 }\n"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def write_sources(folder, start="", newline="\n"):
    (folder / "parts").mkdir(parents=True)
    for name, text in {"main.law": MAIN, "parts/main.law": PART, "main.tune": TUNING}.items():
        (folder / name).write_text(start + text, encoding="utf-8", newline=newline)
    return folder / "main.law"


def shipped_among(sources, **keywords):
    hashes = source_hashes(link_library(sources, Options.of(**keywords)))
    shipped = {name.removeprefix("mumford/formulas/"): hashes[name] for name in hashes if name.startswith("mumford/")}
    assert all(digest == sha256((SHIPPED / name).read_text(encoding="utf-8")) for name, digest in shipped.items())
    return set(shipped)


@pytest.mark.parametrize(
    "keywords",
    [{"bindings": "cmake,go,rust", "self_test": True}, {"single_header": True}, {"target": "llvm"}],
    ids=lambda keywords: next(iter(keywords)),
)
def test_every_file_has_the_licence_on_one_line_and_stays_the_librarys_own(keywords):
    if "target" in keywords:
        tool("llc")
    files = mumford.build([], prime=101, name="f", only="fe_mul", spdx=LONG, **keywords).files
    for name, text in files.items():
        assert re.search(rf'^( \* |# |// |; | *")SPDX-License-Identifier: {LONG}"?$', text, re.MULTILINE), name
        assert stamp("f") in text[:STAMP_WITHIN_BYTES], name
        assert "any licence" not in text, name


def test_a_stamp_that_a_long_name_wraps_still_marks_the_files(tmp_path):
    for spdx in ("MIT", "ISC"):
        folder = mumford.build([], tmp_path, prime=101, name="f" * 100, target="c", bindings="rust", spdx=spdx)
    assert folder.stale(tmp_path) == []


def test_a_crate_names_the_licence_in_place_of_a_file(tmp_path):
    keywords = {"prime": 101, "name": "f", "target": "c", "only": "fe_mul", "bindings": "rust"}
    mumford.build([], tmp_path, **keywords)
    assert (tmp_path / "f_licence.txt").exists()
    folder = mumford.build([], tmp_path, spdx="mit or\napache-2.0 with llvm-exception", **keywords)
    package = tomllib.loads(folder.files["Cargo.toml"])["package"]
    assert package["license"] == "MIT OR Apache-2.0 WITH LLVM-exception"
    assert "license-file" not in package
    assert not (tmp_path / "f_licence.txt").exists()
    assert f"--spdx '{package['license']}'" in folder.manifest["command"]


@pytest.mark.parametrize("text", ["", "Mine", "MIT OR", "MIT/Apache-2.0", "MIT */ int x; /*", 'MIT"\nbuild = "x.rs'])
def test_what_is_no_licence_expression_is_refused(text):
    with pytest.raises(mumford.MumfordError, match="is not an SPDX licence expression"):
        mumford.build([], prime=101, spdx=text)


def test_the_manifest_has_a_hash_of_each_source_however_and_wherever_it_is_saved(tmp_path):
    keywords = {"prime": 101, "target": "c", "only": "f"}
    clean = mumford.build(write_sources(tmp_path / "a"), **keywords)
    first, second = sorted([sha256(MAIN), sha256(PART)])
    assert clean.manifest["sources"] == {"main.law": first, "main.law/2": second, "main.tune": sha256(TUNING)}
    assert mumford.build(write_sources(tmp_path / "b", "\ufeff", "\r\n"), **keywords) == clean


def test_a_new_comment_makes_just_the_manifest_stale(tmp_path):
    source, keywords = write_sources(tmp_path), {"prime": 101, "target": "c", "only": "f"}
    mumford.build(source, tmp_path / "out", **keywords)
    source.write_text(MAIN + "# The end.\n")
    assert mumford.build(source, **keywords).stale(tmp_path / "out") == ["main_manifest.json"]


def test_shipped_formulas_count_if_the_library_has_code_from_them():
    curve = {"curves/p256.toml", "curves/p256.tune"}
    assert shipped_among("p256", only="point_mul") == {*curve, "genus1/jacobian.law"}
    assert shipped_among("p256", only="fe_mul") == curve  # although the process has read the formulas by now
    assert shipped_among("p256", only="complete_dbl", tuning="none") >= {"genus1/complete.law", "genus1/projective.law"}


def test_shipped_formulas_count_if_a_file_calls_them(tmp_path):
    (tmp_path / "f.law").write_text("formula f(a, b) -> (x, y) { x, y = jacobian_chord(a, b, a, b) }")
    assert "genus1/jacobian.law" in shipped_among(tmp_path / "f.law", prime=2**61 - 1, only="fe_mul")


@pytest.mark.parametrize("schedule", [pytest.param("plain", marks=pytest.mark.slow), "tradeoff"])
def test_shipped_formulas_count_if_others_are_derived_from_them(tmp_path, schedule):
    (tmp_path / "mine.law").write_text(SYSTEM)
    with pytest.warns(Note):
        used = shipped_among(["p256", tmp_path / "mine.law"], coordinates="Mine", only="point_mul", schedule=schedule)
    assert "genus1/affine.law" in used
