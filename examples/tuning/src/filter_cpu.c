#ifndef patch_x
#define patch_x 64
#define patch_y 16
#define tile_x 4
#define tile_y 1
#define rows_first 1
#endif

#define SIDE 15

static inline void filter_tile(const float *image, const float *weights, float *result, int width)
{
    float sums[tile_y][tile_x] = {{0}};
    for (int outer = 0; outer < SIDE; outer++)
        for (int inner = 0; inner < SIDE; inner++) {
            const int i = rows_first ? outer : inner, j = rows_first ? inner : outer;
            for (int y = 0; y < tile_y; y++)
                for (int x = 0; x < tile_x; x++)
                    sums[y][x] +=
                        weights[i * SIDE + j] * image[(y + i) * (width + SIDE - 1) + x + j];
        }
    for (int y = 0; y < tile_y; y++)
        for (int x = 0; x < tile_x; x++)
            result[y * width + x] = sums[y][x];
}

// The result is made patch by patch, and each patch in tiles that stay in registers.
//
// @kforge filter_cpu
//   in      image[height + SIDE - 1][width + SIDE - 1], weights[SIDE][SIDE]
//   out     result[height][width]
//   shape   height=384 width=768
//   require height % 384 == 0 && width % 768 == 0
//   tune    patch_x=64,96,128,192,256,384,768 patch_y=8,12,16,24,48,96
//   tune    tile_x=4,8,16,32,48,64 tile_y=1,2,3,4,6,8 rows_first=0,1
//   require patch_x % tile_x == 0 && patch_y % tile_y == 0
void filter_cpu(const float *image, const float *weights, float *result, int height, int width)
{
    for (int top = 0; top < height; top += patch_y)
        for (int left = 0; left < width; left += patch_x)
            for (int y = top; y < top + patch_y; y += tile_y)
                for (int x = left; x < left + patch_x; x += tile_x)
                    filter_tile(&image[y * (width + SIDE - 1) + x], weights, &result[y * width + x],
                                width);
}
