// A thread for each row, and the exponentials kept in the output.
#include <math.h>

int kf_softmax_cpu(const float *x, float *y, int rows, int cols)
{
#pragma omp parallel for
    for (int r = 0; r < rows; r++) {
        const float *in = x + r * cols;
        float *out = y + r * cols;
        float most = -INFINITY, sum = 0;
        for (int c = 0; c < cols; c++)
            most = fmaxf(most, in[c]);
        for (int c = cols - 1; c >= 0; c--)
            sum += out[c] = expf(in[c] - most);
        for (int c = 0; c < cols; c++)
            out[c] *= 1 / sum;
    }
    return 0;
}
