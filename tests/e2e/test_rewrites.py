"""Rewrites of CUDA references apply where they should, and keep the results."""

import re
import shutil

import pytest
from emitted import plant
from project import REPOSITORY
from rewritten import at_setting, comparison, rewrites

NAIVE = REPOSITORY / "tests/naive"
NAMES = [
    name
    for file in sorted(NAIVE.glob("*.cu"))
    for name in re.findall(r"@kforge (\w+)", file.read_text())
]


@pytest.fixture(scope="module")
def naive(new_project):
    project = new_project()
    shutil.copytree(NAIVE, project.root / "src")
    return project


@pytest.fixture(scope="module")
def kernels(naive):
    return rewrites(naive)


@pytest.mark.heavy
@pytest.mark.parametrize("name", NAMES)
def test_results_stay_the_same(emulator, kernels, name):
    emulator.run(comparison(name, kernels[name], settings=3))


@pytest.mark.architectures
@pytest.mark.parametrize("name", NAMES)
def test_a_winner_compiles_without_warnings(naive, kernels, nvcc, name):
    plant(naive, "sm_90", name, at_setting(kernels[name]["candidates"]["all"]))
    naive.run("--arch", "sm_90", "--miss", "reference")
    targets = [f"-gencode=arch=compute_{level},code=sm_{level}" for level in (75, 90)]
    strict = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]
    naive.shell(nvcc, *targets, *strict, "-c", naive.out / f"{name}.sm_90.cu")
