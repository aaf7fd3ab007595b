"""Emitted sources under a user's own flags: the winner where they suit it, else the reference."""

import platform
import shutil

import pytest
from emitted import plant
from samples import CUDA

STRICT = ["-Wall", "-Wextra", "-Werror"]
LEFT_OUT = "reference: the winner was left out"

REFERENCE = """
    // @kforge sign
    //   out y[4]
    void sign(float *y) { y[0] = 1; }
"""

# Compiles only with SSE4.1 and GNU's keywords, and links only with OpenMP.
WINNER = """
    #include <omp.h>
    #include <smmintrin.h>
    int kf_sign_cpu(float *y)
    {
        typeof(*y) unused, half = 0.5f + omp_in_parallel();
        _mm_store_ps(y, _mm_ceil_ps(_mm_set1_ps(1 + half)));
        return 0;
    }
"""

MAIN = """
    #include "kforge_kernels.h"
    #include <stdio.h>
    #include <stdlib.h>
    int main(void)
    {
        float *y = malloc(16);
        return kf_sign_cpu(y) || printf("%g", y[0]) < 0;
    }
"""


@pytest.fixture(scope="module")
def emitted(new_project):
    if platform.machine() != "x86_64":
        pytest.skip("the winner is for x86-64")
    project = new_project()
    project.configure(arch="x86-64-v2 aarch64", miss="reference")
    project.write("sign.c", REFERENCE)
    project.write("main.c", MAIN)
    plant(project, "x86-64-v2", "sign", WINNER)
    plant(project, "aarch64", "sign", "#include <arm_neon.h>\n")
    project.run()
    return project


@pytest.mark.parametrize(
    ("command", "wins"),
    [
        ("gcc -std=c11 -fopenmp", True),
        ("gcc -O2 -fopenmp -march=native", True),
        ("gcc -O2", False),
        ("gcc -O2 -fopenmp -ffast-math", False),
        ("gcc -std=c99 -fopenmp", False),
        ("clang -O2", False),
    ],
)
def test_every_cpu_source_compiles_and_the_flags_decide(emitted, command, wins):
    if not shutil.which(command.split()[0]):
        pytest.skip("the compiler is absent")
    emitted.shell(*command.split(), *STRICT, "-I", emitted.out, "main.c", *emitted.out.glob("*.c"))
    done = emitted.shell("./a.out", env={"KFORGE_TRACE": "1"})
    assert done.out == ("2" if wins else "1")
    assert ("winner: tuned for x86-64-v2" if wins else LEFT_OUT) in done.err


# Neither the attribute nor the call compiles before sm_90.
CLUSTERED = """
    #include <cooperative_groups.h>
    __global__ void __cluster_dims__(2) negate(const float *x, float *y)
    {
        int i = cooperative_groups::this_cluster().block_rank() * 128 + threadIdx.x;
        y[i] = -x[i];
        MORE
    }
    int kf_negate(const float *x, float *y, int n, cudaStream_t stream)
    {
        negate<<<2, 128, 0, stream>>>(x, y);
        return cudaGetLastError();
    }
"""
WGMMA = 'asm volatile("wgmma.fence.sync.aligned;");'

CUDA_MAIN = """
    #include "kforge_kernels.h"
    int main()
    {
        float *x;
        if (cudaMallocManaged(&x, 512 * sizeof *x))
            return 1;
        for (int i = 0; i < 512; i++)
            x[i] = i;
        return kf_negate(x, x + 256, 256, 0) || cudaDeviceSynchronize() || x[511] != -255;
    }
"""

# What the winner holds, and for each `-gencode` whether the winner is in that code.
GPU_CASES = [("", {"80": False, "90": True}), (WGMMA, {"90": False, "90a": True})]


def emit_for_hopper(project, more):
    project.configure(arch="sm_90", miss="reference")
    project.write("negate.cu", CUDA)
    plant(project, "sm_90", "negate", CLUSTERED.replace("MORE", more))
    project.run()


def gencode(level):
    return f"-gencode=arch=compute_{level},code=sm_{level}"


@pytest.mark.heavy
@pytest.mark.parametrize(("more", "levels"), GPU_CASES)
def test_the_probe_has_its_bound_just_where_the_kernel_has_its_body(project, nvcc, more, levels):
    emit_for_hopper(project, more)
    strict = ["-Werror=all-warnings", "-Xcompiler=" + ",".join(STRICT)]
    project.shell(
        nvcc, *map(gencode, levels), *strict, "--keep", "-c", "build/kforge/negate.sm_90.cu"
    )
    for level, present in levels.items():
        code = (project.root / f"negate.sm_90.compute_{level}.ptx").read_text()
        assert (".maxntid 32" in code, "st.global" in code) == (present, present)
        assert ("trap;" in code) != present


@pytest.mark.gpu
@pytest.mark.parametrize(("more", "levels"), GPU_CASES)
def test_on_hopper_the_flags_decide(project, nvcc, more, levels):
    project.write("probe.c", REFERENCE)
    if project.kernels("status", "--arch", "native")["sign"]["arch"] != "sm_90":
        pytest.skip("the winner is for sm_90")
    emit_for_hopper(project, more)
    main = project.write("main.cu", CUDA_MAIN)
    for level, present in levels.items():
        with_ptx = f"-gencode=arch=compute_{level},code=[sm_{level},compute_{level}]"
        project.shell(nvcc, with_ptx, "-I", project.out, main, *project.out.glob("negate*.cu"))
        trace = project.shell("./a.out", env={"KFORGE_TRACE": "1"}).err
        assert ("winner: tuned for sm_90" if present else LEFT_OUT) in trace
