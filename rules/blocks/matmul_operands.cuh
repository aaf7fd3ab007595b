#pragma once
#include "blocks/matmul.cuh"
#include "blocks/scratch.cuh"
#include "blocks/swizzle.cuh"

// Tensor cores take 16-bit operands, in lines that start at multiples of 16 bytes. A float becomes
// the sum of two BF16 parts, which have its range and 16 of its 24 bits. Three products of parts
// then give a relative error of about 5e-6; the fourth, of the two small ones, is left out.
constexpr bool SPLIT = std::is_same_v<element_t, float>;
constexpr int PARTS = SPLIT ? 2 : 1;
using part_t = std::conditional_t<SPLIT, __nv_bfloat16, element_t>;

constexpr int CHUNK = CHUNK_BYTES / sizeof(part_t), LINE = LINE_BYTES / sizeof(part_t);

template <typename T> struct alignas(CHUNK_BYTES) Chunk {
    T at[CHUNK];
};

// Each part of each batch is a plane of lines. A line is padded with zeros up to its pitch.
struct Operand {
    const part_t *start;
    int lines, pitch;
};

template <typename T> __device__ __forceinline__ void split(T value, T (&parts)[1])
{
    parts[0] = value;
}

// The first part is always finite: an infinite one would meet second parts of either sign, or
// zeros, and give NaN.
__device__ __forceinline__ void split(float value, __nv_bfloat16 (&parts)[2])
{
    constexpr float LARGEST = 0x1.fep127f;
    parts[0] = copysignf(isinf(value) ? 1 : fminf(fabsf(value), LARGEST), value);
    parts[1] = value - float(parts[0]);
}

__device__ __forceinline__ Chunk<element_t> read_chunk(const element_t *line, int first, int length)
{
    if (length % (CHUNK_BYTES / sizeof(element_t)) == 0 && first + CHUNK <= length)
        return *reinterpret_cast<const Chunk<element_t> *>(line + first);
    Chunk<element_t> chunk;
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        chunk.at[i] = first + i < length ? line[first + i] : element_t(0.0f);
    return chunk;
}

static __global__ void copy_to_planes(part_t *__restrict__ to, const element_t *__restrict__ from,
                                      int batches, int lines, int length, int pitch)
{
    const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    const long long line = index / (pitch / CHUNK), batch = BATCHED ? line / lines : 0;
    const int first = index % (pitch / CHUNK) * CHUNK;
    if (line >= (long long)batches * lines)
        return;

    const Chunk<element_t> values = read_chunk(from + line * length, first, length);
    Chunk<part_t> chunks[PARTS];
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
        part_t parts[PARTS];
        split(values.at[i], parts);
        for (int part = 0; part < PARTS; part++)
            chunks[part].at[i] = parts[part];
    }
    for (int part = 0; part < PARTS; part++) {
        const long long to_line = line + (batch * (PARTS - 1) + part) * lines;
        *reinterpret_cast<Chunk<part_t> *>(to + to_line * pitch + first) = chunks[part];
    }
}

// Lends `use` the matrices as they are if they will do, and otherwise a copy.
template <typename Use>
static int with_operand(const element_t *matrices, int batches, int lines, int length,
                        cudaStream_t stream, Use use)
{
    if constexpr (!SPLIT)
        if (length % CHUNK == 0)
            return use(Operand{reinterpret_cast<const part_t *>(matrices), lines, length});

    constexpr int COPIERS = 256;
    const int pitch = divide_up(length, LINE) * LINE;
    const long long count = (long long)batches * lines * pitch;
    return with_scratch<part_t>(PARTS * count, stream, [&](part_t *planes) {
        Launch launch = {divide_up(count / CHUNK, COPIERS), COPIERS, stream};
        const int status = launch(copy_to_planes, planes, matrices, batches, lines, length, pitch);
        return status ? status : use(Operand{planes, lines, pitch});
    });
}

// Whether an operand's lines run along k.
constexpr bool A_ALONG_K = !TRANSPOSE_A, B_ALONG_K = TRANSPOSE_B;

template <typename Use> static int with_operands(const Product &p, cudaStream_t stream, Use use)
{
    const auto lend = [&](const element_t *matrices, bool along_k, int width, auto borrower) {
        return with_operand(matrices, p.batches, along_k ? width : p.k, along_k ? p.k : width,
                            stream, borrower);
    };
    return lend(p.a, A_ALONG_K, p.m, [&](Operand a) {
        return lend(p.b, B_ALONG_K, p.n, [&](Operand b) { return use(a, b); });
    });
}

// A square of an operand in shared memory, which lies as it does in its plane.
struct alignas(PANEL_ALIGNMENT) Panel {
    unsigned char bytes[LINE * LINE_BYTES];
};

// What one step along k needs for a tile of c.
template <int ROWS, int COLS> struct Stage {
    Panel a[PARTS][ROWS / LINE], b[PARTS][COLS / LINE];
};

// Calls `multiply_parts` for each product of a part of a and a part of b.
template <typename F> __device__ __forceinline__ void for_each_term(F multiply_parts)
{
    multiply_parts(0, 0);
    if constexpr (SPLIT) {
        multiply_parts(0, 1);
        multiply_parts(1, 0);
    }
}
