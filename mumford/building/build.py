"""`mumford.build`: links a library, assembles its folder, and writes or checks it."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from mumford.building.assemble import assemble, choose_targets
from mumford.building.library import link_library
from mumford.building.write import Folder
from mumford.compiler.options import Keywords, Options, Texts
from mumford.compiler.sources import Sources, listed
from mumford.dsl.diagnostics import MumfordError
from mumford.dsl.syntax import one_line
from mumford.targets import PURE


def build(
    sources: Sources,
    out: str | os.PathLike[str] | None = None,
    *,
    check: bool = False,
    jobs: int = 1,
    **keywords: Unpack[Keywords],
) -> Folder:
    """Compiles shipped curves, curve files and formula files, as `mumford build` does, and writes the folder `out`.

    With `check`, it writes nothing and raises MumfordError if `out` is stale. Without `out`, it only returns the files.
    `jobs` processes compile the variants, under the usual rules of `multiprocessing`.
    """
    if check and out is None:
        raise TypeError("check needs the folder `out`")
    options = Options.of(**keywords)
    command = command_line(listed(sources), options)
    if options.target in PURE:
        from mumford.building.pure import build_pure  # only now, to spare the other builds its imports

        folder = build_pure(sources, options, command)
    else:
        targets = choose_targets(options)
        folder = assemble(link_library(sources, options), options, command, targets, jobs)
    if out is not None and not check:
        folder.write(out)
    elif out is not None and (stale := folder.stale(out)):
        message = f"{os.fspath(out)} is stale: a build would change {', '.join(stale)}"
        raise MumfordError(message, hint="run the same command without --check")
    return folder


def command_line(sources: Sequence[str], options: Options) -> str:
    """The command that repeats a build. It names no directory, so that the output does not depend on one."""
    words = ["mumford", "build", *(Path(os.path.abspath(source)).name for source in sources)]
    for option, value in options.given():
        flag = option.flag
        if option.name == "tuning":
            words += [flag, Path(value).name]
        elif option.type == Texts:
            words += [word for text in value for word in (flag, one_line(text))]
        elif isinstance(value, dict):
            words += [word for name in sorted(value) for word in (flag, f"{name}={value[name]}")]
        elif isinstance(value, tuple):
            words += [flag, ",".join(sorted(set(value)))]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return shlex.join([*words, "-o", "DIR"])
