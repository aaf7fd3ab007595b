"""A project's `app`, built by each of the build systems from the tutorial's build files."""

import shutil

import pytest
import tutorial
from project import Project

# The build file, and the command that sets the folder `b` up.
SYSTEMS = {
    "make": ("Makefile", []),
    "makefiles": ("CMakeLists.txt", ["cmake", "-B", "b", "-G", "Unix Makefiles"]),
    "ninja": ("CMakeLists.txt", ["cmake", "-B", "b", "-G", "Ninja"]),
    "meson": ("meson.build", ["meson", "setup", "b"]),
}


def adder(name: str, number: int) -> str:
    """A kernel that adds the number to y[0]."""
    annotation = f"// @kforge {name}\n//   inout y[1] range 0..9\n"
    return f"{annotation}void {name}(int *y) {{ *y += {number}; }}\n"


def spaced(project: Project) -> Project:
    """Moves the project to a path with a space in it."""
    project.root = project.root.rename(project.root.with_name("my project"))
    project.out = project.root / "build/kforge"
    return project


def on_path(project: Project) -> Project:
    project.env["PATH"] = f"{project.program.parent}:{project.env['PATH']}"
    return project


class Build:
    def __init__(self, project: Project, system: str, text: str | None = None) -> None:
        file, setup = SYSTEMS[system]
        self.project = project
        self.tool = "make" if system.startswith("make") else "ninja"
        self.folder = project.root / ("b" if setup else "")
        for tool in [self.tool, *setup[:1]]:
            if not shutil.which(tool):
                pytest.skip(f"{tool} is absent")
        project.write(file, text or tutorial.file(file))
        if setup:
            project.shell(*setup)

    def make(self) -> str:
        done = self.project.shell(self.tool, "-j4", "-C", self.folder)
        return done.out + done.err

    def run(self) -> str:
        self.make()
        return self.project.shell(self.folder / "app").out

    def products(self) -> dict[str, int]:
        """When the program and each object and library was last written."""
        files = (p for p in self.folder.rglob("*") if p.suffix in (".o", ".a") or p.name == "app")
        return {str(path): path.stat().st_mtime_ns for path in files}
