// Eight at a time, then the rest.
#include <math.h>

static float clamp(float value)
{
    return fminf(fmaxf(value, 0.0f), 6.0f);
}

int kf_relu6_cpu(const float *x, float *y, int n)
{
    int i = 0;
    for (; i + 8 <= n; i += 8)
        for (int lane = 0; lane < 8; lane++)
            y[i + lane] = clamp(x[i + lane]);
    for (; i < n; i++)
        y[i] = clamp(x[i]);
    return 0;
}
