// Comparison and selection, with no branch or address that depends on a value or a flag.

#if MF_ALWAYS_CANONICAL
// r = a, with its words below p. This layout allows no others.
func fe_canonical(r, a *fe) {
	*r = *a
}
#endif

func fe_is_zero(a *fe) uint64 {
	var x fe
	var set uint64
	fe_canonical(&x, a)
	for i := range x.v {
		set |= x.v[i]
	}
	return mf_word_is_zero(set)
}

func fe_equal(a, b *fe) uint64 {
	var difference fe
	fe_sub(&difference, a, b)
	return fe_is_zero(&difference)
}

// r = b if the flag is set, and else a.
func fe_select(r, a, b *fe, flag uint64) {
	mask := mf_mask(flag)
	for i := range r.v {
		r.v[i] = a.v[i] ^ (a.v[i]^b.v[i])&mask
	}
}

func fe_swap(a, b *fe, flag uint64) {
	mask := mf_mask(flag)
	for i := range a.v {
		difference := (a.v[i] ^ b.v[i]) & mask
		a.v[i] ^= difference
		b.v[i] ^= difference
	}
}
