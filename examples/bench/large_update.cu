// An update of 6 GB in place, at the memory's copy rate, for judge.py to race against itself.
//
// @kforge update
//   inout  x[n]
//   shape  n=1610612736
//   require n % 4 == 0
//   launch grid=(cdiv(n, 1024)) block=(256)
__global__ void update(float *x, int n)
{
    const int quad = blockIdx.x * blockDim.x + threadIdx.x;
    if (quad < n / 4) {
        const float4 old = ((float4 *)x)[quad];
        ((float4 *)x)[quad] = {2 * old.x + 1, 2 * old.y + 1, 2 * old.z + 1, 2 * old.w + 1};
    }
}
