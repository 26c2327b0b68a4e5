/* An element of an extension, as its MF_DEGREE coefficients. Each is a `fe_prime`, and the constant term is first. */

/* By a copy, since C does not let the words of a `fe` be read as a struct of another type. */
static inline void fe_coefficient(fe_prime *r, const fe *a, size_t index)
{
    mf_memcpy(r, a->v + index * MF_PRIME_WORDS, sizeof *r);
}

static inline void fe_set_coefficient(fe *r, size_t index, const fe_prime *a)
{
    mf_memcpy(r->v + index * MF_PRIME_WORDS, a, sizeof *a);
}

static inline void fe_from_prime(fe *r, const fe_prime *a)
{
    *r = fe_zero;
    fe_set_coefficient(r, 0, a);
}

/* r = a, with every coefficient from `degree` on taken to be 0. */
static inline void fe_restrict(fe *r, const fe *a, size_t degree)
{
    for (size_t i = 0; i < MF_WORDS; i++)
        r->v[i] = i < degree * MF_PRIME_WORDS ? a->v[i] : 0;
}

/* r = a^(p^times). */
static inline void fe_frobenius_times(fe *r, const fe *a, size_t times)
{
    *r = *a;
    while (times-- > 0)
        fe_frobenius(r, r);
}

/* Whether the words of `a` are what every function expects of an element. */
static inline int fe_is_valid(const fe *a)
{
    uint64_t any_above = 0;
    for (size_t i = 0; i < MF_DEGREE; i++)
        any_above |= mf_prime_words_less(mf_prime_bound, a->v + i * MF_PRIME_WORDS);
    return !any_above;
}

static inline int fe_is_canonical(const fe *a)
{
    uint64_t all_below = 1;
    for (size_t i = 0; i < MF_DEGREE; i++)
        all_below &= mf_prime_words_less(a->v + i * MF_PRIME_WORDS, mf_prime_modulus);
    return (int)all_below;
}

static inline void fe_from_u64(fe *r, uint64_t value)
{
    fe_prime constant;
    fe_prime_from_u64(&constant, value);
    fe_from_prime(r, &constant);
}

/* Returns 0, or -1 with r = 0 unless every coefficient is below p. */
static int fe_from_bytes(fe *r, const uint8_t *in)
{
    fe x;
    int status = 0;
    for (size_t i = 0; i < MF_DEGREE; i++) {
        fe_prime coefficient;
        status |= fe_prime_from_bytes(&coefficient, in + i * MF_PRIME_FE_BYTES);
        fe_set_coefficient(&x, i, &coefficient);
    }
    fe_select(r, &x, &fe_zero, (uint64_t)status);
    return status;
}

static void fe_from_bytes_reduced(fe *r, const uint8_t *in)
{
    fe x;
    for (size_t i = 0; i < MF_DEGREE; i++) {
        fe_prime coefficient;
        fe_prime_from_bytes_reduced(&coefficient, in + i * MF_PRIME_FE_BYTES);
        fe_set_coefficient(&x, i, &coefficient);
    }
    *r = x;
}

static void fe_to_bytes(uint8_t *out, const fe *a)
{
    const fe x = *a;
    for (size_t i = 0; i < MF_DEGREE; i++) {
        fe_prime coefficient;
        fe_coefficient(&coefficient, &x, i);
        fe_prime_to_bytes(out + i * MF_PRIME_FE_BYTES, &coefficient);
    }
}

/* Whether the first coefficient that is not 0 is odd. This is sgn0 of RFC 9380, which tells a from -a. */
static inline uint64_t fe_is_odd(const fe *a)
{
    uint64_t odd = 0, all_zero = 1;
    for (size_t i = 0; i < MF_DEGREE; i++) {
        fe_prime coefficient;
        fe_coefficient(&coefficient, a, i);
        odd |= all_zero & fe_prime_is_odd(&coefficient);
        all_zero &= fe_prime_is_zero(&coefficient);
    }
    return odd;
}
