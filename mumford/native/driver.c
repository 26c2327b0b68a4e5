/* Runs the calls on standard input. driver.py puts the library's header, VARIANT, CASES and MARK_SECRETS before this.
 *
 * A number is 8 bytes, little-endian. A call is its function's number and its count of arguments, and then for each:
 * its size, whether it is words, whether it is secret, the argument whose memory it uses, and its own memory.
 * The reply starts with a line that names the variant. For each call it has the result and each argument's memory. */

#include <stdio.h>
#include <stdlib.h>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#endif

#if MARK_SECRETS
#include <valgrind/memcheck.h>
#define CONCEAL(memory, size) (void)VALGRIND_MAKE_MEM_UNDEFINED(memory, size)
#define REVEAL(memory, size) (void)VALGRIND_MAKE_MEM_DEFINED(memory, size)
#else
#define CONCEAL(memory, size) (void)0
#define REVEAL(memory, size) (void)0
#endif

struct argument {
    size_t size, home;
    int is_words;
    void *memory; /* of exactly that size, so that a sanitizer sees any overrun */
};

static uint64_t get(void)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 8)
        number |= (uint64_t)(getchar() & 0xff) << shift;
    return number;
}

static void put(uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8)
        putchar((int)(number >> shift & 0xff));
}

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (size && !memory)
        abort();
    return memory;
}

static void receive(struct argument *argument)
{
    argument->size = (size_t)get();
    argument->is_words = (int)get();
    const int is_secret = (int)get();
    argument->home = (size_t)get();
    argument->memory = allocate(argument->size);
    if (argument->is_words) {
        for (size_t i = 0; i < argument->size / 8; i++)
            ((uint64_t *)argument->memory)[i] = get();
    } else if (fread(argument->memory, 1, argument->size, stdin) != argument->size) {
        abort();
    }
    if (is_secret)
        CONCEAL(argument->memory, argument->size);
}

static void reply(const struct argument *argument)
{
    REVEAL(argument->memory, argument->size);
    if (argument->is_words) {
        for (size_t i = 0; i < argument->size / 8; i++)
            put(((uint64_t *)argument->memory)[i]);
    } else {
        fwrite(argument->memory, 1, argument->size, stdout);
    }
}

/* It lasts until the next call asks for some. */
void *scratch(size_t size);
void *scratch(size_t size)
{
    static void *memory;
    free(memory);
    return memory = allocate(size);
}

static int64_t call(uint64_t function, void **a)
{
    switch (function) {
        CASES
    }
    abort();
}

int main(void)
{
#if defined(_WIN32)
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    puts(VARIANT);
    for (uint64_t function = get(); !feof(stdin); function = get()) {
        const size_t count = (size_t)get();
        struct argument *arguments = allocate(count * sizeof *arguments);
        void **pointers = allocate(count * sizeof *pointers);
        for (size_t i = 0; i < count; i++)
            receive(&arguments[i]);
        for (size_t i = 0; i < count; i++)
            pointers[i] = arguments[arguments[i].home].memory;
        int64_t result = call(function, pointers);
        REVEAL(&result, sizeof result);
        put((uint64_t)result);
        for (size_t i = 0; i < count; i++) {
            reply(&arguments[i]);
            free(arguments[i].memory);
        }
        free(pointers);
        free(arguments);
    }
    return 0;
}
