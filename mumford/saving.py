"""Writing one file that a command is asked for."""

import os
import tempfile
from pathlib import Path

from mumford.dsl.diagnostics import MumfordError


def require_writable(path: Path) -> None:
    """So that a mistyped path is refused before the work, and not after it."""
    if os.path.isdir(path):
        raise MumfordError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):
        raise MumfordError(f"cannot write {path}: there is no folder {path.parent}")


def save(path: Path, text: str) -> None:
    """All or nothing, so that an interrupt leaves the old file whole."""
    require_writable(path)
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(text.encode())
            return
        path = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".mumford-", dir=path.parent) as staging:
            Path(staging, "new").write_bytes(text.encode())
            Path(staging, "new").replace(path)
    except OSError as error:
        raise MumfordError(f"cannot write {path}: {error.strerror}") from error
