"""A project's own rules/ folder, as docs/own-rules.md walks through it."""

import os
import re

import pytest
import tutorial
from project import REPOSITORY
from test_idle import settle

STEPS = tutorial.blocks("own-rules.md")
OPERATION, IDEA = "rules/operations/moving_average.op", "rules/ideas/running_sum.idea"
BLOCK, RECIPE = "rules/blocks/window_sum.h", "rules/recipes/slide.c"


@pytest.fixture
def taught(project):
    for step in STEPS:
        if step.file:
            project.write(step.file, step.text)
    return project


def place(project, name, text):
    before = (project.root / name).read_text().partition(text)[0]
    return f"{name}:{before.count(chr(10)) + 1}:"


def test_the_walk_through_works_and_edits_are_noticed(project):
    (project.root / "kforge.conf").unlink()
    project.env["PATH"] = f"{project.program.parent}:{project.env['PATH']}"
    result = project.shell("sh", "-ec", "".join(step.as_commands() for step in STEPS))
    assert "keep one sum" in result.out and "moving_average(prices, trend, days, " in result.out
    assert project.kernels("status")["smooth"]["speedup"] > 1
    assert "without project:" not in project.run("status").out

    settle(project)
    project.edit(RECIPE, "4096,1024", "4096,512")
    assert "without project:" in project.run("status").out
    settle(project)
    project.write("rules/ideas/new.idea", "format 2\n")
    assert "rules/ideas/new.idea:1:8: error: " in project.run(status=2).err

    project.shell("rm", "-r", "rules", "build")
    assert project.kernels("--link")["smooth"]["outcome"] == "cached"


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"),
    [
        (OPERATION, "length > count", "lenght > count", "did you mean 'length'?"),
        (IDEA, "target cpu", "target fpga", "'fpga' is no"),
        (RECIPE, "running_sum", "runing_sum", "did you mean 'running_sum'?"),
        (RECIPE, "blocks/window_sum.h", "../smooth.c", "no building block"),
        (RECIPE, "// tune STRETCH=4096,1024", "// require count > cols\n// tune A=1", "'cols'"),
    ],
)
def test_a_mistake_has_its_file_and_line(taught, name, right, wrong, cause):
    where = place(taught, name, right)
    taught.edit(name, right, wrong)
    err = taught.run("status", status=2).err
    assert where in err and cause in err


@pytest.mark.parametrize(
    ("name", "text"), [(BLOCK, "x[i];"), (RECIPE, "sum * scale"), (OPERATION, "count + 1)")]
)
def test_the_compiler_names_the_projects_lines(taught, name, text):
    where = place(taught, name, text)
    taught.edit(name, text, f"unknown + {text}")
    assert re.search(rf"{where}\d+: error", taught.run("-v", "--rounds", 1, "--sweep", 0).err)


def test_only_plain_text_files_are_rules(taught):
    taught.write("rules/BUILD.c", "no rule")
    taught.write("rules/ideas/notes.txt", "no rule")
    taught.write("rules/ideas/.#draft.idea", "no rule")
    taught.run("status")
    for name, make, cause in [
        ("pipe.h", os.mkfifo, "a plain file"),
        ("large.h", lambda path: path.write_text(" " * (2 << 20)), "a plain file of at most"),
        ("wide.h", lambda path: path.write_text("int x;", "utf-16"), "zero bytes"),
        ("two words.h", lambda path: path.touch(), "only letters"),
    ]:
        path = taught.root / "rules/blocks" / name
        make(path)
        err = taught.run("status", status=2).err
        assert f"rules/blocks/{name}:1" in err and cause in err
        path.unlink()


def test_a_file_takes_the_place_of_a_built_in_one(taught):
    name = "rules/operations/softmax.op"
    taught.write(name, (REPOSITORY / name).read_text().replace("cols", "n").replace("COLS", "N"))
    err = taught.run("status", status=2).err
    assert "the built-in rules/recipes/rows_" in err and name in err


@pytest.mark.heavy
def test_their_code_needs_confinement_where_the_built_in_rules_do_not(taught):
    """On a machine that seems to have neither namespaces nor Landlock."""
    broken = taught.write("bin/bwrap", "#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    taught.env["PATH"] = f"{broken.parent}:{taught.env['PATH']}"
    taught.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # LeakSanitizer cannot run under strace
    call = "landlock_create_ruleset"
    strace = f"strace -f -o /dev/null -e trace={call} -e inject={call}:error=ENOSYS"
    build = f"{strace} {taught.program} --rounds 1 2>&1; echo status $?"

    out = taught.shell("sh", "-c", build).out
    assert "candidates cannot be confined here" in out and out.endswith("status 1\n")
    taught.shell("rm", "-r", "rules")
    out = taught.shell("sh", "-c", build).out
    assert "candidates run unconfined" in out and out.endswith("status 0\n")
