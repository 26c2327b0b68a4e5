/* Runs a method on an encoded point and scalar, and covers the inputs on which its formulas fail. */

/* Computes r = k*p for a point that is not special, and returns 0, or returns 1 if its formulas failed. */
typedef uint64_t (*mf_method)(mf_point *r, const uint64_t *k, const mf_point *p);

/* The one place where a function for secret scalars may branch on something that it derived from the scalar. */
static inline int mf_reveal(uint64_t failed)
{
#ifdef NAME_DECLASSIFY
    NAME_DECLASSIFY(&failed, sizeof failed);
#endif
    return failed != 0;
}

static inline void mf_note_fallback(void)
{
#ifdef NAME_ON_FALLBACK
    NAME_ON_FALLBACK();
#endif
}

#if MF_NEVER_FAILS
#define mf_fall_back NULL

#define mf_fall_back_vartime NULL

static void mf_multiply(mf_method method, mf_method fallback, mf_point *r, const uint64_t *k, const mf_point *p)
{
    (void)fallback;
    method(r, k, p);
}
#else
/* A fallback is a method that takes any point, and never fails. This one is for secret scalars. */
static uint64_t mf_fall_back(mf_point *r, const uint64_t *k, const mf_point *p)
{
    mf_note_fallback();
#if MF_SMALL
    return mf_mul_compact(r, k, p);
#else
    return mf_mul_complete(r, k, p);
#endif
}

/* The same for public ones, by double-and-add. r does not alias p. */
static MF_NOINLINE uint64_t mf_fall_back_vartime(mf_point *r, const uint64_t *k, const mf_point *p)
{
    mf_note_fallback();
    mf_point_set_identity(r);
    for (size_t i = scalar_length_vartime(k); i-- > 0;) {
        mf_point_add_vartime(r, r, r);
        if (scalar_bit(k, i))
            mf_point_add_vartime(r, r, p);
    }
    return 0;
}

static void mf_multiply(mf_method method, mf_method fallback, mf_point *r, const uint64_t *k, const mf_point *p)
{
    if (mf_point_is_identity(p))
        *r = *p;
    else if (mf_point_is_special(p) || mf_reveal(method(r, k, p)))
        fallback(r, k, p);
}
#endif

static int mf_multiply_bytes(mf_method method, mf_method fallback, uint8_t *out, const uint8_t *scalar,
                             const uint8_t *point)
{
    uint64_t k[MF_SCALAR_WORDS];
    mf_point p, r;
    if (mf_point_decode_vartime(&p, point) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    scalar_from_bytes(k, scalar);
    mf_multiply(method, fallback, &r, k, &p);
    mf_point_encode(out, &r);
    mf_wipe(k, sizeof k);
    mf_wipe(&r, sizeof r);
    return 0;
}
