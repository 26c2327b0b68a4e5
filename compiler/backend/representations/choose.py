"""Chooses the storage format and the representations from the shape of the prime. No prime is known by name."""

from mumford.compiler.backend.limbs.builder import LimbBuilder
from mumford.compiler.backend.representations.mersenne import Mersenne, PseudoMersenne
from mumford.compiler.backend.representations.montgomery import Montgomery, MontgomeryFriendly
from mumford.compiler.backend.representations.radix import Radix
from mumford.compiler.backend.representations.representation import Representation
from mumford.compiler.backend.representations.saturated import LEAST_FOLD
from mumford.compiler.backend.representations.storage import Layout, Storage
from mumford.compiler.backend.representations.unsaturated import Unsaturated


def _is_pseudo_mersenne(p: int) -> bool:
    """Whether p = 2^k - c for a c of one word, and small enough that two folds reduce a product."""
    k = p.bit_length()
    return ((1 << k) - p).bit_length() <= min(64, k // 2, k - LEAST_FOLD)


def choose_storage(p: int, layout: Layout = "private", montgomery: bool = False, small: bool = False) -> Storage:
    """The private layout lets elements stay partly reduced wherever that saves a step after each product.

    `montgomery` asks for that form in the private layout even where the prime allows folding. A `small` library keeps
    its elements below p, so that it needs no kernel to bring them there.
    """
    if layout != "private":
        return Storage(p, layout == "montgomery64", p - 1)
    if small:
        return Storage(p, montgomery or not _is_pseudo_mersenne(p), p - 1)
    k = p.bit_length()
    spare = -k % 64
    if montgomery or not _is_pseudo_mersenne(p):
        # With 4p < R, factors below 2p give a product below 2p and no final subtraction.
        return Storage(p, True, 2 * p - 1 if spare >= 2 else p - 1)
    if spare >= 2:
        return Storage(p, False, 2 * p)
    if spare == 0:
        return Storage(p, False, p - 1)
    # Two folds leave 2^k plus a multiple of c^2. For 2^k - 1 that can be p itself, so that a sum of two still fits.
    c = (1 << k) - p
    return Storage(p, False, p if c == 1 else p + min(c * c << 24, p >> 4))


def representations(b: LimbBuilder, storage: Storage) -> list[Representation]:
    """Those worth pricing for a kernel on the builder's machine."""
    p = storage.p
    if storage.montgomery or not _is_pseudo_mersenne(p):
        return [MontgomeryFriendly(b, storage) if p & b.ones == b.ones else Montgomery(b, storage)]
    one_spare_bit = (p + 1).bit_count() == 1 and p.bit_length() + 1 == b.w * b.size(storage.bound)
    found: list[Representation] = [Mersenne(b, storage) if one_spare_bit else PseudoMersenne(b, storage)]
    if not b.machine.carry_flags and (radix := Radix.fitting(p, b.machine.half_product)):
        found.append(Unsaturated(b, storage, radix))
    return found
