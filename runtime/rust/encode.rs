// Elements to and from integers and little-endian bytes.

#if !MF_MONTGOMERY
/// The element whose value is the integer in the words of `a`, which is below p.
const fn fe_from_integer(a: &fe) -> fe {
    *a
}

/// Words that hold the value of `a`, below p.
const fn fe_to_integer(a: &fe) -> fe {
    fe_canonical(a)
}
#endif

const fn fe_from_u64(value: u64) -> fe {
    let mut x = fe_zero;
    x.v[0] = value;
#if MF_WORDS == 1
    // Long division, since `%` may take a time that depends on the value.
    let mut shift = 65 - MF_BITS;
    while shift > 0 {
        shift -= 1;
        let (difference, borrow) = mf::sub(x.v[0], mf_modulus[0] << shift, 0);
        x = fe_select(&fe { v: [difference] }, &x, borrow);
    }
#endif
    fe_from_integer(&x)
}

/// Gives the status 0, or -1 and a zero unless the integer is below p.
const fn fe_from_bytes(bytes: &[u8]) -> (fe, i32) {
    let mut x = fe_zero;
    let mut i = 0;
    while i < NAME_FE_BYTES {
        x.v[i / 8] |= (bytes[i] as u64) << (8 * (i % 8));
        i += 1;
    }
    let mut is_below = 0;
    let mut i = 0;
    while i < MF_WORDS {
        (_, is_below) = mf::sub(x.v[i], mf_modulus[i], is_below);
        i += 1;
    }
    (fe_from_integer(&fe_select(&fe_zero, &x, is_below)), mf::status(is_below))
}

const fn fe_to_bytes(a: &fe) -> [u8; NAME_FE_BYTES] {
    let x = fe_to_integer(a);
    let mut bytes = [0; NAME_FE_BYTES];
    let mut i = 0;
    while i < NAME_FE_BYTES {
        bytes[i] = (x.v[i / 8] >> (8 * (i % 8))) as u8;
        i += 1;
    }
    bytes
}

const fn fe_is_odd(a: &fe) -> u64 {
    fe_to_integer(a).v[0] & 1
}
