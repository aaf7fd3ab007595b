"""A killed kforge loses only the trials in flight, and leaves nothing behind."""

import json
import os
import signal
import time
from pathlib import Path

import pytest
from samples import MATMUL, SLOW, SMALL_SEARCH

ENDLESS = """
int kf_lift_cpu(const float *x, float *y, int n)
{
    for (volatile unsigned i = 0;; i++) {}
}
"""


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def journal(project):
    """The whole lines of the one search's journal, under way or retired."""
    paths = list(project.cache.glob("journals/*/*/journal.jsonl"))
    assert len(paths) <= 1
    return [json.loads(line) for path in paths for line in path.read_text().split("\n")[:-1]]


def judged(records):
    return [record["attempt"] for record in records if record.get("record") == "verdict"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_next_run_resumes(project, how):
    project.write("matmul.c", MATMUL)
    project.configure(**SMALL_SEARCH | {"sweep": 1})
    with project.start() as process:
        wait_for(lambda: process.poll() is not None or judged(journal(project)))
        process.send_signal(how)
    assert process.returncode == -how
    before = journal(project)
    assert project.kernels("status")["matmul"]["outcome"] == "missing"

    assert project.kernels()["matmul"]["outcome"] == "tuned"
    after = journal(project)
    assert after[: len(before)] == before
    assert len(judged(after)) == len(set(judged(after)))


def processes():
    """Each living process's parent, name and seconds of processor time."""
    table = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            head, _, tail = path.read_text().rpartition(")")
        except OSError:
            continue
        fields = tail.split()
        if fields[0] != "Z":
            seconds = int(fields[11]) / os.sysconf("SC_CLK_TCK")
            table[int(path.parent.name)] = (int(fields[1]), head.partition("(")[2], seconds)
    return table


def family_once_it_spins(root):
    table, family = processes(), [root]
    assert root in table
    for pid in family:
        family += [child for child, (parent, _, _) in table.items() if parent == pid]
    time.sleep(0.1)
    spinning = any(table[pid][2] > 1 and table[pid][1] != "cc1" for pid in family[1:])
    return family if spinning else None


def test_no_child_and_no_file_outlives_kill_9(project):
    project.write("lift.c", SLOW)
    project.write("endless.c", ENDLESS)
    with project.start("try", "lift", "endless.c", "--trial-time", "10m") as process:
        try:
            family = wait_for(lambda: family_once_it_spins(process.pid))
        finally:
            process.kill()
    wait_for(lambda: not set(family) & set(processes()))
    assert [path for path in project.scratch.iterdir() if path.is_dir()] == []
