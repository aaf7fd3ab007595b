"""What the tests of emitted code share: planted winners, and a Makefile that links against them."""

import pytest
from project import Project

MAKEFILE = """
    include build/kforge/kforge.mk
    STRICT = -Wall -Wextra -Werror
    from_c: main.c $(KFORGE_LIB)
    \t$(CC) -std=c11 -pedantic $(STRICT) $(KFORGE_CPPFLAGS) -o $@ $< $(KFORGE_LIB) $(KFORGE_LDLIBS)
    from_cxx: main.c $(KFORGE_LIB)
    \t$(CXX) $(STRICT) $(KFORGE_CPPFLAGS) -o $@ -x c++ $< -x none $(KFORGE_LIB) $(KFORGE_LDLIBS)
    from_cuda: main.cu $(KFORGE_LIB)
    \tnvcc $(KFORGE_CPPFLAGS) -o $@ $< $(KFORGE_LIB) $(KFORGE_LDLIBS)
"""


def plant(project: Project, arch: str, name: str, *sources: str) -> None:
    """Caches a winner for each shape, unjudged. An empty source leaves its shape unbeaten."""
    driver = project.program.parent.parent / "drivers" / "plant"
    if not driver.exists():
        pytest.skip(f"{driver} is not built")
    files = [project.write(f"planted{i}.txt", source) for i, source in enumerate(sources)]
    project.shell(driver, project.cache, arch, name, *files)


def file_times(project: Project) -> dict[str, int]:
    """When each file under `out` was last written, hidden ones included."""
    paths = (path for path in project.out.rglob("*") if path.is_file())
    return {str(path.relative_to(project.out)): path.stat().st_mtime_ns for path in paths}
