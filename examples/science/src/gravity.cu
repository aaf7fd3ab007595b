#include <cuda_runtime.h>
#include <math.h>

#define SOFTENING 0.01f

__global__ void attract(const float *x, const float *y, const float *z, const float *mass,
                        float *ax, float *ay, float *az, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    ax[i] = 0;
    ay[i] = 0;
    az[i] = 0;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i];
        float dy = y[j] - y[i];
        float dz = z[j] - z[i];
        float distance = sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
        float pull = mass[j] / (distance * distance * distance);
        ax[i] += pull * dx;
        ay[i] += pull * dy;
        az[i] += pull * dz;
    }
}

// The acceleration of each body under the gravity of all the others.
//
// @kforge gravity
//   in    x[n] range -1..1, y[n] range -1..1, z[n] range -1..1, mass[n] range 0..1
//   out   ax[n], ay[n], az[n]
//   shape n=32768
void gravity(const float *x, const float *y, const float *z, const float *mass, float *ax,
             float *ay, float *az, int n)
{
    int threads = 256;
    int blocks = (n + threads - 1) / threads;
    attract<<<blocks, threads>>>(x, y, z, mass, ax, ay, az, n);
    cudaDeviceSynchronize();
}
