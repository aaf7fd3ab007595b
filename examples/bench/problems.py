"""Tunes a folder of problems in KernelBench's convention, and times each beside PyTorch.

The selection rule: sort the files by the number that their names start with, and take the first
and every third after it. Every problem that is taken gets a row, whatever becomes of it.
While any search waits for a model or a GPU, nothing is timed and the status is kforge's 75.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from problem_table import HEADER, Row, summary

MEASURE = Path(__file__).with_name("problem_timing.py")
WAITING = 75


class Failure(Exception):
    """A step of one problem failed. The others go on."""


class Waiting(Exception):
    """One problem's search is saved, and goes on in a later run."""


def number_of(path: Path) -> float:
    number = re.match(r"\d+", path.name)
    return int(number[0]) if number else float("inf")


def select(arguments: argparse.Namespace) -> list[Path]:
    paths = sorted(arguments.folder.glob("*.py"), key=lambda path: (number_of(path), path.name))
    if arguments.only:
        return [path for path in paths if number_of(path) in arguments.only]
    return paths[:: arguments.every]


def numbers(text: str) -> set[int]:
    return set(map(int, text.split(",")))


def run(*command: object) -> str:
    """Gives what it prints. Its progress is passed on, and its error becomes a Failure."""
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    sys.stderr.write(done.stderr)
    if done.returncode == WAITING:
        raise Waiting
    if done.returncode:
        errors = re.findall(r"(?:\berror|Error): (.*)", done.stderr)
        raise Failure(errors[-1] if errors else f"it ended with status {done.returncode}")
    return done.stdout


def adopt(kforge: str, problem: Path, project: Path, precision: str) -> None:
    """A project for each, so that one problem's error stops no other."""
    project.mkdir(parents=True, exist_ok=True)
    (project / "kforge.conf").write_text("arch = native\n")
    copy = project / problem.name
    copy.unlink(missing_ok=True)
    run(kforge, "-C", project, "-q", "init", "--torch", problem.resolve())
    if precision != "same":
        line = rb"\g<0>\n#   precision " + precision.encode()
        copy.write_bytes(re.sub(rb"(?m)^# @kforge[^\r\n]*", line, copy.read_bytes(), count=1))


def tune(problem: Path, arguments: argparse.Namespace) -> Row:
    row = Row(problem.stem)
    project = arguments.work.resolve() / problem.stem
    try:
        adopt(arguments.kforge, problem, project, arguments.precision)
        command = [arguments.kforge, "-C", project, *arguments.options]
        result = json.loads(run(*command, "--out", project / "out", "--lib", "--json"))
        kernel: dict[str, Any] = result["kernels"][0]
        row.outcome = kernel["outcome"]
        row.device = "cuda" if (kernel["arch"] or "").startswith("sm_") else "cpu"
    except Waiting:
        row.outcome = "waiting"
    except Failure as failure:
        row.failure = str(failure)
    return row


def measure(row: Row, arguments: argparse.Namespace) -> Row:
    if row.failure:
        return row
    (dropin,) = (arguments.work.resolve() / row.name / "out").glob("kf_*.py")
    flags = [row.device, arguments.precision, arguments.backend]
    try:
        row.take(json.loads(run(sys.executable, MEASURE, dropin, *flags).splitlines()[-1]))
    except Failure as failure:
        row.failure = str(failure)
    return row


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--every", type=int, default=3, help="the step of the selection; 1 takes all")
    add("--only", type=numbers, default=set(), help="these numbers instead, such as 7,10")
    add("--jobs", type=int, default=1, help="problems at once; they take turns at a GPU")
    add("--list", action="store_true", help="only print the selection")
    add("--precision", choices=("same", "tf32"), default="same", help="for kforge and PyTorch")
    add("--backend", default="inductor", help="of torch.compile")
    add("--work", type=Path, default=Path("build/problems"), help="where the projects go")
    add("kforge")
    add("folder", type=Path)
    add("options", nargs=argparse.REMAINDER, help="for kforge, such as: tune --model ...")
    arguments = parser.parse_args()
    if min(arguments.every, arguments.jobs) < 1:
        parser.error("--every and --jobs must be 1 or more")
    if missing := arguments.only - set(map(number_of, select(arguments))):
        parser.error(f"{arguments.folder} holds no problem {min(missing)}")
    if not select(arguments):
        parser.error(f"{arguments.folder} holds no Python file")
    return arguments


def main() -> int:
    arguments = parse()
    problems = select(arguments)
    if arguments.list:
        print("\n".join(problem.name for problem in problems))
        return 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = list(pool.map(lambda problem: tune(problem, arguments), problems))
        if waiting := [row.name for row in rows if row.outcome == "waiting"]:
            print("waiting:", *waiting)
            return WAITING
        print(HEADER, flush=True)
        for row in pool.map(lambda row: measure(row, arguments), rows):
            print(row.text(), flush=True)
    print("\n" + summary(rows, arguments.precision))
    return any(row.is_wrong() for row in rows)


if __name__ == "__main__":
    sys.exit(main())
