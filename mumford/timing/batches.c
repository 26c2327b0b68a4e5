/*
 * Runs batches of calls between two soundings of the core. harness.py turns the ticks into cycles.
 *
 * A sounding times a chain of dependent instructions of known latency, which gives the core's clock, and a run of
 * no-ops, which takes longer while another thread shares the core.
 */
#define _POSIX_C_SOURCE 199309L
#include <stdint.h>
#include <time.h>

#define LOOPS 100
#define TEN(x) x x x x x x x x x x
#define SIXTY(x) TEN(x x x x x x)

typedef uint64_t word;

#if defined(__x86_64__) && !defined(MF_PORTABLE_CLOCK)
static word ticks(void) {
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (word)high << 32 | low;
}

#define CHAIN_LOOPS LOOPS
#define SIXTY_CYCLES(x, y) __asm__ volatile(TEN("imul %1, %0; imul %1, %0;") : "+r"(x) : "r"(y));
#else
static word ticks(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (word)now.tv_sec * 1000000000u + (word)now.tv_nsec;
}

/* The latency of a product varies between cores, but an addition takes one cycle. This clock needs a longer chain. */
#define CHAIN_LOOPS (10 * LOOPS)
#define SIXTY_CYCLES(x, y) SIXTY(x += y; __asm__ volatile("" : "+r"(x), "+r"(y));)
#endif

const word mf_chain_cycles = 60 * CHAIN_LOOPS;
const word mf_no_ops = 60 * CHAIN_LOOPS;

typedef struct {
    word chain, no_ops, overhead;
} Sounding;

typedef struct {
    word batch;
    Sounding before, after;
} Sample;

typedef struct {
    void (*call)(void (*)(void), const word *, word, word, word); /* the loop for its number of arguments */
    void (*function)(void);
    const word *arguments; /* those of each case in turn */
    word cases, repeat, next;
} Entry;

static __attribute__((noinline)) Sounding sound(void) {
    unsigned long x = 1, y = 3;
    word start = ticks(), begun = ticks(), chained;
    for (int i = 0; i < CHAIN_LOOPS; i++) {
        SIXTY_CYCLES(x, y)
    }
    chained = ticks();
    for (int i = 0; i < CHAIN_LOOPS; i++) __asm__ volatile(SIXTY("nop\n"));
    return (Sounding){chained - begun, ticks() - chained, begun - start};
}

/* The stack is moved each time, so that no contestant is always the one whose frame collides with its data. */
static __attribute__((noinline)) void sample(Entry *entry, Sample *result, word shift) {
    volatile char padding[1 + shift];
    word start;
    padding[0] = 0;
    entry->call(entry->function, entry->arguments, entry->cases, entry->next, 1 + entry->repeat / 4);
    entry->next = (entry->next + 1) % entry->cases;
    result->before = sound();
    start = ticks();
    entry->call(entry->function, entry->arguments, entry->cases, entry->next, entry->repeat);
    result->batch = ticks() - start + (word)padding[0];
    result->after = sound();
    entry->next = (entry->next + entry->repeat - 1) % entry->cases;
}

void mf_rounds(Entry *entries, word count, word first_round, word rounds, Sample *samples) {
    for (word round = first_round; round < first_round + rounds; round++)
        for (word i = 0; i < count; i++) sample(&entries[i], samples++, round * 37 % 64 * 64);
}

/* Defines the loop for one number of arguments. Pointers and integers travel alike, each in a word. */
#define LOOP(name, count, types, values)                                                      \
    void name(void (*function)(void), const word *all, word cases, word next, word repeat) { \
        const word *a = all + next * count, *end = all + cases * count;                       \
        while (repeat--) {                                                                    \
            ((void(*) types)function) values;                                                 \
            a = a + count == end ? all : a + count;                                           \
        }                                                                                     \
    }
