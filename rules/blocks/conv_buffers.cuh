#pragma once

struct ConvBuffers {
    const float *x, *weight, *bias;
    float *y;
    int batch;

    // Adding -0 changes nothing, so the compiler leaves it out.
    __device__ float bias_of(int filter) const
    {
        return HAS_BIAS && (!MAY_LACK_BIAS || bias) ? __ldg(bias + filter) : -0.0f;
    }
};

// This and the bias keep the order of their inputs, so they can wait until after a pool.
__device__ __forceinline__ float activate(float value)
{
    return RELU ? fmaxf(value, 0.0f) : value;
}
