// Words and masks. A flag is a u64 that is 0 or 1, and a mask is 0 or all ones.

/// Hides from the compiler that a bit or a mask has just two values, so that it cannot branch on them.
#[inline(always)]
const fn mf_hide(x: u64) -> u64 {
    core::hint::black_box(x)
}

/// All ones if the low bit of `flag` is set, and else 0.
#[inline(always)]
const fn mf_mask(flag: u64) -> u64 {
    mf_hide((flag & 1).wrapping_neg())
}

#[inline(always)]
const fn mf_word_is_zero(x: u64) -> u64 {
    mf_hide((!x & x.wrapping_sub(1)) >> 63)
}
