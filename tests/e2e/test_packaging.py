"""make install, make dist, and the script that installs packages."""

import os
import re
import shutil
import subprocess

import pytest
from project import REPOSITORY
from samples import SLOW

GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv)\.so")


@pytest.fixture
def make(project, program):
    """Runs the repository's Makefile on the build that is being tested."""
    build = program.parent.parent
    if not (build / "obj").exists() or b"__asan_init" in program.read_bytes():
        pytest.skip("the program is not a plain build of this tree")
    return lambda *args: project.shell(
        "make", "-C", REPOSITORY, f"BUILD={os.path.relpath(build, REPOSITORY)}", *args
    )


def test_install_honours_prefix_and_destdir(project, make):
    make("install", f"DESTDIR={project.home}/a stage", "PREFIX=/opt/k")
    prefix = project.home / "a stage/opt/k"
    assert (prefix / "share/doc/kforge/docs/commands.md").exists()
    project.program = prefix / "bin/kforge"
    project.write("lift.c", SLOW)
    assert project.kernels("--miss", "reference")["lift"]["outcome"] == "reference"


def test_dist_carries_every_library_but_glibc(project, make):
    make("dist", f"DIST={project.scratch}/kforge")
    project.shell("tar", "-xzf", project.scratch / "kforge.tar.gz", "-C", project.home)
    shutil.rmtree(project.scratch / "kforge")
    folder = project.home / "kforge"
    project.program = folder / "bin/kforge"

    # Preloading stands in for the dlopen of libcurl, which searches the same places.
    trace = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": "libcurl.so.4"}
    loaded = dict(re.findall(r"(\S+) => (\S+)", project.run(env=trace).out))
    ours = {name: path for name, path in loaded.items() if not GLIBC.match(name)}
    assert {"liblmdb.so.0", "libcurl.so.4", "libz.so.1"} <= set(ours)
    assert all(path.startswith(str(folder)) for path in ours.values())
    assert project.run("--version").out.startswith("kforge ")


def test_without_apt_the_command_is_printed(tmp_path):
    for tool in ("id", "cc"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    script = REPOSITORY / "tools/packages.sh"
    done = subprocess.run([script, "build"], env={"PATH": tmp_path}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "    sudo apt-get install pkg-config libcjson-dev " in done.stderr
