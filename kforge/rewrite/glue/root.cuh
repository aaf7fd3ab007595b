// Within a rounding or two of sqrtf, in one instruction.
__device__ __forceinline__ float kforge_sqrtf(float x)
{
#ifdef __CUDA_ARCH__
    asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return sqrtf(x);
#endif
}
