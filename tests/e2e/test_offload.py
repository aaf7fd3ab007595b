"""Plain C as CUDA."""

import shutil

import pytest
from candidates import candidate, vet
from plain_loops import CASES, Case, comparison, reference_object, write
from project import REPOSITORY

SCIENCE = sorted((REPOSITORY / "examples/science/src").glob("*.c"))
PLANS = {"alone": "offload", "rewritten": "tally lanes unroll"}
PARALLEL = "\n#pragma omp parallel for"
EACH = "\nfor (int i = 1; i < n * m; i++)"

REFUSED = {
    "recurrence": f"{EACH} y[i] += y[i - 1];",
    "scatter": f"{EACH} y[k[i]] = x[i];",
    "last_value": f"float t = 0;{PARALLEL} lastprivate(t){EACH} t = x[i]; *y = t;",
    "thread_numbers": f"{PARALLEL}{EACH} y[i] = omp_get_thread_num();",
    "one_thread": f"omp_set_num_threads(1);{PARALLEL}{EACH} y[k[i]] = x[i];",
    "critical": f"{PARALLEL}{EACH}\n#pragma omp critical\nif (x[i] > *y) *y = x[i];",
    "long_double": f"{PARALLEL}{EACH} y[i] = (long double)x[i] / 3;",
    "convergence": f"while (*y < 9) {{{PARALLEL}{EACH} y[i - 1]++; }}",
    "regions_workspace": "\n#pragma omp parallel\n{ float *work = malloc(8);\n#pragma omp for"
    f"{EACH} {{ float *t = work + 1; *t = x[i]; y[i] = *t; }} free(work); }}",
    "atomic_fraction": f"{PARALLEL}{EACH}\n#pragma omp atomic\nh[k[i]] -= 0.5f;",
    "saturation": f"{PARALLEL}{EACH}\n#pragma omp critical\nh[k[i]] += h[k[i]] < 255;",
    "private_by_default": f"float t[1] = {{0}};{PARALLEL} default(firstprivate){EACH}"
    "{ t[0] = x[i]; y[i] = t[0]; }",
    "threadprivate": "static float t[1];\n#pragma omp threadprivate(t)\n*y = 0;"
    f"{PARALLEL}{EACH} {{ t[0] = x[i]; y[i] = t[0]; }}",
    "mostly_serial": f"{PARALLEL}{EACH} y[i] = x[i];{EACH} y[i] += y[i - 1];",
    "regions_array": "\n#pragma omp parallel\n{ float t[1];\n#pragma omp for"
    f"{EACH} {{ t[0] = x[i]; y[i] = t[0]; }} }}",
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_threads_cannot_share_is_left_on_the_host(project, name):
    write(project, name, Case(REFUSED[name]))
    assert not candidate(project, "sm_90", name, "offload")


def test_a_guard_in_a_helper_is_not_lost(project):
    helper = "static int take(int *h) {\n#pragma omp atomic\n++*h;\nreturn 1; }"
    write(project, "f", Case(f"{PARALLEL}{EACH} y[i] = 2 * take(h);", above=helper))
    assert not candidate(project, "sm_90", "f", "offload")
    project.edit("f.c", "2 * take", "take")
    assert "atomicAdd(" in candidate(project, "sm_90", "f", "offload")


@pytest.mark.parametrize(
    ("clause", "guard"), [("", "#pragma omp atomic"), ("reduction(+ : h[:16])", "")]
)
def test_a_shared_total_stays_out_of_registers(project, clause, guard):
    body = f"""{PARALLEL} {clause}
        for (int i = 0; i < n; i++) {{
            const int group = k[i];
            for (int j = 0; j < m; j++)
                {guard}
                h[group] += k[i * m + j];
        }}"""
    write(project, "f", Case(body))
    assert "atomicAdd(&h[group]" in candidate(project, "sm_90", "f", "offload")
    assert "h_value" not in candidate(project, "x86-64", "f", "threads")


@pytest.mark.parametrize("place", ["calloc(8, sizeof(int))", "h + 8"])
def test_a_reduction_through_a_local_pointer_is_atomic(project, place):
    loop = f"{PARALLEL} reduction(+ : bins[:8]){EACH} bins[k[i] / 2]++;"
    write(project, "f", Case(f"int *bins = (int *)({place});{loop} *y = bins[1];"))
    assert "atomicAdd(&bins[" in candidate(project, "sm_90", "f", "offload")
    assert "omp atomic" in candidate(project, "x86-64", "f", "threads")


def test_threads_go_along_the_loop_that_walks_memory(project):
    columns = "\nfor (int j = 0; j < m; j++) for (int i = 0; i < n; i++) y[i * m + j]++;"
    write(project, "f", Case(PARALLEL + columns))
    source = candidate(project, "sm_90", "f", "offload")
    assert "int j = blockIdx.x * blockDim.x + threadIdx.x;" in source
    assert "int i = blockIdx.y * blockDim.y + threadIdx.y;" in source


@pytest.mark.heavy
@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("name", CASES)
def test_kernels_give_the_references_results(project, emulator, name, plan):
    write(project, name, CASES[name])
    source = candidate(project, "sm_90", name, PLANS[plan])
    assert "__global__" in source
    link = f"-Wl,{reference_object(project, name)},-lgomp"
    emulator.run(source + comparison(name, CASES[name], gpu=True), flags=(link,))


@pytest.mark.architectures
@pytest.mark.usefixtures("nvcc")
@pytest.mark.parametrize("name", [*CASES, *(path.stem for path in SCIENCE)])
@pytest.mark.parametrize("plan", PLANS)
def test_kernels_pass_the_checks_that_need_no_gpu(project, name, plan):
    if name in CASES:
        write(project, name, CASES[name])
    else:
        shutil.copy(REPOSITORY / f"examples/science/src/{name}.c", project.root)
    vet(project, name, candidate(project, "sm_90", name, PLANS[plan]))


@pytest.mark.gpu
@pytest.mark.parametrize("path", SCIENCE, ids=lambda path: path.stem)
def test_plain_c_ends_as_a_gpu_kernel(project, path):
    shutil.copy(path, project.root)
    project.configure(arch="native", flags="-fopenmp", libs="-lm", recipes="off", max_time="10s")
    assert project.kernels()[path.stem]["outcome"] == "tuned"


@pytest.mark.architectures
@pytest.mark.usefixtures("nvcc")
def test_cxx_keeps_its_overloads_and_c_its_structs_and_void_pointers(project):
    project.write(
        "clamp.cpp",
        """
        #include <algorithm>
        #include <cmath>
        template <typename T> static T twice(T v) { return v + v; }
        // @kforge clamp inout y[n] shape n=9999
        void clamp(float *y, int n)
        {
            for (int i = 0; i < n; i++)
                y[i] = std::min(twice(std::exp(y[i])), 2.f);
        }""",
    )
    project.write(
        "move.c",
        """
        typedef struct { float x, y; } point;
        // @kforge move inout points[n] as float in data[n] as float shape n=9999
        void move(point *restrict points, const void *data, long n)
        {
            const float *steps = data;
            for (register long i = 0; i < n; i++)
                points[i].x += steps[i] * points[i].y;
        }""",
    )
    for name in ("clamp", "move"):
        source = candidate(project, "sm_90", name, "offload")
        assert "(double)" not in source
        vet(project, name, source)
