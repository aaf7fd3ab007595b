// One pass finds the maximum and the sum, which is rescaled whenever the maximum grows.
#include <math.h>

int kf_softmax_cpu(const float *x, float *y, int rows, int cols)
{
    for (int r = 0; r < rows; r++) {
        const float *row = x + r * cols;
        float most = -INFINITY;
        double sum = 0;
        for (int c = 0; c < cols; c++) {
            if (row[c] > most) {
                sum *= expf(most - row[c]);
                most = row[c];
            }
            if (row[c] != -INFINITY)
                sum += expf(row[c] - most);
        }
        for (int c = 0; c < cols; c++)
            y[r * cols + c] = expf(row[c] - most) / sum;
    }
    return 0;
}
