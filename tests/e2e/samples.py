"""Small kernels and candidates for the tests of the commands."""

import re
import shutil
from pathlib import Path

from project import Project

# So slow that any honest candidate beats it, however busy the machine is.
SLOW = """
// @kforge lift
//   in    x[n]
//   out   y[n]
//   shape n=1024
void lift_slowly(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++) {
        for (volatile int spin = 0; spin < 300; spin++) {}
        y[i] = 2 * x[i] + 1;
    }
}
"""

# Right, unless the compiler defines BROKEN.
FAST = """
int kf_lift_cpu(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i] + 1;
#ifdef BROKEN
    y[n - 1] = -y[n - 1];
#endif
    return 0;
}
"""

WRONG = "#define BROKEN\n" + FAST

# Too small for threads, whose times on a busy machine could lose to the reference.
MATMUL = """
// @kforge matmul
//   in    a[m][k], b[k][n]
//   out   c[m][n]
//   shape m=32 n=32 k=32
void matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    for (int row = 0; row < m; row++)
        for (int col = 0; col < n; col++) {
            volatile float sum = 0;
            for (int i = 0; i < k; i++)
                sum += a[row * k + i] * b[i * n + col];
            c[row * n + col] = sum;
        }
}
"""

CUDA = """
__global__ void negate_all(const float *x, float *y) { y[threadIdx.x] = -x[threadIdx.x]; }

// @kforge negate
//   in    x[n]
//   out   y[n]
//   shape n=256
void negate_naive(const float *x, float *y, int n) { negate_all<<<1, n>>>(x, y); }
"""

SMALL_SEARCH = {"rounds": 1, "ideas": 1, "variants": 1, "beam": 1, "sweep": 0}

# No machine that runs the tests has one.
ABSENT_GPU = "sm_52"


def keep_fast_candidate(project: Project, *args: str) -> None:
    """Gives the project the kernel `lift`, and caches FAST as its winner."""
    project.write("lift.c", SLOW)
    project.write("fast.c", FAST)
    result = project.run("try", "lift", "fast.c", "--keep", "--json", *args)
    assert result.json()["candidates"][0]["kept"]


def snapshot(folder: Path) -> dict[Path, tuple[int, int, bytes]]:
    """Differs once any file under the folder is added, removed or written."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path: (path.stat().st_ino, path.stat().st_mtime_ns, path.read_bytes()) for path in files
    }


class Compiler:
    """Makes the project's CC a script that counts its runs. Trials then need no confinement."""

    def __init__(self, project: Project, flags: str = "", version: int | None = None) -> None:
        script = project.home / re.sub(r"\W", "", f"cc{flags}{version}")
        self.log = script.with_suffix(".log")
        self.log.touch()
        pose = f'[ "$1" != -dM ] || exec echo "#define __GNUC__ {version}"' if version else ""
        real = shutil.which("cc")
        script.write_text(f'#!/bin/sh\necho >>"{self.log}"\n{pose}\nexec {real} {flags} "$@"\n')
        script.chmod(0o755)
        project.env |= {"CC": str(script), "KFORGE_CONFINEMENT": "none"}

    def runs(self) -> int:
        return len(self.log.read_text())
