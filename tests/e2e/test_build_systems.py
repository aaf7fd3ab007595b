"""The tutorial's files for Make, CMake and Meson, as kernels come and change."""

import os
import re
import subprocess

import pytest
from builds import SYSTEMS, Build, adder, on_path, spaced
from project import REPOSITORY, TIMEOUT

CALLER = """
    #include "kforge_kernels.h"
    #include <stdio.h>
    int main(void) { int y = 0; kf_one_cpu(&y); printf("%d", y); }
"""

# Needs the C++ runtime, which the link line did not have when it was configured.
LATER = """
    #include <string>
    // @kforge later
    //   out y[1]
    void later(int *y) { *y = std::stoi(std::string(40, '0') + "7"); }
"""


@pytest.fixture
def project(project):
    on_path(spaced(project)).configure(miss="reference")
    return project


def each_system(*quick):
    return [pytest.param(s, marks=() if s in quick else pytest.mark.heavy) for s in SYSTEMS]


@pytest.mark.parametrize("system", each_system("make", "ninja"))
def test_a_build_follows_the_kernels_and_is_otherwise_idle(project, system):
    project.write("one.c", adder("one", 1))
    project.write("main.c", CALLER)
    build = Build(project, system)
    assert build.run() == "1"

    before = build.products()
    assert "outcome" not in build.make()
    assert build.products() == before

    project.write("one.c", adder("one", 2))
    assert build.run() == "2"
    ours = [name for name in before if name.endswith("main.c.o")]
    assert all(build.products()[name] == before[name] for name in ours)

    project.write("new folder/later.cpp", LATER)
    project.edit("main.c", "kf_one_cpu", "kf_later_cpu")
    assert build.run() == "7"


@pytest.mark.heavy
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_bad_annotation_stops_the_build(project, system):
    project.write("one.c", adder("one", 1))
    project.write("main.c", CALLER)
    build = Build(project, system)
    build.make()
    project.edit("one.c", "inout y", "inout z")
    with pytest.raises(AssertionError, match=r"one\.c:2:\d+: error"):
        build.make()


@pytest.mark.heavy
def test_the_quickstart_builds_for_two_gpus_from_the_shipped_cache(project, nvcc):
    project.env["KFORGE_MISS"] = "reference"
    project.shell("cmake", "-S", REPOSITORY / "examples/quickstart", "-B", "b")
    table = project.shell("cmake", "--build", "b", "-j2").out
    assert re.search(r"softmax +sm_80 +reference.*\nsoftmax +sm_90 +cached", table)
    assert "right" in project.shell("b/quickstart").out


def test_make_passes_options_on_and_cleans(project):
    project.write("sub/one.c", adder("one", 1))
    project.write("main.c", CALLER)
    project.write(
        "Makefile",
        """
        include $(shell kforge makefile -C sub --out 'my $$x/out' --flags -DNAME='"a b"')
        app: main.c $(KFORGE_LIB)
        \t$(CC) $(KFORGE_CPPFLAGS) -o $@ main.c $(KFORGE_LIB) $(KFORGE_LDLIBS)
        clean:
        \trm -rf app sub/my*
        """,
    )
    assert "outcome" not in project.shell("make", "clean").out
    project.shell("make", "clean", "app")
    assert project.shell("./app").out == "1"
    assert '-DNAME="a b"' in (project.root / "sub/my $x/out/kforge.mk").read_text()
    project.shell("make", "--question")

    project.configure(arch="z80")
    with pytest.raises(AssertionError, match="(?s)is no architecture.*kforge-makefile-failed"):
        project.shell("make")


def test_a_folder_that_make_cannot_name_is_refused(project):
    assert "for its '%'" in project.run("makefile", "--out", "100%", status=2).err


def test_gpu_arch_replaces_only_the_gpus(project):
    project.write("one.c", adder("one", 1))
    project.configure(arch="aarch64 native sm_70")
    rows = project.run("status", "--json", "--gpu-arch", "sm_80,sm_90").json()["kernels"]
    assert [row["arch"] for row in rows] == ["aarch64", "sm_80", "sm_90"]
    assert "list only sm_NN" in project.run("--gpu-arch", "cpu", status=2).err
    assert "letters, digits" in project.run("--namespace", "a-b", status=2).err


