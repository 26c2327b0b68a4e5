/* All that a program on a bare core needs here: memcpy, memset, and input and output by Linux's system calls. */

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = (char)byte;
    return to;
}

#if defined(__arm__)
/* The names that clang calls them by on Arm, with one for each alignment. */
#define ALIGNED(n)                                                                                     \
    void __aeabi_memcpy##n(void *to, const void *from, size_t size) { memcpy(to, from, size); }        \
    void __aeabi_memclr##n(void *to, size_t size) { memset(to, 0, size); }
ALIGNED()
ALIGNED(4)
ALIGNED(8)

enum { READ = 3, WRITE = 4, EXIT = 1 };
__attribute__((naked)) static long system_call(long a, void *b, size_t c, long number)
{
    __asm__("push {r7, lr}\n mov r7, r3\n svc 0\n pop {r7, pc}");
}
#elif defined(__riscv)
enum { READ = 63, WRITE = 64, EXIT = 93 };
__attribute__((naked)) static long system_call(long a, void *b, size_t c, long number)
{
    __asm__("mv a7, a3\n ecall\n ret");
}
#endif

#if !defined(__wasm__)
int main(void);

#if defined(MEASURE_STACK)
/* The stack below main is painted before the calls. Afterwards, the depth to which it has changed goes to stderr. */
enum { PAINTED_WORDS = 1 << 15, OWN_WORDS = 16, PAINT = 0x5aa55aa5 };
static void measure_stack(int is_over, volatile unsigned *top)
{
    unsigned depth = PAINTED_WORDS;
    for (unsigned i = OWN_WORDS; !is_over && i <= PAINTED_WORDS; i++)
        *(top - i) = PAINT;
    while (is_over && *(top - depth) == PAINT)
        depth--;
    depth *= sizeof *top;
    if (is_over)
        system_call(2, &depth, sizeof depth, WRITE);
}
#endif

void transfer(int writes, void *memory, size_t size)
{
#if defined(MEASURE_STACK)
    measure_stack(writes, __builtin_dwarf_cfa());
#endif
    if (system_call(writes, memory, size, writes ? WRITE : READ) != (long)size)
        system_call(2, NULL, 0, EXIT);
}

void _start(void)
{
    system_call(main(), NULL, 0, EXIT);
}
#endif
