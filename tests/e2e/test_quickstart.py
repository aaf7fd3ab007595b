"""examples/quickstart, without its search on the CPU, which `make demo` runs."""

import shutil

import pytest
from project import REPOSITORY


@pytest.fixture
def make(project):
    """Runs the Makefile of a copy, with the committed cache as its remote."""
    example = REPOSITORY / "examples/quickstart"
    shutil.copytree(
        example, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build")
    )
    project.env |= {"KFORGE_REMOTE": f'"{REPOSITORY / "cache"}"', "KFORGE_MISS": "reference"}
    return lambda *args: project.shell("make", f"KFORGE={project.program}", *args).out


def test_without_nvcc_it_says_so_and_a_second_make_is_idle(project, make):
    project.env["KFORGE_EXCLUDE"] = "src/*.cu"  # kforge would find an nvcc by itself
    out = make("run", "NVCC=")
    assert out.count(" right (") == 2
    assert "nvcc is absent" in out
    assert " -o " in out and " -o " not in make("NVCC=")

    project.edit("src/matmul.c", "m=512", "m=256")
    assert "-o build/quickstart " in make("NVCC=")


@pytest.mark.usefixtures("make")
def test_the_committed_cache_has_its_gpu_winners(project):
    kernels = project.kernels("status", "--arch", "sm_90")
    assert (kernels["softmax"]["outcome"], kernels["layer_norm"]["outcome"]) == ("cached", "cached")


@pytest.mark.gpu
def test_on_a_gpu_every_answer_is_right(make):
    out = make("run")
    assert out.count(" right (") == 6
    assert "a device copy of the same bytes takes" in out
