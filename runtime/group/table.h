/* Tables of the odd multiples of public points, made affine together so that every later addition is a mixed one. */

/* multiples[i] = (2i + 1)*p as working points, for i < entries. */
static void mf_odd_multiples_vartime(fe *multiples, const mf_divisor *p, size_t entries)
{
    fe affine[MF_AFFINE], twice[MF_POINT];
    mf_enter_model(affine, p->c);
    mf_from_affine(multiples, affine);
    if (entries == 1)
        return;
    mf_double_vartime(twice, multiples);
#if MF_HAS_SHARED_ADD
    /* Meloni's co-Z chain: each addition leaves `twice` with the denominators of the sum, ready for the next. */
    fe first[MF_POINT];
    mf_rescale(first, affine, twice);
    for (size_t i = 1; i < entries; i++)
        mf_shared_add(multiples + i * MF_POINT, twice, twice, i == 1 ? first : multiples + (i - 1) * MF_POINT);
#else
    fe inverse;
    mf_denominator(&inverse, twice);
    fe_inv_vartime(&inverse, &inverse);
    mf_to_affine(affine, twice, &inverse);
    for (size_t i = 1; i < entries; i++)
        mf_add_vartime(multiples + i * MF_POINT, multiples + (i - 1) * MF_POINT, affine);
    if (fe_is_zero(&inverse))
        fe_copy_many(multiples, twice, MF_POINT); /* so that the table shows the failure */
#endif
}

/* Makes `count` working points affine, by Montgomery's shared inversion. `products` is room for `count` elements.
 * Returns 1 if any of the points has failed.
 *
 * With MF_SCALED_TABLES even that inversion is left out, and the entries lie on the isomorphic curve with x scaled
 * by scale^2. The formulas cannot tell, since they read no constant that this changes. Otherwise scale = 1. */
static uint64_t mf_make_affine_vartime(fe *table, fe *scale, const fe *points, fe *products, size_t count)
{
    fe rest = fe_one, denominator, inverse;
    for (size_t i = 0; i < count; i++) {
        products[i] = rest;
        mf_denominator(&table[i * MF_AFFINE], points + i * MF_POINT);
        fe_mul(&rest, &rest, &table[i * MF_AFFINE]);
    }
    if (fe_is_zero(&rest))
        return 1;
#if MF_SCALED_TABLES
    *scale = rest;
    rest = fe_one;
#else
    *scale = fe_one;
    if (!fe_equal(&rest, &fe_one))
        fe_inv_vartime(&rest, &rest);
#endif
    for (size_t i = count; i-- > 0;) {
        denominator = table[i * MF_AFFINE];
        fe_mul(&inverse, &rest, &products[i]);
        fe_mul(&rest, &rest, &denominator);
        mf_to_affine(table + i * MF_AFFINE, points + i * MF_POINT, &inverse);
    }
    return 0;
}

/* Follows the first `entries` points of the table with their images under each power of the endomorphism. */
static inline void mf_append_images(fe *table, size_t entries)
{
    for (size_t i = entries; i < MF_GLV_DIMENSION * entries; i++)
        mf_endomorphism(table + i * MF_AFFINE, table + (i - entries) * MF_AFFINE);
}
