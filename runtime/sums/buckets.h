/* The sum of many products, by Pippenger's buckets with signed digits.
 *
 * A scalar is cut into windows of `width` bits. Each window has a bucket for each magnitude from 1 to 2^(width - 1),
 * and a point goes to the bucket of its digit in every window, negated if the digit is. All windows are filled in one
 * pass, so the points are read once and never stored. */

typedef struct {
    size_t width, windows;
    size_t buckets, queue; /* how many buckets there are in all, and how many pairs the queue holds */
} mf_bucket_shape;

static mf_bucket_shape mf_shape_for(size_t n)
{
    mf_bucket_shape shape;
    shape.width = MF_NARROWEST_DIGIT;
    while (shape.width < MF_WIDEST_DIGIT && n > mf_points_by_width[shape.width - MF_NARROWEST_DIGIT])
        shape.width++;
    /* A last window that is not full has room for the carry into it. The loop stands for a division, which a small core
     * would have to call a library for. */
    for (shape.windows = 1; shape.windows * shape.width <= MF_SCALAR_BITS;)
        shape.windows++;
    shape.buckets = shape.windows << (shape.width - 1);
    shape.queue = MF_GROUP_PAIRS > 1 ? 2 * MF_QUEUE : MF_QUEUE; /* beside lanes, an inversion weighs more */
    return shape;
}

static inline size_t mf_bucket_of(const mf_bucket_shape *shape, size_t window, size_t magnitude)
{
    return (window << (shape->width - 1)) + magnitude - 1;
}

/* Drops a point into one bucket of each window. */
static void mf_scatter_point(mf_buckets *buckets, const mf_bucket_shape *shape, const uint64_t *k, mf_point *p)
{
    fe elements[2 * MF_SUMMAND];
    mf_summand signed_summands[2];
    const int degree = mf_point_to_summand(elements, p);
    if (degree == 0)
        return;
    mf_point_negate(p);
    mf_point_to_summand(elements + MF_SUMMAND, p);
    mf_pack_summands(signed_summands, elements, 2);

    /* All digits are found first, so that their buckets come from memory together. */
    uint32_t homes[MF_SCALAR_BITS / MF_NARROWEST_DIGIT + 1];
    uint8_t signs[MF_SCALAR_BITS / MF_NARROWEST_DIGIT + 1];
    const size_t radix = (size_t)1 << shape->width;
    size_t count = 0, carry = 0;
    for (size_t window = 0; window < shape->windows; window++) {
        const size_t digit = (size_t)scalar_bits(k, window * shape->width, shape->width) + carry;
        carry = digit > radix / 2;
        const size_t magnitude = digit + ((radix - 2 * digit) & (0 - carry)); /* a branch would be a coin toss */
        if (magnitude == 0)
            continue;
        homes[count] = (uint32_t)mf_bucket_of(shape, window, magnitude);
        signs[count] = (uint8_t)carry;
        mf_prefetch(&buckets->summands[homes[count++]], sizeof(mf_summand));
    }
    for (size_t i = 0; i < count; i++)
        mf_drop(buckets, homes[i], &signed_summands[signs[i]], degree);
}

/* Moves everything into the buckets whose magnitudes are powers of 2, and keeps the weighted sum as it is. Since
 * (power + rest)*B = power*B + rest*B, each bucket is dropped into two lower ones, from the top down. That takes as
 * many additions as the usual running sums, but these do not wait for each other. */
static void mf_fold_buckets(mf_buckets *buckets, const mf_bucket_shape *shape)
{
    mf_settle(buckets);
    for (size_t power = (size_t)1 << (shape->width - 2); power > 1; power /= 2) {
        for (size_t window = 0; window < shape->windows; window++) {
            for (size_t rest = 1; rest < power; rest++) {
                const size_t from = mf_bucket_of(shape, window, power + rest);
                if (buckets->degrees[from] == 0)
                    continue;
                mf_drop(buckets, mf_bucket_of(shape, window, power), &buckets->summands[from], buckets->degrees[from]);
                mf_drop(buckets, mf_bucket_of(shape, window, rest), &buckets->summands[from], buckets->degrees[from]);
            }
        }
        mf_settle(buckets);
    }
}

/* A sum that is a working point for as long as the formulas hold, and else a point. */
typedef struct {
    int is_working;
    fe working[MF_WORKING];
    mf_point point;
} mf_running_sum;

static void mf_leave_working_vartime(mf_running_sum *sum)
{
    if (sum->is_working)
        mf_finish_vartime(&sum->point, sum->working, &fe_one);
    sum->is_working = 0;
}

