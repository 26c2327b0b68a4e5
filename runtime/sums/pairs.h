/* Many independent additions of two summands. This file also runs on lanes. */

/* Two summands, and room that ends up holding their sum, unless the flag says that the formula has failed. */
typedef struct {
    fe a[MF_SUMMAND], b[MF_SUMMAND], work[MF_PAIR_WORK];
    uint64_t failed;
} mf_pairs;

#if MF_PAIRS_INVERT
/* They share one inversion, by Montgomery's trick. Between the two halves of an addition, work[0] is the product of
 * the denominators before it, and work[1] is its own. */
static void mf_add_pairs(mf_pairs *pairs, size_t count)
{
    fe product = fe_one;
    for (mf_pairs *pair = pairs; pair < pairs + count; pair++) {
        mf_pair_begin(pair->work, &product, pair->a, pair->b, &product);
        pair->failed = 0;
    }
    if (fe_is_zero(&product)) {
        /* That is rare, so only now is each denominator tested. A zero becomes 1, and then spoils no other. */
        product = fe_one;
        for (mf_pairs *pair = pairs; pair < pairs + count; pair++) {
            pair->failed = fe_is_zero(&pair->work[1]);
            pair->work[0] = product;
            fe_select(&pair->work[1], &pair->work[1], &fe_one, pair->failed);
            fe_mul(&product, &product, &pair->work[1]);
        }
    }
    fe inverse;
    fe_inv_vartime(&inverse, &product);
    for (mf_pairs *pair = pairs + count; pair > pairs;) {
        pair--;
        mf_pair_end(pair->work, &inverse, pair->a, pair->b, pair->work, &inverse);
    }
}
#else
static void mf_add_pairs(mf_pairs *pairs, size_t count)
{
    for (mf_pairs *pair = pairs; pair < pairs + count; pair++) {
        mf_pair_add(pair->work, pair->a, pair->b);
        pair->failed = 0;
    }
}
#endif
