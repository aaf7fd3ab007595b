"""Rewrites of plain C for the CPU."""

import pytest
from candidates import candidate
from plain_loops import CASES, Case, comparison, reference_object, write

PLANS = ["constants", "strips threads vectors maths", "tiles threads", "threads vectors"]
COLUMNS = "\nfor (int j = 0; j < m; j++) for (int i = 0; i < n; i++) "
HEAVY_SUM = """
    float sum = 0;
    for (int i = 0; i < n * m; i++)
        sum += sinf(x[i]);
    *y = sum;"""

# Counts the threads that are ever in the kernel's loop at once, through the function that it calls.
CALLERS = r"""
    #include <omp.h>
    #include <pthread.h>
    #include <stdio.h>
    int kf_f_cpu(const float *, const int *, float *, int *, int, int);
    static float x[9975];
    static _Thread_local int role;
    static int largest_team;
    static pthread_barrier_t inside, done;

    float sinf(float v)
    {
        if (role == 1) {
            role = 0;
            pthread_barrier_wait(&inside);
            pthread_barrier_wait(&done);
        }
        if (role == 2 && omp_get_num_threads() > largest_team)
            largest_team = omp_get_num_threads();
        return v;
    }

    static void *call(void *wanted)
    {
        float y;
        role = *(int *)wanted;
        kf_f_cpu(x, NULL, &y, NULL, 75, 133);
        return NULL;
    }

    static void report(void)
    {
        largest_team = 0;
        call(&(int){2});
        printf("%d ", largest_team);
    }

    int main(void)
    {
        report();
    #pragma omp parallel num_threads(2)
    #pragma omp master
        report();

        pthread_t other;
        pthread_barrier_init(&inside, NULL, 2);
        pthread_barrier_init(&done, NULL, 2);
        pthread_create(&other, NULL, call, &(int){1});
        pthread_barrier_wait(&inside);
        report();
        pthread_barrier_wait(&done);
        pthread_join(other, NULL);
        report();
    }
"""


def rewritten(project, plan, body, **case):
    write(project, "f", Case(body, **case))
    return candidate(project, "x86-64-v3", "f", plan)


def test_loops_change_places_only_if_their_rounds_are_independent(project):
    source = rewritten(project, "order", COLUMNS + "y[i * m + j] += x[i * m + j];")
    assert source.index("i < n") < source.index("j < m")
    source = rewritten(project, "order", COLUMNS + "y[i * m + j] += y[j];")
    assert source.index("i < n") > source.index("j < m")


def test_only_fixed_sizes_become_constants_and_aliases_are_not_restricted(project):
    source = rewritten(project, "constants", COLUMNS + "y[j]++;", lines="vary n=1..99;alias y=x")
    assert "const int m = 133;" in source
    assert "const int n" not in source
    assert "(const float *x, const int *__restrict__ k, float *y," in source


def test_a_deterministic_sum_gets_no_threads(project):
    assert "parallel for" in rewritten(project, "threads", HEAVY_SUM)
    assert "parallel for" not in rewritten(project, "threads", HEAVY_SUM, lines="deterministic")


def test_an_if_clause_promises_nothing_where_it_is_false(project):
    body = """
        #pragma omp parallel for if (m > 9)
        for (int i = 1; i < n * m; i++)
            y[i] += y[m > 9 ? i : i - 1];"""
    assert "parallel for" in rewritten(project, "threads", body)
    assert "parallel for" not in rewritten(project, "threads", body, lines="vary m=1..200")


@pytest.mark.parametrize("count", ["1", "m > 9 ? 4 : 1"])
def test_a_loop_that_may_be_held_to_one_thread_promises_nothing(project, count):
    body = """
        #pragma omp parallel for num_threads({})
        for (int i = 0; i < n * m; i++)
            y[k[i]] = sinf(x[i]);"""
    assert "parallel for" in rewritten(project, "threads", body.format(4))
    assert "parallel for" not in rewritten(project, "threads", body.format(count))


def test_a_helpers_restrict_ends_with_its_call(project):
    helper = """
        static void step(float *restrict to, const float *restrict from, int count)
        {
            for (int i = 0; i < count; i++)
                to[i] += from[i];
        }"""
    source = rewritten(project, "constants", "step(y + m, y, m); step(y, y + m, m);", above=helper)
    (local,) = [line for line in source.splitlines() if "to = y + m" in line]
    assert "restrict" not in local


@pytest.mark.parametrize(
    ("before", "above"),
    [
        ("view v = {y, m};", "at(v, i - 1, j)"),
        ("view v[] = {{y, m}};", "v[0].data[(i - 1) * m + j]"),
        ("const float *rows[] = {x, y + (i - 1) * m};", "rows[1][j]"),
        ("", "get(j % 2 ? x : y, (i - 1) * m + j)"),
    ],
)
def test_a_dependence_is_seen_through_other_names(project, before, above):
    helpers = """
        typedef struct { const float *data; int m; } view;
        static float at(view v, int i, int j) { return v.data[i * v.m + j]; }
        static float get(const float *values, int at) { return values[at]; }"""
    body = f"""
        for (int i = 1; i < n; i++) {{
            {before}
            for (int j = 0; j < m; j++)
                y[i * m + j] += sinf({above});
        }}"""
    assert "parallel for" not in rewritten(project, "threads", body, above=helpers)
    assert "parallel for" in rewritten(
        project, "threads", body.replace(above, "x[j]"), above=helpers
    )


def test_a_caller_that_is_parallel_keeps_its_cores(project):
    project.write("winner.c", rewritten(project, "threads", HEAVY_SUM))
    project.write("main.c", CALLERS)
    project.shell("gcc", "-w", "-fopenmp", "-fno-builtin", "winner.c", "main.c")
    nesting = {"OMP_NUM_THREADS": "3", "OMP_MAX_ACTIVE_LEVELS": "4"}
    assert project.shell("./a.out", env=nesting).out == "3 1 1 3 "


def test_a_search_speeds_up_a_kernel_that_no_recipe_knows(project):
    project.write(
        "waves.c",
        """
        // @kforge waves in x[300][512] range 0..1 out y[512]
        void waves(const float *x, float *y)
        {
            for (int j = 0; j < 512; j++) {
                y[j] = 0;
                for (int i = 0; i < 300; i++)
                    y[j] = y[j] / (1 + x[i * 512 + j]) + 1;
            }
        }""",
    )
    project.configure(rewrites="on", ideas=1, rounds=1, sweep=0)
    assert project.kernels()["waves"]["outcome"] == "tuned"
    assert "strip" in project.run("show", "waves").out


@pytest.mark.heavy
@pytest.mark.parametrize("name", CASES)
def test_results_stay_the_same(project, name):
    write(project, name, CASES[name])
    project.write("main.cpp", comparison(name, CASES[name], gpu=False))
    project.shell("g++", "-c", "main.cpp")
    reference = reference_object(project, name)
    sources = {
        candidate(project, "x86-64", name, plan, KF_STRIP=32, KF_TILE_ROWS=32) for plan in PLANS
    }
    for source in sources:
        project.write("winner.c", source)
        checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] * (
            "simd" not in source
        )
        flags = ["-std=gnu11", "-O3", "-fopenmp", "-fno-math-errno", f"-D{name}=rewritten", *checks]
        project.shell("gcc", *flags, "-c", "winner.c")
        project.shell("g++", "-fopenmp", *checks, "winner.o", "main.o", reference)
        project.shell("./a.out", env={"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"})
