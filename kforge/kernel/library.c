#include "kernel/library.h"

#include "base/text.h"

#include <string.h>

/* Each has a form for floats that ends in f. */
static const char math[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc erfcinv "
    "erfcx erfinv exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 "
    "jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint "
    "nextafter norm norm3d norm4d normcdf normcdfinv pow rcbrt remainder remquo rhypot rint round "
    "rsqrt scalbn sin sincos sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1 yn";

static bool is_math(const char *name, size_t length)
{
    char word[16];
    if (length >= sizeof word)
        return false;
    memcpy(word, name, length);
    word[length] = '\0';
    return token_is_any(&(struct token){.text = word}, math);
}

static bool is_float_math(const char *name)
{
    return text_ends(name, "f") && is_math(name, strlen(name) - 1);
}

bool library_overloads(const struct token *name)
{
    static const char *const families[] = {
        "__",        "atomic",     "make_float", "make_double", "make_int",  "make_uint",
        "make_char", "make_uchar", "make_short", "make_ushort", "make_half", "make_bfloat"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_starts(name->text, families[i]) && !text_starts(name->text, "atomic_"))
            return true;
    return is_math(name->text, strlen(name->text)) || is_float_math(name->text) ||
           token_is_any(name, "abs labs llabs div min max clamp lerp isnan isinf isfinite signbit "
                              "conj real imag swap begin end get size copy fill hexp hlog hsqrt "
                              "hrsqrt htanh h2exp h2log h2sqrt h2rsqrt h2tanh");
}

const char *library_double_form(struct arena *arena, const char *name)
{
    static const char *const intrinsics[][2] = {
        {"__fadd_r", "__dadd_r"}, {"__fsub_r", "__dsub_r"},  {"__fmul_r", "__dmul_r"},
        {"__fdiv_r", "__ddiv_r"}, {"__frcp_r", "__drcp_r"},  {"__fsqrt_r", "__dsqrt_r"},
        {"__fmaf_r", "__fma_r"},  {"__fdividef", "fdivide"}, {"fdividef", "fdivide"}};
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (text_starts(name, intrinsics[i][0]) && strlen(name) <= strlen(intrinsics[i][0]) + 1)
            return arena_printf(arena, "%s%s", intrinsics[i][1], name + strlen(intrinsics[i][0]));

    name += text_starts(name, "__builtin_") ? strlen("__builtin_")
            : text_starts(name, "__")       ? 2
                                            : 0;
    return is_float_math(name) ? arena_strndup(arena, name, strlen(name) - 1) : NULL;
}
