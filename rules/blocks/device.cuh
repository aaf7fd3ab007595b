#pragma once
#include <cuda_runtime.h>

// Of the current device; 0 if there is none, which the launch that follows reports.
static inline int device_attribute(cudaDeviceAttr attribute)
{
    int device = 0, value = 0;
    if (cudaGetDevice(&device) == cudaSuccess)
        cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}
