/* The one test of a formula that the field has no other use for. */

/* 1 if a is a square, as 0 is, and else 0. */
static inline uint64_t fe_is_square(const fe *a)
{
    return ~(uint64_t)fe_legendre(a) >> 63;
}
