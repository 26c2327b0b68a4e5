"""Runs the manual's pages, each in a directory that starts with a copy of examples/.

A code block with `title=FILE` is saved as that file. An `sh` or `python` block is run from that directory, and a
`text` block that follows it is what it prints.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from mumford.cli import main
from tests.needs import ROOT, tool
from tests.package.sample import run

BLOCK = re.compile(r"^```(\w*)(?: title=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def follow(text, directory):
    shutil.copytree(ROOT / "examples", directory / "examples", ignore=shutil.ignore_patterns("build", "target"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "XDG_CACHE_HOME": str(directory / "cache")}
    if "go run" in text:
        environment["GOCACHE"] = run("go", "env", "GOCACHE").strip()
    printed = None
    for language, title, body in BLOCK.findall(text):
        if title:
            (directory / title).write_text(body, encoding="utf-8")
        elif language in ("sh", "python"):
            for program in re.findall(r"^(cargo|cmake|go) ", body, re.MULTILINE):
                tool(program)
            interpreter = ("bash", "-e", "-o", "pipefail") if language == "sh" else (sys.executable,)
            printed = run(*interpreter, "-c", body, cwd=directory, env=environment)
        elif language == "text":
            assert printed == body
    assert printed is not None


def test_the_readme_opens_with_a_formula_that_builds_and_links(tmp_path):
    opening = (ROOT / "README.md").read_text(encoding="utf-8").partition("In a clone")[0]
    follow(opening, tmp_path)
    (include, _, call) = next(body for language, _, body in BLOCK.findall(opening) if language == "c").partition("\n")
    (tmp_path / "main.c").write_text(f"{include}\nint main(void) {{\n{call}}}\n")
    run(tool("cc"), "main.c", *sorted(tmp_path.glob("out/*.[cS]")), cwd=tmp_path)


PAGES = ("tutorial", "c-interface", "command-line", "batches", "sums", "extensions", "encodings", "roots", "hashing")
PAGES += ("scalars", "deriving", "pure")


@pytest.mark.slow
@pytest.mark.parametrize("name", [f"{name}.md" for name in PAGES])
def test_page(name, tmp_path):
    follow(page(name), tmp_path)


SECTIONS = [section for section in page("integration.md").split("\n## ") if "```sh" in section]


@pytest.mark.slow
@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_integration(section, tmp_path):
    follow(section, tmp_path)


def test_the_manual_has_every_command_and_every_option_of_build():
    text = page("command-line.md")
    assert [name for name in main.list_commands(None) if f"`mumford {name}" not in text] == []
    options = [option.opts[-1] for option in main.get_command(None, "build").params if option.name != "sources"]
    assert [option for option in options if f"`{option}" not in text] == []
