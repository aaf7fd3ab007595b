// A convolution along any number of axes, transposed or not, as split products on the tensor cores.
// A first kernel splits the filters, and packs them in the order in which the lanes want them.
//
// @recipe
//   format    1
//   operation convolution
//   idea      tensor_cores
//   rung      1
//   arch      sm_80+
//   type      f32
//   when      varied_sizes == varies_batch
//   how       gathered inputs and split products

// tune STRIPS=4,2 WIDEST=32,64 WARPS=4,8
// require WIDEST == 32 || (filters > 32 && STRIPS == 2)

#include OPERATION

#include "blocks/conv_products.cuh"
