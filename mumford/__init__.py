"""A compiler for the group laws of elliptic and hyperelliptic curves."""

from mumford.dsl.diagnostics import MumfordError
from mumford.version import VERSION as __version__

__all__ = [
    "MumfordError",
    "__version__",
]
