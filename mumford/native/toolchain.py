"""A C compiler, and the way to run what it makes."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mumford.dsl.diagnostics import MumfordError


def sources(directory: Path) -> list[Path]:
    return sorted(directory.glob("*.[cS]"))


@dataclass(frozen=True)
class Toolchain:
    cc: str = field(default_factory=lambda: os.environ.get("CC") or "cc")  # a command line, as in make
    flags: Sequence[str] = ()  # they follow -O2, and so can override it
    runner: Sequence[str] = ()  # goes before a program, as qemu or valgrind does

    def compile(self, *arguments: str | Path) -> None:
        _run([*shlex.split(self.cc), "-O2", *self.flags, *map(str, arguments)], "install a C compiler, or set CC")

    def shared_library(self, directory: Path, output: Path) -> Path:
        self.compile("-shared", "-fPIC", *sources(directory.absolute()), "-o", output)
        return output

    def program(self, directory: Path, main: str, output: Path) -> Path:
        """Links the folder with the C text `main`, which is saved beside the output."""
        source = output.with_suffix(".c").absolute()
        source.write_text(main, encoding="utf-8")
        self.compile("-iquote", directory, *dict.fromkeys([source, *sources(directory.absolute())]), "-o", output)
        return output

    def run(self, program: Path, stdin: bytes = b"") -> bytes:
        """What the program prints. Any exit status but 0 is an error, which quotes its stderr."""
        return _run([*self.runner, str(program.absolute())], None, stdin)


def _run(command: Sequence[str], hint: str | None, stdin: bytes = b"") -> bytes:
    try:
        result = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise MumfordError(f"cannot run {command[0]}: {error.strerror}", hint=hint) from error
    if result.returncode:
        details = result.stderr.decode(errors="replace").rstrip()
        raise MumfordError(f"{command[0]} failed with status {result.returncode}\n{details}")
    return result.stdout
