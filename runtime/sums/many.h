/* The sum of any number of products: by interleaved windows for few, and by buckets for many. */

/* The room for a sum of few products, with its inputs. */
typedef struct {
    uint64_t *k;
    mf_point *p;
    mf_few_room room;
} mf_few_products;

static void mf_lay_out_few(mf_few_products *few, size_t n, mf_room *room)
{
    few->k = (uint64_t *)mf_take(room, n * MF_SCALAR_WORDS * sizeof *few->k);
    few->p = (mf_point *)mf_take(room, n * sizeof *few->p);
    few->room.elements = (fe *)mf_take(room, n * MF_FEW_ELEMENTS * sizeof(fe));
    few->room.parts = (uint64_t *)mf_take(room, n * MF_PARTS * MF_SCALAR_WORDS * sizeof(uint64_t));
    few->room.digits = (int8_t *)mf_take(room, n * MF_PARTS * MF_DIGITS);
}

/* Returns 0, or -1 if an input is no point. */
static int mf_sum_by_windows_vartime(mf_point *r, const uint8_t *scalars, const uint8_t *points, size_t n,
                                     mf_room *room)
{
    mf_few_products few;
    size_t count = 0;
    mf_lay_out_few(&few, n, room);
    for (size_t i = 0; i < n; i++) {
        if (mf_point_decode_vartime(&few.p[count], points + i * NAME_POINT_BYTES) != 0)
            return -1;
        scalar_from_bytes(few.k + count * MF_SCALAR_WORDS, scalars + i * NAME_SCALAR_BYTES);
        count += !mf_point_is_identity(&few.p[count]);
    }
    if (count == 0) {
        mf_point_set_identity(r);
        return 0;
    }
#if MF_NEVER_FAILS
    mf_sum_of_few_vartime(r, few.k, few.p, count, &few.room);
#else
    /* A verifier's sum is the identity, on which the last formula would fail. So one point is added afterwards. */
    few.k[0] ^= 1;
    mf_sum_of_few_vartime(r, few.k, few.p, count, &few.room);
    if (scalar_bit(few.k, 0))
        mf_point_negate(&few.p[0]);
    mf_point_add_vartime(r, r, &few.p[0]);
#endif
    return 0;
}

static size_t point_msm_scratch_bytes(size_t n)
{
    mf_room for_few = {NULL, 0}, for_many = {NULL, 0};
    mf_few_products few;
    mf_lay_out_few(&few, n < MF_MOST_INTERLEAVED ? n : MF_MOST_INTERLEAVED, &for_few);
    if (n > MF_MOST_INTERLEAVED) {
        const mf_bucket_shape shape = mf_shape_for(n);
        mf_buckets buckets;
        mf_lay_out_buckets(&buckets, &shape, &for_many);
    }
    return MF_CACHE_LINE + (for_few.used > for_many.used ? for_few.used : for_many.used);
}

static int point_msm_vartime(uint8_t *out, const uint8_t *scalars, const uint8_t *points, size_t n, void *scratch)
{
    mf_point r;
    mf_point_set_identity(&r);
    if (n > 0) {
        mf_room room = mf_room_in(scratch);
        const int status = n > MF_MOST_INTERLEAVED ? mf_sum_by_buckets_vartime(&r, scalars, points, n, &room)
                                                   : mf_sum_by_windows_vartime(&r, scalars, points, n, &room);
        if (status != 0)
            return mf_refuse(out, NAME_POINT_BYTES);
    }
    mf_point_encode(out, &r);
    return 0;
}
