// Turns an image a quarter of a turn clockwise.
//
// @kforge rotate
//   in    image[height][width]
//   out   turned[width][height]
//   shape height=4096 width=4096
void rotate(const float *image, float *turned, int height, int width)
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            turned[x * height + (height - 1 - y)] = image[y * width + x];
    }
}
