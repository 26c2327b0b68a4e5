/* Words and masks. A flag is a uint64_t that is 0 or 1, and a mask is 0 or all ones. */

/* A flag that is set, in code that also runs on lanes. There a flag has a bit for each lane. */
#define MF_TRUE UINT64_C(1)

/* Goes before a short loop of fixed length. */
#if defined(__clang__) && !defined(__OPTIMIZE_SIZE__)
#define MF_UNROLL _Pragma("unroll 20")
#elif defined(__GNUC__) && __GNUC__ >= 8 && !defined(__OPTIMIZE_SIZE__)
#define MF_UNROLL _Pragma("GCC unroll 20")
#else
#define MF_UNROLL
#endif

#if defined(NAME_CHECK)
#define MF_ASSERT(condition) ((condition) ? (void)0 : MF_ABORT())
#else
#define MF_ASSERT(condition) ((void)(0 && (condition)))
#endif

/* memcpy and memset, without <string.h>. A declaration of our own could clash with the one in there. */
#if MF_GNU_C
#define mf_memcpy __builtin_memcpy
#define mf_memset __builtin_memset
#else
static inline void mf_memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
}
static inline void mf_memset(void *to, unsigned char byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)to)[i] = byte;
}
#endif

/* x << count, for a public count below 64. A small core would leave this shift to a helper routine. */
static MF_INLINE MF_GAINS_FROM_EXTENSIONS uint64_t mf_shift_left(uint64_t x, int count)
{
#if MF_WIDE
    return x << count;
#else
    const uint32_t low = (uint32_t)x, high = (uint32_t)(x >> 32);
    if (count >= 32)
        return (uint64_t)(low << (count - 32)) << 32;
    return (uint64_t)(high << count | low >> 1 >> (31 - count)) << 32 | low << count;
#endif
}

/* x >> count, likewise. */
static MF_INLINE MF_GAINS_FROM_EXTENSIONS uint64_t mf_shift_right(uint64_t x, int count)
{
#if MF_WIDE
    return x >> count;
#else
    const uint32_t low = (uint32_t)x, high = (uint32_t)(x >> 32);
    if (count >= 32)
        return high >> (count - 32);
    return (uint64_t)(high >> count) << 32 | (low >> count | high << 1 << (31 - count));
#endif
}

/* All ones if the low bit of `flag` is set, and else 0. */
static MF_INLINE uint64_t mf_mask(uint64_t flag)
{
    return mf_barrier(0 - (flag & 1));
}

static MF_INLINE uint64_t mf_word_is_zero(uint64_t x)
{
    return mf_barrier((~x & (x - 1)) >> 63);
}

/* Loops over bytes are the shortest, and one of each serves a small library for elements and for arrays of them. */
static MF_NOINLINE uint32_t mf_bytes_are_zero(const void *memory, size_t size)
{
    uint32_t any = 0;
    while (size-- > 0)
        any |= ((const uint8_t *)memory)[size];
    return mf_barrier32((any - 1) >> 31);
}

/* r = flag ? b : a. */
static MF_NOINLINE void mf_select_bytes(void *r, const void *a, const void *b, size_t size, uint32_t flag)
{
    const uint32_t mask = mf_barrier32(0 - (flag & 1));
    while (size-- > 0) {
        const uint8_t x = ((const uint8_t *)a)[size], y = ((const uint8_t *)b)[size];
        ((uint8_t *)r)[size] = (uint8_t)(x ^ ((x ^ y) & mask));
    }
}

/* *sum += a. Returns the carry. A 32-bit CPU may branch to compare two words, so there it comes from the top bits. */
static MF_INLINE uint64_t mf_word_add(uint64_t *sum, uint64_t a)
{
    const uint64_t b = *sum;
    *sum = a + b;
#if MF_WIDE && !defined(NAME_NO_INT128)
    return *sum < a;
#else
    return mf_term(((a & b) | ((a | b) & ~*sum)) >> 63);
#endif
}

/* Needs x != 0. On a 32-bit CPU, the built-in would need the compiler's library. */
static MF_INLINE int mf_trailing_zeros_vartime(uint64_t x)
{
#if MF_GNU_C && MF_WIDE
    return __builtin_ctzll(x);
#else
    int count = 0;
    for (; !(x & 1); x >>= 1)
        count++;
    return count;
#endif
}

/* Needs x != 0. */
static MF_INLINE int mf_bit_length_vartime(uint64_t x)
{
#if MF_GNU_C && MF_WIDE
    return 64 - __builtin_clzll(x);
#else
    int length = 0;
    for (; x; x >>= 1)
        length++;
    return length;
#endif
}

/* Zeroes memory, in a way that the compiler cannot drop as a dead store. */
static inline void mf_wipe(void *memory, size_t size)
{
#if MF_GNU_C
    mf_memset(memory, 0, size);
    __asm__ __volatile__("" : : "r"(memory) : "memory");
#else
    volatile unsigned char *bytes = (volatile unsigned char *)memory;
    for (size_t i = 0; i < size; i++)
        bytes[i] = 0;
#endif
}
