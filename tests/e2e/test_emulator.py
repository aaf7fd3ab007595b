"""The emulation of CUDA runs right kernels, and stops wrong ones."""

import pytest
from emulator import Fault

pytestmark = pytest.mark.heavy

PROGRAM = """
    enum Flaw { NONE, NO_BARRIER, READS_PAST, WRITES_PAST, SMALL_SHARED, ASKEW, STALE, DEADLOCK };

    template <typename T> __global__ void total(const T *x, int n, float *sum, int flaw)
    {
        extern __shared__ __align__(16) float sums[];
        __shared__ int voters;
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        float own = i < n + 16 * (flaw == READS_PAST) ? float(__ldg(x + i)) : 0;
        if (flaw == ASKEW)
            own = reinterpret_cast<const float4 *>(x + 1)->x;
        if (flaw == DEADLOCK && i == 3)
            __syncthreads();
        for (int distance = 16; distance; distance /= 2)
            own += __shfl_down_sync(~0U, own, distance);
        const int votes = __popc(__ballot_sync(~0U, i % 4 == 0));
        if (threadIdx.x % 32 == 0)
            sums[threadIdx.x / 32] = own;
        if (threadIdx.x == 0 && (flaw != STALE || blockIdx.x == 0))
            voters = votes;
        if (flaw != NO_BARRIER)
            __syncthreads();
        if (threadIdx.x == 0)
            atomicAdd(sum, (sums[0] + sums[1]) * voters / 8);
        if (flaw == WRITES_PAST)
            sum[1] = 0;
    }

    int main(int, char **argv)
    {
        const int flaw = atoi(argv[1]);
        emulation::Array<__half> x(201, 0, 1);
        emulation::Array<float> sum(1, 0, 0);
        total<__half><<<dim3(4), 64, flaw == SMALL_SHARED ? 4 : 8>>>(x, 201, sum, flaw);
        double wanted = 0;
        for (int i = 0; i < 201; i++)
            wanted += float(x[i]);
        puts(fabs(sum[0] - wanted) < 1e-3 ? "right" : "wrong");
        return !(fabs(sum[0] - wanted) < 1e-3);
    }
"""
FLAWS = ["wrong", "outside", "past a buffer", "past dynamic", "misaligned", "wrong", "deadlock"]


@pytest.fixture(scope="module")
def total(emulator):
    return emulator.build(PROGRAM)


def test_a_right_kernel_passes(emulator, total):
    assert emulator.start(total, 0) == "right\n"


@pytest.mark.parametrize(("flaw", "message"), list(enumerate(FLAWS, 1)))
def test_a_flaw_shows(emulator, total, flaw, message):
    with pytest.raises(Fault, match=message):
        emulator.start(total, flaw)
