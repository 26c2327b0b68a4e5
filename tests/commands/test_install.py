"""An installed mumford, away from the checkout, writes what the checkout does."""

import os
import shutil
import sys

import pytest

import mumford
from tests.features.harness import thorough
from tests.needs import ROOT, missing
from tests.package.sample import run

OPTIONS = ("--only", "point_neg", "--self-test", "--bindings", "cmake,go,rust")
CHECK = "import mumford.dsl, sys; assert mumford.__file__.startswith(sys.argv[1]), mumford.__file__"


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", thorough("git"), "no symlinks"])
def test_installed(way, tmp_path):
    if not (ROOT / ".git").exists():
        missing("needs a git checkout")
    source = tmp_path / "source"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if os.path.lexists(ROOT / name):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name, follow_symlinks=False)

    if way == "wheel":  # by way of an sdist
        run(sys.executable, "-m", "build", "--outdir", tmp_path, source)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m test"):
            run("git", *command.split(), cwd=source)
        requirement = f"git+{source.as_uri()}"
    if way == "no symlinks":  # as on Windows, where the line ends are converted too
        requirement = source / "clone"
        run("git", "-c", "core.symlinks=false", "-c", "core.autocrlf=true", "clone", source, requirement)
        assert (requirement / "mumford" / "dsl").is_file()
        run(sys.executable, "-c", CHECK, requirement, cwd=requirement)  # in place, as an editable install runs
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, requirement)
    shutil.rmtree(source)

    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    run(sys.executable, "-c", CHECK, site, **away)
    run(site / "bin" / "mumford", "build", "x25519", *OPTIONS, "-o", "out", **away)
    run(site / "bin" / "mumford", "verify", "out", **away)
    mumford.build("x25519", tmp_path / "out", check=True, only="point_neg", self_test=True, bindings="cmake,go,rust")
