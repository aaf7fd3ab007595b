"""Separate programs link what kforge emits for the CPU. Each winner signs its work in y[0]."""

import platform
import shutil

import pytest
from emitted import MAKEFILE, file_times, plant

REFERENCE = """
    // @kforge scale
    //   in x[rows][cols]
    //   out y[rows][cols]
    //   shape rows=4 cols=64 alpha=0.1 hop=0
    //   shape rows=2 cols=64 alpha=0.1 hop=0
    //   shape rows=1 cols=64 alpha=0.1 hop=0
    //   vary cols=16..128
    //   require cols % 16 == 0
    //   fixed alpha
    static void scale(const float *x, float *y, int rows, int cols, float alpha, int hop)
    {
        for (int i = 0; x && i < rows * cols; i++)
            y[i] = alpha * x[i];
    }
"""

WINNER = """
    int kf_scale_cpu(const float *x, float *y, int rows, int cols, float alpha, int decline)
    {
        if (decline)
            return -1;
    #pragma omp parallel num_threads(1)
        y[0] = SIGNATURE;
        return 0;
    }
"""

MAIN = """
    #include "kforge_kernels.h"

    #include <stdio.h>
    #include <stdlib.h>

    /* ROWS COLS ALPHA DECLINE X Y; the last two are places in one pool, and X may be -1. */
    int main(int argc, char **argv)
    {
        float *pool = (float *)aligned_alloc(64, 8192 * sizeof *pool);
        for (int i = 0; i < 8192; i++)
            pool[i] = 10;
        float *x = atoi(argv[5]) < 0 ? NULL : pool + atoi(argv[5]), *y = pool + atoi(argv[6]);
        int status = kf_scale_cpu(x, y, atoi(argv[1]), atoi(argv[2]), (float)atof(argv[3]),
                                  atoi(argv[4]));
        printf("%g", y[0]);
        return status || argc != 7;
    }
"""

TUNED = {"rows": 4, "cols": 64, "alpha": 0.1, "decline": 0, "x": 0, "y": 4096}


def winner(signature):
    return WINNER.replace("SIGNATURE", str(signature))


def prepare(project):
    project.configure(miss="reference")
    project.write("scale.c", REFERENCE)
    project.write("main.c", MAIN)
    project.write("Makefile", MAKEFILE)
    plant(project, "cpu", "scale", winner(401), winner(201), "")
    return project


def call(project, program="./from_c", trace="1", **changes):
    return project.shell(program, *(TUNED | changes).values(), env={"KFORGE_TRACE": trace})


@pytest.fixture(scope="module")
def linked(new_project):
    project = prepare(new_project())
    project.run("--lib")
    project.shell("make", "from_c")
    return project


@pytest.mark.parametrize(
    ("changes", "result"),
    [
        ({}, "401"),
        ({"rows": 2}, "201"),
        ({"cols": 16}, "401"),
        ({"cols": 128}, "401"),
        ({"y": 256}, "401"),
        ({"x": 256, "y": 0}, "401"),
    ],
)
def test_a_tested_call_takes_its_winner(linked, changes, result):
    done = call(linked, **changes)
    assert done.out == result
    assert done.err.startswith("kforge: kf_scale_cpu: winner: tuned for ")
    assert f" at rows={changes.get('rows', 4)} cols=64" in done.err


@pytest.mark.parametrize(
    ("changes", "result", "why"),
    [
        ({"rows": 3}, "1", "rows is not 4; rows is not 2"),
        ({"rows": 1}, "1", "nothing faster was found"),
        ({"cols": 144}, "1", "cols is outside 16..128"),
        ({"cols": -16}, "10", "cols is outside 16..128"),
        ({"cols": 20}, "1", "cols % 16 == 0 does not hold"),
        ({"alpha": 0.5}, "5", "alpha is not 0.1"),
        ({"x": 1}, "1", "x is not aligned to 16 bytes"),
        ({"y": 4098}, "1", "y is not aligned to 16 bytes"),
        ({"x": -1}, "10", "x is null"),
        ({"y": 0}, "1", "y overlaps another buffer"),
        ({"y": 252}, "1", "y overlaps another buffer"),
        ({"x": 252, "y": 0}, "1", "y overlaps another buffer"),
        ({"y": 256, "cols": 80}, "1", "y overlaps another buffer"),
        ({"decline": 1}, "1", "declined the call"),
    ],
)
def test_any_other_call_takes_the_reference(linked, changes, result, why):
    done = call(linked, **changes)
    assert done.out == result
    assert done.err.startswith("kforge: kf_scale_cpu: reference: ")
    assert why in done.err
    assert done.err.count("\n") == 1


