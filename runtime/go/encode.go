// Elements to and from integers and little-endian bytes.

#if !MF_MONTGOMERY
// r = the element whose value is the integer in the words of a, which is below p.
func fe_from_integer(r, a *fe) {
	*r = *a
}

// The words of r = the value of a, below p.
func fe_to_integer(r, a *fe) {
	fe_canonical(r, a)
}
#endif

func fe_from_u64(r *fe, value uint64) {
	var x fe
	x.v[0] = value
#if MF_WORDS == 1
	// Long division, since % may take a time that depends on the value.
	for shift := 64 - MF_BITS; shift >= 0; shift-- {
		var difference fe
		var borrow uint64
		difference.v[0], borrow = bits.Sub64(x.v[0], mf_modulus[0]<<shift, 0)
		fe_select(&x, &difference, &x, borrow)
	}
#endif
	fe_from_integer(r, &x)
}

// Returns 0, or -1 with r = 0 unless the integer is below p.
func fe_from_bytes(r *fe, in *[NAME_FE_BYTES]byte) int {
	var x fe
	var isBelow uint64
	for i := range in {
		x.v[i/8] |= uint64(in[i]) << (8 * (i % 8))
	}
	for i := range x.v {
		_, isBelow = bits.Sub64(x.v[i], mf_modulus[i], isBelow)
	}
	fe_select(&x, &fe_zero, &x, isBelow)
	fe_from_integer(r, &x)
	return int(isBelow) - 1
}

func fe_to_bytes(out *[NAME_FE_BYTES]byte, a *fe) {
	var x fe
	fe_to_integer(&x, a)
	for i := range out {
		out[i] = byte(x.v[i/8] >> (8 * (i % 8)))
	}
}

func fe_is_odd(a *fe) uint64 {
	var x fe
	fe_to_integer(&x, a)
	return x.v[0] & 1
}
