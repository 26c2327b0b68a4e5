/* Tables of the odd multiples of public points. Affine entries share one inversion, and make each addition mixed.
 * Projective ones take none. */

/* multiples[i] = (2i + 1)*p as working points, for i < entries. */
static void mf_odd_multiples_vartime(fe *multiples, const mf_point *p, size_t entries)
{
    fe entry[MF_TABLE_ENTRY], twice[MF_WORKING];
    mf_point_to_entry(entry, p);
    mf_from_entry(multiples, entry);
    if (entries == 1)
        return;
    mf_double_vartime(twice, multiples);
#if MF_HAS_SHARED_ADD
    /* Meloni's co-Z chain: each addition leaves `twice` with the denominators of the sum, ready for the next. */
    fe first[MF_WORKING];
    mf_rescale(first, entry, twice);
    for (size_t i = 1; i < entries; i++)
        mf_shared_add(multiples + i * MF_WORKING, twice, twice, i == 1 ? first : multiples + (i - 1) * MF_WORKING);
#elif MF_PROJECTIVE_ENTRIES
    mf_cache(entry, twice);
    for (size_t i = 1; i < entries; i++)
        mf_add_vartime(multiples + i * MF_WORKING, multiples + (i - 1) * MF_WORKING, entry);
#else
    fe inverse;
    mf_denominator(&inverse, twice);
    fe_inv_vartime(&inverse, &inverse);
    mf_to_entry(entry, twice, &inverse);
    for (size_t i = 1; i < entries; i++)
        mf_add_vartime(multiples + i * MF_WORKING, multiples + (i - 1) * MF_WORKING, entry);
    fe_select_many(multiples, multiples, twice, MF_WORKING, fe_is_zero(&inverse)); /* for the table to show a failure */
#endif
}

#if MF_PROJECTIVE_ENTRIES
/* Turns `count` working points into entries. It needs no `products`, and returns 0. */
static uint64_t mf_make_unscaled_table_vartime(fe *table, const fe *points, fe *products, size_t count)
{
    (void)products;
    for (size_t i = 0; i < count; i++)
        mf_cache(table + i * MF_TABLE_ENTRY, points + i * MF_WORKING);
    return 0;
}
#else
/* The first half of Montgomery's shared inversion: all = the product of the points' denominators. It keeps each of
 * them in `table`, and the product of those before it in `products`. */
static MF_INLINE void mf_gather_denominators(fe *all, fe *table, fe *products, const fe *points, size_t count)
{
    *all = fe_one;
    for (size_t i = 0; i < count; i++) {
        products[i] = *all;
        mf_denominator(&table[i * MF_TABLE_ENTRY], points + i * MF_WORKING);
        fe_mul(all, all, &table[i * MF_TABLE_ENTRY]);
    }
}

/* The second half, which fills the table. `rest` is scale/all, and is overwritten. */
static MF_INLINE void mf_share_inverse(fe *table, fe *rest, const fe *products, const fe *points, size_t count)
{
    fe inverse;
    for (size_t i = count; i-- > 0;) {
        fe_mul(&inverse, rest, &products[i]);
        fe_mul(rest, rest, &table[i * MF_TABLE_ENTRY]);
        mf_to_entry(table + i * MF_TABLE_ENTRY, points + i * MF_WORKING, &inverse);
    }
}

/* Turns `count` working points into entries, with one inversion. `products` is room for `count` elements. Returns 1 if
 * any of the points has failed. */
static uint64_t mf_make_unscaled_table_vartime(fe *table, const fe *points, fe *products, size_t count)
{
    fe all;
    mf_gather_denominators(&all, table, products, points, count);
    const uint64_t failed = fe_is_zero(&all);
    if (failed == MF_TRUE)
        return failed;
    if (fe_equal(&all, &fe_one) != MF_TRUE)
        fe_inv_vartime(&all, &all);
    mf_share_inverse(table, &all, products, points, count);
    return failed;
}
#endif

#if MF_SCALED_TABLES
/* The same without even that inversion. The entries then lie on the isomorphic curve with x scaled by scale^2. The
 * formulas cannot tell, since they read no constant that this changes. */
static uint64_t mf_make_table_vartime(fe *table, fe *scale, const fe *points, fe *products, size_t count)
{
    fe rest = fe_one;
    mf_gather_denominators(scale, table, products, points, count);
    const uint64_t failed = fe_is_zero(scale);
    if (failed == MF_TRUE)
        return failed;
#if MF_DEGREE > 1
    /* With a scale in the prime field, an endomorphism that conjugates keeps an entry on its curve. */
    fe_conj(&rest, scale);
    fe_mul(scale, scale, &rest);
#endif
    mf_share_inverse(table, &rest, products, points, count);
    return failed;
}
#else
static MF_INLINE uint64_t mf_make_table_vartime(fe *table, fe *scale, const fe *points, fe *products, size_t count)
{
    *scale = fe_one;
    return mf_make_unscaled_table_vartime(table, points, products, count);
}
#endif
