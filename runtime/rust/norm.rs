// What an extension hands down to the prime field, through the norm.

/// The norm, and the product of all the other conjugates of `a`.
/// It goes down a chain of subfields, and multiplies by the conjugates over each.
const fn fe_norm(a: &fe) -> (fe_prime, fe) {
    let mut partial = *a; // the norm to the subfield that has been reached
    let mut cofactor = fe_one;
    let mut level = 1;
    while level < mf_subfields.len() {
        let (above, below) = (mf_subfields[level - 1], mf_subfields[level]);
        let mut conjugate = partial;
        let mut power = below;
        while power < above {
            conjugate = fe_frobenius_times(&conjugate, below);
            cofactor = fe_mul(&cofactor, &conjugate);
            power += below;
        }
        partial = fe_mul(a, &cofactor);
        level += 1;
    }
    (fe_split(&partial)[0], cofactor)
}

/// 1/a, or 0 if `a` is 0.
const fn fe_inv(a: &fe) -> fe {
    let (norm, cofactor) = fe_norm(a);
    fe_scale(&cofactor, &fe_join(&[fe_prime_inv(&norm)]))
}

/// An element is a square exactly if its norm is one in the prime field.
const fn fe_legendre(a: &fe) -> i32 {
    fe_prime_legendre(&fe_norm(a).0)
}
