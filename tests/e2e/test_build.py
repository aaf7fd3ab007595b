"""One real search on the CPU, and all that follows from it."""

import shutil

import pytest
from samples import MATMUL, SMALL_SEARCH, Compiler, snapshot

PROGRAM = """
#include "kforge_kernels.h"
#include <stdio.h>

static _Alignas(16) float a[32 * 32], b[32 * 32], c[32 * 32];

int main(void)
{
    for (int i = 0; i < 32 * 32; i++)
        a[i] = 2, b[i] = 3;
    for (int size = 32; size > 0; size -= 27) {
        int status = kf_matmul_cpu(a, b, c, size, size, size);
        printf("%d %g\\n", status, c[size * size - 1]);
    }
}
"""

MAKEFILE = """
include build/kforge/kforge.mk
program: main.c ; $(CC) $(KFORGE_CPPFLAGS) -o $@ $< $(KFORGE_LIB) $(KFORGE_LDLIBS)
"""


@pytest.fixture(scope="module")
def tuned(new_project):
    project = new_project()
    project.write("matmul.c", MATMUL)
    project.configure(**SMALL_SEARCH, remote="shared", push="yes")
    project.first = project.run("--json", "--lib")
    return project


def test_the_first_run_tunes(tuned):
    [row] = tuned.first.json()["kernels"]
    assert (row["name"], row["file"], row["outcome"]) == ("matmul", "matmul.c", "tuned")
    assert row["trials"] > 0 and row["speedup"] > 1


def test_a_log_gets_plain_lines_and_the_confinement(tuned):
    assert "searching (new)" in tuned.first.err
    assert "round 1, " in tuned.first.err
    assert "confinement: " in tuned.first.err
    assert "\033" not in tuned.first.err


def test_a_program_links_the_result(tuned):
    tuned.write("main.c", PROGRAM)
    tuned.write("Makefile", MAKEFILE)
    tuned.shell("make", "program")
    result = tuned.shell("./program", env={"KFORGE_TRACE": "1"})
    assert result.out == "0 192\n0 30\n"
    at_tuned_size, at_another = result.err.splitlines()
    assert "reference" not in at_tuned_size and "reference" in at_another


def test_a_second_run_judges_nothing_and_rewrites_nothing(tuned):
    before = snapshot(tuned.out), snapshot(tuned.root / "shared")
    row = tuned.kernels("--lib")["matmul"]
    assert (row["outcome"], row["trials"]) == ("cached", 0)
    assert (snapshot(tuned.out), snapshot(tuned.root / "shared")) == before


def test_it_ends_with_a_table_unless_quiet(tuned):
    headings, row = tuned.run("--lib").out.splitlines()
    assert headings.split() == ["kernel", "arch", "outcome", "time", "speed-up"]
    assert row.split()[::2][:2] == ["matmul", "cached"]
    quiet = tuned.run("-q", "--lib")
    assert quiet.out + quiet.err == ""


def test_status_flags_less_effort_and_changes_nothing(tuned):
    before = snapshot(tuned.cache)
    assert not tuned.kernels("status")["matmul"]["less_effort"]
    row = tuned.kernels("status", "--rounds", 3, "--max-time", "1h")["matmul"]
    assert row["outcome"] == "cached" and row["less_effort"]
    assert "rounds 1 < 3, max_time 60s < 3600s" in row["note"]
    assert snapshot(tuned.cache) == before


def test_show_gives_the_contract_the_trail_and_the_winner(tuned):
    [winner] = tuned.run("show", "matmul", "--json").json()["winners"]
    text = tuned.run("show", "matmul").out
    assert "int kf_matmul_cpu(" in text and "int kf_matmul(" not in text
    assert "shape m=32 n=32 k=32" in text
    assert winner["trail"][0]["idea"] in text
    assert winner["source"].splitlines()[0] in text


def clone(tuned, project):
    for name in ("matmul.c", "kforge.conf"):
        shutil.copy(tuned.root / name, project.root)
    shutil.copytree(tuned.root / "shared", project.root / "shared")


def test_another_checkout_gets_the_same_files_with_no_compiler(tuned, project):
    clone(tuned, project)
    row = project.run("--json", env={"CC": "/no/compiler"}).json()["kernels"][0]
    assert (row["outcome"], row["trials"]) == ("cached", 0)
    sources = list(project.out.glob("matmul.*"))
    assert len(sources) >= 3
    for path in sources:
        assert path.read_bytes() == (tuned.out / path.name).read_bytes()


def test_an_idle_run_starts_no_compiler(tuned, project):
    clone(tuned, project)
    compiler = Compiler(project)
    project.run("--lib")
    before = compiler.runs()
    project.run("--lib")
    assert compiler.runs() == before > 0


def test_tune_searches_on_and_records_the_effort(tuned, project):
    clone(tuned, project)
    row = project.kernels("tune", "--sweep", 1)["matmul"]
    assert row["outcome"] in ("tuned", "cached") and row["trials"] > 0
    assert not project.kernels("status", "--sweep", 1)["matmul"]["less_effort"]
