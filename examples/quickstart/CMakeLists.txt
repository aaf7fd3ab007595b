# The same program as the Makefile's. It builds without a GPU, from the winners in cache/.
cmake_minimum_required(VERSION 3.18)
project(quickstart C)

add_executable(quickstart main.c measure.c src/matmul.c)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES "80;90" CACHE STRING "The GPUs to compile for")
  enable_language(CUDA)
  target_sources(quickstart PRIVATE gpu.cu src/softmax.cu src/layer_norm.cu)
  target_compile_definitions(quickstart PRIVATE WITH_CUDA)
else()
  set(without_cuda ARCH cpu)
endif()

find_package(kforge REQUIRED)
kforge_add_kernels(kernels ${without_cuda})
target_link_libraries(quickstart PRIVATE kernels)
