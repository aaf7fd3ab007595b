#pragma once
#include <cuda.h>
#include <cuda_runtime.h>

struct TensorAxis {
    long long size;
    long long stride; // in elements: 1 for the first axis, and a multiple of 16 bytes for others
    int box;          // how much of it one copy moves, up to 256
};

// Asking the runtime for the driver's function saves linking with the driver.
static inline auto find_tensor_map_encoder()
{
    void *encoder = nullptr;
    cudaDriverEntryPointQueryResult found;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encoder, 12000, cudaEnableDefault,
                                     &found);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encoder);
}

// Describes an array to the copy engine, innermost axis first. What a box has outside the array is
// read as zeros, and not written. Returns false for an array that the engine cannot address.
template <typename T, int RANK>
static bool map_tensor(CUtensorMap *map, const T *start, const TensorAxis (&axes)[RANK],
                       CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_128B)
{
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "elements are moved as 16 or 32 bits");
    static const auto encode = find_tensor_map_encoder();
    cuuint64_t sizes[RANK], strides[RANK];
    cuuint32_t box[RANK], steps[RANK];
    for (int i = 0; i < RANK; i++) {
        sizes[i] = axes[i].size;
        strides[i] = axes[i].stride * sizeof(T);
        box[i] = axes[i].box;
        steps[i] = 1;
    }
    const auto type =
        sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
    return encode &&
           encode(map, type, RANK, const_cast<T *>(start), sizes, strides + 1, box, steps,
                  CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}
