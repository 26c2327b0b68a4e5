// Fixed powers, and what follows from them: inverses, Euler's criterion, and square and cube roots.

#if MF_SMALL
// r = a to a public power, whose bytes are given from the highest down.
func fe_power(r, a *fe, exponent []byte) {
	x := fe_one
	for i := 0; i < 8*len(exponent); i++ {
		fe_mul(&x, &x, &x)
		if exponent[i/8]<<(i%8)&0x80 != 0 {
			fe_mul(&x, &x, a)
		}
	}
	*r = x
}
#else
// r = a to the power that an addition chain spells out. Slot 0 starts as a. A step is four numbers: it squares the
// slot source a number of times, multiplies by the slot factor if there is one, and writes the slot result.
func fe_follow_chain(r, a *fe, chain []uint16, slots []fe) {
	x := *a
	slots[0] = x
	for ; len(chain) >= 4; chain = chain[4:] {
		source, times, factor, result := chain[0], chain[1], chain[2], chain[3]
		x = slots[source]
		for ; times > 0; times-- {
			fe_sqr(&x, &x)
		}
		if int(factor) < len(slots) {
			fe_mul(&x, &x, &slots[factor])
		}
		slots[result] = x
	}
	*r = x
}

// The same, for one of the field's own chains.
func fe_power(r, a *fe, chain []uint16) {
	var slots [MF_CHAIN_SLOTS]fe
	fe_follow_chain(r, a, chain, slots[:])
}
#endif

#if MF_DEGREE == 1
// r = a^(p - 2), which is 1/a, or 0 if a is 0.
func fe_inv(r, a *fe) {
	fe_power(r, a, mf_inverse_chain[:])
}

// a^((p - 1)/2), as -1, 0 or 1.
func fe_legendre(a *fe) int {
	var power fe
	fe_power(&power, a, mf_legendre_chain[:])
	return 2*int(fe_equal(&power, &fe_one)) - 1 + int(fe_is_zero(&power))
}
#endif

// 1 if a is a square, as 0 is, and else 0.
func fe_is_square(a *fe) uint64 {
	return ^uint64(fe_legendre(a)) >> 63
}

// r = a^degree, for a degree of 2 or 3.
func fe_small_power(r, a *fe, degree int) {
	var power fe
	fe_sqr(&power, a)
	if degree == 3 {
		fe_mul(&power, &power, a)
	}
	*r = power
}

// Where a stands in a table, counting from 1, or 0 if it is not there. The table's words are canonical.
func fe_position(a *fe, table []fe) (position uint64) {
	var x fe
	fe_canonical(&x, a)
	for j := range table {
		var difference uint64
		for i := range x.v {
			difference |= x.v[i] ^ table[j].v[i]
		}
		position |= uint64(j+1) & mf_mask(mf_word_is_zero(difference))
	}
	return position
}

// Multiplies x by the entry at such a position, or by 1 if the position is 0.
func fe_times_entry(x *fe, table []fe, position uint64) {
	factor := fe_one
	for j := range table {
		fe_select(&factor, &factor, &table[j], mf_word_is_zero(uint64(j+1)^position))
	}
	fe_mul(x, x, &factor)
}

// r = x*g^e, for the e that makes a*r a root of a, if a has one. The error a^(degree - 1)*x^degree must have an order
// that is a power of the degree, as g has.
//
// The digits of e come from the lowest up, by halving their range, as in Pornin's "Optimized Discrete Logarithm
// Computation for Faster Square Roots in Finite Fields". Each open range has a partial. Its power degree is an error
// with just the digits from i up to its end, moved to the top. The outermost is x itself.
func fe_correct_root(r, x, a *fe, degree, width int, factors, errors []fe) {
	entries := len(errors)
	digits := len(factors) / entries
	partial := [MF_ROOT_LEVELS]fe{*x}
	end := [MF_ROOT_LEVELS]int{digits}
	for top, i := 0, 0; i < digits; {
		var rest fe
		fe_small_power(&rest, &partial[top], degree)
		for j := 1; top == 0 && j < degree; j++ {
			fe_mul(&rest, &rest, a)
		}
		if upperHalf := (end[top] - i) / 2; upperHalf > 0 {
			// Open the lower half.
			for j := 1; j < upperHalf*width; j++ {
				fe_small_power(&rest, &rest, degree)
			}
			top++
			partial[top] = rest
			end[top] = end[top-1] - upperHalf
		} else {
			// Read the one digit that is left, and cancel it in each range that stays open.
			digit := fe_position(&rest, errors)
			top = max(top-1, 0)
			for level := 0; level <= top; level++ {
				row := digits - end[level] + i
				fe_times_entry(&partial[level], factors[row*entries:][:entries], digit)
			}
			i++
		}
	}
	*r = partial[0]
}

// If x^degree = a, sets r = x and returns 0. Otherwise sets r = 0 and returns -1.
func fe_accept_root(r, x, a *fe, degree int) int {
	var power fe
	fe_small_power(&power, x, degree)
	isRoot := fe_equal(&power, a)
	fe_select(r, &fe_zero, x, isRoot)
	return int(isRoot) - 1
}

#if MF_SQRT_DEPTH > 1
// r = 1/sqrt(a), of either sign, for a square a and an x such that the order of a*x^2 is a power of 2.
func fe_finish_root(r, x, a *fe) {
	fe_correct_root(r, x, a, 2, MF_SQRT_WIDTH, mf_sqrt_factors[:], mf_sqrt_errors[:])
}
#endif

// The even square root.
func fe_sqrt(r, a *fe) int {
	var x, negative fe
#if MF_SQRT_DEPTH > 1
	fe_power(&x, a, mf_inverse_sqrt_chain[:])
	fe_finish_root(&x, &x, a)
	fe_mul(&x, &x, a)
#else
	fe_power(&x, a, mf_sqrt_chain[:])
#endif
	fe_neg(&negative, &x)
	fe_select(&x, &x, &negative, fe_is_odd(&x))
	return fe_accept_root(r, &x, a, 2)
}

func fe_cbrt(r, a *fe) int {
	var x fe
	fe_power(&x, a, mf_cbrt_chain[:])
#if MF_CBRT_DEPTH > 1
	fe_correct_root(&x, &x, a, 3, MF_CBRT_WIDTH, mf_cbrt_factors[:], mf_cbrt_errors[:])
	fe_mul(&x, &x, a)
#endif
	return fe_accept_root(r, &x, a, 3)
}
