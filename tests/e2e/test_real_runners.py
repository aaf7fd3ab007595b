"""Searches behind a real sshd and a real Slurm, which lose a runner on the way."""

import json
import os
import signal
import time
from pathlib import Path

import daemons
import pytest
from samples import MATMUL, SMALL_SEARCH

pytestmark = pytest.mark.heavy

# It hides the reference, which has been scanned by now, as another machine would lack it.
WRAPPER = """
    #!/bin/sh
    echo $$ >>{folder}/pids
    rm -f {root}/matmul.c
    export XDG_CACHE_HOME={folder}/cache TMPDIR={folder} CC=cc
    exec {program} "$@"
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def set_up(project, folder, service):
    text = WRAPPER.format(folder=folder, root=project.root, program=project.program)
    wrapper = project.write(folder / "kforge", text)
    wrapper.chmod(0o755)
    (folder / "pids").touch()
    project.write("matmul.c", MATMUL)
    project.configure(**SMALL_SEARCH | {"rounds": 2, "variants": 2, "sweep": 2})
    project.env |= service.env | {
        "KFORGE_RUNNER": service.address,
        "KFORGE_RUNNER_KFORGE": str(wrapper),
        "CC": "/no/compiler",
    }


def runners(folder):
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def verdicts(project):
    paths = project.cache.glob("journals/*/*/journal.jsonl")
    lines = [json.loads(line) for path in paths for line in path.read_text().split("\n")[:-1]]
    return [line for line in lines if line.get("record") == "verdict"]


def search_and_lose_runners(project, folder, how, *flags):
    """Signals the runners that are up at the first verdict, and returns the build's messages."""
    with project.start("--json", "-v", *flags) as build:
        wait_for(lambda: build.poll() is not None or verdicts(project))
        victims = runners(folder)
        for pid in victims:
            os.kill(pid, how)
        out, err = build.communicate()
    for pid in filter(is_alive, victims):
        os.kill(pid, signal.SIGKILL)

    assert build.returncode == 0, err
    assert json.loads(out)["kernels"][0]["outcome"] == "tuned"
    attempts = [line["attempt"] for line in verdicts(project)]
    assert len(attempts) == len(set(attempts)) > 1 and "crashed" not in err
    assert len(runners(folder)) > len(victims)
    wait_for(lambda: not any(map(is_alive, runners(folder))))
    return err


@pytest.fixture(scope="module", params=[daemons.sshd, daemons.slurm], ids=lambda f: f.__name__)
def service(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("server")) as started:
        yield started


def test_a_search_outlives_its_runners(project, tmp_path, service):
    set_up(project, tmp_path, service)
    err = search_and_lose_runners(project, tmp_path, signal.SIGKILL, "--runners", "2")
    assert "starting it again" in err and "matmul.c is not here" in err


def test_runners_leave_when_kforge_is_killed(project, tmp_path, service):
    set_up(project, tmp_path, service)
    with project.start() as build:
        wait_for(lambda: build.poll() is not None or verdicts(project))
        build.kill()
    assert runners(tmp_path)
    wait_for(lambda: not any(map(is_alive, runners(tmp_path))))


def test_a_silent_runner_is_replaced(project, tmp_path):
    set_up(project, tmp_path, daemons.Service("env", {}))
    err = search_and_lose_runners(project, tmp_path, signal.SIGSTOP, "--runner-timeout", "5s")
    assert "was silent for" in err
