#ifndef block_size_x
#define block_size_x 32
#define block_size_y 8
#define tile_size_x 1
#define tile_size_y 1
#define use_shared 0
#define use_padding 0
#endif

#define SIDE 15

// A block makes a patch of the result, and each of its threads a tile of that patch.
//
// @kforge filter_gpu
//   in      image[height + SIDE - 1][width + SIDE - 1], weights[SIDE][SIDE]
//   out     result[height][width]
//   shape   height=4096 width=4096
//   launch  grid=(cdiv(width, block_size_x * tile_size_x), cdiv(height, block_size_y *
//   tile_size_y))
//           block=(block_size_x, block_size_y)
//   tune    block_size_x=16,32,48,64,96,128,192,256 block_size_y=1,2,4,8,16
//   tune    tile_size_x=1,2,3,4 tile_size_y=1,2,3,4,6,8 use_shared=0,1 use_padding=0,1
//   require use_padding <= use_shared
//   require use_shared*(block_size_x*tile_size_x+15)*(block_size_y*tile_size_y+14) <= 12000
__global__ void filter_gpu(const float *__restrict__ image, const float *__restrict__ weights,
                           float *__restrict__ result, int height, int width)
{
    constexpr int PATCH_X = block_size_x * tile_size_x, PATCH_Y = block_size_y * tile_size_y;
    const int left = blockIdx.x * PATCH_X, top = blockIdx.y * PATCH_Y, stride = width + SIDE - 1;
    auto from_image = [&](int y, int x) {
        return image[min(top + y, height + SIDE - 2) * stride + min(left + x, stride - 1)];
    };

#if use_shared
    __shared__ float patch[PATCH_Y + SIDE - 1][PATCH_X + SIDE - 1 + use_padding];
    for (int y = threadIdx.y; y < PATCH_Y + SIDE - 1; y += block_size_y)
        for (int x = threadIdx.x; x < PATCH_X + SIDE - 1; x += block_size_x)
            patch[y][x] = from_image(y, x);
    __syncthreads();
    auto pixel = [&](int y, int x) { return patch[y][x]; };
#else
    auto pixel = from_image;
#endif

    const int tile_x = threadIdx.x * tile_size_x, tile_y = threadIdx.y * tile_size_y;
    float sums[tile_size_y][tile_size_x] = {};
#pragma unroll 1
    for (int j = 0; j < SIDE; j++)
#pragma unroll
        for (int i = 0; i < SIDE; i++)
#pragma unroll
            for (int y = 0; y < tile_size_y; y++)
#pragma unroll
                for (int x = 0; x < tile_size_x; x++)
                    sums[y][x] += weights[i * SIDE + j] * pixel(tile_y + y + i, tile_x + x + j);

#pragma unroll
    for (int y = 0; y < tile_size_y; y++)
#pragma unroll
        for (int x = 0; x < tile_size_x; x++)
            if (top + tile_y + y < height && left + tile_x + x < width)
                result[(top + tile_y + y) * width + left + tile_x + x] = sums[y][x];
}
