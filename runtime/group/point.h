/* What every scalar multiplication shares.
 *
 * The formulas work on a model of the curve that suits them, and only on divisors of full degree. There, an affine
 * point is MF_AFFINE elements in encoding order, and a working point is MF_POINT elements in the chosen coordinates.
 * A working point whose denominator is not zero is right. Once a formula meets an input that it does not cover, the
 * denominator is zero, and it stays zero through every later formula, so that one test at the end is enough. */

/* Computes r = k*p for a point of full degree, and returns 0, or returns 1 if its formulas failed. */
typedef uint64_t (*mf_method)(mf_divisor *r, const uint64_t *k, const mf_divisor *p);

/* The one place where a function for secret scalars may branch on something that it derived from the scalar. */
static inline int mf_reveal(uint64_t failed)
{
#ifdef NAME_DECLASSIFY
    NAME_DECLASSIFY(&failed, sizeof failed);
#endif
    return failed != 0;
}

static void mf_multiply(mf_method method, mf_divisor *r, const uint64_t *k, const mf_divisor *p)
{
    if (p->degree == 0)
        *r = *p;
    else if (p->degree < MF_GENUS || mf_reveal(method(r, k, p)))
        mf_fall_back_vartime(r, k, p);
}

static int mf_multiply_bytes(mf_method method, uint8_t *out, const uint8_t *scalar, const uint8_t *point)
{
    uint64_t k[MF_SCALAR_WORDS];
    mf_divisor p, r;
    if (mf_divisor_decode_vartime(&p, point) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    scalar_from_bytes(k, scalar);
    mf_multiply(method, &r, k, &p);
    mf_divisor_encode(out, &r);
    mf_wipe(k, sizeof k);
    mf_wipe(&r, sizeof r);
    return 0;
}

static inline uint64_t mf_has_failed(const fe *point)
{
    fe denominator;
    mf_denominator(&denominator, point);
    return fe_is_zero(&denominator);
}

/* Turns a working point into a divisor, undoing the `scale` of the table that it came from. Returns 1, and gives
 * the identity, if the denominator is zero. */
static MF_INLINE uint64_t mf_finish_by(void (*invert)(fe *, const fe *), mf_divisor *r, const fe *point,
                                       const fe *scale)
{
    fe inverse;
    mf_denominator(&inverse, point);
    fe_mul(&inverse, &inverse, scale);
    const uint64_t failed = fe_is_zero(&inverse);
    invert(&inverse, &inverse);
    mf_to_affine(r->c, point, &inverse);
    mf_leave_model(r->c, r->c);
    r->degree = MF_GENUS;
    mf_divisor_clear_if(r, failed);
    return failed;
}

/* Also wipes the working point, whose coordinates say more about the scalar than the result does. */
static uint64_t mf_finish(mf_divisor *r, fe *point, const fe *scale)
{
    const uint64_t failed = mf_finish_by(fe_inv, r, point, scale);
    mf_wipe(point, MF_POINT * sizeof *point);
    return failed;
}

static uint64_t mf_finish_vartime(mf_divisor *r, const fe *point, const fe *scale)
{
    return mf_finish_by(fe_inv_vartime, r, point, scale);
}

/* r = a + b for any points: by the formulas where they hold, and else by the complete law. r may alias either. */
static void mf_divisor_add_vartime(mf_divisor *r, const mf_divisor *a, const mf_divisor *b)
{
    if (a->degree == 0 || b->degree == 0) {
        *r = a->degree == 0 ? *b : *a;
        return;
    }
    if (a->degree == MF_GENUS && b->degree == MF_GENUS) {
        fe affine[MF_AFFINE], sum[MF_POINT];
        mf_enter_model(affine, a->c);
        mf_from_affine(sum, affine);
        if (mf_divisor_equal_vartime(a, b)) {
            mf_double_vartime(sum, sum);
        } else {
            mf_enter_model(affine, b->c);
            mf_add_vartime(sum, sum, affine);
        }
        if (!mf_has_failed(sum)) {
            mf_finish_vartime(r, sum, &fe_one);
            return;
        }
    }
    mf_cantor_add_vartime(r, a, b);
}

/* r = k*p for any point, one complete addition at a time. r does not alias p. */
static MF_NOINLINE void mf_fall_back_vartime(mf_divisor *r, const uint64_t *k, const mf_divisor *p)
{
#ifdef NAME_ON_FALLBACK
    NAME_ON_FALLBACK();
#endif
    mf_divisor_set_identity(r);
    for (size_t i = scalar_length_vartime(k); i-- > 0;) {
        mf_divisor_add_vartime(r, r, r);
        if (scalar_bit(k, i))
            mf_divisor_add_vartime(r, r, p);
    }
}

/* sum += q, even if the two are equal. Where the formulas are complete but for that case and the identity
 * (MF_COMPLETE), a zero denominator stands for the identity, and the result is right for every sum. */
static void mf_add_carefully(fe *sum, const fe *q)
{
    fe mismatch[MF_RELATIONS], copy[MF_POINT], twice[MF_POINT];
    const uint64_t failed = mf_has_failed(sum);
    mf_mismatch(mismatch, sum, q);
    mf_from_affine(copy, q);
    mf_double(twice, copy);
    mf_add(sum, sum, q);
    fe_select_many(sum, sum, twice, MF_POINT, fe_all_zero(mismatch, MF_RELATIONS) & (failed ^ 1));
#if MF_COMPLETE
    fe_select_many(sum, sum, copy, MF_POINT, failed);
#endif
    mf_wipe(mismatch, sizeof mismatch);
    mf_wipe(copy, sizeof copy);
    mf_wipe(twice, sizeof twice);
}

/* entry = the sum with the given signs of the `count` terms that the table was made from. Reads the whole table. */
static MF_INLINE void mf_lookup(fe *entry, const fe *table, uint64_t signs, size_t count)
{
    uint64_t index;
    const uint64_t negative = scalar_signs_to_index(&index, signs, count);
    fe_lookup(entry, table, MF_AFFINE, (size_t)1 << (count - 1), index);
    mf_negate_if(entry, MF_GENUS, negative);
}

#if !MF_HAS_DOUBLE_ADD
/* r = 2*p + q. */
static inline void mf_double_add(fe *r, const fe *p, const fe *q)
{
    mf_double(r, p);
    mf_add(r, r, q);
}

static inline void mf_double_add_vartime(fe *r, const fe *p, const fe *q)
{
    mf_double_vartime(r, p);
    mf_add_vartime(r, r, q);
}
#endif

static int point_add(uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    mf_divisor p, q;
    if (mf_divisor_decode_vartime(&p, a) != 0 || mf_divisor_decode_vartime(&q, b) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    mf_divisor_add_vartime(&p, &p, &q);
    mf_divisor_encode(out, &p);
    return 0;
}

static int point_neg(uint8_t *out, const uint8_t *point)
{
    mf_divisor p;
    if (mf_divisor_decode_vartime(&p, point) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    mf_negate(p.c, MF_GENUS);
    mf_divisor_encode(out, &p);
    return 0;
}

static int point_in_subgroup(const uint8_t *point)
{
    mf_divisor p;
    if (mf_divisor_decode_vartime(&p, point) != 0)
        return 0;
#if MF_PRIME_ORDER
    return 1;
#else
    /* (order - 1)*p is -p. One more addition would reach the identity, which no formula can represent. */
    mf_divisor r;
    mf_multiply(mf_mul_wnaf_vartime, &r, mf_order_less_one, &p);
    mf_negate(p.c, MF_GENUS);
    return mf_divisor_equal_vartime(&r, &p);
#endif
}
