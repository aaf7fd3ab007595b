"""Times what a dispatcher adds to a call: kf_NAME beside its winner called directly.

The winner is planted and does nothing, and the kernel has three buffers and three sizes to check.
With --arch sm_NN it needs that GPU."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from project import Project  # noqa: E402
from team import driver  # noqa: E402

PARAMETERS = "const float *a, const float *b, float *c, int m, int n, int k"

KERNEL = f"""
// @kforge product
//   in    a[m][k], b[k][n]
//   out   c[m][n]
//   shape m=8 n=8 k=8
void product_naive({PARAMETERS}) {{ __builtin_trap(); }}
"""

# Nothing reads the buffers, so host memory serves a GPU's dispatcher too.
MAIN = """
#include "kforge_kernels.h"
#include <stdio.h>
#include <time.h>

static _Alignas(16) float a[64], b[64], c[64];

static int direct(SIGNATURE) { return 0; }

static double nanoseconds(int (*volatile call)(SIGNATURE))
{
    enum { CALLS = 10 * 1000 * 1000 };
    struct timespec start, end;
    int status = call(ARGUMENTS);
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < CALLS; i++)
        status |= call(ARGUMENTS);
    clock_gettime(CLOCK_MONOTONIC, &end);
    if (status)
        __builtin_trap();
    return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / CALLS;
}

int main(void)
{
    printf("direct %.1f ns, dispatched %.1f ns\\n", nanoseconds(direct), nanoseconds(FUNCTION));
}
"""


def measure(project: Project, arch: str) -> str:
    gpu = arch.startswith("sm_")
    function = "kf_product" if gpu else "kf_product_cpu"
    signature = PARAMETERS + (", cudaStream_t stream" if gpu else "")
    project.configure(arch=arch, miss="fail")
    project.write("product.c", KERNEL)
    winner = project.write("winner.txt", f"int {function}({signature}) {{ return 0; }}\n")
    project.shell(driver(project, "plant"), project.cache, arch, "product", winner)
    project.run("--link")

    macros = {
        "SIGNATURE": signature,
        "FUNCTION": function,
        "ARGUMENTS": "a, b, c, 8, 8, 8" + (", 0" if gpu else ""),
    }
    project.shell(
        *("cc", "-O2", f"-I{project.out}", project.write("main.c", MAIN)),
        *(f"-D{name}={value}" for name, value in macros.items()),
        *(project.out / name for name in ("libkforge_kernels.a", "kforge_libs.ld")),
    )
    return project.shell("./a.out").out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kforge", type=Path)
    parser.add_argument("--arch", default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(measure(Project(arguments.kforge.resolve(), Path(folder)), arguments.arch), end="")


if __name__ == "__main__":
    main()
