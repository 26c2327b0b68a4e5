/* Arrays of elements, and the outputs of calls that fail. */

static inline uint64_t fe_all_zero(const fe *a, size_t n)
{
#if MF_SMALL
    return mf_bytes_are_zero(a, n * sizeof *a);
#else
    uint64_t all = MF_TRUE;
    for (size_t i = 0; i < n; i++)
        all &= fe_is_zero(&a[i]);
    return all;
#endif
}

static inline void fe_copy_many(fe *r, const fe *a, size_t n)
{
    mf_memcpy(r, a, n * sizeof *r);
}

/* The end of every call that was given something other than a point. */
static int mf_refuse(void *out, size_t size)
{
    mf_memset(out, 0, size);
    return -1;
}

/* Sends for memory that will be read soon. */
static MF_INLINE void mf_prefetch(const void *memory, size_t size)
{
#if defined(__GNUC__)
    for (size_t offset = 0; offset < size; offset += 64)
        __builtin_prefetch((const char *)memory + offset);
    __builtin_prefetch((const char *)memory + size - 1);
#else
    (void)memory;
    (void)size;
#endif
}
