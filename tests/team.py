"""What the tests of shared caches have in common. Their winners are planted, so no trial runs."""

from pathlib import Path
from typing import Any

from project import Project

KERNEL = """
// @kforge add{n}
//   inout x[n]
//   shape n=64
void add{n}_naive(float *x, int n)
{{
    for (int i = 0; i < n; i++)
        x[i] += {n};
}}
"""

WINNER = """
int kf_add{n}_cpu(float *x, int n)
{{
    while (n--) /* {remark} */
        x[n] += {n};
    return 0;
}}
"""


def driver(project: Project, name: str) -> Path:
    return project.program.parent.parent / "drivers" / name


def checkout(project: Project, count: int = 1, **settings: object) -> Project:
    """Gives the project the kernels add1, add2 and so on. A miss uses the reference."""
    for n in range(1, count + 1):
        project.write(f"add{n}.c", KERNEL.format(n=n))
    project.configure(**{"miss": "reference"} | settings)
    return project


def win(project: Project, *numbers: int, remark: str = "planted", seconds: float = 1e-3) -> Project:
    for n in numbers:
        source = project.write("winner.txt", WINNER.format(n=n, remark=remark))
        plant = driver(project, "plant")
        project.shell(
            plant, project.cache, "cpu", f"add{n}", source, env={"SECONDS_TAKEN": str(seconds)}
        )
    return project


def new_key(project: Project) -> str:
    """Makes the project's user sign with a new key, and returns the public one."""
    secret = project.home / "secret.key"
    project.env["KFORGE_SIGNING_KEY"] = str(secret)
    return project.run("cache", "keygen", secret).out.strip()


def stats(project: Project) -> Any:
    return project.run("cache", "stats", "--json").json()


def counted(project: Project) -> dict[str, int]:
    """The counters that are not zero."""
    figures = stats(project).items()
    return {name: n for name, n in figures if n and not name.endswith(("entries", "bytes"))}


def cached_names(project: Project) -> set[str]:
    return {entry["name"] for entry in project.run("cache", "list", "--json").json()["entries"]}


def emitted(project: Project) -> dict[str, bytes]:
    files = (path for path in project.out.rglob("*") if path.is_file())
    return {str(path.relative_to(project.out)): path.read_bytes() for path in files}


def emitted_text(project: Project) -> str:
    return b"".join(emitted(project).values()).decode()
