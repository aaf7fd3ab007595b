"""Trials behind a prefix: spreading them, losing runners, and a real runner."""

import json
import sys

from project import REPOSITORY
from samples import ABSENT_GPU, CUDA, FAST, SLOW, WRONG

THREE_GPUS = """
int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int *count) { *count = 4; return 0; }
int cuDeviceGetAttribute(int *value, int what, int gpu)
{
    *value = what == 75 ? 5 + (gpu == 1) : 2;
    return 0;
}
"""


def script(project, *quirks):
    """Gives the project a kernel for a GPU that only the scripted runners have."""
    project.write("negate.cu", CUDA)
    project.configure(arch=ABSENT_GPU)
    runner = REPOSITORY / "tests/scripted_runner.py"
    prefix = f"'{sys.executable}' '{runner}' '{project.home}/log' {' '.join(quirks)}"
    project.env["KFORGE_RUNNER"] = prefix
    return prefix


def attempt(project, *sources, flags=("--quick",), status=0):
    files = [project.write(f"{i}.cu", source).name for i, source in enumerate(sources)]
    return project.run("try", "negate", *files, "--json", *flags, status=status)


def times(result):
    return [round(row["verdict"]["seconds"] * 1e6) for row in result.json()["candidates"]]


def requests(project, kind):
    lines = map(json.loads, (project.home / "log").read_text().splitlines())
    return [(runner, sources) for runner, what, sources in lines if what == kind]


def test_sources_are_shared_out_and_finalists_stay_together(project):
    prefix = script(project, "together")
    project.env["KFORGE_RUNNER"] = f"{prefix}, {prefix}"
    sources = ["a" * n + "\n" for n in range(1, 7)]
    assert times(attempt(project, *sources)) == [2, 3, 4, 5, 6, 7]
    assert len({runner for runner, _ in requests(project, "screen")}) == 2
    assert times(attempt(project, *sources, flags=["--keep"])) == [2, 3, 4, 5, 6, 7]
    assert [count for _, count in requests(project, "certify")] == [6]


def test_unlike_devices_are_not_compared(project):
    script(project, "unlike")
    attempt(project, *["a" * n for n in range(1, 40)], flags=["--quick", "--runners", "3"])
    assert len({runner for runner, _ in requests(project, "screen")}) == 1


def test_a_lost_runner_costs_only_its_trials_in_flight(project):
    script(project)
    result = attempt(project, "a\n", "DIE\n", "abcdef\n")
    assert times(result) == [2, 4, 7]
    assert result.err.count("warning") == 1 and "status 1: out of luck" in result.err
    assert [count for _, count in requests(project, "screen")] == [3, 1, 1]


def test_a_source_that_brings_runners_down_is_rejected_alone(project):
    script(project)
    result = attempt(project, "POISON\n", "a\n", flags=["--quick", "--runners", "3"], status=1)
    poison, other = result.json()["candidates"]
    assert "3 runners were lost" in poison["verdict"]["evidence"] and other["passed"]


def test_a_runner_that_cannot_serve_is_explained(project):
    script(project, "old")
    assert "has another version of kforge" in project.run(status=1).err
    assert "cannot run no-such-prefix" in project.run("--runner", "no-such-prefix", status=1).err
    err = project.run("--runner", "env", "--runner-kforge", "no-kforge", status=1).err
    assert "runner (env) exited with status 127" in err and "no-kforge" in err

    script(project, "queued")
    result = attempt(project, "a", flags=["--runner-timeout", "100ms"], status=75)
    assert "has not started within runner_timeout" in result.err


def test_runners_start_only_for_a_trial_and_may_lack_the_hardware(project):
    script(project)
    project.run("status", "--runner", "no-such-prefix")
    project.run("--miss", "reference", "--runner", "no-such-prefix")
    assert project.kernels("--arch", "sm_53")["negate"]["outcome"] == "reference"


def test_each_local_gpu_of_the_architecture_gets_a_runner(project):
    project.write("negate.cu", CUDA)
    project.shell("cc", "-xc", "-shared", "-o", "libcuda.so.1", project.write("cuda", THREE_GPUS))
    project.configure(arch="sm_52")
    env = {"LD_LIBRARY_PATH": str(project.root), "NVCC": "/no/nvcc"}
    err = project.run("try", "negate", project.write("a.cu", "a"), status=None, env=env).err
    assert [f"warning: the runner of GPU {n}: " in err for n in range(4)] == [True] * 3 + [False]


def test_a_real_runner_judges_and_points_at_the_annotation(project):
    project.write("lift.c", SLOW)
    project.env |= {"KFORGE_RUNNER": "env -C /", "KFORGE_RUNNER_KFORGE": str(project.program)}
    files = project.write("fast.c", FAST), project.write("wrong.c", WRONG)
    rows = project.run("try", "lift", *files, "--quick", "--json", status=1).json()["candidates"]
    assert [row["verdict"]["outcome"] for row in rows] == ["passed", "wrong"]
    assert rows[0]["speedup"] > 2

    project.edit("lift.c", "y[n]", "y[n / 2]")
    place, quote, caret = project.run("-q", status=2).err.splitlines()[-3:]
    assert place.startswith("lift.c:3:12: error: ") and quote.endswith("y[n / 2]")
    assert len(caret) == 12
