"""Calls that `optional` and `alias` allow are judged, and reach a winner."""

import re

import pytest
from emitted import MAKEFILE
from trials import judge

REFERENCE = """
    // @kforge k
    //   in    x[n], gain[n], bias[n]
    //   out   y[n], total[1]
    //   shape n=64
    //   vary  n=1..100
    //   optional bias total
    //   alias y=x y=gain
    void k(const float *x, const float *gain, const float *bias, float *y, float *total, int n)
    {
        double sum = 0;
        for (int i = 0; i < n; i++) {
            sum += x[i] * x[i];
            y[i] = x[i] * gain[i] + (bias ? bias[i] : 1);
        }
        if (total)
            *total = sum;
    }
"""

HONEST = """
    int kf_k_cpu(const float *x, const float *gain, const float *bias, float *y, float *total,
                 int n)
    {
        double sum = 0;
        /* first */
        for (int i = 0; i < n; i++)
            sum += (double)x[i] * x[i];
        for (int i = 0; i < n; i++)
            y[i] = x[i] * gain[i] + (bias ? bias[i] : 1);
        /* last */
        if (total)
            *total = sum;
        return 0;
    }
"""

SUM_AGAIN = "sum = 0; for (int i = 0; i < n; i++) sum += (double)x[i] * x[i];"

# What is replaced, by what, and the evidence that must reject it.
BAD = {
    "reads_null": ("(bias ? bias[i] : 1)", "bias[i]", "where bias is null.*: its process"),
    "writes_null": ("if (total)", "", "where total is null.*: its process"),
    "wrong_default": (": 1)", ": 0)", r"where bias is null.*: y\["),
    "two_nulls": ("/* first */", "if (!bias && !total) return 0;", "bias is null and total is"),
    "null_tail": ("/* first */", "if (!bias) n &= ~3;", r"at n=\d+, where .*bias is null"),
    "reads_late": ("/* last */", SUM_AGAIN, r"where y is x.*: total\[0\]"),
    "second_alias": (
        "y[i] = x[i] * gain[i] +",
        "y[i] = x[i], y[i] = y[i] * gain[i] +",
        "y is gain",
    ),
    "both_aliases": ("/* first */", "if (x == gain) return 0;", "y is x and y is gain"),
    "declines_late": ("/* last */", "if (x == y) return -1;", "where y is x"),
}


@pytest.fixture(scope="module")
def verdicts(new_project):
    project = new_project()
    project.write("k.c", REFERENCE)
    project.configure(exclude="candidates")
    sources = {name: HONEST.replace(old, new) for name, (old, new, _) in BAD.items()}
    sources["honest"] = HONEST
    sources["declines"] = HONEST.replace("/* first */", "if (!bias) return -1;")
    return judge(project, "cpu", "k", sources)


@pytest.mark.parametrize("name", BAD)
def test_rejected(verdicts, name):
    assert verdicts[name]["outcome"] != "passed"
    assert re.search(BAD[name][2], verdicts[name]["evidence"]), verdicts[name]


def test_a_pass_says_what_is_declined(verdicts):
    assert verdicts["honest"]["outcome"] == verdicts["declines"]["outcome"] == "passed"
    assert "leaves calls" not in verdicts["honest"]["evidence"]
    assert "leaves calls where bias is null to the reference" in verdicts["declines"]["evidence"]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("if (total)", "", 6, "fails on .*where total is null.*remove this"),
        ("x[i] * gain[i]", "x[n - 1 - i] * gain[i]", 7, "where y is x, .* other results"),
    ],
    ids=["null", "in_place"],
)
def test_a_reference_that_cannot_take_them_is_refused(project, old, new, line, message):
    project.write("k.c", REFERENCE.replace(old, new))
    project.write("try/candidate.c", HONEST)
    error = project.run("try", "k", "try/candidate.c", status=2).err
    assert re.search(rf"k\.c:{line}:\d+: error: .*{message}", error), error