@pytest.mark.parametrize("trace", ["", "0"])
def test_the_trace_is_off_unless_asked_for(linked, trace):
    assert call(linked, trace=trace).err == call(linked, trace=trace, rows=3).err == ""


def test_a_cxx_program_links_too(linked):
    linked.shell("make", "from_cxx")
    assert call(linked, "./from_cxx").out == "401"


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_the_sources_draw_no_warning(linked, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is absent")
    sources = sorted(linked.out.glob("*.c"))
    assert len(sources) == 5
    linked.shell(compiler, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *sources)


def test_only_what_is_stale_is_compiled(project):
    prepare(project).run("--lib")
    before = file_times(project)
    project.run("--lib")
    project.run()
    assert file_times(project) == before

    plant(project, "cpu", "scale", winner(402), winner(201), "")
    project.run("--lib")
    after = file_times(project)
    objects = [name for name in after if name.endswith(".o") and after[name] != before.get(name)]
    assert len(objects) == 1
    assert len(after) == len(before)
    project.shell("make", "from_c")
    assert call(project).out == "402"


def test_a_library_of_older_sources_does_not_stay(project):
    prepare(project).run("--lib")
    library = project.out / "libkforge_kernels.a"
    whole = library.read_bytes()
    library.write_bytes(whole[:100])
    project.run("--lib")
    assert library.read_bytes() == whole

    project.edit("scale.c", "alpha * x[i]", "alpha + x[i]")
    project.run()
    assert not library.exists()


def test_a_compile_error_is_shown(project):
    prepare(project).run("--lib")
    plant(project, "cpu", "scale", winner("undeclared_name"), "", "")
    assert "undeclared_name" in project.run("--lib", status=1).err
    assert not (project.out / "libkforge_kernels.a").exists()


def test_another_folder_gets_the_same_bytes(linked, project):
    prepare(project).run("--lib")
    for path in linked.out.iterdir():
        if path.is_file():
            assert path.read_bytes() == (project.out / path.name).read_bytes(), path.name


def test_make_works_in_an_awkward_path(project):
    out = "my  #1 $x (it's)/out"
    prepare(project).run("--lib", "--out", out)
    escaped = out.replace(" ", r"\ ").replace("#", r"\#").replace("$", "$$")
    project.edit("Makefile", "build/kforge", escaped)
    project.shell("make", "from_c")
    assert call(project).out == "401"
    project.shell("make", "--question", "from_c")


# Flags are part of the key, so nothing is planted here and the reference serves.
FLAGS = '-DTEXT="a#b$c;d" -Iinclude'
FLAGGED = """
    #include <number.h>
    // @kforge size
    //   out y[1]
    void size(int *y) { *y = NUMBER + sizeof TEXT; }
"""
FLAGGED_MAIN = """
    #include "kforge_kernels.h"
    int main(void) { int y; return kf_size_cpu(&y) || y != 108; }
"""


@pytest.fixture
def flagged(project):
    other = "aarch64" if platform.machine() == "x86_64" else "x86-64-v3"
    project.configure(arch=f"cpu {other}", miss="reference")
    project.write("include/number.h", "#define NUMBER 100\n")
    project.write("size.c", FLAGGED)
    project.write("main.c", FLAGGED_MAIN)
    project.run("--lib", "--flags", FLAGS, "--out", "build/the out")
    return project


def test_make_can_compile_the_sources_itself(flagged):
    flagged.write(
        "Makefile",
        """
        include build/the\\ out/kforge.mk
        names := $(patsubst out/%,%,$(filter out/%,$(KFORGE_EMITTED)))
        main: main.c $(names:=.o)
        \t$(CC) $(KFORGE_CPPFLAGS) -o $@ $^ $(KFORGE_LDLIBS)
        %.o:
        \t$(CC) $(KFORGE_FLAGS_$*) -c -o $@ 'build/the out/$*'
        """,
    )
    flagged.shell("make")
    assert len(list(flagged.root.glob("*.o"))) == 3
    flagged.shell("./main")


def test_cmake_takes_the_library_or_the_sources(flagged):
    if not shutil.which("cmake"):
        pytest.skip("cmake is absent")
    flagged.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.18)
        project(user C)
        include("build/the out/kforge.cmake")
        include_directories("${KFORGE_INCLUDE_DIR}")
        add_executable(library main.c)
        target_link_libraries(library "${KFORGE_LIB}" ${KFORGE_LDLIBS})
        add_executable(sources main.c ${KFORGE_EMITTED})
        target_link_libraries(sources ${KFORGE_LDLIBS})
        """,
    )
    flagged.shell("cmake", "-B", "build/cmake")
    flagged.shell("cmake", "--build", "build/cmake")
    flagged.shell("build/cmake/library")
    flagged.shell("build/cmake/sources")
