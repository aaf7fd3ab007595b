"""Times lookups: from a remote with latency, from one that never answers, and in a large cache.

It needs no GPU. Its winners are planted by the tests' drivers, so no search runs."""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from project import Project  # noqa: E402
from team import checkout, counted, driver, new_key, win  # noqa: E402
from web_remote import WebRemote  # noqa: E402

KERNELS, LATENCY = 200, 0.05
SIZES = (100, 100_000)


def seconds(project: Project, *args: object) -> float:
    start = time.perf_counter()
    project.shell(project.program, "-q", *args)
    return time.perf_counter() - start


def time_remote(program: Path, folder: Path) -> None:
    with WebRemote() as remote:
        writer = checkout(Project(program, folder / "writer"), KERNELS, remote=remote.url)
        key = new_key(writer)
        win(writer, *range(1, KERNELS + 1)).run("cache", "push")

        remote.latency = LATENCY
        times = []
        for turn in range(5):
            reader = Project(program, folder / f"reader{turn}")
            times.append(seconds(checkout(reader, KERNELS, remote=remote.url, trusted_keys=key)))
            assert counted(reader) == {"remote_hits": KERNELS}
        print(f"{KERNELS} signed hits at {LATENCY * 1e3:.0f} ms: {statistics.median(times):.2f} s")

        remote.latency = 600
        shutil.rmtree(reader.cache)
        print(f"{KERNELS} lookups that are never answered: {seconds(reader):.2f} s")


def time_local(program: Path, folder: Path) -> None:
    projects = {size: checkout(Project(program, folder / str(size)), 3) for size in SIZES}

    def stock(size: int, mode: str) -> str:
        project = projects[size]
        return project.shell(driver(project, "stock"), project.cache, 0, size, mode).out

    for size, project in projects.items():
        stock(size, "together")
        win(project, 1, 2, 3).run("--miss", "fail")

    # In turns, so that both sizes meet the same load.
    lookups = [{size: float(stock(size, "time")) for size in SIZES} for _ in range(5)]
    builds = [{size: seconds(projects[size]) for size in SIZES} for _ in range(41)]
    for size in SIZES:
        lookup, build = (statistics.median(t[size] for t in times) for times in (lookups, builds))
        print(f"{size} entries: a lookup {lookup * 1e6:.0f} us, an idle build {build * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kforge", type=Path)
    program = parser.parse_args().kforge.resolve()
    with tempfile.TemporaryDirectory() as folder:
        time_remote(program, Path(folder))
        time_local(program, Path(folder))


if __name__ == "__main__":
    main()
