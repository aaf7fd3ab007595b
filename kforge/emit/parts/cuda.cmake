find_package(CUDAToolkit QUIET)
set(KFORGE_CUDA_LDLIBS "-L${CUDAToolkit_LIBRARY_DIR}" CUDA::cudart_static -lstdc++)
