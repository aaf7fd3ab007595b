/* glibc has vector forms of these, within 4 ulp, but declares them only under -ffast-math. */
#include <math.h>
#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__
#define KF_VECTOR_FORM __attribute__((simd("notinbranch")))
KF_VECTOR_FORM float expf(float), logf(float), sinf(float), cosf(float), powf(float, float);
KF_VECTOR_FORM double exp(double), log(double), sin(double), cos(double), pow(double, double);
#endif
