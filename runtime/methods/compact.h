/* Double-and-add-always, for a library that is to be small. Its addition takes any two points, so there is no table,
 * no recoding, and nothing to fall back on. It also gives the mf_point_add_vartime that others call, which here takes
 * constant time. */

#if MF_COMPACT_BY_FORMULAS
/* sum += q if the flag is set, even if the two are equal, or the sum is the identity. A zero denominator stands for the
 * identity. It is mf_add_carefully with one spare point, which holds each candidate in turn. */
static void mf_add_if(fe *sum, const fe *q, uint64_t flag)
{
    fe spare[MF_WORKING > MF_RELATIONS ? MF_WORKING : MF_RELATIONS];
    mf_denominator(spare, sum);
    const uint64_t is_identity = fe_is_zero(spare);
    mf_mismatch(spare, sum, q);
    const uint64_t is_equal = fe_all_zero(spare, MF_RELATIONS);

    mf_add(spare, sum, q);
    fe_select_many(sum, sum, spare, MF_WORKING, flag);
    mf_from_entry(spare, q);
    fe_select_many(sum, sum, spare, MF_WORKING, flag & is_identity);
    mf_double(spare, spare);
    fe_select_many(sum, sum, spare, MF_WORKING, flag & is_equal & ~is_identity);
    mf_wipe(spare, sizeof spare);
}

static uint64_t mf_mul_compact(mf_point *r, const uint64_t *k, const mf_point *p)
{
    fe base[MF_TABLE_ENTRY], sum[MF_WORKING];
    mf_point_to_entry(base, p);
    mf_memset(sum, 0, sizeof sum);
    for (size_t i = MF_SCALAR_BITS; i-- > 0;) {
        mf_double(sum, sum);
        mf_add_if(sum, base, scalar_bit(k, i));
    }
    mf_finish(r, sum, &fe_one);
    return 0;
}

/* r = a + b for any points. r may alias either. */
static void mf_point_add_vartime(mf_point *r, const mf_point *a, const mf_point *b)
{
    fe entry[MF_TABLE_ENTRY], sum[MF_WORKING];
    mf_memset(sum, 0, sizeof sum);
    for (int i = 0; i < 2; i++) {
        const mf_point *term = i ? b : a;
        mf_point_to_entry(entry, term);
        mf_add_if(sum, entry, !mf_point_is_identity(term));
    }
    mf_finish(r, sum, &fe_one);
}
#else
static uint64_t mf_mul_compact(mf_point *r, const uint64_t *k, const mf_point *p)
{
    mf_any base, sum, more;
    mf_any_from_point(&base, p);
    mf_any_set_identity(&sum);
    for (size_t i = MF_SCALAR_BITS; i-- > 0;) {
        mf_complete_add(&sum, &sum, &sum);
        mf_complete_add(&more, &sum, &base);
        mf_any_select(&sum, &sum, &more, scalar_bit(k, i));
    }
    mf_point_from_any(r, &sum);
    mf_wipe(&sum, sizeof sum);
    mf_wipe(&more, sizeof more);
    return 0;
}

/* r = a + b for any points. r may alias either. */
static void mf_point_add_vartime(mf_point *r, const mf_point *a, const mf_point *b)
{
    mf_any sum, term;
    mf_any_from_point(&sum, a);
    mf_any_from_point(&term, b);
    mf_complete_add(&sum, &sum, &term);
    mf_point_from_any(r, &sum);
}
#endif
