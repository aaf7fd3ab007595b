// The quickstart's references at sizes that the quickstart itself need not search for.
#include "../../quickstart/src/layer_norm.cu"
#include "../../quickstart/src/softmax.cu"

// @kforge other_softmax
//   in    x[rows][cols]
//   out   y[rows][cols]
//   shape rows=65536 cols=1024
//   shape rows=2047 cols=50257
void other_softmax_naive(const float *x, float *y, int rows, int cols, cudaStream_t stream)
{
    softmax_naive(x, y, rows, cols, stream);
}

// @kforge other_layer_norm
//   in    x[rows][cols], weight[cols], bias[cols]
//   out   y[rows][cols]
//   shape rows=16384 cols=4096
//   shape rows=301 cols=100003
void other_layer_norm_naive(const float *x, const float *weight, const float *bias, float *y,
                            int rows, int cols, cudaStream_t stream)
{
    layer_norm_naive(x, weight, bias, y, rows, cols, stream);
}
