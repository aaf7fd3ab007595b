// Combining one value from each thread of a block.
#pragma once

#define THREADS 256

__device__ inline float block_sum(float value)
{
    __shared__ float values[THREADS];
    values[threadIdx.x] = value;
    __syncthreads();

    float sum = 0;
    for (int i = 0; i < THREADS; i++)
        sum += values[i];
    __syncthreads(); // the next call writes to the same array
    return sum;
}

__device__ inline float block_max(float value)
{
    __shared__ float values[THREADS];
    values[threadIdx.x] = value;
    __syncthreads();

    float most = values[0];
    for (int i = 1; i < THREADS; i++)
        most = fmaxf(most, values[i]);
    __syncthreads();
    return most;
}
