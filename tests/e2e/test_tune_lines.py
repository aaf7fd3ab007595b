"""A reference's own `tune` and `require` lines."""

import pytest
from candidates import candidate, vet
from emitted import MAKEFILE
from prefix_sum import records, search_folder
from project import REPOSITORY

# Only `waste=0 REPEATS=1` does no idle work, and only `SKIP=1` changes the result.
SQUARES = """
    #define REPEATS 40

    // @kforge squares
    //   in      x[n] range 0..9
    //   out     y[n]
    //   shape   n=4096 waste=50
    //   tune    REPEATS=40,1,20 waste=50,0 SKIP=0,1
    //   require REPEATS + waste < 70 || REPEATS == 40
    void squares(const int *x, int *y, int n, int waste)
    {
        for (int i = 0; i < n - SKIP; i++) {
            for (volatile int again = 0; again < 20 * (REPEATS + waste) - 19; again++)
                y[i] = x[i] * x[i];
        }
    }
"""

MAIN = """
    #include "kforge_kernels.h"
    #include <stdio.h>
    int main(void)
    {
        static int x[4096] = {3, 5}, y[4096];
        kf_squares_cpu(x, y, 4096, 50);
        kf_squares_cpu(x + 1, y + 1, 1, 50);
        printf("%d %d", y[0], y[1]);
    }
"""

SCALE = """
    __global__ void scale_by(float *y, int n, int each)
    {
        for (int i = (blockIdx.x * blockDim.x + threadIdx.x) * each, k = 0; k < each; k++)
            if (i + k < n)
                y[i + k] *= 3;
    }

    // @kforge scale
    //   inout y[n]
    //   shape n=1001 block_size=32
    //   tune  block_size=32,64 each=1,3
    void scale(float *y, int n, int block_size)
    {
        const int each = 1;
        scale_by<<<(n + block_size * each - 1) / (block_size * each), block_size>>>(y, n, each);
        cudaDeviceSynchronize();
    }
"""


def test_a_small_space_is_searched_whole_and_a_wrong_setting_never_wins(project):
    project.write("squares.c", SQUARES)
    project.configure(recipes="off", rewrites="off", sweep=0)
    row = project.kernels("--lib")["squares"]
    assert (row["outcome"], row["trials"]) == ("tuned", 10)
    attempts = records(search_folder(project) / "journal.jsonl", "attempt")
    assert len({str(attempt["setting"]) for attempt in attempts}) == 10
    assert "REPEATS=1 tuned_waste=0 SKIP=0" in project.run("show", "squares").out

    project.write("Makefile", MAKEFILE)
    project.write("main.c", MAIN)
    project.shell("make", "from_c")
    done = project.shell("./from_c", env={"KFORGE_TRACE": "1"})
    assert done.out == "9 25"
    assert "winner" in done.err
    assert "reference" in done.err


@pytest.mark.heavy
def test_a_large_space_ends_with_the_budget_and_tune_goes_on_from_the_winner(project):
    many = ",".join(map(str, range(40, 0, -1)))
    project.write(
        "squares.c", SQUARES.replace("40,1,20 waste=50,0 SKIP=0,1", f"{many} waste={many}")
    )
    project.edit("squares.c", " - SKIP", "")
    project.edit("squares.c", "n=4096 waste=50", "n=512 waste=400")
    project.configure(recipes="off", rewrites="off", max_time="1s")
    row = project.kernels()["squares"]
    assert row["outcome"] == "tuned"
    assert row["trials"] < 1000

    (winner,) = project.out.glob("squares.*64*.c")
    text = winner.read_text()
    project.run("tune", "--max-time", "0.01s")
    (journal,) = project.cache.rglob("0002/journal.jsonl")
    first = records(journal, "attempt")[0]["setting"]
    assert all(f"#define {knob} {value}\n" in text for knob, value in first.items())
    assert len(first) == 2


def test_a_launcher_that_cannot_be_given_a_stream_says_what_would_work(project):
    opaque = SCALE.replace("cudaDeviceSynchronize();", "\n#if WAIT\ncudaGetLastError();\n#endif")
    project.write("scale.cu", opaque.replace("each=1,3", "WAIT=0,1"))
    with pytest.raises(AssertionError, match="give it a cudaStream_t parameter"):
        candidate(project, "sm_90", "scale", "knobs")
    project.edit("scale.cu", "int block_size)", "int block_size, cudaStream_t s)")
    source = candidate(project, "sm_90", "scale", "knobs")
    assert "scale(y_, n_, block_size_, stream)" in source
    assert "#if WAIT" in source


@pytest.mark.heavy
def test_a_launchers_parameter_and_constant_are_knobs(project, emulator):
    project.write("scale.cu", SCALE)
    source = candidate(project, "sm_90", "scale", "knobs", tuned_block_size=64, tuned_each=3)
    vet(project, "scale", source)
    # Its `block_size` is ignored, so a wrong one does no harm.
    main = """
        int main() {
            emulation::Array<float> x(1001, 1, 2), y(x);
            int wrong = kf_scale(y, 1001, 0, nullptr);
            for (int i = 0; i < 1001; i++)
                wrong |= y[i] != 3 * x[i];
            return wrong;
        }"""
    emulator.run(source + main)


@pytest.mark.heavy
@pytest.mark.parametrize("use_shared", [0, 1])
def test_a_bare_kernels_launch_follows_its_knobs(project, emulator, use_shared):
    project.write("filter.cu", (REPOSITORY / "examples/tuning/src/filter_gpu.cu").read_text())
    knobs = {"block_size_x": 16, "block_size_y": 2, "tile_size_x": 3, "tile_size_y": 4}
    source = candidate(project, "sm_90", "filter_gpu", "knobs", use_shared=use_shared, **knobs)
    vet(project, "filter_gpu", source)
    main = """
        int main() {
            emulation::Array<float> image(33 * 114, 0, 1), weights(225, 0, 1), result(1900);
            int wrong = kf_filter_gpu(image, weights, result, 19, 100, nullptr);
            for (int at = 0; at < 1900; at++) {
                double sum = 0;
                for (int k = 0; k < 225; k++)
                    sum += weights[k] * image[(at / 100 + k / 15) * 114 + at % 100 + k % 15];
                wrong |= !(fabs(result[at] - sum) < 1e-3);
            }
            return wrong;
        }"""
    emulator.run(source + main)


@pytest.mark.gpu
def test_knobs_are_searched_on_a_gpu(project):
    project.write("scale.cu", SCALE)
    project.edit("scale.cu", "n=1001", "n=1<<24")
    project.configure(arch="native", recipes="off", rewrites="off")
    row = project.kernels()["scale"]
    assert (row["outcome"], row["trials"]) == ("tuned", 4)
