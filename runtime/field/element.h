/* An element of a second field. The type of the first is public, and so stands in the library's header. */
typedef struct {
    uint64_t v[MF_WORDS];
} fe;
