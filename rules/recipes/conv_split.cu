// A convolution with FP32's accuracy, as split products on the tensor cores. A first kernel splits
// the filters, and packs them in the order in which the lanes want them.
//
// @recipe
//   format    1
//   operation conv2d
//   idea      tensor_cores
//   rung      2
//   arch      sm_80+
//   type      f32
//   when      !allows_tf32 && varied_sizes == varies_batch && tall + wide < 64 && pool == 1
//   how       gathered inputs and split products

// tune STRIPS=4,2 WIDEST=32,64 WARPS=4,8
// require WIDEST == 32 || (filters > 32 && STRIPS == 2)

#include OPERATION

#include "blocks/conv2d_sizes.cuh"
#include "blocks/conv_axis.cuh"

using Layers = NoAxis;
using Rows = ConvAxis<false, HEIGHT, TALL, ROWS, STRIDE, PAD, 1>;
using Cols = ConvAxis<false, WIDTH, WIDE, COLS, STRIDE, PAD, 1>;
constexpr int GROUPS = 1;

#include "blocks/conv_products.cuh"

static int convolve(const Convolution &conv, cudaStream_t stream)
{
    return is_compiled_for(conv.geometry) ? convolve_buffers(conv, stream) : DECLINED;
}
