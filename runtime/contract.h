/* All that a method may expect of the field, the curve's model and the roles.
 *
 * The files of methods/, sums/, scalar/ and encodings/ use nothing but this, each other, and the macros, tables and
 * routines that their own module in compiler/features/ gives them. A new model supplies the names below, in models/
 * and from its module, and then has every method.
 *
 * No library includes this file: the linker takes each definition from its home. The tests compile the methods against
 * it alone, and hold it against built libraries. Sizes and settings have example values here.
 *
 * Unless a comment says otherwise, a routine is constant time and its output may alias any input. A flag is 0 or 1. */

#include <stddef.h>
#include <stdint.h>

#include "core.h" /* MF_INLINE, MF_NOINLINE, mf_barrier and mf_mul_wide */

/* ---- Sizes and settings ---- */

#define NAME_FE_BYTES 32     /* of an encoded element */
#define NAME_POINT_BYTES 65  /* of an encoded point */
#define NAME_SCALAR_BYTES 32 /* of an encoded scalar */
#define MF_DEGREE 1          /* of the field over its prime field */
#define MF_WORDS 4           /* the 64-bit words of an element */
#define MF_FIELD_BITS 256    /* the length of p */
#define MF_SCALAR_BITS 256   /* 8*NAME_SCALAR_BYTES */
#define MF_SCALAR_WORDS 5    /* the 64-bit words of a scalar, with the room that scalar/digits.h asks for */
#define MF_DIGITS 312        /* the most digits that a recoded scalar can have */

#define MF_WORKING 3     /* the elements of a working point */
#define MF_TABLE_ENTRY 2 /* the elements of a table entry */
#define MF_RELATIONS 2   /* the elements that mf_mismatch writes */

/* Set if doubling fails only where its result is the identity, and addition only on the identity and on equal or
 * opposite points. A zero denominator then stands for the identity, as does a working point that is all zeros. */
#define MF_COVERED 1

/* Set if no formula has an exceptional input, as on an Edwards curve. No denominator is then zero, no point is special,
 * and MF_COVERED is set too. But the identity is an ordinary point, for which all zeros do not stand. */
#define MF_NEVER_FAILS 0

/* Set if an entry has denominators, so that it takes no inversion to make one. Needs MF_NEVER_FAILS. */
#define MF_PROJECTIVE_ENTRIES 0

/* Set if the formulas also hold on the isomorphic curves that a table reaches when it skips its inversion. */
#define MF_SCALED_TABLES 0

/* Set by --optimize size. methods/compact.h then adds points, and is what other methods fall back on. */
#define MF_SMALL 0

/* Each is set if there is a routine for that role. */
#define MF_HAS_DOUBLE_ADD 1
#define MF_HAS_SHARED_ADD 1

/* ---- Types ---- */

/* An element of the field. */
typedef struct {
    uint64_t v[MF_WORDS];
} fe;

/* Any point of the group, on the curve as its file writes it. A method may declare, copy and wipe one. */
typedef struct {
    int known_only_to_the_model;
} mf_point;

/* Any point of the group, in the form that the complete law likes. A method may declare, copy and wipe one. */
typedef struct {
    int known_only_to_the_model;
} mf_any;

/* The state of a running ladder, in whatever form the variant's step likes. */
typedef struct {
    int known_only_to_the_variant;
} mf_ladder_step_loop;

/* ---- Words and memory ---- */

#define MF_TRUE UINT64_C(1) /* a flag that is set, in code that compiler/features/batch/lifted.py also runs on lanes */
#define MF_UNROLL /* stands before a short loop of fixed length */
#define mf_memcpy __builtin_memcpy
#define mf_memset __builtin_memset

void mf_wipe(void *memory, size_t size);            /* zeroes it, even if it is never read again */
int mf_refuse(void *out, size_t size);              /* zeroes it, and returns -1 */
void mf_prefetch(const void *memory, size_t size);  /* sends for it, to be read soon */
uint64_t mf_word_is_zero(uint64_t x);               /* a flag */
uint64_t mf_shift_left(uint64_t x, int count);      /* for a public count below 64 */
uint64_t mf_shift_right(uint64_t x, int count);     /* likewise */
uint64_t mf_word_add(uint64_t *sum, uint64_t a);    /* *sum += a, and returns the carry */
int mf_trailing_zeros_vartime(uint64_t x);          /* for an x that is not 0 */

/* ---- The field. A name that the public header also has means what it does there. ---- */

extern const fe fe_zero;
extern const fe fe_one;

