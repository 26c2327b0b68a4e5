/* What formulas need to know of squares, beyond the field's own functions. */

/* 1 if a is a square, as 0 is, and else 0. */
static inline uint64_t fe_is_square(const fe *a)
{
    return ~(uint64_t)fe_legendre(a) >> 63;
}

#if MF_SQRT_DEPTH > 1
/* r = 1/sqrt(a), of either sign, for a square a and an x such that the order of a*x^2 is a power of 2. */
static inline void fe_finish_root(fe *r, const fe *x, const fe *a)
{
    fe root = *x;
    fe_correct_root(&root, a, 2, MF_SQRT_WIDTH, MF_SQRT_DIGITS, mf_sqrt_factors, mf_sqrt_errors);
    *r = root;
}
#endif
