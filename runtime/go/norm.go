// What an extension hands down to the prime field, through the norm.

// The norm, and the product of all the other conjugates of a.
// It goes down a chain of subfields, and multiplies by the conjugates over each.
func fe_norm(a *fe) (norm fe_prime, cofactor fe) {
	partial := *a // the norm to the subfield that has been reached
	cofactor = fe_one
	for level := 1; level < len(mf_subfields); level++ {
		above, below := mf_subfields[level-1], mf_subfields[level]
		conjugate := partial
		for power := below; power < above; power += below {
			fe_frobenius_times(&conjugate, &conjugate, below)
			fe_mul(&cofactor, &cofactor, &conjugate)
		}
		fe_mul(&partial, a, &cofactor)
	}
	return fe_split(&partial)[0], cofactor
}

// r = 1/a, or 0 if a is 0.
func fe_inv(r, a *fe) {
	var inverse fe
	norm, cofactor := fe_norm(a)
	fe_prime_inv(&norm, &norm)
	fe_join(&inverse, &[MF_DEGREE]fe_prime{norm})
	fe_scale(r, &cofactor, &inverse)
}

// An element is a square exactly if its norm is one in the prime field.
func fe_legendre(a *fe) int {
	norm, _ := fe_norm(a)
	return fe_prime_legendre(&norm)
}
