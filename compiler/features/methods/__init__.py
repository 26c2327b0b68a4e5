"""The scalar multiplications that `--methods` can ask for.

The method `x` is the module `x` here, whose `METHOD` is a subclass of `method.Method`, and the function `mf_mul_x` in
runtime/methods/x.h. The other modules hold what several methods share.
"""

from importlib import import_module

from mumford.compiler.features.methods.method import Method

# In the order of the public header.
NAMES = (
    "binary_vartime",
    "naf_vartime",
    "wnaf_vartime",
    "glv_vartime",
    "always",
    "signed",
    "split",
    "window",
    "glv",
    "ladder",
    "complete",
    "compact",
)

METHODS: dict[str, type[Method]] = {name: import_module(f"{__name__}.{name}").METHOD for name in NAMES}
