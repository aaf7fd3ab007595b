#include <cuda_runtime.h>
#include <math.h>

#define SOFTENING 0.01f

// One thread for each body.
__global__ void pull(const float *position, const float *mass, float *acceleration, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = position[3 * j] - position[3 * i];
        float dy = position[3 * j + 1] - position[3 * i + 1];
        float dz = position[3 * j + 2] - position[3 * i + 2];
        float distance = sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
        float strength = mass[j] / (distance * distance * distance);
        ax += strength * dx;
        ay += strength * dy;
        az += strength * dz;
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
}

// @kforge nbody
//   in    position[n][3] range -100..100, mass[n] range 0..10
//   out   acceleration[n][3]
//   shape n=32768
void nbody_naive(const float *position, const float *mass, float *acceleration, int n,
                 cudaStream_t stream)
{
    pull<<<(n + 255) / 256, 256, 0, stream>>>(position, mass, acceleration, n);
}
