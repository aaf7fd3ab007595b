// driver.cuh: the CUDA driver's calls for memory that two processes share.
//
// They are looked up at run time, because a toolkit has no libcuda to link against.
#ifndef KFORGE_DRIVER_CUH
#define KFORGE_DRIVER_CUH

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

static void *driver_symbol(const char *name)
{
    static void *const library = dlopen("libcuda.so.1", RTLD_NOW);
    return dlsym(library, name);
}

#define DRIVER(name) (reinterpret_cast<decltype(&name)>(driver_symbol(#name)))

// Maps all of `memory` at `address`, which has been reserved. The mapping keeps the memory alive.
static bool driver_map(CUdeviceptr address, size_t bytes, CUmemGenericAllocationHandle memory,
                       int gpu, bool writable)
{
    CUmemAccessDesc access = {};
    access.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    access.location.id = gpu;
    access.flags = writable ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ;
    bool mapped = DRIVER(cuMemMap)(address, bytes, 0, memory, 0) == CUDA_SUCCESS &&
                  DRIVER(cuMemSetAccess)(address, bytes, &access, 1) == CUDA_SUCCESS;
    DRIVER(cuMemRelease)(memory);
    return mapped;
}

#endif
