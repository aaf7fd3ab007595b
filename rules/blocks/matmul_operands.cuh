#pragma once
#include "blocks/matmul.cuh"
#include "blocks/matmul_split.cuh"
#include "blocks/scratch.cuh"
#include "blocks/swizzle.cuh"

// Tensor cores take lines that start at multiples of 16 bytes, a slice of 32 bytes at a time. Sizes
// here count 16-bit parts, of which a split float takes four.
constexpr bool SPLIT = std::is_same_v<element_t, float>;
using part_t = std::conditional_t<SPLIT, __nv_bfloat16, element_t>;

constexpr int CHUNK = CHUNK_BYTES / sizeof(part_t), LINE = LINE_BYTES / sizeof(part_t);
constexpr int SLICE = 16, SLICES = LINE / SLICE;
constexpr int HEAD_SLICES = SPLIT ? SLICES / 2 : 0; // the first of a line, which hold TF32
static_assert(sizeof(SplitLine) == LINE_BYTES, "a step along k takes one line");

// Whether an operand's lines run along k, as the tensor cores get them.
constexpr bool A_ALONG_K = SPLIT || !TRANSPOSE_A, B_ALONG_K = SPLIT || TRANSPOSE_B;

__host__ __device__ constexpr int steps_for(int k)
{
    return divide_up(k, SPLIT ? SPLIT_DEPTH : LINE);
}

struct alignas(CHUNK_BYTES) Chunk {
    part_t at[CHUNK];
};

// Each batch is a plane of lines. A line is padded with zeros up to its pitch.
struct Operand {
    const part_t *start;
    int lines, pitch;
};

template <typename T>
static __global__ void pad_lines(Chunk *__restrict__ to, const T *__restrict__ from,
                                 long long chunks, int length, int pitch)
{
    const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= chunks)
        return;
    const T *line = from + index / (pitch / CHUNK) * length;
    const int first = index % (pitch / CHUNK) * CHUNK;
    Chunk chunk;
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        chunk.at[i] = first + i < length ? line[first + i] : T(0.0f);
    to[index] = chunk;
}

// Lends `use` the matrices as they are if they will do, and otherwise a copy.
template <bool IS_A, bool ALONG_K, typename T, typename Use>
static int with_operand(const T *matrices, int batches, int width, int k, cudaStream_t stream,
                        Use use)
{
    if constexpr (std::is_same_v<T, float>) {
        const long long steps = steps_for(k), rows = (long long)batches * width;
        const long long squares = divide_up(k, SPLIT_SQUARE) * divide_up(width, SPLIT_SQUARE);
        if (steps * LINE > INT_MAX)
            return DECLINED;
        return with_scratch<SplitLine>(rows * steps, stream, [&](SplitLine *copy) {
            Launch launch = {batches * squares, SPLITTERS, stream};
            const int status = launch(split_matrices<IS_A, ALONG_K>, copy, matrices, width, k);
            const Operand operand = {reinterpret_cast<part_t *>(copy), width, int(steps * LINE)};
            return status ? status : use(operand);
        });
    } else {
        constexpr int COPIERS = 256;
        const int lines = ALONG_K ? width : k, length = ALONG_K ? k : width;
        if (length % CHUNK == 0)
            return use(Operand{matrices, lines, length});
        const int pitch = divide_up(length, LINE) * LINE;
        const long long chunks = (long long)batches * lines * (pitch / CHUNK);
        return with_scratch<Chunk>(chunks, stream, [&](Chunk *copy) {
            Launch launch = {divide_up(chunks, COPIERS), COPIERS, stream};
            const int status = launch(pad_lines<T>, copy, matrices, chunks, length, pitch);
            return status ? status : use(Operand{copy->at, lines, pitch});
        });
    }
}

template <typename Use> static int with_operands(const Product &p, cudaStream_t stream, Use use)
{
    return with_operand<true, !TRANSPOSE_A>(p.a, p.batches, p.m, p.k, stream, [&](Operand a) {
        return with_operand<false, TRANSPOSE_B>(p.b, p.batches, p.n, p.k, stream,
                                                [&](Operand b) { return use(a, b); });
    });
}

// A square of an operand in shared memory, which lies as it does in its plane.
struct alignas(PANEL_ALIGNMENT) Panel {
    unsigned char bytes[LINE * LINE_BYTES];
};

// What one step along k needs for a tile of c.
template <int ROWS, int COLS> struct Stage {
    Panel a[ROWS / LINE], b[COLS / LINE];
};
