"""References in the forms that real code has pass the judge, and their emitted calls match."""

from pathlib import Path

import pytest

PLAIN = {
    "smooth.c": """
        #define REAL double
        #define GRID(name, rows, cols) name[rows][cols]

        int doubled(n, step) int n, step; { return 2 * n * step; }
        static const int step = 1;

        // @kforge smooth
        //   in      a[n][m]
        //   out     b[n][m]
        //   scratch row[m]
        //   shape   n=6 m=10
        void smooth(int n, int m, REAL GRID(a, n, m), REAL GRID(b, n, m), REAL row[m])
        {
            for (int i = 1; i < n - 1; i += step) {
                for (int j = 0; j < m; j++)
                    row[j] = a[i - 1][j] + a[i + 1][j];
                for (int j = 1; j < m; j++)
                    b[i][j] = row[j - 1] + row[j];
            }
        }
    """,
    "norms.h": """
        namespace geometry {
        static float weights[2];

        // @kforge norms
        //   context  main.cpp
        //   template T=real
        //   in       points[n] as float
        //   out      y[n]
        //   shape    n=30 kind=Norm::sum
        //   private  weights
        template <class T> static void norms(const Point *points, T *y, int n, Norm kind)
        {
            weights[0] = 2, weights[1] = 3;
            for (int i = 0; i < n; i++)
                y[i] = weights[0] * points[i].x + (kind == Norm::sum) * weights[1] * points[i].y;
        }
        }
    """,
    "main.cpp": """
        #include "kforge_kernels.h"

        #include <vector>

        typedef double real;
        struct Point { float x, y; };
        enum class Norm { first, sum };
        #include "norms.h"

        extern "C" void smooth(int, int, double *, double *, double *);

        int main()
        {
            std::vector<double> a(60), row(10), want(60, -1), got(60, -1);
            std::vector<Point> points(30);
            for (int i = 0; i < 60; i++)
                a[i] = i * i, points[i / 2] = {float(i), float(7 - i)};
            smooth(6, 10, a.data(), want.data(), row.data());
            if (kf_smooth_cpu(6, 10, a.data(), got.data(), row.data()) || got != want)
                return 1;
            for (Norm kind : {Norm::first, Norm::sum}) {
                geometry::norms(points.data(), want.data(), 30, kind);
                if (kf_norms_cpu(points.data(), got.data(), 30, int(kind)) || got != want)
                    return 2;
            }
        }
    """,
}

CUDA = {
    "kernels.cuh": """
        // @kforge shift
        //   context  main.cu
        //   template T=float BLOCK=64
        //   in       x[count]
        //   out      y[count]
        //   shape    count=256 side=RIGHT
        //   launch   grid=(count / BLOCK) block=(BLOCK) shared=BLOCK*sizeof(T)
        template <class T, int BLOCK> __global__ void shift(const T *x, T *y, int count, Side side)
        {
            extern __shared__ float tile[];
            int i = blockIdx.x * BLOCK + threadIdx.x;
            tile[threadIdx.x] = x[i];
            __syncthreads();
            y[i] = count * tile[(threadIdx.x + (side == RIGHT ? 1 : BLOCK - 1)) % BLOCK];
        }

        // @kforge norms
        //   in     pairs[n][2]
        //   out    y[n]
        //   shape  n=256
        //   launch grid=(n / 64) block=(64)
        __global__ void norms(const float pairs[][2], float *y, int n)
        {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            y[i] = hypotf(pairs[i][0], pairs[i][1]);
        }
    """,
    "main.cu": """
        #include "kforge_kernels.h"

        #include <cublas_v2.h>
        #include <string.h>

        int count;
        enum Side { LEFT, RIGHT };
        #include "kernels.cuh"

        static cublasHandle_t handle;

        // @kforge square
        //   in      x[n][n]
        //   out     y[n][n]
        //   shape   n=16
        //   private handle
        static void square(const float *x, float *y, int n)
        {
            const float one = 1, zero = 0;
            if (!handle)
                cublasCreate(&handle);
            cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, x, n, x, n, &zero, y, n);
        }

        static bool same(const float *a, const float *b)
        {
            return !cudaDeviceSynchronize() && a[1] != 0 && !memcmp(a, b, 256 * sizeof *a);
        }

        int main()
        {
            float *x;
            if (cudaMallocManaged(&x, 3 * 256 * sizeof *x))
                return 1;
            float *want = x + 256, *got = x + 512;
            for (int i = 0; i < 256; i++)
                x[i] = i % 7 + 1;
            shift<float, 64><<<4, 64, 64 * sizeof *x>>>(x, want, 256, RIGHT);
            if (kf_shift(x, got, 256, RIGHT, 0) || !same(want, got))
                return 2;
            square(x, want, 16);
            return kf_square(x, got, 16, 0) || !same(want, got) ? 3 : 0;
        }
    """,
}


def build(project, files, **settings):
    """The kernels' outcomes."""
    project.configure(max_time="1ms", finalists=1, **settings)
    for name, text in files.items():
        project.write(name, text)
    return {kernel["outcome"] for kernel in project.kernels("--lib").values()}


def build_cuda(project, nvcc, **settings):
    if not (Path(nvcc).resolve().parent.parent / "include" / "cublas_v2.h").exists():
        pytest.skip("needs cuBLAS")
    outcomes = build(project, CUDA, libs="cublas", **settings)
    library = project.out / "libkforge_kernels.a"
    project.shell(nvcc, "-I", project.out, "main.cu", library, "-lcublas", "-o", "main")
    return outcomes


def test_plain_code(project):
    assert build(project, PLAIN) <= {"tuned", "unbeaten"}
    library = project.out / "libkforge_kernels.a"
    project.shell("cc", "-c", "smooth.c")
    project.shell("c++", "-I", project.out, "main.cpp", "smooth.o", library, "-fopenmp", "-omain")
    project.shell("./main")


@pytest.mark.architectures
def test_cuda_compiles_and_links(project, nvcc):
    assert build_cuda(project, nvcc, arch="sm_90", miss="reference") == {"reference"}


@pytest.mark.gpu
def test_cuda_on_a_gpu(project, nvcc):
    assert build_cuda(project, nvcc, arch="native") <= {"tuned", "unbeaten"}
    project.shell("./main")