/* sum = 2*sum + p, for any two. */
static void mf_running_step_vartime(mf_running_sum *sum, const mf_point *p)
{
    fe entry[MF_TABLE_ENTRY], next[MF_WORKING];
    if (!sum->is_working && !mf_point_is_special(&sum->point)) {
        mf_point_to_entry(entry, &sum->point);
        mf_from_entry(sum->working, entry);
        sum->is_working = !mf_has_failed(sum->working); /* some coordinates cannot hold every point */
    }
    if (sum->is_working && (mf_point_is_identity(p) || !mf_point_is_special(p))) {
        if (mf_point_is_identity(p)) {
            mf_double_vartime(next, sum->working);
        } else {
            mf_point_to_entry(entry, p);
            mf_double_add_vartime(next, sum->working, entry);
        }
        if (!mf_has_failed(next)) {
            fe_copy_many(sum->working, next, MF_WORKING);
            return;
        }
    }
    mf_leave_working_vartime(sum);
    mf_point_add_vartime(&sum->point, &sum->point, &sum->point);
    mf_point_add_vartime(&sum->point, &sum->point, p);
}

/* The bucket of magnitude 2^bit in a window has the weight 2^(window*width + bit), so Horner's rule ends the work.
 * `inverses` has room for two elements for each such bucket. */
static void mf_total_vartime(mf_point *r, const mf_buckets *buckets, const mf_bucket_shape *shape, fe *inverses)
{
#if MF_PAIRS_INVERT
    (void)inverses;
#else
    const size_t positions = shape->windows * shape->width;
    fe *const denominators = inverses + positions, elements[MF_SUMMAND];
    for (size_t window = 0, position = 0; window < shape->windows; window++) {
        for (size_t bit = 0; bit < shape->width; bit++, position++) {
            const size_t home = mf_bucket_of(shape, window, (size_t)1 << bit);
            denominators[position] = fe_one;
            if (buckets->degrees[home] > 0) {
                mf_unpack_summand(elements, &buckets->summands[home]);
                mf_summand_denominator(&denominators[position], elements);
            }
        }
    }
    fe_inv_many_vartime(inverses, denominators, positions);
#endif
    mf_running_sum sum;
    mf_memset(&sum, 0, sizeof sum);
    mf_point_set_identity(&sum.point);
    for (size_t window = shape->windows; window-- > 0;) {
        for (size_t bit = shape->width; bit-- > 0;) {
            const size_t home = mf_bucket_of(shape, window, (size_t)1 << bit);
            const fe *const inverse = MF_PAIRS_INVERT ? &fe_one : &inverses[window * shape->width + bit];
            mf_point_from_summand_vartime(r, &buckets->summands[home], buckets->degrees[home], inverse);
            mf_running_step_vartime(&sum, r);
        }
    }
    mf_leave_working_vartime(&sum);
    *r = sum.point;
}

/* Lays the buckets out in the room, and returns the `inverses` of mf_total_vartime. */
static fe *mf_lay_out_buckets(mf_buckets *buckets, const mf_bucket_shape *shape, mf_room *room)
{
    buckets->queue = (mf_pair_group *)mf_take(room, shape->queue / MF_GROUP_PAIRS * sizeof *buckets->queue);
    buckets->homes = (uint32_t *)mf_take(room, shape->queue * sizeof *buckets->homes);
    buckets->summands = (mf_summand *)mf_take(room, shape->buckets * sizeof *buckets->summands);
    buckets->degrees = (uint8_t *)mf_take(room, shape->buckets);
    buckets->queued = 0;
    buckets->capacity = shape->queue;
    return (fe *)mf_take(room, MF_PAIRS_INVERT ? 0 : 2 * (MF_SCALAR_BITS + shape->width) * sizeof(fe));
}

/* Returns 0, or -1 if an input is no point. */
static int mf_sum_by_buckets_vartime(mf_point *r, const uint8_t *scalars, const uint8_t *points, size_t n,
                                     mf_room *room)
{
    const mf_bucket_shape shape = mf_shape_for(n);
    mf_buckets buckets;
    fe *const inverses = mf_lay_out_buckets(&buckets, &shape, room);
    mf_memset(buckets.degrees, 0, shape.buckets);
    for (size_t i = 0; i < n; i++) {
        uint64_t k[MF_SCALAR_WORDS + 1] = {0}; /* the last window may be wider than a scalar's spare bits */
        mf_point p;
        if (mf_point_decode_vartime(&p, points + i * NAME_POINT_BYTES) != 0)
            return -1;
        scalar_from_bytes(k, scalars + i * NAME_SCALAR_BYTES);
        mf_scatter_point(&buckets, &shape, k, &p);
    }
    mf_fold_buckets(&buckets, &shape);
    mf_total_vartime(r, &buckets, &shape, inverses);
    return 0;
}
