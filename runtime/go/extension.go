// An element of an extension, as its coefficients in the prime field. The constant term is first.

func fe_split(a *fe) (coefficients [MF_DEGREE]fe_prime) {
	for i := range coefficients {
		copy(coefficients[i].v[:], a.v[i*MF_PRIME_WORDS:])
	}
	return coefficients
}

func fe_join(r *fe, coefficients *[MF_DEGREE]fe_prime) {
	for i := range coefficients {
		copy(r.v[i*MF_PRIME_WORDS:], coefficients[i].v[:])
	}
}

// r = a, with every coefficient from degree on taken to be 0.
func fe_restrict(r, a *fe, degree int) {
	*r = *a
	clear(r.v[degree*MF_PRIME_WORDS:])
}

// r = a^(p^times).
func fe_frobenius_times(r, a *fe, times uint8) {
	for *r = *a; times > 0; times-- {
		fe_frobenius(r, r)
	}
}

func fe_from_u64(r *fe, value uint64) {
	var coefficients [MF_DEGREE]fe_prime
	fe_prime_from_u64(&coefficients[0], value)
	fe_join(r, &coefficients)
}

// Returns 0, or -1 with r = 0 unless every coefficient is below p.
func fe_from_bytes(r *fe, in *[NAME_FE_BYTES]byte) (status int) {
	var coefficients [MF_DEGREE]fe_prime
	for i := range coefficients {
		status |= fe_prime_from_bytes(&coefficients[i], (*[MF_PRIME_FE_BYTES]byte)(in[i*MF_PRIME_FE_BYTES:]))
	}
	fe_join(r, &coefficients)
	fe_select(r, r, &fe_zero, uint64(status))
	return status
}

func fe_to_bytes(out *[NAME_FE_BYTES]byte, a *fe) {
	coefficients := fe_split(a)
	for i := range coefficients {
		fe_prime_to_bytes((*[MF_PRIME_FE_BYTES]byte)(out[i*MF_PRIME_FE_BYTES:]), &coefficients[i])
	}
}

// Whether the first coefficient that is not 0 is odd. This is sgn0 of RFC 9380, which tells a from -a.
func fe_is_odd(a *fe) (odd uint64) {
	coefficients := fe_split(a)
	allZero := uint64(1)
	for i := range coefficients {
		odd |= allZero & fe_prime_is_odd(&coefficients[i])
		allZero &= fe_prime_is_zero(&coefficients[i])
	}
	return odd
}
