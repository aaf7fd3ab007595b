// One rounding in place of two.
#include <math.h>

int kf_descend_cpu(float *weights, const float *gradient, int n)
{
    for (int i = 0; i < n; i++)
        weights[i] = fmaf(-4e-6f, gradient[i], weights[i]);
    return 0;
}
