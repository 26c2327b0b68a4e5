/* Comparison and selection, with no branch or address that depends on a value, a flag or an index. */

#if MF_ALWAYS_CANONICAL
/* r = a, with its words below p. This layout allows no others. */
static inline void fe_canonical(fe *r, const fe *a)
{
    MF_ASSERT(fe_is_valid(a));
    *r = *a;
}
#endif

static inline uint64_t fe_is_zero(const fe *a)
{
#if MF_SMALL
    return mf_bytes_are_zero(a, sizeof *a); /* it is below p */
#else
    fe x;
    uint64_t any = 0;
    fe_canonical(&x, a);
    for (size_t i = 0; i < MF_WORDS; i++)
        any |= x.v[i];
    return mf_word_is_zero(any);
#endif
}

static inline uint64_t fe_equal(const fe *a, const fe *b)
{
    fe difference;
    fe_sub(&difference, a, b);
    return fe_is_zero(&difference);
}

#if MF_SMALL
/* r[0..n) = flag ? b[0..n) : a[0..n). */
#define fe_select_many(r, a, b, n, flag) mf_select_bytes(r, a, b, (n) * sizeof(fe), (uint32_t)(flag))

static inline void fe_select(fe *r, const fe *a, const fe *b, uint64_t flag)
{
    fe_select_many(r, a, b, 1, flag);
}
#else
/* r[0..n) = flag ? b[0..n) : a[0..n). */
static inline MF_GAINS_FROM_VECTORS void fe_select_many(fe *r, const fe *a, const fe *b, size_t n, uint64_t flag)
{
    const uint64_t mask = mf_mask(flag);
    for (size_t j = 0; j < n; j++) {
        MF_UNROLL
        for (size_t i = 0; i < MF_WORDS; i++)
            r[j].v[i] = a[j].v[i] ^ ((a[j].v[i] ^ b[j].v[i]) & mask);
    }
}

/* One element. It does not call fe_select_many, or nearly everything would be compiled again for a vector variant. */
static inline void fe_select(fe *r, const fe *a, const fe *b, uint64_t flag)
{
    const uint64_t mask = mf_mask(flag);
    MF_UNROLL
    for (size_t i = 0; i < MF_WORDS; i++)
        r->v[i] = a->v[i] ^ ((a->v[i] ^ b->v[i]) & mask);
}
#endif

/* Exchanges a[0..n) and b[0..n) if the flag is set. */
static inline MF_GAINS_FROM_VECTORS void fe_swap_many(fe *a, fe *b, size_t n, uint64_t flag)
{
    const uint64_t mask = mf_mask(flag);
    for (size_t j = 0; j < n; j++) {
        MF_UNROLL
        for (size_t i = 0; i < MF_WORDS; i++) {
            const uint64_t difference = (a[j].v[i] ^ b[j].v[i]) & mask;
            a[j].v[i] ^= difference;
            b[j].v[i] ^= difference;
        }
    }
}

static inline void fe_swap(fe *a, fe *b, uint64_t flag)
{
    fe_swap_many(a, b, 1, flag);
}

static inline void fe_negate_if(fe *r, const fe *a, uint64_t flag)
{
    fe negative;
    fe_neg(&negative, a);
    fe_select(r, a, &negative, flag);
}

/* The widest vector that is sure to be real and that two elements fill, and the asm constraint for its registers. */
#if defined(__GNUC__) && (defined(__SSE2__) || defined(__ARM_NEON))
#if MF_WORDS > 1 && (defined(__AVX2__) || defined(MF_VARIANT_AVX2) || defined(MF_VARIANT_AVX512)) && \
    !defined(_WIN32) && !defined(__CYGWIN__)
typedef uint32_t mf_vector __attribute__((vector_size(32)));
#else
typedef uint32_t mf_vector __attribute__((vector_size(16)));
#endif
#if defined(__SSE2__)
#define MF_VECTOR_REGISTER "+x"
#else
#define MF_VECTOR_REGISTER "+w"
#endif
#endif

#if defined(MF_VECTOR_REGISTER)
/* fe_lookup, on entries of `size` bytes, which is at least one vector. Each pass over the table gathers four vectors
 * of an entry. One that would pass its end is moved back, and the compiler drops those that then repeat another. */
static MF_INLINE void mf_lookup_vectors(char *r, const char *table, size_t size, size_t entries, uint64_t index)
{
    const mf_vector zero = {0};
    mf_vector wanted = zero + (uint32_t)(index | ~mf_mask(mf_word_is_zero(index >> 32)));
    __asm__("" : MF_VECTOR_REGISTER(wanted)); /* hides that its lanes are equal, so that no mask becomes a branch */
    MF_UNROLL
    for (size_t start = 0; start < size; start += 4 * sizeof zero) {
        mf_vector found[4] = {{0}}, counter = zero;
        size_t offset[4];
        MF_UNROLL
        for (size_t i = 0; i < 4; i++)
            offset[i] = start + (i + 1) * sizeof zero <= size ? start + i * sizeof zero : size - sizeof zero;
        for (size_t entry = 0; entry < entries; entry++, counter += 1) {
            const mf_vector mask = (mf_vector)(counter == wanted);
            MF_UNROLL
            for (size_t i = 0; i < 4; i++) {
                mf_vector piece;
                mf_memcpy(&piece, table + entry * size + offset[i], sizeof piece);
                found[i] |= piece & mask;
            }
        }
        MF_UNROLL
        for (size_t i = 0; i < 4; i++)
            mf_memcpy(r + offset[i], &found[i], sizeof zero);
    }
}
#endif

/* r[0..n) = entry `index` of a table whose entries are n elements each, or zeros if there is no such entry.
 * Reads the whole table, which r must not overlap. It is inlined so that n is known. */
static MF_INLINE void fe_lookup(fe *r, const fe *table, size_t n, size_t entries, uint64_t index)
{
#if defined(MF_VECTOR_REGISTER)
    if (n * sizeof *r >= sizeof(mf_vector)) {
        mf_lookup_vectors((char *)r, (const char *)table, n * sizeof *r, entries, index);
        return;
    }
#endif
    mf_memset(r, 0, n * sizeof *r);
    for (size_t entry = 0; entry < entries; entry++) {
        const uint64_t mask = mf_mask(mf_word_is_zero(mf_barrier(entry) ^ index));
        for (size_t j = 0; j < n; j++) {
            MF_UNROLL
            for (size_t i = 0; i < MF_WORDS; i++)
                r[j].v[i] |= table[entry * n + j].v[i] & mask;
        }
    }
}
