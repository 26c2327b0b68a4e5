import re
import string

from click.testing import CliRunner

import mumford
from mumford import latex
from mumford.cli import main


def cells(table):
    rows = [line.removesuffix(r"\\") for line in table.splitlines() if line.endswith(r"\\")]
    return [[cell.strip() for cell in row.split(" & ")] for row in rows]


def test_counts(tmp_path):
    (tmp_path / "a.law").write_text("formula λ_sum(a, b) -> (r) { r = a*b + a^2 + b^2 }", encoding="utf-8")
    printed = CliRunner().invoke(main, ["count", str(tmp_path), "--latex"], catch_exceptions=False).stdout
    assert printed == mumford.counts_in_latex(mumford.count(tmp_path))
    assert cells(printed) == [
        ["Name", r"\textbf{M}", r"\textbf{S}", r"\textbf{a}"],
        [r"\texttt{lambda\_sum}", "1", "2", "2"],
    ]
    assert r"\textbf{R}: reductions" in mumford.counts_in_latex(mumford.count(tmp_path, prime="2^61 - 1"))


def test_files_tell_equal_names_apart(tmp_path):
    for name in ("a&b.law", r"\input{c}.law"):
        (tmp_path / name).write_text("formula f(a) -> (r) { r = a^2 }")
    heading, first, second = cells(mumford.counts_in_latex(mumford.count(tmp_path)))
    assert heading == ["Name", "File", r"\textbf{S}"]
    assert first[1].endswith(r"/\textbackslash{}input\{c\}.law}") and second[1].endswith(r"/a\&b.law}")


def test_any_text_stays_text():
    escaped = latex.text(string.printable + "\0\x7f\N{LINE SEPARATOR}é₁\N{SNOWMAN}")
    rest = re.sub(r"\\text[a-z]+\{\}|\\[#$%&_{}]", "", escaped)
    assert rest.isascii() and rest.isprintable() and not set(rest) & set("\\#$%&_{}^~<>|")
