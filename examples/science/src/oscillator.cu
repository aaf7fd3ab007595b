#include <math.h>

// The displacement of a damped oscillator at each of the given times.
//
// @kforge oscillator
//   in     time[n] range 0..2
//   out    displacement[n]
//   shape  n=1<<26 damping=0.5 frequency=3
//   launch grid=(cdiv(n, 256)) block=(256)
__global__ void oscillator(const float *time, float *displacement, int n, float damping,
                           float frequency)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        displacement[i] = expf(-damping * time[i]) * cosf(frequency * time[i]);
}
