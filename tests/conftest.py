"""The fixtures of every pytest suite."""

import ctypes
import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("asker", "project")

from asker import Asker  # noqa: E402
from emulator import Emulator  # noqa: E402
from project import REPOSITORY, Project  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--kforge", default=REPOSITORY / "build/bin/kforge", help="the program")
    parser.addoption("--mutants", type=int, default=12, help="how many of each honest candidate")


@functools.cache
def has_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    driver.cuInit(0)
    return driver.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value > 0


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("this machine has no NVIDIA GPU")


@pytest.fixture(scope="session")
def nvcc():
    """The path of nvcc, for tests that compile CUDA and need no GPU."""
    return shutil.which("nvcc") or pytest.skip("nvcc is absent")


@pytest.fixture(scope="session")
def pytorch():
    """The path of a Python that has PyTorch: the one that PYTHON names, or python3."""
    python = os.environ.get("PYTHON", "python3")
    probe = [python, "-c", "import sys, torch; print(sys.executable)"]
    found = shutil.which(python) and subprocess.run(probe, capture_output=True, text=True)
    if not found or found.returncode:
        pytest.skip("PyTorch is absent; set PYTHON to an interpreter that has it")
    return found.stdout.splitlines()[-1]


@pytest.fixture(scope="session")
def new_torch_project(new_project, pytorch):
    """Makes empty projects in which kforge finds PyTorch."""

    def make():
        project = new_project()
        project.env["PYTHON"] = pytorch
        return project

    return make


@pytest.fixture(scope="session")
def emulator(nvcc, tmp_path_factory):
    """Runs CUDA on the CPU. Setting it up takes seconds, so its tests are `heavy`."""
    return Emulator(nvcc, tmp_path_factory.mktemp("emulator"))


@pytest.fixture(scope="session")
def program(request):
    return Path(request.config.getoption("--kforge")).resolve(strict=True)


@pytest.fixture(scope="session")
def new_project(program, tmp_path_factory):
    """Makes empty projects: for a second checkout, or one that several tests share."""
    return lambda: Project(program, tmp_path_factory.mktemp("kforge"))


@pytest.fixture
def project(new_project):
    """An empty project for the `cpu` architecture."""
    return new_project()


@pytest.fixture
def ask(program, project):
    """Puts questions to a model's provider, with no search around it."""
    driver = program.parent.parent / "drivers" / "ask"
    return Asker(driver, project) if driver.exists() else pytest.skip(f"{driver} is not built")


@pytest.fixture
def drafts(program, project):
    """Writes the kernels, and then their drafts. Gives those files and their compiler flags."""
    driver = program.parent.parent / "drivers" / "drafts"
    if not driver.exists():
        pytest.skip(f"{driver} is not built")

    def write(kernels, arch, setting=0):
        for name, text in kernels.items():
            project.write(f"{name}.cu" if "__global__" in text else f"{name}.c", text)
        folder = project.scratch / arch
        flags = project.shell(driver, arch, folder, setting).out.split()
        return sorted(folder.iterdir()), flags

    return write
