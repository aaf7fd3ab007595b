// Each thread maps a few vectors of 16 bytes.
//
// @recipe
//   format    1
//   operation activation
//   idea      stream_vectors
//   rung      1
//   arch      sm_75+
//   type      f32 f16 bf16
//   how       a few vectors for each thread

// tune PACKS_EACH=1,2,4 THREADS=128,256,512

#include OPERATION

#include "blocks/fragment.cuh"
#include "blocks/vector.cuh"

using Vectors = Fragment<VECTOR, PACKS_EACH * VECTOR, THREADS>;

__global__ void __launch_bounds__(THREADS)
    map_vectors(Operation operation, const element_t *x, element_t *y, long long count)
{
    const long long in_vectors = count / VECTOR * VECTOR;
    Vectors own(1LL * blockIdx.x * Vectors::SPAN, in_vectors, threadIdx.x);
    own.load(x);
    own.write(operation, operation.map, y);

    if (blockIdx.x == 0) {
        Fragment<1, 1, THREADS> tail(in_vectors, count, threadIdx.x);
        tail.load(x);
        tail.write(operation, operation.map, y);
    }
}

static int map_elements(const Operation &operation, const element_t *x, element_t *y,
                        long long count, cudaStream_t stream)
{
    Launch launch = {divide_up(count, Vectors::SPAN), THREADS, stream};
    return launch(map_vectors, operation, x, y, count);
}
