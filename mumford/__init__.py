"""A compiler for the group laws of elliptic and hyperelliptic curves."""

import importlib
import os

from mumford.version import VERSION

__version__ = VERSION

TYPE_CHECKING = False  # as in `typing`, which is slow to import, and the command cannot catch an interrupt until later

# In a clone made without symlinks, mumford/dsl and its kin are small files, and the folders lie one level up.
if os.path.isfile(os.path.join(__path__[0], "dsl")):
    __path__.append(os.path.dirname(__path__[0]))

# Each name is imported when it is first used, so that a command loads only the stages that it runs.
_MODULES = {
    "MumfordError": "mumford.dsl.diagnostics",
    "MumfordWarning": "mumford.dsl.diagnostics",
    "Catalogue": "mumford.listing",
    "CheckReport": "mumford.checking",
    "Checked": "mumford.checking",
    "Counted": "mumford.counting",
    "Comparison": "mumford.comparing.compare",
    "Derived": "mumford.deriving",
    "Explanation": "mumford.explaining.stages",
    "Tuning": "mumford.compiler.tuning_file",
    "compare": "mumford.comparing.compare",
    "explain": "mumford.explaining.stages",
    "tune": "mumford.tuner.tune",
    "Folder": "mumford.building.write",
    "Imported": "mumford.importing",
    "Loaded": "mumford.native.load",
    "Point": "mumford.native.load",
    "build": "mumford.building.build",
    "catalogue": "mumford.listing",
    "check": "mumford.checking",
    "count": "mumford.counting",
    "counts_in_latex": "mumford.counting",
    "derive": "mumford.deriving",
    "import_efd": "mumford.importing",
    "load": "mumford.native.load",
    "Verdict": "mumford.verify.folder",
    "prove": "mumford.verify.folder",
}

if TYPE_CHECKING:
    from mumford.building.build import build as build
    from mumford.building.write import Folder as Folder
    from mumford.checking import Checked as Checked
    from mumford.checking import CheckReport as CheckReport
    from mumford.checking import check as check
    from mumford.comparing.compare import Comparison as Comparison
    from mumford.comparing.compare import compare as compare
    from mumford.compiler.tuning_file import Tuning as Tuning
    from mumford.counting import Counted as Counted
    from mumford.counting import count as count
    from mumford.counting import counts_in_latex as counts_in_latex
    from mumford.deriving import Derived as Derived
    from mumford.deriving import derive as derive
    from mumford.dsl.diagnostics import MumfordError as MumfordError
    from mumford.dsl.diagnostics import MumfordWarning as MumfordWarning
    from mumford.explaining.stages import Explanation as Explanation
    from mumford.explaining.stages import explain as explain
    from mumford.importing import Imported as Imported
    from mumford.importing import import_efd as import_efd
    from mumford.listing import Catalogue as Catalogue
    from mumford.listing import catalogue as catalogue
    from mumford.native.load import Loaded as Loaded
    from mumford.native.load import Point as Point
    from mumford.native.load import load as load
    from mumford.tuner.tune import tune as tune
    from mumford.verify.folder import Verdict as Verdict
    from mumford.verify.folder import prove as prove
else:
    __all__ = ["__version__", *_MODULES]

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'mumford' has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)

    def __dir__():
        return __all__
