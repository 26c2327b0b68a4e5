// Words and masks. A flag is a uint64 that is 0 or 1, and a mask is 0 or all ones.

// All ones if the low bit of the flag is set, and else 0.
func mf_mask(flag uint64) uint64 {
	return -(flag & 1)
}

func mf_word_is_zero(x uint64) uint64 {
	_, borrow := bits.Sub64(x, 1, 0)
	return borrow
}
