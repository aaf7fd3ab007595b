// @kforge transpose
//   in     in[rows][cols]
//   out    out[cols][rows]
//   shape  rows=8192 cols=8192
//   launch grid=(cdiv(cols, 32), cdiv(rows, 32)) block=(32, 32)
__global__ void transpose(const float *in, float *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[col * rows + row] = in[row * cols + col];
}
