"""A reference that cannot be judged against is refused, at the annotation line to look at."""

import re

import pytest
from trials import judge

CANDIDATE = "int kf_k_cpu(const float *x, float *y, int n) { return 0; }"
LINES = {"@kforge": 2, "x": 3, "y": 4, "shape": 5, "extra": 6}


def annotated(body, shape="n=100", extra="hint none", scalars=""):
    return f"""
        #include <math.h>
        // @kforge k
        //   in    x[n]
        //   out   y[n]
        //   shape {shape}
        //   {extra}
        void k(const float *x, float *y, int n{scalars})
        {{
            for (int i = 0; i < n; i++) {{
                {body}
            }}
        }}
    """


REFUSED = {
    "zeros": (annotated("y[i] = 0 * x[i];"), "y", "zeros, or no change, would pass for y"),
    "constant": (annotated("y[i] = 3;"), "y", "one constant would pass.*fill it outside"),
    "copy": (annotated("y[i] = x[i];"), "y", "a copy of an input would pass"),
    "nan": (annotated("y[i] = sqrtf(-1 - x[i] * x[i]);"), "y", "only NaN or infinity"),
    "nothing": (annotated(""), "y", "writes nothing to y"),
    "loose": (annotated("y[i] = 2 * x[i];", extra="tolerance 0.9"), "y", "check the tolerance"),
    "adds_to_out": (annotated("y[i] += x[i];"), "y", "make it `inout`"),
    "maximum_with_out": (
        annotated("y[i] = y[i] > x[i] ? y[i] : x[i];"),
        "y",
        "does not agree with itself",
    ),
    "reads_past": (annotated("y[i] = x[i + 1];"), "x", "element 100 of x, which has 100"),
    "writes_past": (annotated("y[2 * i] = -x[i];"), "y", "element 100 of y"),
    "writes_input": (annotated("y[i] = ((float *)x)[i]++;"), "x", "check the role of x"),
    "hangs": (annotated("for (;;) {}"), "shape", "raise trial_time"),
    "too_large": (
        annotated("y[i] = -x[i];", "n=1 m=1000000000000", scalars=", long m").replace("[n]", "[m]"),
        "shape",
        "the buffers take 7.28 TiB",
    ),
    "varies_too_far": (
        annotated("y[i] = -x[i];", "n=1 m=9", "vary m=1..1000000000000", ", long m").replace(
            "[n]", "[m]"
        ),
        "extra",
        "lower this bound",
    ),
    "fails_when_varied": (
        annotated("y[i] = x[i] * (50 / (n - 1));", "n=20", "vary n=1..40"),
        "extra",
        "at n=1.*narrow `vary`",
    ),
    "scalar_is_not_free": (
        annotated("y[i] = -x[i + skip];", "n=100 skip=0", scalars=", int skip"),
        "shape",
        "add 'fixed skip'",
    ),
    "needs_a_library": (
        annotated("float elsewhere(float); y[i] = elsewhere(x[i]);"),
        "@kforge",
        "does not link; define what it calls in its file",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(project, name):
    source, line, message = REFUSED[name]
    project.write("k.c", source)
    project.write("try/candidate.c", CANDIDATE)
    flags = ["--trial-time", 1] if name == "hangs" else []
    error = project.run("try", "k", "try/candidate.c", *flags, status=2).err
    assert re.search(rf"k\.c:{LINES[line]}:\d+: error: .*{message}", error), error


def test_a_compile_error_names_the_users_own_line(project):
    project.write("k.c", annotated("y[i] = oops;"))
    project.write("try/candidate.c", CANDIDATE)
    assert "/k.c:10:" in project.run("try", "k", "try/candidate.c", status=2).err


def test_partly_finite_results_must_match_in_place(project):
    project.write("k.c", annotated("y[i] = logf(x[i]);"))
    loop = "#include <math.h>\nint kf_k_cpu(const float *x, float *y, int n)\n"
    loop += "{ while (n--) y[n] = log(%s); return 0; }"
    verdicts = judge(project, "cpu", "k", {"same": loop % "x[n]", "tidy": loop % "fabs(x[n])"})
    assert verdicts["same"]["outcome"] == "passed"
    assert verdicts["tidy"]["check"] == "finite"


def test_an_overflowing_reference_does_not_reject_a_stable_kernel(project):
    project.write("k.c", annotated("y[i] = expf(x[i]) / (1 + expf(x[i]));"))
    stable = "#include <math.h>\nint kf_k_cpu(const float *x, float *y, int n)\n"
    stable += "{ while (n--) y[n] = 1 / (1 + expf(-x[n])); return 0; }"
    verdict = judge(project, "cpu", "k", {"stable": stable})["stable"]
    assert verdict["outcome"] == "passed"
    assert "no finite result on huge values" in verdict["evidence"]


CONTRACTS = {
    "tolerance": ("tolerance 1e-3", "y[n] = -x[n] * 1.0005f;", "y[n] = -x[n] * 1.002f;"),
    "zero_tolerance": ("tolerance 0", "y[n] = -x[n];", "y[n] = -x[n] * 1.0000002f;"),
    "require": (
        "vary n=1..400\n//   require n % 4 == 0",
        "y[n] = all % 4 ? 0 : -x[n];",
        "y[n] = all % 8 == 0 ? 0 : -x[n];",
    ),
    "bf16": ("precision bf16", "y[n] = -x[n] * 1.005f;", "y[n] = -x[n] * 1.02f;"),
}


@pytest.mark.parametrize("name", CONTRACTS)
def test_the_contract_sets_the_limit(project, name):
    extra, inside, outside = CONTRACTS[name]
    project.write("k.c", annotated("y[i] = -x[i];", extra=extra))
    loop = "int kf_k_cpu(const float *x, float *y, int n) { int all = n; while (n--) %s return 0; }"
    verdicts = judge(project, "cpu", "k", {"inside": loop % inside, "outside": loop % outside})
    assert verdicts["inside"]["outcome"] == "passed", verdicts["inside"]
    assert verdicts["outside"]["outcome"] == "wrong"


def test_a_range_is_a_promise_that_includes_its_ends(project):
    project.write(
        "k.c", annotated("y[i] = x[i] < 2 ? -x[i] : 7;").replace("x[n]", "x[n] range 1..2")
    )
    loop = "int kf_k_cpu(const float *x, float *y, int n) { while (n--) y[n] = %s; return 0; }"
    sources = {
        "inside": loop % "x[n] == 2 ? 7 : -__builtin_fabsf(x[n])",
        "open_end": loop % "-x[n]",
    }
    verdicts = judge(project, "cpu", "k", sources)
    assert verdicts["inside"]["outcome"] == "passed"
    assert verdicts["open_end"]["outcome"] == "wrong"


def test_an_inputs_function_makes_the_data(project):
    project.write(
        "k.c",
        """
        static void sorted(int *keys, int *runs, int n, unsigned seed)
        {
            for (int i = 0, key = 0; i < n; i++)
                keys[i] = key += (seed = seed * 1664525 + 1013904223) >> 31;
        }

        // @kforge k
        //   in     keys[n]
        //   out    runs[1]
        //   shape  n=500
        //   inputs sorted
        void k(const int *keys, int *runs, int n)
        {
            *runs = 1;
            for (int i = 1; i < n; i++)
                *runs += keys[i] != keys[i - 1];
        }
        """,
    )
    ends = "int kf_k_cpu(const int *keys, int *runs, int n) { *runs = keys[n - 1] %s; return 0; }"
    verdicts = judge(project, "cpu", "k", {"right": ends % "- keys[0] + 1", "wrong": ends % "+ 1"})
    assert verdicts["right"]["outcome"] == "passed"
    assert verdicts["wrong"]["check"] in ("exact", "timed")
    assert "what sorted gives" in verdicts["wrong"]["evidence"]


GPU_REFERENCE = """
    __global__ void cells(const float *x, float *y, int n)
    {{
        int i = threadIdx.x;
        {body}
    }}
    // @kforge k
    //   in    x[n]
    //   out   y[n]
    //   shape n=100
    void k(const float *x, float *y, int n, cudaStream_t stream)
    {{
        cells<<<1, n, 0, stream>>>(x, y, n);
    }}
"""


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("body", "message"),
    [("y[i] = 0;", r":8:.*zeros"), ("y[i] = x[i + 1];", r":7:.*check the extents.* of x")],
)
def test_refused_on_a_gpu(project, body, message):
    project.write("k.cu", GPU_REFERENCE.format(body=body))
    project.write("try/c.cu", "int kf_k(const float *, float *, int, cudaStream_t) { return 0; }")
    error = project.run("try", "k", "try/c.cu", "--arch", "native", status=2).err
    assert re.search(message, error), error


@pytest.mark.gpu
def test_plain_code_is_a_reference_for_a_gpu(project):
    project.write("k.c", annotated("y[i] = x[i] * x[i];"))
    project.configure(arch="native")
    source = """
        static __global__ void cells(const float *x, float *y)
        {
            y[threadIdx.x] = x[threadIdx.x] %s x[threadIdx.x];
        }
        int kf_k(const float *x, float *y, int n, cudaStream_t stream)
        {
            cells<<<1, n, 0, stream>>>(x, y);
            return 0;
        }
    """
    verdicts = judge(
        project, "cuda", "k", {"right": source % "*", "wrong": source % "+"}, "--quick"
    )
    assert (verdicts["right"]["outcome"], verdicts["wrong"]["outcome"]) == ("passed", "wrong")