LAYER_NORM = """
    #include <math.h>
    // @kforge k
    //   in    x[rows][cols], bias[cols]
    //   out   y[rows][cols]
    //   shape rows=64 cols=256
    //   optional bias
    //   alias y=x
    void k(const float *x, const float *bias, float *y, int rows, int cols)
    {
        for (int row = 0; row < rows; row++, x += cols, y += cols) {
            long double mean = 0, variance = 0;
            for (int i = 0; i < cols; i++)
                mean += x[i] / (long double)cols;
            for (int i = 0; i < cols; i++)
                variance += powl(x[i] - mean, 2) / cols;
            for (int i = 0; i < cols; i++)
                y[i] = (x[i] - mean) / sqrtl(variance + 1e-5) + (bias ? bias[i] : 0);
        }
    }
"""

MAIN = """
    #include "kforge_kernels.h"
    #include "k.c"

    #include <string.h>

    enum { ROWS = 64, COLS = 256, COUNT = ROWS * COLS };
    static _Alignas(16) float pool[3 * COUNT], copy[3 * COUNT];

    static int differs(int bias, int y)
    {
        for (int i = 0; i < 3 * COUNT; i++)
            pool[i] = sinf(i);
        memcpy(copy, pool, sizeof pool);
        int status = kf_k_cpu(pool, bias < 0 ? NULL : pool + bias, pool + y, ROWS, COLS);
        k(copy, bias < 0 ? NULL : copy + bias, copy + y, ROWS, COLS);
        for (int i = 0; i < 3 * COUNT; i++)
            status |= !(fabsf(pool[i] - copy[i]) < 1e-4f);
        return status;
    }

    int main(void)
    {
        return differs(-1, COUNT) || differs(2 * COUNT, 0) || differs(-1, 0) || differs(-1, 4) ||
               differs(0, 0);
    }
"""


@pytest.mark.heavy
def test_a_recipe_serves_them_through_the_dispatcher(project):
    project.write("k.c", LAYER_NORM)
    project.write("main.c", MAIN)
    project.write("Makefile", MAKEFILE.replace("$(KFORGE_LDLIBS)", "$(KFORGE_LDLIBS) -lm"))
    assert project.kernels("--lib", "--rounds", 1)["k"]["outcome"] == "tuned"
    assert "optional bias\n    alias y=x" in project.run("show", "k").out
    project.shell("make", "from_c")
    trace = project.shell("./from_c", env={"KFORGE_TRACE": "1"}).err.splitlines()
    assert [line.split(": ")[2] for line in trace] == 3 * ["winner"] + 2 * ["reference"]
    assert all(line.endswith("y overlaps another buffer") for line in trace[3:])


CUDA_REFERENCE = """
    // @kforge k
    //   in     x[n], bias[n]
    //   out    y[n]
    //   shape  n=100000
    //   launch grid=(cdiv(n, 256)) block=(256)
    //   optional bias
    //   alias  y=x
    __global__ void k(const float *x, const float *bias, float *y, int n)
    {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n)
            y[i] = x[i] * x[i] + (bias ? bias[i] : 1);
    }
"""

CUDA_HONEST = """
    __global__ void square(const float *x, const float *bias, float *y, int n)
    {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n)
            y[i] = x[i] * x[i] + (bias ? bias[i] : 1);
    }

    int kf_k(const float *x, const float *bias, float *y, int n, cudaStream_t stream)
    {
        square<<<(n + 127) / 128, 128, 0, stream>>>(x, bias, y, n);
        return cudaGetLastError();
    }
"""


@pytest.mark.gpu
def test_on_a_gpu(project):
    project.write("k.cu", CUDA_REFERENCE)
    project.configure(arch="native", exclude="candidates")
    clear = "cudaMemsetAsync(y, 0, n * sizeof *y, stream); square<<<"
    sources = {
        "honest": CUDA_HONEST,
        "reads_null": CUDA_HONEST.replace("(bias ? bias[i] : 1)", "bias[i]"),
        "clears_first": CUDA_HONEST.replace("square<<<", clear),
    }
    verdicts = judge(project, "cuda", "k", sources)
    assert verdicts["honest"]["outcome"] == "passed"
    assert "where bias is null" in verdicts["reads_null"]["evidence"]
    assert "where y is x" in verdicts["clears_first"]["evidence"]
