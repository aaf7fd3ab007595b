// One pass, with sums wide enough for the difference of squares.
#include <math.h>

int kf_norm_cpu(const float *x, const float *weight, float *y, int rows, int cols)
{
    typedef double wide;
    for (int r = 0; r < rows; r++, x += cols, y += cols) {
        wide sum = 0, squares = 0;
        for (int c = 0; c < cols; c++) {
            sum += x[c];
            squares += (wide)x[c] * x[c];
        }
        wide mean = sum / cols, variance = fmax(squares / cols - mean * mean, 0);
        for (int c = 0; c < cols; c++)
            y[c] = (x[c] - mean) / sqrt(variance + 1e-5) * weight[c];
    }
    return 0;
}
