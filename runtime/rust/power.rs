// Fixed powers, and what follows from them: inverses, Euler's criterion, and square and cube roots.

#if MF_SMALL
/// `a` to a public power, whose bytes are given from the highest down.
const fn fe_power(a: &fe, exponent: &[u8]) -> fe {
    let mut x = fe_one;
    let mut i = 0;
    while i < 8 * exponent.len() {
        x = fe_mul(&x, &x);
        if (exponent[i / 8] << (i % 8)) & 0x80 != 0 {
            x = fe_mul(&x, a);
        }
        i += 1;
    }
    x
}
#else
/// `a` to the power that an addition chain spells out. Slot 0 starts as `a`. A step is four numbers: it squares the slot
/// `source` a number of `times`, multiplies by the slot `factor` if there is one, and writes the slot `result`.
const fn fe_follow_chain<const SLOTS: usize>(a: &fe, mut chain: &[u16]) -> fe {
    let mut slots = [*a; SLOTS];
    let mut x = *a;
    while let &[source, mut times, factor, result, ref rest @ ..] = chain {
        x = slots[source as usize];
        while times > 0 {
            x = fe_sqr(&x);
            times -= 1;
        }
        if (factor as usize) < SLOTS {
            x = fe_mul(&x, &slots[factor as usize]);
        }
        slots[result as usize] = x;
        chain = rest;
    }
    x
}

/// The same, for one of the field's own chains.
const fn fe_power(a: &fe, chain: &[u16]) -> fe {
    fe_follow_chain::<MF_CHAIN_SLOTS>(a, chain)
}
#endif

#if MF_DEGREE == 1
/// a^(p - 2), which is 1/a, or 0 if `a` is 0.
const fn fe_inv(a: &fe) -> fe {
    fe_power(a, mf_inverse_chain)
}

/// a^((p - 1)/2), as -1, 0 or 1.
const fn fe_legendre(a: &fe) -> i32 {
    let power = fe_power(a, mf_legendre_chain);
    let is_one = fe_equal(&power, &fe_one);
    (((is_one << 1) | fe_is_zero(&power)) as i32).wrapping_sub(1)
}
#endif

/// 1 if `a` is a square, as 0 is, and else 0.
const fn fe_is_square(a: &fe) -> u64 {
    !(fe_legendre(a) as u64) >> 63
}

/// a^degree, for a degree of 2 or 3.
const fn fe_small_power(a: &fe, degree: usize) -> fe {
    let square = fe_sqr(a);
    if degree == 3 { fe_mul(&square, a) } else { square }
}

/// Where `a` stands in a table, counting from 1, or 0 if it is not there. The table's words are canonical.
const fn fe_position(a: &fe, table: &[fe]) -> u64 {
    let x = fe_canonical(a);
    let mut position = 0;
    let mut j = 0;
    while j < table.len() {
        let mut difference = 0;
        let mut i = 0;
        while i < MF_WORDS {
            difference |= x.v[i] ^ table[j].v[i];
            i += 1;
        }
        j += 1;
        position |= j as u64 & mf_mask(mf_word_is_zero(difference));
    }
    position
}

/// The entry at such a position in a row of a table, or 1 if the position is 0.
const fn fe_entry(table: &[fe], row: usize, entries: usize, position: u64) -> fe {
    let mut entry = fe_one;
    let mut j = 0;
    while j < entries {
        let is_wanted = mf_word_is_zero(mf_hide(j as u64 + 1) ^ position);
        entry = fe_select(&entry, &table[row * entries + j], is_wanted);
        j += 1;
    }
    entry
}

/// x*g^e, for the e that makes a*x*g^e a root of `a`, if it has one. The error a^(degree - 1)*x^degree must have an order
/// that is a power of the degree, as g has.
///
/// The digits of e come from the lowest up, by halving their range, as in Pornin's "Optimized Discrete Logarithm
/// Computation for Faster Square Roots in Finite Fields". Each open range has a `partial`. Its power `degree` is an error
/// with just the digits from i up to its `end`, moved to the top. The outermost is x itself.
const fn fe_correct_root(x: &fe, a: &fe, degree: usize, width: usize, factors: &[fe], errors: &[fe]) -> fe {
    let entries = errors.len();
    let digits = factors.len() / entries;
    let mut partial = [*x; MF_ROOT_LEVELS];
    let mut end = [digits; MF_ROOT_LEVELS];
    let (mut top, mut i) = (0, 0);
    while i < digits {
        let mut error = fe_small_power(&partial[top], degree);
        let mut j = 1;
        while top == 0 && j < degree {
            error = fe_mul(&error, a);
            j += 1;
        }
        let upper_half = (end[top] - i) / 2;
        if upper_half > 0 {
            // Open the lower half.
            let mut j = 1;
            while j < upper_half * width {
                error = fe_small_power(&error, degree);
                j += 1;
            }
            top += 1;
            partial[top] = error;
            end[top] = end[top - 1] - upper_half;
        } else {
            // Read the one digit that is left, and cancel it in each range that stays open.
            let digit = fe_position(&error, errors);
            top = top.saturating_sub(1);
            let mut level = 0;
            while level <= top {
                partial[level] = fe_mul(&partial[level], &fe_entry(factors, digits - end[level] + i, entries, digit));
                level += 1;
            }
            i += 1;
        }
    }
    partial[0]
}

/// Gives x and the status 0 if x^degree = a, and otherwise 0 and the status -1.
const fn fe_accept_root(x: &fe, a: &fe, degree: usize) -> (fe, i32) {
    let is_root = fe_equal(&fe_small_power(x, degree), a);
    (fe_select(&fe_zero, x, is_root), mf::status(is_root))
}

#if MF_SQRT_DEPTH > 1
/// 1/sqrt(a), of either sign, for a square `a` and an x such that the order of a*x^2 is a power of 2.
const fn fe_finish_root(x: &fe, a: &fe) -> fe {
    fe_correct_root(x, a, 2, MF_SQRT_WIDTH, mf_sqrt_factors, mf_sqrt_errors)
}
#endif

/// The even square root.
const fn fe_sqrt(a: &fe) -> (fe, i32) {
#if MF_SQRT_DEPTH > 1
    let x = fe_mul(&fe_finish_root(&fe_power(a, mf_inverse_sqrt_chain), a), a);
#else
    let x = fe_power(a, mf_sqrt_chain);
#endif
    fe_accept_root(&fe_select(&x, &fe_neg(&x), fe_is_odd(&x)), a, 2)
}

const fn fe_cbrt(a: &fe) -> (fe, i32) {
    let x = fe_power(a, mf_cbrt_chain);
#if MF_CBRT_DEPTH > 1
    let x = fe_mul(&fe_correct_root(&x, a, 3, MF_CBRT_WIDTH, mf_cbrt_factors, mf_cbrt_errors), a);
#endif
    fe_accept_root(&x, a, 3)
}