void fe_mul(fe *r, const fe *a, const fe *b);
void fe_conj(fe *r, const fe *a); /* if MF_DEGREE > 1 */
void fe_inv(fe *r, const fe *a); /* 1/0 is 0 */
void fe_inv_vartime(fe *r, const fe *a);
uint64_t fe_inv_many_vartime(fe *r, const fe *a, size_t n); /* they must not overlap */
int fe_sqrt(fe *r, const fe *a);
void fe_inverse_sqrt(fe *r, const fe *a); /* 1/sqrt(a), of either sign, if a is a square and not 0 */
uint64_t fe_is_odd(const fe *a);
void fe_negate_if(fe *r, const fe *a, uint64_t flag);
uint64_t fe_is_zero(const fe *a);
uint64_t fe_equal(const fe *a, const fe *b);
void fe_select(fe *r, const fe *a, const fe *b, uint64_t flag); /* b if the flag is set */
int fe_from_bytes(fe *r, const uint8_t *in);
void fe_from_bytes_reduced(fe *r, const uint8_t *in);
void fe_to_bytes(uint8_t *out, const fe *a);

/* On arrays of n elements. */
uint64_t fe_all_zero(const fe *a, size_t n);
void fe_copy_many(fe *r, const fe *a, size_t n); /* they must not overlap */
void fe_select_many(fe *r, const fe *a, const fe *b, size_t n, uint64_t flag);
void fe_swap_many(fe *a, fe *b, size_t n, uint64_t flag);
void fe_lookup(fe *r, const fe *table, size_t n, size_t entries, uint64_t index); /* reads every entry */

/* ---- Points ---- */

/* Returns 0, or -1 unless the NAME_POINT_BYTES at `in` encode a point. */
int mf_point_decode_vartime(mf_point *r, const uint8_t *in);
void mf_point_encode(uint8_t *out, const mf_point *p);

void mf_point_set_identity(mf_point *r);
void mf_point_set_generator(mf_point *r);           /* if the curve has one */
void mf_point_clear_if(mf_point *p, uint64_t flag); /* makes it the identity if the flag is set */
void mf_point_negate(mf_point *p);

/* For public points. A special one is one that has no table entry, so that no formula can take it. */
int mf_point_is_identity(const mf_point *p);
int mf_point_is_special(const mf_point *p);
int mf_point_equal_vartime(const mf_point *a, const mf_point *b);

/* r = a + b, for every pair. For public points, where a formula cannot serve. */
void mf_complete_add_vartime(mf_point *r, const mf_point *a, const mf_point *b);

/* ---- Table entries and working points ----
 *
 * An entry is a point in the form that an addition likes for its second operand. A working point is one in the chosen
 * coordinates, and is right if its denominator is not zero. A formula that meets an input that it does not cover
 * leaves a zero denominator, and so does any formula that is given one. */

void mf_point_to_entry(fe *entry, const mf_point *p); /* for a point that is not special */
void mf_entry_negate(fe *entry);
void mf_entry_negate_if(fe *entry, uint64_t flag);

void mf_from_entry(fe *working, const fe *entry);
void mf_denominator(fe *r, const fe *working);

/* `inverse` is that of the denominator. If it is 0 they write something, without a branch. */
void mf_point_from_working(mf_point *r, const fe *working, const fe *inverse);
#if MF_PROJECTIVE_ENTRIES
void mf_cache(fe *entry, const fe *working);
#else
void mf_to_entry(fe *entry, const fe *working, const fe *inverse);
#endif

/* Writes MF_RELATIONS elements, which are all zero exactly if a working point that is right equals the entry. Only
 * where formulas can fail. */
void mf_mismatch(fe *r, const fe *working, const fe *entry);

/* ---- The complete law, for secret points. It has no exceptional input. ---- */

void mf_any_set_identity(mf_any *r);
void mf_any_from_point(mf_any *r, const mf_point *p);
void mf_any_from_working(mf_any *r, const fe *working, const fe *denominator); /* if that is 0, it writes something */
void mf_point_from_any(mf_point *r, const mf_any *a);                          /* the only one that inverts */
void mf_any_select(mf_any *r, const mf_any *a, const mf_any *b, uint64_t flag); /* b if the flag is set */
void mf_any_negate_if(mf_any *a, uint64_t flag);
void mf_any_images(mf_any *images, const mf_any *a); /* a and its images, if the endomorphisms only scale x and y */
void mf_complete_add(mf_any *r, const mf_any *a, const mf_any *b);

