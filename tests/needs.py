"""Optional tools and data. Without them a test skips with a reason, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def tool(name):
    """The path of a program."""
    return shutil.which(name) or missing(f"needs {name} on the PATH")


def shared(relative):
    """The path of a file in the reference material beside the checkout."""
    path = ROOT.parent / "shared" / relative
    return path if path.exists() else missing(f"needs ../shared/{relative}")
