"""What happens to a working tree, and has misled other build tools, leaves keys right."""

import os
import shutil
import time

import pytest
from samples import FAST, SLOW, keep_fast_candidate, snapshot

WORDY = """
    /** Blends two images.
     *
     * @kforge blend
     *   in       first[height][width] range -1.5..1.5, second[height][width] range -1.5..1.5
     *   out      result[height][width]
     *   shape    height=1<<6 width=4*SIDE weight=0.25
     *   vary     width=SIDE..16*SIDE
     *   require  width % SIDE == 0 && height * width < 1 << 20 && (height > 1 || width > 2 * SIDE)
     *   hint     Both images usually fit in the cache, so the order of the loops matters little.
     *   alias    result=first
     */
    void blend(const float *first, const float *second, float *result, int height, int width,
               float weight)
    { for (int i = 0; i < height * width; i++) result[i] = first[i] + weight * second[i]; }
"""


def status(project, *args):
    (kernel,) = project.kernels("status", *args).values()
    return kernel


@pytest.mark.parametrize("comment", ["block", "line"])
@pytest.mark.parametrize("style", ["LLVM", "GNU", "{BasedOnStyle: Google, ColumnLimit: 90}"])
def test_clang_format_changes_no_key(project, comment, style):
    if not shutil.which("clang-format"):
        pytest.skip("needs clang-format")
    text = WORDY.replace("     */\n", "").replace("/**", "//").replace("     *", "    //")
    source = project.write("blend.c", WORDY if comment == "block" else text)
    project.configure(flags="-DSIDE=8")
    before, key = source.read_text(), status(project)["key"]
    project.shell("clang-format", "-i", f"--style={style}", source)
    assert source.read_text() != before
    assert status(project)["key"] == key


def test_a_source_that_is_saved_during_a_trial_does_not_get_its_winner(project):
    source = project.write("lift.c", SLOW)
    edited = project.write("lift.txt", SLOW.replace("+ 1", "+ 2"))
    compiler = project.write("saving-cc", f'#!/bin/sh\ncp "{edited}" "{source}"\nexec cc "$@"\n')
    compiler.chmod(0o755)
    saving = {"CC": str(compiler), "KFORGE_CONFINEMENT": "none"}
    project.run("try", "lift", project.write("fast.c", FAST), "--keep", env=saving)
    assert source.read_text() == edited.read_text()
    assert status(project)["outcome"] == "missing"
    project.write("lift.c", SLOW)
    assert status(project)["outcome"] == "cached"


def test_an_awkward_root_and_a_date_in_the_future_leave_the_second_build_idle(project):
    project.root = project.root.rename(project.root.with_name("my #1 $HOME"))
    out = project.root / "build" / "kforge"
    keep_fast_candidate(project)
    tomorrow = (time.time() + 86400,) * 2
    os.utime(project.root / "lift.c", tomorrow)
    project.run("--lib")
    before = snapshot(out)
    assert project.kernels("--lib")["lift"]["outcome"] == "cached"
    assert snapshot(out) == before

    project.edit("lift.c", "+ 1", "+ 2")
    os.utime(project.root / "lift.c", tomorrow)
    project.run("--lib", "--miss", "fail", status=3)


def test_native_is_resolved_before_the_lookup(project):
    keep_fast_candidate(project, "--arch", "cpu")
    level = status(project)["arch"]
    assert level not in ("cpu", "native")
    assert status(project, "--arch", level)["outcome"] == "cached"
    other = "x86-64" if level == "aarch64" else "aarch64"
    assert status(project, "--arch", other)["outcome"] == "missing"