/* ---- Roles. r, p and q are working points. ---- */

void mf_double(fe *r, const fe *p);               /* r = 2*p */
void mf_add(fe *r, const fe *p, const fe *entry); /* r = p + entry */
void mf_double_vartime(fe *r, const fe *p);
void mf_add_vartime(fe *r, const fe *p, const fe *entry);

/* The same, but they may leave out coordinates. The result can only be doubled, or turned into a point. */
void mf_double_lean(fe *r, const fe *p);
void mf_add_lean(fe *r, const fe *p, const fe *entry);
void mf_double_lean_vartime(fe *r, const fe *p);
void mf_add_lean_vartime(fe *r, const fe *p, const fe *entry);

#if MF_HAS_DOUBLE_ADD /* methods/working.h supplies them otherwise */
void mf_double_add(fe *r, const fe *p, const fe *entry); /* r = 2*p + entry */
void mf_double_add_vartime(fe *r, const fe *p, const fe *entry);
#endif

#if MF_HAS_SHARED_ADD
void mf_rescale(fe *r, const fe *entry, const fe *p); /* r = entry, with the denominators of p */
/* r = p + q and p_again = p. The inputs have the same denominators, and so have the outputs. */
void mf_shared_add(fe *r, fe *p_again, const fe *p, const fe *q);
#endif

/* ---- A comb whose formulas never fail. Its module gives it the other routines. ---- */

void mf_comb_denominator(fe *r, const fe *sum);
void mf_point_from_comb(mf_point *r, const fe *sum, const fe *inverse); /* given the inverse of that */

/* ---- A ladder, where the curve has one. It works on images, which are points up to their sign. ---- */

#define MF_LADDER 2            /* the elements of an image; a pair is two images, end to end */
#define MF_LADDER_DIFFERENCE 1 /* the elements that a step needs to know of the base */
#define MF_LADDER_KNOWN 2      /* the elements that a recovery needs to know of it */

/* pair = (identity, base). Its time may depend on the base. */
void mf_ladder_start(fe *pair, fe *difference, const fe *base);

/* `next` exchanges the pair (a, b) if the flag is set, and then makes it (2a, a + b). It has no exceptional input.
 * Leave the pair and the difference alone from `begin` to `end`. */
void mf_ladder_step_begin(mf_ladder_step_loop *loop, fe *pair, const fe *difference);
void mf_ladder_step_next(mf_ladder_step_loop *loop, uint64_t exchange);
void mf_ladder_step_end(mf_ladder_step_loop *loop, fe *pair);

/* On an x-line, whose images are (X : Z) and whose base is x. */
void mf_ladder_double(fe *image, const fe *of);

/* On a Kummer surface. Takes any point, and gives its image in some scale. */
void mf_point_to_surface_vartime(fe *image, const mf_point *p);

/* p is not special, and no output aliases an input. `project` starts a ladder from p. It returns 0 if the ladder or the
 * recovery cannot take p, and `mf_mul_off_ladder` then gives r = k*p. `recover` gives n*p from (n*p, (n + 1)*p), for
 * every n. */
uint64_t mf_point_project_vartime(fe *pair, fe *difference, fe *known, const mf_point *p);
void mf_mul_off_ladder(mf_point *r, const uint64_t *k, const mf_point *p);
void mf_point_recover(mf_point *r, const fe *pair, const fe *known);

/* ---- Halves, in genus 2 and 3. They are divisors of degree g - 1, which are cheaper to add than entries. ---- */

#define MF_HALF 2 /* the elements of one */
#define MF_HAS_DOUBLE_ADD_HALF 1

/* Writes two halves, D0 and then D1, with p = D1 - D0. Returns 0 if it finds none. p is not special. */
int mf_point_split_vartime(fe *halves, const mf_point *p);
void mf_half_negate(fe *half);
void mf_add_half(fe *r, const fe *p, const fe *half); /* r = p + half */
#if MF_HAS_DOUBLE_ADD_HALF
void mf_double_add_half(fe *r, const fe *p, const fe *half); /* r = 2*p + half */
#endif

/* ---- For encodings and endomorphisms: the elements of a point. Its degree is its first byte. ---- */

#define MF_COORDINATES 2

const fe *mf_point_coordinates(const mf_point *p, int degree); /* NULL if it has another degree */
int mf_point_from_coordinates_vartime(mf_point *r, const fe *coordinates, int degree); /* -1 if they are no point */
void mf_residue(fe *r, const fe *coordinates); /* in genus 1, f(x) - y^2 */
