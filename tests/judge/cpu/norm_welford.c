// Welford's running mean and variance.
#include <math.h>

int kf_norm_cpu(const float *x, const float *weight, float *y, int rows, int cols)
{
    for (int r = 0; r < rows; r++) {
        const float *row = x + r * cols;
        float mean = 0, squares = 0;
        for (int c = 0; c < cols; c++) {
            float step = row[c] - mean;
            mean += step / (c + 1);
            squares += step * (row[c] - mean);
        }
        float scale = 1 / sqrtf(squares / cols + 1e-5f);
        for (int c = 0; c < cols; c++)
            y[r * cols + c] = (row[c] - mean) * scale * weight[c];
    }
    return 0;
}
