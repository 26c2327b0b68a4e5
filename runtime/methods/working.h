/* What all methods do with working points: add to one, and turn it into a point. A formula that fails leaves a zero
 * denominator, and so does every later one. One test at the end is therefore enough. */

static inline uint64_t mf_has_failed(const fe *point)
{
    fe denominator;
    mf_denominator(&denominator, point);
    return fe_is_zero(&denominator);
}

/* Turns a working point into a point, undoing the `scale` of the table that it came from. Returns 1, and gives
 * the identity, if the denominator is zero. */
static MF_INLINE uint64_t mf_finish_by(void (*invert)(fe *, const fe *), mf_point *r, const fe *point, const fe *scale)
{
    fe inverse;
    mf_denominator(&inverse, point);
#if MF_NEVER_FAILS
    (void)scale;
    invert(&inverse, &inverse);
    mf_point_from_working(r, point, &inverse);
    return 0;
#else
    fe_mul(&inverse, &inverse, scale);
    const uint64_t failed = fe_is_zero(&inverse);
    invert(&inverse, &inverse);
    mf_point_from_working(r, point, &inverse);
    mf_point_clear_if(r, failed);
    return failed;
#endif
}

/* Also wipes the working point, whose coordinates say more about the scalar than the result does. */
static uint64_t mf_finish(mf_point *r, fe *point, const fe *scale)
{
    const uint64_t failed = mf_finish_by(fe_inv, r, point, scale);
    mf_wipe(point, MF_WORKING * sizeof *point);
    return failed;
}

static uint64_t mf_finish_vartime(mf_point *r, const fe *point, const fe *scale)
{
    return mf_finish_by(fe_inv_vartime, r, point, scale);
}

/* Hands a working point over to the complete law, without an inversion. Undoes the `scale` as mf_finish does, and
 * returns 1 if the denominator is zero. */
static uint64_t mf_widen(mf_any *r, const fe *point, const fe *scale)
{
    fe denominator;
    mf_denominator(&denominator, point);
    fe_mul(&denominator, &denominator, scale);
    mf_any_from_working(r, point, &denominator);
    return fe_is_zero(&denominator);
}

/* Doubles it n times, for n >= 1. */
static MF_INLINE void mf_double_times(fe *point, size_t n)
{
    while (--n > 0)
        mf_double_lean(point, point);
    mf_double(point, point);
}

#if MF_HAS_DOUBLE_ADD
#define mf_double_add_lean mf_double_add

#define mf_double_add_lean_vartime mf_double_add_vartime
#else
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

static inline void mf_double_add_lean(fe *r, const fe *p, const fe *q)
{
    mf_double(r, p);
    mf_add_lean(r, r, q);
}

static inline void mf_double_add_lean_vartime(fe *r, const fe *p, const fe *q)
{
    mf_double_vartime(r, p);
    mf_add_lean_vartime(r, r, q);
}
#endif

#if MF_NEVER_FAILS
static MF_INLINE void mf_add_carefully(fe *sum, const fe *q)
{
    mf_add(sum, sum, q);
}
#elif MF_COVERED
/* sum += q, even if the two are equal, or the sum is the identity. A zero denominator stands for the identity. */
static void mf_add_carefully(fe *sum, const fe *q)
{
    fe mismatch[MF_RELATIONS], copy[MF_WORKING], twice[MF_WORKING];
    const uint64_t failed = mf_has_failed(sum);
    mf_mismatch(mismatch, sum, q);
    mf_from_entry(copy, q);
    mf_double(twice, copy);
    mf_add(sum, sum, q);
    fe_select_many(sum, sum, twice, MF_WORKING, fe_all_zero(mismatch, MF_RELATIONS));
    fe_select_many(sum, sum, copy, MF_WORKING, failed);
    mf_wipe(mismatch, sizeof mismatch);
    mf_wipe(copy, sizeof copy);
    mf_wipe(twice, sizeof twice);
}
#endif

/* entry = the sum with the given signs of the `count` terms that the table was made from. Reads the whole table. */
static MF_INLINE void mf_lookup(fe *entry, const fe *table, uint64_t signs, size_t count)
{
    uint64_t index;
    const uint64_t negative = scalar_signs_to_index(&index, signs, count);
    fe_lookup(entry, table, MF_TABLE_ENTRY, (size_t)1 << (count - 1), index);
    mf_entry_negate_if(entry, negative);
}

#if MF_NEVER_FAILS && !MF_SMALL
/* r = a + b. It may alias either. */
static void mf_point_add_vartime(mf_point *r, const mf_point *a, const mf_point *b)
{
    fe entry[MF_TABLE_ENTRY], sum[MF_WORKING];
    mf_point_to_entry(entry, a);
    mf_from_entry(sum, entry);
    mf_point_to_entry(entry, b);
    mf_add_vartime(sum, sum, entry);
    mf_finish_vartime(r, sum, &fe_one);
}
#elif !MF_SMALL
/* r = a + b for any points: by the formulas where they hold, and else by the slow law. r may alias either. */
static void mf_point_add_vartime(mf_point *r, const mf_point *a, const mf_point *b)
{
    if (mf_point_is_identity(a) || mf_point_is_identity(b)) {
        *r = mf_point_is_identity(a) ? *b : *a;
        return;
    }
    if (!mf_point_is_special(a) && !mf_point_is_special(b)) {
        fe entry[MF_TABLE_ENTRY], sum[MF_WORKING];
        mf_point_to_entry(entry, a);
        mf_from_entry(sum, entry);
        if (mf_point_equal_vartime(a, b)) {
            mf_double_vartime(sum, sum);
        } else {
            mf_point_to_entry(entry, b);
            mf_add_vartime(sum, sum, entry);
        }
        if (!mf_has_failed(sum)) {
            mf_finish_vartime(r, sum, &fe_one);
            return;
        }
    }
    mf_complete_add_vartime(r, a, b);
}
#endif
