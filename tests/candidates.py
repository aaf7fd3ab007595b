"""The rules' candidates for a kernel, without a search or the hardware."""

import pytest
from project import Project


def driver(project: Project, name: str) -> str:
    path = project.program.parent.parent / "drivers" / name
    return str(path) if path.exists() else pytest.skip(f"{path} is not built")


def candidate(project: Project, arch: str, name: str, plan: str = "", **knobs: int) -> str:
    """Empty if there is none."""
    setting = [f"{knob}={value}" for knob, value in knobs.items()]
    flags = {"SCAN_FLAGS": str(project.settings.get("flags", ""))}
    return project.shell(driver(project, "candidate"), arch, name, plan, *setting, env=flags).out


def vet(project: Project, name: str, source: str) -> None:
    """Compiles it for a GPU, and makes those of the judge's checks that need none."""
    file = project.write("candidate.txt", source)
    project.shell(driver(project, "vet"), project.scratch.parent.parent, "sm_90", name, file)
