/* KFORGE_FITS says whether these compiler flags suit the winner. If not, it is left out, and the
 * dispatcher takes the reference. Fast math would let the compiler undo its rounding steps. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||     \
    __FINITE_MATH_ONLY__ || __STDC_VERSION__ < 201112L ||                                          \
    (KFORGE_NEEDS_OPENMP && !defined(_OPENMP))
#define KFORGE_FITS 0
#else
#define KFORGE_FITS KFORGE_HAS_INSTRUCTIONS
#endif

/* It was tested as gnu11. */
#ifdef __STRICT_ANSI__
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE 1
#endif
#if __STDC_VERSION__ < 202311L
#define typeof __typeof__
#endif
#define asm __asm__
#endif
