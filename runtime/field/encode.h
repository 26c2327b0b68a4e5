/* Elements to and from integers and little-endian bytes, whatever the byte order of the machine. */

#if !MF_MONTGOMERY
/* r = the element whose value is the integer in the words of a, which is below p. */
static inline void fe_from_integer(fe *r, const fe *a)
{
    *r = *a;
}

/* The words of r = the value of a, below p. */
static inline void fe_to_integer(fe *r, const fe *a)
{
    fe_canonical(r, a);
}
#endif

static inline void mf_words_from_bytes(uint64_t *r, const uint8_t *in)
{
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    r[MF_WORDS - 1] = 0;
    mf_memcpy(r, in, NAME_FE_BYTES);
#else
    mf_memset(r, 0, MF_WORDS * sizeof *r);
    for (size_t i = 0; i < NAME_FE_BYTES; i++)
        r[i / 8] |= mf_shift_left(in[i], 8 * (int)(i % 8));
#endif
}

static inline void mf_words_to_bytes(uint8_t *out, const uint64_t *words)
{
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    mf_memcpy(out, words, NAME_FE_BYTES);
#else
    for (size_t i = 0; i < NAME_FE_BYTES; i++)
        out[i] = (uint8_t)mf_shift_right(words[i / 8], 8 * (int)(i % 8));
#endif
}

/* Reduces the integer in the words of x mod p, by long division. Needs x < 2^(MF_BITS + excess), excess < 64. */
static void mf_reduce_words(fe *x, int excess)
{
    for (int shift = excess; shift >= 0; shift--) {
        fe multiple, difference;
        uint64_t carried = 0;
        for (size_t i = 0; i < MF_WORDS; i++) {
            multiple.v[i] = mf_shift_left(mf_modulus[i], shift) | carried;
            carried = mf_shift_right(mf_modulus[i] >> 1, 63 - shift);
        }
        const uint64_t borrow = mf_words_sub(difference.v, x->v, multiple.v);
        fe_select(x, &difference, x, borrow);
    }
}

static inline void fe_from_u64(fe *r, uint64_t value)
{
    fe x = {{value}};
#if MF_WORDS == 1
    mf_reduce_words(&x, 64 - MF_BITS);
#endif
    fe_from_integer(r, &x);
}

/* Returns 0, or -1 with r = 0 unless the integer is below p. */
static int fe_from_bytes(fe *r, const uint8_t *in)
{
    fe x;
    mf_words_from_bytes(x.v, in);
    const uint64_t valid = mf_words_less(x.v, mf_modulus);
    fe_select(&x, &fe_zero, &x, valid);
    fe_from_integer(r, &x);
    return (int)valid - 1;
}

static void fe_from_bytes_reduced(fe *r, const uint8_t *in)
{
    fe x;
    mf_words_from_bytes(x.v, in);
    mf_reduce_words(&x, 8 * NAME_FE_BYTES - MF_BITS);
    fe_from_integer(r, &x);
}

static void fe_to_bytes(uint8_t *out, const fe *a)
{
    fe x;
    fe_to_integer(&x, a);
    mf_words_to_bytes(out, x.v);
}

static inline uint64_t fe_is_odd(const fe *a)
{
    fe x;
    fe_to_integer(&x, a);
    return x.v[0] & 1;
}
