// The kernel at the setting that -D flags give it, behind the signature that kforge emits.
#include "../tuning/src/filter_gpu.cu"

extern "C" int kf_filter_gpu(const float *image, const float *weights, float *result, int height,
                             int width, cudaStream_t stream)
{
    const int across = block_size_x * tile_size_x, down = block_size_y * tile_size_y;
    const dim3 grid((width + across - 1) / across, (height + down - 1) / down);
    filter_gpu<<<grid, dim3(block_size_x, block_size_y), 0, stream>>>(image, weights, result,
                                                                      height, width);
    return cudaGetLastError();
}
