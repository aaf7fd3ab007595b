"""What kforge emits for a GPU compiles and links anywhere, and runs where there is one."""

from pathlib import Path

import pytest
from emitted import MAKEFILE, plant

# One thread does all the work, so that any parallel winner is faster.
CUDA_REFERENCE = """
    __global__ void twice_all(const float *x, float *y, int n)
    {
        for (int i = 0; i < n; i++)
            y[i] = 2 * x[i];
    }

    // @kforge twice
    //   in x[n]
    //   out y[n]
    //   shape n=65536
    void twice(const float *x, float *y, int n)
    {
        twice_all<<<1, 1>>>(x, y, n);
    }
"""

PLAIN_REFERENCE = """
    // @kforge plain
    //   in x[n]
    //   out y[n]
    //   shape n=65536
    void plain(const float *x, float *y, int n)
    {
        for (int i = 0; i < n; i++)
            y[i] = 2 * x[i];
    }
"""

WINNER = """
    __global__ void each(const float *x, float *y)
    {
        int i = blockIdx.x * 256 + threadIdx.x;
        y[i] = 2 * x[i];
    }

    int kf_NAME(const float *x, float *y, int n, cudaStream_t stream)
    {
        each<<<65536 / 256, 256, 0, stream>>>(x, y);
        return cudaGetLastError();
    }
"""

# Needs no CUDA header.
C_MAIN = """
    #include "kforge_kernels.h"

    #include <stdio.h>

    int main(void)
    {
        float x = 3, y = 0;
        int on_host = kf_plain_cpu(&x, &y, 1);
        printf("%d %g %d", on_host, y, kf_twice(NULL, NULL, 0, NULL));
    }
"""

CUDA_MAIN = """
    #include "kforge_kernels.h"

    #include <vector>

    enum { N = 65536, ROOM = N + 8 };

    // Checks y[0..n), and that nothing after it has changed.
    static bool works(decltype(kf_twice) function, int n, int offset, bool in_place)
    {
        std::vector<float> host(2 * ROOM);
        for (int i = 0; i < 2 * ROOM; i++)
            host[i] = i;
        float *pool;
        cudaStream_t stream;
        size_t bytes = host.size() * sizeof(float);
        int y = in_place ? offset : ROOM;
        if (cudaMalloc(&pool, bytes) || cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) ||
            cudaMemcpyAsync(pool, host.data(), bytes, cudaMemcpyDefault, stream) ||
            function(pool + offset, pool + y, n, stream) ||
            cudaMemcpyAsync(host.data(), pool, bytes, cudaMemcpyDefault, stream) ||
            cudaStreamSynchronize(stream))
            return false;
        for (int i = 0; y + i < 2 * ROOM; i++)
            if (host[y + i] != (i < n ? 2 * (offset + i) : y + i))
                return false;
        return true;
    }

    int main()
    {
        for (auto function : {kf_twice, kf_plain})
            if (!works(function, N, 0, false) || !works(function, 1000, 0, false) ||
                !works(function, N, 1, false) || !works(function, N, 0, true))
                return 1;
    }
"""

HALVES = """
    #include <cuda_fp16.h>
    // @kforge widen
    //   in x[n]
    //   out y[n]
    //   shape n=4
    void widen(const __half *x, float4 *y, size_t n) {}
"""

NO_DEVICE = {"CUDA_VISIBLE_DEVICES": "", "KFORGE_TRACE": "1"}


@pytest.fixture
def both(project):
    project.configure(miss="reference")
    project.write("twice.cu", CUDA_REFERENCE)
    project.write("plain.c", PLAIN_REFERENCE)
    project.write("main.c", C_MAIN)
    project.write("main.cu", CUDA_MAIN)
    project.write("Makefile", MAKEFILE)
    return project


def assert_reports_no_device(project):
    project.shell("make", "from_c")
    done = project.shell("./from_c", env=NO_DEVICE)
    on_host, y, on_device = done.out.split()
    assert (on_host, y) == ("0", "6")
    assert int(on_device) > 0
    assert "kforge: kf_twice: no GPU: " in done.err


def test_it_compiles_without_a_warning_and_links(both, nvcc):
    both.configure(arch="sm_80 sm_90")
    plant(both, "sm_90", "twice", WINNER.replace("NAME", "twice"))
    plant(both, "sm_90", "plain", WINNER.replace("NAME", "plain"))
    strict = "-Xcompiler=-Wall,-Wextra,-Werror -Werror=all-warnings"
    both.run("--lib", env={"NVCC_APPEND_FLAGS": strict})
    assert "twice.sm_90.cu.o" in both.shell("ar", "t", both.out / "libkforge_kernels.a").out
    assert_reports_no_device(both)
    both.shell("make", "from_cuda")


def test_with_no_gpu_listed_a_cuda_reference_still_links(both, nvcc):
    both.run("--lib")
    assert not (both.out / "plain.cu").exists()
    assert_reports_no_device(both)


def test_with_no_gpu_listed_nothing_needs_cuda(both):
    absent = {"NVCC": str(both.root / "absent"), "CUDA_HOME": str(both.root)}
    both.edit("main.c", "kf_twice(NULL, NULL, 0, NULL)", "0")
    both.run("--lib", env=absent)
    assert "cuda" not in both.shell("make", "from_c", env=absent).out
    assert both.shell("./from_c").out == "0 6 0"


def test_the_header_suits_cudas_types_with_or_without_its_headers(project, nvcc):
    project.configure(arch="sm_90", miss="reference")
    project.write("widen.cu", HALVES)
    project.run()
    ours = '#include "kforge_kernels.h"\n'
    theirs = "#include <cuda_runtime.h>\n#include <cuda_fp16.h>\n"
    toolkit = Path(nvcc).resolve().parent.parent / "include"
    flags = ["-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I", project.out, "-isystem", toolkit]
    for text in (ours, ours + theirs, theirs + ours):
        source = project.write("user.txt", text)
        project.shell("cc", *flags, "-x", "c", source)
        project.shell("c++", *flags, "-x", "c++", source)


@pytest.mark.gpu
def test_winners_and_fallbacks_run_on_the_gpu(both, nvcc):
    both.configure(arch="native")
    for name in ("twice", "plain"):
        candidate = both.write(f"build/{name}.cu", WINNER.replace("NAME", name))
        both.run("try", name, candidate, "--keep")
    both.run("--lib")
    both.shell("make", "from_cuda")
    trace = both.shell("./from_cuda", env={"KFORGE_TRACE": "1"}).err.splitlines()
    stories = [
        "winner: tuned for sm_",
        "reference: n is not 65536",
        "reference: x is not aligned",
        "reference: y overlaps",
    ]
    expected = [f"kforge: kf_{name}: {story}" for name in ("twice", "plain") for story in stories]
    for line, start in zip(trace, expected, strict=True):
        assert line.startswith(start)
