#include <math.h>

// The strength of the edge at each pixel. The border is left alone.
//
// @kforge sobel
//   in    image[height][width] range 0..1
//   out   edges[height][width]
//   shape height=4096 width=4096
void sobel(const float *image, float *edges, int height, int width)
{
    const int across[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    const int down[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};

    for (int x = 1; x < width - 1; x++) {
        for (int y = 1; y < height - 1; y++) {
            float gx = 0, gy = 0;
            for (int i = 0; i < 3; i++) {
                for (int j = 0; j < 3; j++) {
                    float pixel = image[(y + i - 1) * width + (x + j - 1)];
                    gx += across[i][j] * pixel;
                    gy += down[i][j] * pixel;
                }
            }
            edges[y * width + x] = sqrt(gx * gx + gy * gy);
        }
    }
}
