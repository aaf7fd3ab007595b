"""Times builds that have nothing to do, beside a `find` that stats the same tree.

It needs no GPU. Every kernel is cached: its winner is planted, and is as long as a real one.
`idle` is a build after which nothing has changed, `other` one after an edit to a file without a
kernel, and `kernel` one after an edit to a comment beside a kernel, which makes it read them all.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, run

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from project import REPOSITORY, Project  # noqa: E402
from team import driver  # noqa: E402

SIZES = ((30, 3), (20_000, 200), (200_000, 2_000))
FILES_IN_A_FOLDER = 25
TURNS = 9
SETTLING = 4.1  # seconds; until then a new file is read again at every build
FIND = ("find", ".", "-size", "+1G")  # stats every file, and prints none
WINNER = ("rules/blocks/matmul_tile.h", "rules/recipes/matmul_panels.c")

HEADER = """
#pragma once
#include <math.h>
typedef float real;
#define AT(matrix, row, col, cols) (matrix)[(row) * (cols) + (col)]
static inline real clamp(real x, real low, real high) { return fminf(fmaxf(x, low), high); }
"""

KERNEL = """
#include "common.h"

// @kforge product{n}
//   in    a[m][k], b[k][n]
//   out   c[m][n]
//   shape m={n} n=512 k=512
void product{n}_naive(const real *a, const real *b, real *c, int m, int n, int k)
{{
    for (int row = 0; row < m; row++) {{
        for (int col = 0; col < n; col++) {{
            real sum = 0;
            for (int i = 0; i < k; i++)
                sum += AT(a, row, i, k) * AT(b, i, col, n);
            AT(c, row, col, n) = clamp(sum, -{n}, {n});
        }}
    }}
}}
"""


def source_name(number: int) -> str:
    folder = number // FILES_IN_A_FOLDER
    return f"src/{folder // FILES_IN_A_FOLDER}/{folder}/file{number}.{'ch'[number % 2]}"


def make_tree(project: Project, files: int, kernels: int) -> None:
    project.configure(miss="fail", flags="-Iinclude")
    project.write("include/common.h", HEADER)
    for number in range(files):
        n, rest = divmod(number, files // kernels)
        text = f"int value{number};\n" if rest else KERNEL.format(n=n + 1)
        project.write(source_name(number), text)
    winner = project.home / "winner"
    winner.write_text("".join((REPOSITORY / part).read_text() for part in WINNER))
    env = {"SCAN_FLAGS": "-Iinclude"}
    project.shell(driver(project, "plant"), project.cache, "cpu", "*", winner, env=env)
    project.run()


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(project: Project, *argv: object) -> tuple[float, float]:
    """By the clock, and on a processor."""
    cpu, start = children_cpu(), time.perf_counter()
    run(list(map(str, argv)), cwd=project.root, env=project.env, stdout=DEVNULL, check=True)
    return time.perf_counter() - start, children_cpu() - cpu


def mebibytes(project: Project, *argv: object) -> float:
    """Through GNU time, since a child of Python would start with Python's peak."""
    return int(project.shell("time", "-f", "%M", *argv).err.split()[-1]) / 1024


def prepare(project: Project, case: str) -> tuple[object, ...]:
    """Makes the case's edit, and returns its command."""
    edited = {"other": source_name(1), "kernel": source_name(0)}.get(case)
    if edited:
        with (project.root / edited).open("a") as file:
            file.write("// edited\n")
    return FIND if case == "find" else (project.program,)


def report(project: Project, files: int, kernels: int) -> None:
    time.sleep(SETTLING)
    project.run()
    # In turns, so that all meet the same load. The last case undoes what the others rely on.
    times: dict[str, list[tuple[float, float]]] = {}
    for cases in (("find", "idle", "other"), ("kernel",)):
        memory = {case: mebibytes(project, *prepare(project, case)) for case in cases}
        for case in cases * TURNS:
            times.setdefault(case, []).append(seconds(project, *prepare(project, case)))
        for case in cases:
            wall, cpu = map(statistics.median, zip(*times[case], strict=True))
            ratio = wall / statistics.median(turn[0] for turn in times["find"])
            print(
                f"{files:7} {kernels:7}  {case:6} {wall * 1e3:8.1f} {cpu * 1e3:8.1f} "
                f"{ratio:7.2f} {memory[case]:6.1f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kforge", type=Path)
    parser.add_argument("--most-files", type=int, default=SIZES[-1][0])
    arguments = parser.parse_args()
    print("  files kernels  case    wall ms   CPU ms  / find    MiB")
    for files, kernels in SIZES:
        if files <= arguments.most_files:
            with tempfile.TemporaryDirectory() as folder:
                project = Project(arguments.kforge.resolve(), Path(folder))
                make_tree(project, files, kernels)
                report(project, files, kernels)


if __name__ == "__main__":
    main()
