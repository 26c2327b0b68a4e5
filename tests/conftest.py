import gc

import pytest
from click.testing import CliRunner

import mumford
from mumford.cli import main
from tests.package import sample

gc.set_threshold(100_000)  # as the command does, since compiling makes millions of small objects


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """sample.law with every variant, the self-test and all bindings, under the name `f`. Tests leave it as it is."""
    directory = tmp_path_factory.mktemp("folder")
    mumford.build(sample.LAW, directory, prime=sample.P, name="f", self_test=True, bindings="cmake,go,rust")
    return directory


@pytest.fixture(scope="session")
def ladders(tmp_path_factory):
    """For each vector target, a folder with one of its kernels, also under the name `f`."""
    directories = {target: tmp_path_factory.mktemp(target) for target in ("avx2", "avx512")}
    for target, directory in directories.items():
        mumford.build("x25519", directory, name="f", target=target, only="dh")
    return directories


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `mumford build` in an empty directory, and insists on the exit status."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["build", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert result.stdout == ""
        return result.stderr

    return invoke
