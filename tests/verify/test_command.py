"""`mumford verify` on real folders."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import mumford
from mumford.cli import main

LAW = "formula det(a, b, c, d) -> (r) { r = a*d - b*c }"


def build(directory, name="toy", **options):
    (directory / "det.law").write_text(LAW)
    mumford.build([directory / "det.law"], directory / "out", prime="2^127 - 1", name=name, only=["det"], **options)
    return directory / "out"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("verify"))


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "a folder")


def verify(*arguments):
    return CliRunner().invoke(main, ["verify", "-j1", *map(str, arguments)], catch_exceptions=False)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_proves_every_assembly_variant_and_says_what_it_leaves(built):
    result = verify(built)
    assert result.exit_code == 0
    for target in ("x86-64", "x86-64-base", "aarch64"):
        assert re.search(rf"^toy {target}: \d+ kernels? proved$", result.stdout, re.MULTILINE)
    assert "toy c: not covered" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("Not covered: the variants c, c32 of toy; the C runtime around")


def test_the_last_line_names_no_variant_that_the_folder_lacks(tmp_path):
    last = verify(build(tmp_path, target="aarch64")).stdout.splitlines()[-1]
    assert last.startswith("Not covered: the C runtime around the kernels;")


def test_a_library_in_c_beside_one_in_assembly(tmp_path):
    build(tmp_path, name="plain", target="c")
    result = verify(build(tmp_path, target="aarch64"))
    assert result.exit_code == 0 and re.search(r"toy aarch64: \d+ kernels? proved", result.stdout)
    assert result.stdout.splitlines()[-1].startswith("Not covered: the whole library plain; the C runtime")


def test_the_api_in_several_processes(built):
    verdict = mumford.prove(built, jobs=2)
    assert verdict.ok and verdict == mumford.prove(built)
    manifest = json.loads((built / "toy_manifest.json").read_text())
    for variant in (variant for variant in verdict.variants if variant.covered):
        assert set(variant.proved) == manifest["targets"][variant.target]["kernels"].keys()


@pytest.mark.parametrize("layout", ["montgomery64", "plain64"])
def test_other_layouts(layout, tmp_path):
    assert mumford.prove(build(tmp_path, layout=layout, target="aarch64")).ok


def test_a_failure_names_the_kernel_the_line_and_the_claim(folder):
    path = folder / "toy_x86_64.S"
    edit(path, "adcq $0,", "addq $0,")
    result = verify(folder)
    found = re.fullmatch(r"(.*):(\d+): error: in (\w+), cannot prove that (.*)\n", result.stderr)
    assert result.exit_code == 1 and found[1] == str(path) and "det" in found[3]
    changed = next(i for i, line in enumerate(path.read_text().splitlines(), 1) if "addq $0," in line)
    assert abs(int(found[2]) - changed) < 4 and "carry" in found[4]
    assert "toy x86-64: FAILED" in result.stdout and "aarch64: FAILED" not in result.stdout


def test_a_function_that_the_manifest_does_not_list(folder):
    edit(folder / "toy_aarch64.S", "\nmf_function", "\nmf_function extra\nret\nmf_end extra\nmf_function")
    assert "extra is both in this file and in the manifest" in verify(folder).stderr


def test_the_header_is_read(folder):
    (header,) = folder.glob("*config*.h")
    header.write_text(header.read_text() + "\n#define adcs adds\n")
    assert [failure.claim for failure in mumford.prove(folder).failures] == ["the header does not redefine `adcs`"]


def test_files_that_an_editor_has_saved(folder):
    for path in folder.glob("*.S"):
        path.write_text("/* Licence © 2026 */\n" + path.read_text().replace("\n", " \n"), encoding="utf-8")
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert verify(folder).exit_code == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "is not a folder"),
        (lambda folder: (folder / "toy_manifest.json").unlink(), "holds no manifest"),
        (lambda folder: (folder / "toy_manifest.json").write_text("{"), "is not a manifest"),
        (lambda folder: (folder / "toy_manifest.json").write_text("[]"), "is not a manifest"),
        (lambda folder: (folder / "toy_aarch64.S").unlink(), "cannot read"),
        (lambda folder: (folder / "toy_aarch64.S").write_bytes(b"\xff\x00"), "control character"),
        (lambda folder: (folder / "toy_aarch64.S").write_text(""), "both in this file"),
        (lambda folder: edit(folder / "toy_manifest.json", '"formula"', '"other"'), "the manifest describes"),
        (lambda folder: edit(folder / "toy_manifest.json", '"format": 2', '"format": 3'), "its format is 3"),
        (lambda folder: edit(folder / "toy_manifest.json", '"bounds":[', '"bounds":[9999,'), "is not a manifest"),
        (lambda folder: edit(folder / "toy_manifest.json", '"file":"', '"file":"../'), "another folder"),
    ],
)
def test_damaged_folders(folder, damage, message):
    damage(folder)
    result = verify(folder)
    assert result.exit_code == 1 and message in result.stderr


def test_a_folder_without_assembly_is_not_a_success(tmp_path):
    result = verify(build(tmp_path, target="c"))
    assert result.exit_code == 1 and "no assembly that can be proved" in result.stderr


def test_a_folder_without_assembly_does_not_stop_the_proof_of_others(built, tmp_path):
    bare = build(tmp_path, target="c")
    result = verify(bare, built)
    assert re.search(r"toy aarch64: \d+ kernels? proved", result.stdout) and "the whole library toy" in result.stdout
    assert result.exit_code == 1 and result.stderr.startswith(f"{bare}: error:")


def test_the_prover_loads_nothing_of_the_compiler():
    script = "import sys, mumford.verify.folder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    parts = {name.split(".")[1] for name in loaded if name.startswith("mumford.")}
    assert parts == {"dsl", "verify", "version", "parallel", "progress"}
