/* Words and masks. A flag is a uint64_t that is 0 or 1, and a mask is 0 or all ones. */

#if defined(__GNUC__)
#define MF_INLINE inline __attribute__((always_inline))
#define MF_NOINLINE __attribute__((noinline))
#else
#define MF_INLINE inline
#define MF_NOINLINE
#endif

/* Goes before a short loop of fixed length. */
#if defined(__clang__) && !defined(__OPTIMIZE_SIZE__)
#define MF_UNROLL _Pragma("unroll 20")
#elif defined(__GNUC__) && __GNUC__ >= 8 && !defined(__OPTIMIZE_SIZE__)
#define MF_UNROLL _Pragma("GCC unroll 20")
#else
#define MF_UNROLL
#endif

#if defined(NAME_CHECK)
#define MF_ASSERT(condition) ((condition) ? (void)0 : abort())
#else
#define MF_ASSERT(condition) ((void)(0 && (condition)))
#endif

/* Returns x, and hides from the compiler what it knew about x, so that it cannot turn a mask into a branch. */
static MF_INLINE uint64_t mf_barrier(uint64_t x)
{
#if defined(__GNUC__)
    __asm__("" : "+r"(x));
    return x;
#else
    volatile uint64_t hidden = x;
    return hidden;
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

/* *sum += a. Returns the carry. A 32-bit CPU may branch to compare two words, so there it comes from the top bits. */
static MF_INLINE uint64_t mf_word_add(uint64_t *sum, uint64_t a)
{
    const uint64_t b = *sum;
    *sum = a + b;
#if UINTPTR_MAX > UINT32_MAX && !defined(NAME_NO_INT128)
    return *sum < a;
#else
    return ((a & b) | ((a | b) & ~*sum)) >> 63;
#endif
}

/* Returns the low word of a*b. */
static MF_INLINE uint64_t mf_mul_wide(uint64_t *high, uint64_t a, uint64_t b)
{
#if defined(__SIZEOF_INT128__) && !defined(NAME_NO_INT128)
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    *high = (uint64_t)(product >> 64);
    return (uint64_t)product;
#else
    /* No sum overflows: (2^32 - 1)^2 + 2*(2^32 - 1) is 2^64 - 1. */
    const uint64_t half = 0xffffffff;
    const uint64_t low = (a & half) * (b & half);
    const uint64_t left = (a >> 32) * (b & half) + (low >> 32);
    const uint64_t right = (a & half) * (b >> 32) + (left & half);
    *high = (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32);
    return right << 32 | (low & half);
#endif
}

/* r = a - b over MF_WORDS words. Returns the borrow, which is 1 if a < b. */
static MF_INLINE uint64_t mf_words_sub(uint64_t *r, const uint64_t *a, const uint64_t *b)
{
    uint64_t borrow = 0;
    for (size_t i = 0; i < MF_WORDS; i++) {
        const uint64_t difference = a[i] - b[i] - borrow;
        borrow = ((~a[i] & b[i]) | (~(a[i] ^ b[i]) & difference)) >> 63;
        r[i] = difference;
    }
    return borrow;
}

static MF_INLINE uint64_t mf_words_less(const uint64_t *a, const uint64_t *b)
{
    uint64_t difference[MF_WORDS];
    return mf_words_sub(difference, a, b);
}

/* Zeroes memory, in a way that the compiler cannot drop as a dead store. */
static inline void mf_wipe(void *memory, size_t size)
{
#if defined(__GNUC__)
    memset(memory, 0, size);
    __asm__ __volatile__("" : : "r"(memory) : "memory");
#else
    volatile unsigned char *bytes = (volatile unsigned char *)memory;
    for (size_t i = 0; i < size; i++)
        bytes[i] = 0;
#endif
}
