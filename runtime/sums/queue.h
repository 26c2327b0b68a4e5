/* Buckets that add up the summands dropped into them, in large batches of independent additions.
 *
 * A bucket holds at most one summand. When a second arrives, both leave for the queue, and the bucket is empty until
 * their sum is dropped into it in turn. So no addition waits for another in its batch, and nothing has to be sorted.
 * However the summands are spread, even if all go to one bucket, each costs at most one addition. */

typedef struct {
    mf_summand *summands;
    uint8_t *degrees; /* of each bucket's summand, so 0 if it is empty */
    mf_pair_group *queue;
    uint32_t *homes; /* the bucket of each pair in the queue */
    size_t queued, capacity;
} mf_buckets;

#if MF_PAIRS_INVERT
/* a += b, for any two. It takes an inversion of its own, unless they are opposite. Returns the degree of the sum. */
static MF_NOINLINE int mf_add_summands_vartime(mf_summand *a, int a_degree, const mf_summand *b, int b_degree)
{
    fe elements[MF_SUMMAND];
    mf_point p, q;
    mf_point_from_summand_vartime(&p, a, a_degree, &fe_one);
    mf_point_from_summand_vartime(&q, b, b_degree, &fe_one);
    mf_point negative = q;
    mf_point_negate(&negative);
    if (mf_point_equal_vartime(&p, &negative))
        return 0;
    mf_point_add_vartime(&p, &p, &q);
    const int degree = mf_point_to_summand(elements, &p);
    mf_pack_summands(a, elements, 1);
    return degree;
}
#endif

static MF_INLINE void mf_set_pair(mf_buckets *buckets, size_t place, const mf_summand *a, const mf_summand *b)
{
    mf_pair_group *const group = &buckets->queue[place / MF_GROUP_PAIRS];
    mf_put_limbs(group->a, place % MF_GROUP_PAIRS, a->limbs, MF_SUMMAND);
    mf_put_limbs(group->b, place % MF_GROUP_PAIRS, b->limbs, MF_SUMMAND);
}

/* Needs room in the queue, and a summand that is not the identity. */
static MF_INLINE void mf_place(mf_buckets *buckets, size_t home, const mf_summand *summand, int degree)
{
    mf_summand *const held = &buckets->summands[home];
    const int held_degree = buckets->degrees[home];
    if (held_degree == 0) {
        *held = *summand;
        buckets->degrees[home] = (uint8_t)degree;
#if MF_PAIRS_INVERT && MF_COORDINATES > 2
    } else if (held_degree < MF_FULL_DEGREE || degree < MF_FULL_DEGREE) {
        buckets->degrees[home] = (uint8_t)mf_add_summands_vartime(held, held_degree, summand, degree);
#endif
    } else {
        mf_set_pair(buckets, buckets->queued, held, summand);
        buckets->homes[buckets->queued++] = (uint32_t)home;
        buckets->degrees[home] = 0;
    }
}

/* Adds the queued pairs, and places their sums. Any new pairs take the places of those that are done. */
static void mf_run_queue(mf_buckets *buckets)
{
    const size_t count = buckets->queued, groups = (count + MF_GROUP_PAIRS - 1) / MF_GROUP_PAIRS;
    mf_summand sum, other;
    /* The spare lanes of the last group repeat its first pair. */
    for (size_t place = count; place < groups * MF_GROUP_PAIRS; place++) {
        mf_get_limbs(sum.limbs, buckets->queue[groups - 1].a, 0, MF_SUMMAND);
        mf_get_limbs(other.limbs, buckets->queue[groups - 1].b, 0, MF_SUMMAND);
        mf_set_pair(buckets, place, &sum, &other);
    }
    mf_add_pair_groups(buckets->queue, groups);

    buckets->queued = 0;
    for (size_t place = 0; place < count; place++) {
        const mf_pair_group *const group = &buckets->queue[place / MF_GROUP_PAIRS];
        const size_t lane = place % MF_GROUP_PAIRS;
#if MF_PAIRS_INVERT
        if ((uint32_t)group->failed >> lane & 1) {
            mf_get_limbs(sum.limbs, group->a, lane, MF_SUMMAND);
            mf_get_limbs(other.limbs, group->b, lane, MF_SUMMAND);
            const int degree = mf_add_summands_vartime(&sum, MF_FULL_DEGREE, &other, MF_FULL_DEGREE);
            if (degree > 0)
                mf_place(buckets, buckets->homes[place], &sum, degree);
            continue;
        }
#endif
        mf_get_limbs(sum.limbs, group->work, lane, MF_SUMMAND);
        mf_place(buckets, buckets->homes[place], &sum, MF_FULL_DEGREE);
    }
}

/* Adds a summand that is not the identity to a bucket, sooner or later. It may be the one that another bucket held. */
static MF_INLINE void mf_drop(mf_buckets *buckets, size_t home, const mf_summand *summand, int degree)
{
    mf_place(buckets, home, summand, degree);
    while (buckets->queued == buckets->capacity)
        mf_run_queue(buckets);
}

/* Afterwards each bucket holds the sum of all that was dropped into it. */
static void mf_settle(mf_buckets *buckets)
{
    while (buckets->queued > 0)
        mf_run_queue(buckets);
}
