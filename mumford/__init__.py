"""A compiler for the group laws of elliptic and hyperelliptic curves."""

import importlib
from typing import TYPE_CHECKING

from mumford.dsl.diagnostics import MumfordError as MumfordError
from mumford.version import VERSION

__version__ = VERSION

# Each name is imported when it is first used, so that a command loads only the stages that it runs.
_MODULES = {
    "Folder": "mumford.folder.write",
    "Loaded": "mumford.native.load",
    "Point": "mumford.native.load",
    "build": "mumford.folder.build",
    "load": "mumford.native.load",
}

if TYPE_CHECKING:
    from mumford.folder.build import build as build
    from mumford.folder.write import Folder as Folder
    from mumford.native.load import Loaded as Loaded
    from mumford.native.load import Point as Point
    from mumford.native.load import load as load
else:
    __all__ = ["MumfordError", "__version__", *_MODULES]

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'mumford' has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)

    def __dir__():
        return __all__
