/* nvcc compiles this file once for the host and once for each GPU in its flags. Every pass must see
 * the same kernels, so for other GPUs only their bodies and launch limits are left out. */
#define KFORGE_FITS (__cplusplus >= 201703L)
#if !KFORGE_FITS || (defined(__CUDA_ARCH__) && !(KFORGE_IS_OWN_GPU))
#define KFORGE_BODY 0
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __cluster_dims__
#define __cluster_dims__(...)
#else
#define KFORGE_BODY 1
#endif
#define KFORGE_NO_BODY                                                                             \
    __trap();                                                                                      \
    __builtin_unreachable();

/* Its launch bound shows whether the code that the driver chose for the device has the bodies. */
static __global__ void __launch_bounds__(32) KFORGE_PROBE()
{
}

extern "C" int KFORGE_IS_COMPILED(void);
extern "C" int KFORGE_IS_COMPILED(void)
{
    enum { ABSENT = 1, PRESENT };
    static int cache;
    int state = __atomic_load_n(&cache, __ATOMIC_RELAXED);
    if (!state) {
        cudaFuncAttributes attributes;
        if (cudaFuncGetAttributes(&attributes, KFORGE_PROBE) != cudaSuccess) {
            cudaGetLastError();
            return 0;
        }
        state = attributes.maxThreadsPerBlock == 32 ? PRESENT : ABSENT;
        __atomic_store_n(&cache, state, __ATOMIC_RELAXED);
    }
    return state == PRESENT;
}
