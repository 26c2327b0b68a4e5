"""Tables of the multiples of a point that is not known in advance: what they cost, and how wide to make a window."""

from mumford.compiler.features.setting import Setting
from mumford.compiler.tuning_file import WIDTHS
from mumford.dsl.diagnostics import MumfordError

INVERSION_SHARE = 3  # the products that each point adds to a shared inversion


def candidate_widths(setting: Setting, method: str) -> range:
    """Just one, if `--window` or else the tuning file gives it. A small library takes the narrowest."""
    width = setting.options.window
    if width is None:
        width = setting.tuning.windows.get(method)
    if width is None:
        return WIDTHS[:1] if setting.options.is_small else WIDTHS
    if width not in WIDTHS:
        raise MumfordError(f"--window must be from {WIDTHS[0]} to {WIDTHS[-1]}, and it is {width}")
    return range(width, width + 1)


def conversion_cost(setting: Setting, count: int) -> float:
    """In products, to turn this many working points into entries."""
    roles = setting.roles
    if roles.entries.is_projective:
        return count
    return count * (INVERSION_SHARE + setting.points.entry_cost) + (not roles.scaled_tables) * setting.prices.inversion


def table_cost(setting: Setting, entries: int) -> float:
    """In products, for this many odd multiples."""
    if entries == 1:
        return 0
    roles = setting.roles
    # Without a shared addition, an inversion makes the double an affine entry.
    inverts = roles.shared_add is None and not roles.entries.is_projective
    additions = entries * (roles.shared_add or roles.add).cost
    return additions + inverts * setting.prices.inversion + conversion_cost(setting, entries)


def sliding_cost(setting: Setting, width: int, bits: int) -> float:
    """In products, for a scalar of this many bits. The doublings are left out."""
    return table_cost(setting, 1 << width - 2) + bits / (width + 1) * setting.roles.step_cost


def sliding_width(setting: Setting, method: str, bits: int) -> int:
    """The cheapest for a scalar of this many bits."""
    return min(candidate_widths(setting, method), key=lambda width: sliding_cost(setting, width, bits))
