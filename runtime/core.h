/* What depends on the processor, for the C kernels and the runtime alike. Libraries in one translation unit share it,
 * with the first one's settings.
 *
 * Where a processor lacks an instruction, the compiler calls a helper routine, and those branch on their operands.
 * So every product of secrets is written with a function from here. */
#ifndef MF_INLINE

#if defined(__GNUC__) || defined(__clang__)
#define MF_GNU_C 1
#define MF_INLINE inline __attribute__((always_inline, unused))
#define MF_MAY_INLINE inline __attribute__((unused)) /* stands for MF_INLINE in a small library */
#define MF_NOINLINE __attribute__((noinline, unused))
#else
#define MF_GNU_C 0
#define MF_INLINE inline
#define MF_MAY_INLINE inline
#define MF_NOINLINE
#endif

/* Variants share a function unless it reaches their kernels or one of these marks. The first is for code that gains
 * from scalar extensions, as a shift by a variable does from BMI2, and the second for a loop that gains from vectors. */
#define MF_GAINS_FROM_EXTENSIONS
#define MF_GAINS_FROM_VECTORS

/* How a build with NAME_CHECK stops. */
#if MF_GNU_C && __STDC_HOSTED__
#define MF_ABORT() __builtin_abort()
#elif MF_GNU_C
#define MF_ABORT() __builtin_trap()
#elif defined(_MSC_VER)
#define MF_ABORT() __debugbreak()
#else
#define MF_ABORT() abort()
void abort(void);
#endif

/* Whether a register holds 64 bits. It may where a pointer does not, as in WebAssembly. */
#if UINTPTR_MAX > UINT32_MAX || defined(__SIZEOF_INT128__)
#define MF_WIDE 1
#else
#define MF_WIDE 0
#endif

/* The bits in each factor of the longest whole product that takes one instruction, of constant time. */
#if defined(NAME_FORCE_MULTIPLIER)
#if NAME_FORCE_MULTIPLIER != 1 && NAME_FORCE_MULTIPLIER != 16 && NAME_FORCE_MULTIPLIER != 32
#error "NAME_FORCE_MULTIPLIER must be 32, 16 or 1"
#endif
#define MF_MULTIPLIER NAME_FORCE_MULTIPLIER
#elif defined(__riscv) && !defined(__riscv_mul) && !defined(__riscv_zmmul)
#define MF_MULTIPLIER 1
#elif defined(__thumb__) && !defined(__thumb2__) /* Cortex-M0 and M23 give only the low half */
#define MF_MULTIPLIER 16
#elif defined(__ARM_ARCH_7M__) /* Cortex-M3 ends a long product early if the factors are small */
#define MF_MULTIPLIER 16
#elif defined(_MSC_VER) && !MF_WIDE /* it may call _allmul for any product in 64 bits */
#define MF_MULTIPLIER 16
#elif defined(__SIZEOF_INT128__) && !defined(NAME_NO_INT128) && !defined(__wasm__)
#define MF_MULTIPLIER 64
#else
#define MF_MULTIPLIER 32
#endif

/* Each returns x, and hides from the compiler what it knew about x, so that it cannot turn a mask into a branch. */
#if MF_GNU_C
#define MF_HIDE(type, x) __asm__("" : "+r"(x))
#else
#define MF_HIDE(type, x) { volatile type hidden = x; x = hidden; }
#endif
static MF_INLINE uint64_t mf_barrier(uint64_t x)
{
    MF_HIDE(uint64_t, x);
    return x;
}
static MF_INLINE uint32_t mf_barrier32(uint32_t x)
{
    MF_HIDE(uint32_t, x);
    return x;
}

/* For one term of a sum. On a small core, a compiler that knows the terms may find the carry by a branch, or take
 * 8*x + x for a product. Elsewhere it needs to know them, to make a good carry chain. */
static MF_INLINE uint64_t mf_term(uint64_t x)
{
    return MF_WIDE && MF_MULTIPLIER > 1 ? x : mf_barrier(x);
}

/* All 64 bits of a*b. */
#if MF_MULTIPLIER >= 32
static MF_INLINE uint64_t mf_mul32(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b;
}
#elif MF_MULTIPLIER == 16
static MF_NOINLINE uint64_t mf_mul32(uint32_t a, uint32_t b)
{
    /* The barriers stop the compiler from joining the halves again. No sum overflows, as in mf_mul_wide. */
    const uint32_t a0 = mf_barrier32(a & 0xffff), a1 = mf_barrier32(a >> 16);
    const uint32_t b0 = mf_barrier32(b & 0xffff), b1 = mf_barrier32(b >> 16);
    const uint32_t low = a0 * b0;
    const uint32_t left = a1 * b0 + (low >> 16);
    const uint32_t right = a0 * b1 + (left & 0xffff);
    const uint32_t high = a1 * b1 + (left >> 16) + (right >> 16);
    return (uint64_t)high << 32 | (right << 16 | (low & 0xffff));
}
#else
static MF_NOINLINE uint64_t mf_mul32(uint32_t a, uint32_t b)
{
    uint64_t product = 0;
    for (int i = 31; i >= 0; i--)
        product += product + (a & mf_barrier32(0 - (b >> i & 1)));
    return product;
}
#endif

/* a*b mod 2^32. */
static MF_INLINE uint32_t mf_mul_low32(uint32_t a, uint32_t b)
{
    return MF_MULTIPLIER > 1 ? a * b : (uint32_t)mf_mul32(a, b);
}

/* a*b mod 2^64. */
static MF_INLINE uint64_t mf_mul_low(uint64_t a, uint64_t b)
{
#if MF_WIDE && MF_MULTIPLIER >= 32
    return a * b;
#else
    /* A top half may be just a sign, by which a compiler would multiply with a branch. */
    const uint32_t a0 = (uint32_t)a, a1 = mf_barrier32((uint32_t)(a >> 32));
    const uint32_t b0 = (uint32_t)b, b1 = mf_barrier32((uint32_t)(b >> 32));
    return mf_mul32(a0, b0) + ((uint64_t)(mf_mul_low32(a0, b1) + mf_mul_low32(a1, b0)) << 32);
#endif
}

/* Returns the low word of a*b. */
static MF_INLINE uint64_t mf_mul_wide(uint64_t *high, uint64_t a, uint64_t b)
{
#if MF_MULTIPLIER == 64
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    *high = (uint64_t)(product >> 64);
    return (uint64_t)product;
#else
    /* No sum overflows: (2^32 - 1)^2 + 2*(2^32 - 1) is 2^64 - 1. */
    const uint32_t a0 = (uint32_t)a, a1 = (uint32_t)(mf_term(a) >> 32);
    const uint32_t b0 = (uint32_t)b, b1 = (uint32_t)(mf_term(b) >> 32);
    const uint64_t low = mf_mul32(a0, b0);
    const uint64_t left = mf_mul32(a1, b0) + (low >> 32);
    const uint64_t right = mf_mul32(a0, b1) + (uint32_t)left;
    *high = mf_mul32(a1, b1) + (left >> 32) + (right >> 32);
    return right << 32 | (uint32_t)low;
#endif
}

#endif
