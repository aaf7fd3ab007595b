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

// tune STRIPS=2,4,1 WIDEST=64,32,128 WARPS=4,8
// require STRIPS * min(WIDEST, filters) <= 256 && (WIDEST == 64 || filters > min(WIDEST, 64))

#include OPERATION

#include "blocks/conv_products.cuh"
