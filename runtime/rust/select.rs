// Comparison and selection, with no branch or address that depends on a value or a flag.

#if MF_ALWAYS_CANONICAL
/// `a`, with its words below p. This layout allows no others.
const fn fe_canonical(a: &fe) -> fe {
    *a
}
#endif

const fn fe_is_zero(a: &fe) -> u64 {
    let x = fe_canonical(a);
    let mut any = 0;
    let mut i = 0;
    while i < MF_WORDS {
        any |= x.v[i];
        i += 1;
    }
    mf_word_is_zero(any)
}

const fn fe_equal(a: &fe, b: &fe) -> u64 {
    fe_is_zero(&fe_sub(a, b))
}

/// `b` if the flag is set, and else `a`.
#[inline]
const fn fe_select(a: &fe, b: &fe, flag: u64) -> fe {
    let mask = mf_mask(flag);
    let mut r = *a;
    let mut i = 0;
    while i < MF_WORDS {
        r.v[i] ^= (a.v[i] ^ b.v[i]) & mask;
        i += 1;
    }
    r
}

const fn fe_swap(a: &mut fe, b: &mut fe, flag: u64) {
    (*a, *b) = (fe_select(a, b, flag), fe_select(b, a, flag));
}
