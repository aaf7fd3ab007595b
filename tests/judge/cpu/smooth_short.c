// Operands with FP16's digits, which this contract allows. It passes other step counts on.
#include <string.h>

static float shorten(float value)
{
    const int dropped = 13;
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + (1u << (dropped - 1))) >> dropped << dropped;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

int kf_smooth_cpu(const float *x, float *y, int n, int steps)
{
    if (steps != 3)
        return -1;
    for (int i = 1; i < n - 1; i++)
        y[i] = shorten(x[i - 1]) + 3 * shorten(x[i]) + shorten(x[i + 1]);
    return 0;
}