TWO_PROJECTS = {
    "make": """
        include $(shell kforge makefile -C left)
        LEFT := $(KFORGE_LIB) $(KFORGE_LDLIBS)
        include $(shell kforge makefile -C right)
        app: main.c $(firstword $(LEFT)) $(KFORGE_LIB)
        \t$(CC) -o $@ main.c $(LEFT) $(KFORGE_LIB) $(KFORGE_LDLIBS)
    """,
    "ninja": """
        cmake_minimum_required(VERSION 3.18)
        project(app C)
        find_package(kforge 0.1 REQUIRED)
        kforge_add_kernels(left ROOT left ARCH cpu)
        kforge_add_kernels(right ROOT right OPTIONS --miss reference)
        add_executable(app main.c)
        target_link_libraries(app PRIVATE left right left)
    """,
}


@pytest.mark.parametrize("system", ["make", pytest.param("ninja", marks=pytest.mark.heavy)])
def test_two_projects_link_and_a_clash_is_an_error(project, system):
    for side, number in (("left", 1), ("right", 2)):
        project.write(f"{side}/kforge.conf", "arch = cpu\nmiss = reference\n")
        project.write(f"{side}/kernels.c", adder("same", 5) + adder("one", number))
    out = "/build/kforge" if system == "make" else ""
    project.write(
        "main.c",
        f"""
        #include "left{out}/kforge_kernels.h"
        #include "right{out}/kforge_kernels.h"
        #include <stdio.h>
        int main(void) {{ int y = 0; kf_one_cpu(&y); kf_one_cpu(&y); printf("%d", y); }}
        """,
    )
    build = Build(project, system, TWO_PROJECTS[system])
    with pytest.raises(AssertionError, match="kf_one_cpu is in two kforge projects") as failure:
        build.make()
    assert "kf_same_cpu is in two" not in str(failure.value)

    project.write("right/kforge.conf", "arch = cpu\nmiss = reference\nnamespace = right\n")
    project.edit("main.c", "kf_one_cpu(&y); printf", "kf_right_one_cpu(&y); printf")
    assert build.run() == "3"


# Notes an overlap, and gives one a chance to happen: PATIENCE hundredths of a second.
WATCHED_CC = """#!/bin/sh
case "$*" in *.cpu.c*|*.ref.c*) ;; *) exec cc "$@" ;; esac
mkdir "$HOME/busy" 2>/dev/null || { touch "$HOME/overlap"; exec cc "$@"; }
for _ in $(seq "$PATIENCE"); do [ -e "$HOME/overlap" ] && break; sleep 0.01; done
rmdir "$HOME/busy"
exec cc "$@"
"""


@pytest.fixture
def overlap(project):
    """A file that exists once kforge has run two compilers at once."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("kforge runs one compiler for each core, and there is one")
    project.write("one.c", adder("one", 1))
    project.write("main.c", CALLER)
    compiler = project.write("watched", WATCHED_CC)
    compiler.chmod(0o755)
    project.env["CC"] = str(compiler.rename(project.home / "cc"))
    return project.home / "overlap"


@pytest.mark.parametrize("tokens", [b"", b"x"])
@pytest.mark.parametrize("form", ["pipe", "fifo"])
def test_a_second_compiler_needs_a_token_and_returns_it(project, overlap, form, tokens):
    fifo = project.root / "job server"
    os.mkfifo(fifo)
    reader, writer = (os.open(fifo, mode) for mode in (os.O_RDWR, os.O_WRONLY))
    os.write(writer, tokens)
    address = f"{reader},{writer}" if form == "pipe" else "fifo:" + str(fifo).replace(" ", r"\ ")
    subprocess.run(
        [project.program, "--lib"],
        cwd=project.root,
        env=project.env
        | {
            "MAKEFLAGS": f"k -j8 --jobserver-auth={address} -- X=1 -j1",
            "PATIENCE": "3000" if tokens else "10",
        },
        pass_fds=(reader, writer) if form == "pipe" else (),
        check=True,
        timeout=TIMEOUT,
    )
    assert overlap.exists() == bool(tokens)
    assert os.get_blocking(reader)
    os.write(writer, b".")
    assert os.read(reader, 10) == tokens + b"."
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("flags", ["-j1", "-j8 --jobserver-auth=3,4", "--jobserver-auth=0,1"])
def test_without_access_to_the_jobserver_one_compiler_runs(project, overlap, flags):
    project.run("--lib", env={"MAKEFLAGS": flags, "PATIENCE": "10"})
    assert not overlap.exists()


@pytest.mark.parametrize("system", ["make", pytest.param("makefiles", marks=pytest.mark.heavy)])
def test_the_real_make_lends_its_jobs(project, overlap, system):
    project.env["PATIENCE"] = "3000"
    assert "jobserver" not in Build(project, system).make()
    assert overlap.exists()
