"""docs/tutorial.md as it is written, from each way of installing to the linked program."""

import os
import shutil
import subprocess

import pytest
import tutorial
from builds import spaced
from project import REPOSITORY

pytestmark = pytest.mark.heavy

SOURCE, DEBIAN = "From source", "As a Debian package"
TOOLS = ("git", "cmake", "ninja", "meson")


def commands(wanted):
    return "".join(block.as_commands() for block in tutorial.blocks() if wanted(block.heading))


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Of the last commit, outside the checkout."""
    if not all(map(shutil.which, TOOLS)) or not (REPOSITORY / ".git").exists():
        pytest.skip(f"this needs a git checkout, and {', '.join(TOOLS)}")
    folder = tmp_path_factory.mktemp("clone") / "the clone"
    subprocess.run(["git", "clone", "-q", REPOSITORY.as_uri(), folder], check=True)
    return folder


def follow(project, clone, way, program):
    (spaced(project).root / "kforge.conf").unlink()
    install = commands(lambda heading: heading == way)
    rest = commands(lambda heading: heading not in (SOURCE, DEBIAN))
    script = f'cd "$1"\n{install}test "$(command -v kforge)" = "$3"\ncd "$2"\n{rest}'
    done = project.shell("bash", "-ec", script, "tutorial", clone, project.root, program)

    assert done.out.count("tuned size: 512\nother size: 20\n") == 4
    assert done.err.count("kf_matmul_cpu: winner: tuned for") == 4
    assert done.err.count("kf_matmul_cpu: reference: m is not 256") == 4
    assert "matmul_naive changed" in done.out


def test_from_source_and_uninstall(project, clone):
    prefix = project.home / ".local"
    follow(project, clone, SOURCE, prefix / "bin/kforge")
    assert (prefix / "share/man/man1/kforge.1").exists()
    project.shell("make", "-C", clone, "uninstall", f"PREFIX={prefix}")
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


def test_from_the_debian_package(project, clone):
    if os.geteuid() or not os.environ.get("MAY_INSTALL_PACKAGES"):
        pytest.skip("it installs into /usr, so it needs root and MAY_INSTALL_PACKAGES=1")
    if shutil.which("kforge"):
        pytest.skip("another kforge is installed")
    # Root needs no sudo, and may have none.
    project.write("../bin/sudo", '#!/bin/sh\nexec "$@" --yes\n').chmod(0o755)
    project.env["PATH"] = f"{project.root.parent}/bin:{project.env['PATH']}"
    try:
        follow(project, clone, DEBIAN, "/usr/bin/kforge")
    finally:
        project.shell("dpkg", "--purge", "kforge")
