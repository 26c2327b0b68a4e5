// An element of an extension, as its coefficients in the prime field. The constant term is first.

const fn fe_split(a: &fe) -> [fe_prime; MF_DEGREE] {
    let mut coefficients = [fe_prime_zero; MF_DEGREE];
    let mut i = 0;
    while i < MF_WORDS {
        coefficients[i / MF_PRIME_WORDS].v[i.rem_euclid(MF_PRIME_WORDS)] = a.v[i];
        i += 1;
    }
    coefficients
}

/// Any coefficients that are not given are 0.
const fn fe_join(coefficients: &[fe_prime]) -> fe {
    let mut r = fe_zero;
    let mut i = 0;
    while i < coefficients.len() * MF_PRIME_WORDS {
        r.v[i] = coefficients[i / MF_PRIME_WORDS].v[i.rem_euclid(MF_PRIME_WORDS)];
        i += 1;
    }
    r
}

/// `a`, with every coefficient from `degree` on taken to be 0.
const fn fe_restrict(a: &fe, degree: usize) -> fe {
    fe_join(fe_split(a).split_at(degree).0)
}

/// a^(p^times).
const fn fe_frobenius_times(a: &fe, mut times: u8) -> fe {
    let mut r = *a;
    while times > 0 {
        r = fe_frobenius(&r);
        times -= 1;
    }
    r
}

const fn fe_from_u64(value: u64) -> fe {
    fe_join(&[fe_prime_from_u64(value)])
}

/// Gives the status 0, or -1 and a zero unless every coefficient is below p.
const fn fe_from_bytes(bytes: &[u8]) -> (fe, i32) {
    let mut coefficients = [fe_prime_zero; MF_DEGREE];
    let mut status = 0;
    let mut i = 0;
    while i < MF_DEGREE {
        let (coefficient, its_status) = fe_prime_from_bytes(bytes.split_at(i * MF_PRIME_FE_BYTES).1);
        coefficients[i] = coefficient;
        status |= its_status;
        i += 1;
    }
    (fe_select(&fe_join(&coefficients), &fe_zero, status as u64), status)
}

const fn fe_to_bytes(a: &fe) -> [u8; NAME_FE_BYTES] {
    let coefficients = fe_split(a);
    let mut bytes = [0; NAME_FE_BYTES];
    let mut i = 0;
    while i < MF_DEGREE {
        let its_bytes = fe_prime_to_bytes(&coefficients[i]);
        let mut j = 0;
        while j < MF_PRIME_FE_BYTES {
            bytes[i * MF_PRIME_FE_BYTES + j] = its_bytes[j];
            j += 1;
        }
        i += 1;
    }
    bytes
}

/// Whether the first coefficient that is not 0 is odd. This is sgn0 of RFC 9380, which tells a from -a.
const fn fe_is_odd(a: &fe) -> u64 {
    let coefficients = fe_split(a);
    let (mut odd, mut all_zero) = (0, 1);
    let mut i = 0;
    while i < MF_DEGREE {
        odd |= all_zero & fe_prime_is_odd(&coefficients[i]);
        all_zero &= fe_prime_is_zero(&coefficients[i]);
        i += 1;
    }
    odd
}
