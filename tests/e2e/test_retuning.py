"""Which edits make a kernel miss, and what status says of them."""

import shutil

import pytest
from samples import SMALL_SEARCH

HEADER = """
#define GAIN 3
#define OFFSET 5
"""

SOURCE = """
#include "sizes.h"

static float amplify(float x) { return GAIN * x; }

int neighbour(int x) { return x + 1; }

// @kforge louder
//   in    x[n]
//   out   y[n]
//   shape n=512
void louder(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++) // every sample
        y[i] = amplify(x[i]) - 1;
}

// @kforge higher
//   in    u[count]
//   out   v[count]
//   shape count=256
void higher(const float *u, float *v, int count)
{
    for (int i = 0; i < count; i++)
        v[i] = u[i] + OFFSET;
}
"""


@pytest.fixture(scope="module")
def searched(new_project):
    project = new_project()
    project.write("sizes.h", HEADER)
    project.write("audio.c", SOURCE)
    project.configure(**SMALL_SEARCH)
    first = project.kernels("build", "louder")
    assert first["louder"]["why"] is None
    assert first["higher"]["outcome"] == "reference"
    project.run()
    return project


@pytest.fixture
def project(searched, tmp_path):
    """The same checkout each time, put back afterwards."""
    base = searched.root.parent
    shutil.copytree(base, tmp_path / "saved")
    yield searched
    shutil.rmtree(base)
    shutil.move(tmp_path / "saved", base)


def misses(project, *args):
    rows = project.kernels("status", *args)
    return {name: row["why"] for name, row in rows.items() if row["outcome"] == "missing"}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("audio.c", "every sample", "all of them"),
        ("audio.c", "x + 1", "x + 2"),
        ("audio.c", "    ", "\t"),
        ("audio.c", "shape n=512", "shape n=512\n//   hint  try harder"),
        ("sizes.h", "#define GAIN", "#define UNUSED 1\n#define GAIN"),
    ],
)
def test_an_edit_that_changes_no_kernel_retunes_nothing(project, file, old, new):
    project.edit(file, old, new)
    assert misses(project) == {}
    assert "searching" not in project.run().err


@pytest.mark.parametrize(
    ("file", "old", "new", "why"),
    [
        ("audio.c", "- 1", "- 2", "function louder changed in audio.c"),
        ("audio.c", "GAIN * x", "GAIN * x * x", "function amplify changed in audio.c"),
        ("sizes.h", "GAIN 3", "GAIN 4", "macro GAIN changed in sizes.h"),
        ("audio.c", "n=512", "n=640", "annotation line 'shape' changed in audio.c"),
        ("audio.c", "amplify(x[i])", "x[i]", "function amplify is gone"),
    ],
)
def test_an_edit_to_one_kernel_is_named(project, file, old, new, why):
    project.edit(file, old, new)
    found = misses(project)
    assert list(found) == ["louder"]
    assert why in found["louder"]


def test_only_the_edited_kernel_is_searched_and_going_back_is_free(project):
    project.edit("sizes.h", "GAIN 3", "GAIN 4")
    searches = [line for line in project.run().err.splitlines() if "searching" in line]
    assert len(searches) == 1
    assert searches[0].startswith("louder on ") and "macro GAIN changed" in searches[0]
    assert misses(project) == {}
    project.edit("sizes.h", "GAIN 4", "GAIN 3")
    assert misses(project) == {}


def test_flags_are_part_of_every_key(project):
    found = misses(project, "--flags", "-ffast-math")
    assert len(found) == 2 and all("flags" in why for why in found.values())
