"""Measures the judge on a GPU: its throughput, and whether its times can be trusted.

python3 examples/bench/judge.py KFORGE [throughput] [self] [agreement] [large]
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from timing import bind, load_library, seconds

HERE = Path(__file__).resolve().parent
RACES = 20
AGREEMENT_SHAPES = [(3072, 8192), (512, 65536), (4096, 65536)]
TWIN_LAUNCHER = """
extern "C" int kf_update(float *x, int n, cudaStream_t stream)
{
    update<<<(n + 1023) / 1024, 256, 0, stream>>>(x, n);
    return cudaGetLastError();
}
"""


class Project:
    """One reference. The cache is empty at first."""

    def __init__(self, kforge: str, root: Path, name: str, reference: str) -> None:
        self.kforge, self.root, self.name = kforge, root, name
        (root / "reference.cu").write_text(reference)
        (root / "kforge.conf").write_text("sources = reference.cu\n")

    def judge(self, *arguments: object) -> list[Any]:
        """Every candidate must pass."""
        options = ["-C", self.root, "--cache-dir", self.root / "cache", "--json"]
        command = [self.kforge, *options, "try", self.name, *arguments]
        done = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE)
        return list(json.loads(done.stdout)["candidates"])


class Softmax(Project):
    """The quickstart's, at other shapes."""

    def __init__(self, kforge: str, root: Path, shapes: list[tuple[int, int]]) -> None:
        sources = HERE.parent / "quickstart" / "src"
        shutil.copy(sources / "block.cuh", root)
        lines = "\n".join(f"// shape rows={rows} cols={cols}" for rows, cols in shapes)
        reference = re.sub(r"// +shape .*", lines, (sources / "softmax.cu").read_text())
        super().__init__(kforge, root, "softmax", reference)

    def candidate(self, name: str, threads: int = 512, unroll: int = 4) -> Path:
        path = self.root / f"{name}.cu"
        knobs = f"// {name}\n#define THREADS {threads}\n#define UNROLL {unroll}\n"
        path.write_text(knobs + (HERE / "softmax_candidate.cu").read_text())
        return path


def throughput(kforge: str, root: Path) -> None:
    project = Softmax(kforge, root, [(4096, 65536)])
    files = [
        project.candidate(f"c{threads}_{unroll}", threads, unroll)
        for threads in range(256, 1025, 32)
        for unroll in (1, 2, 4)
    ]
    start = time.monotonic()
    rows = project.judge("--quick", *files)
    elapsed = time.monotonic() - start
    count = len({row["verdict"]["code"] for row in rows})
    print(
        f"throughput: {count} different candidates in {elapsed:.1f} s on {os.cpu_count()} cores, "
        f"{count / elapsed * 60:.0f} a minute"
    )


def race_against_self(kforge: str, root: Path) -> None:
    """Each copy has a process of its own. If any beat the holder, the fastest would be kept."""
    project = Softmax(kforge, root, AGREEMENT_SHAPES[:1])
    if not project.judge("--keep", project.candidate("holder"))[0]["kept"]:
        sys.exit("the candidate did not beat the reference, so there is nothing to race")
    rows = project.judge("--keep", *(project.candidate(f"copy{i}") for i in range(RACES)))
    times = [row["verdict"]["seconds"] * 1e6 for row in rows]
    print(
        f"self: {sum(row['kept'] for row in rows)} of {len(rows)} copies won; "
        f"they took {min(times):.2f} to {max(times):.2f} us"
    )


def agreement(kforge: str, root: Path) -> None:
    project = Softmax(kforge, root, AGREEMENT_SHAPES)
    file = project.candidate("one")
    rows = project.judge("--quick", file)
    library = load_library(["-O3", "-arch=native", file], root)
    for shape, row in zip(AGREEMENT_SHAPES, rows, strict=True):
        x, y = torch.randn(shape, device="cuda"), torch.empty(shape, device="cuda")
        judged, looped = row["verdict"]["seconds"], seconds(bind(library, "softmax", x, y, *shape))
        print(
            f"agreement at {shape[0]} x {shape[1]}: the judge {judged * 1e6:.1f} us, "
            f"the loop {looped * 1e6:.1f} us, {judged / looped - 1:+.1%}"
        )


def large_update(kforge: str, root: Path) -> None:
    """The judge holds two copies of an `inout` for each round, and replaces them between rounds."""
    kernel = (HERE / "large_update.cu").read_text()
    twin = root / "twin.cu"
    twin.write_text(kernel + TWIN_LAUNCHER)
    (row,) = Project(kforge, root, "update", kernel).judge(twin)
    reference, copy = row["reference_seconds"], row["verdict"]["seconds"]
    print(
        f"large: the reference {reference * 1e6:.1f} us, "
        f"a copy of it {copy * 1e6:.1f} us, {reference / copy - 1:+.1%}"
    )


PARTS = {
    "throughput": throughput,
    "self": race_against_self,
    "agreement": agreement,
    "large": large_update,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[2:] or PARTS:
            PARTS[part](sys.argv[1], Path(folder))
